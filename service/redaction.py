"""Hides card numbers, e-mail addresses and known details in a text, which keeps its length."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

_EMAIL = re.compile(r"[\w.+%'-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,63}")
_DIGIT_RUN = re.compile(r"\d{4}(?:[,/]\d{4}){3}|\d(?:[\s.\-–]{0,3}\d){12,}")
_CARD_SHAPE = re.compile(r"\d{13,}|\d{4}(?:\D+\d{4}){2}\D+\d{1,4}|\d{4}\D+\d{6}\D+\d{4,5}")


def mask_cards(text: str) -> str:
    """Hide the digits of whatever looks like a payment card. The text keeps its length."""

    def mask(run: re.Match[str]) -> str:
        digits = [int(digit) for digit in re.findall(r"\d", run[0])]
        # A mistyped card fails the checksum, and a list of showtimes is not grouped like a card.
        if _CARD_SHAPE.search(run[0]) or (len(digits) <= 19 and 2 <= digits[0] <= 6 and _luhn(digits)):
            return re.sub(r"\d", "•", run[0])
        return run[0]

    return _DIGIT_RUN.sub(mask, text)


def mask_emails(text: str) -> str:
    """The text keeps its length."""
    return _EMAIL.sub(lambda found: "*" * len(found[0]), text) if "@" in text else text


def mask_values(text: str, values: Iterable[str]) -> str:
    """Where one stands as whole words, plain or as in an address. The text keeps its length."""
    spellings = {spell(value) for value in values if value for spell in (str, quote, quote_plus)}
    for spelling in sorted(spellings, key=len, reverse=True):
        text = re.sub(rf"(?i)(?<![\w{{]){re.escape(spelling)}(?!\w)", "*" * len(spelling), text)
    return text


def _luhn(digits: list[int]) -> bool:
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0
