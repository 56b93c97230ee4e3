"""Amounts, written as their currency is."""

from decimal import Decimal
from functools import lru_cache
from typing import Literal

from babel.numbers import format_currency, get_currency_precision

DOLLARS = "USD"
MoneyFormat = Literal["sign", "code", "bare"]


@lru_cache(maxsize=8192)
def write_money(amount: Decimal, currency: str, style: MoneyFormat = "sign") -> str:
    """In US English no two currencies share a sign: $, CA$, A$. Only dollars may go without one."""
    if style == "bare" and currency == DOLLARS:
        return digits(amount, currency)
    return format_currency(amount, currency, "#,##0.00 ¤¤" if style == "code" else None, "en_US")


def digits(amount: Decimal, currency: str) -> str:
    """For programs: "12.50", or "1800" where the currency has no decimals."""
    return f"{amount:.{get_currency_precision(currency)}f}"


def to_cents(amount: Decimal) -> int:
    return int(amount * 100)


def from_cents(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)
