"""Reads what is written beside a time: "19:30 (3D)", "2pm AD", "20:00 (not Mon)" or "11:00*"."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sitemirror.catalogue import fold
from sitemirror.listings.cells import ACCESS_NAMES
from sitemirror.listings.faults import CellError, quoted
from sitemirror.listings.prices import sign_in
from sitemirror.listings.spans import EVERY_DAY, weekdays_in
from sitemirror.listings.times import MARKS, NOT_A_TIME

ACCESS_WORDS = "|".join(sorted(ACCESS_NAMES, key=len, reverse=True))
PHRASES = re.compile(
    r"\b(?:(?P<format>imax(?: 3d)?|[23]d|4dx|(?:35|70) ?mm|dolby(?: atmos| cinema)?|screenx)"
    rf"|(?P<access>{ACCESS_WORDS})|(?:screen|scr) ?(?P<screen>\d+|[a-z])|(?P<seats>sold out)"
    r"|(?P<cancelled>cancell?ed|postponed)|(?P<late>next day)"
    r"|screenings?|showings?|performances?|with|in|and)\b"
)


class Notes(NamedTuple):
    cells: Mapping[str, str]  # that stand in for the row's own
    weekdays: frozenset[int]
    cancelled: bool
    next_day: bool
    warnings: list[str]


def read_notes(notes: Iterable[str], footnotes: Mapping[str, str]) -> Notes:
    """`footnotes` gives the meaning of a mark, such as "*"."""
    found: dict[str, str] = {}
    weekdays, warnings = EVERY_DAY, []
    for note in notes:
        bare = note.strip("()[] ")
        meaning = footnotes.get(bare, bare).replace("+1", "next day")
        if bare and (days := weekdays_in(meaning)):
            weekdays &= days
        elif sign_in(meaning) and re.fullmatch(r"\W?[\d.,]+ ?\W?", meaning):
            found["price"] = meaning
        elif fold(meaning) and not PHRASES.sub("", fold(meaning)).strip():
            for phrase in PHRASES.finditer(fold(meaning)):
                if (kind := phrase.lastgroup) == "access" and kind in found:
                    found[kind] += f", {phrase[kind]}"
                elif kind:
                    found[kind] = phrase[kind]
        elif note[0] in f"([{MARKS}" or re.fullmatch("(?!to)[a-z]{1,2}", note):
            warnings.append(f"The note {quoted(meaning)} beside a time is not used.")
        else:
            raise CellError(f"{NOT_A_TIME}. Put a note such as {quoted(note)} in brackets")
    cancelled, late = (bool(found.pop(kind, "")) for kind in ("cancelled", "late"))
    return Notes(found, weekdays, cancelled, late, warnings)
