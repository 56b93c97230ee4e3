"""The rule-based belief tracker: it folds each tagged message into the state."""

import re

from policy.language.tagged import Span, Tagged
from policy.research.multiwoz.cues import DOMAIN_WORDS, NEGATION, OTHER_DOMAINS, SLOT_WORDS, pattern
from policy.research.multiwoz.database import Database
from policy.research.multiwoz.ontology import (
    ANY,
    DETAILS,
    DOMAINS,
    HOTEL,
    SEARCH,
    SLOTS,
    WISHES,
    other_domain,
)
from policy.research.multiwoz.state import State, Topic
from policy.research.multiwoz.values import SAME, normalise

MAX_WORDS = 50
NUMERIC = ("people", "stay", "stars", "time")
ORDINALS = (pattern("first|1st|former"), pattern("second|2nd|latter"), pattern("third|3rd"))
A_HOTEL = re.compile(r"(^|[.,?!] |\ba )hotel\b", re.IGNORECASE)
REFUSAL = pattern(r"(?:not|\w+n['’]t|dont|never) (?:\w+ ){0,2}(?:book|reserve)|cancel")
KINDS_OF_HOTEL = pattern("guest ?houses?|type|actual|proper|real|instead")


def delexicalise(message: Tagged) -> list[str]:
    text = message.text
    for span in sorted(message.spans, key=lambda span: -span.start):
        text = f"{text[: span.start]} <{span.slot}> {text[span.end :]}"
    return re.findall(r"<\w+>|[^\W_]+|\?", re.sub("['’]", "", text.lower()))[:MAX_WORDS]


def track(state: State, message: Tagged, database: Database) -> None:
    state.words = delexicalise(message)
    state.wants_person = "human" in message.acts
    state.go_ahead = False
    spans = [_as_answer(span, message, state.asked) for span in message.spans if span.slot in SLOTS]
    domains = _domains(state, message, spans, database)
    if not domains:
        return
    opening = not state.topics[HOTEL].wishes and state.domain != HOTEL
    if domains[0] != state.domain:
        state.domain, state.asked, state.listed = domains[0], [], []
    if "restart" in message.acts:
        state.topics[state.domain] = Topic(bookings=state.topic.bookings)
    stated: dict[str, dict[str, str]] = {domain: {} for domain in domains}
    for span in spans:
        domain = _owner(span, message, domains, database)
        value = _value(state, domain, span.slot, message.words(span), database)
        if value and span.slot in WISHES[domain] and not _is_just_a_noun(span, value, message, opening):
            stated[domain][span.slot] = value
    stated[state.domain] = _implied(state, message, stated[state.domain]) | stated[state.domain]
    if _prefers_a_hotel(state, message, stated[state.domain], database):
        stated[HOTEL]["type"] = HOTEL
    known = state.topic.venue
    for domain, wishes in stated.items():
        _update(state.topics[domain], domain, wishes, database)
    if "another" in message.acts and known and known == state.topic.venue and not stated[state.domain]:
        state.topic.declined.append(known)
        state.topic.wishes.pop("name", None)
        state.topic.discuss("")
    state.go_ahead = _goes_ahead(state, message, stated[state.domain])


def _as_answer(span: Span, message: Tagged, asked: list[str]) -> Span:
    """The tagger sees one message, so a bare "3" takes its slot from the question that it answers."""
    wanted = [slot for slot in asked if slot in NUMERIC]
    numbers = [other for other in message.spans if other.slot in NUMERIC]
    if numbers != [span] or not wanted or span.slot in wanted or SLOT_WORDS[span.slot].search(message.text):
        return span
    if re.search(r"\d(\d\d|\s*[ap]m)", message.words(span), re.IGNORECASE):
        return span
    return Span(wanted[0], span.start, span.end)


def _only_domain(span: Span, message: Tagged, database: Database) -> str:
    if span.slot == "name":
        found = database.resolve(message.words(span))
        return found[0] if found else ""
    owners = [domain for domain in DOMAINS if span.slot in WISHES[domain]]
    return owners[0] if len(owners) == 1 else ""


def _domains(state: State, message: Tagged, spans: list[Span], database: Database) -> list[str]:
    """The domains that a message is about, in the order in which it comes to them."""
    first = {}
    for domain in DOMAINS:
        if domain in message.acts:
            cue = DOMAIN_WORDS[domain].search(message.text)
            first[domain] = cue.start() if cue else len(message.text)
    for span in spans:
        if domain := _only_domain(span, message, database):
            first.setdefault(domain, span.start)
    return sorted(first, key=first.__getitem__) or ([state.domain] if state.domain else [])


def _owner(span: Span, message: Tagged, domains: list[str], database: Database) -> str:
    """In a message about both domains, a slot that both have goes to the one named in its clause."""
    if len(domains) == 1:
        return domains[0]
    if domain := _only_domain(span, message, database):
        return domain
    cue = DOMAIN_WORDS[domains[1]].search(message.text)
    joints = list(re.finditer(r"\b(and|also|plus|then)\b|[.;]", message.text[: cue.start()])) if cue else []
    return domains[1] if joints and span.start > joints[-1].start() else domains[0]


def _value(state: State, domain: str, slot: str, words: str, database: Database) -> str | None:
    value = normalise(slot, words, database)
    if value != SAME:
        return value
    other = state.topics[other_domain(domain)]
    venue = database.named(other_domain(domain), other.venue) or {}
    return state.topics[domain].wishes.get(slot) or venue.get(slot) or other.wishes.get(slot)


def _is_just_a_noun(span: Span, value: str, message: Tagged, opening: bool) -> bool:
    """Neither "I need a hotel" nor "book the hotel" rules out a guesthouse."""
    if (span.slot, value) != ("type", HOTEL) or KINDS_OF_HOTEL.search(message.text):
        return False
    return opening or bool(re.search(r"\b(the|this|that) $", message.text[: span.start], re.IGNORECASE))


def _prefers_a_hotel(state: State, message: Tagged, stated: dict[str, str], database: Database) -> bool:
    """With a guesthouse on the table, "a hotel" is a type. The tagger cannot tell that from the message."""
    if (
        state.domain != HOTEL
        or {"book", "any"} & set(message.acts)
        or {"type", *DETAILS[HOTEL]} & set(stated)
    ):
        return False
    current = database.named(HOTEL, state.topic.venue) or state.topic.wishes
    contrast = "type" in state.asked or current.get("type") == "guesthouse"
    return contrast and "name" not in stated and bool(A_HOTEL.search(message.text))


def _implied(state: State, message: Tagged, stated: dict[str, str]) -> dict[str, str]:
    """Wishes with no span: "I don't mind", "the second one", or a yes to "do you need parking?"."""
    implied = {}
    search = [slot for slot in SEARCH[state.domain] if slot not in stated]
    asked = [slot for slot in search if slot in state.asked]
    if "any" in message.acts:
        named = [slot for slot in search if SLOT_WORDS[slot].search(message.text)]
        implied = dict.fromkeys([slot for slot in named if f"ask:{slot}" not in message.acts] or asked, ANY)
    elif not stated and {"affirm", "deny"} & set(message.acts):
        answer = "yes" if "affirm" in message.acts else ANY
        implied = {slot: answer for slot in asked if answer == ANY or slot in ("parking", "internet")}
    for name, ordinal in zip(state.listed, ORDINALS, strict=False):
        if ordinal.search(message.text):
            implied["name"] = name
    return implied


def _update(topic: Topic, domain: str, stated: dict[str, str], database: Database) -> None:
    changed = {slot for slot in SEARCH[domain] if slot in stated and stated[slot] != topic.wishes.get(slot)}
    topic.wishes |= stated
    if named := database.named(domain, stated.get("name", "")):
        # A venue asked for by name overrides the wishes that it does not meet.
        for slot in SEARCH[domain]:
            if topic.wishes.get(slot, ANY) not in (ANY, named[slot]):
                del topic.wishes[slot]
        topic.discuss(named["name"])
    elif changed and "name" not in stated and not database.find(domain, topic.wishes):
        topic.wishes.pop("name", None)
    if changed or named:
        topic.declined = []
    if topic.venue not in [venue["name"] for venue in database.find(domain, topic.wishes)]:
        topic.discuss("")


def _goes_ahead(state: State, message: Tagged, stated: dict[str, str]) -> bool:
    gives_detail = any(slot in stated for slot in DETAILS[state.domain])
    doubts = bool(NEGATION.search(message.text)) + ("deny" in message.acts)
    # One negative word beside a detail is a correction: "no, make it Friday", "Monday won't do, try Tuesday".
    if doubts > gives_detail or REFUSAL.search(message.text) or OTHER_DOMAINS.search(message.text):
        return False
    asks = any(act.startswith("ask:") and act != "ask:reference" for act in message.acts)
    agrees = "affirm" in message.acts and "booking" in state.asked and not asks
    return gives_detail or agrees or "book" in message.acts
