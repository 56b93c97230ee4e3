"""Dates, times, amounts and codes as web pages write them."""

import re
from collections.abc import Collection, Iterator
from datetime import date, timedelta
from functools import cache, lru_cache
from itertools import pairwise

from babel.dates import get_day_names, get_month_names

from policy.schema.money import Money

ANY_DAY = date(2030, 1, 1)  # as "today", to ask only whether a text is a date
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?<![\d:])(\d{1,2})(?:st|nd|rd|th)?(?!:?\d|\s?[ap]\.?m\b)"
_YEAR = r"(?:[ ,./-]+(?:of )?(20\d\d)\b)?"
_ISO = re.compile(r"(?<!\d)(20\d\d)[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_MONTH_FIRST = re.compile(rf"\b{_MONTH}[ .·-]*(?:the )?{_DAY}\b{_YEAR}")
_DAY_FIRST = re.compile(rf"{_DAY}[ .,/·-]*(?:of )?{_MONTH}\b{_YEAR}")
_NUMERIC = re.compile(
    r"(?<![\d.:$£€])(\d\d?)(?:[/-](\d\d?)(?:[/-]((?:20)?\d\d))?|\.(\d\d?)\.((?:20)?\d\d)?)(?!:?\d)"
)
_WEEKDAY = re.compile(r"\b(mon|tues?|wed(?:nes)?|weds|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b")
_WEEKDAY_AND_DAY = re.compile(rf"{_WEEKDAY.pattern}[ ,.]*(?:the )?{_DAY}(?:\b|\.(?!\d))")
_DATE_WORDS = re.compile(
    rf"(?:(?:{_WEEKDAY.pattern}|{_MONTH}|today|tomorrow|20\d\d|\d\d?(?:st|nd|rd|th)?|of)\b[ ,./-]*){{1,7}}"
)
_SPELLED_DATE = re.compile(
    rf"(?i)(?:\bon )?(?:{_WEEKDAY.pattern}[ ,.]*)?"
    rf"(?:{_ISO.pattern}|{_DAY_FIRST.pattern}|{_MONTH_FIRST.pattern}|\b\d\d?/\d\d?(?:/\d{{2,4}})?\b)"
)
_RELATIVE = re.compile(r"\b(today|tonight|tomorrow)\b")
_MERIDIEM_TIME = re.compile(r"(?<![\d:.$£€])(\d\d?)(?:[:.](\d\d)(?::00)?)?\s?([ap])(?:\.?m\b\.?|\b)")
_COLON_TIME = re.compile(r"(?<![\d:])(\d\d?)[:h](\d\d)(?::00)?(?!\d|\s?m\b|\s?min)")
_DOTTED_TIME = re.compile(r"(?<![\d.$£€])(\d\d?)\.(\d\d)(?![\d.])")
_CLOCK = re.compile(
    r"(?<![\d$£€+])(?<!\d[:.])(?P<hour>[0-9][0-9]?)(?:(?P<mark>[:.h])(?P<minute>[0-9][0-9])(?::00)?)?"
    r"(?:\s?(?P<half>[ap])(?:\.?\s?m\b\.?|(?<=:\d\d[ap])\b|(?<=:\d\d p)\b)"
    r"|(?!\d|\.\d|\s?(?:m\b|min|€|%|/\s?10\b)))"
)
_DOTTED_DAY = re.compile(r"\d\d?\.(0[1-9]|1[0-2])\.\s?[-–),]")  # "23.11. - 29.11.)"
_TO = re.compile(r"\s*(?:h|hrs|uhr)?[\s·]*(?:[-–—~→]|to|till?|until|bis|à)[\s·]*")
_AND = re.compile(r"(?:[\s,;·•|/&*()\[\]–—-]|\(\w{1,5}\)|\b(?:and|or|y|und|et|h|uhr)\b)+")
_HALF_A_DAY = 12 * 60
_EARLIEST = 9 * 60  # no cinema opens at 7:15 in the morning
_LANGUAGES = ("es", "fr", "de", "it", "pt", "nl")
_ENGLISH_TOO = ("out", "set", "mars", "sept")
_AMOUNT = r"(\d{1,3}(?:,\d{3})+(?:\.\d\d)?|\d+(?:[.,]\d\d)?)"
_MARKED_AMOUNT = re.compile(rf"([$£€]|\b(?:usd|gbp|eur))\s?{_AMOUNT}(?!\d)|{_AMOUNT}\s?(€|usd|gbp|eur)")
_TOKEN = re.compile(r"(?<![\w$£€.,:])[A-Za-z\d]+(?:[-_/][A-Za-z\d]+)*(?![\w]|[.,:]\d)")
_CODE_CAPTION = re.compile(
    r"(?i)(?:\b(?:code|ref|reference|number|no|id|order|booking|confirmation|reservation|quote)\b\.?|#)"
    r"(?:\s+is)?[\s:#,–—-]*$"
)
_NO_CODE = re.compile(
    r"(?i)order|booking|booked|reference|number|confirm(?:ation|ed)?|tickets?|thanks?|success|reserv(?:ation|ed)"
    r"|complete|enjoy|total|imax|\d+(?:st|nd|rd|th|[ap]m|mm|dx?)|pg-13|\d{4}-\d\d-\d\d|\d\d?[/-]\d\d?[/-]\d{2,4}"
)
FAILURE = re.compile(
    r"(?i)\b(sorry|error|failed|declined|expired|could ?n.t|wrong|no longer|unable"
    r"|not (?:be|been|placed|booked|completed|confirmed|enough|available|found))\b"
)
_COUNT_WORDS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_LONGEST_VALUE = 300
_LONGEST_CAPTION = 20
_NO_START = re.compile(
    r"(?i)\b(?:end(?:s|ing)?|finish(?:es)?|until|till?|doors?|opens?|closes?|admission|entry|out by|before"
    r"|after|run(?:ning)? ?time|duration|length|(?:pre-?|on )?sales?)"
    r"(?: (?:at|by|from|time|approx\w*|around|opens?|starts?))*\W*$"
)


@cache
def _english_words() -> dict[str, str]:
    words = {"hoy": "today", "heute": "today", "mañana": "tomorrow", "de": "of"}
    for language in _LANGUAGES:
        words |= {name.lower(): WEEKDAYS[day] for day, name in get_day_names(locale=language).items()}
        for width in ("wide", "abbreviated"):
            names = get_month_names(width, locale=language)
            words |= {name.lower().rstrip("."): MONTHS[month - 1] for month, name in names.items()}
    return {word: english for word, english in words.items() if word not in _ENGLISH_TOO}


def _in_english(text: str) -> str:
    words = _english_words()
    return re.sub(r"[^\W\d]+", lambda word: words.get(word[0], word[0]), text)


def _real_dates(month: int, day: int, year: str | None, today: date) -> Iterator[date]:
    years = [2000 + int(year) % 100] if year else [today.year - 1, today.year, today.year + 1]
    for each in years:
        try:
            yield date(each, month, day)
        except ValueError:
            continue


def _readings(text: str, today: date) -> Iterator[list[date]]:
    """For each date in the text, every day that it might mean; the fullest spellings come first."""
    for year, month, day in _ISO.findall(text):
        yield list(_real_dates(int(month), int(day), year, today))
    named = [(m.start(), m[1], m[2], m[3]) for m in _MONTH_FIRST.finditer(text)]
    named += [(m.start(), m[2], m[1], m[3]) for m in _DAY_FIRST.finditer(text)]
    # In "Studio 7 March 5" both patterns match. Listings run near today, so that decides.
    spelled = [list(_real_dates(MONTHS.index(m[:3]) + 1, int(d), y, today)) for _, m, d, y in sorted(named)]
    if spelled:
        yield [day for days in spelled for day in days]
    for first, slashed, year, dotted, dotted_year in _NUMERIC.findall(_ISO.sub(" ", text)):
        one, other = int(first), int(slashed or dotted)
        year = year or dotted_year
        yield [*_real_dates(one, other, year, today), *_real_dates(other, one, year, today)]
    if relative := _RELATIVE.search(text):
        yield [today + timedelta(relative[1] == "tomorrow")]
    if numbered := _WEEKDAY_AND_DAY.search(text):
        yield [day for ahead in range(-1, 92) if (day := today + timedelta(ahead)).day == int(numbered[2])]
    elif _WEEKDAY.search(text):
        yield [today + timedelta(ahead) for ahead in range(7)]


@lru_cache(maxsize=8192)
def date_in(text: str, today: date) -> str:
    """The ISO date that the text names, or "". 3/4 is read by its weekday, else as the nearer one."""
    text = _in_english(text[:_LONGEST_VALUE].lower())
    weekdays = {WEEKDAYS.index(name[:3]) for name in _WEEKDAY.findall(text)}

    def unlikeliness(day: date) -> tuple[bool, int]:
        ahead = (day - today).days
        return bool(weekdays) and day.weekday() not in weekdays, ahead if ahead >= -1 else 300 - ahead

    return next((min(days, key=unlikeliness).isoformat() for days in _readings(text, today) if days), "")


def _clocks(text: str, prices: Collection[str]) -> list[re.Match[str]]:
    """ "12.50" is a price where it has a currency, and likely one where the text also has a plainer time."""
    found = [
        each
        for each in _CLOCK.finditer(text)
        if (each["minute"] or each["half"]) and int(each["minute"] or 0) < 60
        if (1 <= int(each["hour"]) <= 12 if each["half"] else int(each["hour"]) < 24)
        if not (_DOTTED_DAY.match(text, each.start()) or each[0] in prices)
    ]
    is_a_span = len(found) == 2 and _TO.fullmatch(text[found[0].end() : found[1].start()])
    return found if is_a_span else [each for each in found if each["half"] or each["mark"] != "."] or found


@lru_cache(maxsize=8192)
def times_in(text: str) -> tuple[str, ...]:
    """The starts that the text gives, as HH:MM: a run of them, or its first time that is no end."""
    prices = [each.figure for each in amounts_in(text) if each.currency] if "." in text else []
    text = text[:_LONGEST_VALUE].lower()
    clocks = _clocks(text, prices)
    if not clocks:
        word = re.search(r"\b(noon|midday|midnight)\b", text)
        return () if not word else ("00:00",) if word[1] == "midnight" else ("12:00",)
    gaps = [
        text[before.end() if before else 0 : each.start()]
        for before, each in pairwise([None, *clocks])
        if each
    ]
    first = next((at for at, gap in enumerate(gaps) if not _NO_START.search(gap)), 0)
    is_a_span = [bool(_TO.fullmatch(gap)) for gap in gaps[first + 1 : first + 3]] in ([True], [True, False])
    starts = [_minutes(clocks[first])]
    if is_a_span:
        end = clocks[first + 1]
        if end["half"] and not clocks[first]["half"]:  # "9:30-11pm"
            starts[0] = (_minutes(end) - (_minutes(end) - starts[0]) % _HALF_A_DAY) % (2 * _HALF_A_DAY)
    else:
        for each, gap in zip(clocks[first + 1 :], gaps[first + 1 :], strict=True):
            if not _AND.fullmatch(gap):
                break
            is_evening = not each["half"] and _EARLIEST <= _minutes(each) < min(starts[-1], _HALF_A_DAY)
            starts.append(_minutes(each) + _HALF_A_DAY * is_evening)
    return tuple(f"{start // 60:02}:{start % 60:02}" for start in starts)


def _minutes(clock: re.Match[str]) -> int:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    elif len(clock["hour"]) == 1 and 0 < hour * 60 < _EARLIEST:
        hour += 12
    return hour * 60 + int(clock["minute"] or 0)


def time_in(text: str) -> str:
    return next(iter(times_in(text)), "")


@lru_cache(maxsize=8192)
def amounts_in(text: str) -> tuple[Money, ...]:
    return Money.find(text[:_LONGEST_VALUE])


def is_only_a_date(text: str) -> bool:
    """Whether it holds nothing but a date, or a part of one such as "Fri" or "12"."""
    return len(text) < 40 and bool(_DATE_WORDS.fullmatch(_in_english(text.lower())))


def without_date(text: str) -> str:
    """The text with a dot in place of each date that has a number."""
    return _SPELLED_DATE.sub(" · ", text)


def is_no_start(text: str, caption: str) -> bool:
    """Whether the text's first time is called an end or the like, there or by the caption before it."""
    if not any(map(str.isdigit, caption)) and len(caption) < _LONGEST_CAPTION:
        text = f"{caption} {text}" if text[:1].isdigit() else text
    before = re.split(r"\d{1,2}[:.]\d\d" if re.search(r"\d[:.]\d\d", text) else r"\d", text, maxsplit=1)[0]
    return bool(_NO_START.search(before))


def numbers_in(text: str) -> list[int]:
    """Whole numbers that are no part of a time, an amount or a numeric date."""
    pattern = r"(?<![\d$£€])(?<!\d[.,:/-])\d{1,4}(?!\d|[.,:/-]\d|\s?[ap]\.?m\b)"
    return [int(number) for number in re.findall(pattern, text[:_LONGEST_VALUE].lower())]


def count_in(text: str) -> int | None:
    """The count that a control offers: "3", "3 seats ($27)" or "Three"."""
    word = next(iter(text.lower().split()), "")
    return _COUNT_WORDS.index(word) if word in _COUNT_WORDS else next(iter(numbers_in(text)), None)


def tickets_in(text: str) -> int | None:
    """The number of tickets in a line of a summary, which may hold other numbers too."""
    things = (
        r"(?:tickets?|seats?|adults?|admissions?|admits?|guests?|people|places?|pass(?:es)?|qty|quantity)"
    )
    patterns = (
        rf"(?<![\d.,:$£€])(\d{{1,3}})\s*(?:[x×@](?![a-z])|(?:standard |general |adult )?{things}\b)",
        rf"(?:\b{things}\W{{0,3}}|(?<![a-z])[x×]\s?)(\d{{1,3}})(?![\d:]|[.,]\d)",
    )
    for pattern in patterns:
        if found := re.search(pattern, text[:_LONGEST_VALUE].lower()):
            return int(found[1])
    numbers = numbers_in(text)
    return numbers[0] if len(numbers) == 1 else None


def without_clock(text: str) -> str:
    """The text with a dot in place of each time of day and sum of money."""
    for pattern in (_MARKED_AMOUNT, _MERIDIEM_TIME, _COLON_TIME, _DOTTED_TIME):
        text = re.sub(pattern.pattern, " · ", text, flags=re.IGNORECASE)
    return text


def _codes(text: str) -> Iterator[tuple[bool, str]]:
    """Each token that could be a code, and whether a caption calls it one."""
    text = text[:_LONGEST_VALUE]
    for found in _TOKEN.finditer(text):
        token, captioned = found[0], bool(_CODE_CAPTION.search(text[: found.start()]))
        shaped = any(map(str.isdigit, token)) or (token.isupper() and len(token) >= 4)
        if (
            shaped
            and not _NO_CODE.fullmatch(token)
            and (len(token) >= 3 or captioned or token == text.lstrip("#"))
        ):
            yield captioned, token


def code_in(text: str) -> str:
    """The token that looks most like an order's code, or ""."""

    def likeliness(candidate: tuple[bool, str]) -> tuple[bool, bool, bool, int]:
        captioned, code = candidate
        return captioned and len(code) >= 3, not code.isalpha(), not code.isdigit(), len(code)

    return max(_codes(text), key=likeliness, default=(False, ""))[1]


def captioned_code_in(text: str) -> str:
    """A code that the text itself calls an order's or a booking's."""
    if not re.search(
        r"(?i)\b(order|booking|confirmation|reservation|ref|reference|your (code|number))\b", text
    ):
        return ""
    return next((code for captioned, code in _codes(text) if captioned and len(code) >= 4), "")
