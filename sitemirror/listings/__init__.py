"""Listings as a cinema's spreadsheet saves them: one row a showing, in CSV or xlsx."""

from pathlib import Path
from typing import IO

from sitemirror.listings.blank import template
from sitemirror.listings.faults import MOST_BYTES, Fault, ListingsError, refusal
from sitemirror.listings.reader import Reader
from sitemirror.listings.result import ACCESS, Given, Listing, Listings
from sitemirror.listings.sheets import sheets_in

__all__ = [
    "ACCESS",
    "MOST_BYTES",
    "TOO_LARGE",
    "Fault",
    "Given",
    "Listing",
    "Listings",
    "ListingsError",
    "read_listings",
    "read_stream",
    "template",
]

TOO_LARGE = f"The file is larger than {MOST_BYTES // 2**20} MB."


def read_listings(path: Path, given: Given | None = None) -> Listings:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise refusal(TOO_LARGE)
        with path.open("rb") as file:
            return read_stream(file, given)
    except OSError as error:
        raise refusal(f"Cannot read {path}: {error.strerror}.") from error


def read_stream(file: IO[bytes], given: Given | None = None) -> Listings:
    data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise refusal(TOO_LARGE)
    if not data or data.isspace():
        raise refusal("The file is empty.")
    return Reader(given or Given()).read(sheets_in(data))
