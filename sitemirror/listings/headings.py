"""Reads what a title, a heading or a worksheet's name says about the rows below it."""

import calendar
import re
from collections.abc import Collection

from sitemirror.listings.cells import is_screen
from sitemirror.listings.columns import meanings
from sitemirror.listings.prices import sign_in
from sitemirror.listings.result import Given
from sitemirror.listings.spans import MONTH, WEEKDAY, is_day, month_number, span_of, tidy
from sitemirror.listings.times import MARKS

LABELLED = ("theatre", "city", "address", "postcode", "screen", "currency")
FOOTNOTE = re.compile(
    rf"(?s)([{MARKS}]+|\(\w{{1,3}}\)|\w{{1,3}}(?= ?=)|(?i:notes?\b:?|n\.?b\.?:? |key:))[ =:–-]*(.*)"
)
NOT_THE_PROGRAMME = re.compile(
    r"\b(?:updated|printed|exported|created|generated|issued|revised|version|as (?:of|at))\b"
)
INTRODUCTION = re.compile(
    r"(?:(?:films?|programme|program|listings|showtimes|times|schedule|for|date|week(?: \d+)?)\b\W*)*"
)
NO_PLACE = re.compile(
    r"(?i)(?:sheet|table|tabelle|feuil|hoja|week|wk|page) ?\d*|listings|programme|program|films|movies|events"
)
MOST_WORDS = 20


def read_heading(text: str, is_title: bool) -> dict[str, str]:
    """By column. A title, which stands above the header, may have its date anywhere in it."""
    label, _, value = (part.strip() for part in text.partition(":"))
    for column in meanings(label).keys() & LABELLED if value else ():
        return {column: value}
    if is_screen(text):
        return {"screen": text}
    written = tidy(text[:200])
    said = (
        {"sign": sign} if re.search(r"\b(?:prices?|tickets?)\b", written) and (sign := sign_in(text)) else {}
    )
    if (FOOTNOTE.match(text) and not is_day(text)) or NOT_THE_PROGRAMME.search(written):
        return said
    if date := _date_in(written, is_title):
        span = span_of(date)
        return (
            said | {"date": date} | ({"period": date} if span and span.runs and not span.is_one_day else {})
        )
    if month := re.search(rf"\b({MONTH})\.? (20\d\d)\b", written):
        last = calendar.monthrange(int(month[2]), month_number(month[1]))[1]
        return said | {"period": f"1-{last} {month[0]}"}
    return said


def read_sheet_name(name: str) -> dict[str, str]:
    """A sheet's name cannot have a slash, so 12/03 is written otherwise."""
    if short := re.fullmatch(r"(\d\d?)([-._ ])(\d\d)", name.strip()):
        return {"date": name if short[2] == "." else f"{short[1]}/{short[3]}"}
    return read_heading(name, is_title=True)


def mentions_a_day(text: str) -> bool:
    return bool(
        re.search(rf"\d ?{MONTH}|\b{MONTH} \d|\d[/-]\d\d?[/-]\d|\b{WEEKDAY}(?<=day)", tidy(text[:200]))
    )


def places_named(name: str, names: Collection[str], missing: Collection[str], given: Given) -> dict[str, str]:
    """The theatre or the city that one worksheet among several is named after, where no column says."""
    if len(names) < 2 or NO_PLACE.fullmatch(name.strip()) or read_sheet_name(name):
        return {}
    known = {one.casefold().strip() for one in names}
    stand_ins = {"theatre": given.theatre, "city": given.city}
    open = [
        column
        for column, value in stand_ins.items()
        if column in missing and (not value or value.casefold() in known)
    ]
    both = re.fullmatch(r"(.+?)(?:, | [-–] | \()(.+?)\)?", name)
    if both and len(open) == 2:
        return {"theatre": both[1], "city": both[2]}
    return dict.fromkeys(open[:1], name)


def _date_in(written: str, anywhere: bool) -> str:
    """The longest run of words that is one."""
    words = re.findall(r"[^\s()|:]+", written)[:MOST_WORDS]
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            date, before = " ".join(words[start : start + length]).strip(" ,-"), " ".join(words[:start])
            if not (anywhere or INTRODUCTION.fullmatch(before)) or not is_day(date):
                continue
            # A weekday alone counts only where nothing else is said: "Friday night special" is no day.
            rest = " ".join([*words[:start], *words[start + length :]])
            if re.search(r"\d", date) or (re.match(WEEKDAY, date) and INTRODUCTION.fullmatch(rest)):
                return date
    return ""
