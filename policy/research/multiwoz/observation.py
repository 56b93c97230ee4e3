"""What the policy is told of a dialogue: the last message, and each domain's beliefs and matches."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from policy.research.multiwoz.acts import Tokens
from policy.research.multiwoz.database import Database
from policy.research.multiwoz.ontology import ANY, DOMAINS, WISHES
from policy.research.multiwoz.state import State

# The upper ends of the database vector's bins. One more bin holds every larger count.
COUNT_BINS = (0, 1, 3, 5, 10)


class Wish(NamedTuple):
    empty: bool
    filled: bool
    any: bool


class Belief(NamedTuple):
    """Of one domain."""

    wishes: Mapping[str, Wish]
    progress: tuple[bool, bool, bool]  # whether it is being discussed, has a venue and is booked
    matches: tuple[bool, ...]  # the database vector


@dataclass(frozen=True, slots=True)
class Observation:
    words: tuple[str, ...]
    domain: str
    beliefs: Mapping[str, Belief]


@dataclass(frozen=True, slots=True)
class Example:
    observation: Observation
    tokens: Tokens


def observe(state: State, database: Database) -> Observation:
    beliefs = {domain: _belief(state, domain, database) for domain in DOMAINS}
    return Observation(tuple(state.words), state.domain, beliefs)


def _belief(state: State, domain: str, database: Database) -> Belief:
    topic = state.topics[domain]
    values = {slot: topic.wishes.get(slot) for slot in WISHES[domain]}
    place = bisect_left(COUNT_BINS, len(state.matches(domain, database)))
    return Belief(
        {slot: Wish(value is None, value not in (None, ANY), value == ANY) for slot, value in values.items()},
        (domain == state.domain, bool(topic.venue), bool(state.booking(domain))),
        tuple(place == index for index in range(len(COUNT_BINS) + 1)),
    )
