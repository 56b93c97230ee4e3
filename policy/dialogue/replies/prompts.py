"""The acts that carry the conversation: requests, the summary, the ticket and courtesies."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from policy.assistant import Help
from policy.dialogue.replies import orders
from policy.dialogue.replies.offers import OFFERS, most_tickets
from policy.dialogue.replies.part import Part, showing_in_words, when, where
from policy.dialogue.view import View
from policy.language import phrase
from policy.language.meaning import Intent
from policy.schema.acts import (
    Courtesy,
    Handoff,
    Request,
)
from policy.schema.slots import DETAILS, SLOT

WHATS_ON = "What's playing?"
MESSAGE = "message"  # the reason of a handoff that only passes their words on
A_PERSON = "Talk to a person"
_CHANGES = ("The film", "The theatre", "The day", "The time", "The number of tickets", "Cancel the order")


def _varied(view: View, wordings: Sequence[str]) -> str:
    return wordings[view.state.talk.replies % len(wordings)]


def _ask_for_a_film(view: View) -> str:
    state = view.state
    if state.talk.unanswered:
        return "Which film do you have in mind?"
    has_tickets = any(
        each.showing.movie == state.talk.topic_movie and not each.cancelled for each in state.orders
    )
    if state.talk.topic_is_fresh and state.talk.topic_movie and not has_tickets:
        return (
            f"Would you like tickets for {state.talk.topic_movie}, or is there another film you have in mind?"
        )
    if state.turn.cancelled and Intent.RESTART not in state.turn.intents:
        return "Is there something else you'd like to see?"
    if state.orders and not state.under_way:
        return "Is there another film I can book for you?"
    return _varied(view, ("Which film would you like to see?", "What would you like to see?"))


def _ask_for_a_count(view: View) -> str:
    order = view.order
    if not order.showing or "tickets" in order.impossible:
        return "How many tickets would you like?"
    few = most_tickets(order) if order.showing.seats is not None else None
    left = f" There {'is' if few == 1 else 'are'} {phrase.counted(few, 'seat')} left." if few else ""
    restated = f"{showing_in_words(order.showing, when(order))}.{left} " if view.state.turn.changed else ""
    return restated + "How many tickets would you like?"


def request(view: View, slot: str) -> Part | None:
    order, state = view.order, view.state
    if slot in DETAILS and slot != view.missing_detail:
        return None  # nothing personal is asked for that the site does not need
    choices: tuple[str, ...] = ()
    if slot == "movie":
        text = _ask_for_a_film(view)
        choices = (state.talk.topic_movie,) * (state.talk.topic_is_fresh and bool(state.talk.topic_movie)) + (
            WHATS_ON,
        )
    elif slot == "change":
        refused = Intent.DENY in state.turn.intents
        text, choices = (
            "No problem, nothing has been bought. " * refused + "What would you like to change?",
            _CHANGES,
        )
    elif slot == "date":
        subject = f" to see {order.movie}{where(order)}" if order.movie else " to go"
        days = ((state.now.date() + timedelta(ahead)).isoformat() for ahead in range(4))
        text = f"Which day would you like{subject}?"
        choices = tuple(phrase.sentence_case(phrase.short_day(day, state.now.date())) for day in days)
    elif SLOT[slot].personal:
        refusal = f"The site says: {phrase.quoted(state.turn.refusal, 200)} " * bool(state.turn.refusal)
        text = (refusal or f"{SLOT[slot].unknown} " * (state.turn.invalid == slot)) + SLOT[slot].question
    else:
        text = _ask_for_a_count(view) if slot == "tickets" else SLOT[slot].question
        offer = OFFERS[slot](view)
        choices = offer.choices if offer else ()
    return Part(Request(slot), text, choices)


def handoff_reason(view: View) -> Help:
    if view.state.unsettled:
        return "unknown_outcome"
    return "asked" if Intent.HUMAN in view.state.turn.intents or view.state.talk.waits_for_staff else "stuck"


def _handoff(view: View) -> Part:
    if view.state.turn.leaves_message and not view.state.unsettled:
        return Part(Handoff(MESSAGE), "I've left that for the staff. Tell me if you'd like me to carry on.")
    reason = handoff_reason(view)
    trouble = {
        "unknown_outcome": "I sent your order, but I can't tell whether the site took it. "
        "I won't send it again, so that you aren't booked twice.",
        "asked": "Of course.",
        "stuck": "I don't seem to be getting this right.",
    }[reason]
    if reason == "stuck" and not view.state.directory.films:
        trouble = "I can't read the cinema's listings just now, so I can't tell you what's on."
    elif reason == "stuck" and view.lost:
        trouble = "I can't find my way to that on the cinema's site, and nothing has been bought."
    return Part(Handoff(reason), f"{trouble} I've asked for a member of staff.")


def _acknowledge(view: View) -> Part:
    intents = view.state.turn.intents
    wordings = {
        Intent.HESITATE: "No rush. Nothing is bought until you say so.",
        Intent.LOOKING: "Of course. Nothing is bought until you say so.",
        Intent.THANKS: "You're welcome!",
        Intent.SMALL_TALK: "I'm only the ticket bot here, but I'm always happy to talk movies.",
    }
    return Part(
        Courtesy("acknowledge"),
        next((text for intent, text in wordings.items() if intent in intents), "Okay."),
    )


def _cancelled(view: View) -> Part | None:
    if not view.state.turn.cancelled:
        return None
    restarts = Intent.RESTART in view.state.turn.intents
    text = "Okay, let's start over." if restarts else "Okay, I've dropped that, and nothing was bought."
    if not restarts and view.state.live_orders:
        text = "Okay, I've dropped that. What you've already booked still stands."
    return Part(Courtesy("cancelled"), text)


def _bye(view: View) -> Part:
    state = view.state
    thanked = "You're welcome! " * (Intent.THANKS in state.turn.intents)
    if state.under_way:
        return Part(
            Courtesy("bye"),
            f"{thanked}Bye for now! Nothing has been bought yet, in case you'd like to finish first.",
        )
    return Part(
        Courtesy("bye"),
        thanked + ("Enjoy the film!" if state.live_orders else "Come back whenever you'd like tickets."),
    )


def _not_understood(view: View) -> Part:
    wordings = ("Sorry, I didn't catch that.", "Sorry, I'm not sure what you mean.")
    return Part(Courtesy("not_understood"), _varied(view, wordings))


PLAIN_ACTS: dict[str, Callable[[View], Part | None]] = {
    "greet": lambda _: Part(Courtesy("greet"), "Hello!"),
    "acknowledge": _acknowledge,
    "not_understood": _not_understood,
    "cancelled": _cancelled,
    "handoff": _handoff,
    "bye": _bye,
    "confirm": orders.confirm,
    "booked": orders.booked,
    "link": orders.link,
    "confirm_cancel": orders.confirm_cancel,
    "order_cancelled": orders.order_cancelled,
}
