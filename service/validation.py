"""What the service accepts from customers, and how it says no."""

import unicodedata

from service import metrics
from service.redaction import mask_cards

MAX_ID_LENGTH = 128


class RefusedError(ValueError):
    """Input that is malformed or past a limit. The message is for whoever sent it."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        metrics.REFUSALS.labels(reason).inc()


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
