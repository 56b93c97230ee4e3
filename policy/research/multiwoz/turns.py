"""The corpus's restaurant and hotel turns, replayed through the tracker into training examples."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from policy.language.tagged import Tagged
from policy.research.multiwoz.acts import VERBS, Acts, encode
from policy.research.multiwoz.corpus import Conversation, Utterance
from policy.research.multiwoz.cues import OTHER_DOMAINS
from policy.research.multiwoz.database import Database
from policy.research.multiwoz.labelling import Labeller, clerk_acts, groups, parts
from policy.research.multiwoz.observation import Example, observe
from policy.research.multiwoz.ontology import DOMAINS
from policy.research.multiwoz.state import Booking, State
from policy.research.multiwoz.tracker import track


@dataclass(frozen=True, slots=True)
class Exchange:
    message: Tagged
    example: Example | None  # None where the clerk's reply has no acts in our domains


def exchanges(conversations: Iterable[Conversation], database: Database) -> list[Exchange]:
    labeller = Labeller(database)
    return [row for each in conversations for row in _replay(each, labeller, database)]


def _replay(conversation: Conversation, labeller: Labeller, database: Database) -> Iterator[Exchange]:
    state, ours = State(key=""), False
    for customer, clerk in zip(conversation.log[::2], conversation.log[1::2], strict=False):
        spoken = groups(customer) | groups(clerk)
        named = [domain for domain in DOMAINS if domain in spoken]
        elsewhere = bool(spoken - set(VERBS)) or bool(OTHER_DOMAINS.search(customer.text))
        # A turn with no domain of its own, such as a thank-you, goes with the turn before it.
        ours = not elsewhere and (ours or bool(named))
        if not ours:
            continue
        if len(named) == 1:
            state.domain = state.domain or named[0]
        message = labeller.label(customer)
        track(state, message, database)
        if len(named) == 1:
            state.domain = named[0]
        acts = clerk_acts(clerk)
        yield Exchange(message, Example(observe(state, database), encode(acts)) if acts else None)
        if state.domain:
            _follow(state, clerk, acts, database)


def _follow(state: State, clerk: Utterance, acts: Acts, database: Database) -> None:
    """Note what the clerk's reply asked, put forward and booked."""
    state.asked = [
        slot for (_, verb), slots in acts.items() if verb in ("request", "select") for slot in slots
    ]
    state.asked += ["booking"] * (("booking", "inform") in acts)
    names = [re.sub(r" (?=['-])", "", value) for _, _, slot, value in parts(clerk) if slot == "name"]
    for found in map(database.resolve, names[:1]):
        if found and found[0] == state.domain:
            state.topic.discuss(found[1])
    if ("booking", "book") in acts:
        topic = state.topic
        topic.discuss(topic.venue or "unnamed")
        topic.bookings[topic.venue] = Booking(topic.venue, state.details(state.domain), "")
