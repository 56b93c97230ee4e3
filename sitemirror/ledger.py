"""The ledger keeps orders and carts, and never gives a seat to two of them."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from sitemirror.carts import MOST_CARTS, Cart
from sitemirror.orders import Order


class SeatsGoneError(Exception):
    """Too few seats are left, or one of those chosen is taken."""


class CodeTakenError(Exception):
    """Another order has this code."""


class Taken(NamedTuple):
    """What others have bought or hold at a showing."""

    tickets: int
    seats: frozenset[str]

    @classmethod
    def by(cls, claims: Iterable[tuple[int, Sequence[str]]]) -> "Taken":
        claims = list(claims)
        seats = frozenset(seat for _, some in claims for seat in some)
        return cls(sum(count for count, _ in claims), seats)

    def leave(self, tickets: int, seats: Sequence[str], capacity: int) -> None:
        if self.tickets + tickets > capacity or not self.seats.isdisjoint(seats):
            raise SeatsGoneError


class Ledger(Protocol):
    def sold(self, showings: Sequence[str]) -> Mapping[str, int]:
        """Seats sold, by showing; one with none may be left out."""

    def taken(self, showing: str, now: dt.datetime, key: str = "") -> Taken:
        """By all standing orders and unexpired carts but the one with this key."""

    def place(self, order: Order, capacity: int) -> Order:
        """Sell, and close the cart with the order's key; or return the order that already has that key."""

    def cancel(self, token: str) -> None:
        """Free the order's seats, once."""

    def hold(self, cart: Cart, capacity: int, now: dt.datetime) -> None:
        """Store the cart, and give back the visitor's oldest beyond `MOST_CARTS`."""

    def cart(self, visitor: str, showing: str) -> Cart | None:
        """Expired or not."""

    def release(self, visitor: str, showing: str) -> None: ...

    def with_key(self, key: str) -> Order | None: ...

    def with_token(self, token: str) -> Order | None: ...

    def orders(self) -> list[Order]:
        """All of them, oldest first."""


class MemoryLedger:
    """For one simulated episode, on one thread."""

    def __init__(self) -> None:
        self.carts: dict[tuple[str, str], Cart] = {}
        self._by_key: dict[str, Order] = {}
        self._sold: Counter[str] = Counter()

    def sold(self, showings: Sequence[str]) -> Mapping[str, int]:
        return self._sold

    def taken(self, showing: str, now: dt.datetime, key: str = "") -> Taken:
        orders = [one for one in self._by_key.values() if one.showing == showing and not one.cancelled]
        carts = [one for one in self.carts.values() if one.showing == showing and one.expires > now]
        return Taken.by(
            [(order.tickets, order.seats) for order in orders if order.key != key]
            + [(cart.held, cart.seats) for cart in carts if cart.key != key]
        )

    def place(self, order: Order, capacity: int) -> Order:
        if order.key in self._by_key:
            return self._by_key[order.key]
        self.taken(order.showing, order.placed, order.key).leave(order.tickets, order.seats, capacity)
        if any(order.code == other.code for other in self._by_key.values()):
            raise CodeTakenError
        self._sold[order.showing] += order.tickets
        self._by_key[order.key] = order
        self.carts = {place: cart for place, cart in self.carts.items() if cart.key != order.key}
        return order

    def cancel(self, token: str) -> None:
        order = self.with_token(token)
        if order and not order.cancelled:
            self._by_key[order.key] = replace(order, cancelled=True)
            self._sold[order.showing] -= order.tickets

    def hold(self, cart: Cart, capacity: int, now: dt.datetime) -> None:
        self.taken(cart.showing, now, cart.key).leave(cart.held, cart.seats, capacity)
        self.release(cart.visitor, cart.showing)
        self.carts[cart.visitor, cart.showing] = cart
        for place in [place for place in self.carts if place[0] == cart.visitor][:-MOST_CARTS]:
            self.release(*place)

    def cart(self, visitor: str, showing: str) -> Cart | None:
        return self.carts.get((visitor, showing))

    def release(self, visitor: str, showing: str) -> None:
        self.carts.pop((visitor, showing), None)

    def with_key(self, key: str) -> Order | None:
        return self._by_key.get(key)

    def with_token(self, token: str) -> Order | None:
        return next((order for order in self._by_key.values() if order.token == token), None)

    def orders(self) -> list[Order]:
        return list(self._by_key.values())
