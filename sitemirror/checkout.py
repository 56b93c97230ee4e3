"""The checkout with a cart: steps that each ask for some parts of an order, and know what they still lack."""

import datetime as dt
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from sitemirror import addresses
from sitemirror.addresses import Address
from sitemirror.box_office import BoxOffice
from sitemirror.browsing import whole_number
from sitemirror.carts import Cart, Contact, tidied
from sitemirror.layouts import Layout
from sitemirror.ledger import SeatsGoneError
from sitemirror.pages import Problem, StepPage
from sitemirror.selling import CHOICES, ORDINARY, Detail, Offer, Part

EDITS = ("more-", "fewer-", "toggle-")  # buttons that change the cart and stay on its step
BAD_DETAIL: Mapping[Detail, Problem] = {"name": "bad_name", "email": "bad_email", "phone": "bad_phone"}


class Checkout:
    """For one request. Steps are counted from 0 here, and from 1 in addresses."""

    def __init__(
        self, office: BoxOffice, layout: Layout, offer: Offer, visitor: str, fields: Mapping[str, str]
    ) -> None:
        self.office = office
        self.layout = layout
        self.offer = offer
        self.fields = fields
        self.steps = layout.checkout.steps_for(offer)
        self.last = len(self.steps) - 1
        # Where seats are chosen first, they settle the number of tickets.
        self.seats_first = "tickets" not in self.steps[0]
        self.step = min(max(whole_number(fields.get("step", "")) or 1, 1) - 1, self.last)
        self.cart = self._stored(visitor)
        self.live = self.cart.expires > office.now

    def start(self) -> StepPage | Address:
        """A link to the showing. It may bring a count, from a form beside the showtimes."""
        if count := min(whole_number(self.fields.get("count", "")) or 0, self.layout.limit):
            return self._page(0, replace(self.cart, counts={ORDINARY: count}))
        return self.show(0) if self.live else self._page(0, self._blank(self.cart.visitor))

    def show(self, step: int) -> StepPage | Address:
        if not self.live:
            return self._expired() if step else self._page(0, self.cart)
        step = self._reachable(step)
        if self._is_ready(step, self.cart) and self.fields.get("key") != self.cart.key:
            return self._address(step, self.cart)
        return self._page(step, self.cart)

    def submit(self) -> StepPage | Address:
        step, edit = self.step, next((name for name in self.fields if name.startswith(EDITS)), "")
        if step and not self.live:
            return self._expired()
        parts = [part for part in self.steps[step] if step < self.last or part in CHOICES]
        cart = self._filled(self.cart, parts)
        problem = self._mistyped(parts) or ("too_many" if cart.held > self.layout.limit else None)
        if problem := problem or (None if edit else self._lacking(cart, parts)):
            return self._page(step, cart, problem)
        if not self.live:
            hold = dt.timedelta(minutes=self.offer.selling.hold_minutes)
            cart = replace(cart, key=self.office.secret(), expires=self.office.now + hold)
        try:
            cart = (
                self._hold(cart) if "seats" in parts or self.seats_first else self._reseat(cart, bool(edit))
            )
        except SeatsGoneError:
            return self._gone(cart)
        if edit:
            return self._address(step, cart).but(focus=edit)
        return self._address(min(step + 1, self.last), cart)

    def purchase(self) -> StepPage | Address:
        if not self.live:
            return self._expired()
        if not self._is_ready(self._reachable(self.last), self.cart):
            return self._page(self._reachable(self.last), self.cart, "order_changed")
        closing = [part for part in self.steps[self.last] if part not in CHOICES]
        cart = self._filled(self.cart, closing)
        bill = cart.bill(self.offer)
        shown = self.fields.get("key"), self.fields.get("bill")
        if shown != (cart.key, bill.digest(self.offer.showing.currency)):
            same_total = self.fields.get("total") == f"{bill.total:.2f}"
            return self._page(self.last, cart, "order_changed" if same_total else "price_changed")
        if problem := self._mistyped(closing) or self._lacking(cart, closing):
            return self._page(self.last, cart, problem)
        try:
            order = self.office.sell(self.offer.showing, cart.tickets, cart.key, bill, cart.contact)
        except SeatsGoneError:
            return self._gone(cart)
        return addresses.order(order.token)

    def _stored(self, visitor: str) -> Cart:
        """Less whatever has gone off sale since."""
        cart = self.office.ledger.cart(visitor, self.offer.showing.id)
        if not cart:
            return self._blank(visitor)
        counts = {type.kind: cart.counts.get(type.kind, 0) for type in self.offer.prices}
        known = self.offer.plan.seats if self.offer.plan else {}
        return replace(cart, counts=counts, seats=tuple(seat for seat in cart.seats if seat in known))

    def _blank(self, visitor: str) -> Cart:
        count = 0 if self.layout.checkout.starts_empty or self.seats_first else self.layout.first_count
        return Cart(visitor, self.offer.showing.id, "", self.office.now, {ORDINARY: count})

    def _filled(self, cart: Cart, parts: Sequence[Part]) -> Cart:
        """With what the form says of these parts."""
        fields, plan = self.fields, self.offer.plan
        if "tickets" in parts:
            counts = {}
            for kind in (type.kind for type in self.offer.prices):
                change = (f"more-{kind}" in fields) - (f"fewer-{kind}" in fields)
                counts[kind] = max((whole_number(fields.get(f"count-{kind}", "")) or 0) + change, 0)
            cart = replace(cart, counts=counts)
        if "seats" in parts and plan:
            seats = [
                name for name in plan.seats if (f"seat-{name}" in fields) != (f"toggle-{name}" in fields)
            ]
            cart = replace(cart, seats=tuple(seats))
            if self.seats_first and cart.tickets != len(seats):
                cart = replace(cart, counts={ORDINARY: len(seats)})
        if "details" in parts:
            given = {name: tidied(fields.get(name, "")) for name in self.offer.selling.details}
            cart = replace(cart, contact=Contact(**given))
        return replace(cart, accepted="terms" in fields) if "terms" in parts else cart

    def _mistyped(self, parts: Sequence[Part]) -> Problem | None:
        """Faults of the form that the cart cannot show."""
        typed = [self.fields.get(f"count-{type.kind}", "").strip() for type in self.offer.prices]
        if "tickets" in parts and any(text and whole_number(text) is None for text in typed):
            return "bad_count"
        twice = (
            "details" in parts and "email" in self.offer.selling.details and self.layout.checkout.email_twice
        )
        first, second = (self.fields.get(name, "").strip().casefold() for name in ("email", "email-again"))
        return "email_differs" if twice and first != second else None

    def _lacking(self, cart: Cart, parts: Sequence[Part]) -> Problem | None:
        for part in parts:
            if part == "tickets" and not cart.tickets:
                return "bad_count"
            if part == "seats" and self.seats_first and not cart.seats:
                return "no_seat"
            # The later of the two parts has to match the earlier.
            matches = "tickets" if self.seats_first else "seats"
            if part == matches and cart.tickets != len(cart.seats):
                return "ticket_count" if self.seats_first else "seat_count"
            if part == "details":
                for detail in self.offer.selling.details:
                    if not cart.contact.is_valid(detail):
                        return BAD_DETAIL[detail]
            if part == "terms" and not cart.accepted:
                return "terms_needed"
        return None

    def _reachable(self, step: int) -> int:
        """This step, or an earlier one that lacks something."""
        return next((early for early in range(step) if self._lacking(self.cart, self.steps[early])), step)

    def _is_ready(self, step: int, cart: Cart) -> bool:
        """Whether this step can show the cart for sale."""
        whole = cart.tickets and (not self.offer.plan or cart.tickets == len(cart.seats))
        return bool(step == self.last and cart.expires > self.office.now and whole)

    def _reseat(self, cart: Cart, editing: bool) -> Cart:
        """Hold the cart with the seats that it had, if they still suit it, or else the best, or none."""
        if not self.offer.plan:
            return self._hold(cart)
        taken = self._taken(cart)
        if not taken.isdisjoint(cart.seats) or not (editing or cart.tickets == len(cart.seats)):
            cart = replace(cart, seats=())
        if self.layout.checkout.preselects and not (editing or cart.seats):
            with suppress(SeatsGoneError):  # someone was quicker, so this buyer picks
                return self._hold(replace(cart, seats=self.offer.plan.best(cart.tickets, taken)))
        return self._hold(cart)

    def _hold(self, cart: Cart) -> Cart:
        if self.offer.plan and not self.offer.plan.closed.isdisjoint(cart.seats):
            raise SeatsGoneError
        self.office.ledger.hold(cart, self.offer.capacity, self.office.now)
        return cart

    def _taken(self, cart: Cart) -> frozenset[str]:
        taken = self.office.ledger.taken(cart.showing, self.office.now, cart.key).seats
        return taken | self.offer.plan.closed if self.offer.plan else taken

    def _expired(self) -> StepPage:
        return self._page(0, self.cart, "hold_expired")

    def _gone(self, cart: Cart) -> StepPage:
        cart = replace(cart, key=self.cart.key, expires=self.cart.expires)
        if self._taken(cart).isdisjoint(cart.seats):
            return self._page(0, cart, "too_few_seats")
        step = next(number for number, parts in enumerate(self.steps) if "seats" in parts)
        return self._page(step, cart, "seat_taken")

    def _address(self, step: int, cart: Cart) -> Address:
        if self._is_ready(step, cart):
            return addresses.checkout(self.offer.showing).but(key=cart.key)
        return addresses.cart(self.offer.showing, step + 1)

    def _page(self, step: int, cart: Cart, problem: Problem | None = None) -> StepPage:
        plan = self.offer.plan
        others = self.office.ledger.taken(cart.showing, self.office.now, cart.key)
        taken = others.seats | plan.closed if plan else others.seats
        left = max(self.offer.capacity - others.tickets, 0)
        # A page never offers to sell anything but the cart as it is stored.
        stored = cart.bill(self.offer) == self.cart.bill(self.offer)
        return StepPage(
            offer=self.offer,
            cart=replace(cart, seats=tuple(seat for seat in cart.seats if seat not in taken)),
            steps=self.steps,
            step=step,
            left=left,
            taken=taken,
            minutes=-((self.office.now - self.cart.expires) // dt.timedelta(minutes=1)) if self.live else 0,
            for_sale=stored and self._is_ready(step, cart) and taken.isdisjoint(cart.seats),
            focus=self.fields.get("focus", ""),
            problem=problem if left else "no_seats",
        )
