"""Which parts of a site a reading accounts for, so that what it lacks there is truly not showing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from policy.cached import cached_property
from policy.pages.directory import Directory
from policy.schema.showing import Place

END = "9999-12-31"
Slot = Literal["movie", "theatre"]
SLOTS: tuple[Slot, ...] = ("theatre", "movie")


@dataclass(frozen=True, slots=True)
class Schedule:
    """The days that the site offers for one subject: a film, a theatre, both, or the whole site."""

    subject: Place
    days: tuple[str, ...] = ()
    unread: frozenset[str] = frozenset()
    until: str = ""  # `days` is complete up to this day; END where the list was read to its end

    def covers(self, day: str) -> bool:
        return day <= self.until and day not in self.unread if day else self.until == END and not self.unread


@dataclass(frozen=True, slots=True)
class Menu:
    """All the films, or all the theatres, that a subject has."""

    subject: Place
    slot: Slot
    names: frozenset[str]


@dataclass(frozen=True)
class Coverage:
    schedules: tuple[Schedule, ...] = ()
    menus: tuple[Menu, ...] = ()

    @cached_property
    def _schedules(self) -> dict[Place, Schedule]:
        return {each.subject: each for each in self.schedules}

    @cached_property
    def _menus(self) -> dict[tuple[Place, Slot], frozenset[str]]:
        return {(each.subject, each.slot): each.names for each in self.menus}

    def covers(self, place: Place, directory: Directory) -> bool:
        subjects = list(subjects_around(place))
        if any(self._schedules[each].covers(place.date) for each in subjects if each in self._schedules):
            return True
        for slot in SLOTS:
            menus = [self._menus[each, slot] for each in subjects if (each, slot) in self._menus]
            if place.get(slot):
                if any(place.get(slot) not in names for names in menus):
                    return True
            elif menus and all(
                self.covers(replace(place, **{slot: name}), directory)
                for name in min(menus, key=len)
                if slot == "movie" or may_be_in(place.city, directory.city_of(name))
            ):
                return True
        return False

    def days(self, place: Place, directory: Directory) -> set[str]:
        """The days on offer wherever a schedule overlaps the place."""
        return {
            day
            for each in self.schedules
            if all(may_be_in(place.get(slot), each.subject.get(slot)) for slot in SLOTS)
            and may_be_in(place.city, directory.city_of(each.subject.theatre))
            for day in each.days
        }


def may_be_in(wanted: str, known: str) -> bool:
    return not wanted or known in ("", wanted)


def subjects_around(place: Place) -> Iterator[Place]:
    for movie in {place.movie, ""}:
        for theatre in {place.theatre, ""}:
            yield Place(movie, theatre)
