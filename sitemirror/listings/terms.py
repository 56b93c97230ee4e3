"""Reads what a row says of its showings beside film, place and time: format, screen, seats and prices."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from sitemirror.listings import cells, prices
from sitemirror.listings.faults import CellError, Line, Report, quoted
from sitemirror.listings.prices import CONCESSIONS, Currencies, Price

READERS: Mapping[str, Callable[[str], Any]] = {
    "format": cells.format,
    "seats": cells.seats,
    "screen": cells.screen,
    **dict.fromkeys((*CONCESSIONS, "concession"), prices.concession),
    "access": cells.access,
    "currency": prices.currency,
}


class Terms(NamedTuple):
    """In the order of `Listing`."""

    format: str
    price: Decimal
    seats: int
    screen: str
    child_price: Decimal | None
    senior_price: Decimal | None
    student_price: Decimal | None
    access: tuple[str, ...]
    currencies: Currencies


def read_terms(line: Line, row: Mapping[str, str], report: Report) -> Terms | None:
    """Of the cells of `columns.TERMS`; None after a fault."""
    values: dict[str, Any] = {
        column: report.read(line, column, row[column], read) for column, read in READERS.items()
    }
    listed = report.read(line, "price", row["price"], lambda cell: prices.price_list(cell, row["kinds"]))
    if listed is None or None in values.values():
        return None
    if "unnamed" in listed:
        message = (
            f"The lower price in {quoted(row['price'])} is taken as that for children, seniors and students. "
            "If it is not, give each a column."
        )
        report.warn(line, message, kind="concession")
    currencies = values["currency"]
    for column, price in (*listed.items(), *((one, values[one]) for one in (*CONCESSIONS, "concession"))):
        try:
            currencies = prices.narrowed(currencies, price.currencies)
        except CellError as error:
            column = column if row.get(column, "").strip() else "price"
            report.fail(line, f"The {column} {quoted(row[column])} {error}.")
            return None
    if "price" not in listed:
        report.warn(line, f"A showing without a price costs {prices.DEFAULT_PRICE}.")
    if not row["seats"].strip():
        report.warn(line, f"A showing without a number of seats has {cells.DEFAULT_SEATS}.")
    general = [values["concession"], listed.get("concession"), listed.get("unnamed")]
    child, senior, student = (_first(values[one], listed.get(one), *general) for one in CONCESSIONS)
    full = _first(listed.get("price"))
    return Terms(
        values["format"],
        prices.DEFAULT_PRICE if full is None else full,
        values["seats"],
        values["screen"],
        child,
        senior,
        student,
        values["access"],
        currencies or prices.currencies_of(row["sign"]),
    )


def _first(*candidates: Price | None) -> Decimal | None:
    return next((price.amount for price in candidates if price and price.amount is not None), None)
