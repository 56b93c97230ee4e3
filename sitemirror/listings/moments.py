"""Reads dates and times. Some can be read only in the light of the rest of their column."""

import datetime as dt
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from sitemirror.catalogue import MONTHS, WEEKDAYS
from sitemirror.listings.cells import CellError, plain

Order = Literal["day", "month"]  # which comes first
SERIAL_ZERO = dt.date(1899, 12, 30)
YEARS = range(2000, 2200)
EARLIEST_MORNING_SHOW = 9

YEAR_FIRST = re.compile(r"(\d{4})([-/. ]?)(\d\d?)\2(\d\d?)")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
MIDNIGHT = re.compile(r"[ t](?:0?0:00(?::00(?:\.0+)?)?z?|12:00(?::00)? ?am)$")
CLOCK = re.compile(r"(\d\d?)(?:[:.h]?(\d\d))?(?::00(?:\.0+)?)? ?(?:([ap])\.? ?(?:m\.?)?|h|hrs|uhr)?")


class Dates:
    def __init__(self, column: Iterable[str]) -> None:
        self._orders: set[Order] = set()
        for cell in column:
            with suppress(CellError):
                if parts := YEAR_LAST.fullmatch(_without_weekday(cell)[0]):
                    self._orders |= _proven_order(int(parts[1]), int(parts[3]))

    def read(self, cell: str) -> dt.date:
        written, weekday = _without_weekday(cell)
        if not written:
            raise CellError("is empty")
        year, month, day = self._parts(written)
        try:
            date = dt.date(year + 2000 if year < 100 else year, month, day)
        except ValueError:
            raise CellError("is not a day of the calendar") from None
        if date.year not in YEARS:
            raise CellError(f"is not between the years {YEARS[0]} and {YEARS[-1]}")
        if weekday not in (None, date.weekday()):
            raise CellError(f"names the wrong weekday: {date} is a {WEEKDAYS[date.weekday()]}")
        return date

    def _parts(self, written: str) -> tuple[int, int, int]:
        if re.fullmatch(r"\d{5}(?:[.,]0+)?", written):
            date = SERIAL_ZERO + dt.timedelta(int(written[:5]))
            return date.year, date.month, date.day
        if (parts := YEAR_FIRST.fullmatch(written)) and (parts[2] or len(written) == 8):
            return int(parts[1]), int(parts[3]), int(parts[4])
        if parts := YEAR_LAST.fullmatch(written):
            first, second, year = int(parts[1]), int(parts[3]), int(parts[4])
            day_first = first == second or self._order(first, second, parts[2]) == "day"
            return (year, second, first) if day_first else (year, first, second)
        return _with_month_name(written)

    def _order(self, first: int, second: int, separator: str) -> Order:
        if len(self._orders) > 1:
            raise CellError("is ambiguous: the file has both day-first and month-first dates")
        for order in _proven_order(first, second) | self._orders:
            return order
        if separator == "." or max(first, second) > 12:
            return "day"
        raise CellError("is ambiguous: the day or the month may come first. Write dates like 2027-03-14")


def _proven_order(first: int, second: int) -> set[Order]:
    if first > 12 >= second:
        return {"day"}
    return {"month"} if second > 12 >= first else set()


def _without_weekday(cell: str) -> tuple[str, int | None]:
    written = MIDNIGHT.sub("", plain(cell))
    if (start := re.match(r"([a-z]+)[.,]* ", written)) and (weekday := _position(start[1], WEEKDAYS)):
        return written[start.end() :], weekday - 1
    return written, None


def _with_month_name(written: str) -> tuple[int, int, int]:
    words = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\bof\b", "", written))
    months = [_position(word, MONTHS) for word in words if not word.isdecimal()]
    numbers = [word for word in words if word.isdecimal()]
    if len(months) != 1 or not months[0] or len(numbers) != 2 or max(map(len, numbers)) > 4:
        raise CellError("is not a date with a year, like 2027-03-14")
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return int(year), months[0], int(day)


def _position(word: str, names: tuple[str, ...]) -> int:
    """From 1, of the name that the word spells or shortens; 0 for none."""
    found = (place for place, name in enumerate(names, 1) if len(word) > 2 and name.lower().startswith(word))
    return next(found, 0)


class Times:
    def __init__(self, column: Iterable[str]) -> None:
        self._twelve_hour = self._full_day = False
        for cell in column:
            with suppress(CellError):
                if parts := CLOCK.fullmatch(plain(cell)):
                    self._twelve_hour |= bool(parts[3])
                    self._full_day |= not parts[3] and _only_full_day(parts[1])

    def read(self, cell: str) -> dt.time:
        written = plain(cell)
        if not written:
            raise CellError("is empty")
        if written in ("noon", "12 noon", "midday"):
            return dt.time(12)
        if re.fullmatch(r"0[.,](?:\d|75|\d{3,})", written):  # a spreadsheet's fraction of a day
            minutes = min(round(float(written.replace(",", ".")) * 1440), 1439)
            return dt.time(*divmod(minutes, 60))
        parts = CLOCK.fullmatch(written)
        if not parts:
            raise CellError("is not one time, like 19:15 or 7:15 pm")
        hour, minute, half = int(parts[1]), int(parts[2] or 0), parts[3]
        if hour > 23 or minute > 59 or (half == "a" and hour > 12) or (half == "p" and not hour):
            raise CellError("is not a time of day")
        if not half and self._could_be_evening(parts[1]):
            raise CellError("is ambiguous: add am or pm, or write it like 07:15 or 19:15")
        return dt.time(hour % 12 + 12 * (half == "p") if half else hour, minute)

    def _could_be_evening(self, hour: str) -> bool:
        if _only_full_day(hour) or hour == "12":
            return False
        if self._twelve_hour:
            return len(hour) == 1 or not self._full_day
        return not self._full_day and int(hour) < EARLIEST_MORNING_SHOW


def _only_full_day(hour: str) -> bool:
    """Whether only the 24-hour clock writes an hour so."""
    return hour.startswith("0") or int(hour) > 12
