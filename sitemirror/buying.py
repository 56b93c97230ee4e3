"""From a showtime to an order. A step ends in a page, or in an address to go on to."""

import re
from collections.abc import Mapping

from sitemirror import addresses
from sitemirror.addresses import Address
from sitemirror.box_office import BoxOffice
from sitemirror.browsing import whole_number
from sitemirror.catalogue import Showing
from sitemirror.layouts import Layout
from sitemirror.orders import SeatsGoneError
from sitemirror.pages import CheckoutPage, CountPage, NoticePage, OrderPage, Page, Problem

_is_secret = re.compile("[0-9a-f]{32}").fullmatch


class Buying:
    def __init__(self, office: BoxOffice, layout: Layout, fields: Mapping[str, str]) -> None:
        self.office = office
        self.layout = layout
        self.fields = fields
        self.count = whole_number(fields.get("count", "")) or 0
        self.key = fields["key"] if _is_secret(fields.get("key", "")) else ""

    def tickets(self) -> Page:
        listed = self._listed()
        if not listed:
            return NoticePage("off_sale")
        showing = self.office.unsold(listed)
        return self._count_page(showing, None if showing.seats else "no_seats")

    def checkout(self, purchase: bool = False) -> Page | Address:
        # First of all, for the order stands even if its showing has since started, sold out or gone.
        if placed := self._placed():
            return placed
        listed = self._listed()
        if not listed:
            return NoticePage("off_sale")
        showing = self.office.unsold(listed)
        if problem := self._problem(showing):
            # A twin of this request may have taken the last seats since the look above.
            return self._placed() or self._count_page(showing, problem)
        address = addresses.checkout(showing).but(count=self.count, key=self.key or self.office.secret())
        if not self.key:
            return address
        if not purchase:
            return CheckoutPage(showing, self.count, address)
        shown = self.fields.get("price"), self.fields.get("currency", showing.currency)
        if shown != (f"{showing.price:.2f}", showing.currency):
            return CheckoutPage(showing, self.count, address, "price_changed")
        return self._sell(listed)

    def order(self, token: str) -> OrderPage | NoticePage:
        order = self.office.ledger.with_token(token) if _is_secret(token) else None
        if not order:
            return NoticePage("missing")
        listed = self.office.listed(order.showing)
        if order.cancelled or not (listed or self.office.now < order.starts):
            return OrderPage(order, can_cancel=False)
        moved = listed if listed and (listed.time, listed.format) != (order.time, order.format) else None
        return OrderPage(order, can_cancel=True, withdrawn=not listed, moved=moved)

    def cancel(self, token: str) -> Page | Address:
        page = self.order(token)
        if not isinstance(page, OrderPage):
            return page
        if page.can_cancel:
            self.office.ledger.cancel(token)
        return addresses.order(token)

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
