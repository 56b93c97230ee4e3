"""Replies that could be said but would be beside the point, and so do not take a place among the best."""

from collections.abc import Sequence

from policy.dialogue.replies.compose import is_refusal
from policy.dialogue.state import State
from policy.language.meaning import Intent

_RESPONSES = ("inform", "greet", "acknowledge", "not_understood", "bye")
_BUSINESS = {Intent.BOOK, Intent.AFFIRM, Intent.DENY, Intent.CHANGE}


def is_unprompted(state: State, token: str) -> bool:
    """An answer or a courtesy, after a message that did nothing but move the order on."""
    turn = state.turn
    only_business = (
        turn.understood
        and not (turn.question or turn.undo or turn.kept or state.task.code)
        and set(turn.intents) <= _BUSINESS
    )
    return only_business and token.startswith(_RESPONSES)


def asks_again(state: State, tokens: Sequence[str]) -> bool:
    """A question that the customer has answered, with neither a reason nor other showings to choose from."""
    answered = {slot for slot, wish in state.wishes.items() if wish.value}
    if "theatre" in answered:
        answered.add("city")
    questions = [f"request({slot})" for slot in answered]
    questions += [f"offer({slot})" for slot in answered & {"city", "tickets"}]
    return any(token in questions for token in tokens) and not any(map(is_refusal, tokens))
