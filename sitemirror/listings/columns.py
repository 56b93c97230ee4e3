"""The columns of a listings file, and the other names that they go by."""

import re
from collections.abc import Sequence

from sitemirror.catalogue import fold

REQUIRED = ("movie", "theatre", "city", "date", "time")
OTHER_NAMES = {
    "movie": ("film", "title", "movie title", "film title", "movie name"),
    "theatre": ("theater", "cinema", "venue", "theatre name", "theater name", "cinema name"),
    "city": ("town",),
    "date": ("day", "show date"),
    "time": ("showtime", "show time", "start", "start time", "starts"),
    "format": (),
    "price": ("ticket price", "adult price"),
    "child price": (),
    "senior price": (),
    "student price": (),
    "currency": (),
    "screen": (),
    "access": (),
    "postcode": (),
    "seats": ("capacity",),
    "genre": (),
    "rating": ("certificate", "age rating"),
    "runtime": ("run time", "running time", "duration", "length"),
    "director": (),
    "cast": ("starring",),
    "released": ("year", "release year", "release date"),
    "score": (),
    "synopsis": ("plot", "description"),
    "address": (),
    "timezone": ("time zone",),
}
MEANINGS = {other: column for column, others in OTHER_NAMES.items() for other in (column, *others)}
LONGEST_NAME = 100


def columns_in(row: Sequence[str]) -> dict[str, list[int]]:
    """Where a header row has each column. Other names count only where its own is absent."""
    names = [fold(re.sub(r"\(.*?\)|\[.*?]", "", cell[:LONGEST_NAME])) for cell in row]
    found: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        column = MEANINGS.get(name)
        if column and (name == column or column not in names):
            found.setdefault(column, []).append(index)
    return found


def required_in(row: Sequence[str]) -> int:
    return len(columns_in(row).keys() & REQUIRED)
