"""An order, from its summary on."""

from dataclasses import dataclass
from typing import Any

from policy.schema.money import Money
from policy.schema.showing import Showing


@dataclass(frozen=True, slots=True)
class Order:
    showing: Showing
    tickets: int
    total: Money
    code: str = ""
    url: str = ""
    practice: bool = False  # the site never got it

    def public(self) -> dict[str, Any]:
        """The order as `confirm` and `booked` carry it."""
        showing = self.showing
        return (
            ({"code": self.code} if self.code else {})
            | {
                "movie": showing.movie,
                "theatre": showing.theatre,
                "city": showing.city,
                "date": showing.date,
                "time": showing.time,
                "format": showing.format,
                "tickets": self.tickets,
                "total": self.total.figure,
            }
            | ({"currency": self.total.currency} if self.total.currency not in ("", "USD") else {})
        )
