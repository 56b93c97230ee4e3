"""Spends a consent: sends the purchase, recovers one that a crash cut off, and notes what came of it."""

from contextlib import suppress
from dataclasses import replace

from policy.assistant import Choice, Step, Tools
from policy.checkout.guard import judge, purchase_controls
from policy.checkout.purchase import Purchase, Result
from policy.checkout.receipt import order_code
from policy.dialogue.situation import Situation
from policy.dialogue.state import Task
from policy.dialogue.tracking.turn import start_next_order
from policy.schema.order import Order
from worker.page import Action, BrowserUnavailableError

PRACTICE_CODE = "PRACTICE"
OVERTAKEN = "another message came after the consent"
_CHECKED = "Checked what became of the order"


def buy(situation: Situation, choice: Choice, action: Action, tools: Tools, did: str) -> Step:
    state = situation.state
    assert state.summary and state.page
    if tools.practice:
        # The ledger never hears of it, so not even the recovery from a crash can send it.
        _note_placed(situation, replace(state.summary, code=PRACTICE_CODE, practice=True))
        return Step(choice, page=state.page, did=did, bought=True)
    # A restored browser may show another page, and the guard must have seen what is bought.
    words, page = state.page.elements[action.element].text, tools.browser.observe()
    reading = situation.read(None, page)
    buttons = [
        index for index in purchase_controls(reading, state.rules) if page.elements[index].text == words
    ]
    action = Action("click", page.snapshot, buttons[0] if buttons else -1)
    permit = (
        judge(reading, action, state.rules, state.summary).permit
        if buttons and situation.view.may_buy
        else None
    )
    if permit is None:
        return Step(Choice(), page=page, did="Looked at the page again")
    result = _purchase(situation, tools).send(page, action, permit)
    if result is None:
        state.turn.consent = ""
        return Step(choice, page=page, did="Held back a purchase", refusal=OVERTAKEN)
    _note_result(situation, result)
    return Step(choice, page=state.page, did=did, bought=result.outcome == "booked")


def recover(situation: Situation, tools: Tools) -> Step | None:
    """Before anything else: settle a purchase that a crash cut off, or look again at one that is unknown."""
    state = situation.state
    if situation.view.agreed and (attempt := (purchase := _purchase(situation, tools)).interrupted()):
        _note_result(situation, purchase.recover(attempt))
    elif state.unsettled and state.unsettled.url and not (state.turn.steps or state.turn.outcome):
        with suppress(BrowserUnavailableError):
            if code := order_code(situation.read(None, tools.browser.open(state.unsettled.url)), None):
                _note_placed(situation, replace(state.unsettled, code=code))
    else:
        return None
    state.turn.steps += 1
    situation.changed()
    return Step(Choice(), page=state.page, did=_CHECKED, bought=state.turn.outcome == "booked")


def claim_cancellation(situation: Situation, tools: Tools) -> bool:
    """Whether the consent still stands. That to a change was spent on its purchase, and holds to the end."""
    state, ledger = situation.state, tools.ledger
    key, order = state.turn.consent, state.order(state.task.code)
    if key and order:
        ledger.consent(key, order.public())
        attempt = ledger.lookup(key)
        if attempt and attempt.outcome == "confirmed" and not ledger.submit(key, {"url": order.url}):
            state.turn.consent, state.task = "", replace(state.task, agreed=False)
            return False
        ledger.settle(key, "cancelling", order.code)
        state.turn.consent = ""
    return True


def _purchase(situation: Situation, tools: Tools) -> Purchase:
    state = situation.state
    assert state.summary
    return Purchase(state.summary, state.turn.consent, tools.browser, tools.ledger, situation.read)


def _note_result(situation: Situation, result: Result) -> None:
    state, order = situation.state, situation.state.summary
    assert order and situation.reading
    if result.outcome == "booked":
        _note_placed(situation, replace(order, code=result.code, url=result.url))
    elif result.outcome == "unknown":
        state.turn.consent, state.turn.outcome = "", "unknown"
        state.unsettled, state.task, state.cart, state.next_order = (
            replace(order, url=result.url),
            Task(),
            None,
            None,
        )
        state.clear_order()
    elif result.outcome == "failed":
        state.turn.consent, state.turn.outcome, state.turn.refusal = "", "refused", result.refusal
        if not situation.view.checkout:
            state.leave_cart()
        if situation.reading.stage != "checkout":
            state.notebook.forget(order.showing)
    elif situation.reading.page.fault != "stale":  # the button sends nothing that the permit covers
        state.turn.consent, state.linked = "", order.showing.key
        state.leave_cart()
        state.position = replace(state.position, showing=None)
    situation.changed()


def _note_placed(situation: Situation, order: Order) -> None:
    state = situation.state
    state.orders.append(order)
    state.turn.consent, state.turn.outcome = "", "booked"
    state.turn.checked.append(order.code)
    state.unsettled, state.cart, state.trail = None, None, []
    state.position = replace(state.position, showing=None)
    state.notebook.amend(replace(order.showing, seats=None))
    state.clear_order()
    if state.task.kind == "change":
        state.task = replace(state.task, kind="cancel", agreed=True)
    start_next_order(state)
    situation.wishes_changed()
