"""Scripted customers who book on the demo catalogue, in three to six messages."""

import random
from datetime import date, timedelta
from typing import NamedTuple

from service.client import ChatClient
from sitemirror.catalogue import STANDARD
from sitemirror.demo import DemoCatalogue
from tests.support import listings

TODAY = date.fromisoformat(listings.NOW[:10])
SCRIPTS = (
    ("{count} tickets for {film} at {theatre} {day}", "{time}", "Yes, please"),
    ("I'd like to see {film} at {theatre}", "{day} at {time}", "{count} tickets", "Confirm"),
    ("I'd like to see {film}", "At {theatre}", "{day} at {time}", "{count} tickets", "Yes, please"),
    ("What's on {day}?", "{film}", "At {theatre}", "{time}, {count} tickets", "How long is it?", "Confirm"),
)


def messages(number: int) -> list[str]:
    """The same number gives the same chat."""
    rng, catalogue = random.Random(number), DemoCatalogue(lambda: TODAY)
    programme, day = catalogue.programme(TODAY), TODAY + timedelta(rng.randint(1, 5))
    showings = catalogue.showings([*programme.films.values()], [*programme.theatres.values()], day, day)
    special = {(each.film.id, each.theatre.id, each.time) for each in showings if each.format != STANDARD}
    showing = rng.choice(
        [each for each in showings if (each.film.id, each.theatre.id, each.time) not in special]
    )
    words = {
        "film": showing.film.title,
        "theatre": showing.theatre.name,
        "day": f"on {day:%A}",
        "time": f"{showing.time:%-I:%M %p}".lower(),
        "count": rng.randint(2, 4),
    }
    return [text.format(**words) for text in SCRIPTS[number % len(SCRIPTS)]]


class Visit(NamedTuple):
    id: str  # of its conversation
    messages: int
    booked: bool


def book(url: str, number: int) -> Visit:
    with ChatClient(url, timeout=300) as chat:
        turns = [chat.say(text) for text in messages(number)]
    acts = {act["act"] for reply in turns[-1] for act in reply["acts"]}
    return Visit(chat.id, len(turns), "booked" in acts)
