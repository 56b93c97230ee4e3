"""Puts a row's dates and times together, whichever of its cells they are in."""

import datetime as dt
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from sitemirror.listings.dates import Dates, run_of
from sitemirror.listings.faults import CellError, Line, Report, quoted
from sitemirror.listings.notes import read_notes
from sitemirror.listings.spans import EVERY_DAY, WEEKDAY, is_day, span_of, weekdays_in
from sitemirror.listings.times import DAY, LATEST_DOUBTFUL_HOUR, Times, tidy

SURE_TIME = r"(?:\d\d?(?:[:h]\d\d|\.\d\d(?![.\d])| ?[ap]\.?m\b)|noon|midday|midnight)"
DATE_FIRST = re.compile(rf"(?:[\s,]+(?:at |- )?|\s*@\s*|: |(?<=\d)t)(?={SURE_TIME})")
TIME_FIRST = re.compile(rf"({SURE_TIME}(?: ?[ap]\.?m\.?)?),? (?:on )?(.+)")
OFFSET = re.compile(r"(?<=:\d\d)(?:\.0+)? ?(z|utc|[+-]\d\d:?\d\d)$")
MIDNIGHT = re.compile(r"0?0:00(?::00(?:\.0+)?)?z?|12:00(?::00)? ?am")


class Moment(NamedTuple):
    day: dt.date
    time: dt.time  # with a zone, where the file gives an offset
    cells: tuple[tuple[str, str], ...] = ()  # from notes beside the time


class Parts(NamedTuple):
    date: str
    time: str
    offset: str = ""


@lru_cache(maxsize=4096)
def date_and_time(cell: str) -> tuple[Parts, ...]:
    """Of a cell with both, perhaps on several lines; nothing of any other."""
    found = [_split(line.strip()) for line in re.split(r"[;\n]", tidy(cell[:1000])) if line.strip()]
    if all(found):
        return tuple(filter(None, found))
    return (whole,) if (whole := _split(tidy(cell[:1000]))) else ()


def _split(written: str) -> Parts | None:
    if serial := re.fullmatch(r"(\d{5})[.,](\d*[1-9]\d*)", written):
        return Parts(serial[1], f"0.{serial[2]:0<3}"[:20])
    if re.match(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d)?(?:\.0+)? ?(?:z|utc|[+-]\d\d:?\d\d)$", written):
        offset = OFFSET.search(written)
        if offset and (
            "t" in written[:11] or written.count(":") > 2 or offset[1][0] != "-"
        ):  # else a start and end
            return Parts(written[:10], written[11 : offset.start()], offset[1].replace("utc", "z").upper())
    for mark in DATE_FIRST.finditer(written):
        if re.search(r"\d", date := written[: mark.start()]) and is_day(date):
            return Parts(date, written[mark.end() :])
    if (found := TIME_FIRST.fullmatch(written)) and re.search(r"\d", found[2]) and is_day(found[2]):
        return Parts(found[2], found[1])
    return None


class Moments:
    """Of rows whose cells are those of `columns.MOMENT`."""

    def __init__(
        self, rows: Collection[tuple[str, ...]], today: dt.date, footnotes: Mapping[str, str], report: Report
    ) -> None:
        self.footnotes, self.report = footnotes, report
        parts = {part for row in rows for part in _parts(row)}
        others = {cell for _, until, _, _, period in rows for cell in (until, period)}
        self.dates = Dates({part.date for part in parts} | others, today)
        self.times = Times({part.time for part in parts})

    def read(self, line: Line, row: tuple[str, ...]) -> list[Moment] | None:
        """None after a fault."""
        faults = len(self.report.faults)
        found: list[Moment] = []
        for part in _parts(row):
            dates = self.report.read(line, "date", part.date, lambda cell: self._days(line, cell, row))
            starts = self.report.read(line, "time", part.time, lambda cell: list(self._starts(line, cell)))
            zone = self.report.read(line, "time’s offset", part.offset, _zone) if part.offset else None
            if dates and any(
                weekdays.isdisjoint(map(dt.date.weekday, dates)) for _, weekdays, _ in starts or ()
            ):
                self.report.warn(line, f"A time in {quoted(part.time)} falls on none of its row’s dates.")
            for day in dates or ():
                found += [
                    Moment(
                        day + dt.timedelta(minutes // DAY),
                        dt.time(*divmod(minutes % DAY, 60), tzinfo=zone),
                        cells,
                    )
                    for minutes, weekdays, cells in starts or ()
                    if day.weekday() in weekdays
                ]
        return found if len(self.report.faults) == faults else None

    def _days(self, line: Line, cell: str, row: tuple[str, ...]) -> list[dt.date]:
        date, until, weekdays, time, period = row
        if date_and_time(cell):
            raise CellError(f"has another time than {quoted(time)}. Keep one")
        days = self.dates.read(cell, period)
        if not re.search(rf"\d{{4}}|\b{WEEKDAY}|\d\W\w+\W\d", tidy(cell)):
            message = f"Dates without a year are taken as the nearest, so {quoted(cell)} is {days[0]}."
            self.report.warn(line, message, kind="year")
        if date_and_time(time):
            if is_day(date) and not {*days} <= {*self.dates.read(date, str(days[0]))}:
                raise CellError(f"does not agree with {quoted(date)}")
        elif is_day(until):
            days = run_of(days[0], self.dates.read(until, str(days[0]))[-1])
        elif (
            until.strip()
            and not date_and_time(until)
            and not re.match(rf"{SURE_TIME}|\d{{3,4}}$", tidy(until))
        ):
            self.report.warn(line, f"{quoted(until)} is no last day, so only {days[0]} is taken.")
        named = weekdays_in(weekdays)
        if not named and len(days) > 1:
            raise CellError(
                f"has the days {quoted(weekdays)}, which are not weekdays like Mon–Thu or Sat, Sun"
            )
        if not (kept := [day for day in days if day.weekday() in (named or EVERY_DAY)]):
            raise CellError(f"does not fall on {quoted(weekdays)}")
        return kept

    def _starts(
        self, line: Line, cell: str
    ) -> Iterator[tuple[int, frozenset[int], tuple[tuple[str, str], ...]]]:
        for minutes, written, warning in self.times.read(cell):
            notes = read_notes(written, self.footnotes)
            minutes += DAY * (notes.next_day and minutes < DAY)
            for message in filter(None, (warning, *notes.warnings)):
                self.report.warn(line, message)
            if minutes < LATEST_DOUBTFUL_HOUR * 60:
                clock = f"{minutes // 60:02}:{minutes % 60:02}"
                fix = f"For the night after it, write {24 + minutes // 60}:{minutes % 60:02}."
                self.report.warn(
                    line, f"{clock} is in the early morning of its date. {fix * (minutes < 360)}".strip()
                )
            if notes.cancelled:
                self.report.warn(line, f"The cancelled showing in {quoted(cell)} is left out.")
            else:
                yield minutes, notes.weekdays, tuple(notes.cells.items())


def _parts(row: tuple[str, ...]) -> tuple[Parts, ...]:
    date, until, days, time, _ = row
    if both := date_and_time(time):
        return both
    both = date_and_time(date)
    if both and not time.strip():
        return both
    if len(both) == 1 and (MIDNIGHT.fullmatch(both[0].time) or both[0].time[:5] == time.strip()[:5]):
        date = both[0].date
    span = span_of(date)
    one_day = span and span.is_one_day and span.runs[0].first.weekday is None and not until
    if one_day and re.fullmatch(WEEKDAY, tidy(days)):
        date = f"{days.strip()} {date}"  # a weekday in a column of its own can settle the order and the year
    return (Parts(date, time),)


def _zone(offset: str) -> dt.tzinfo | None:
    try:
        return dt.time.fromisoformat(f"00:00{offset}").tzinfo
    except ValueError:
        raise CellError("is not one like +01:00") from None
