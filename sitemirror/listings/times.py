"""Reads the times in a cell. Some can be read only in the light of the file's other times."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from sitemirror.listings.cells import text
from sitemirror.listings.faults import CellError

DAY, NOON = 1440, 720  # minutes
LATEST_DOUBTFUL_HOUR = 8  # written bare, it and those before it are more often evening than morning
SMALL_HOURS = 6 * 60
LONGEST_FILM = 4 * 60
LONGEST_CELL = 1000
MARKS = "*†‡#^~"
WORDS = {"noon": ("12", "p"), "midday": ("12", "p"), "midnight": ("24", "")}

CLOCK = (
    r"(?<![\w£$€.])(?:(?:12(?:[:.]00)? ?)?(?P<word>noon|midday|midnight)"
    r"|(?P<hour>\d\d?)(?:(?P<mark>[:.h]?)(?P<minute>\d\d)(?::00(?:\.0+)?)?|\.(?P<tens>\d))?"
    r"(?: ?(?:(?P<half>[ap])\.?(?: ?m\.?)?|h|hrs|uhr))?)(?![\w]|[.:]\d)"
)
# A note in brackets, a format and a screen hold digits that are no times.
TOKENS = re.compile(rf"\([^()]*\)|\[[^][]*]|(?:screen|scr\.?) ?\w+|\d\d ?mm|{CLOCK}")
BETWEEN = re.compile(r"[,/|&·•@]|\b(?:and|or|at)\b|(?<!\S)[-+](?!\S)")
NOT_A_TIME = "is not a time like 19:15 or 7:15 pm, or a list of them"


class Written(NamedTuple):
    hour: str
    minute: int
    half: str = ""  # "a" or "p"
    notes: tuple[str, ...] = ()  # such as "3d", "(sold out)" or "*"
    dotted: bool = False
    may_be_half_past: bool = False  # as 19.5 may
    has_end: bool = False  # the next time is when it ends


class Start(NamedTuple):
    minutes: int  # from the start of the row's date, so DAY or more past midnight
    notes: tuple[str, ...] = ()
    warning: str = ""


def tidy(cell: str) -> str:
    return re.sub("[–—−]", "-", unicodedata.normalize("NFKC", cell.replace("_x000D_", "\n")).lower().strip())


def starts_with_time(cell: str) -> bool:
    return bool(re.match(CLOCK, tidy(cell[:LONGEST_CELL])))


@lru_cache(maxsize=4096)
def _lists(cell: str) -> list[list[Written]]:
    """A line that starts with words, like "Sat: 2pm, 5pm", is a list of its own, and they hold for it."""
    text(cell, LONGEST_CELL)
    lists: list[list[Written]] = [[]]
    for line in (text(part) for part in re.split(r"[;\r\n]", tidy(cell))):
        clocks = [found for found in TOKENS.finditer(line) if found["hour"] or found["word"]]
        lead = _notes(line[: clocks[0].start()] if clocks else line)
        if lead and not clocks:
            if not lists[-1]:
                raise CellError(NOT_A_TIME)
            lists[-1][-1] = lists[-1][-1]._replace(notes=lists[-1][-1].notes + lead)
        elif lead and lists[-1]:
            lists.append([])
        has_leads = bool(lead)
        for found, following in zip(clocks, [*clocks[1:], None], strict=False):
            gap = line[found.end() : following.start() if following else None]
            to_end = len(clocks) == 2 and bool(following) and gap.strip() in ("-", "to", "until")
            own, next_lead = _parted(gap, has_leads) if following else (gap, "")
            lists[-1].append(_written(found, lead + _notes("" if to_end else own.strip("-")), to_end))
            if not has_leads:
                lead = _notes(next_lead)
            elif _notes(next_lead):
                lead = _notes(next_lead)
                lists.append([])
    if not lists[0]:
        raise CellError(NOT_A_TIME if text(cell) else "is empty")
    return lists


def _written(found: re.Match[str], notes: tuple[str, ...], to_end: bool) -> Written:
    hour, half = WORDS.get(found["word"], (found["hour"], found["half"] or ""))
    minute = int(found["minute"] or 0) + int(found["tens"] or 0) * 10
    dotted = found["mark"] == "." or bool(found["tens"])
    return Written(hour, minute, half, notes, dotted, found["tens"] == "5", to_end)


def _parted(gap: str, has_leads: bool) -> tuple[str, str]:
    """What between two times belongs to the first, and what to the second."""
    own = (
        rf"(?:\([^()]*\)|[^,/(])*(?=[,/])|(?:\([^()]*\)|[ {MARKS}])*" if has_leads else r".*,(?![^()]*\))|.*"
    )
    first = re.match(own, gap)
    return (first[0], gap[first.end() :]) if first else (gap, "")


def _notes(written: str) -> tuple[str, ...]:
    parts = re.split(rf"(\([^()]*\)|\[[^][]*]|[{MARKS}]+)", written)
    words = (" ".join(BETWEEN.sub(" ", part).split()).strip(" :.") for part in parts[::2])
    return (*filter(None, words), *parts[1::2])


class Times:
    def __init__(self, column: Iterable[str]) -> None:
        self._twelve_hour = self._full_day = self._afternoons = self._dotted = False
        for cell in column:
            with suppress(CellError):
                for times in _lists(cell) if not _fraction(cell) else ():
                    self._afternoons |= any(map(_is_bare, times)) and bool(_only_order(times))
                    for time in times:
                        self._twelve_hour |= bool(time.half)
                        self._full_day |= not time.half and _only_full_day(time.hour)
                        self._dotted |= time.dotted and time.minute % 25 > 0

    def read(self, cell: str) -> list[Start]:
        if fraction := _fraction(cell):
            return [Start(min(round(fraction * DAY), DAY - 1))]
        return [start for times in _lists(cell) for start in self._starts(times)]

    def _starts(self, times: Sequence[Written]) -> list[Start]:
        for time in times:
            self._check(time)
        settled = _only_order(times)
        starts: list[Start] = []
        for index, time in enumerate(times):
            minutes, warning = settled[index] if settled else self._minutes(time), ""
            if not time.half and minutes != int(time.hour) * 60 + time.minute:
                warning = "Times without am or pm that can only be afternoon or evening are taken so."
            if starts and minutes < SMALL_HOURS and starts[-1].minutes > NOON:
                minutes += DAY
                warning = "A time after midnight, listed after the evening’s, goes on the next date."
            elif starts and NOON <= minutes < NOON + 60 < starts[-1].minutes and not time.half:
                raise CellError("is ambiguous: after the evening’s times, write 12:15 am or 24:15")
            if index and times[index - 1].has_end:
                if not 0 < minutes - starts[-1].minutes <= LONGEST_FILM:
                    raise CellError("is not a start and an end. Put a comma between two showings")
                warning = "Two times with a dash between them are taken as one showing’s start and end."
                starts[-1] = Start(starts[-1].minutes, starts[-1].notes + time.notes, warning)
            else:
                starts.append(Start(minutes, time.notes, warning))
        return starts

    def _check(self, time: Written) -> None:
        hour, half = int(time.hour), time.half
        if hour * 60 >= DAY + SMALL_HOURS or time.minute > 59 or (half == "a" and hour > 12):
            raise CellError("is not a time of day")
        if half == "p" and not 0 < hour < 24:
            raise CellError("is not a time of day")
        if time.may_be_half_past and not self._dotted:
            raise CellError(f"is ambiguous: write {hour}:50 or {hour}:30")

    def _minutes(self, time: Written) -> int:
        readings = _readings(time)
        if len(readings) == 1:
            return readings[0]
        if int(time.hour) <= LATEST_DOUBTFUL_HOUR:
            if self._afternoons and not self._full_day:
                return readings[1]
        elif (self._full_day and (len(time.hour) == 2 or not self._twelve_hour)) or not (
            self._twelve_hour or self._afternoons
        ):
            return readings[0]
        morning, evening = (f"{minutes // 60:02}:{minutes % 60:02}" for minutes in readings)
        raise CellError(f"is ambiguous: add am or pm, or write {morning} or {evening}")


def _fraction(cell: str) -> float:
    """Of a day, as a spreadsheet stores a time."""
    found = re.fullmatch(r"0[.,](?:[4-9]|75|\d{3,30})", written := cell.strip(), re.ASCII)
    return float(written.replace(",", ".")) if found else 0


def _is_bare(time: Written) -> bool:
    return len(_readings(time)) > 1 and int(time.hour) <= LATEST_DOUBTFUL_HOUR


def _readings(time: Written) -> tuple[int, ...]:
    hour = int(time.hour)
    if time.half:
        return (hour % 12 * 60 + time.minute + NOON * (time.half == "p"),)
    minutes = hour * 60 + time.minute
    return (minutes,) if _only_full_day(time.hour) or hour == 12 else (minutes, minutes + NOON)


def _only_order(times: Sequence[Written]) -> list[int]:
    """The one way, if there is just one, in which a list runs forward through a cinema's day."""
    if len(times) < 2:
        return []
    options = [[one for one in _readings(time) if one >= LATEST_DOUBTFUL_HOUR * 60] for time in times]
    earliest, latest = [0], [2 * DAY]
    for forward, backward in zip(options, reversed(options), strict=True):
        earliest.append(min((one for one in forward if one > earliest[-1]), default=2 * DAY))
        latest.append(max((one for one in backward if one < latest[-1]), default=0))
    return earliest[1:] if earliest[1:] == latest[:0:-1] else []


def _only_full_day(hour: str) -> bool:
    """Whether only the 24-hour clock writes an hour so."""
    return hour.startswith("0") or int(hour) > 12
