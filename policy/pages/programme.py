"""What is on, as one crawl read it. It never changes, so all conversations and threads share it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from policy.cached import cached_property
from policy.language import phrase
from policy.pages.coverage import Coverage
from policy.pages.directory import Directory
from policy.pages.shown import ShownCheckout
from policy.schema.showing import Place, Showing
from worker.site_rules import SiteRules

FORMAT_VERSION = 1
_FIELDS = ("movie", "theatre", "city", "date")
_ABILITIES = {
    "book": "Usher can sell tickets here.",
    "link": "Usher hands over each showing's booking link: no request rule of this site names a purchase.",
    "nothing": "Customers are told that Usher cannot read the listings, and staff are called.",
}


class ProgrammeError(ValueError):
    """A stored programme cannot be opened; the message says why."""


@dataclass(frozen=True, slots=True)
class Source:
    """A page that was read, for an operator to look at."""

    url: str
    showings: int
    understood: bool


@dataclass(frozen=True)
class Programme:
    directory: Directory = field(default_factory=Directory)
    showings: tuple[Showing, ...] = ()  # in order of day and time
    coverage: Coverage = field(default_factory=Coverage)
    read_at: datetime | None = None  # local time at the start of the crawl
    problems: tuple[str, ...] = ()
    rules: SiteRules = field(default_factory=SiteRules)
    film_pages: dict[str, str] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()  # the first pages, and those that were not understood
    pages: int = 0  # how many were read
    finished: bool = False  # otherwise a fuller one is on its way

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[Showing]]:
        index: dict[tuple[str, str], list[Showing]] = {}
        for showing in self.showings:
            for name in _FIELDS:
                index.setdefault((name, getattr(showing, name)), []).append(showing)
        return index

    def within(self, place: Place) -> Sequence[Showing]:
        """The showings that were read there, in order of day and time, sold-out ones too."""
        lists = [self._index.get((name, place.get(name)), []) for name in _FIELDS if place.get(name)]
        return [each for each in min(lists, key=len) if place.holds(each)] if lists else self.showings

    def covers(self, place: Place) -> bool:
        """Whether `within(place)` is all that the site has there."""
        anywhere = Place(place.movie, date=place.date)
        # A showing whose theatre or city was not read might be at this one.
        unplaced = (
            each for name in _FIELDS[1:3] if place.get(name) for each in self._index.get((name, ""), ())
        )
        return self.coverage.covers(place, self.directory) and not any(map(anywhere.holds, unplaced))

    def days(self, place: Place) -> Sequence[str]:
        """The days with a showing there, and those that the site offers but that were not read."""
        place = replace(place, date="")
        read = {each.date for each in self.within(place)}
        offered = self.coverage.days(place, self.directory) - read
        return sorted(read.union(day for day in offered if not self.covers(replace(place, date=day))))

    def page_of(self, movie: str) -> str:
        """The film's own page, or else one that lists it."""
        listing = (each.listed_at for each in self._index.get(("movie", movie), ()))
        return self.film_pages.get(movie) or next(listing, "")

    @property
    def can(self) -> Literal["nothing", "link", "book"]:
        """What Usher can do on this site."""
        sells = self.rules.has("purchase") and not self.directory.checkout.fault
        return "nothing" if not self.showings else "book" if sells else "link"

    def with_checkout(self, checkout: ShownCheckout) -> "Programme":
        return replace(self, directory=replace(self.directory, checkout=checkout))

    @cached_property
    def summary(self) -> str:
        if not self.showings:
            return (
                "Usher could not read the site's programme." if self.finished else "The site is being read."
            )
        showings = phrase.counted(len(self.showings), "showing")
        films = phrase.counted(len({each.movie for each in self.showings}), "film")
        part = "part of the programme" + " so far" * (not self.finished)
        return f"Read {showings} of {films}: {'the whole programme' if self.covers(Place()) else part}."

    @property
    def report(self) -> list[str]:
        """For an operator, in sentences."""
        ability = _ABILITIES[self.can]
        if self.showings and (fault := self.directory.checkout.fault):
            ability = f"Usher hands over links until a rehearsal of the checkout passes: {fault}."
        return [self.summary, *self.problems, *[ability] * bool(self.showings or self.finished)]

    def outdated(self) -> "Programme":
        """What is left once the site says that its listings have changed: the names, to understand by."""
        directory = replace(self.directory, complete=False, samples=())
        problem = "The last reading is out of date."
        return Programme(
            directory, read_at=self.read_at, problems=(problem,), rules=self.rules, sources=self.sources
        )

    def to_json(self) -> bytes:
        return _STORED.dump_json(_Stored(FORMAT_VERSION, self), exclude_defaults=True)

    @staticmethod
    def from_json(text: bytes) -> "Programme":
        try:
            stored = json.loads(text)
            if (version := stored["format_version"]) == FORMAT_VERSION:
                return _STORED.validate_python(stored).programme
        except (ValidationError, ValueError, KeyError, TypeError) as error:
            raise ProgrammeError(f"the stored programme is damaged: {error}") from error
        raise ProgrammeError(f"the programme has format version {version}; this Usher reads {FORMAT_VERSION}")


@dataclass(frozen=True)
class _Stored:
    format_version: int
    programme: Programme


_STORED = TypeAdapter(_Stored)
