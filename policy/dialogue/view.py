"""Everything that one decision can draw on, worked out from the state and cached."""

from dataclasses import dataclass, replace

from policy.cached import cached_property
from policy.checkout.form import CheckoutForm
from policy.checkout.guard import can_be_sent, is_dead_end, purchase_controls
from policy.checkout.review import as_billed, fees_in, seats_listed, values_missing
from policy.dialogue.cart import filled
from policy.dialogue.party import lines_for, party_of
from policy.dialogue.query import Query
from policy.dialogue.state import Cart, Position, State
from policy.dialogue.subgoals import Subgoal, for_order, for_placed_orders, for_question
from policy.dialogue.wishes import exactly
from policy.language.meaning import Intent
from policy.pages.labels import Label
from policy.pages.links import looks_like_buying
from policy.pages.reading import Reading
from policy.schema.order import Line, Order, TicketType
from policy.schema.showing import Place, Showing
from policy.schema.slots import SHOWING_SLOTS

OPEN = "open"  # among the tried actions
FURTHEST_BACK = 3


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
    def ticket_types(self) -> tuple[TicketType, ...]:
        """Those of the wished showing, once its page has been read."""
        showing = self.order.showing
        return self.state.ticket_types if showing and showing.key == self.state.typed_showing else ()

    @cached_property
    def lines(self) -> tuple[Line, ...] | None:
        """None where the customer has to say which types they need."""
        return (
            lines_for(self.state.party, self.order.tickets, self.ticket_types) if self.order.tickets else ()
        )

    @cached_property
    def basket(self) -> str:
        state, showing = self.state, self.order.showing
        # A detail that is given for the first time only adds to a cart.
        corrected = {slot: times for slot, times in state.details.items() if times > 1}
        return repr(
            (showing and showing.key, self.order.tickets, self.lines, state.wishes["seats"].values, corrected)
        )

    @cached_property
    def cart_is_stale(self) -> bool:
        cart = self.state.cart
        return cart is not None and (cart.is_left or cart.basket != self.basket)

    @cached_property
    def form(self) -> CheckoutForm | None:
        """The page as a step in buying the wished showing, if it is one."""
        state, showing, here = self.state, self.order.showing, self.state.position.showing
        if (
            not (self.reading and showing and here and here.key == showing.key and self.order.tickets)
            or self.cart_is_stale
        ):
            return None
        is_counted = state.cart is not None and state.cart.is_counted
        seats = state.wishes["seats"].values
        return CheckoutForm(
            self.reading, self.order.tickets, self.lines or (), seats, state.details, is_counted
        )

    @cached_property
    def missing_detail(self) -> str:
        return self.form.missing_detail if self.form else ""

    @cached_property
    def repeated(self) -> Order | None:
        """A placed order that the wishes describe, unless they asked for more."""
        state, showing = self.state, self.order.showing
        if state.wants_more or state.task.kind != "book":
            return None
        is_exact = all(state.wishes[slot].values for slot in ("movie", "date", "time"))

        def is_wished(placed: Showing) -> bool:
            allowed = all(state.wishes[slot].allows(getattr(placed, slot)) for slot in SHOWING_SLOTS)
            return showing.key == placed.key if showing else is_exact and allowed

        return next((order for order in state.live_orders if is_wished(order.showing)), None)

    @cached_property
    def changes_nothing(self) -> bool:
        """Whether they want to change an order, and have yet to say how."""
        state = self.state
        old = state.order(state.task.code)
        if old is None or state.task.kind != "change" or state.wishes["seats"].stated:
            return False
        same_showing = all(
            state.wishes[slot] == exactly(getattr(old.showing, slot)) for slot in SHOWING_SLOTS
        )
        return same_showing and self.order.tickets == old.tickets and state.party == party_of(old)

    @cached_property
    def may_order(self) -> bool:
        """Whether nothing about the placed orders stands in the way of a new one."""
        state, task = self.state, self.state.task
        is_free = task.kind == "book" or (
            task.kind == "change" and bool(task.can_cancel) and not self.changes_nothing
        )
        return is_free and not (state.unsettled or self.repeated)

    @cached_property
    def checkout(self) -> Order | None:
        """The wished order, if the page is its review and shows every value of it."""
        reading, form, showing = self.reading, self.form, self.order.showing
        if not (reading and form and showing and reading.stage == "checkout" and self.may_order):
            return None
        total, buttons = reading.amount(Label.TOTAL), purchase_controls(reading, self.state.rules)
        if (
            not (total and form.is_complete and any(can_be_sent(reading.page, each) for each in buttons))
            or self.lines is None
        ):
            return None
        cart = filled(self.state.cart or Cart(self.basket), form)
        order = Order(
            replace(showing, theatre=showing.theatre or reading.first(Label.THEATRE), seats=None),
            self.order.tickets,
            total,
            as_billed(reading, self.lines),
            tuple(seats_listed(reading)) or cart.seats,
            fees_in(reading, self.lines, total),
            cart.contact,
            cart.terms,
            terms_text=cart.terms_text,
        )
        return None if values_missing(reading, order) else order

    @cached_property
    def agreed(self) -> Order | None:
        """The summary, if this turn's message consented to it."""
        state = self.state
        return state.summary if state.turn.consent and state.task.kind != "cancel" else None

    @cached_property
    def may_buy(self) -> bool:
        return bool(self.agreed and self.checkout and self.agreed.public() == self.checkout.public())

    @cached_property
    def _cannot_sell(self) -> bool:
        showing, here = self.order.showing, self.state.position.showing
        if showing is None:
            return False
        is_here = here is not None and here.key == showing.key
        is_linked = showing.key == self.state.linked or bool(self.state.directory.checkout.fault)
        return is_linked or (
            is_here and self.reading is not None and is_dead_end(self.reading, self.state.rules)
        )

    @cached_property
    def link(self) -> Showing | None:
        """The wished showing, where the customer has to finish on the site."""
        showing = self.order.showing
        if not (showing and (showing.url or showing.listed_at) and self.may_order) or self.checkout:
            return None
        given_up = (each for each in self._subgoals if each.key in self.state.turn.given_up)
        return showing if self._cannot_sell or any(each.showing == showing for each in given_up) else None

    @cached_property
    def _subgoals(self) -> list[Subgoal]:
        state, question = self.state, self.state.turn.question
        found = list(for_placed_orders(state))
        if self.cart_is_stale and state.cart and state.cart.release_at:
            found.append(Subgoal(releases=True))
        if question and question.aside:
            found += for_question(state, question, self.side)
        if self.may_order and not state.talk.waits_for_staff:
            must_speak = self.checkout or self.missing_detail or self.lines is None or self._cannot_sell
            found += for_order(state, self.order, bool(must_speak))
        return found

    @cached_property
    def address(self) -> tuple[str, Position] | None:
        """A known address that leads to the subgoal, and where on the site it lies."""
        state, subgoal = self.state, self.subgoal
        if subgoal is None or OPEN in self.tried:
            return None
        if order := state.order(subgoal.order):
            return order.url, Position(order=order.code)
        if subgoal.releases and state.cart:
            return state.cart.release_at, Position()
        if showing := subgoal.showing:
            # Without rules a link's own words are all that tells whether it buys, so it is clicked.
            if (
                showing.url
                and state.rules.has("purchase")
                and not looks_like_buying(showing.url, state.rules)
            ):
                return showing.url, Position(place=subgoal.place, showing=showing)
            return (showing.listed_at, Position(place=subgoal.place)) if showing.listed_at else None
        known = None if subgoal.lookup else state.notebook.address_of(subgoal.place)
        return known and (known[1], Position(place=known[0]))

    @cached_property
    def tried(self) -> list[str]:
        """The actions already taken for the subgoal."""
        turn = self.state.turn
        return turn.tried if turn.subgoal == (self.subgoal.key if self.subgoal else "") else []

    @cached_property
    def is_in_checkout(self) -> bool:
        """Whether the page is one of those that buy the subgoal's showing."""
        here, subgoal = self.state.position.showing, self.subgoal
        return bool(here and subgoal and subgoal.showing and here.key == subgoal.showing.key)

    @cached_property
    def count_gap(self) -> int:
        """How far the page's count falls short of the subgoal's."""
        tickets, reading = self.subgoal.tickets if self.subgoal else 0, self.reading
        if not (reading and self.state.position.showing):
            return tickets
        if self.form and (reading.stage != "checkout" or self.lines or self.form.seats):
            return self.form.count_gap
        return tickets - (reading.count or 0)

    @cached_property
    def subgoal(self) -> Subgoal | None:
        return next((each for each in self._subgoals if each.key not in self.state.turn.given_up), None)

    @cached_property
    def lost(self) -> bool:
        """The site cannot be read, or gave no way to the wished film's showtimes or to a page to link to."""
        order = self.order
        if self.subgoal or self.link or self.state.talk.waits_for_staff:
            return False
        if not self.state.directory.films:
            return self.state.under_way or self.state.turn.browsing
        if not order.movie:
            return False
        failed = [each for each in self._subgoals if each.place.movie == order.movie and not each.lookup]
        unseen = not order.meeting_all_but("sold_out", "tickets", "time", "format", "date")
        return any((each.showing and each.tickets) or (each.place.date and unseen) for each in failed)

    @cached_property
    def needs_city(self) -> bool:
        """They said "near me", and the bot has neither been told nor yet asked where that is."""
        state, wishes = self.state, self.side.wishes
        unplaced = not (
            wishes["city"].stated or wishes["theatre"].value or wishes["near"].stated or state.talk.city_asked
        )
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
        if position.order:
            return position.order != self.subgoal.order
        if position.showing:
            return not self.subgoal.showing or position.showing.key != self.subgoal.showing.key
        return not replace(place, date="").holds(wanted) or "" < wanted.date <= position.after

    @cached_property
    def back_is_near(self) -> bool:
        """Whether one of the last few pages was about the subgoal's film, theatre or showing."""
        recent = self.state.trail[-FURTHEST_BACK:]
        return any((each.place.movie or each.place.theatre) and not self.is_astray(each) for each in recent)
