"""An order, as the site keeps it."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from sitemirror.carts import NOBODY, Bill, Contact
from sitemirror.catalogue import Showing
from sitemirror.money import DOLLARS, digits
from sitemirror.search import alike
from sitemirror.selling import ORDINARY


@dataclass(frozen=True, slots=True)
class Order:
    """It holds its own copy of the showing, which follows that showing when it moves."""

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
    removed: bool = False  # its showing left the listings
    was: Mapping[str, Any] | None = None  # its particulars when it was sold, once they have changed
    to_tell: bool = False  # of such a change, until staff tick it off
    paid: bool = False
    admitted: dt.datetime | None = None
    mail_due: dt.datetime | None = None
    mailed: dt.datetime | None = None

    @property
    def total(self) -> Decimal:
        return self.bill.total if self.bill else self.price * self.tickets

    @property
    def seats(self) -> tuple[str, ...]:
        return self.bill.seats if self.bill else ()

    @property
    def stands(self) -> bool:
        return not (self.cancelled or self.removed)

    @property
    def state(self) -> Literal["booked", "moved", "removed", "cancelled"]:
        if not self.stands:
            return "cancelled" if self.cancelled else "removed"
        return "moved" if self.was and self.differs_from(self.was) else "booked"

    @property
    def news_id(self) -> str:
        """Changes whenever there is something new to tell."""
        return f"{self.showing} {self.removed}"

    def particulars(self) -> dict[str, Any]:
        """What new listings can change."""
        named = {name: getattr(self, name) for name in ("movie", "theatre", "city", "format", "screen")}
        return named | {"date": self.day.isoformat(), "time": f"{self.time:%H:%M}", "seats": list(self.seats)}

    def differs_from(self, other: Mapping[str, Any]) -> bool:
        """Enough to tell its buyer: a new spelling is not."""
        own = self.particulars()
        return (
            any(own[name] != other[name] for name in ("date", "time", "format", "seats"))
            or any(
                own[name] != other[name] and not alike(own[name], other[name])
                for name in ("movie", "theatre")
            )
            or len({own["screen"], other["screen"]} - {""}) > 1
        )

    def at(self, showing: Showing, now: dt.datetime) -> "Order":
        return replace(
            self,
            showing=showing.id,
            movie=showing.film.title,
            theatre=showing.theatre.name,
            city=showing.theatre.city,
            day=showing.day,
            time=showing.time,
            format=showing.format,
            screen=showing.screen,
            starts=showing.starts(now),
            removed=False,
        )

    def state_json(self) -> dict[str, Any]:
        order = self.as_json()
        sold = {name: value for name, value in (self.was or {}).items() if value and name != "screen"}
        was = {name: value for name, value in order.items() if name != "cancelled"} | sold
        return {"version": 1, "state": self.state, "order": order, "was": was}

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
