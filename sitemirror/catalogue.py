"""Films, theatres and showings, and the questions that pages ask about them."""

import datetime as dt
import hashlib
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, Protocol
from zoneinfo import ZoneInfo

from sitemirror.money import DOLLARS

STANDARD = "standard"
FILM_FACTS = ("genre", "rating", "runtime", "director", "cast", "released", "score", "synopsis")
# Spelled out, because strftime would follow the machine's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


@lru_cache(maxsize=65_536)
def fold(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("&", " and "))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", plain)))


def identify(*names: str) -> str:
    """An id that depends on the names alone, so that addresses and sold seats outlive an import."""
    slug = "-".join(re.findall("[a-z0-9]+", fold(names[0])))[:40].strip("-")
    digest = hashlib.sha256("\n".join(names).casefold().encode()).hexdigest()[:8]
    return f"{slug}-{digest}" if slug else digest


@dataclass(frozen=True, slots=True)
class Film:
    """A fact that the listings do not give is empty."""

    id: str
    title: str
    genre: str = ""
    rating: str = ""
    runtime: int = 0  # minutes
    director: str = ""
    cast: str = ""
    released: str = ""
    score: str = ""
    synopsis: str = ""


@dataclass(frozen=True, slots=True)
class Theatre:
    id: str
    name: str
    city: str
    address: str = ""
    timezone: str = ""  # IANA; empty for the site's own
    postcode: str = ""

    @property
    def postal_address(self) -> str:
        if self.postcode in self.address:
            return self.address
        return f"{self.address}, {self.postcode}" if self.address else self.postcode


class Showing(NamedTuple):
    film: Film
    theatre: Theatre
    day: dt.date  # on the theatre's own clock, like `time`
    time: dt.time
    format: str
    price: Decimal
    seats: int  # all that are for sale in a catalogue; those still unsold on a page
    screen: str = ""
    child_price: Decimal | None = None
    senior_price: Decimal | None = None
    student_price: Decimal | None = None
    access: tuple[str, ...] = ()
    currency: str = DOLLARS

    @property
    def id(self) -> str:
        clock = f"{self.time.hour:02}{self.time.minute:02}"
        screen = f".{identify(self.screen)}" if self.screen else ""
        return f"{self.film.id}.{self.theatre.id}.{self.day}.{clock}.{self.format}{screen}"

    def starts(self, now: dt.datetime) -> dt.datetime:
        """In UTC. A theatre that names no zone has that of `now`."""
        zone = ZoneInfo(self.theatre.timezone) if self.theatre.timezone else now.tzinfo
        return dt.datetime.combine(self.day, self.time, zone).astimezone(dt.UTC)


class Programme:
    """The films and theatres that have showings, in the order in which lists give them."""

    def __init__(self, films: Iterable[Film], theatres: Iterable[Theatre]) -> None:
        self.films = {film.id: film for film in films}
        self.theatres = {theatre.id: theatre for theatre in theatres}
        self.timezones = {theatre.timezone for theatre in self.theatres.values()}


class Catalogue(Protocol):
    """What is for sale. `None` for a film or a theatre means any; ranges of days include both ends."""

    def programme(self, since: dt.date) -> Programme: ...

    def days(self, film: Film | None, theatre: Theatre | None, since: dt.date, limit: int) -> list[dt.date]:
        """The first days that have showings."""

    def pairs(
        self, film: Film | None, theatre: Theatre | None, first: dt.date, last: dt.date
    ) -> set[tuple[str, str]]:
        """The ids of each film and a theatre that shows it."""

    def showings(
        self, films: Sequence[Film], theatres: Sequence[Theatre], first: dt.date, last: dt.date
    ) -> list[Showing]: ...

    def formats(self, since: dt.date) -> Mapping[str, set[str]]:
        """By film id, for the search."""


def showing_in(id: str, catalogue: Catalogue) -> Showing | None:
    programme = catalogue.programme(dt.date.min)
    try:
        film, theatre, date, _ = id.split(".", 3)
        day = dt.date.fromisoformat(date)
        films, theatres = [programme.films[film]], [programme.theatres[theatre]]
    except (ValueError, KeyError):
        return None
    return next((one for one in catalogue.showings(films, theatres, day, day) if one.id == id), None)


class GeneratedCatalogue(ABC):
    """A catalogue that makes up a day's showings when asked, the same ones each time."""

    def __init__(self, programme: Programme) -> None:
        self._programme = programme

    @abstractmethod
    def calendar(self) -> Sequence[dt.date]:
        """The days on sale."""

    @abstractmethod
    def plays(self, film: Film, theatre: Theatre, day: dt.date) -> bool: ...

    @abstractmethod
    def timetable(self, film: Film, theatre: Theatre, day: dt.date) -> list[Showing]:
        """At least one showing, for a day on which the film plays there."""

    def programme(self, since: dt.date) -> Programme:
        return self._programme

    def days(self, film: Film | None, theatre: Theatre | None, since: dt.date, limit: int) -> list[dt.date]:
        pairs = list(self._candidates(film, theatre))
        days = self._between(since, dt.date.max)
        return list(islice((day for day in days if any(self.plays(*pair, day) for pair in pairs)), limit))

    def pairs(
        self, film: Film | None, theatre: Theatre | None, first: dt.date, last: dt.date
    ) -> set[tuple[str, str]]:
        days = self._between(first, last)
        return {
            (pair[0].id, pair[1].id)
            for pair in self._candidates(film, theatre)
            if any(self.plays(*pair, day) for day in days)
        }

    def showings(
        self, films: Sequence[Film], theatres: Sequence[Theatre], first: dt.date, last: dt.date
    ) -> list[Showing]:
        return [
            showing
            for day in self._between(first, last)
            for film in films
            for theatre in theatres
            if self.plays(film, theatre, day)
            for showing in self.timetable(film, theatre, day)
        ]

    def formats(self, since: dt.date) -> Mapping[str, set[str]]:
        return {}  # to know them, every timetable would have to be made up

    def _between(self, first: dt.date, last: dt.date) -> list[dt.date]:
        return [day for day in self.calendar() if first <= day <= last]

    def _candidates(self, film: Film | None, theatre: Theatre | None) -> Iterator[tuple[Film, Theatre]]:
        films = [film] if film else self._programme.films.values()
        theatres = [theatre] if theatre else self._programme.theatres.values()
        return ((one, place) for one in films for place in theatres)
