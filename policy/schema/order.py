"""An order, from its summary on."""

from dataclasses import dataclass
from typing import Any

from policy.schema.showing import Showing


@dataclass(frozen=True, slots=True)
class Order:
    showing: Showing
    tickets: int
    total: str  # with the site's currency sign
    code: str = ""
    url: str = ""
    practice: bool = False  # the site never got it

    def public(self) -> dict[str, Any]:
        """The order as `confirm` and `booked` carry it."""
        showing = self.showing
        return ({"code": self.code} if self.code else {}) | {
            "movie": showing.movie,
            "theatre": showing.theatre,
            "city": showing.city,
            "date": showing.date,
            "time": showing.time,
            "format": showing.format,
            "tickets": self.tickets,
            "total": self.total.lstrip("$£€"),
        }
