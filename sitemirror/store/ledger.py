"""Orders and sold seats in SQL."""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from sitemirror.carts import MOST_CARTS, Cart
from sitemirror.ledger import CodeTakenError, Taken
from sitemirror.orders import Order
from sitemirror.store.database import CARTS_LOCK, LISTINGS_LOCK, Database
from sitemirror.store.editions import LIVE
from sitemirror.store.rows import cart_from, cart_row, order_from, order_row
from sitemirror.store.schema import Moment, carts, orders, sales

CART_MEMORY = dt.timedelta(hours=1)  # after its expiry, so that it can be taken again as it was
MOST_PARAMETERS = 10_000
SOLD = sa.select(sales).where(sales.c.showing.in_(sa.bindparam("showings", expanding=True)))
_SHOWING, _KEY = sa.bindparam("showing", type_=sa.Text), sa.bindparam("key", type_=sa.Text)
# One statement, so that a cart which is becoming an order is seen exactly once.
CLAIMS = sa.union_all(
    sa.select(sa.func.sum(orders.c.tickets), orders.c.seats)
    .where(orders.c.showing == _SHOWING, orders.c.key != _KEY, ~orders.c.cancelled, ~orders.c.removed)
    .group_by(orders.c.seats),
    sa.select(carts.c.held, carts.c.seats).where(
        carts.c.showing == _SHOWING, carts.c.key != _KEY, carts.c.expires > sa.bindparam("now")
    ),
)


class ListingsReplacedError(Exception):
    """Since this request read them, so the showing may have moved."""


class SqlLedger:
    def __init__(self, database: Database, old_currency: str, edition: int | None = None) -> None:
        """With an `edition`, it sells only while that one is on sale."""
        self._edition = edition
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
        order = replace(order, mail_due=dt.datetime.now(dt.UTC) if order.contact.email else None)
        try:
            with self.database.write(LISTINGS_LOCK, shared=True) as connection:
                if self._edition not in (None, connection.scalar(LIVE) or 0):
                    raise ListingsReplacedError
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
        mail_due = sa.case((orders.c.email != "", sa.literal(dt.datetime.now(dt.UTC), Moment)))
        update = (
            orders.update().filter_by(token=token, cancelled=False).values(cancelled=True, mail_due=mail_due)
        )
        with self.database.write(LISTINGS_LOCK, shared=True) as connection:
            row = connection.execute(
                update.returning(orders.c.showing, orders.c.tickets, orders.c.removed)
            ).first()
            if row and not row.removed:
                self._count(connection, row.showing, -row.tickets)

    def with_key(self, key: str) -> Order | None:
        return next(iter(self.where(orders.c.key == key)), None)

    def with_token(self, token: str) -> Order | None:
        return next(iter(self.where(orders.c.token == token)), None)

    def orders(self) -> list[Order]:
        return self.where(sa.true())

    def upcoming(self, now: dt.datetime, also: Collection[str] = ()) -> list[Order]:
        """With those of the showings in `also`, even if they have started."""
        return self.where(((orders.c.starts > now) | orders.c.showing.in_(also)) & ~orders.c.cancelled)

    def _count(self, connection: sa.Connection, showing: str, change: int) -> None:
        """Changes the seats sold. The row stays locked until the commit, so a showing's buyers take turns."""
        insert = self.database.upsert(sales).values(showing=showing, sold=change)
        add = insert.on_conflict_do_update(index_elements=["showing"], set_={"sold": sales.c.sold + change})
        connection.execute(add)

    def where(self, condition: sa.ColumnElement[bool]) -> list[Order]:
        with self.database.read() as connection:
            rows = connection.execute(sa.select(orders).where(condition).order_by(orders.c.id)).mappings()
            return [order_from(row, self._old_currency) for row in rows]


def _taken(connection: sa.Connection, showing: str, now: dt.datetime, key: str) -> Taken:
    rows = connection.execute(CLAIMS, {"showing": showing, "now": now, "key": key})
    return Taken.by((tickets, seats.split()) for tickets, seats in rows)
