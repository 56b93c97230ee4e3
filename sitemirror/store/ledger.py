"""Orders and sold seats in SQL."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from sitemirror.money import from_cents, to_cents
from sitemirror.orders import CodeTakenError, Order, SeatsGoneError
from sitemirror.store.database import Database
from sitemirror.store.schema import orders, sales

MOST_PARAMETERS = 10_000
SOLD = sa.select(sales).where(sales.c.showing.in_(sa.bindparam("showings", expanding=True)))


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

    def place(self, order: Order, seats: int) -> Order:
        values = asdict(order)
        values["cents"] = to_cents(values.pop("price"))
        try:
            with self.database.write() as connection:
                # The order goes in first, so that its twin waits on the key instead of on the seats.
                connection.execute(orders.insert().values(values))
                if self._count(connection, order.showing, order.tickets) > seats:
                    raise SeatsGoneError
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

    def _count(self, connection: sa.Connection, showing: str, change: int) -> int:
        """Changes the seats sold and returns their number. The row stays locked until the commit."""
        insert = self.database.upsert(sales).values(showing=showing, sold=change)
        add = insert.on_conflict_do_update(index_elements=["showing"], set_={"sold": sales.c.sold + change})
        return int(connection.execute(add.returning(sales.c.sold)).scalar_one())

    def _where(self, condition: sa.ColumnElement[bool]) -> list[Order]:
        with self.database.read() as connection:
            rows = connection.execute(sa.select(orders).where(condition).order_by(orders.c.id)).mappings()
            return [_order(row, self._old_currency) for row in rows]


def _order(row: sa.RowMapping, old_currency: str) -> Order:
    values = {name: value for name, value in row.items() if name not in ("id", "cents")}
    values["currency"] = row["currency"] or old_currency
    return Order(price=from_cents(row["cents"]), **values)
