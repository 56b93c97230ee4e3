"""What the bot has read in this conversation, and which parts of the site that accounts for."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from policy.pages.labels import Label
from policy.pages.reading import PLACE_LABELS, Reading
from policy.schema.showing import Place, Showing

FURTHEST_DAY = 60


@dataclass(frozen=True, slots=True)
class Menu:
    """The only films, theatres or dates that the site offers within a place."""

    place: Place
    slot: Label
    values: tuple[str, ...]
    complete: bool

    def rules_out(self, place: Place) -> bool:
        value = place.get(self.slot)
        skipped = self.slot is Label.DATE and value < max(self.values)
        return (self.complete or skipped) and self.place.holds(place) and value not in ("", *self.values)


def _days_shown(reading: Reading, place: Place, after: str) -> list[Place]:
    """A page of several days, with more days before or after it, accounts only for its own."""
    if place.date or not (after or reading.later_dates):
        return [place]
    days = ((reading.today + timedelta(ahead)).isoformat() for ahead in range(FURTHEST_DAY))
    last = reading.last_date if reading.later_dates else date.max.isoformat()
    return [replace(place, date=day) for day in days if after < day <= last]


@dataclass(frozen=True, slots=True)
class Browsed:
    """The programme's answer to the last "what's on?": a showing or two of each of the first films."""

    showings: tuple[Showing, ...]
    complete: bool  # the programme covers the question


@dataclass
class Notebook:
    showings: list[Showing] = field(default_factory=list)
    covered: list[Place] = field(default_factory=list)  # every showing in these has been read
    menus: list[Menu] = field(default_factory=list)
    opened: list[str] = field(default_factory=list)  # films and theatres whose own page has been read
    dead_ends: list[Place] = field(default_factory=list)  # no way there was found
    vouched: list[Place] = field(default_factory=list)  # those that the crawl's stricter reading covers
    doubted: list[Place] = field(default_factory=list)  # the programme was wrong there
    addresses: list[tuple[Place, str]] = field(default_factory=list)  # pages that show these
    browsed: Browsed | None = None

    def address_of(self, place: Place) -> tuple[Place, str] | None:
        return next((each for each in reversed(self.addresses) if each[0].holds(place)), None)

    def add(self, showings: Iterable[Showing]) -> None:
        records = {old.key: old for old in self.showings}
        for new in showings:
            # A count page tells more than a list does.
            old = records.get(new.key)
            known = replace(new, price=new.price or old.price, seats=new.seats or old.seats) if old else new
            records[new.key] = known
        if not all(each.theatre for each in records.values()):  # one page may leave out what another names
            for placed in [each for each in records.values() if each.theatre]:
                records.pop(replace(placed, theatre="", city="").key, None)
        self.showings = [records[key] for key in sorted(records)]

    def covers(self, place: Place) -> bool:
        if any(each.holds(place) for each in self.covered):
            return True
        return any(menu.rules_out(place) for menu in self.menus)

    def menu(self, slot: Label, within: Place) -> list[str]:
        """The values on offer for this slot in the narrowest known menu around the place."""
        menus = [menu for menu in self.menus if menu.slot is slot and menu.place.holds(within)]
        narrowest = max(
            menus, key=lambda menu: sum(map(bool, map(menu.place.get, PLACE_LABELS))), default=None
        )
        return list(narrowest.values) if narrowest else []

    def note(self, reading: Reading, place: Place, showings: list[Showing], after: str) -> None:
        """Write down a page of the listings that shows `place`, on the days after `after` if that is set."""
        self.add(replace(each, listed_at=reading.page.url) for each in showings)
        last_page = reading.usable(Label.NEXT) == reading.later_dates
        if (
            bool(place.movie) != bool(place.theatre)
            and (name := place.movie or place.theatre) not in self.opened
        ):
            self.opened.append(name)
        if dates := reading.offered(Label.DATE):
            days = sorted({*dates, place.date} - {""})
            self.add_menu(replace(place, date=""), Label.DATE, days, not reading.later_dates)
        leads_on = self._note_next_level(reading, place, last_page) if not showings else False
        if place.movie or place.theatre:
            listed = bool(showings) or (bool(place.date) and not leads_on)
        else:
            listed = bool(showings) and not (reading.offered(Label.MOVIE) or reading.offered(Label.THEATRE))
        # Times of a later day that gave no showing were misread, which is no proof that nothing is on.
        is_misread = not showings and reading.having(Label.TIME) and place.date > reading.today.isoformat()
        if listed and last_page and not is_misread:
            self.covered += [each for each in _days_shown(reading, place, after) if each not in self.covered]

    def _note_next_level(self, reading: Reading, place: Place, last_page: bool) -> bool:
        """On a film's page that only links to theatres, or the other way round, note those."""
        if bool(place.movie) == bool(place.theatre):
            return False
        slot = Label.THEATRE if place.movie else Label.MOVIE
        if values := reading.offered(slot):
            self.add_menu(place, slot, values, last_page)
        return bool(values)

    def add_menu(self, place: Place, slot: Label, values: list[str], complete: bool) -> None:
        same = [menu for menu in self.menus if (menu.place, menu.slot) == (place, slot)]
        known = same[0].values if same else ()
        merged = Menu(
            place, slot, tuple(dict.fromkeys([*known, *values])), complete or any(m.complete for m in same)
        )
        self.menus = [menu for menu in self.menus if menu not in same] + [merged]

    def amend(self, showing: Showing) -> None:
        self.showings = [
            replace(showing, url=old.url, listed_at=old.listed_at) if old.key == showing.key else old
            for old in self.showings
        ]

    def forget(self, showing: Showing) -> None:
        """The site no longer agrees with this record, so its part of the listings must be read again."""
        listed_at = next(
            (old.listed_at for old in self.showings if old.key == showing.key), showing.listed_at
        )
        self.showings = [old for old in self.showings if not Place.of(showing).holds(old)]
        self.covered = [place for place in self.covered if not place.holds(showing)]
        self.doubted.append(Place.of(showing))
        self.addresses += [(Place.of(showing), listed_at)] * bool(listed_at)
