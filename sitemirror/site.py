"""The ticket site as one function from a request to a response."""

import datetime as dt
import json
import re
from random import Random, SystemRandom
from typing import Any, get_args

from sitemirror import addresses, request_rules
from sitemirror.addresses import Address
from sitemirror.box_office import BoxOffice, Clock
from sitemirror.browsing import Browsing
from sitemirror.buying import Buying, is_secret
from sitemirror.catalogue import Catalogue, Film, Showing, Theatre
from sitemirror.house import TOPICS, House
from sitemirror.http import Request, Response
from sitemirror.layouts import Layout, renderer_for
from sitemirror.ledger import Ledger
from sitemirror.pages import (
    CheckoutPage,
    CountPage,
    Mistake,
    NoticePage,
    OrderPage,
    Page,
    StepPage,
    TextPage,
    Visit,
)
from sitemirror.selling import Offer, Selling

COOKIE = "marquee_cookies"
JSON = "application/json"
VISITOR = "marquee_visitor"
KEPT_PARAMETERS = (
    "q",
    "date",
    "start",
    "city",
    "theatre",
    "page",
    "showing",
    "count",
    "key",
    "step",
    "focus",
)
ABOUT = "You pay at the box office. Our cookies remember your cart, and that you have seen the cookie notice."
_is_local = re.compile(r"/(?![/\\])[!-~]*").fullmatch


class Site:
    def __init__(
        self,
        catalogue: Catalogue,
        ledger: Ledger,
        layout: Layout,
        clock: Clock,
        *,
        annotate: bool = False,
        chance: Random | None = None,
        edition: str = "",
        selling: Selling | None = None,
        house: House | None = None,
    ) -> None:
        """`annotate` marks each element's true roles, for training. `chance` draws keys and codes."""
        self.catalogue = catalogue
        self.ledger = ledger
        self.layout = layout
        self.selling = selling or Selling()
        self.house = house or House()
        self._clock = clock
        self._edition = edition
        self._chance = chance or SystemRandom()
        self._render = renderer_for(layout, annotate)

    def handle(self, request: Request) -> Response:
        if request.path == addresses.COOKIES.path:
            back = {**request.query, **request.form}.get("back", "")
            return Response(303, location=back if _is_local(back) else "/", cookies={COOKIE: "seen"})
        office = self._office()
        if request.path == request_rules.PATH:
            rules = request_rules.published(office.programme.theatres.values(), office.now, self._edition)
            return Response(200, rules, content_type=JSON)
        query = {name: request.query[name] for name in KEPT_PARAMETERS if request.query.get(name)}
        address = Address(request.path, query)
        steps = request.path.removeprefix("/").split("/")
        posted, visitor = request.method == "POST", request.cookies.get(VISITOR, "")
        visitor = visitor if is_secret(visitor) else ""
        buying = Buying(office, self.layout, self.selling, request.form if posted else query, visitor)
        outcome = self._post(steps, buying) if posted else self._get(steps, buying, address)
        if request.wants_json and steps[0] == "orders" and len(steps) == 2:
            return _order_state(outcome)
        cookies = {} if buying.visitor == visitor else {VISITOR: buying.visitor}
        if isinstance(outcome, Address):
            return Response(303, location=str(outcome), cookies=cookies)
        page = outcome or NoticePage("missing")
        visit = Visit(address, office.now.date(), COOKIE not in request.cookies, self.house)
        return Response(_status(page), self._render(page, visit), cookies=cookies)

    def now(self) -> dt.datetime:
        """The site's wall clock, without a time zone."""
        return self._clock().replace(tzinfo=None)

    @property
    def films(self) -> list[Film]:
        return list(self._office().programme.films.values())

    @property
    def theatres(self) -> list[Theatre]:
        return list(self._office().programme.theatres.values())

    def showings(
        self, movie: str | None = None, theatre: str | None = None, day: dt.date | None = None
    ) -> list[Showing]:
        """Those that have not started, sold-out ones too, by exact title and name, in order of time."""
        films = [film for film in self.films if movie in (None, film.title)]
        theatres = [one for one in self.theatres if theatre in (None, one.name)]
        return self._office().showings(films, theatres, day or dt.date.min, day or dt.date.max)

    def offer(self, showing: Showing) -> Offer:
        """What is sold at one of `showings()`: types and prices, the seat plan, the fee and what is asked."""
        return self.selling.offer(self._office().listed(showing.id) or showing)

    def free_seats(self, showing: Showing) -> list[str]:
        """Those of its plan that nobody has bought or holds."""
        plan, taken = self.offer(showing).plan, self.ledger.taken(showing.id, self._clock()).seats
        return [name for name in plan.seats if name not in taken and name not in plan.closed] if plan else []

    def orders(self) -> list[dict[str, Any]]:
        return [order.as_json() for order in self.ledger.orders()]

    def _office(self) -> BoxOffice:
        return BoxOffice(self.catalogue, self.ledger, self._clock(), self._chance)

    def _get(self, steps: list[str], buying: Buying, address: Address) -> Page | Address | None:
        office = buying.office
        match steps:
            case ["tickets"]:
                return buying.tickets()
            case ["cart"]:
                return buying.cart(submitted=False)
            case ["checkout"]:
                return buying.checkout()
            case ["orders", token]:
                return buying.order(token)
            case ["orders", token, "cancel"]:
                return buying.cancel(token, confirmed=False)
            case ["info", "terms"] if self.selling.terms:
                return TextPage("Terms of sale", self.selling.terms)
            case ["info", topic] if topic in self.house.pages:
                return TextPage(TOPICS[topic], self.house.pages[topic])
            case ["about"] if not self.house.demo:
                return TextPage("About this site", ABOUT)
            case ["about"]:
                return NoticePage("about")
            case ["theatres"] if chosen := office.programme.theatres.get(address.query.get("theatre", "")):
                return addresses.theatre(chosen)
        return self._browse(steps, Browsing(office, self.layout, address))

    def _browse(self, steps: list[str], browsing: Browsing) -> Page | None:
        films = browsing.office.programme.films if self.layout.film_page != "none" else {}
        theatres = browsing.office.programme.theatres
        match steps:
            case [""]:
                return browsing.home()
            case ["search" | "suggest" as kind] if self.layout.search != "none":
                return browsing.search(fragment=kind == "suggest")
            case ["movies"] if self.layout.film_page != "none":
                return browsing.film_list()
            case ["movies", film] if film in films:
                return browsing.film(films[film])
            case ["movies", film, theatre] if film in films and theatre in theatres:
                return browsing.film_at(films[film], theatres[theatre])
            case ["theatres"] if self.layout.theatre_page != "none":
                return browsing.theatre_list()
            case ["theatres", theatre] if theatre in theatres and self.layout.theatre_page != "none":
                return browsing.theatre(theatres[theatre])
        return None

    def _post(self, steps: list[str], buying: Buying) -> Page | Address | None:
        match steps:
            case ["tickets"]:
                return buying.checkout()
            case ["checkout"]:
                return buying.checkout(purchase=True)
            case ["cart"]:
                return buying.cart(submitted=True)
            case ["cart", "release"]:
                return buying.release()
            case ["orders", token, "cancel"]:
                return buying.cancel(token, confirmed=True)
            case ["newsletter"]:
                return addresses.ABOUT
        return None


def _order_state(page: object) -> Response:
    if isinstance(page, OrderPage):
        return Response(200, json.dumps(page.order.state_json()), content_type=JSON)
    return Response(404, json.dumps({"error": "There is no such order."}), content_type=JSON)


def _status(page: Page) -> int:
    match page:
        case NoticePage(kind="missing" | "off_sale"):
            return 404
        case OrderPage(refused=True):
            return 409
        case CountPage() | CheckoutPage() | StepPage() if page.problem:
            return 400 if page.problem in get_args(Mistake) else 409
    return 200
