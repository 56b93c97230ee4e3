"""Where a page of a crawl leads: its other days, the rest of its list, and the names and lists on it."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from urllib.parse import unquote_plus

from policy.pages.coverage import SLOTS
from policy.pages.labels import Label
from policy.pages.listing import Listing
from policy.pages.reading import Reading
from policy.pages.scopes import markup_of
from policy.pages.visits import Move, Purpose, Tab, Visit, Way, is_address
from policy.schema.showing import Place, Showing

MOST_EMPTY_PAGES = 8  # of later days in a row: a calendar has no last page
DEEPEST_GUESS = 2
_VAGUE = frozenset({Label.GENRE, Label.FORMAT, Label.OPEN})


class Onward:
    """The visits that one page calls for."""

    def __init__(self, reading: Reading, listing: Listing, tab: Tab) -> None:
        self._reading, self._listing, self._tab = reading, listing, tab
        self._page, self._visit = reading.page, listing.visit
        way = listing.visit.way
        self._here = way if way.moves and self._page.url == way.url else Way(self._page.url)
        self._booking = [each.url for each in listing.showings if each.url]
        self._titles = {*reading.directory.films, *listing.offers["movie"]}

    def within_subject(self) -> Iterator[Visit]:
        """Its other days and further pages, which are also noted on the listing."""
        reading, listing, visit = self._reading, self._listing, self._visit
        for index, options in reading.choices[Label.DATE].items():
            for day in set(options).intersection(listing.days):
                place = replace(listing.subject, date=day)
                yield self._by(index, "day", place, options[day], key=place, after=visit.after)
        here = replace(listing.subject, date=listing.day)
        for index, option in self._rest():
            rest = self._by(index, "next", here, option, after=visit.after)
            listing.rest.append(rest.key)
            yield rest
        is_empty = not listing.showings and bool(listing.day or not listing.days)
        empty = (visit.depth if visit.purpose == "later" else 0) + 1 if is_empty else 0
        key = (listing.subject, listing.until) if listing.until > visit.after else None
        for index in reading.later_dates[-1:] if empty <= MOST_EMPTY_PAGES else ():
            later = self._by(index, "later", listing.subject, key=key, after=listing.until, depth=empty)
            listing.later.append(later.key)
            yield later

    def _rest(self) -> Iterator[tuple[int, str]]:
        reading, listing = self._reading, self._listing
        for index in reading.usable(Label.NEXT):
            leaves = is_address(self._page.elements[index].href, listing.url) and not self._leads_within_site(
                index
            )
            if index not in reading.later_dates and not leaves:
                yield index, ""
        selects = {i for i in reading.choices[Label.CITY] if self._page.elements[i].options}
        is_filtered = reading.chosen(Label.CITY) or selects.intersection(reading.values(Label.CITY))
        is_bare = not (listing.is_schedule or any(listing.offers.values()))
        if (is_filtered or is_bare) and not listing.subject.theatre:
            for index, options in reading.choices[Label.CITY].items():
                yield from ((index, option) for option in options.values())
        if self._visit.purpose == "name" and not (listing.is_schedule or listing.leads_to):
            # Its showtimes may be one more click away, at an address that repeats this one's last part.
            own = unquote_plus(re.split(r"[/=]", listing.url.rstrip("/"))[-1])
            for index, element in enumerate(self._page.elements):
                if is_address(element.href, listing.url) and element.href != listing.url:
                    parts = map(unquote_plus, re.split(r"[/=&?#]", element.href))
                    if own in parts and self._tab.is_page_of_site(element.href):
                        yield index, ""

    def names(self) -> Iterator[Visit]:
        listing = self._listing
        own_links = {url for url in self._booking if self._booking.count(url) == 1}
        for slot in SLOTS:
            around = listing.subject if slot == listing.leads_to else Place()
            for index, options in self._reading.choices[Label(slot)].items():
                href = self._page.elements[index].href
                for name, option in options.items():
                    if name != listing.subject.get(slot) and href not in own_links:
                        place = replace(around, **{slot: name})
                        # A list may give one title two pages; a schedule may link to one page in many ways.
                        key = href if is_address(href, listing.url) and not listing.is_schedule else place
                        yield self._by(index, "name", place, option, key=key)

    def lists(self) -> Iterator[Visit]:
        for label in (Label.FILM_LIST, Label.THEATRE_LIST):
            for index in self._reading.usable(label):
                if not self._page.elements[index].href or self._leads_within_site(index):
                    yield self._by(index, "list", Place())

    def guesses(self) -> Iterator[Visit]:
        depth = self._visit.depth + 1
        for index, element in enumerate(self._page.elements if depth <= DEEPEST_GUESS else ()):
            is_unknown = self._reading.labels[index] <= _VAGUE and element.href not in self._booking
            if is_unknown and self._leads_within_site(index) and not self._tab.refusal(self._page, index):
                yield self._by(index, "guess", Place(), depth=depth)

    def _leads_within_site(self, index: int) -> bool:
        href = self._page.elements[index].href
        return is_address(href, self._page.url) and self._tab.is_page_of_site(href)

    def _by(
        self,
        index: int,
        purpose: Purpose,
        place: Place,
        option: str = "",
        *,
        key: Hashable = None,
        after: str = "",
        depth: int = 0,
    ) -> Visit:
        """The visit that this control makes."""
        page, element = self._page, self._page.elements[index]
        used = [index]
        if is_address(element.href, page.url):
            way = Way(element.href)
            key = key or element.href
        else:
            moves = [Move.on(page, index)]
            if option:
                moves = [Move.on(page, index, "select" if element.options else "type", option)]
            if element.kind in ("select", "field", "choice"):
                used += [
                    i for i in self._reading.usable(Label.APPLY) if page.elements[i].form == element.form
                ][:1]
                moves += [Move.on(page, button) for button in used[1:]]
            way = Way(self._here.url, (*self._here.moves, *moves))
            key = key or ((place, option) if option else moves[0] if purpose == "list" else way)
        refusal = next(filter(None, (self._tab.refusal(page, each, self._titles) for each in used)), "")
        slot = markup_of(element) if purpose in ("guess", "name") else None
        return Visit(purpose, way, key, place, after, depth, slot, refusal)

    def booking(self) -> tuple[Way, Showing] | None:
        """The way to a showing's booking page, if the site's rules call that a read."""
        listing, elements = self._listing, self._page.elements
        found = self._reading.showings(listing.subject.movie, listing.subject.theatre, listing.day)
        for showing, index in found.items():
            if index is not None and showing.seats is None and elements[index].kind in ("link", "button"):
                form = self._page.forms[elements[index].form] if elements[index].form >= 0 else None
                url = elements[index].href or (form.action if form and form.method == "get" else "")
                is_read = url and self._tab.rules.effect_of("GET", url) == "read"
                return (self._by(index, "next", Place()).way, showing) if is_read else None
        return None
