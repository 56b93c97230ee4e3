"""Days as people write them. The patterns read `Words` text."""

import re
from datetime import date, timedelta

from policy.language.meaning import Mention
from policy.language.words import MONTHS, WEEKDAYS, phrase

_DAY_NAME = "|".join(WEEKDAYS)
_WEEKDAY = rf"(?:(?:{_DAY_NAME})s?|mon|tues?|weds?|thu|thurs?|fri|sat|sun)"
_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?: \.)?)"
_TH = "(?:st|nd|rd|th)"
_NO_CLOCK = r"(?! (?:: \d|\. \d\d|[ap]m\b|oclock|tickets|people|seats))"
_YEAR = r"(?:(?: ,)? 20[2-9]\d)?"
_CALENDAR = (
    rf"{_MONTH}(?: the)? \d\d?(?: {_TH}|{_NO_CLOCK}){_YEAR}"
    rf"|(?:the )?\d\d?(?: {_TH})?(?: of)? {_MONTH}(?! \d\d?\b(?! (?::|[ap]m|tickets))(?: {_TH}|$| [a-z,.]))"
    rf"{_YEAR}|(?:the )?\d\d? {_TH}(?: of)? {_MONTH}{_YEAR}"
    r"|\d{4} - \d\d? - \d\d?|\d\d? / \d\d?(?: / \d\d(?:\d\d)?)?|\d\d? [-.] \d\d? [-.] \d{4}"
    rf"|(?:the )?\d\d? {_TH} (?:of )?(?:this|next|the) month"
)
_NTH = rf"(?:the )?\d\d? {_TH}"
_NAMED = (
    rf"(?:next|this) week(?: ,)?(?: on)? {_WEEKDAY}"
    rf"|(?:(?:this coming|this|next|coming|last) )?{_WEEKDAY}"
    r"(?: after next|(?: ,| of)? (?:next|this) week)?"
)
_NEAR = r"(?:the )?day after tomorrow|(?:later )?(?:today|tonight)s?|tomorrows?|2 (?:day|night|morrow|moro)"
_HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas": (12, 25),
    "new years eve": (12, 31),
    "new years": (1, 1),
    "valentines": (2, 14),
    "halloween": (10, 31),
}
_AHEAD = (
    r"in (?:\d\d?|a) (?:days?|weeks?)|(?:\d\d?|a) (?:days?|weeks?) from (?:now|today|tomorrow|{0})"
    r"|a week on {0}|{0} week(?! \w*day)"
)
# A number that could be an hour or a count is a day only where the tagger says so.
DAY_AND_NUMBER = phrase(rf"{_WEEKDAY} \d\d?")
_SHIFT = (
    r"(?:the |a |1 )?"
    r"(?:day (?:before|after(?! tomorrow)|earlier|later|sooner)|(?:next|following|previous) day)"
    r"|(?:a|\d) (?:days?|weeks?) (?:later|earlier|sooner)|(?:back|forward) (?:by )?(?:a|\d) (?:days?|weeks?)"
)
_DEFINITE = (
    rf"(?:{_WEEKDAY}(?: [,.])? )?(?:{_CALENDAR})|{_WEEKDAY}(?: ,)? {_NTH}|{_AHEAD.format(_WEEKDAY)}"
    rf"|{_WEEKDAY} (?:1[3-9]|2\d|3[01])(?= \d\d? : | at )|{_NEAR}|{_NAMED}|(?:this|next|the) weekend"
)
PATTERN = phrase(
    rf"{_DEFINITE}|{_NTH}|{_SHIFT}|weekend|(?:this|next) week|yesterday|this (?:morning|afternoon|evening)"
    rf"|(?:{'|'.join(_HOLIDAYS)})(?: day)?"
)
# What can hardly be anything but a day, whatever surrounds it.
SURE = re.compile(
    rf"{_DAY_NAME}|today|tonight|tomorrow|yesterday|weekend|\d (?:[/-] \d|{_TH} of)|{_MONTH} (?:the )?\d"
)
LOOSE = phrase(r"\d\d?(?: [-.] \d\d?)?|(?:right )?now|tom")
_RECENT = timedelta(days=60)


def read(words: str, today: date) -> Mention:
    if re.fullmatch(_SHIFT, words):
        size = int(re.sub(r"\D", "", words) or 1) * (7 if "week" in words else 1)
        return Mention(
            "date", shift=-size if re.search("before|earlier|sooner|previous|forward", words) else size
        )
    try:
        days = _days(words, today)
    except (ValueError, OverflowError):  # February 30
        days = []
    return Mention("date", values=tuple(day.isoformat() for day in days))


def _days(words: str, today: date) -> list[date]:
    if re.fullmatch(_NEAR, words):
        return _relative(words, today)
    words = re.sub(rf"^(?:a week on ({_WEEKDAY})|({_WEEKDAY}) week)$", r"a week from \1\2", words)
    if ahead := re.search(r"(\d+|\ba) (day|week)s?(?: from (.+))?$", words):
        start = _days(ahead[3], today)[0] if ahead[3] else today
        count = 1 if ahead[1] == "a" else int(ahead[1])
        return [start + timedelta(count * (7 if ahead[2] == "week" else 1))]
    if not re.search(r"\d", words):
        return _relative(words, today)
    day = _calendar_day(words, today)
    named = _weekday(words)
    # "Friday the 6th", when the 6th is a Saturday, may mean either.
    return [day] if named in (None, day.weekday()) else sorted({day, *_relative(words, today)})


def _relative(words: str, today: date) -> list[date]:
    monday = today - timedelta(today.weekday())
    weeks = 2 if "after next" in words else 1 if "next" in words else 0
    if (weekday := _weekday(words)) is not None:
        if words.startswith("last"):
            return [today - timedelta((today.weekday() - weekday - 1) % 7 + 1)]
        nearest = today + timedelta((weekday - today.weekday()) % 7)
        return [monday + timedelta(7 * weeks + weekday) if weeks else nearest]
    if "week" in words:
        days = (monday + timedelta(7 * weeks + n) for n in range(5 if "weekend" in words else 0, 7))
        return [day for day in days if day >= today]
    for name, (month, number) in _HOLIDAYS.items():
        if name in words:
            return [_in_some_year(month, number, today)]
    offsets = (("after", 2), ("tom", 1), ("2 mor", 1), ("yesterday", -1))
    return [today + timedelta(next((days for cue, days in offsets if cue in words), 0))]


def _weekday(words: str) -> int | None:
    found = re.search(rf"\b{_WEEKDAY}\b", words)
    return [name[:3] for name in WEEKDAYS].index(found.group()[:3]) if found else None


def _calendar_day(words: str, today: date) -> date:
    numbers = [int(number) for number in re.findall(r"\d+", words)]
    if name := re.search(rf"\b{_MONTH}(?!\S)", words):
        numbers.insert(0, [month[:3] for month in MONTHS].index(name.group()[:3]) + 1)
    elif len(numbers) == 1:
        return _in_some_month(numbers[0], words, today)
    elif numbers[0] > 999:
        numbers = [*numbers[1:], numbers[0]]
    elif numbers[0] > 12:
        numbers[:2] = numbers[1], numbers[0]
    month, day, *year = numbers
    return date(2000 + year[0] % 100, month, day) if year else _in_some_year(month, day, today)


def _in_some_year(month: int, day: int, today: date) -> date:
    """A day just gone stays in the past, so that the reply can say so."""
    years = (today.year - 1, today.year, today.year + 1)
    year = next(year for year in years if date(year, month, 1) + timedelta(day - 1) >= today - _RECENT)
    return date(year, month, day)


def _in_some_month(day: int, words: str, today: date) -> date:
    later = "next month" in words or (day < today.day and "this month" not in words)
    year, month = divmod(today.year * 12 + today.month - 1 + later, 12)
    return date(year, month + 1, day)
