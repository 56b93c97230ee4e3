"""An amount in a currency, and how pages write one."""

import re
from dataclasses import dataclass
from decimal import Decimal

from babel.numbers import format_currency, get_currency_precision, get_currency_symbol, list_currencies
from price_parser.parser import parse_number

_LOCALE = "en_US"
_WORDS_TOO = {
    "ALL",
    "BAD",
    "BAM",
    "BAN",
    "BOB",
    "CUP",
    "GEL",
    "MAD",
    "MOP",
    "PEN",
    "SIT",
    "SOS",
    "TOP",
    "TRY",
}
# Signs that are letters. Several countries' crowns share "kr", so it marks an amount of no known currency.
_LETTER_SIGNS = {"zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "kr": ""}
_CURRENCY_OF = {
    **_LETTER_SIGNS,
    **{code: code for code in list_currencies() - _WORDS_TOO},
    **{
        sign: code
        for code in sorted(list_currencies())
        if not (sign := get_currency_symbol(code, _LOCALE)).isalpha()
    },
    **{code.lower(): code for code in ("USD", "GBP", "EUR")},
    "US$": "USD",
}
_LETTERS = "|".join(("[A-Z]{3}", "usd", "gbp", "eur", *_LETTER_SIGNS))
_UNIT = rf"(?<![A-Za-z])(?:{_LETTERS})(?![^\W\d])|" + "|".join(
    re.escape(sign) for sign in sorted(_CURRENCY_OF, key=len, reverse=True) if not sign.isalpha()
)
_NUMBER = r"\d{1,3}(?:[,.]\d{3}){1,3}(?:[.,]\d\d)?(?!\d)|\d{1,9}(?:[.,]\d\d)?(?!\d)"
_UNIT_FIRST = re.compile(rf"(?P<unit>{_UNIT})\s?(?P<number>{_NUMBER})")
_UNIT_LAST = re.compile(rf"(?<![\d:.,])(?P<number>{_NUMBER})\s?(?P<unit>{_UNIT})(?!\s?\d)")
_NO_UNIT = re.compile(r"(?i)(?<![\d.,:])(\d{1,9}[.,]\d\d)(?![\d:]|\.\d|\s?[ap]\.?m\b)")


@dataclass(frozen=True, slots=True, order=True)
class Money:
    amount: Decimal
    currency: str = ""  # ISO 4217, or nothing where the page names none

    def __str__(self) -> str:
        return format_currency(self.amount, self.currency, locale=_LOCALE) if self.currency else self.figure

    @property
    def figure(self) -> str:
        """The amount alone, with the currency's decimals."""
        return f"{self.amount:.{get_currency_precision(self.currency)}f}"

    @classmethod
    def parse(cls, text: str) -> "Money | None":
        return next(iter(cls.find(text)), None)

    @classmethod
    def find(cls, text: str) -> tuple["Money", ...]:
        """Every amount in the text, in order. One without a currency counts only where none has one."""
        marked = [(each["number"], _CURRENCY_OF[each["unit"]]) for each in _marked_amounts(text)]
        pairs = marked or [(number, "") for number in _NO_UNIT.findall(text)]
        return tuple(cls(parse_number(number) or Decimal(0), currency) for number, currency in pairs)


def _marked_amounts(text: str) -> list[re.Match[str]]:
    found = sorted((*_UNIT_FIRST.finditer(text), *_UNIT_LAST.finditer(text)), key=re.Match.start)
    return [each for each in found if each["unit"] in _CURRENCY_OF]


def without_amounts(text: str) -> str:
    """The text with a dot in place of each amount that has a currency."""
    for each in _marked_amounts(text):
        text = text.replace(each[0], " · ", 1)
    return text
