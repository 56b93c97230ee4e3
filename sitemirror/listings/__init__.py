"""Listings as a cinema's spreadsheet saves them: one row a showing, in CSV or xlsx."""

from pathlib import Path
from typing import IO

from sitemirror.listings.faults import MOST_BYTES, Fault, ListingsError, refusal
from sitemirror.listings.reader import Listings, Reader
from sitemirror.listings.sheets import sheets_in

__all__ = ["MOST_BYTES", "TOO_LARGE", "Fault", "Listings", "ListingsError", "read_listings", "read_stream"]

TOO_LARGE = f"The file is larger than {MOST_BYTES // 2**20} MB."


def read_listings(path: Path) -> Listings:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise refusal(TOO_LARGE)
        with path.open("rb") as file:
            return read_stream(file)
    except OSError as error:
        raise refusal(f"Cannot read {path}: {error.strerror}.") from error


def read_stream(file: IO[bytes]) -> Listings:
    data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise refusal(TOO_LARGE)
    if not data or data.isspace():
        raise refusal("The file is empty.")
    return Reader().read(sheets_in(data))
