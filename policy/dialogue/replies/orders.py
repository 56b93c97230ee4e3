"""The acts about one order: its summary, its link, its ticket, its cancellation and how it stands."""

from dataclasses import replace
from typing import Any

from policy.assistant import CHANGE, CONFIRM
from policy.checkout.seats import are_together
from policy.dialogue.films import runtime_of
from policy.dialogue.party import needs_concession
from policy.dialogue.replies.part import ONLY_PRACTICE, Part, inform, order_in_words, showing_in_words
from policy.dialogue.subgoals import orders_asked_about
from policy.dialogue.view import View
from policy.language import phrase
from policy.schema.acts import Inform, Link, Receipt, Summary
from policy.schema.order import Order
from policy.schema.showing import Showing
from policy.schema.slots import SLOT

KEEP_IT = "No, keep it"
SAME_AGAIN = "Same again"


def _for_calendars(view: View, showing: Showing) -> dict[str, Any]:
    directory = view.state.directory
    return {
        "timezone": directory.theatres.get(showing.theatre, {}).get("timezone", ""),
        "minutes": runtime_of(directory.films.get(showing.movie, {})) or 0,
    }


def confirm(view: View) -> Part | None:
    state, order = view.state, view.checkout
    if order is None:
        return None
    old = state.order(state.task.code)
    before, fees = state.summary, f", including {order.fees} in fees" * bool(order.fees)
    opening = "Here's your order:"
    if before and before.public() == order.public():
        opening = "Your order is still"
    elif before and replace(before, total=order.total, fees=order.fees).public() == order.public():
        opening = f"The price has changed from {before.total}, and nothing is bought yet. Your order is"
    elif old:
        opening = f"I can replace order {old.code} with"
    elif before:
        opening = "I've updated your order:"
    question = f"Shall I book it, and then cancel {old.code}?" if old else "Shall I book it?"
    if state.talk.hedged and state.talk.asked == "confirm":
        question += " Say yes or press Confirm when you're ready."
    contact = phrase.listed([SLOT[slot].placeholder for slot in order.contact])
    sentences = (
        f"{opening} {order_in_words(order, view.order)}. The total is {order.total}{fees}.",
        *_shortfalls(view, order),
        f"It's for {contact}." * bool(contact),
        f"A yes accepts the cinema's terms: {order.terms}\n" * bool(order.terms),
        f"A yes also accepts this: “{order.terms_text}”" * bool(order.terms_text),
        question,
    )
    plan = state.cart.seat_map if state.cart else ()
    act = Summary(
        "confirm_change" if old else "confirm",
        order,
        state.task.code,
        plan,
        **_for_calendars(view, order.showing),
    )
    return Part(act, " ".join(filter(None, sentences)), (CONFIRM, CHANGE))


def _shortfalls(view: View, order: Order) -> list[str]:
    """What was asked for and is not in the order, and that a wheelchair place is."""
    state, said = view.state, []
    wishes, plan = state.wishes["seats"].values, state.cart.seat_map if state.cart else ()
    if needs_concession(state.party) and len(view.ticket_types) < 2:
        said.append("There is one price for everyone at this showing.")
    if "wheelchair" in wishes:
        places = [seat.name for seat in plan if seat.name in order.seats and seat.kind == "wheelchair"]
        lacking = "I can't reserve a wheelchair space for this showing, so please ask the theatre for one."
        said.append(f"{places[0]} is a wheelchair space." if places else lacking)
    elif wishes and not order.seats:
        said.append("Its seats are unreserved, so you choose where to sit when you arrive.")
    if missed := [
        name
        for name in wishes
        if name[-1].isdecimal() and " " not in name and order.seats and name not in order.seats
    ]:
        said.append(f"I couldn't get {phrase.listed(missed)}.")
    elif plan and not wishes and not are_together(order.seats, plan):
        said.append("There aren't that many seats together.")
    return said


def link(view: View) -> Part | None:
    showing, state = view.link, view.state
    if showing is None:
        return None
    url, day = showing.url or showing.listed_at, phrase.exact_day(showing.date, state.now.date())
    refusal = f"The site says: {phrase.quoted(state.turn.refusal, 200)} " * bool(state.turn.refusal)
    offer = f"you can book {showing_in_words(showing, day)} on the cinema's own page: {url}"
    text = f"{refusal}I can't finish this booking for you, but {offer}"
    return Part(Link(showing, url, **_for_calendars(view, showing)), text)


def booked(view: View) -> Part | None:
    if view.state.turn.outcome != "booked":
        return None
    order = view.state.orders[-1]
    act = Receipt("booked", order, order.url, order.practice, **_for_calendars(view, order.showing))
    text = f"You're booked: {order_in_words(order, view.order)}, for {order.total}."
    collect = f"Your order code is {order.code}. Show it at the box office to collect your tickets."
    return Part(act, f"{text} {ONLY_PRACTICE if order.practice else collect}")


def confirm_cancel(view: View) -> Part | None:
    task = view.state.task
    order = view.state.order(task.code)
    if not (order and task.kind == "cancel" and task.can_cancel) or task.agreed or order.cancelled:
        return None
    text = f"Order {order.code} is {order_in_words(order, view.order)}, for {order.total}. Shall I cancel it?"
    return Part(Summary("confirm_cancel", order), text, (CONFIRM, KEEP_IT))


def order_cancelled(view: View) -> Part | None:
    task = view.state.task
    order = view.state.order(task.code)
    if not (order and order.cancelled and task.agreed):
        return None
    return Part(
        Receipt("order_cancelled", order),
        f"Order {order.code} is cancelled: {order_in_words(order, view.order)}.",
    )


def is_stuck_with_order(view: View) -> bool:
    """Whether the task cannot be done on the site, so that the reply owes the order's own page."""
    state, task = view.state, view.state.task
    order = state.order(task.code)
    if order is None:
        return state.turn.undo
    return not order.cancelled if task.agreed else not task.can_cancel


def order_page(view: View) -> Part | None:
    state = view.state
    if not is_stuck_with_order(view):
        return None
    order = state.order(state.task.code)
    if order is None:
        known = "I don't have such an order" if state.live_orders else "No order of yours is open"
        text = (
            f"{known} in this chat. For any other, use the link on its confirmation, or ask the box office."
        )
        return inform("order_page", None, text)
    if order.practice:
        return inform("order_page", None, f"There is nothing to cancel. {ONLY_PRACTICE}")
    if not order.url:
        return inform(
            "order_page",
            None,
            f"I can't change or cancel order {order.code}. It still stands; please ask the box office.",
        )
    if order.cancelled:
        return inform("order_page", order.url, f"Order {order.code} has already been cancelled.")
    trouble = (
        "I can't tell whether the site cancelled"
        if state.turn.cancellation_sent
        else "I can't change or cancel"
    )
    stands = "Please check it" if state.turn.cancellation_sent else "It still stands, and you can see to it"
    return Part(
        Inform("order_page", order.url, order.url),
        f"{trouble} order {order.code}. {stands} on its own page: {order.url}\n",
    )


def kept(view: View) -> Part | None:
    code = view.state.turn.kept
    return inform("kept", code, f"Okay, order {code} stays as it is.") if code else None


def state_of_orders(view: View) -> Part:
    state = view.state
    if order := view.repeated:
        text = (
            f"You already have that: order {order.code}, {order_in_words(order, view.order)}. "
            "I won't book it again unless you ask for more."
        )
        return Part(Inform("code", order.code), text, (SAME_AGAIN,))
    orders = orders_asked_about(state)
    if not orders:
        unsure = "I still can't tell whether the site took your order."
        return inform(
            "code", None, unsure if state.unsettled else "Nothing has been booked in this chat yet."
        )

    def standing(order: Order) -> str:
        if order.cancelled or order.practice or order.code in state.turn.checked:
            return "is cancelled" if order.cancelled else "went through"
        return "went through, though I couldn't check it on the site just now"

    told = [f"Order {order.code} {standing(order)}: {order_in_words(order, view.order)}." for order in orders]
    return inform("code", orders[-1].code, " ".join(told + [ONLY_PRACTICE] * orders[-1].practice))
