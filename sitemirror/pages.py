"""What each kind of page holds. A layout decides how it looks."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sitemirror.addresses import Address
from sitemirror.catalogue import Film, Showing, Theatre
from sitemirror.orders import Order

Problem = Literal["bad_count", "too_many", "too_few_seats", "no_seats", "price_changed"]


class Visit(NamedTuple):
    """What every page needs besides its content."""

    address: Address
    today: dt.date
    ask_cookies: bool


@dataclass(frozen=True, slots=True)
class Pager:
    number: int = 1
    pages: int = 1
    earlier: Address | None = None
    later: Address | None = None


@dataclass(frozen=True, slots=True)
class CityFilter:
    address: Address  # to which `city` is added
    cities: Sequence[str]
    chosen: str


@dataclass(frozen=True, slots=True)
class Calendar:
    address: Address  # to which `date` is added
    days: Sequence[dt.date]
    chosen: dt.date | None  # None where the page shows all these days, or only links to them
    earlier: Address | None
    later: Address | None


@dataclass(frozen=True, slots=True)
class Directory:
    """Films or theatres to choose from, each with the address that it leads to."""

    films: Sequence[tuple[Film, Address]] = ()
    theatres: Sequence[tuple[Theatre, Address]] = ()
    cities: CityFilter | None = None
    pager: Pager = Pager()


@dataclass(frozen=True, slots=True)
class Schedule:
    calendar: Calendar
    showings: Sequence[Showing] | None  # None until a day is chosen, where days are pages of their own
    cities: CityFilter | None = None
    pager: Pager = Pager()


@dataclass(frozen=True, slots=True)
class ListPage:
    kind: Literal["home", "films", "theatres"]
    directory: Directory


@dataclass(frozen=True, slots=True)
class SearchPage:
    query: str
    directory: Directory
    fragment: bool  # only the suggestions, for the search field


@dataclass(frozen=True, slots=True)
class SubjectPage:
    """About a film, a theatre, a film at a theatre, or, with neither, all that is on."""

    film: Film | None
    theatre: Theatre | None
    content: Directory | Schedule
    related: Sequence[Film] = ()
    switches_to: Sequence[Theatre] = ()


@dataclass(frozen=True, slots=True)
class CountPage:
    showing: Showing
    count: int
    most: int  # that can be bought
    problem: Problem | None = None


@dataclass(frozen=True, slots=True)
class CheckoutPage:
    showing: Showing
    count: int
    address: Address  # with the showing, the count and the idempotency key
    problem: Problem | None = None

    @property
    def fields(self) -> Address:
        """The purchase form's, with the price that the customer was shown."""
        return self.address.but(price=f"{self.showing.price:.2f}", currency=self.showing.currency)


@dataclass(frozen=True, slots=True)
class OrderPage:
    order: Order
    can_cancel: bool
    withdrawn: bool = False  # new listings dropped its showing
    moved: Showing | None = None  # or gave it another time or format


@dataclass(frozen=True, slots=True)
class NoticePage:
    kind: Literal["about", "missing", "off_sale"]


Page = ListPage | SearchPage | SubjectPage | CountPage | CheckoutPage | OrderPage | NoticePage
