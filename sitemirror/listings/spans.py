"""Reads dates, runs of dates and weekdays as far as they are written."""

import datetime as dt
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from sitemirror.catalogue import MONTHS, WEEKDAYS
from sitemirror.listings.cells import LONGEST_NAME

SERIAL_ZERO = dt.date(1899, 12, 30)
EVERY_DAY = frozenset(range(7))
NAMED_DAYS = {
    **dict.fromkeys(("", "daily", "every day", "everyday", "all week", "all"), EVERY_DAY),
    **dict.fromkeys(("weekdays", "weekday"), frozenset(range(5))),
    **dict.fromkeys(("weekends", "weekend"), frozenset({5, 6})),
}

WEEKDAY = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|mon?|tu(?:es?)?|we(?:ds?)?|th(?:u|urs?)?|fri?|sat?|sun?)\b"
)
MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS).lower() + "|sept)(?![a-z])"
SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})([-/. ])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<year>\d{4}|\d\d)",
        r"(?P<day>\d\d?)(?P<mark>[/.])(?P<month>\d\d?)",
        rf"(?P<day>\d\d?)\.?([ /-]?)(?P<month>{MONTH})\.?"
        r"(?:(?:[ ,/-]+(?=\d{4})|\2| ')(?P<year>\d{4}|\d\d))?",
        rf"(?P<month>{MONTH})\.?([ /-]?)(?P<day>\d\d?)(?:(?:[ ,/-]+(?=\d{{4}})|(?<=\d)\2| '|, (?=\d\d$))"
        r"(?P<year>\d{4}|\d\d))?",
        rf"(?P<year>\d{{4}})[ /-](?P<month>{MONTH})\.?[ /-](?P<day>\d\d?)",
        r"(?P<day>\d\d?)(?:,? (?P<year>\d{4}))?",
    )
]
THROUGH = re.compile(r" ?- ?| (?:to|until|till|through|thru) ")
WEEK = re.compile(
    r"(?:week|wk|w) ?[/.]?(?: ?\d\d? (?=[a-z]))?"
    r"(?:(?:commencing|beginning|starting|of|from|c|b)|(?P<end>ending|e))\b\.?:? ?"
)


class Written(NamedTuple):
    """A date as far as it is written; 0 where it is not."""

    day: int
    month: int = 0
    year: int = 0
    weekday: int | None = None
    mark: str = ""  # between two numbers of which either may be the month


class Run(NamedTuple):
    first: Written
    last: Written | int = 0  # or days from the first, which may be negative


class Span(NamedTuple):
    """With no runs, it is only weekdays."""

    runs: tuple[Run, ...]
    weekdays: frozenset[int] = EVERY_DAY

    @property
    def is_one_day(self) -> bool:
        return len(self.runs) == 1 and not self.runs[0].last


@lru_cache(maxsize=4096)
def span_of(cell: str) -> Span | None:
    if len(cell) > LONGEST_NAME or not (written := tidy(cell)):
        return None
    if days := weekdays_in(written):
        return Span((), days)
    days = EVERY_DAY
    if named_day := re.fullmatch(rf"(.+?) ?\(({WEEKDAY})\.?\)", written):
        written = f"{named_day[2]} {named_day[1]}" if _written(named_day[1]) else written
    for pattern in (
        r" ?\((.*)\)$",
        r",? ((?:except|not|excluding|daily|weekdays|weekends)\b.*)$",
        r"^(\D+?):? (?=from)",
    ):
        if (found := re.search(pattern, written)) and (named := weekdays_in(found[1])):
            written, days = written.replace(found[0], ""), days & named
    written = re.sub(r"^(?:daily,? )?(?:from )?", "", written)
    if week := WEEK.match(written):
        runs = _runs(written[week.end() :])
        runs = tuple(Run(first, last or (-6 if week["end"] else 6)) for first, last in runs)
    else:
        runs = _runs(written)
    return Span(runs, days) if runs else None


def is_day(cell: str) -> bool:
    """Whether a cell names days, and could be nothing else: "8" and "14.10" could."""
    span = span_of(cell)
    if not span or not span.runs:
        return bool(span) and bool(re.search("[a-zA-Z]{2}", cell))
    first = span.runs[0].first
    return first.weekday is not None or (bool(first.month) and (first.mark != "." or bool(first.year)))


def tidy(cell: str) -> str:
    written = " ".join(unicodedata.normalize("NFKC", cell).lower().replace("\ufeff", "").split())
    written = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b(?: of\b)?|(?<=\d) of\b|\bthe ", "", written)
    return re.sub("[–—−‑]", "-", written).replace("’", "'").strip(" .:*†#~=")


def weekdays_in(written: str) -> frozenset[int]:
    """Of "mon-thu", "sat & sun only" or "daily except tue"; none of anything else."""
    kept, *dropped = re.split(
        r"\b(?:except|excluding|excl|ex|not|no)\b(?: on)?\.?", tidy(written), maxsplit=1
    )
    days = _weekdays(kept)
    if not dropped:
        return days
    return days - left_out if dropped[0] and (left_out := _weekdays(dropped[0])) else frozenset()


def _weekdays(written: str) -> frozenset[int]:
    written = re.sub(r"\b(?:only|every(?! day)|on)\b|[.()]", "", written).strip(" ,")
    if written in NAMED_DAYS:
        return NAMED_DAYS[written]
    days: set[int] = set()
    for item in re.split(r"(?:[ ,&/+]|\band\b)+", THROUGH.sub("-", written)):
        if not re.fullmatch(rf"{WEEKDAY}(?:-{WEEKDAY})?", item):
            return frozenset()
        first, last = (_place(name[:2], WEEKDAYS) for name in (item, item.split("-")[-1]))
        days |= {(first + step) % 7 for step in range((last - first) % 7 + 1)}
    return frozenset(days)


def month_number(name: str) -> int:
    return _place(name[:3], MONTHS) + 1


def _place(start: str, names: tuple[str, ...]) -> int:
    return next(place for place, name in enumerate(names) if name.lower().startswith(start))


def _runs(written: str) -> tuple[Run, ...]:
    if run := _run(written):
        return (run,)
    written = re.sub(rf"({WEEKDAY}\.?),|,(?= ?\d{{4}}\b(?![-/.]))", r"\1", written)
    runs = [_run(item.strip()) for item in re.split(r"(?:[,;&+]|\band\b| )*(?:[,;&+]|\band\b)", written)]
    if not (found := [run for run in runs if run]) or len(found) < len(runs):
        return ()
    # "8, 9 & 10 Jan" and "Jan 8, 9 & 10" name their month once.
    step = 1 if found[0].first.month else -1
    ordered = found[::step]
    for index in range(1, len(ordered)):
        first, last = ordered[index]
        source = ordered[index - 1].first
        ordered[index] = Run(_like(first, source), _like(last, source) if isinstance(last, Written) else 0)
    return tuple(ordered[::step])


def _run(written: str) -> Run | None:
    if day := _written(written):
        return Run(day)
    for mark in THROUGH.finditer(written):
        if (first := _written(written[: mark.start()])) and (last := _written(written[mark.end() :])):
            return Run(_like(first, last), _like(last, first))
    return None


def _like(day: Written, other: Written) -> Written:
    if day.month or other.mark:
        return day
    return day._replace(month=other.month, year=day.year or other.year)


def _written(written: str) -> Written | None:
    weekday = None
    if named := re.search(rf"^({WEEKDAY})[.,]* (?:- (?=.*[a-z/]))?|,? ({WEEKDAY})$", written):
        weekday, written = _place((named[1] or named[2])[:2], WEEKDAYS), written.replace(named[0], "", 1)
    if re.fullmatch(r"\d{5}(?:[.,]0+)?", written):
        date = SERIAL_ZERO + dt.timedelta(int(written[:5]))
        return Written(date.day, date.month, date.year, weekday)
    for spelling in SPELLINGS:
        if found := spelling.fullmatch(written.rstrip(".")):
            day, month, year, mark = (
                found.groupdict().get(name) or "" for name in ("day", "month", "year", "mark")
            )
            number = month_number(month) if month.isalpha() else int(month or 0)
            if month and not number:
                number = 13
            return Written(int(day), number, int(year or 0) + 2000 * (len(year) == 2), weekday, mark)
    return None
