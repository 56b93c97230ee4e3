"""One conversation's step loop: hearing a meaning, carrying out an action, saying a reply.

It decides nothing. Training, evaluation, teaching and serving all drive this one class.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache

from policy.assistant import Choice, Help, InvalidChoiceError, Step, Tools
from policy.cached import cached_property
from policy.cinema import acting, buying
from policy.cinema.moves import Control, controls_of, trace_of
from policy.dialogue import speaking
from policy.dialogue.notebook import Notebook
from policy.dialogue.observe import current_reading
from policy.dialogue.replies.prompts import handoff_reason
from policy.dialogue.situation import Situation
from policy.dialogue.tracking.choosing import choose_film, choose_showing
from policy.dialogue.tracking.turn import track
from policy.dialogue.wishes import Wishes
from policy.language.meaning import Context, Lexicon, Meaning
from policy.schema.showing import Place
from worker.page import Action

MOST_STEPS = 60  # in one turn
NOTES_KEEP_FOR = timedelta(minutes=10)


@lru_cache(maxsize=64)
def _with_ticket_types(lexicon: Lexicon, types: tuple[str, ...]) -> Lexicon:
    return replace(lexicon, ticket_types=types) if types else lexicon


class Conversation(Situation):
    @cached_property
    def controls(self) -> list[Control]:
        return controls_of(self.view)

    def changed(self) -> None:
        super().changed()
        self.__dict__.pop("controls", None)

    def context(self) -> Context:
        state = self.state
        lexicon = _with_ticket_types(state.directory.lexicon, tuple(each.name for each in state.ticket_types))
        summaries = [act for act in state.talk.last_reply if act.startswith("confirm_")]
        asked = summaries[0] if summaries and state.talk.asked == "confirm" else state.talk.asked
        return Context(state.now, lexicon, asked, state.talk.offered)

    def advance_clock(self, now: datetime) -> None:
        """Before a message: take up a newer programme, and drop the notes that it or their age outdates."""
        state, programme = self.state, self.programme
        state.now = now
        is_outdated = bool(state.read_at and now - state.read_at > NOTES_KEEP_FOR)
        if programme:
            is_outdated |= programme.rules.listings_version != state.rules.listings_version
            state.rules = programme.rules
            if programme.directory.surveyed > state.directory.surveyed or is_outdated:
                state.directory = replace(
                    programme.directory, limit=programme.directory.limit or state.directory.limit
                )
                is_outdated = True
        if is_outdated:
            held = state.position.showing  # the site checks this one again when it is bought
            kept = [each for each in state.notebook.showings if held and Place.of(held).holds(each)]
            state.notebook, state.read_at = Notebook(kept), now if kept else None
            self.reading = current_reading(state)
        self.changed()

    def greet(self) -> None:
        """Note that the fixed greeting was said."""
        self.state.talk.replies = 1
        self.state.talk.remember(("greet",))

    def hear(self, meaning: Meaning, replies_seen: int | None = None) -> None:
        track(self.state, meaning, replies_seen)
        choose_film(self.state)
        self.wishes_changed()
        wishes = dict(self.state.wishes)
        choose_showing(self.state)
        if self.state.wishes != wishes:
            self.wishes_changed()

    def set_wishes(self, wishes: Wishes) -> None:
        """For an operator. Any consent was to other wishes."""
        state = self.state
        if changed := [slot for slot, wish in wishes.items() if state.wishes[slot] != wish]:
            state.wishes |= wishes
            state.firm, state.turn.consent, state.turn.changed = state.wishes["movie"].stated, "", changed
            self.wishes_changed()
            if state.cart and self.reading and self.reading.stage == "checkout":
                state.cart = replace(state.cart, basket=self.view.basket)  # the review page has the last word
                self.changed()

    def mark_answered(self) -> None:
        speaking.mark_answered(self.state)
        self.changed()

    def do(self, choice: Choice, tools: Tools | None) -> Step:
        try:
            if choice.action is None:
                return self._say(choice)
            if tools is None:
                raise InvalidChoiceError("there is no browser to act in")
            return acting.act(self, choice, choice.action, tools)
        finally:
            self.changed()

    def recover(self, tools: Tools) -> Step | None:
        return buying.recover(self, tools)

    def was_tried(self, action: Action) -> bool:
        if action.verb == "open":
            return self.view.address is None
        if action.element < 0 or self.reading is None:
            return action.verb == "back" and not self.state.trail
        return trace_of(self.reading, action) in self.view.tried

    def _say(self, choice: Choice) -> Step:
        reply = self.composer.reply(choice.tokens)
        reason: Help = handoff_reason(self.view) if "handoff" in choice.tokens else ""
        speaking.note_reply(self.view, choice.tokens, self.composer.parts(choice.tokens), reply.text)
        return Step(choice, reply, needs_help=reason)
