"""The pages that lead to a showtime."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from sitemirror import addresses
from sitemirror.addresses import Address
from sitemirror.box_office import BoxOffice
from sitemirror.catalogue import Film, Showing, Theatre
from sitemirror.layouts import Layout
from sitemirror.pages import (
    Calendar,
    CityFilter,
    Directory,
    ListPage,
    Pager,
    Schedule,
    SearchPage,
    SubjectPage,
)
from sitemirror.search import LONGEST_QUERY, search

Item = TypeVar("Item")
SUGGESTIONS = 8
SEARCH_RESULTS = 20
RELATED_FILMS = 3
HOME_THEATRES = 20
LAST_DAY = dt.date(9000, 1, 1)  # leaves room to add days to any date in an address


class Browsing:
    """Builds the page at one address."""

    def __init__(self, office: BoxOffice, layout: Layout, address: Address) -> None:
        self.office = office
        self.layout = layout
        self.address = address
        self.films = list(office.programme.films.values())
        self.theatres = list(office.programme.theatres.values())

    def home(self) -> ListPage | SubjectPage:
        match self.layout.home:
            case "films":
                return ListPage("home", self.film_list().directory)
            case "theatres":
                return ListPage("home", self.theatre_list().directory)
            case "both":
                films = self.film_list().directory
                theatres = [
                    (theatre, addresses.theatre(theatre)) for theatre in self.theatres[:HOME_THEATRES]
                ]
                return ListPage("home", Directory(films.films, theatres, pager=films.pager))
            case "menu":
                return ListPage("home", Directory())
            case "schedule":
                return SubjectPage(None, None, self._schedule(None, None))

    def film_list(self) -> ListPage:
        films, pager = self._page_of(self.films, self.layout.list_size)
        return ListPage("films", Directory([(film, addresses.film(film)) for film in films], pager=pager))

    def theatre_list(self) -> ListPage:
        return ListPage("theatres", self._theatre_directory(self.theatres, None))

    def search(self, fragment: bool) -> SearchPage:
        query = self.address.query.get("q", "")[:LONGEST_QUERY].strip()
        limit = SUGGESTIONS if fragment else SEARCH_RESULTS
        with_pages = self.theatres if self.layout.theatre_page != "none" else []
        subjects: list[Film | Theatre] = [*self.films, *with_pages]
        formats = self.office.catalogue.formats(self.office.today())
        found = search(query, subjects, _searchable, partial(_facts, formats), limit)
        directory = Directory(
            [(film, addresses.film(film)) for film in found if isinstance(film, Film)],
            [(theatre, addresses.theatre(theatre)) for theatre in found if isinstance(theatre, Theatre)],
        )
        return SearchPage(query, directory, fragment)

    def film(self, film: Film) -> SubjectPage:
        content: Directory | Schedule
        if self.layout.film_page == "schedule":
            content = self._schedule(film, None)
        else:
            _, theatres = self._playing(film, None, self.office.today(), LAST_DAY)
            content = self._theatre_directory(theatres, film if self.layout.film_page == "drill" else None)
        others = [other for other in self.films if other is not film] if self.layout.related else []
        return SubjectPage(film, None, content, others[:RELATED_FILMS])

    def theatre(self, theatre: Theatre) -> SubjectPage:
        if self.layout.theatre_page == "schedule":
            others = self.theatres if self.layout.switcher else []
            return SubjectPage(None, theatre, self._schedule(None, theatre), switches_to=others)
        playing, _ = self._playing(None, theatre, self.office.today(theatre), LAST_DAY)
        films, pager = self._page_of(playing, self.layout.list_size)
        links = [(film, addresses.film_at(film, theatre)) for film in films]
        return SubjectPage(None, theatre, Directory(links, pager=pager))

    def film_at(self, film: Film, theatre: Theatre) -> SubjectPage:
        return SubjectPage(film, theatre, self._schedule(film, theatre))

    def _theatre_directory(self, theatres: Sequence[Theatre], film: Film | None) -> Directory:
        cities = self._city_filter(theatres)
        shown, pager = self._page_of(_in_city(theatres, cities), self.layout.list_size)
        links = [(one, addresses.film_at(film, one) if film else addresses.theatre(one)) for one in shown]
        return Directory(theatres=links, cities=cities, pager=pager)

    def _schedule(self, film: Film | None, theatre: Theatre | None) -> Schedule:
        today = self.office.today(theatre)
        asked = self._date("date", today)
        days, start, later = self._window(film, theatre, today, asked)
        cities = None
        if not theatre and self.layout.city_filter != "none":
            cities = self._city_filter(self._playing(film, None, today, LAST_DAY)[1])

        chosen, pager = asked, Pager()
        showings: list[Showing] | None = None
        if self.layout.shows_all_days or not days:
            chosen = None
            showings, pager = self._showings(film, theatre, cities, start, days[-1] if days else start)
        elif asked or self.layout.dates != "pages":
            # Unless a day was asked for, pass over one whose last showing has started.
            for chosen in [asked] if asked else days[:2]:
                showings, pager = self._showings(film, theatre, cities, chosen, chosen)
                if showings or pager.pages > 1:
                    break

        base = self.address.but(date=None, page=None, start=None)
        calendar = Calendar(
            address=base.but(start=start if start > today else None),
            days=days,
            chosen=chosen,
            earlier=base if start > today else None,
            later=base.but(start=later) if later else None,
        )
        return Schedule(calendar, showings, cities, pager)

    def _window(
        self, film: Film | None, theatre: Theatre | None, today: dt.date, asked: dt.date | None
    ) -> tuple[list[dt.date], dt.date, dt.date | None]:
        """The days to offer, where they start, and the first day beyond them."""
        size = self.layout.days_shown
        start = self._date("start", today) or today
        for since in (start, asked or start):
            days = self.office.catalogue.days(film, theatre, since, size + 1)
            later = days[size] if len(days) > size else None
            if not asked or since <= asked < (later or LAST_DAY):
                break
        days = days[:size]
        if self.layout.empty_days and days and (days[-1] - since).days < 2 * size:
            days = [since + dt.timedelta(ahead) for ahead in range((days[-1] - since).days + 1)]
        return sorted({*days, asked} if asked else days), since, later

    def _showings(
        self,
        film: Film | None,
        theatre: Theatre | None,
        cities: CityFilter | None,
        first: dt.date,
        last: dt.date,
    ) -> tuple[list[Showing], Pager]:
        films, theatres = self._playing(film, theatre, first, last)
        theatres = _in_city(theatres, cities)
        if film:
            theatres, pager = self._page_of(theatres, self.layout.schedule_size)
        else:
            films, pager = self._page_of(films, self.layout.schedule_size)
        showings = self.office.showings(films, theatres, first, last)
        rank = {subject: place for place, subject in enumerate(_ids(films, theatres))}
        return sorted(showings, key=lambda one: (rank[one.film.id], rank[one.theatre.id])), pager

    def _playing(
        self, film: Film | None, theatre: Theatre | None, first: dt.date, last: dt.date
    ) -> tuple[list[Film], list[Theatre]]:
        pairs = self.office.catalogue.pairs(film, theatre, first, last)
        films, theatres = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
        return (
            [one for one in self.films if one.id in films],
            [one for one in self.theatres if one.id in theatres],
        )

    def _city_filter(self, theatres: Iterable[Theatre]) -> CityFilter | None:
        cities = sorted({theatre.city for theatre in theatres})
        if self.layout.city_filter == "none" or len(cities) < 2:
            return None
        chosen = self.address.query.get("city", "")
        return CityFilter(self.address.but(city=None, page=None), cities, chosen if chosen in cities else "")

    def _page_of(self, items: Sequence[Item], size: int) -> tuple[list[Item], Pager]:
        if not size or len(items) <= size:
            return list(items), Pager()
        pages = -(-len(items) // size)
        number = min(max(whole_number(self.address.query.get("page", "")) or 1, 1), pages)
        earlier = self.address.but(page=number - 1 if number > 2 else None) if number > 1 else None
        later = self.address.but(page=number + 1) if number < pages else None
        return list(items[(number - 1) * size : number * size]), Pager(number, pages, earlier, later)

    def _date(self, parameter: str, today: dt.date) -> dt.date | None:
        try:
            day = dt.date.fromisoformat(self.address.query.get(parameter, ""))
        except ValueError:
            return None
        return day if today <= day < LAST_DAY else None


def whole_number(text: str) -> int | None:
    text = text.strip()
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


def _searchable(subject: Film | Theatre) -> str:
    return subject.title if isinstance(subject, Film) else f"{subject.name} {subject.city}"


def _facts(formats: Mapping[str, set[str]], subject: Film | Theatre) -> str:
    if isinstance(subject, Theatre):
        return subject.postcode
    return " ".join([subject.director, subject.genre, subject.cast, *sorted(formats.get(subject.id, ()))])


def _in_city(theatres: Sequence[Theatre], cities: CityFilter | None) -> list[Theatre]:
    chosen = cities.chosen if cities else ""
    return [theatre for theatre in theatres if chosen in ("", theatre.city)]


def _ids(films: Sequence[Film], theatres: Sequence[Theatre]) -> list[str]:
    return [film.id for film in films] + [theatre.id for theatre in theatres]
