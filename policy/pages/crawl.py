"""Reads a site's programme within a budget of pages: its lists, then its days by the cheapest route."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from policy.pages.coverage import SLOTS, Slot
from policy.pages.directory import Directory
from policy.pages.findings import Findings
from policy.pages.frontier import Frontier, Route
from policy.pages.house import Quote, read_house
from policy.pages.labels import Label
from policy.pages.listing import Listing, read_listing
from policy.pages.onward import Onward
from policy.pages.programme import Programme
from policy.pages.reading import Labeller, Reading
from policy.pages.ticket_names import names_of_types
from policy.pages.visits import NotVisitedError, Tab, Visit, Way
from policy.schema.showing import Place, Showing
from worker.page import Browser
from worker.site_rules import SiteRules

MOST_PAGES = 3000
FIRST_LIST_PAGES = 40  # read before any schedule
SAMPLED_PAGES = 2  # of films, and of theatres, to learn what such pages hold
DETAIL_PAGES = 40  # of each, for their facts and as a check on the route taken
PAGES_BETWEEN_REPORTS = 60
SECONDS_BETWEEN_REPORTS = 20
SAMPLES = 24
SMALLEST_USUAL_LIMIT = 6  # a booking page that allows fewer is short of seats rather than strict
Examples = Mapping[str, frozenset[Label]]


def local_time(now: datetime, rules: SiteRules) -> datetime:
    """The earliest of the theatres' wall clocks. A time without a zone is taken to be that already."""
    clocks = (now.astimezone(ZoneInfo(zone)) for zone in set(rules.timezones.values()) if now.tzinfo)
    return min((each.replace(tzinfo=None) for each in clocks), default=now.replace(tzinfo=None))


def crawl(
    browser: Browser,
    label: Labeller,
    now: datetime,
    most_pages: int = MOST_PAGES,
    examples: Examples | None = None,
) -> Programme:
    """`examples` are an operator's labels by slot. Raises BrowserUnavailableError if the site is down."""
    *_, programme = crawl_in_stages(browser, label, now, most_pages, examples, early=False)
    return programme


def crawl_in_stages(
    browser: Browser,
    label: Labeller,
    now: datetime,
    most_pages: int = MOST_PAGES,
    examples: Examples | None = None,
    between_pages: Callable[[], None] = lambda: None,
    early: bool = True,
) -> Iterator[Programme]:
    """Ever fuller programmes, unless the site is read soon. The last is `finished`."""
    due, due_at = PAGES_BETWEEN_REPORTS, time.monotonic() + SECONDS_BETWEEN_REPORTS
    tab, nothing = Tab(browser, most_pages), Directory(examples=examples or {})
    now = local_time(now, tab.rules)
    if banners := Reading(tab.home, label(tab.home, nothing), nothing, now.date()).usable(Label.DISMISS):
        tab.dismiss(banners[0])
    # The first pages are read twice: with no names known, so that a mistake can't spread, and with them.
    known = nothing
    for _ in range(2):
        walk = _Crawl(tab, label, now, known)
        for _ in walk.begin():
            between_pages()
        known = walk.names()
    walk.look_at_a_booking_page()
    walk.house = read_house(tab.home, tab.linked_from_home)
    tab.stop_remembering()
    for _ in walk.go_on():
        between_pages()
        if early and (tab.fetched >= due or time.monotonic() > due_at):
            yield walk.programme()
            due = tab.fetched + max(PAGES_BETWEEN_REPORTS, tab.fetched // 4)
            due_at = time.monotonic() + SECONDS_BETWEEN_REPORTS
    yield walk.programme(finished=True)


class _Crawl:
    def __init__(self, tab: Tab, label: Labeller, now: datetime, known: Directory) -> None:
        self._tab, self._label, self._now, self._known = tab, label, now, known
        self.findings = Findings(now.date())
        self.house: dict[str, Quote] = {}
        self._frontier = Frontier()
        self._asked: set[Hashable] = set()
        self._seen: set[tuple[str, Place]] = set()
        self._failures: dict[str, list[str]] = defaultdict(list)
        self._lists_begun: set[tuple[str, ...]] = set()
        self._pages_each: dict[Slot, int] = {}  # about how many a film, or a theatre, takes
        self._booking: tuple[Way, Showing] | None = None
        self._booking_page: Reading | None = None
        home = Visit("list", Way(tab.home.url), tab.home.url)
        self._ask("lists", home)

    def names(self) -> Directory:
        return replace(self.findings.names(), examples=self._known.examples)

    def begin(self) -> Iterator[None]:
        """Like `go_on`, it pauses before each page."""
        yield from self._follow("lists", min(FIRST_LIST_PAGES, self._tab.budget // 2 + 1))
        for slot in (*SLOTS, "theatre"):  # a film's page may be the first to name theatres
            if slot not in self._pages_each:
                yield from self._follow(slot, SAMPLED_PAGES)

    def go_on(self) -> Iterator[None]:
        yield from self._follow("lists")
        self._known = self.names()
        cost: dict[Route, int] = {
            "site": self._frontier.size("site") or MOST_PAGES**2,
            "theatre": len(self._known.theatres) * self._pages_each.get("theatre", MOST_PAGES)
            or MOST_PAGES**2,
            "movie": len(self._known.films) * self._pages_each.get("movie", MOST_PAGES) or MOST_PAGES**2,
        }
        cheapest, *others = sorted(cost, key=cost.__getitem__)
        yield from self._follow(cheapest)
        for slot in SLOTS:
            yield from self._follow(slot, DETAIL_PAGES, days=False)
        routes: list[Route] = [
            *others,
            "views",
            "lists",
            cheapest,
            *others,
        ]  # one may turn up pages of another
        for route in routes:
            if self._frontier.size(route) and not self.programme().covers(Place()):
                yield from self._follow(route)

    def _follow(self, route: Route, most: int = MOST_PAGES**2, days: bool = True) -> Iterator[None]:
        frontier = self._frontier
        while most and (visit := frontier.first(route, days)) and self._tab.can_reach(visit.way):
            frontier.drop_first(route)
            is_settled = frontier.is_a_long_shot(visit) or (
                visit.purpose == "day" and self.findings.has_read(visit.place)
            )
            if not frontier.is_hopeless(visit) and not (is_settled and visit.purpose == "day"):
                yield
                most -= 1
                try:
                    frontier.note(visit, self._visit(route, visit))
                    is_settled = True
                except NotVisitedError as error:
                    frontier.note(visit, None)
                    self._failures[str(error)] += [] if is_settled else [visit.way.url]
            if is_settled:
                self.findings.open.pop(visit.key, None)

    def _read(self, way: Way) -> Reading:
        page = self._tab.go(way)
        return Reading(page, self._label(page, self._known), self._known, self._now.date())

    def _visit(self, route: Route, visit: Visit) -> Listing | None:
        reading = self._read(visit.way)
        if reading.stage != "browse":
            raise NotVisitedError("looked like a step of buying")
        listing = read_listing(reading, visit)
        if visit.purpose == "name" and listing.showings and not self._known.films:
            listed = self.names()
            if all(each.movie in listed.theatres for each in listing.showings):  # the lists know better
                reading = Reading(reading.page, self._label(reading.page, listed), listed, reading.today)
                listing = read_listing(reading, visit)
        if visit.purpose == "guess" and listing.is_blank:
            return None
        may_repeat = visit.purpose == "guess" or (visit.purpose == "list" and listing.is_schedule)
        if may_repeat and route == "lists" and self.findings.is_another_view(listing):
            self._frontier.add("views", visit)
            return None
        turns_to_itself = any(
            reading.page.elements[i].href == visit.way.url for i in reading.usable(Label.NEXT)
        )
        if visit.purpose == "next" and turns_to_itself and self.findings.repeats(listing):
            raise NotVisitedError("repeats the page before it")
        if (reading.page.snapshot, listing.subject) not in self._seen:
            self._seen.add((reading.page.snapshot, listing.subject))
            onward = Onward(reading, listing, self._tab)
            self._lead_on("lists" if route == "views" else route, listing, onward)
            self.findings.add(listing)
            self._booking = self._booking or onward.booking()
        if route in SLOTS and visit.purpose == "name":
            pages = len(listing.days) or (1 if listing.showings else MOST_PAGES)
            self._pages_each[route] = min(pages, self._pages_each.get(route, pages))
        return listing

    def _lead_on(self, route: Route, listing: Listing, onward: Onward) -> None:
        own = route
        if route == "lists" and listing.is_schedule:
            own = next((slot for slot in SLOTS if listing.subject.get(slot)), "site")
        within = list(onward.within_subject())
        names = tuple(listing.lists["movie"] or listing.lists["theatre"])
        if own == "lists" and listing.rest and names and listing.visit.purpose != "next":
            if names in self._lists_begun:  # a home page is often the first page of the list of films
                within, listing.rest = [], []
            self._lists_begun.add(names)
        for visit in within:
            self._ask(own, visit)
        for visit in onward.names():
            is_below = visit.place.movie and visit.place.theatre and route != "lists"
            self._ask(own if is_below else "movie" if visit.place.movie else "theatre", visit)
        if route == "lists" and not listing.subject.movie:
            for visit in (*onward.lists(), *onward.guesses()):
                self._ask("lists", visit)

    def _ask(self, route: Route, visit: Visit) -> None:
        if visit.key not in self._asked:
            self._asked |= {visit.key, visit.place} if visit.purpose == "name" else {visit.key}
            self.findings.open[visit.key] = visit
            if visit.refusal:
                self._failures[visit.refusal].append(visit.way.url)
            else:
                self._frontier.add(route, visit)

    def look_at_a_booking_page(self) -> None:
        """For the ticket limit and a price, where the site's own rules say that this is only a read."""
        if self._booking:
            with suppress(NotVisitedError):
                self._booking_page = self._read(self._booking[0])

    def programme(self, finished: bool = False) -> Programme:
        directory = self._directory()
        showings, coverage, problems = self.findings.add_up(directory)
        complete = coverage.covers(Place(), directory) or any(
            (menu.subject, menu.slot) == (Place(), "movie") for menu in coverage.menus
        )
        stamp = f"{self._now.isoformat()} {self._tab.fetched:06} {finished}"  # sorts by age, then by fullness
        directory = replace(
            directory, samples=self._samples(showings), surveyed=stamp, complete=complete, house=self.house
        )
        programme = Programme(
            directory,
            tuple(showings),
            coverage,
            self._now,
            rules=self._tab.rules,
            film_pages=self.findings.film_pages(),
            sources=self.findings.sources(),
            pages=self._tab.fetched,
            finished=finished,
        )
        if not showings and finished:
            problems.insert(0, f"No showings were found at {self._tab.home.url}.")
        if not programme.covers(Place()):
            problems += self._gaps(finished)
        return replace(programme, problems=tuple(problems))

    def _gaps(self, finished: bool) -> Iterator[str]:
        misread = [page.url for page in self.findings.listings if not page.understood]
        for cause, urls in (self._failures | {"had times that were not understood": misread}).items():
            if urls:
                yield f"The page {urls[0]} {cause}." + f" So did {len(urls) - 1} more." * (len(urls) > 1)
        if finished and not self._frontier.is_empty() and self._tab.fetched >= self._tab.budget:
            yield f"Reading stopped at the limit of {self._tab.budget} pages, so some days are unread."

    def _directory(self) -> Directory:
        directory, booking = self.names(), self._booking_page
        if not directory.theatres and directory.films:
            directory = directory.learn({}, self._only_theatre())
        zones = {name: {"timezone": zone} for name, zone in self._tab.rules.timezones.items()}
        directory = directory.learn({}, {name: zones[name] for name in zones.keys() & directory.theatres})
        if not booking:
            return directory
        types = tuple(dict.fromkeys(names_of_types(booking).values()))
        return replace(directory, limit=_ticket_limit(booking), ticket_types=types)

    def _only_theatre(self) -> dict[str, dict[str, str]]:
        """Listings that name no theatre are those of the one on the booking page, or on the masthead."""
        home, booking = self._tab.home, self._booking_page
        for index, name in booking.values(Label.THEATRE).items() if booking else ():
            if booking and Label.MOVIE not in booking.labels[index]:
                return {name: {"city": city} if (city := booking.first(Label.CITY)) else {}}
        written = (
            each.text for each in home.elements[:2] if each.region != "nav" or each is home.elements[0]
        )
        # A logo may style the halves of one word apart.
        mastheads = [
            name
            for text in written
            for name in (text, "".join(text.replace("·", "").split()))
            if name and name in home.title
        ]
        return {name: {} for name in mastheads[:1] if name not in self._known.films}

    def _samples(self, showings: list[Showing]) -> tuple[Showing, ...]:
        later = [each for each in showings if each.date > str(self._now.date()) and not each.sold_out]
        samples = later[:: len(later) // SAMPLES + 1]
        if self._booking and self._booking_page:
            price = self._booking_page.amount(Label.PRICE)
            samples.insert(0, replace(self._booking[1], price=price or self._booking[1].price))
        return tuple(samples)


def _ticket_limit(booking: Reading) -> int | None:
    most = booking.most_tickets if booking.first(Label.SEATS) == "" else None
    return int(booking.first(Label.LIMIT) or 0) or (most if most and most >= SMALLEST_USUAL_LIMIT else None)
