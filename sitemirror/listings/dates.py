"""Finds the days that a cell means, in the light of today's date and of the file's other dates."""

import datetime as dt
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from sitemirror.catalogue import WEEKDAYS
from sitemirror.listings.cells import text
from sitemirror.listings.faults import CellError
from sitemirror.listings.spans import Run, Written, span_of

Order = Literal["day", "month"]  # which comes first
YEARS = range(2000, 2200)
LONGEST_RUN = 366  # days
BEHIND, AHEAD = 60, 305  # days from today within which a date without a year falls
NOT_A_DATE = "is not a date like 2027-03-14, or a run like 8–14 March"


class Dates:
    def __init__(self, column: Iterable[str], today: dt.date) -> None:
        self.today = today
        self._orders: set[Order] = set()
        for span in filter(None, map(span_of, column)):
            for day in (end for run in span.runs for end in run if isinstance(end, Written) and end.mark):
                fitting = self._readings(day, today)
                if len(fitting) == 1:
                    self._orders |= fitting.keys()

    def read(self, cell: str, period: str = "") -> list[dt.date]:
        """`period` is the week or the month that a heading names."""
        if not text(cell):
            raise CellError("is empty")
        if not (span := span_of(cell)):
            raise CellError(NOT_A_DATE)
        within: list[dt.date] = []
        with suppress(CellError):  # a title that is unclear matters only to dates that need it
            within = self.read(period) if period else []
        if not span.runs and not within:
            raise CellError(
                "names no date. Write it like Fri 12 March, or head the sheet “Week of 12 March 2027”"
            )
        days = [day for run in span.runs for day in self._days(run, within)] or within
        if not (kept := [day for day in days if day.weekday() in span.weekdays]):
            raise CellError(f"names the wrong weekday: {days[0]} is a {WEEKDAYS[days[0].weekday()]}")
        return kept

    def _days(self, run: Run, within: list[dt.date]) -> list[dt.date]:
        near = within[0] if within else self.today
        if isinstance(run.last, int):
            day = self._date(run.first, near, within)
            first, last = sorted((day, day + dt.timedelta(run.last)))
        elif run.last.year and not run.first.year:
            last = self._date(run.last, near, within)
            first = self._date(run.first, last - dt.timedelta(AHEAD - BEHIND), within)
        else:
            first = self._date(run.first, near, within)
            last = self._date(run.last, first, within)
        return run_of(first, last)

    def _date(self, day: Written, near: dt.date, within: list[dt.date]) -> dt.date:
        if not day.month:
            # A weekday falls on the same day of the month at most once in four weeks.
            soon = run_of(near - dt.timedelta(7), near + dt.timedelta(20)) if day.weekday is not None else []
            found = [
                one for one in within or soon if one.day == day.day and day.weekday in (None, one.weekday())
            ]
            if len(found) != 1:
                raise CellError("has no month. Write it like Fri 12 March")
            return found[0]
        if day.mark:
            day = self._in_order(day, near)
        if not (dates := _in_years(day, near)):
            raise CellError("is not a day of the calendar")
        if dates[0].year not in YEARS:
            raise CellError(f"is not between the years {YEARS[0]} and {YEARS[-1]}")
        for date in dates:
            if day.weekday in (None, date.weekday()):
                return date
        raise CellError(f"names the wrong weekday: {dates[0]} is a {WEEKDAYS[dates[0].weekday()]}")

    def _in_order(self, day: Written, near: dt.date) -> Written:
        if day.day == day.month:
            return day
        if len(self._orders) > 1:
            raise CellError("is ambiguous: the file has both day-first and month-first dates")
        orders = list(self._readings(day, near))
        if len(orders) != 1:
            orders = list(self._orders)
        if not orders and day.mark != "." and max(day.day, day.month) <= 12:
            raise CellError("is ambiguous: the day or the month may come first. Write dates like 2027-03-14")
        return _swapped(day) if orders == ["month"] or day.month > 12 else day

    @staticmethod
    def _readings(day: Written, near: dt.date) -> dict[Order, Written]:
        both: dict[Order, Written] = {"day": day, "month": _swapped(day)}
        return {
            order: one
            for order, one in both.items()
            if any(one.weekday in (None, date.weekday()) for date in _in_years(one, near))
        }


def run_of(first: dt.date, last: dt.date) -> list[dt.date]:
    if not 0 <= (length := (last - first).days) < LONGEST_RUN:
        raise CellError(f"runs from {first} to {last}: {'backwards' if length < 0 else 'more than a year'}")
    return [first + dt.timedelta(step) for step in range(length + 1)]


def _swapped(day: Written) -> Written:
    return day._replace(day=day.month, month=day.day)


def _in_years(day: Written, near: dt.date) -> list[dt.date]:
    """The dates that it may be, the likeliest first. A weekday can vouch for one a little further off."""
    dates = []
    for year in (day.year,) if day.year else range(near.year - 1, near.year + 2):
        with suppress(ValueError):
            dates.append(dt.date(year, day.month, day.day))
    if day.year:
        return dates
    slack = 0 if day.weekday is None else BEHIND
    dates = [date for date in dates if -BEHIND - slack <= (date - near).days <= AHEAD + slack]
    return sorted(dates, key=lambda date: not -BEHIND <= (date - near).days <= AHEAD)
