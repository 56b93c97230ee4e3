"""What a page says to programs rather than to people: dates in attributes, and schema.org events."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from typing import Any

from worker.page import Event

MOST_EVENTS = 5000
_LONGEST_MOMENT = 40
_DEEPEST_EVENT = 8
_ISO = re.compile(r"(?<!\d)20\d\d-[01]\d-[0-3]\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?)?")
_COMPACT = re.compile(r"(?<![\da-f])(20[1-4]\d)(0[1-9]|1[0-2])([0-2]\d|3[01])(?![\da-f])")
_NO_START = re.compile(r"(?i)(?<![a-z])(?:end|m(?:in|ax))|releas|publi|modif|updat|creat|until|expir|upload")
_NAMES_A_DAY = re.compile(r"data-(?:[a-z]+-)*(?:date|day)")


def moment_in(attributes: Mapping[str, str | None]) -> str:
    """The one day, perhaps with its time, that a node's attributes name."""
    for name, value in attributes.items():
        if not value or "20" not in value or len(value) > _LONGEST_MOMENT or "//" in value:
            continue
        is_data = name in ("datetime", "content", "id", "class") or name.startswith("data-")
        if not is_data or _NO_START.search(f"{name} {attributes.get('itemprop') or ''}"):
            continue
        if found := _ISO.findall(value):
            if len(found) == 1:
                return str(found[0])
        elif compact := _COMPACT.search(value):
            return "-".join(compact.groups())
        elif _NAMES_A_DAY.fullmatch(name) and not value.isdecimal():
            return value
    return ""


def events_in(scripts: Iterable[str]) -> tuple[Event, ...]:
    """The events with a name and a start in these JSON-LD scripts. A broken script holds none."""
    events: list[Event] = []
    for script in scripts:
        try:
            events += _events(json.loads(script, strict=False), "", 0)
        except (ValueError, RecursionError):
            continue
    return tuple(dict.fromkeys(events))[:MOST_EVENTS]


def _events(data: Any, outer_name: str, depth: int) -> Iterator[Event]:
    name = outer_name
    if isinstance(data, dict):
        kind = str(data.get("@type"))
        if "Event" in kind or "Movie'" in f"{kind}'":
            name = _text(data.get("workPresented"), "name") or _text(data, "name") or outer_name
        if "Event" in kind and name and (start := _ISO.match(_text(data, "startDate"))):
            offer = data.get("offers")
            url = _text(offer, "url") or _text(data, "url")
            if "Cancelled" not in _text(data, "eventStatus"):
                yield Event(name, start[0], url, "SoldOut" in _text(offer, "availability"))
        data = list(data.values())
    if isinstance(data, list) and depth < _DEEPEST_EVENT:
        for each in data:
            yield from _events(each, name, depth + 1)


def _text(data: Any, key: str) -> str:
    first = data[0] if isinstance(data, list) and data else data
    value = first.get(key) if isinstance(first, dict) else None
    return (
        " ".join(unescape(value).split()).encode(errors="replace").decode() if isinstance(value, str) else ""
    )
