"""When a message starts, steers or ends the cancelling or changing of a placed order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from policy.dialogue.party import party_of
from policy.dialogue.state import State, Task
from policy.dialogue.wishes import Wish, exactly
from policy.language.meaning import Intent, Meaning, Mention
from policy.schema.order import Order
from policy.schema.slots import SHOWING_SLOTS

_POINTERS = (*SHOWING_SLOTS, "code")
_CORRECTABLE = ("date", "time", "tickets")


def steer(state: State, meaning: Meaning, mentions: list[Mention]) -> list[Mention] | None:
    """The mentions that are left for the wishes, or None if the message is about no placed order."""
    if state.task.kind != "book" and (left := _go_on(state, meaning, mentions)) is not None:
        return left
    kind = _asked_for(state, meaning, mentions)
    if kind is None:
        return None
    candidates = _pointed_at(state.live_orders, [*mentions, *meaning.replaced], strictly=kind == "cancel")
    if not candidates:
        state.turn.undo = True
        return []
    state.task = Task(kind, wanted=tuple(mentions) * (kind == "change"))
    return _take_up(state, candidates[0]) if len(candidates) == 1 else []


def _asked_for(state: State, meaning: Meaning, mentions: list[Mention]) -> Literal["cancel", "change"] | None:
    intents = meaning.intents
    if intents & {Intent.KEEP, Intent.RESTART, Intent.UNDO, Intent.ANOTHER, Intent.SAME} or meaning.asks:
        return None
    names_one = any(
        _points_at(each, order) and state.wishes[each.slot].values != each.values
        for each in mentions
        for order in state.live_orders
        if each.slot in ("movie", "code")
    )
    is_placed = (
        not state.under_way
        or names_one
        or (bool(state.live_orders) and not state.firm and Intent.MY_ORDER in intents)
    )
    if Intent.CANCEL in intents and Intent.CHANGE not in intents and not any(each.shift for each in mentions):
        return "cancel" if is_placed or (state.live_orders and not state.firm and not mentions) else None
    if not is_placed or Intent.BROWSE in intents or not (state.orders or Intent.MY_ORDER in intents):
        return None
    is_bare = not state.talk.asked and intents <= {Intent.DENY, Intent.HESITATE}
    corrects = is_bare and bool(mentions) and all(each.slot in _CORRECTABLE for each in mentions)
    takes_away = any(
        each.negated or each.shift < 0 or (each.shift and each.slot != "tickets") for each in mentions
    )
    adds_to_it = Intent.MY_ORDER in intents and any(each.shift for each in mentions)
    return (
        "change"
        if Intent.CHANGE in intents or ((corrects or takes_away or adds_to_it) and not state.under_way)
        else None
    )


def _go_on(state: State, meaning: Meaning, mentions: list[Mention]) -> list[Mention] | None:
    task, intents = state.task, meaning.intents
    keeps = intents & {Intent.KEEP, Intent.RESTART} or (
        Intent.DENY in intents and not (mentions or Intent.CHANGE in intents)
    )
    if not task.code and not keeps:
        orders = state.live_orders
        if meaning.ordinal is not None and -len(orders) <= meaning.ordinal < len(orders):
            return _take_up(state, orders[meaning.ordinal])
        if mentions and len(orders := _pointed_at(orders, mentions, strictly=True)) == 1:
            return _take_up(state, orders[0])
    if task.kind == "change" and task.code and not keeps:
        if Intent.CANCEL not in intents or Intent.CHANGE in intents:
            return mentions
        if Intent.MY_ORDER in intents:
            state.clear_order()
            state.task = Task("cancel", task.code)
            return []
    elif not keeps and not (
        intents & {Intent.BOOK, Intent.BROWSE, Intent.CHANGE, Intent.BYE} or (mentions and not meaning.asks)
    ):
        return []
    if task.kind == "change":
        state.clear_order()
    state.task = Task()
    if keeps or Intent.CANCEL not in intents or task.kind == "change":
        state.turn.kept = task.code or state.live_orders[-1].code
    return [] if keeps or (task.kind == "change" and Intent.CANCEL in intents) else None


def _points_at(mention: Mention, order: Order) -> bool:
    value = order.code if mention.slot == "code" else getattr(order.showing, mention.slot, "")
    return bool(mention.values or mention.between) and Wish.of(mention).allows(value)


def _pointed_at(orders: Sequence[Order], mentions: Sequence[Mention], strictly: bool) -> list[Order]:
    """Those that fit the most mentions. Not `strictly`, the rest may be what the order should become."""
    pointers = [each for each in mentions if each.slot in _POINTERS and (each.values or each.between)]
    binding = [each for each in pointers if (strictly and not each.negated) or each.slot == "code"]
    fitting = [order for order in orders if all(_points_at(each, order) for each in binding)]
    scores = [sum(_points_at(each, order) for each in pointers) for order in fitting]
    return [order for order, score in zip(fitting, scores, strict=True) if score == max(scores)]


def _take_up(state: State, order: Order) -> list[Mention]:
    task = state.task
    state.task = replace(task, code=order.code, wanted=())
    if task.kind == "change":
        wish_for(state, order)
    return [each for each in task.wanted if each.slot != "code"]


def wish_for(state: State, order: Order) -> None:
    """Make the wishes those of this order."""
    state.clear_order()
    state.wishes |= {slot: exactly(getattr(order.showing, slot)) for slot in SHOWING_SLOTS}
    state.wishes["tickets"], state.firm = exactly(str(order.tickets)), True
    state.party = party_of(order)
