"""What new listings would do to the orders already taken."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sitemirror.catalogue import Catalogue, Showing, showings_beside
from sitemirror.orders import Order


@dataclass(frozen=True, slots=True)
class Change:
    """A showing with orders that is moved, removed, or left with fewer seats than it has sold."""

    orders: Sequence[Order]
    successor: Showing | None  # where their seats will be held

    @property
    def moved(self) -> bool:
        return self.successor is not None and self.successor.id != self.orders[0].showing

    @property
    def tickets(self) -> int:
        return sum(order.tickets for order in self.orders)

    @property
    def description(self) -> str:
        if not self.successor:
            return "removed"
        moved = f"moved to {self.successor.time:%H:%M} ({self.successor.format})" if self.moved else ""
        short = f"{self.tickets} sold of {self.successor.seats} seats"
        return "; ".join(filter(None, [moved, short if self.tickets > self.successor.seats else ""]))

    def __str__(self) -> str:
        first, codes = self.orders[0], ", ".join(order.code for order in self.orders)
        showing = f"{first.movie} at {first.theatre}, {first.day} {first.time:%H:%M}"
        return f"{showing}: {self.description}. Orders: {codes}."


def changes(orders: Sequence[Order], old: Catalogue, new: Catalogue) -> list[Change]:
    by_showing: defaultdict[str, list[Order]] = defaultdict(list)
    for order in orders:
        by_showing[order.showing].append(order)
    programmes = old.programme(dt.date.min), new.programme(dt.date.min)
    found = []
    for id, group in by_showing.items():
        before, after = showings_beside(id, old, programmes[0]), showings_beside(id, new, programmes[1])
        found.append(Change(group, _successor(id, before, after)))
    return sorted((change for change in found if change.description), key=lambda one: one.orders[0].starts)


def _successor(id: str, before: Sequence[Showing], after: Sequence[Showing]) -> Showing | None:
    """Showings count as moved when as many appear as vanish, for one film at one theatre on one day."""
    old, new = ({one.id: one for one in sorted(side, key=lambda one: one.id)} for side in (before, after))
    if id in new:
        return new[id]
    vanished, appeared = [one for one in old if one not in new], [one for one in new if one not in old]
    return new[appeared[vanished.index(id)]] if id in vanished and len(vanished) == len(appeared) else None
