"""The act tokens, which sequences of them are valid, and the reply that a sequence makes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from policy.assistant import InvalidChoiceError, Reply
from policy.cached import cached_property
from policy.dialogue.replies.answers import ANSWERS
from policy.dialogue.replies.obstacles import unavailable
from policy.dialogue.replies.offers import OFFERS
from policy.dialogue.replies.orders import is_stuck_with_order
from policy.dialogue.replies.part import Part
from policy.dialogue.replies.prompts import A_PERSON, PLAIN_ACTS, request
from policy.dialogue.tracking.consent import SUMMARIES
from policy.dialogue.view import View
from policy.schema.acts import (
    as_json,
)
from policy.schema.first_names import FIRST_NAMES
from policy.schema.slots import DETAILS, SHOWING_SLOTS, WISHES

LONGEST_REPLY = 8
_BUILDERS: dict[str, Callable[[View], Part | None]] = {
    **PLAIN_ACTS,
    **{f"inform({slot})": answer for slot, answer in ANSWERS.items()},
    **{
        f"unavailable({slot})": partial(lambda slot, view: unavailable(view.order, slot), slot)
        for slot in WISHES
    },
    **{
        f"request({slot})": partial(request, slot=slot)
        for slot in (*SHOWING_SLOTS, "tickets", *DETAILS, "change")
    },
    **{f"offer({slot})": offer for slot, offer in OFFERS.items()},
}
# Programs know the first release's tokens by their numbers.
TOKENS = tuple(dict.fromkeys((*FIRST_NAMES["acts"][1:], *_BUILDERS)))
# Asked together, two questions read as one.
_SECOND_THOUGHTS = {
    ("request(date)", "offer(time)"): "Or name another day.",
    ("request(tickets)", "offer(time)"): "Or you can take fewer tickets.",
}


def is_question(token: str) -> bool:
    return token.startswith(("request", "offer", "confirm", "link"))


def is_refusal(token: str) -> bool:
    return token.startswith("unavailable")


class Composer:
    """Fills in acts for one view, each at most once."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._parts: dict[str, Part | None] = {}

    def part(self, token: str) -> Part | None:
        if token not in self._parts:
            self._parts[token] = _BUILDERS[token](self.view) if token in _BUILDERS else None
        return self._parts[token]

    def can_start(self, tokens: Sequence[str]) -> bool:
        return len(set(tokens)) == len(tokens) <= LONGEST_REPLY and all(map(self.part, tokens))

    def fault(self, tokens: Sequence[str]) -> str:
        """Why these tokens make no valid reply, or nothing."""
        state = self.view.state
        if not tokens or len(set(tokens)) < len(tokens) or len(tokens) > LONGEST_REPLY:
            return f"a reply has 1 to {LONGEST_REPLY} acts, each once"
        if unfillable := [token for token in tokens if self.part(token) is None]:
            return f"{unfillable[0]} has nothing to say here"
        if unsaid := [token for token in self.owed if token not in tokens]:
            return (
                f"the customer has to be told how their order stands, so the reply must include {unsaid[0]}"
            )
        is_summary = any(token in SUMMARIES for token in tokens)
        if is_summary and sum(map(is_question, tokens)) > 1:
            return "a summary must be the reply's only question"
        ends_the_order = (
            state.unsettled
            or self.view.repeated
            or (state.task.kind == "change" and "inform(order_page)" in tokens)
        )
        calls_a_person = tokens[-1] == "handoff" and state.talk.waits_for_staff
        goes_on = (
            (state.under_way and not (ends_the_order or calls_a_person))
            or is_summary
            or any(map(is_refusal, tokens))
        )
        if goes_on and not is_question(tokens[-1]):
            return "while an order is under way, a reply ends with a request, an offer, a summary or a link"
        return ""

    @cached_property
    def owed(self) -> tuple[str, ...]:
        """What any reply must say."""
        state = self.view.state
        owes = {
            "booked": state.turn.outcome == "booked",
            "order_cancelled": self.part("order_cancelled"),
            "inform(order_page)": state.task.code and is_stuck_with_order(self.view),
            "inform(code)": self.view.repeated,
            "handoff": state.unsettled and (state.turn.outcome == "unknown" or state.under_way),
        }
        return tuple(token for token, is_owed in owes.items() if is_owed)

    def parts(self, tokens: Sequence[str]) -> list[Part]:
        if fault := self.fault(tokens):
            raise InvalidChoiceError(fault)
        return [part for token in tokens if (part := self.part(token))]

    def reply(self, tokens: Sequence[str]) -> Reply:
        parts = dict(zip(tokens, self.parts(tokens), strict=True))
        for (second, first), words in _SECOND_THOUGHTS.items():
            if second in parts and first in parts:
                parts[first] = replace(parts[first], text=f"{parts[first].text} {words}")
                parts[second] = replace(parts[second], text="", choices=parts[second].choices[1:2])
        state = self.view.state
        texts = (state.turn.reason, *(part.text for part in parts.values()))
        text = " ".join(filter(None, texts)).replace("\n ", "\n").strip()
        text = f"Once more: {text}" if text == state.talk.last_text else text
        choices = [choice for part in reversed(parts.values()) for choice in part.choices]
        if "not_understood" in parts and state.talk.stalls:
            choices.append(A_PERSON)
        return Reply(text, tuple(as_json(part.act) for part in parts.values()), tuple(dict.fromkeys(choices)))
