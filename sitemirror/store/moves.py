"""Takes orders along with their showings, in the transaction that puts new listings on sale."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from sitemirror.catalogue import Catalogue, Showing, showing_in
from sitemirror.orders import Order
from sitemirror.review import Change
from sitemirror.selling import Selling
from sitemirror.store.rows import order_row
from sitemirror.store.schema import orders, sales

REWRITTEN = ("showing", "movie", "theatre", "city", "day", "time", "format", "screen", "starts", "seats")


def carry_out(
    connection: sa.Connection,
    changes: Sequence[Change],
    listings: Catalogue,
    selling: Selling,
    now: dt.datetime,
) -> None:
    seated: defaultdict[str, set[str]] = defaultdict(set)
    touched = set()
    pairs = [(order, change.successor) for change in changes for order in change.orders]
    # Those who stay where they are keep their seats.
    for order, successor in sorted(pairs, key=lambda pair: not _stays(*pair)):
        if not successor:
            # Staff may say that a showing listed at the same time is another one.
            apart = ".removed" if showing_in(order.showing, listings) else ""
            new = replace(order, showing=order.showing + apart, removed=True)
        elif _stays(order, successor):
            new = order.at(successor, now)
        else:
            new = _reseated(order.at(successor, now), successor, selling, seated[successor.id])
        if successor:
            seated[successor.id].update(new.seats)
        if new != order:
            _store(connection, order, new)
            touched |= {order.showing, new.showing}
    for showing in touched:
        _recount(connection, showing)


def _stays(order: Order, successor: Showing | None) -> bool:
    return successor is not None and successor.id == order.showing and not order.removed


def _reseated(order: Order, showing: Showing, selling: Selling, taken: set[str]) -> Order:
    """In the same seats if the showing has them free, or else in its best."""
    plan = selling.plan_for(showing)
    if not (order.bill and order.seats):
        return order
    if taken.isdisjoint(order.seats) and (not plan or plan.seats.keys() >= set(order.seats)):
        return order
    seats = plan.best(order.tickets, taken) if plan else ()
    return replace(order, bill=order.bill._replace(seats=seats))


def _store(connection: sa.Connection, old: Order, new: Order) -> None:
    news = new.differs_from(old.particulars()) or new.removed != old.removed
    new = replace(new, was=old.was or old.particulars())
    row = order_row(new)
    values = {name: row[name] for name in (*REWRITTEN, "removed", "was")}
    if news:
        values |= {"to_tell": True, "mail_due": dt.datetime.now(dt.UTC) if new.contact.email else None}
    connection.execute(orders.update().filter_by(token=old.token).values(values))


def _recount(connection: sa.Connection, showing: str) -> None:
    standing = (orders.c.showing == showing, ~orders.c.cancelled, ~orders.c.removed)
    sold = connection.scalar(sa.select(sa.func.sum(orders.c.tickets)).where(*standing))
    connection.execute(sales.delete().filter_by(showing=showing))
    connection.execute(sales.insert().values(showing=showing, sold=sold or 0))
