"""What the service accepts from customers, and how it says no."""

import re
import threading
import unicodedata
from time import monotonic

from service import metrics

MAX_ID_LENGTH = 128
_EMAIL = re.compile(r"[\w.+%'-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,63}")
_DIGIT_RUN = re.compile(r"\d{4}(?:[,/]\d{4}){3}|\d(?:[\s.\-–]{0,3}\d){12,}")
_CARD_SHAPE = re.compile(r"\d{13,}|\d{4}(?:\D+\d{4}){2}\D+\d{1,4}|\d{4}\D+\d{6}\D+\d{4,5}")


class RefusedError(ValueError):
    """Input that is malformed or past a limit. The message is for whoever sent it."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        metrics.REFUSALS.labels(reason).inc()


class RateLimit:
    """A bucket for each key, which holds a minute's allowance and refills steadily."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}  # least recently used first
        self._lock = threading.Lock()

    def allows(self, key: str) -> bool:
        now = monotonic()
        with self._lock:
            left, then = self._buckets.pop(key, (self._per_minute, now))
            left = min(self._per_minute, left + (now - then) * self._per_minute / 60)
            self._buckets[key] = (left - 1 if left >= 1 else left, now)
            while self._buckets[oldest := next(iter(self._buckets))][1] < now - 60:
                del self._buckets[oldest]
        return left >= 1


def checked_id(value: object, name: str) -> str:
    if not (isinstance(value, str) and 0 < len(value) <= MAX_ID_LENGTH and value.isprintable()):
        raise RefusedError(
            "malformed", f"{name} must be a string of 1 to {MAX_ID_LENGTH} printable characters."
        )
    return value


def checked_text(value: object, max_length: int) -> str:
    """A message as it may be stored: no control characters and no card numbers."""
    if not isinstance(value, str):
        raise RefusedError("malformed", "The message must be a string.")
    if len(value) > max_length:
        raise RefusedError("too_long", f"That message is too long: the limit is {max_length} characters.")
    text = "".join(" " if c != "\n" and unicodedata.category(c) in ("Cc", "Cs") else c for c in value).strip()
    if not text:
        raise RefusedError("malformed", "The message is empty.")
    return mask_cards(text)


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


def _luhn(digits: list[int]) -> bool:
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0
