"""A five-slot goal, and how the site's addresses stand to it. The policy sees none of this."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

from sitemirror.addresses import SEARCH
from sitemirror.site import Site
from worker.page import Element, Page

MOST_TICKETS = 6
# The order in which the site's main path settles the slots.
PATH = ("movie", "date", "theatre", "time", "tickets")
THEATRE_PATH = ("theatre", "date", "movie", "time", "tickets")


@dataclass(frozen=True, slots=True)
class Goal:
    spoken: Mapping[str, str]  # as in the paper: a date is its day of the month
    keys: Mapping[str, str]  # as the site's addresses have them
    order: Mapping[str, object]  # as the site's order has them

    def progress(self, url: str, path: tuple[str, ...] = PATH) -> int:
        """How far along a path an address is right."""
        keys = keys_in(url)
        return next(
            (place for place, slot in enumerate(path) if keys.get(slot) != self.keys[slot]), len(path)
        )

    def is_met_by(self, order: Mapping[str, object]) -> bool:
        return self.order.items() <= order.items()


def draw_goal(site: Site, rng: random.Random) -> Goal:
    """One that the site can meet."""
    showing = rng.choice(site.showings(movie=rng.choice(site.films).title))
    tickets = str(rng.randint(1, MOST_TICKETS))
    hour = showing.time.hour
    spoken = {
        "movie": showing.film.title,
        "theatre": showing.theatre.name,
        "date": str(showing.day.day),
        "time": f"{hour % 12 or 12}:{showing.time:%M} {'am' if hour < 12 else 'pm'}",
        "tickets": tickets,
    }
    order = {**spoken, "date": f"{showing.day}", "time": f"{showing.time:%H:%M}", "tickets": int(tickets)}
    return Goal(spoken, _keys_of(showing.id) | {"tickets": tickets}, order)


def field_slot(page: Page, element: Element) -> str:
    """What a field is for: the site has its search box and its ticket count. Empty for other elements."""
    if element.kind != "field":
        return ""
    return "movie" if page.forms[element.form].action.endswith(SEARCH.path) else "tickets"


def choosable(page: Page) -> set[str]:
    """The slots that a page is there to settle. The search box counts only until something is chosen."""
    linked = {slot for element in page.elements for slot in newly_fixed(page.url, element.href)}
    typed = {"tickets"} if keys_in(page.url) else {"movie"}
    return linked | ({field_slot(page, element) for element in page.elements} & typed)


def newly_fixed(url: str, next_url: str) -> dict[str, str]:
    return {slot: key for slot, key in keys_in(next_url).items() if key != keys_in(url).get(slot)}


@lru_cache(maxsize=4096)
def keys_in(url: str) -> Mapping[str, str]:
    """The slots that an address fixes."""
    address = urlsplit(url)
    section, *names = address.path.strip("/").split("/")
    slots = {"movies": ("movie", "theatre"), "theatres": ("theatre",)}.get(section, ())
    keys = dict(zip(slots, names, strict=False))
    query = dict(parse_qsl(address.query))
    keys |= _keys_of(query["showing"]) if "showing" in query else {}
    return keys | {
        slot: query[name] for slot, name in (("date", "date"), ("tickets", "count")) if name in query
    }


def _keys_of(showing_id: str) -> dict[str, str]:
    return dict(zip(("movie", "theatre", "date", "time"), showing_id.split("."), strict=False))
