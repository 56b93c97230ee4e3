"""Hides whatever opens an order: its page's address, and the keys in addresses and forms.

A checkout's key leads to its order too, and is stored before there is one, so keys go by their shape.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

_ADDRESS = re.compile(r"(https?://[^/\s]+)(\S*)")
_PIECE = re.compile(r"(?:%[0-9A-Fa-f]{2})|([\w-]{10,})", re.ASCII)
_WORD = re.compile(r"[A-Z]?[a-z]{1,15}|[A-Z]{1,9}|\d{1,15}")
_LONE = re.compile(r"(?=.*\d)[\w.:+/=-]{17,}", re.ASCII)  # longer than a page's snapshot id
SHORTEST_KEY = 10


def _is_key(piece: str) -> bool:
    """A site's own names are words and numbers joined by dashes, and a key is not."""
    return sum(len(part) for part in re.split("[-_]", piece) if not _WORD.fullmatch(part)) >= SHORTEST_KEY


def mask_keys(text: str) -> str:
    """The text keeps its length."""
    return _PIECE.sub(lambda found: "*" * len(found[0]) if _is_key(found[1] or "") else found[0], text)


def mask_keys_in_addresses(text: str) -> str:
    """A text that is one word with a digit in it may be a relative address, or a key on its own."""
    if _LONE.fullmatch(text) or text.startswith(("/", "?")):
        return mask_keys(text)
    return _ADDRESS.sub(lambda found: found[1] + mask_keys(found[2]), text)


def order_secrets(value: Any) -> list[str]:
    """What the addresses of the orders in this JSON are made of, whatever its shape; longest first."""
    return sorted(set(_secrets(value)), key=len, reverse=True)


def _secrets(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        order = value["order"] if isinstance(value.get("order"), dict) else value
        if isinstance(url := value.get("url"), str) and (code := order.get("code")):
            place = url.partition(urlsplit(url).netloc or "\0")[2].lstrip("/")
            pieces = re.split(r"[/?&=#]", place)
            if not _WORD.fullmatch(place.rstrip("/")) and place:  # a page that all orders share is no secret
                yield place
            yield from (piece for piece in pieces if _is_key(piece) or (piece == code and len(piece) > 4))
        value = list(value.values())
    if isinstance(value, list | tuple):
        for inner in value:
            if isinstance(inner, dict | list | tuple):
                yield from _secrets(inner)
