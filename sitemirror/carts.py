"""What a visitor has chosen and not yet bought."""

import datetime as dt
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from email_validator import EmailNotValidError, validate_email

from sitemirror.selling import Detail, Kind, Offer

MOST_CARTS = 2  # of one visitor; one more gives the oldest back
LONGEST_DETAIL = 254


class Contact(NamedTuple):
    name: str = ""
    email: str = ""
    phone: str = ""

    def is_valid(self, detail: Detail) -> bool:
        value = getattr(self, detail)
        if len(value) > LONGEST_DETAIL or not value.isprintable():
            return False
        if detail == "name":
            return any(letter.isalpha() for letter in value)
        if detail == "phone":  # the site knows no country, so only the shape is checked
            return bool(re.fullmatch(r"\+?(?:[ ()./-]{0,2}[0-9]){7,15}", value))
        try:
            return bool(validate_email(value, check_deliverability=False, test_environment=True))
        except EmailNotValidError:
            return False


NOBODY = Contact()


def tidied(text: str) -> str:
    """A detail as it is stored, valid or not: on one line, without control characters."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


class Line(NamedTuple):
    kind: Kind
    name: str
    tickets: int
    price: Decimal


class Bill(NamedTuple):
    lines: tuple[Line, ...]
    seats: tuple[str, ...] = ()
    fees: Decimal = Decimal(0)

    @property
    def subtotal(self) -> Decimal:
        return sum((line.price * line.tickets for line in self.lines), Decimal(0))

    @property
    def total(self) -> Decimal:
        return self.subtotal + self.fees

    def digest(self, currency: str) -> str:
        """The purchase form carries it, so that only what was shown is sold."""
        lines = [f"{line.tickets} {line.kind} {line.price:.2f}" for line in self.lines]
        return hashlib.sha256(f"{lines} {self.seats} {self.fees:.2f} {currency}".encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Cart:
    """A visitor has one for each showing. It holds its seats until it expires."""

    visitor: str
    showing: str
    key: str  # the idempotency key of its purchase; empty until it is stored
    expires: dt.datetime
    counts: Mapping[Kind, int] = field(default_factory=dict)
    seats: tuple[str, ...] = ()
    contact: Contact = NOBODY
    accepted: bool = False  # the terms

    @property
    def tickets(self) -> int:
        return sum(self.counts.values())

    @property
    def held(self) -> int:
        return max(self.tickets, len(self.seats))

    def bill(self, offer: Offer) -> Bill:
        lines = [
            Line(type.kind, type.name, self.counts[type.kind], price)
            for type, price in offer.prices.items()
            if self.counts.get(type.kind)
        ]
        return Bill(tuple(lines), self.seats, offer.fees(self.tickets))
