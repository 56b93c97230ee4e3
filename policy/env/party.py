"""Who a simulated customer brings and where they want to sit, and whether an order gives them that."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import date

from policy.assistant import Json
from policy.env.goals import Wants
from policy.language.meaning import Guest
from sitemirror.selling import Offer
from sitemirror.site import Site

DETAILS = {"email": "sam.rivers@example.com", "name": "Sam Rivers", "phone": "+1 312 555 0147"}
_AGES = {"child": 7, "senior": 78}
_SEATS = ("back", "front", "aisle", "wheelchair")


@dataclass(frozen=True)
class Party:
    guests: tuple[Guest, ...] = ()  # all but the adults
    seats: str = ""

    @classmethod
    def draw(cls, tickets: int, rng: random.Random) -> "Party":
        kinds = Counter(
            rng.choices(("child", "child", "senior", "student"), k=rng.randint(0, min(tickets, 3)))
        )
        guests = (
            Guest(count, "", _AGES[kind]) if kind in _AGES and rng.random() < 0.3 else Guest(count, kind)
            for kind, count in kinds.items()
        )
        return cls(tuple(guests), rng.choice(_SEATS) * (rng.random() < 0.25))

    def of(self, tickets: int) -> tuple[Guest, ...]:
        """The whole party, where they all fit."""
        adults = tickets - sum(guest.count for guest in self.guests)
        return (*[Guest(adults, "adult")] * (adults > 0), *self.guests) if adults >= 0 and self.guests else ()

    def has_its_types(self, site: Site, goal: Wants, order: Json) -> bool:
        wanted = self.types(site, goal)
        ordinary = _names(site, goal).get("adult", "")
        return wanted == Counter(order.get("types", {ordinary: order["tickets"]}))

    def types(self, site: Site, goal: Wants) -> Counter[str]:
        """By the site's own names."""
        names = _names(site, goal)
        wanted: Counter[str] = Counter()
        for guest in self.of(int(goal["tickets"])) or (Guest(int(goal["tickets"]), "adult"),):
            kind = guest.kind or next(kind for kind, age in _AGES.items() if age == guest.age)
            wanted[next((name for each, name in names.items() if each == kind), names.get("adult", ""))] += (
                guest.count
            )
        return wanted


def _names(site: Site, goal: Wants) -> dict[str, str]:
    offer = _offer(site, goal)
    return {each.kind: each.name for each in offer.prices} if offer else {}


def _offer(site: Site, goal: Wants) -> Offer | None:
    showings = site.showings(
        movie=goal["movie"], theatre=goal["theatre"], day=date.fromisoformat(goal["date"])
    )
    return next(
        (
            site.offer(each)
            for each in showings
            if (f"{each.time:%H:%M}", each.format) == (goal["time"], goal["format"])
        ),
        None,
    )
