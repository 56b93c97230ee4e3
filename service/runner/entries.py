"""The events that the runner writes."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace

from policy.assistant import Candidate, Dialogue, Json, Reply, Step
from policy.language.tagged import Tagged
from service.redaction import mask_values
from service.settings import Settings
from service.store.records import Entry
from worker.page import Page

NOTICES = {
    "joined": "A person has joined the chat.",
    "left": "You're back with the assistant.",
    "ended": "This chat has ended. Thank you for taking part.",
    "queued": "We're busy, so you're number {place} in the queue. I'll carry on when it's your turn.",
}
STILL_WORKING = Reply("Sorry, this is taking longer than usual. I'm still on it, and will answer here.")
FAILED = Reply(
    "Sorry, something went wrong on our side and I couldn't do that. Please try again in a moment."
)


def notice(kind: str, **values: object) -> Entry:
    return Entry("notice", {"kind": kind, "text": NOTICES[kind].format(**values)})


def nobody_there(contact: str) -> str:
    reach = f"You can reach us here: {contact}" if contact else "They can read this chat when they're back."
    return f"None of our staff is available right now. {reach}"


def bot(reply: Reply) -> Entry:
    said = {"text": reply.text, "acts": list(reply.acts), "choices": list(reply.choices)}
    return Entry("bot", {**said, "reply_to": None})


def public_act(act: Json, settings: Settings) -> Json:
    """With its addresses as the customer's device reaches them."""
    addresses = ("url", "terms")
    public: Json = {name: settings.public_site_address(act[name]) for name in addresses if act.get(name)}
    if "order" in act:
        public["order"] = public_act(act["order"], settings)
    return act | public


def page(shown: Page, action: str, frame: str, has_used: bool, settings: Settings) -> Entry:
    where = {"url": settings.public_site_address(shown.url), "title": shown.title, "snapshot": shown.snapshot}
    pictures = {"frame": frame, "used_frame": f"{frame}/used" if has_used else None}
    return Entry("page", {**where, "action": action, **pictures})


def without_values(labels: Tagged, details: Iterable[str]) -> Tagged:
    """Known details that a message repeats in passing. A title stays, even if it is their name too."""
    letters = list(mask_values(labels.text, details))
    for span in labels.spans:
        letters[span.start : span.end] = labels.text[span.start : span.end]
    return replace(labels, text="".join(letters))


def heard(message_id: str | None, labels: Tagged, wishes: Mapping[str, str], before: bytes | None) -> Entry:
    told = {name: value for name, value in asdict(labels).items() if name != "unsure"}
    return Entry("heard", {"message_id": message_id, **told, "wishes": dict(wishes)}, before)


def _candidate(candidate: Candidate) -> Json:
    return asdict(candidate) | {"probability": float(f"{candidate.probability:.5g}")}


def decision(step: Step, by: str, reply_to: str | None, after: Dialogue, before: bytes | None) -> Entry:
    payload = {
        "by": by,
        "reply_to": reply_to,
        "choice": asdict(step.choice),
        "candidates": [_candidate(candidate) for candidate in step.candidates],
        "did": step.did,
        "overridden": step.overridden,
        "refusal": step.refusal,
        "needs_help": step.needs_help,
        "stage": after.stage(),
        "wishes": dict(after.wishes()),
    }
    return Entry("decision", payload, before)
