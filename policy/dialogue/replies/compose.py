"""The act tokens, which sequences of them are valid, and the reply that a sequence makes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from policy.assistant import InvalidChoiceError, Reply
from policy.dialogue.replies.answers import ANSWERS
from policy.dialogue.replies.obstacles import unavailable
from policy.dialogue.replies.offers import OFFERS
from policy.dialogue.replies.part import Part
from policy.dialogue.replies.prompts import A_PERSON, PLAIN_ACTS, request
from policy.dialogue.view import View
from policy.schema.slots import WISHES

LONGEST_REPLY = 8
_BUILDERS: dict[str, Callable[[View], Part | None]] = {
    **PLAIN_ACTS,
    **{f"inform({slot})": answer for slot, answer in ANSWERS.items()},
    **{
        f"unavailable({slot})": partial(lambda slot, view: unavailable(view.order, slot), slot)
        for slot in WISHES
    },
    **{f"request({slot})": partial(request, slot=slot) for slot in (*OFFERS, "change")},
    **{f"offer({slot})": offer for slot, offer in OFFERS.items()},
}
TOKENS = tuple(_BUILDERS)
# What a turn must say once a purchase has been sent.
_OWED = {"booked": "booked", "unknown": "handoff"}
# Asked together, two questions read as one.
_SECOND_THOUGHTS = {
    ("request(date)", "offer(time)"): "Or name another day.",
    ("request(tickets)", "offer(time)"): "Or you can take fewer tickets.",
}


def is_question(token: str) -> bool:
    return token.startswith(("request", "offer", "confirm"))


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
        if (owed := _OWED.get(state.turn.outcome)) and owed not in tokens:
            return f"the order was sent, so the reply must include {owed}"
        if "confirm" in tokens and sum(map(is_question, tokens)) > 1:
            return "confirm must be the reply's only question"
        goes_on = state.under_way or "confirm" in tokens or any(map(is_refusal, tokens))
        if goes_on and not is_question(tokens[-1]):
            return "while an order is under way, a reply ends with a request, an offer or confirm"
        return ""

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
        text = " ".join(part.text for part in parts.values() if part.text).replace("\n ", "\n").strip()
        choices = [choice for part in reversed(parts.values()) for choice in part.choices]
        if "not_understood" in parts and self.view.state.talk.stalls:
            choices.append(A_PERSON)
        return Reply(text, tuple(part.act for part in parts.values()), tuple(dict.fromkeys(choices)))
