"""Finds requests that Usher missed, from what came next: the customer's second try, or an operator."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process

from policy.language.meaning import FACTS, Intent
from policy.language.names import fold
from policy.language.readings import IDLE_ACTS
from policy.language.stock_messages import tag_stock
from policy.language.tagged import Span, Tagged
from policy.teaching.suggesting.logs import Evidence, Logged, Message, Suggestion

KIND = "intent"
# Never a yes, a no or a cancellation: no guess from the logs may bear on an order's fate.
REQUESTS = frozenset(
    {Intent.HUMAN, Intent.PAYMENT, Intent.BROWSE, Intent.WHEN, Intent.WHERE, Intent.MORE}
    | {f"ask_{fact}" for fact in FACTS if fact != "other"}
)
ALIKE = 75  # percent, for two wordings to be one suggestion
AGREEING = 0.5  # the share of those who used a wording who must have gone on in the same way
MOST_WORDINGS = 6  # in one suggestion, all of which the operator must read
LONGEST = 160  # characters


class _Unclear(NamedTuple):
    conversation: str
    message: Message
    sequel: frozenset[str]  # the requests that followed it


def missed_requests(
    conversations: Sequence[Logged], explained: Container[tuple[str, int]]
) -> list[Suggestion]:
    unclear = [
        each
        for logged in conversations
        for each in _unclear(logged)
        if (each.conversation, each.message.seq) not in explained
    ]
    uses = Counter(fold(each.message.heard.text) for each in unclear)
    groups: dict[str, list[_Unclear]] = {}
    for each in sorted(unclear, key=lambda each: -uses[fold(each.message.heard.text)]):
        words = fold(each.message.heard.text)
        like = process.extractOne(words, list(groups), scorer=fuzz.ratio, score_cutoff=ALIKE)
        groups.setdefault(like[0] if like else words, []).append(each)
    return [suggestion for group in groups.values() if (suggestion := _suggestion(group))]


def _unclear(logged: Logged) -> Iterator[_Unclear]:
    for message, following in zip(logged.messages, [*logged.messages[1:], None], strict=False):
        heard = message.heard
        if message.read or len(heard.text) > LONGEST or not fold(heard.text) or message.meaning.agrees:
            continue
        if tag_stock(heard.text, message.context):
            continue
        sequel = (
            REQUESTS.intersection(following.heard.acts) if following and not following.read else frozenset()
        )
        until = following.seq if following else float("inf")
        if _is_idle(message) and any(message.seq < seq < until for seq in logged.take_overs):
            sequel = sequel or frozenset({Intent.HUMAN})
        yield _Unclear(logged.id, message, sequel.difference(heard.acts))


def _is_idle(message: Message) -> bool:
    return IDLE_ACTS.issuperset(message.heard.acts)


def _suggestion(group: Sequence[_Unclear]) -> Suggestion | None:
    """A message that was heard as something else needs a second customer to speak against that."""
    sequels = Counter(str(act) for each in group for act in sorted(each.sequel))
    if not sequels:
        return None
    ((act, count),) = sequels.most_common(1)
    missed = [each for each in group if act not in each.message.heard.acts]
    backing = [each for each in missed if act in each.sequel]
    if count < AGREEING * len(missed) or not (count > 1 or _is_idle(backing[0].message)):
        return None
    users = Counter(words for _, words in {(e.conversation, fold(e.message.heard.text)) for e in backing})
    lessons: dict[str, Tagged] = {}
    for _, message, _ in backing:
        text = message.heard.text
        is_private = message.may_be_personal(Span("", 0, len(text)), alone=users[fold(text)] == 1)
        if not is_private and len(lessons) < MOST_WORDINGS:
            courtesies = {Intent.GREET, Intent.THANKS}.intersection(message.heard.acts)
            lessons.setdefault(fold(text), Tagged(text, acts=tuple(sorted({act, *map(str, courtesies)}))))
    evidence = [
        Evidence(each.conversation, each.message.seq, lesson)
        for each in backing
        if (lesson := lessons.get(fold(each.message.heard.text)))
    ]
    return Suggestion(KIND, act, tuple(evidence)) if evidence else None
