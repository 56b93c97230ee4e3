"""Goals that the databases can meet, some only after a fallback, and the cards that state them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from pydantic import TypeAdapter

from policy.assistant import GoalCard
from policy.research.multiwoz.database import Database, Venue, fits, has_room
from policy.research.multiwoz.ontology import CONTACT, DAYS, DOMAINS, FACTS, HOTEL, RESTAURANT, SEARCH
from policy.research.multiwoz.state import State
from policy.research.multiwoz.values import shown
from policy.research.multiwoz.wording import (
    AMENITIES,
    CONTACT_NAMES,
    PREFERENCES,
    kind,
    listing,
    reservation,
    with_article,
)

SETTINGS = {RESTAURANT: (RESTAURANT,), HOTEL: (HOTEL,), "both": DOMAINS}
BY_NAME = 0.15
WITH_FALLBACK = 0.35
WITH_BOOKING = 0.7
FACTS_BESIDE_BOOKING = 0.3


@dataclass(frozen=True, slots=True)
class Task:
    domain: str
    wishes: dict[str, str]  # some venue meets them
    first_choice: dict[str, str] = field(default_factory=dict)  # tried before the wishes; none meets it
    details: dict[str, str] = field(default_factory=dict)  # empty where nothing is to be booked
    if_full: dict[str, str] = field(default_factory=dict)
    facts: tuple[str, ...] = ()

    def details_at(self, name: str) -> dict[str, str]:
        return self.details if has_room(name, self.details) else self.details | self.if_full

    def achieved(self, state: State, database: Database) -> bool:
        """The venue fits, was booked as wanted and as the only one, and its facts were given."""
        topic = state.topics[self.domain]
        venue = database.named(self.domain, topic.venue)
        if not venue or not fits(venue, self.wishes) or not set(self.facts) <= set(topic.told):
            return False
        wanted = {topic.venue: self.details_at(topic.venue)} if self.details else {}
        return {name: booking.details for name, booking in topic.bookings.items()} == wanted


def draw_tasks(rng: random.Random, database: Database, setting: str) -> list[Task]:
    domains = SETTINGS[setting]
    return [_task(rng, database, domain) for domain in rng.sample(domains, len(domains))]


def _task(rng: random.Random, database: Database, domain: str) -> Task:
    venue = rng.choice(database.venues[domain])
    wishes = {"name": venue["name"]} if rng.random() < BY_NAME else _wishes(rng, domain, venue)
    impossible = [
        {slot: value}
        for slot in wishes
        if slot not in ("name", *AMENITIES)
        for value in database.values(domain, slot)
        if not database.find(domain, wishes | {slot: value})
    ]
    first_choice = rng.choice(impossible) if impossible and rng.random() < WITH_FALLBACK else {}
    details, if_full = _booking(rng, domain) if rng.random() < WITH_BOOKING else ({}, {})
    facts: list[str] = []
    if not details or rng.random() < FACTS_BESIDE_BOOKING:
        unknown = [slot for slot in (*CONTACT, *FACTS[domain]) if slot not in wishes]
        facts = sorted(set(rng.sample(unknown, rng.randint(1, 3))))
    return Task(domain, wishes, first_choice, details, if_full, tuple(facts))


def _wishes(rng: random.Random, domain: str, venue: Venue) -> dict[str, str]:
    slots = [slot for slot in SEARCH[domain] if venue[slot] != "no"]
    return {slot: venue[slot] for slot in rng.sample(slots, rng.randint(2, min(4, len(slots))))}


def _booking(rng: random.Random, domain: str) -> tuple[dict[str, str], dict[str, str]]:
    details = {"day": rng.choice(DAYS), "people": str(rng.randint(1, 8))}
    if domain == HOTEL:
        nights = rng.randint(2, 5)
        return details | {"stay": str(nights)}, {"stay": str(nights - 1)}
    hour, minute = rng.randint(12, 20), rng.choice(("00", "15", "30", "45"))
    return details | {"time": f"{hour}:{minute}"}, {"time": f"{hour - 1}:{minute}"}


def card_of(tasks: Sequence[Task]) -> GoalCard:
    lines = tuple(line for task in tasks for line in _instructions(task))
    return GoalCard(lines, {"tasks": [asdict(task) for task in tasks]})


def tasks_of(card: GoalCard) -> list[Task]:
    return _TASKS.validate_python(card.goal.get("tasks", []))


_TASKS = TypeAdapter(list[Task])


def _instructions(task: Task) -> Iterator[str]:
    if "name" in task.wishes:
        yield f"Find the {task.domain} called {shown('name', task.wishes['name'])}."
    else:
        yield f"Find {with_article(kind(task.domain, task.wishes | task.first_choice))}."
    if task.first_choice:
        yield f"If there is none, try {with_article(kind(task.domain, task.wishes))}."
    if task.details:
        yield f"Book it {reservation(task.details)}."
        yield f"If it is full, book it {reservation(task.details | task.if_full)}."
    if task.facts:
        names = CONTACT_NAMES | PREFERENCES | AMENITIES
        yield f"Ask about its {listing([names[slot] for slot in task.facts])}."
