"""One conversation's mechanics: hearing a meaning, carrying out an action, saying a reply.

It decides nothing. Training, evaluation, teaching and serving all drive this one class.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from policy.assistant import Choice, Help, InvalidChoiceError, Step, Tools
from policy.cached import cached_property
from policy.checkout import purchase
from policy.checkout.guard import judge
from policy.cinema.moves import Control, controls_of, describe, trace_of
from policy.dialogue.notebook import Notebook
from policy.dialogue.observe import current_reading, take_in
from policy.dialogue.replies.compose import Composer
from policy.dialogue.replies.part import Part
from policy.dialogue.replies.prompts import handoff_reason
from policy.dialogue.state import State
from policy.dialogue.tracking.turn import track
from policy.dialogue.view import View
from policy.dialogue.wishes import exactly
from policy.language.meaning import Context, Intent, Meaning
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reading import Labeller, Reading
from policy.schema.showing import Place
from worker.page import Action, Page

MOST_STEPS = 40  # in one turn
NOTES_KEEP_FOR = timedelta(minutes=10)
_REFUSALS = frozenset({Intent.DENY, Intent.CHANGE})


def _only_filled_in(before: Page | None, after: Page) -> bool:
    """Labelling such a page afresh could change what its other elements are taken for."""
    if before is None or before.url != after.url or before.snapshot == after.snapshot:
        return False
    unfilled = [
        [each._replace(value="", current=False) for each in page.elements] for page in (before, after)
    ]
    return unfilled[0] == unfilled[1]


class Conversation:
    def __init__(self, state: State, label: Labeller) -> None:
        self.state = state
        self._label = label
        self._reading = current_reading(state)

    @cached_property
    def view(self) -> View:
        return View(self.state, self._reading)

    @cached_property
    def controls(self) -> list[Control]:
        return controls_of(self.view)

    @cached_property
    def composer(self) -> Composer:
        return Composer(self.view)

    def _changed(self) -> None:
        for name in ("view", "controls", "composer"):
            self.__dict__.pop(name, None)

    def context(self) -> Context:
        state = self.state
        return Context(state.now, state.directory.lexicon, state.talk.asked, state.talk.offered)

    def advance_clock(self, now: datetime, surveyed: Directory | None = None) -> None:
        """Before a message: take up a newer crawl, and drop notes that are too old to trust."""
        state = self.state
        state.now = now
        if surveyed and surveyed.surveyed > state.directory.surveyed:
            state.directory, state.notebook.opened = surveyed, []
            self._reading = current_reading(state)
        if state.read_at and now - state.read_at > NOTES_KEEP_FOR:
            held = state.position.showing  # the site checks this one again when it is bought
            kept = [each for each in state.notebook.showings if held and Place.of(held).holds(each)]
            state.notebook, state.read_at = Notebook(kept), now if kept else None
            self._reading = current_reading(state)
        self._changed()

    def greet(self) -> None:
        """Note that the fixed greeting was said."""
        self.state.talk.replies = 1
        self.state.talk.remember(("greet",))

    def hear(self, meaning: Meaning, replies_seen: int | None = None) -> None:
        track(self.state, meaning, replies_seen)
        self._changed()

    def mark_answered(self) -> None:
        """What is left of the message is its refusal, or else a wish to go on with the order."""
        state, talk = self.state, self.state.talk
        left = sorted(_REFUSALS.intersection(state.turn.intents)) or [Intent.BOOK]
        state.turn = replace(state.turn, intents=left, question=None, understood=True, undo=False, consent="")
        state.summary_reply = talk.replies + 1  # only a yes to a summary from now on counts
        talk.stalls = 0
        if talk.history[-1][0] == "customer":
            talk.history[-1] = ("customer", *left, *state.turn.changed)
        self._changed()

    def do(self, choice: Choice, tools: Tools | None) -> Step:
        if choice.action is None:
            return self._say(choice)
        if tools is None:
            raise InvalidChoiceError("there is no browser to act in")
        try:
            return self._act(choice, choice.action, tools)
        finally:
            self._changed()

    def recover(self, tools: Tools) -> Step | None:
        """If a crash interrupted this turn's purchase, find out what became of it."""
        checkout = purchase.was_interrupted(self.state, tools.ledger)
        if checkout is None:
            return None

        def may_send(action: Action) -> bool:
            return bool(self._reading and judge(self._reading, action, self.state.summary).is_purchase)

        purchase.recover(self.state, tools, checkout, self._read, may_send)
        bought = self.state.turn.outcome == "booked"
        return Step(Choice(), page=self.state.page, did="Checked what became of the order", bought=bought)

    def _read(self, action: Action | None, page: Page) -> Reading:
        happened = None if page.fault and action and action.verb != "back" else action
        state = self.state
        labels = state.labels if _only_filled_in(state.page, page) else self._label(page, state.directory)
        self._reading = take_in(state, self._reading, happened, page, labels)
        self._changed()
        return self._reading

    def _act(self, choice: Choice, action: Action, tools: Tools) -> Step:
        state, reading = self.state, self._reading
        state.turn.steps += 1
        on_element = action.verb in ("click", "type", "select")
        if not on_element:
            if not self._gives_up(action):
                self._read(action, tools.browser.act(action))
            return Step(choice, page=state.page, did=describe(action, None))
        if reading is None or not 0 <= action.element < len(reading.page.elements):
            raise InvalidChoiceError("that element is not on the page")
        if action.snapshot != reading.page.snapshot:
            raise InvalidChoiceError("the page has changed since that element was chosen")
        did = describe(action, reading.page.elements[action.element])
        verdict = judge(reading, action, self.view.agreed)
        if verdict.is_purchase and verdict.permit:
            return self._buy(choice, action, tools, did)
        subgoal = self.view.subgoal
        page = reading.page if verdict.refusal else tools.browser.act(action)
        if page.fault != "stale":
            self._note_tried(reading, action, page)
        else:  # a restored tab has lost what was entered on the page, so that may be entered again
            state.turn.tried = [each for each in state.turn.tried if not each.startswith(f"{page.url} ")]
        if verdict.refusal:
            return Step(choice, page=page, did="Held back a purchase", refusal=verdict.refusal)
        searched = Label.APPLY in reading.labels[action.element] or page.url != reading.page.url
        self._read(action, page)
        if subgoal and subgoal.lookup and searched and Label.DISMISS not in reading.labels[action.element]:
            state.turn.given_up.append(subgoal.key)
        return Step(choice, page=page, did="Looked at the page again" if page.fault == "stale" else did)

    def _buy(self, choice: Choice, action: Action, tools: Tools, did: str) -> Step:
        state = self.state
        assert state.page
        # A restored browser may show another page, and the guard must have seen what is bought.
        page = state.page if tools.practice else tools.browser.observe()
        if page.snapshot != action.snapshot:
            self._read(None, page)
            return Step(Choice(), page=page, did="Looked at the page again")
        form = page.forms[page.elements[action.element].form]
        if refusal := purchase.send(state, tools, action, form, self._read):
            return Step(choice, page=state.page, did="Held back a purchase", refusal=refusal)
        return Step(choice, page=state.page, did=did, bought=state.turn.outcome == "booked")

    def was_tried(self, action: Action) -> bool:
        turn, subgoal = self.state.turn, self.view.subgoal
        if action.element < 0 or self._reading is None:
            return action.verb == "back" and not self.state.trail
        return (
            turn.subgoal == (subgoal.key if subgoal else "") and trace_of(self._reading, action) in turn.tried
        )

    def _note_tried(self, reading: Reading, action: Action, page: Page) -> None:
        turn, subgoal = self.state.turn, self.view.subgoal
        key = subgoal.key if subgoal else ""
        if turn.subgoal != key:
            turn.subgoal, turn.tried = key, []
        labels = reading.labels[action.element]
        if page.fault or not labels & {Label.PLUS, Label.MINUS}:
            turn.tried.append(trace_of(reading, action))

    def _gives_up(self, action: Action) -> bool:
        """Going home from home says that the site has no way to the subgoal."""
        state, subgoal = self.state, self.view.subgoal
        if not (subgoal and action.verb == "home" and state.page and state.page.url == state.home_url):
            return False
        state.turn.given_up.append(subgoal.key)
        place = subgoal.place
        unseen = not any(showing.movie == place.movie for showing in state.notebook.showings)
        if place.movie and place.date and not place.theatre and unseen:
            state.notebook.dead_ends.append(Place(place.movie))
        return True

    def _say(self, choice: Choice) -> Step:
        reply = self.composer.reply(choice.tokens)
        parts = self.composer.parts(choice.tokens)
        reason: Help = handoff_reason(self.view) if "handoff" in choice.tokens else ""
        self._note_reply(choice.tokens, parts)
        self._changed()
        return Step(choice, reply, needs_help=reason)

    def _note_reply(self, tokens: Sequence[str], parts: Sequence[Part]) -> None:
        state, talk, view = self.state, self.state.talk, self.view
        acts = [part.act for part in parts]
        questions = [act for act in acts if act["act"] in ("request", "offer", "confirm")]
        question = next(
            (act for act in questions if act["act"] == "offer"), questions[-1] if questions else {}
        )
        asked = str(question.get("slot", question.get("act", "")))
        offered = tuple(map(str, question.get("values", ())))
        again = asked == talk.asked
        talk.named = (*talk.named, *offered) if again and state.turn.more else offered
        talk.times_asked = talk.times_asked + 1 if again and not state.turn.changed else 1
        talk.asked, talk.offered = asked, offered
        talk.shown = tuple(showing for part in parts for showing in part.shown)
        talk.blocked = next((act["slot"] for act in acts if act["act"] == "unavailable"), "")
        talk.city_asked |= asked == "city"
        if len(theatres := view.side.theatres) == 1 and view.side.movie:
            talk.topic_theatre = theatres[0]
        if asked == "movie" and len(offered) == 1:
            talk.topic_movie = offered[0]
        if "handoff" in tokens:
            talk.stalls = 0
        talk.replies += 1
        talk.remember(tuple(tokens))
        if asked == "confirm":
            self._note_summary()
        state.turn = replace(state.turn, consent="", outcome="", steps=0)

    def _note_summary(self) -> None:
        state, order = self.state, self.view.checkout
        assert order
        unbroken = len(state.talk.history) >= 3 and "confirm" in state.talk.history[-3]
        if not (state.summary and state.summary.public() == order.public() and unbroken):
            state.summary_reply = state.talk.replies
        state.summary, state.firm = order, True
        # What the bot worked out is now part of the order, so a later change keeps it.
        for slot in ("theatre", "date", "time"):
            wish, value = state.wishes[slot], getattr(self.view.order.showing, slot)
            if value and not (wish.pick in ("earliest", "latest") or wish.anything):
                state.wishes[slot] = exactly(value)
