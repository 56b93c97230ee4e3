"""What a reply does. docs/api.md gives each act as clients get it."""

from dataclasses import dataclass, fields
from itertools import groupby
from typing import Any, Literal

from policy.schema.order import Order, Seat
from policy.schema.showing import Showing
from policy.schema.slots import SHOWING_SLOTS


@dataclass(frozen=True, slots=True)
class Courtesy:
    act: Literal["greet", "acknowledge", "not_understood", "cancelled", "bye"]


@dataclass(frozen=True, slots=True)
class Request:
    slot: str


@dataclass(frozen=True, slots=True)
class Offer:
    slot: str
    values: tuple[str | int, ...]


@dataclass(frozen=True, slots=True)
class Inform:
    slot: str
    value: object
    url: str = ""


@dataclass(frozen=True, slots=True)
class Unavailable:
    slot: str
    reason: str


@dataclass(frozen=True, slots=True)
class Handoff:
    reason: str


@dataclass(frozen=True, slots=True)
class Link:
    order: Showing
    url: str
    timezone: str = ""
    minutes: int = 0


@dataclass(frozen=True, slots=True)
class Summary:
    """Asks for consent to exactly this."""

    act: Literal["confirm", "confirm_change", "confirm_cancel"]
    order: Order
    replaces: str = ""
    seat_map: tuple[Seat, ...] = ()
    timezone: str = ""
    minutes: int = 0


@dataclass(frozen=True, slots=True)
class Receipt:
    act: Literal["booked", "order_cancelled"]
    order: Order
    url: str = ""
    practice: bool = False
    timezone: str = ""
    minutes: int = 0


Act = Courtesy | Request | Offer | Inform | Unavailable | Handoff | Link | Summary | Receipt


def as_json(act: Act) -> dict[str, Any]:
    """Optional fields are left out where they are empty."""
    given = {each.name: value for each in fields(act) if (value := getattr(act, each.name)) != each.default}
    return {"act": type(act).__name__.lower()} | {name: _plain(value) for name, value in given.items()}


def _plain(value: Any) -> object:
    match value:
        case Order():
            return value.public()
        case Showing():
            return {slot: getattr(value, slot) for slot in SHOWING_SLOTS}
        case (Seat(), *_):
            return [
                {"row": row, "seats": [{"name": s.name, "free": s.free, "kind": s.kind} for s in seats]}
                for row, seats in groupby(value, lambda seat: seat.row)
            ]
        case tuple():
            return list(value)
    return value
