"""Orders, and the ledger that keeps them."""

import datetime as dt
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Protocol

from sitemirror.money import DOLLARS, digits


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
    price: Decimal
    currency: str
    placed: dt.datetime
    starts: dt.datetime
    cancelled: bool = False

    @property
    def total(self) -> Decimal:
        return self.price * self.tickets

    def as_json(self) -> dict[str, str | int]:
        fields: dict[str, str | int] = {
            "code": self.code,
            "movie": self.movie,
            "theatre": self.theatre,
            "city": self.city,
            "date": self.day.isoformat(),
            "time": f"{self.time:%H:%M}",
            "format": self.format,
            "tickets": self.tickets,
            "total": digits(self.total, self.currency),
        }
        if self.currency != DOLLARS:
            fields["currency"] = self.currency
        return fields | {"cancelled": True} if self.cancelled else fields


class SeatsGoneError(Exception):
    """Fewer seats are left than the order needs."""


class CodeTakenError(Exception):
    """Another order has this code."""


class Ledger(Protocol):
    def sold(self, showings: Sequence[str]) -> Mapping[str, int]:
        """Seats sold, by showing; one with none may be left out."""

    def place(self, order: Order, seats: int) -> Order:
        """Sell out of `seats` in all, or return the order that already has this key."""

    def cancel(self, token: str) -> None:
        """Free the order's seats, once."""

    def with_key(self, key: str) -> Order | None: ...

    def with_token(self, token: str) -> Order | None: ...

    def orders(self) -> list[Order]:
        """All of them, oldest first."""


class MemoryLedger:
    """For one simulated episode, on one thread."""

    def __init__(self) -> None:
        self._by_key: dict[str, Order] = {}
        self._sold: Counter[str] = Counter()

    def sold(self, showings: Sequence[str]) -> Mapping[str, int]:
        return self._sold

    def place(self, order: Order, seats: int) -> Order:
        if order.key in self._by_key:
            return self._by_key[order.key]
        if self._sold[order.showing] + order.tickets > seats:
            raise SeatsGoneError
        if any(order.code == other.code for other in self._by_key.values()):
            raise CodeTakenError
        self._sold[order.showing] += order.tickets
        self._by_key[order.key] = order
        return order

    def cancel(self, token: str) -> None:
        order = self.with_token(token)
        if order and not order.cancelled:
            self._by_key[order.key] = replace(order, cancelled=True)
            self._sold[order.showing] -= order.tickets

    def with_key(self, key: str) -> Order | None:
        return self._by_key.get(key)

    def with_token(self, token: str) -> Order | None:
        return next((order for order in self._by_key.values() if order.token == token), None)

    def orders(self) -> list[Order]:
        return list(self._by_key.values())
