"""From a showtime to an order. A step ends in a page, or in an address to go on to."""

import re
from collections.abc import Mapping
from dataclasses import replace

from sitemirror import addresses
from sitemirror.addresses import Address
from sitemirror.box_office import BoxOffice
from sitemirror.browsing import whole_number
from sitemirror.catalogue import Showing
from sitemirror.checkout import Checkout
from sitemirror.layouts import Layout
from sitemirror.ledger import SeatsGoneError
from sitemirror.pages import CancelPage, CheckoutPage, CountPage, NoticePage, OrderPage, Page, Problem
from sitemirror.selling import Selling

is_secret = re.compile("[0-9a-f]{32}").fullmatch


class Buying:
    """The plain checkout is here. A showing that needs a cart goes to `Checkout`."""

    def __init__(
        self, office: BoxOffice, layout: Layout, selling: Selling, fields: Mapping[str, str], visitor: str
    ) -> None:
        self.office = office
        self.layout = layout
        self.selling = selling
        self.fields = fields
        self.visitor = visitor  # drawn when a cart first needs one
        self.count = whole_number(fields.get("count", "")) or 0
        self.key = fields["key"] if is_secret(fields.get("key", "")) else ""

    def tickets(self) -> Page | Address:
        listed = self._listed()
        if not listed:
            return NoticePage("off_sale")
        if steps := self._with_cart(listed):
            return steps.start()
        showing = self.office.unsold(listed)
        return self._count_page(showing, None if showing.seats else "no_seats")

    def cart(self, submitted: bool) -> Page | Address:
        listed = self._listed()
        if not listed:
            return NoticePage("off_sale")
        if steps := self._with_cart(listed):
            return steps.submit() if submitted else steps.show(steps.step)
        return addresses.tickets(listed)

    def release(self) -> Page | Address:
        listed = self._listed()
        if not listed:
            return NoticePage("off_sale")
        self.office.ledger.release(self.visitor, listed.id)
        return addresses.tickets(listed)

    def checkout(self, purchase: bool = False) -> Page | Address:
        # First of all, for the order stands even if its showing has since started, sold out or gone.
        if placed := self._placed():
            return placed
        listed = self._listed()
        if not listed:
            return NoticePage("off_sale")
        if steps := self._with_cart(listed):
            if "count" in self.fields or not self.key:  # the plain checkout's address
                return addresses.tickets(listed).but(count=self.count or None)
            outcome = steps.purchase() if purchase else steps.show(steps.last)
            # A twin of this request may have closed the cart since the look above.
            return self._placed() or outcome
        showing = self.office.unsold(listed)
        if problem := self._problem(showing):
            # A twin of this request may have taken the last seats since the look above.
            return self._placed() or self._count_page(showing, problem)
        address = addresses.checkout(showing).but(count=self.count, key=self.key or self.office.secret())
        if not self.key:
            return address
        # A form that names no currency is in the layout's, as forms from release 1.0 are.
        currency = None if showing.currency == self.layout.currency else showing.currency
        fields = address.but(price=f"{showing.price:.2f}", currency=currency)
        if not purchase:
            return CheckoutPage(showing, self.count, address, fields)
        if any(self.fields.get(name) != fields.query.get(name) for name in ("price", "currency")):
            return CheckoutPage(showing, self.count, address, fields, "price_changed")
        return self._sell(listed)

    def order(self, token: str) -> OrderPage | NoticePage:
        order = self.office.ledger.with_token(token) if is_secret(token) else None
        if not order:
            return NoticePage("missing")
        return OrderPage(order, not (order.cancelled or order.admitted) and self.office.now < order.starts)

    def cancel(self, token: str, confirmed: bool) -> Page | Address:
        page = self.order(token)
        if not isinstance(page, OrderPage):
            return page
        if not (page.can_cancel or page.order.cancelled):
            return replace(page, refused=True)
        if page.can_cancel and not confirmed:
            return CancelPage(page.order)
        if page.can_cancel:
            self.office.ledger.cancel(token)
        return addresses.order(token)

    def _with_cart(self, listed: Showing) -> Checkout | None:
        offer = self.selling.offer(listed)
        if not offer.needs_cart:
            return None
        self.visitor = self.visitor or self.office.secret()
        return Checkout(self.office, self.layout, offer, self.visitor, self.fields)

    def _sell(self, listed: Showing) -> Page | Address:
        try:
            return addresses.order(self.office.sell(listed, self.count, self.key).token)
        except SeatsGoneError:
            showing = self.office.unsold(listed)
            return self._count_page(showing, "too_few_seats" if showing.seats else "no_seats")

    def _placed(self) -> Address | None:
        order = self.office.ledger.with_key(self.key) if self.key else None
        return addresses.order(order.token) if order else None

    def _listed(self) -> Showing | None:
        return self.office.listed(self.fields.get("showing", ""))

    def _problem(self, showing: Showing) -> Problem | None:
        if not showing.seats:
            return "no_seats"
        if not self.count:
            return "bad_count"
        if self.count > self.layout.limit:
            return "too_many"
        return "too_few_seats" if self.count > showing.seats else None

    def _count_page(self, showing: Showing, problem: Problem | None) -> CountPage:
        most = min(showing.seats, self.layout.limit)
        return CountPage(showing, min(self.count or self.layout.first_count, most), most, problem)
