"""What each kind of page holds. A layout decides how it looks."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sitemirror.addresses import Address
from sitemirror.carts import Cart
from sitemirror.catalogue import Film, Showing, Theatre
from sitemirror.house import House
from sitemirror.orders import Order
from sitemirror.selling import Offer, Part, Steps

Conflict = Literal[
    "too_few_seats", "no_seats", "price_changed", "order_changed", "seat_taken", "hold_expired"
]
Mistake = Literal[
    "bad_count",
    "too_many",
    "no_seat",
    "seat_count",
    "ticket_count",
    "bad_name",
    "bad_email",
    "email_differs",
    "bad_phone",
    "terms_needed",
]
Problem = Conflict | Mistake


class Visit(NamedTuple):
    """What every page needs besides its content."""

    address: Address
    today: dt.date
    ask_cookies: bool
    house: House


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
    fields: Address  # the purchase form's: those, and the price that is shown
    problem: Problem | None = None


@dataclass(frozen=True, slots=True)
class StepPage:
    """A step of the checkout with a cart."""

    offer: Offer
    cart: Cart  # with what was just entered, even if that was refused
    steps: Steps
    step: int  # from 0
    left: int  # seats that others have neither bought nor hold
    taken: frozenset[str]
    minutes: int  # until the hold expires; 0 if nothing is held
    for_sale: bool  # it shows the whole order, and the purchase button
    focus: str  # the button that led here
    problem: Problem | None = None

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.steps[self.step]


@dataclass(frozen=True, slots=True)
class CancelPage:
    order: Order


@dataclass(frozen=True, slots=True)
class TextPage:
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class OrderPage:
    order: Order
    can_cancel: bool
    refused: bool = False  # a cancellation came too late


@dataclass(frozen=True, slots=True)
class NoticePage:
    kind: Literal["about", "missing", "off_sale"]


Page = (
    ListPage
    | SearchPage
    | SubjectPage
    | CountPage
    | CheckoutPage
    | StepPage
    | OrderPage
    | CancelPage
    | TextPage
    | NoticePage
)
