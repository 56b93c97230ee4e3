"""What all offers share: their act, their quick replies, and "what else?"."""

from collections.abc import Sequence

from policy.dialogue.replies.part import (
    Part,
)
from policy.dialogue.view import View
from policy.language import phrase
from policy.language.meaning import Intent
from policy.schema.acts import (
    Offer,
)
from policy.schema.showing import Showing
from policy.schema.slots import SLOT

NO_MORE = "That's all there is. "


def _is_reminder(view: View, slot: str, values: Sequence[str]) -> bool:
    """The same choices as a moment ago, after something else was said, need only a few words."""
    talk, turn = view.state.talk, view.state.turn
    asked_for = (
        turn.more
        or turn.browsing
        or Intent.REPEAT in turn.intents
        or (turn.question and not turn.question.aside)
    )
    return (talk.asked, talk.offered) == (slot, tuple(values)) and not (
        asked_for or turn.changed or talk.blocked
    )


def offer(view: View, slot: str, values: Sequence[str], text: str, shown: Sequence[Showing] = ()) -> Part:
    today = view.state.now.date()
    choices = tuple(phrase.sentence_case(phrase.value_in_words(slot, value, today)) for value in values)
    public = tuple(map(int, values)) if slot == "tickets" else tuple(values)
    names = slot in ("movie", "theatre", "city")
    if _is_reminder(view, slot, values):
        words = phrase.listed([phrase.value_in_words(slot, value, today) for value in values], "or")
        text = f"{SLOT[slot].reminder}: {words}?" if len(values) > 1 else f"Would {words} work?"
    return Part(
        Offer(slot, public),
        text,
        tuple(values) if names else choices,
        tuple(shown),
    )


def page_of(view: View, slot: str, values: Sequence[str], size: int) -> tuple[list[str], str, bool]:
    """The values to name now, a preface if "what else?" has no answer, and whether more remain."""
    state = view.state
    asks_more = state.turn.more and state.talk.asked == slot
    left = [value for value in values if not (asks_more and value in state.talk.named)]
    return (left or list(values))[:size], "" if left else NO_MORE, len(left) > size


def with_more(part: Part, more: bool) -> Part:
    return Part(part.act, part.text, (*part.choices, "What else?"), part.shown) if more else part
