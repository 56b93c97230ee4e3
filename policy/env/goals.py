"""What a simulated customer wants, and the wrong turn that they may take first."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from policy.language.meaning import Mention
from sitemirror.catalogue import Showing
from sitemirror.site import Site

Wants = dict[str, str]
ORDER_SLOTS = ("movie", "theatre", "date", "time", "format", "tickets")
_UNLISTED = {
    "movie": (
        "The Glass Orchard",
        "Moon Harbour",
        "Seven Quiet Men",
        "Paper Tigers of Lisbon",
        "Velvet Thunder",
    ),
    "theatre": ("Bijou Riverside", "Kestrel Picturehouse", "Lantern Cinema 9"),
    "city": ("Timbuktu", "Reykjavik", "Wollongong"),
}


@dataclass(frozen=True)
class Detour:
    """Wishes that are said first and then given up: at once if impossible, else as a change of mind."""

    wants: Wants
    refused_as: tuple[str, ...] = ()  # the slots whose `unavailable` the customer accepts as an explanation


def wants_of(showing: Showing, tickets: int) -> Wants:
    return {
        "movie": showing.film.title,
        "theatre": showing.theatre.name,
        "city": showing.theatre.city,
        "date": showing.day.isoformat(),
        "time": f"{showing.time:%H:%M}",
        "format": showing.format,
        "tickets": str(tickets),
    }


def mention_of(slot: str, value: str) -> Mention:
    return Mention(slot, value, () if value in _UNLISTED.get(slot, ()) else (value,))


def draw_goal(
    site: Site, rng: random.Random, beside: Callable[[Showing], bool] | None = None
) -> Wants | None:
    """An order that the site can fill, on a day that also has a showing for which `beside` holds."""
    for _ in range(40):
        film, theatre = rng.choice(site.films), rng.choice(site.theatres)
        day = site.now().date() + timedelta(rng.choice((0, 0, 1, 1, 2, 3, rng.randrange(14))))
        showings = site.showings(movie=film.title, theatre=theatre.name, day=day)
        tickets = rng.choice((1, 2, 2, 3, 4, 5, 6))
        fitting = [showing for showing in showings if showing.seats >= tickets]
        if fitting and (beside is None or any(map(beside, showings))):
            return wants_of(rng.choice(fitting), tickets)
    return None


def _same_day(site: Site, goal: Wants) -> Sequence[Showing]:
    return site.showings(movie=goal["movie"], theatre=goal["theatre"], day=date.fromisoformat(goal["date"]))


def _sold_out(site: Site, goal: Wants, rng: random.Random) -> Detour | None:
    gone = [showing for showing in _same_day(site, goal) if not showing.seats]
    return Detour(wants_of(rng.choice(gone), int(goal["tickets"])), ("time", "format")) if gone else None


def _few_seats(site: Site, goal: Wants, rng: random.Random) -> Detour | None:
    short = [showing for showing in _same_day(site, goal) if 0 < showing.seats < 6]
    if not short:
        return None
    showing = rng.choice(short)
    return Detour(wants_of(showing, max(showing.seats + 1, int(goal["tickets"]))), ("tickets",))


def _no_such_time(site: Site, goal: Wants, rng: random.Random) -> Detour:
    return Detour(goal | {"time": f"{rng.randrange(7, 24):02}:{rng.choice((10, 20, 40, 50))}"})


def _other_day(site: Site, goal: Wants, rng: random.Random) -> Detour:
    day = site.now().date() + timedelta(rng.choice((-2, 20, 35, *range(10))))
    return Detour(goal | {"date": day.isoformat()})


def _other_showing(site: Site, goal: Wants, rng: random.Random) -> Detour | None:
    day = date.fromisoformat(goal["date"])
    others = rng.choice((_same_day(site, goal), site.showings(movie=goal["movie"], day=day)))
    showing = rng.choice(others if rng.random() < 0.7 else site.showings(theatre=goal["theatre"], day=day))
    return Detour(wants_of(showing, rng.choice((int(goal["tickets"]), rng.randint(1, 6)))))


def _other_theatre(site: Site, goal: Wants, rng: random.Random) -> Detour:
    theatre = rng.choice(site.theatres)
    return Detour(goal | {"theatre": theatre.name, "city": theatre.city})


def _unlisted(site: Site, goal: Wants, rng: random.Random) -> Detour:
    slot = rng.choice(("movie", "movie", "theatre", "city"))
    return Detour(goal | {slot: rng.choice(_UNLISTED[slot])}, (slot,) * (slot != "city"))


SITUATIONS: dict[str, Callable[[Site, Wants, random.Random], Detour | None]] = {
    "sold_out": _sold_out,
    "few_seats": _few_seats,
    "too_many": lambda _, goal, rng: Detour(goal | {"tickets": str(rng.choice((11, 12, 25)))}, ("tickets",)),
    "no_such_time": _no_such_time,
    "other_day": _other_day,
    "other_theatre": _other_theatre,
    "other_film": lambda site, goal, rng: Detour(goal | {"movie": rng.choice(site.films).title}),
    "other_format": lambda _, goal, rng: Detour(goal | {"format": rng.choice(("imax", "3d", "standard"))}),
    "change_of_mind": _other_showing,
    "unlisted": _unlisted,
}
NEEDS_A_SHOWING: dict[str, Callable[[Showing], bool]] = {
    "sold_out": lambda showing: not showing.seats,
    "few_seats": lambda showing: 0 < showing.seats < 6,
}
