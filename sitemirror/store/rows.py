"""Orders and carts, to their rows and back."""

import json
from dataclasses import fields
from typing import Any

import sqlalchemy as sa

from sitemirror.carts import Bill, Cart, Contact, Line
from sitemirror.money import from_cents, to_cents
from sitemirror.orders import Order

ORDER_COLUMNS = [
    field.name for field in fields(Order) if field.name not in ("price", "bill", "contact", "was")
]


def order_row(order: Order) -> dict[str, Any]:
    bill = order.bill or Bill(())
    lines = [[line.kind, line.name, line.tickets, to_cents(line.price)] for line in bill.lines]
    return {
        **{name: getattr(order, name) for name in ORDER_COLUMNS},
        **order.contact._asdict(),
        "cents": to_cents(order.price),
        "lines": json.dumps(lines) if lines else "",
        "seats": " ".join(bill.seats),
        "was": json.dumps(order.was) if order.was else "",
        "fee_cents": to_cents(bill.fees),
    }


def order_from(row: sa.RowMapping, old_currency: str) -> Order:
    values: dict[str, Any] = {name: row[name] for name in ORDER_COLUMNS}
    values |= {"currency": row["currency"] or old_currency, "was": json.loads(row["was"] or "null")}
    lines = [Line._make([*line, from_cents(cents)]) for *line, cents in json.loads(row["lines"] or "[]")]
    bill = Bill(tuple(lines), tuple(row["seats"].split()), from_cents(row["fee_cents"]))
    return Order(
        **values, price=from_cents(row["cents"]), bill=bill if lines else None, contact=_contact(row)
    )


def cart_row(cart: Cart) -> dict[str, Any]:
    plain = {
        name: getattr(cart, name) for name in ("showing", "visitor", "key", "held", "accepted", "expires")
    }
    return {
        **plain,
        **cart.contact._asdict(),
        "counts": json.dumps(cart.counts),
        "seats": " ".join(cart.seats),
    }


def cart_from(row: sa.RowMapping) -> Cart:
    plain = {name: row[name] for name in ("showing", "visitor", "key", "accepted", "expires")}
    return Cart(
        **plain, counts=json.loads(row["counts"]), seats=tuple(row["seats"].split()), contact=_contact(row)
    )


def _contact(row: sa.RowMapping) -> Contact:
    return Contact._make(row[name] for name in Contact._fields)
