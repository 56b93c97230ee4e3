"""Makes text safe to leave the service: no contact details, and no formulas in a spreadsheet."""

import re
from typing import Any

# Also as they look in an address, once the bot has typed them into a site's search.
_EMAIL = re.compile(r"[\w.+%'-]{1,64}(?:@|%40)[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_DIGEST = r"\b(?=\d*[a-f])[0-9a-f]{16,}\b"
_DATE = r"\d{4}-\d\d-\d\d(?!\d)|\d\d?[-./]\d\d?[-./]\d{4}(?![-./]?\d)"
_PHONE = r"(?<!\d)\d(?:[-.()/– \xa0]{0,3}\d){6,}(?!:?\d)"  # seven digits or more
_NUMBERS = re.compile(f"(?P<harmless>{_DIGEST}|{_DATE})|{_PHONE}")
# Values under these keys tie records together, and a run of digits in them is no phone number.
_KEYS_OF_IDENTIFIERS = frozenset({"id", "reply_to", "snapshot", "dialogue", "origin"})


def mask_contacts(text: str) -> str:
    """The length stays as it was, so that spans still point at their words."""
    if "@" in text or "%40" in text:
        text = _EMAIL.sub(lambda found: "*" * len(found[0]), text)
    return _NUMBERS.sub(lambda found: found[0] if found.lastgroup else re.sub(r"\d", "*", found[0]), text)


def mask_json(value: Any, key: str = "") -> Any:
    if isinstance(value, str):
        return value if key in _KEYS_OF_IDENTIFIERS else mask_contacts(value)
    if isinstance(value, dict):
        return {mask_contacts(name): mask_json(inner, name) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [mask_json(inner) for inner in value]
    return value


def spreadsheet_cell(value: object) -> object:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    if not isinstance(value, str):
        return value
    # Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell after one.
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", value)
