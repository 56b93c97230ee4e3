"""Reads names and numbers as people and spreadsheets write them."""

import re
import unicodedata
from decimal import Decimal
from functools import cache
from zoneinfo import available_timezones

from sitemirror.catalogue import STANDARD, fold
from sitemirror.listings.faults import CellError
from sitemirror.listings.result import ACCESS

DEFAULT_SEATS = 100
MOST_SEATS = 1_000_000
LONGEST_RUNTIME = 6_000
LONGEST_NAME = 200
LONGEST_TEXT = 4_000
LONGEST_FORMAT = 40
LONGEST_NUMBER = 60

UNKNOWN = frozenset({"", "-", "–", "—", "?", "n/a", "na", "tba", "tbc", "tbd", "null", "nan"})
STANDARD_NAMES = frozenset({"", STANDARD, "2d", "regular", "digital", "normal", "standard 2d", "digital 2d"})
NO_ACCESS = frozenset({"", "none", "no", "n", "a", "na"})
ACCESS_NAMES = {
    **dict.fromkeys(
        ("wheelchair", "wheelchairs", "wheelchair access", "wheelchair accessible", "wa"), ACCESS[0]
    ),
    **dict.fromkeys(("captions", "captioned", "closed captions", "open captions", "cc", "oc"), ACCESS[1]),
    **dict.fromkeys(("subtitles", "subtitled", "subs", "st", "hoh", "sdh"), ACCESS[1]),
    **dict.fromkeys(("audio description", "audio described", "ad"), ACCESS[2]),
}
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|ERROR!|#{2,})")
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\ufeff]")
FULL_WIDTH = {
    code: code - 0xFEE0 for code in (*range(0xFF10, 0xFF1A), *range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B))
}


def text(cell: str, longest: int = LONGEST_TEXT) -> str:
    cleaned = " ".join(
        unicodedata.normalize("NFC", INVISIBLE.sub("", cell.replace("_x000D_", " ")))
        .translate(FULL_WIDTH)
        .split()
    )
    if len(cleaned) > longest:
        raise CellError(f"is longer than {longest:,} characters")
    if SPREADSHEET_ERROR.fullmatch(cleaned):
        raise CellError("is a spreadsheet error")
    return cleaned


def plain(cell: str) -> str:
    """For a cell that holds no name: lower case, with ordinary digits and spaces."""
    return unicodedata.normalize("NFKC", text(cell, LONGEST_NUMBER)).lower()


def name(cell: str) -> str:
    if cleaned := text(cell, LONGEST_NAME):
        return cleaned
    raise CellError("is empty")


def format(cell: str) -> str:
    cleaned = re.sub(r"\b([234])[ -]d\b", r"\1d", text(cell, LONGEST_FORMAT).lower().strip(".®™ "))
    return STANDARD if fold(cleaned) in STANDARD_NAMES else cleaned


def is_screen(cell: str) -> bool:
    return bool(
        re.fullmatch(r"(?i)(?:screen|auditorium) ?(?:\d+|\b[a-z]|one|two|three|four|five)", cell.strip())
    )


def screen(cell: str) -> str:
    written = re.sub(
        r"(?i)^(?:screen|scr\.?|auditorium|aud\.?) ?#?(?=\d|\b\w$)", "", text(cell, LONGEST_FORMAT)
    )
    return "" if written.lower() in UNKNOWN else re.sub(r"^0*(\d+?)(?:\.0+)?$", r"\1", written)


def access(cell: str) -> tuple[str, ...]:
    named = {fold(part) for part in re.split(r"[,;/|+&]| and ", text(cell, LONGEST_NAME))} - NO_ACCESS
    if named - ACCESS_NAMES.keys():
        raise CellError(f"is not among these: {', '.join(ACCESS)}")
    return tuple(one for one in ACCESS if one in map(ACCESS_NAMES.get, named))


def seats(cell: str) -> int:
    written = plain(cell)
    if written == "sold out":
        return 0
    return _whole(re.sub(" ?seats?$", "", written), MOST_SEATS) if written else DEFAULT_SEATS


def runtime(cell: str) -> int:
    written = plain(cell)
    if written in UNKNOWN:
        return 0
    minutes = r" ?(?:minutes?|mins?\.?|m|')"
    clock = re.fullmatch(r"(\d\d?):([0-5]\d)(?::00)?", written)
    if parts := clock or re.fullmatch(rf"(\d\d?) ?(?:hours?|hrs?|h)(?: ?(\d\d?)(?:{minutes})?)?", written):
        return int(parts[1]) * 60 + int(parts[2] or 0)
    return _whole(re.sub(f"{minutes}$", "", written), LONGEST_RUNTIME)


def score(cell: str) -> str:
    """Any text, but a bare number is spelled one way."""
    written = text(cell, LONGEST_NAME)
    try:
        return f"{float(number(plain(written), '')):.10g}"
    except CellError:
        return "" if written.lower() in UNKNOWN else written


def released(cell: str) -> str:
    """Any text, but a year is spelled one way."""
    written = text(cell, LONGEST_NAME)
    try:
        return str(_whole(plain(written), 9999))
    except CellError:
        return "" if written.lower() in UNKNOWN else written


def timezone(cell: str) -> str:
    written = plain(cell).replace(" ", "_")
    if written and written not in _timezones():
        raise CellError("is not an IANA time zone, such as America/New_York")
    return _timezones().get(written, "")


@cache
def _timezones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones()}


def _whole(written: str, most: int) -> int:
    thousands = re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}", written)
    value = number(written.replace(thousands[1], "") if thousands else written, "120")
    if value > most:
        raise CellError(f"is above {most:,}")
    if value != int(value):
        raise CellError("is not a whole number")
    return int(value)


def number(written: str, example: str) -> Decimal:
    if grouped := re.fullmatch(r"[1-9]\d{0,2}([ '’.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?", written):
        written = written.replace(grouped[1], "")
    if re.fullmatch(r"\+?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d\d?)?", written, re.ASCII):
        return Decimal(written.replace(",", "."))
    raise CellError("is negative" if re.match(r"[-−]\W?\d", written) else f"is not a number like {example}")
