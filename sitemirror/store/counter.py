"""What box-office staff ask of orders and do to them."""

import datetime as dt
import re
from contextlib import suppress

import sqlalchemy as sa

from sitemirror.catalogue import fold
from sitemirror.orders import Order
from sitemirror.store.ledger import SqlLedger
from sitemirror.store.schema import orders

STANDING = ~orders.c.cancelled & ~orders.c.removed
LONGEST_QUERY = 300
_CLOCK = re.compile(r"(?i)\b(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b\.?|\b(\d\d?)[:.](\d\d)\b")


class Counter:
    def __init__(self, ledger: SqlLedger) -> None:
        self.ledger = ledger

    def find(self, query: str, day: dt.date | None, today: dt.date) -> list[Order]:
        """A ticket's address or part of a code finds any order; other words, one from yesterday on."""
        query = query[:LONGEST_QUERY]
        if token := re.search("[0-9a-f]{32}", query.lower()):
            return self.ledger.where(orders.c.token == token[0])
        if not query.strip():
            return self.ledger.where(orders.c.day == (day or today))
        days = orders.c.day == day if day else orders.c.day >= today - dt.timedelta(1)
        found = [order for order in self.ledger.where(days) if _matches(order, query)]
        code = re.sub(r"[\s#-]", "", query.upper())
        by_code = (
            self.ledger.where(orders.c.code.contains(code)) if re.fullmatch("[A-Z2-9]{3,7}", code) else []
        )
        return list({order.code: order for order in by_code + found}.values())

    def with_code(self, code: str) -> Order | None:
        return next(iter(self.ledger.where(orders.c.code == code)), None)

    def of_showing(self, showing: str) -> list[Order]:
        return self.ledger.where(orders.c.showing == showing)

    def to_tell(self) -> list[Order]:
        return self.ledger.where(orders.c.to_tell)

    def count_to_tell(self) -> int:
        with self.ledger.database.read() as connection:
            return connection.execute(sa.select(sa.func.count()).where(orders.c.to_tell)).scalar_one()

    def admit(self, order: Order, now: dt.datetime) -> bool:
        """True for only one of two doors that try at once."""
        return self._set(order, STANDING & orders.c.admitted.is_(None), admitted=now)

    def mark_paid(self, order: Order, paid: bool) -> bool:
        return self._set(order, STANDING if paid else sa.true(), paid=paid)

    def tick_off(self, order: Order) -> bool:
        """Unless it has changed again since it was read."""
        same = (orders.c.showing == order.showing) & (orders.c.removed == order.removed)
        return self._set(order, same, to_tell=False)

    def mail(self, order: Order, address: str) -> bool:
        return self._set(order, sa.true(), email=address, mail_due=dt.datetime.now(dt.UTC))

    def _set(self, order: Order, condition: sa.ColumnElement[bool], **values: object) -> bool:
        update = orders.update().where(orders.c.token == order.token, condition).values(values)
        with self.ledger.database.write() as connection:
            return bool(connection.execute(update).rowcount)


def _matches(order: Order, query: str) -> bool:
    times = {order.time}
    if order.was:
        times.add(dt.time.fromisoformat(order.was["time"]))
    if not all(times & _times(clock) for clock in _CLOCK.finditer(query)):
        return False
    named = (order.movie, order.theatre, order.city, order.format, order.code, *order.seats, *order.contact)
    text, words = fold(" ".join(named)), fold(_CLOCK.sub(" ", query)).split()
    return all(word in text for word in words) and bool(words or _CLOCK.search(query))


def _times(clock: re.Match[str]) -> set[dt.time]:
    """What a written time may mean: 7:15 is in the morning or the evening."""
    hour, minute = int(clock[1] or clock[4]), int(clock[2] or clock[5] or 0)
    hours = [hour % 12 + 12 * (clock[3].lower() == "p")] if clock[3] else [hour, hour + 12]
    with suppress(ValueError):
        return {dt.time(one, minute) for one in hours if one < 24}
    return set()
