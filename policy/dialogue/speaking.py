"""What saying a reply leaves in the state."""

from collections.abc import Sequence
from dataclasses import replace

from policy.dialogue.replies.part import Part
from policy.dialogue.state import State, Task
from policy.dialogue.view import View
from policy.dialogue.wishes import exactly
from policy.language.meaning import Intent
from policy.schema.acts import Inform, Link, Offer, Request, Summary, Unavailable
from policy.schema.order import Order

_REFUSALS = frozenset({Intent.DENY, Intent.CHANGE})


def note_reply(view: View, tokens: Sequence[str], parts: Sequence[Part], text: str) -> None:
    state, talk = view.state, view.state.talk
    talk.last_text = text
    acts = [part.act for part in parts]
    offer = next((act for act in acts if isinstance(act, Offer)), None)
    question = offer or next((act for act in reversed(acts) if isinstance(act, Request | Summary)), None)
    asked = "confirm" if isinstance(question, Summary) else question.slot if question else ""
    offered = tuple(map(str, offer.values)) if offer else ()
    again = asked == talk.asked
    talk.named = (*talk.named, *offered) if again and state.turn.more else offered
    talk.times_asked = talk.times_asked + 1 if again and not state.turn.changed else 1
    talk.asked, talk.offered = asked, offered
    talk.shown = tuple(showing for part in parts for showing in part.shown)
    talk.blocked = next((act.slot for act in acts if isinstance(act, Unavailable)), "")
    talk.city_asked |= asked == "city"
    if len(theatres := view.side.theatres) == 1 and view.side.movie:
        talk.topic_theatre = theatres[0]
    if asked == "theatre" and len(offered) == 1:
        talk.topic_theatre = offered[0]
    if asked == "movie" and len(offered) == 1:
        talk.topic_movie = offered[0]
    for act in acts:
        if isinstance(act, Inform) and act.slot == "compare" and act.value:  # "that one" is the winner
            talk.topic_movie, talk.topic_is_fresh = str(act.value), True
    if "handoff" in tokens:
        talk.stalls = 0
    unbroken = any(token in talk.last_reply for token in tokens if token.startswith("confirm"))
    talk.replies += 1
    talk.remember(tuple(tokens))
    for act in acts:
        if isinstance(act, Summary):
            _note_summary(view, act, unbroken)
        elif isinstance(act, Link):
            state.linked = act.order.key
            _keep_what_was_worked_out(view)
    _end_what_is_over(view, tokens)
    state.turn = replace(state.turn, consent="", outcome="", steps=0, reason="")


def _note_summary(view: View, act: Summary, unbroken: bool) -> None:
    state = view.state
    before: Order | None = act.order if act.act == "confirm_cancel" else state.summary
    if not (before and before.public() == act.order.public() and unbroken):
        state.summary_reply = state.talk.replies
    if act.act != "confirm_cancel":
        state.summary = act.order
        _keep_what_was_worked_out(view)


def _keep_what_was_worked_out(view: View) -> None:
    """It is now part of the order, so a later change keeps it."""
    state = view.state
    state.firm = True
    for slot in ("theatre", "date", "time"):
        wish, value = state.wishes[slot], getattr(view.order.showing, slot)
        if value and not (wish.pick in ("earliest", "latest", "cheapest") or wish.anything):
            state.wishes[slot] = exactly(value)


def _end_what_is_over(view: View, tokens: Sequence[str]) -> None:
    state, repeated = view.state, view.repeated
    is_over = "order_cancelled" in tokens or "inform(order_page)" in tokens
    if repeated or state.unsettled or (is_over and state.task.kind == "change"):
        state.clear_order()
        state.talk.repeated = repeated.code if repeated else ""
    if is_over:
        state.task = Task()


def mark_answered(state: State) -> None:
    """A person has answered. What is left of the message is its refusal, or else a wish to go on."""
    talk = state.talk
    left = sorted(_REFUSALS.intersection(state.turn.intents)) or [Intent.BOOK]
    if state.turn.consent:
        state.task = replace(state.task, agreed=False)
    state.turn = replace(state.turn, intents=left, question=None, understood=True, undo=False, consent="")
    state.summary_reply = talk.replies + 1  # only a yes to a summary from now on counts
    talk.stalls, talk.waits_for_staff, state.turn.leaves_message = 0, False, False
    if talk.history[-1][0] == "customer":
        talk.history[-1] = ("customer", *left, *state.turn.changed)
