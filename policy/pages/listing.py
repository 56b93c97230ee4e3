"""One page of a crawl: the part of the programme that it shows."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from policy.pages.coverage import SLOTS, Slot
from policy.pages.directory import Facts
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.pages.visits import Visit, is_address
from policy.schema.showing import Place, Showing

_BARE_TIME = re.compile(r"(?i)\d\d?:\d\d(?: ?[ap]m)?")


@dataclass(slots=True)
class Listing:
    """What the crawl keeps of a page."""

    visit: Visit
    url: str
    subject: Place  # its film, its theatre, both or neither
    day: str  # empty unless it shows one day alone
    showings: list[Showing]
    understood: bool  # every time on it gave a showing
    facts: dict[Slot, dict[str, Facts]]
    offers: dict[Slot, list[str]]  # the names that it has a control for
    lists: dict[Slot, list[str]]  # those that it offers whatever the day
    days: list[str]  # that it has a control for
    is_dated: bool  # otherwise its showings were taken to be today's
    until: str = ""  # the last day that it knows of, where there may be more
    later: list[Hashable] = field(default_factory=list)  # the visits that show those
    rest: list[Hashable] = field(default_factory=list)  # the visits that show the rest of this list

    @property
    def is_schedule(self) -> bool:
        return bool(self.showings or self.days or self.until)

    @property
    def is_blank(self) -> bool:
        return self.understood and not (self.showings or self.days or any(self.lists.values()))

    @property
    def leads_to(self) -> Slot | None:
        """For a film's page that only links to theatres, or the other way round, which."""
        open_slots = [slot for slot in SLOTS if not self.subject.get(slot)]
        is_menu = len(open_slots) == 1 and not self.is_schedule and self.lists[open_slots[0]]
        return open_slots[0] if is_menu else None


def read_listing(reading: Reading, visit: Visit) -> Listing:
    page, today = reading.page, reading.today.isoformat()
    subject = Place(_subject(reading, visit, "movie"), _subject(reading, visit, "theatre"))
    days = [day for day in reading.offered(Label.DATE) if day >= today]
    has_date_field = any(page.elements[i].kind == "field" for i in reading.choices[Label.DATE])
    if (
        has_date_field
        and visit.purpose in ("list", "guess", "next")
        and not reading.rows
        and reading.offered(Label.MOVIE)
    ):
        days, has_date_field = [], False  # a list of films that a date would only narrow
    day = _day(reading, visit, days)
    showings = []
    for showing, control in reading.showings(subject.movie, subject.theatre, day or today).items():
        url = showing.url or (page.elements[control].href if control is not None else "")
        url = url if is_address(url, page.url) else ""
        movie, theatre = subject.movie or showing.movie, subject.theatre or showing.theatre
        showings.append(replace(showing, movie=movie, theatre=theatre, url=url, listed_at=page.url))
    rows = [row for row, _ in reading.rows]
    dates = {row.date for row in rows}
    titled_by_page = sum(not row.movie for row in rows) if subject.movie else 0
    understood = (
        reading.unread_times <= titled_by_page and not (len(dates) > 1 and "" in dates) and not page.truncated
    )
    understood = understood and bool(rows or day == today or not _has_times(reading, subject))

    until = ""
    if reading.later_dates or has_date_field:
        until = max([*days, *dates, reading.last_date, visit.after or today])
    elif rows and not days and max(dates) <= today and not (subject.movie and all(dates)):
        until = day or today  # today's times alone say nothing of tomorrow
    offers = {slot: reading.offered(Label(slot)) for slot in SLOTS}
    in_selects = {
        slot: [
            n for i, names in reading.choices[Label(slot)].items() if page.elements[i].options for n in names
        ]
        for slot in SLOTS
    }
    if not rows and days:  # the times may lie behind the names
        understood &= all(subject.get(slot) or offers[slot] == in_selects[slot] for slot in SLOTS)
    facts = {slot: reading.facts(Label(slot)) for slot in SLOTS}
    ahead = [each for each in showings if each.date >= today]
    lists = in_selects if days or until else offers
    return Listing(
        visit,
        page.url,
        subject,
        day,
        ahead,
        understood,
        facts,
        offers,
        lists,
        days,
        bool(day or all(dates)),
        until,
    )


def _has_times(reading: Reading, subject: Place) -> bool:
    """On a film's own page, a lone time that the reader passed over may be its only showing."""
    texts = (each.text for each in reading.page.elements if each.region != "footer") if subject.movie else ()
    return bool(reading.having(Label.TIME)) or any(_BARE_TIME.fullmatch(text) for text in texts)


def _subject(reading: Reading, visit: Visit, slot: Slot) -> str:
    """The one film, or theatre, that the page is about: the expected one, as far as the page bears it out."""
    elements, expected = reading.page.elements, visit.place.get(slot)
    stated = reading.stated(Label(slot))
    named = {getattr(row, slot) for row, _ in reading.rows} - {""}
    if len(named) > 1 or (visit.purpose == "list" and not (reading.rows or reading.offered(Label.DATE))):
        return ""
    if visit.purpose in ("day", "next", "later"):
        return expected if all(expected.casefold() in name.casefold() for name in named) else ""
    titles = [name for i, name in stated.items() if elements[i].heading == 1 or elements[i].kind == "select"]
    if visit.purpose == "guess" and slot == "movie" and len(set(stated.values())) == 1:
        titles += named
    title = next(iter(named if titles or expected else ()), "") or next(iter(titles), "")
    # A chain's link may say "Salem" where the page that it leads to says "Roxy Salem".
    is_in_full = slot == "theatre" and title.split() == [*reading.page.text.split()[:1], *expected.split()]
    if expected and not is_in_full and (not title or expected.casefold() in title.casefold()):
        return expected if reading.rows or expected in stated.values() or reading.offered(Label.DATE) else ""
    return title if titles else ""


def _day(reading: Reading, visit: Visit, tabs: list[str]) -> str:
    dates = {row.date for row, _ in reading.rows} - {""} or set(reading.stated(Label.DATE).values())
    if len(dates) > 1 or not (tabs or visit.place.date):
        return ""
    return next(iter(dates), "") or visit.place.date or (min(tabs) if reading.rows else "")
