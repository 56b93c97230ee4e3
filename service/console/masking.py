"""Makes text safe to leave the service: no contact details, order links or spreadsheet formulas."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any
from urllib.parse import quote_plus, unquote_plus

from service.console.order_keys import mask_keys, mask_keys_in_addresses, order_secrets
from service.redaction import mask_emails
from service.store.records import Event

_DIGEST = r"\b(?=\d*[a-f])[0-9a-f]{16,}\b"
_ISO_DATE = r"(?:19|20)\d\d-[01]\d-[0-3]\d(?:T\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:[-+]\d\d:\d\d)?)?(?!\d)"
_DATE = r"\d\d?[-./]\d\d?[-./](?:19|20)\d\d(?![-./]?\d)"
_PHONE = r"(?<!\d)\d(?:[-.()/– \xa0]{0,3}\d){6,}(?!:?\d)"  # seven digits or more
_NUMBERS = re.compile(f"(?P<harmless>{_DIGEST}|{_ISO_DATE}|{_DATE})|{_PHONE}")
# A site's own names, such as `jaws-20945571.2027-04-07.2015`, hold long runs of digits too.
_ADDRESS = re.compile(r"(https?://[^/\s]+)(\S*)")
_SLUG = re.compile(r"(?=.*[a-zA-Z])[\w.:~-]+", re.ASCII)
SHORTEST_LONE_SLUG = 20
# Values under these keys tie records together, and a run of digits in them is no phone number.
_KEYS_OF_IDENTIFIERS = frozenset(
    {"id", "message_id", "reply_to", "snapshot", "dialogue", "origin", "frame", "used_frame"}
)


def mask_contacts(text: str) -> str:
    """The length stays as it was, so that spans still point at their words."""
    text = mask_emails(text)
    return _NUMBERS.sub(lambda found: found[0] if found.lastgroup else re.sub(r"\d", "*", found[0]), text)


@lru_cache(maxsize=2**14)  # each state of a conversation repeats most of the last one
def _mask_stored(text: str) -> str:
    """Leaves a site's names whole, so that an exported state can still be opened and learnt from."""
    text = mask_keys_in_addresses(text)
    if len(text) >= SHORTEST_LONE_SLUG and _SLUG.fullmatch(text):
        return text
    if address := _ADDRESS.fullmatch(text):
        pieces = re.split(r"([/?&=#])", address[2])
        return address[1] + "".join(each if _SLUG.fullmatch(each) else _mask_quoted(each) for each in pieces)
    return mask_contacts(text)


def _mask_quoted(piece: str) -> str:
    """What was typed into a form and sent in an address."""
    typed = unquote_plus(piece)
    masked = mask_contacts(typed)
    return piece if masked == typed else quote_plus(masked, safe="*")


def mask_json(value: Any, secrets: Sequence[str] | None = None) -> Any:
    """`secrets` are the `order_secrets` of the whole that this is a part of."""
    hidden = order_secrets(value) if secrets is None else secrets

    def mask(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {mask(name, ""): mask(inner, name) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [mask(inner, key if key == "hidden" else "") for inner in value]
        if not isinstance(value, str):
            return value
        for secret in hidden:
            value = value.replace(secret, "*" * len(secret))
        if key in _KEYS_OF_IDENTIFIERS:
            return value
        if key == "text":
            return mask_contacts(mask_keys_in_addresses(value))
        return _mask_stored(mask_keys(value) if key == "hidden" else value)

    return mask(value, "")


def masked_log(log: Sequence[Event]) -> list[Event]:
    payloads = mask_json([event.payload for event in log])
    return [replace(event, payload=payload) for event, payload in zip(log, payloads, strict=True)]


def spreadsheet_cell(value: object) -> object:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    if not isinstance(value, str):
        return value
    # Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell after one.
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", value)
