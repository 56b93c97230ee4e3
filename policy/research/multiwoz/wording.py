"""Noun phrases and clauses about hotels, restaurants and bookings."""

from collections.abc import Collection, Mapping, Sequence

from policy.research.multiwoz.database import Venue
from policy.research.multiwoz.ontology import ANY, CONTACT, DAYS, HOTEL
from policy.research.multiwoz.values import shown

PRICES = {"moderate": "moderately priced"}
AMENITIES = {"parking": "parking", "internet": "wifi"}
PREFERENCES = {
    "area": "area",
    "price": "price range",
    "food": "kind of food",
    "stars": "star rating",
    "type": "type of place",
}
CONTACT_NAMES = {"address": "address", "phone": "phone number", "postcode": "postcode"}


def listing(parts: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {joint} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def counted(count: str, one: str, many: str) -> str:
    return f"{count} {one if count == '1' else many}"


def with_article(phrase: str) -> str:
    return f"{'an' if phrase[0].lower() in 'aeiou' and not phrase.startswith('Eu') else 'a'} {phrase}"


def kind(domain: str, facts: Mapping[str, str], plural: bool = False) -> str:
    """Such as "cheap 4-star guesthouses in the north with free parking"."""
    facts = {slot: value for slot, value in facts.items() if value != ANY}
    noun = facts.get("type", "place" if domain == HOTEL else domain) + "s" * plural
    words = [
        PRICES.get(facts.get("price", ""), facts.get("price")),
        "stars" in facts and f"{facts['stars']}-star",
        "food" in facts and shown("food", facts["food"]),
        noun + " to stay" * noun.startswith("place"),
        "area" in facts and f"in the {facts['area']}",
    ]
    return " ".join(word for word in [*words, _amenities(facts) and f"with {_amenities(facts)}"] if word)


def _amenities(facts: Mapping[str, str]) -> str:
    named = {name: facts[slot] for slot, name in AMENITIES.items() if slot in facts}
    return listing([f"{'free' if value == 'yes' else 'no free'} {name}" for name, value in named.items()])


def about(domain: str, venue: Venue, slots: Collection[str], subject: str) -> list[str]:
    """Sentences that give these facts, the first of them with this subject."""
    facts = {slot: venue[slot] for slot in slots if slot not in (*CONTACT, "name")}
    sentences = []
    if set(facts) == {"area"}:
        sentences.append(f"{subject} is in the {facts['area']}.")
    elif facts and set(facts) <= set(AMENITIES):
        sentences.append(f"{subject} has {_amenities(facts)}.")
    elif facts:
        sentences.append(f"{subject} is {with_article(kind(domain, facts))}.")
    known = [f"{CONTACT_NAMES[s]} is {shown(s, venue[s])}" for s in CONTACT if s in slots and s in venue]
    if known:
        lead = "The " if sentences or subject == "It" else f"For {subject}, the "
        sentences.append(lead + listing([known[0], *(f"the {clause}" for clause in known[1:])]) + ".")
    if unknown := [CONTACT_NAMES[slot] for slot in CONTACT if slot in slots and slot not in venue]:
        sentences.append(f"I have no {listing(unknown, 'or')} for {shown('name', venue['name'])}.")
    return sentences


def reservation(details: Mapping[str, str]) -> str:
    """Such as "for 2 people on Friday at 7:00 pm"."""
    people, day = counted(details["people"], "person", "people"), shown("day", details["day"])
    if "stay" in details:
        return f"for {people} for {counted(details['stay'], 'night', 'nights')} from {day}"
    return f"for {people} {'on ' * (details['day'] in DAYS)}{day} at {shown('time', details['time'])}"
