"""Reads prices, and the currency that their signs allow."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import NamedTuple

from babel.numbers import is_currency

from sitemirror.listings.cells import UNKNOWN, CellError, number, plain
from sitemirror.listings.faults import Line, quoted

Currencies = tuple[str, ...]  # those that a sign may mean, the usual one first; empty for any
DEFAULT_PRICE = Decimal("12.00")
DEFAULT_CURRENCY = "USD"
HIGHEST_PRICE = 100_000
DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP", "BRL")
SIGNS: Mapping[str, Currencies] = {
    **dict.fromkeys(("$", "dollar", "dollars"), DOLLARS),
    **dict.fromkeys(("£", "pound", "pounds"), ("GBP", "GIP", "EGP")),
    **dict.fromkeys(("€", "euro", "euros"), ("EUR",)),
    **dict.fromkeys(("c$", "ca$"), ("CAD",)),
    **dict.fromkeys(("a$", "au$"), ("AUD",)),
    **dict.fromkeys(("₹", "rs", "rs."), ("INR",)),
    "¥": ("JPY", "CNY"),
    "us$": ("USD",),
    "nz$": ("NZD",),
    "s$": ("SGD",),
    "hk$": ("HKD",),
    "r$": ("BRL",),
    "₩": ("KRW",),
    "zł": ("PLN",),
    "kč": ("CZK",),
}
SIGN = r"[a-z]{0,2}\$|[£€¥₹₩]|rs\.|[^\W\d_]{2,7}"


class Price(NamedTuple):
    amount: Decimal | None = None
    currencies: Currencies = ()


def currency(cell: str) -> Currencies:
    written = plain(cell)
    if written in UNKNOWN:
        return ()
    if found := currencies_of(written):
        return found
    raise CellError("is not an ISO 4217 code, such as GBP")


def currencies_of(sign: str) -> Currencies:
    return SIGNS.get(sign.lower()) or ((sign.upper(),) if is_currency(sign.upper()) else ())


def price(cell: str) -> Price:
    digits = plain(cell)
    if not digits:
        return Price()
    if digits == "free":
        return Price(Decimal("0.00"))
    allowed: Currencies = ()
    for pattern in (rf"^({SIGN}) ?", rf" ?({SIGN})$"):
        if (sign := re.search(pattern, digits)) and (meant := currencies_of(sign[1])):
            digits, allowed = re.sub(pattern, "", digits), narrowed(allowed, meant)
    digits = re.sub("[.,]-$", "", digits)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        raise CellError("is ambiguous: its separator may mark thousands or decimals. Write it like 12.50")
    amount = number(digits, "12.50")
    if amount > HIGHEST_PRICE:
        raise CellError(f"is above {HIGHEST_PRICE:,}")
    cents = amount.quantize(Decimal("0.01"))
    if abs(amount - cents) > Decimal("1e-6"):  # beyond a float's noise
        raise CellError("has more than two decimals")
    return Price(cents, allowed)


def concession(cell: str) -> Price:
    return Price() if plain(cell) in UNKNOWN else price(cell)


def narrowed(earlier: Currencies, later: Currencies) -> Currencies:
    if not earlier or not later:
        return earlier or later
    if both := tuple(one for one in earlier if one in later):
        return both
    raise CellError(f"is in {later[0]}, not {earlier[0]}. A theatre sells in one currency")


def settle(
    seen: Mapping[tuple[str, Currencies], Line], names: Mapping[str, str], fail: Callable[[Line, str], None]
) -> dict[str, str]:
    """Each theatre's currency, from where each kind of sign was first seen at it."""
    allowed: dict[str, Currencies] = {}
    for (theatre, currencies), line in seen.items():
        try:
            allowed[theatre] = narrowed(allowed.get(theatre, ()), currencies)
        except CellError as error:
            fail(line, f"This price at {quoted(names[theatre])} {error}.")
    named = sorted({currencies[0] for currencies in allowed.values() if currencies})
    for (theatre, _), line in seen.items():
        if not allowed[theatre] and len(named) > 1:
            which = " or ".join(named)
            fail(line, f"The prices at {quoted(names[theatre])} may be in {which}. Add a currency column.")
    return {theatre: (*currencies, *named, DEFAULT_CURRENCY)[0] for theatre, currencies in allowed.items()}
