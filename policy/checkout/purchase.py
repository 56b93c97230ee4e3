"""Sends a purchase at most once, and finds out what became of one that a crash interrupted."""

import re
from collections.abc import Callable
from dataclasses import replace

from policy.assistant import Json, Ledger, Outcome, Tools
from policy.checkout.receipt import order_code
from policy.dialogue.state import State
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.schema.order import Order
from worker.page import Action, BrowserUnavailableError, Form, Page, Permit, form_from_json, form_to_json

Read = Callable[[Action | None, Page], Reading]
_KEY_FIELD = re.compile(r"(?i)key|idempot|nonce|once|request")
_SHORTEST_KEY = 8
PRACTICE_CODE = "PRACTICE"


def send(state: State, tools: Tools, action: Action, form: Form, read: Read) -> str:
    """Buy the agreed order, or return why not."""
    assert state.summary and state.page
    if tools.practice:
        # The ledger never hears of it, so not even the recovery from a crash can send it.
        state.turn.consent, state.turn.outcome = "", "booked"
        _close_order(state, replace(state.summary, code=PRACTICE_CODE, practice=True))
        return ""
    key = state.turn.consent
    tools.ledger.consent(key, state.summary.public())
    checkout = {
        "url": state.page.url,
        "form": form_to_json(form),
        "control": state.page.elements[action.element].text,
    }
    if not tools.ledger.submit(key, checkout):
        state.turn.consent = ""
        return "another message came after the consent"
    before = state.page
    _conclude(state, tools.ledger, read(action, _buy(tools, action, form)), before)
    return ""


def was_interrupted(state: State, ledger: Ledger) -> Json | None:
    """The checkout of a purchase that was sent, or about to be, after this state was stored."""
    attempt = ledger.lookup(state.turn.consent) if state.turn.consent else None
    return attempt.checkout if attempt and attempt.outcome != "confirmed" else None


def recover(
    state: State, tools: Tools, checkout: Json, read: Read, may_send: Callable[[Action], bool]
) -> None:
    """Reopen the checkout. Send again only the very same form, and only if its key makes that safe."""
    reading = read(None, tools.browser.open(checkout["url"]))
    form, page = form_from_json(checkout["form"]), reading.page
    if reading.stage != "order" and _has_key(form, checkout["url"]):
        for index, element in enumerate(page.elements):
            action = Action("click", page.snapshot, index)
            same_form = element.form >= 0 and page.forms[element.form] == form
            if same_form and element.text == checkout["control"] and may_send(action):
                _conclude(state, tools.ledger, read(action, _buy(tools, action, form)), page)
                return
    _conclude(state, tools.ledger, reading, None)


def _buy(tools: Tools, action: Action, form: Form) -> Page:
    page = tools.browser.act(action, Permit("purchase", form))
    if not 0 < page.status < 500:
        raise BrowserUnavailableError("the site did not answer the purchase")
    return page


def _has_key(form: Form, url: str) -> bool:
    return any(
        len(value) >= _SHORTEST_KEY and (value in url or _KEY_FIELD.search(name))
        for name, value in form.hidden
    )


def _conclude(state: State, ledger: Ledger, reading: Reading, checkout: Page | None) -> None:
    """`checkout` is the page whose form this one answers, if it was reached that way."""
    assert state.summary
    key, order, code = state.turn.consent, state.summary, order_code(reading, checkout)
    state.turn.consent = ""
    refused = reading.page.fault or reading.having(Label.ERROR) or 400 <= reading.page.status < 500
    outcome: Outcome = "booked" if code else "failed" if checkout and refused else "unknown"
    ledger.settle(key, outcome, code)
    if outcome == "failed":
        state.turn.outcome = "refused"
        if reading.stage != "checkout" and not reading.page.fault:
            state.notebook.forget(order.showing)
        return
    state.turn.outcome = "booked" if code else "unknown"
    _close_order(state, replace(order, code=code, url=reading.page.url))


def _close_order(state: State, order: Order) -> None:
    if order.code:
        state.orders.append(order)
    state.notebook.forget(order.showing)  # its seats have changed
    state.trail = []
    state.clear_order()
