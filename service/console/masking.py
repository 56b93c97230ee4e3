"""Makes text safe to leave the service: no contact details, and no formulas in a spreadsheet."""

import re
from typing import Any
from urllib.parse import quote_plus, unquote_plus

from service.redaction import mask_emails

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
_KEYS_OF_IDENTIFIERS = frozenset({"id", "reply_to", "snapshot", "dialogue", "origin"})


def mask_contacts(text: str) -> str:
    """The length stays as it was, so that spans still point at their words."""
    text = mask_emails(text)
    return _NUMBERS.sub(lambda found: found[0] if found.lastgroup else re.sub(r"\d", "*", found[0]), text)


def _mask_stored(text: str) -> str:
    """Leaves a site's names whole, so that an exported state can still be opened and learnt from."""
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


def mask_json(value: Any, key: str = "") -> Any:
    if isinstance(value, str):
        if key in _KEYS_OF_IDENTIFIERS:
            return value
        return mask_contacts(value) if key == "text" else _mask_stored(value)
    if isinstance(value, dict):
        return {_mask_stored(name): mask_json(inner, name) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [mask_json(inner) for inner in value]
    return value


def spreadsheet_cell(value: object) -> object:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    if not isinstance(value, str):
        return value
    # Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell after one.
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", value)
