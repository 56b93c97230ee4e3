"""Orders and sold seats in SQL."""

import datetime as dt
from collections.abc import Mapping, Sequence

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from sitemirror.carts import MOST_CARTS, Cart
from sitemirror.ledger import CodeTakenError, Taken
from sitemirror.orders import Order
from sitemirror.store.database import CARTS_LOCK, Database
from sitemirror.store.rows import cart_from, cart_row, order_from, order_row
from sitemirror.store.schema import carts, orders, sales

CART_MEMORY = dt.timedelta(hours=1)  # after its expiry, so that it can be taken again as it was
MOST_PARAMETERS = 10_000
SOLD = sa.select(sales).where(sales.c.showing.in_(sa.bindparam("showings", expanding=True)))
_SHOWING, _KEY = sa.bindparam("showing", type_=sa.Text), sa.bindparam("key", type_=sa.Text)
# One statement, so that a cart which is becoming an order is seen exactly once.
CLAIMS = sa.union_all(
    sa.select(sa.func.sum(orders.c.tickets), orders.c.seats)
    .where(orders.c.showing == _SHOWING, orders.c.key != _KEY, ~orders.c.cancelled)
    .group_by(orders.c.seats),
    sa.select(carts.c.held, carts.c.seats).where(
        carts.c.showing == _SHOWING, carts.c.key != _KEY, carts.c.expires > sa.bindparam("now")
    ),
)


class SqlLedger:
    def __init__(self, database: Database, old_currency: str) -> None:
        self.database = database
        self._old_currency = old_currency

    def sold(self, showings: Sequence[str]) -> Mapping[str, int]:
        with self.database.read() as connection:
            return {
                row.showing: row.sold
                for start in range(0, len(showings), MOST_PARAMETERS)
                for row in connection.execute(SOLD, {"showings": showings[start : start + MOST_PARAMETERS]})
            }

    def taken(self, showing: str, now: dt.datetime, key: str = "") -> Taken:
        with self.database.read() as connection:
            return _taken(connection, showing, now, key)

    def hold(self, cart: Cart, capacity: int, now: dt.datetime) -> None:
        row = cart_row(cart)
        store = self.database.upsert(carts).values(row)
        with self.database.write() as connection:
            self._count(connection, cart.showing, 0)
            _taken(connection, cart.showing, now, cart.key).leave(cart.held, cart.seats, capacity)
            connection.execute(store.on_conflict_do_update(index_elements=["showing", "visitor"], set_=row))
        # Apart, since these rows belong to other showings, and two buyers could wait for each other.
        others = (carts.c.visitor == cart.visitor) & (carts.c.showing != cart.showing)
        newest = sa.select(carts.c.key).where(others).order_by(carts.c.expires.desc()).limit(MOST_CARTS - 1)
        spare = others & carts.c.key.not_in(newest.correlate(None))
        with self.database.write(CARTS_LOCK) as connection:
            connection.execute(carts.delete().where(spare | (carts.c.expires < now - CART_MEMORY)))

    def cart(self, visitor: str, showing: str) -> Cart | None:
        with self.database.read() as connection:
            row = (
                connection.execute(carts.select().filter_by(visitor=visitor, showing=showing))
                .mappings()
                .first()
            )
        return cart_from(row) if row else None

    def release(self, visitor: str, showing: str) -> None:
        with self.database.write() as connection:
            connection.execute(carts.delete().filter_by(visitor=visitor, showing=showing))

    def place(self, order: Order, capacity: int) -> Order:
        try:
            with self.database.write() as connection:
                # The order goes in first, so that its twin waits on the key instead of on the seats.
                connection.execute(orders.insert().values(order_row(order)))
                self._count(connection, order.showing, order.tickets)
                taken = _taken(connection, order.showing, order.placed, order.key)
                taken.leave(order.tickets, order.seats, capacity)
                connection.execute(carts.delete().filter_by(showing=order.showing, key=order.key))
        except IntegrityError:
            if twin := self.with_key(order.key):
                return twin
            raise CodeTakenError from None
        return order

    def cancel(self, token: str) -> None:
        update = orders.update().where(orders.c.token == token, ~orders.c.cancelled).values(cancelled=True)
        with self.database.write() as connection:
            for row in connection.execute(update.returning(orders.c.showing, orders.c.tickets)).all():
                self._count(connection, row.showing, -row.tickets)

    def move(self, connection: sa.Connection, order: Order, showing: str) -> None:
        """Hold the order's seats at another showing."""
        standing = (orders.c.token == order.token, orders.c.showing == order.showing, ~orders.c.cancelled)
        if connection.execute(orders.update().where(*standing).values(showing=showing)).rowcount:
            self._count(connection, order.showing, -order.tickets)
            self._count(connection, showing, order.tickets)

    def with_key(self, key: str) -> Order | None:
        return next(iter(self._where(orders.c.key == key)), None)

    def with_token(self, token: str) -> Order | None:
        return next(iter(self._where(orders.c.token == token)), None)

    def with_code(self, code: str) -> list[Order]:
        return self._where(orders.c.code == code)

    def orders(self) -> list[Order]:
        return self._where(sa.true())

    def on_day(self, day: dt.date) -> list[Order]:
        return self._where(orders.c.day == day)

    def upcoming(self, now: dt.datetime) -> list[Order]:
        return self._where((orders.c.starts > now) & ~orders.c.cancelled)

    def _count(self, connection: sa.Connection, showing: str, change: int) -> None:
        """Changes the seats sold. The row stays locked until the commit, so a showing's buyers take turns."""
        insert = self.database.upsert(sales).values(showing=showing, sold=change)
        add = insert.on_conflict_do_update(index_elements=["showing"], set_={"sold": sales.c.sold + change})
        connection.execute(add)

    def _where(self, condition: sa.ColumnElement[bool]) -> list[Order]:
        with self.database.read() as connection:
            rows = connection.execute(sa.select(orders).where(condition).order_by(orders.c.id)).mappings()
            return [order_from(row, self._old_currency) for row in rows]


def _taken(connection: sa.Connection, showing: str, now: dt.datetime, key: str) -> Taken:
    rows = connection.execute(CLAIMS, {"showing": showing, "now": now, "key": key})
    return Taken.by((tickets, seats.split()) for tickets, seats in rows)
