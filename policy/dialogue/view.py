"""Everything that one decision can draw on, worked out from the state and cached."""

from dataclasses import dataclass, replace
from itertools import chain

from policy.cached import cached_property
from policy.checkout.guard import posted_form, values_missing
from policy.dialogue.query import Query
from policy.dialogue.state import Position, State
from policy.dialogue.subgoals import Subgoal, for_order, for_question
from policy.language.meaning import Intent
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.schema.order import Order
from policy.schema.showing import Place
from worker.page import Page

FURTHEST_BACK = 3


def _can_be_sent(page: Page, button: int) -> bool:
    """The bot gives no name and accepts no terms for a customer, so a form that needs them cannot."""
    needed = (each for each in page.elements if each.required and each.form == page.elements[button].form)
    is_complete = all(each.current if each.kind == "choice" else each.value for each in needed)
    return is_complete and posted_form(page, button) is not None


@dataclass(frozen=True)
class View:
    """Valid until the state changes."""

    state: State
    reading: Reading | None

    @cached_property
    def order(self) -> Query:
        return Query(self.state, self.state.wishes)

    @cached_property
    def side(self) -> Query:
        """The query for what the customer asked about."""
        question = self.state.turn.question
        return Query(self.state, question.about) if question and question.aside else self.order

    @cached_property
    def checkout(self) -> Order | None:
        """The wished order, if the page is its checkout and shows every value of it."""
        reading, showing, here = self.reading, self.order.showing, self.state.position.showing
        if not (reading and reading.stage == "checkout" and showing and here and here.key == showing.key):
            return None
        total = reading.amount(Label.TOTAL)
        can_buy = any(_can_be_sent(reading.page, index) for index in reading.usable(Label.PURCHASE))
        if not (total and self.order.tickets and can_buy):
            return None
        named = replace(showing, theatre=showing.theatre or reading.first(Label.THEATRE), seats=None)
        order = Order(named, self.order.tickets, total)
        return None if values_missing(reading, order) else order

    @cached_property
    def agreed(self) -> Order | None:
        """The summary, if this turn's message consented to it."""
        return self.state.summary if self.state.turn.consent else None

    @cached_property
    def may_buy(self) -> bool:
        return bool(self.agreed and self.checkout and self.agreed.public() == self.checkout.public())

    @cached_property
    def _subgoals(self) -> list[Subgoal]:
        state, question = self.state, self.state.turn.question
        asked = for_question(state, question, self.side) if question and question.aside else ()
        return list(chain(asked, for_order(state, self.order, self.checkout is not None)))

    @cached_property
    def subgoal(self) -> Subgoal | None:
        return next((each for each in self._subgoals if each.key not in self.state.turn.given_up), None)

    @cached_property
    def lost(self) -> bool:
        """The site gave no way to the wished film's showtimes or to the checkout."""
        order = self.order
        if self.subgoal or not order.movie:
            return False
        failed = [each for each in self._subgoals if each.place.movie == order.movie and not each.lookup]
        unseen = not order.meeting_all_but("sold_out", "tickets", "time", "format", "date")
        return any((each.showing and each.tickets) or (each.place.date and unseen) for each in failed)

    @cached_property
    def needs_city(self) -> bool:
        """They said "near me", and the bot has neither been told nor yet asked where that is."""
        state, wishes = self.state, self.side.wishes
        unplaced = not (wishes["city"].stated or wishes["theatre"].value or state.talk.city_asked)
        return Intent.NEAR_ME in state.turn.intents and unplaced and len(state.directory.cities) > 1

    @cached_property
    def is_searching(self) -> bool:
        return self.reading is not None and self.reading.is_searching

    @cached_property
    def film_is_dead_end(self) -> bool:
        """Whether the subgoal's film was already found to have no page of showtimes."""
        return self.subgoal is not None and Place(self.subgoal.place.movie) in self.state.notebook.dead_ends

    def is_astray(self, position: Position) -> bool:
        """Whether that page is about another film, theatre or showing than the subgoal."""
        if self.subgoal is None:
            return False
        place, wanted = position.place, self.subgoal.place
        if position.showing:
            return not self.subgoal.showing or position.showing.key != self.subgoal.showing.key
        return not replace(place, date="").holds(wanted) or "" < wanted.date <= position.after

    @cached_property
    def back_is_near(self) -> bool:
        """Whether one of the last few pages was about the subgoal's film, theatre or showing."""
        recent = self.state.trail[-FURTHEST_BACK:]
        return any((each.place.movie or each.place.theatre) and not self.is_astray(each) for each in recent)
