"""Carries out one action on the page, under the guard, and notes what was tried."""

from dataclasses import replace

from policy.assistant import Choice, InvalidChoiceError, Step, Tools
from policy.checkout.guard import judge
from policy.cinema import buying
from policy.cinema.moves import describe, trace_of
from policy.dialogue.cart import note_step
from policy.dialogue.situation import Situation
from policy.dialogue.view import OPEN
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.schema.showing import Place
from worker.page import Action

# For one subgoal. Where no rules name a purchase, the link is soon the better answer.
MOST_STEPS_UNSHOWN = 12
MOST_FRESH_STARTS = 2  # from the home page; after that the bot is going in circles
_HOME = "home"


def act(situation: Situation, choice: Choice, action: Action, tools: Tools) -> Step:
    state, view = situation.state, situation.view
    turn, key = state.turn, view.subgoal.key if view.subgoal else ""
    if turn.subgoal != key:
        turn.subgoal, turn.tried, turn.subgoal_steps = key, [], 0
    turn.steps += 1
    turn.subgoal_steps += 1
    state.rules = replace(tools.browser.rules(), listings_version=state.rules.listings_version)
    if action.verb in ("click", "type", "select"):
        step = _use_control(situation, choice, action, tools)
    else:
        step = _leave_page(situation, choice, action, tools)
    subgoal = situation.view.subgoal
    if (
        subgoal
        and subgoal.key == key
        and turn.subgoal_steps >= MOST_STEPS_UNSHOWN
        and not state.rules.has("purchase")
    ):
        _give_up(situation)
    return step


def _leave_page(situation: Situation, choice: Choice, action: Action, tools: Tools) -> Step:
    state, view = situation.state, situation.view
    if action.verb == "open":
        if view.address is None:
            raise InvalidChoiceError("no address is known that leads there")
        state.turn.tried.append(OPEN)
        url, aim = view.address
        page = tools.browser.open(url)
        if page.fault == "blocked":
            _give_up(situation)
        situation.read(action, page, aim)
    elif action.verb == "home" and _is_at_an_end(situation):
        _give_up(situation)
    else:
        state.turn.tried += [_HOME] * (action.verb == "home")
        situation.read(action, tools.browser.act(action))
    return Step(choice, page=state.page, did=describe(action, None))


def _is_at_an_end(situation: Situation) -> bool:
    """Going home yet again, from home, or from a checkout or an order, says that the site has no way on."""
    state, view = situation.state, situation.view
    if view.subgoal is None:
        return False
    if state.turn.tried.count(_HOME) >= MOST_FRESH_STARTS:
        return True
    is_home = state.page is not None and state.page.url == state.home_url
    is_inside = view.is_in_checkout and not view.cart_is_stale and view.address is None
    return is_home or is_inside or bool(view.subgoal.order) or view.subgoal.releases


def _give_up(situation: Situation) -> None:
    state, subgoal = situation.state, situation.view.subgoal
    if subgoal is None:
        return
    state.turn.given_up.append(subgoal.key)
    place = subgoal.place
    if place.movie and place.date and not place.theatre and place.movie not in state.notebook.opened:
        state.notebook.dead_ends.append(Place(place.movie))
    if subgoal.releases:
        state.cart = None
    elif subgoal.showing:
        state.leave_cart()
    situation.changed()


def _use_control(situation: Situation, choice: Choice, action: Action, tools: Tools) -> Step:
    state, view, reading = situation.state, situation.view, situation.reading
    if reading is None or not 0 <= action.element < len(reading.page.elements):
        raise InvalidChoiceError("that element is not on the page")
    if action.snapshot != reading.page.snapshot:
        raise InvalidChoiceError("the page has changed since that element was chosen")
    did, labels = describe(action, reading.page.elements[action.element]), reading.labels[action.element]
    cancelling = (
        state.task.agreed and state.position.order == state.task.code and not state.turn.cancellation_sent
    )
    verdict = judge(reading, action, state.rules, view.agreed, cancelling)
    if verdict.permit and verdict.permit.effect == "purchase":
        return buying.buy(situation, choice, action, tools, did)
    if verdict.permit and not buying.claim_cancellation(situation, tools):
        return Step(choice, page=state.page, did="Held back a cancellation", refusal=buying.OVERTAKEN)
    page = reading.page if verdict.refusal else tools.browser.act(action, verdict.permit)
    _note_tried(situation, reading, action, page.fault)
    if verdict.refusal or page.fault == "blocked":
        if view.subgoal and view.subgoal.showing and labels & {Label.BOOK, Label.PROCEED, Label.TIME}:
            _give_up(situation)  # that was the way on
        refusal = verdict.refusal or "nothing allows the request that this sends"
        return Step(choice, page=reading.page, did="Held back a request", refusal=refusal)
    state.turn.cancellation_sent |= page.sent
    subgoal, form, basket = view.subgoal, view.form, view.basket
    after = situation.read(action, page)
    if form and Label.PROCEED in labels:
        note_step(state, basket, form, after)
    searched = Label.APPLY in labels or page.url != reading.page.url
    if subgoal and subgoal.lookup and searched and Label.DISMISS not in labels:
        state.turn.given_up.append(subgoal.key)
    situation.changed()
    return Step(choice, page=page, did="Looked at the page again" if page.fault == "stale" else did)


def _note_tried(situation: Situation, reading: Reading, action: Action, fault: str) -> None:
    turn = situation.state.turn
    if fault == "stale":  # a restored tab has lost what was entered on the page, so that may be entered again
        turn.tried = [
            each for each in turn.tried if each != OPEN and not each.startswith(f"{reading.page.url} ")
        ]
    elif fault or reading.labels[action.element].isdisjoint((Label.PLUS, Label.MINUS)):
        turn.tried.append(trace_of(reading, action))
