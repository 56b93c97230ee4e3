"""Reads prices, and the currency that their signs allow."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from babel.numbers import get_currency_precision, is_currency

from sitemirror.catalogue import fold
from sitemirror.listings.cells import LONGEST_NAME, UNKNOWN, number, plain, text
from sitemirror.listings.faults import CellError, Line, quoted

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
ALSO_WORDS = ("ALL", "TOP", "TRY", "STD")  # ISO 4217 codes that a note is likelier to mean otherwise
CONCESSIONS = ("child price", "senior price", "student price")
KINDS = {
    **dict.fromkeys(("adult", "adults", "full", "standard", "std", "regular", "general"), "price"),
    **dict.fromkeys(
        ("child", "childs", "children", "childrens", "kid", "kids", "junior", "under"), "child price"
    ),
    **dict.fromkeys(("senior", "seniors", "oap", "oaps", "pensioner", "pensioners", "over"), "senior price"),
    **dict.fromkeys(("student", "students"), "student price"),
    **dict.fromkeys(("concession", "concessions", "conc", "concs", "reduced"), "concession"),
}
PRICE_WORDS = frozenset({"price", "prices", "ticket", "tickets", "cost", "admission"})
FILLERS = frozenset(
    {"and", "or", "per", "each", "unit", "in", "for", "rate", "citizen", "citizens", "to", "up"}
)
AMOUNT = r"(?:(?:[a-z]{0,2}\$|[£€¥₹₩]) ?)?(?<![\d.])\d+(?:[.,]\d\d?(?!\d))?(?: ?[€£$](?! ?\d))?|free"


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


@lru_cache(maxsize=1024)
def sign_in(text: str) -> str:
    """The currency in a column's name, a note or a number format, such as [$£-809]; else nothing."""
    text = re.sub(r"\[\$([^]-]*)[^]]*]|\[[^]]*](?=.*[0#])|_.|[\\\"]", r"\1", text[:200])
    signs = re.findall(r"\b[A-Z]{1,2}\$|[$£€¥₹₩]|zł|Kč|(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", text)
    return next((sign for sign in signs if currencies_of(sign) and sign not in ALSO_WORDS), "")


def kinds_in(name: str) -> list[str]:
    """The price columns that a name such as "Adult / Child (£)" is made of; none if it says anything else."""
    words = [
        word
        for word in fold(name.replace(sign_in(name) or "\0", " ")).split()
        if not re.fullmatch(r"u?\d+s?", word)
    ]
    if not words:
        return ["price"] if name.strip(" ()") in SIGNS else []
    if not all(word in KINDS or word in PRICE_WORDS | FILLERS for word in words):
        return []
    if kinds := list(dict.fromkeys(KINDS[word] for word in words if word in KINDS)):
        return kinds
    return ["price"] if PRICE_WORDS.intersection(words) - {"tickets"} else []


def price_list(cell: str, column: str) -> dict[str, Price]:
    """By kind, of "8.50", "Adult £9, child £6" or "£9.50 / £7". The column's name may say whose they are."""
    written = unicodedata.normalize("NFKC", text(cell, LONGEST_NAME)).lower()
    words, amounts = re.split(AMOUNT, written), re.findall(AMOUNT, written)
    labels = [kinds_in(label) if fold(label) else [] for label in words]
    if not any(labels) and not (len(amounts) > 1 and re.search(r"[/(|;]|, |\d [£$€]\d", written)):
        return {"price": price(cell)} if written else {}
    if not amounts or any(fold(label) and not kinds for label, kinds in zip(words, labels, strict=True)):
        raise CellError("is not a number like 12.50, or a list like Adult 12.50, Child 8")
    prices = [price(amount) for amount in amounts]
    # Labels stand before their prices or after them, and the first price needs none.
    named = labels[1:] if labels[-1] else labels[:-1]
    heads = kinds_in(column)
    if not any(named) and len(heads) == len(prices):
        named = [[head] for head in heads]
    elif not any(named) and len(prices) == 2 and (prices[1].amount or 0) < (prices[0].amount or 0):
        named = [[], ["unnamed"]]
    named[0] = named[0] or ["price"]
    found = {kind: one for kinds, one in zip(named, prices, strict=True) for kind in kinds}
    if not all(named) or "price" not in found or len(found) < sum(map(len, named)):
        raise CellError("is ambiguous: say whose each price is, like Adult 12.50, Child 8")
    return found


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
    digits = re.sub("[.,][-–]$", "", digits)
    if allowed and not get_currency_precision(allowed[0]):
        digits = re.sub(r"[.,](?=\d{3}$)", "", digits)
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
