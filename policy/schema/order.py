"""An order, from its summary on."""

from dataclasses import dataclass, field
from typing import Any

from policy.schema.money import Money
from policy.schema.showing import Showing
from policy.schema.slots import SHOWING_SLOTS, SLOT


@dataclass(frozen=True, slots=True)
class TicketType:
    name: str  # as the site spells it
    price: Money | None = None
    ages: tuple[int, int] | None = None  # who may have it, both ends included


@dataclass(frozen=True, slots=True)
class Line:
    type: TicketType
    count: int
    is_ordinary: bool = False  # the full price, listed first: what a plain ticket means
    billed_as: str = field(default="", compare=False)  # where the review page has more of the type's name

    @property
    def name(self) -> str:
        return self.billed_as or self.type.name


@dataclass(frozen=True, slots=True)
class Seat:
    row: str
    number: int
    free: bool = True
    kind: str = ""  # "wheelchair" or "companion"

    @property
    def name(self) -> str:
        return f"{self.row}{'-' * self.row.isdecimal()}{self.number}"


@dataclass(frozen=True, slots=True)
class Order:
    showing: Showing
    tickets: int
    total: Money
    lines: tuple[Line, ...] = ()  # where the site names its types of ticket
    seats: tuple[str, ...] = ()
    fees: Money | None = None
    contact: tuple[str, ...] = ()  # the personal slots that the site was given
    terms: str = ""  # the address of the terms that a yes accepts
    code: str = ""
    url: str = ""
    practice: bool = False  # the site never got it
    cancelled: bool = False
    terms_text: str = ""  # the words beside the box that a yes ticks, where they link to no terms

    @property
    def has_other_types(self) -> bool:
        return not all(line.is_ordinary for line in self.lines)

    def public(self) -> dict[str, Any]:
        """The order as acts carry it. Personal details are placeholders."""
        optional = {
            "currency": self.total.currency != "USD" and self.total.currency,
            "types": self.has_other_types and {line.name: line.count for line in self.lines},
            "seats": list(self.seats),
            "fees": self.fees and self.fees.figure,
            **{slot: SLOT[slot].placeholder for slot in self.contact},
            "terms": self.terms,
            "terms_text": self.terms_text,
            "code": self.code,
            "cancelled": self.cancelled,
        }
        return (
            {slot: getattr(self.showing, slot) for slot in SHOWING_SLOTS}
            | {"tickets": self.tickets, "total": self.total.figure}
            | {name: value for name, value in optional.items() if value}
        )
