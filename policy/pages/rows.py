"""Puts a labelled page's showtimes together with their titles, days, prices and booking links."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from policy.pages.labels import Label
from policy.pages.scopes import Anchors, owner_of
from policy.pages.values import date_in, times_in
from policy.schema.money import Money
from policy.schema.showing import Showing
from worker.page import Element, Event

if TYPE_CHECKING:
    from policy.pages.reading import Reading

Row = tuple[Showing, int | None]
COMPLETE = 0.9  # the share of the listed showtimes that schema.org data must hold to be believed
_NAMED = (Label.MOVIE, Label.THEATRE, Label.DATE)
_SHORT = 80  # characters; a longer text is prose, and marks no one showing
_ACCESS = {
    "captions": re.compile(r"(?i:\b(?:caption(?:s|ed)|subtitle[sd])\b)|\b(?:OC|HOH)\b"),
    "audio description": re.compile(r"(?i:\baudio.descri)|\bAD\b"),
}
_ISO_DAY = re.compile(r"20\d\d-\d\d-\d\d")
_IN_UTC = re.compile(r"(?:Z|\+00:?00)$")


def rows_of(reading: "Reading") -> list[Row]:
    rows = _listed(reading) if reading.showtimes else []
    if reading.page.events and reading.stage == "browse" and not reading.directory.examples:
        rows = _with_events(rows, reading.page.events)
    return rows


def _listed(reading: "Reading") -> list[Row]:
    elements, times = reading.page.elements, reading.showtimes
    anchors = Anchors(elements, times)
    stated = {label: reading.stated(label) for label in (*_NAMED, Label.FORMAT, Label.PRICE)}
    headings = {index for label in _NAMED for index in stated[label]}
    notes = {
        label: anchors.attach(list(each))
        if label in _NAMED
        else anchors.attach(anchors.without_empty_groups(list(each)), headings)
        for label, each in stated.items()
    }

    def said(label: Label, time: int) -> str:
        return stated[label].get(notes[label].get(time, -1), "")

    books = _booking_controls(reading)
    sold_out = {owner_of(elements, index, times) for index in reading.having(Label.SOLD_OUT)}
    # A bare number in a listing may be anything, and too few seats would turn a customer away.
    seats = {
        owner_of(elements, i, times): int(left)
        for i, left in reading.values(Label.SEATS).items()
        if not elements[i].text.isdecimal() and Label.DATE not in reading.labels[i]
    }
    access = {
        name: {
            owner_of(elements, i, times)
            for i, each in enumerate(elements)
            if len(each.text) < _SHORT
            and says.search(each.text)
            and each.region not in ("header", "nav", "footer")
        }
        for name, says in _ACCESS.items()
    }
    titles = set(stated[Label.MOVIE].values())
    only_title = titles.pop() if len(titles) == 1 else ""
    times_a_title = Counter(notes[Label.MOVIE].values())
    days = _days([elements[time] for time in times], [said(Label.DATE, time) for time in times], reading)
    rows: list[Row] = []
    for index, day in zip(times, days, strict=True):
        element, title = elements[index], notes[Label.MOVIE].get(index, index)
        book = books.get(index, index if element.kind != "text" and not element.disabled else None)
        # A title that is listed anew for each showtime leads to that one.
        link = book if book is not None else title if not books and times_a_title[title] == 1 else index
        row = Showing(
            movie=said(Label.MOVIE, index) or only_title,
            theatre=said(Label.THEATRE, index),
            city=reading.cities.get(notes[Label.THEATRE].get(index, -1), ""),
            date=day,
            time=reading.values(Label.TIME).get(index, ""),
            format=said(Label.FORMAT, index) or "standard",
            price=Money.parse(said(Label.PRICE, index)),
            sold_out=index in sold_out,
            seats=seats.get(index),
            url=_address(elements[link], reading.page.url),
            access=tuple(name for name, marked in access.items() if index in marked),
        )
        control = index if book is None else book
        if elements[control].kind in ("select", "choice"):
            picker = reading.pickers.get(elements[control].form)
            rows += picker.rows(control, row) if picker else ()
        elif len(run := times_in(element.text)) > 1 and run[0] == row.time and title != index:
            rows += [(replace(row, time=time), None) for time in run]  # no one control books each of them
        else:
            rows.append((row, None if row.sold_out else book))
    return rows


def _booking_controls(reading: "Reading") -> dict[int, int]:
    """By their showtimes. Of two, the one that is or follows the time wins."""
    found: dict[int, int] = {}
    for index in reading.usable(Label.BOOK):
        time = owner_of(reading.page.elements, index, reading.showtimes)
        if time is not None and found.get(time, -1) < time:
            found[time] = index
    return found


def _address(link: Element, here: str) -> str:
    address, is_fragment, fragment = link.href.partition("#")
    stays = address == here and is_fragment and "/" not in fragment  # "#/book/7" is an app's own page
    return link.href if link.href.startswith(("http://", "https://")) and not stays else ""


def _days(times: Sequence[Element], written: list[str], reading: "Reading") -> list[str]:
    """From the page's text or its attributes, whichever tells more days apart; else from what is left."""
    today = reading.today
    marked = [_day_marked(each, today) for each in times]
    if len(set(marked) - {""}) > len(set(written) - {""}):
        written, marked = marked, written
    days = []
    for element, first, second in zip(times, written, marked, strict=True):
        start = next(iter(times_in(element.text)), "-")
        exact = _day_marked(element, today) if element.moment[11:16] == start else ""
        addressed = _ISO_DAY.search(f"{element.href} {reading.page.url}")
        left = f"{element.label if times_in(element.label) else ''} {addressed[0] if addressed else ''}"
        days.append(exact or first or second or date_in(left, today))
    return days


def _day_marked(element: Element, today: date) -> str:
    day, shown = date_in(element.moment, today), times_in(element.text)
    if day and shown and _IN_UTC.search(element.moment):
        # An evening in America is the next day in UTC. The local time lies within half a day of it.
        hours = int(shown[0][:2]) - int(element.moment[11:13])
        return str(date.fromisoformat(day) - timedelta(round(hours / 24)))
    return day


def _with_events(rows: list[Row], events: Sequence[Event]) -> list[Row]:
    """Complete schema.org data fills in the titles and days that the page's structure did not give."""
    stated = [showing for event in events if (showing := _stated_by(event, has_times=bool(rows)))]
    listed = Counter(row.time for row, _ in rows)
    agreed = (listed & Counter(each.time for each in stated)).total()
    if agreed < COMPLETE * len(rows) or (rows and all(row.movie and row.date for row, _ in rows)):
        return rows
    controls = {(row.url, row.time): control for row, control in rows if row.url}
    return [(showing, controls.get((showing.url, showing.time))) for showing in stated] or rows


def _stated_by(event: Event, has_times: bool) -> Showing | None:
    """A time in UTC says nothing of the theatre's clock, unless the page's own times bear it out."""
    try:
        start = datetime.fromisoformat(event.start)
    except ValueError:
        return None
    if len(event.start) <= len("2027-06-09") or (_IN_UTC.search(event.start) and not has_times):
        return None
    day, time = str(start.date()), f"{start:%H:%M}"
    return Showing(event.name, "", "", day, time, sold_out=event.sold_out, url=event.url)
