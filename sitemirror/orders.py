"""An order, as the site keeps it."""

import datetime as dt
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sitemirror.carts import NOBODY, Bill, Contact
from sitemirror.money import DOLLARS, digits
from sitemirror.selling import ORDINARY


@dataclass(frozen=True, slots=True)
class Order:
    """It holds its own copy of the showing, so it reads the same after the listings change."""

    code: str  # short, to quote at the box office
    token: str  # secret, in the order page's address
    key: str  # the checkout's idempotency key
    showing: str
    movie: str
    theatre: str
    city: str
    day: dt.date
    time: dt.time
    format: str
    screen: str
    tickets: int
    price: Decimal  # of an ordinary ticket
    currency: str
    placed: dt.datetime
    starts: dt.datetime
    cancelled: bool = False
    bill: Bill | None = None  # of one that came from a cart
    contact: Contact = NOBODY

    @property
    def total(self) -> Decimal:
        return self.bill.total if self.bill else self.price * self.tickets

    @property
    def seats(self) -> tuple[str, ...]:
        return self.bill.seats if self.bill else ()

    def as_json(self) -> dict[str, Any]:
        bill = self.bill or Bill(())
        mixed = any(line.kind != ORDINARY for line in bill.lines)
        optional = {
            "currency": self.currency != DOLLARS and self.currency,
            "types": mixed and {line.name: line.tickets for line in bill.lines},
            "seats": list(bill.seats),
            "fees": bill.fees and digits(bill.fees, self.currency),
            **self.contact._asdict(),
            "cancelled": self.cancelled,
        }
        return {
            "code": self.code,
            "movie": self.movie,
            "theatre": self.theatre,
            "city": self.city,
            "date": self.day.isoformat(),
            "time": f"{self.time:%H:%M}",
            "format": self.format,
            "tickets": self.tickets,
            "total": digits(self.total, self.currency),
            **{name: value for name, value in optional.items() if value},
        }
