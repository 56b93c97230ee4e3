"""Listings as a cinema's spreadsheet saves them: a list or a grid, in CSV, xlsx, xls or ods."""

from pathlib import Path
from typing import IO

from sitemirror.listings.example import template
from sitemirror.listings.faults import MOST_BYTES, Fault, ListingsError, Report, refusal
from sitemirror.listings.reader import Reader
from sitemirror.listings.result import ACCESS, Given, Listing, Listings
from sitemirror.listings.sheets import Sheet, text_sheet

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

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how they start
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
    report = Report()
    return Reader(given or Given(), report).read(_sheets(data, report))


def _sheets(data: bytes, report: Report) -> list[Sheet]:
    """The content tells the format; the file's name plays no part."""
    if not data.startswith(WORKBOOKS):
        return [text_sheet(data, report)]
    from sitemirror.listings.workbooks import worksheets  # slow to import, and most files are CSV

    return worksheets(data)
