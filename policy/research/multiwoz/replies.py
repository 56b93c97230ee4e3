"""Turns valid acts into a reply, filling in values from the state and the database."""

import base64
import hashlib
from dataclasses import dataclass, field

from policy.assistant import Json, Reply
from policy.research.multiwoz.acts import Acts, Options
from policy.research.multiwoz.ontology import DETAILS, HOTEL, RESTAURANT, SEARCH, other_domain
from policy.research.multiwoz.state import Booking, State
from policy.research.multiwoz.values import shown
from policy.research.multiwoz.wording import (
    AMENITIES,
    PREFERENCES,
    about,
    kind,
    listing,
    reservation,
    with_article,
)

MOST_LISTED = 3
REMEMBERED_REPLIES = 3
DETAIL_QUESTIONS = {
    HOTEL: {"day": "which day do you arrive", "people": "for how many people", "stay": "for how many nights"},
    RESTAURANT: {"day": "for which day", "people": "for how many people", "time": "at what time"},
}
DETAIL_CHOICES = {
    "day": ("Friday", "Saturday", "Sunday"),
    "people": ("1 person", "2 people", "4 people"),
    "stay": ("1 night", "2 nights", "3 nights"),
    "time": ("12:30 pm", "6:00 pm", "7:30 pm"),
}
OPENERS = {HOTEL: "I need a place to stay", RESTAURANT: "I need a restaurant"}


@dataclass
class Draft:
    """A reply, with what saying it would change."""

    sentences: list[str] = field(default_factory=list)
    acts: list[Json] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    venue: str = ""
    told: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    booking: Booking | None = None

    @property
    def reply(self) -> Reply:
        return Reply(" ".join(self.sentences), tuple(self.acts), tuple(self.choices))

    def say(self, state: State) -> None:
        state.asked, state.listed, state.go_ahead = self.asked, self.listed, False
        state.replies += 1
        state.recent = [*state.recent, self.reply.text][-REMEMBERED_REPLIES:]
        if self.venue:
            state.topic.discuss(self.venue)
            state.topic.told = sorted({*state.topic.told, *self.told})
        if self.booking:
            state.topic.bookings[self.booking.name] = self.booking


def compose(acts: Acts, options: Options) -> Draft:
    """Statements come before questions, whatever the order of the tokens."""
    writer = _Writer(acts, options)
    writer.courtesy()
    if options.domain:
        writer.no_match()
        writer.matches()
        writer.venue()
        writer.booking()
        writer.selection()
        writer.preferences()
        writer.booking_questions()
    writer.closing()
    return writer.draft


class _Writer:
    def __init__(self, acts: Acts, options: Options) -> None:
        self.acts, self.options = acts, options
        self.state, self.domain = options.state, options.domain
        self.draft = Draft()

    def slots(self, verb: str, group: str = "") -> frozenset[str]:
        return self.acts.get((group or self.domain, verb), frozenset())

    def add(self, sentence: str, *acts: Json) -> None:
        self.draft.sentences.append(sentence[0].upper() + sentence[1:])
        self.draft.acts += acts

    def ask(self, sentence: str, slots: list[str], choices: list[str]) -> None:
        self.add(sentence, *({"act": "request", "slot": slot} for slot in slots))
        self.draft.asked += slots
        self.draft.choices = self.draft.choices or choices

    def wanted(self, plural: bool) -> str:
        return kind(self.domain, self.state.topic.wishes, plural)

    def courtesy(self) -> None:
        if ("general", "welcome") in self.acts:
            self.add("You're welcome.")
        elif ("general", "greet") in self.acts:
            self.add("Happy to help.", {"act": "greet"})

    def no_match(self) -> None:
        if (self.domain, "nooffer") not in self.acts:
            return
        topic = self.state.topic
        if self.options.wished("name"):
            missing, slot = f"a {self.domain} called {shown('name', topic.wishes['name'])}", "name"
        else:
            missing, slot = f"any {'other ' * bool(topic.declined)}{self.wanted(plural=True)}", "search"
        self.add(f"Sorry, I can't find {missing}.", {"act": "unavailable", "slot": slot})
        relaxed = [slot for slot in SEARCH[self.domain] if slot in PREFERENCES and self.options.wished(slot)]
        self.draft.choices = [f"Any {PREFERENCES[slot]} is fine" for slot in relaxed]

    def matches(self) -> None:
        informed = self.slots("inform")
        if not informed or not ("choice" in informed or not self.about_a_venue()):
            return
        count = len(self.options.matches)
        found = f"one {self.wanted(plural=False)}" if count == 1 else f"{count} {self.wanted(plural=True)}"
        self.add(f"I found {found}.", {"act": "inform", "slot": "choice", "value": str(count)})

    def about_a_venue(self) -> bool:
        return bool(self.state.topic.venue) or self.options.names_venue(self.acts)

    def venue(self) -> None:
        venue, naming = self.options.venue, self.options.names_venue(self.acts)
        facts = sorted((self.slots("inform") | self.slots("recommend")) - {"choice", "name"})
        if not venue or not self.about_a_venue() or not (facts or naming):
            return
        if self.domain == HOTEL and {"price", "stars"} & set(facts):
            facts = sorted({*facts, "type"})  # they need a noun
        name = shown("name", venue["name"])
        self.draft.venue, self.draft.told = venue["name"], facts
        self.draft.acts += [
            {"act": "inform", "slot": slot, "value": venue.get(slot, "")} for slot in ("name", *facts)
        ]
        if venue["name"] != self.state.topic.venue:
            self.add(f"That's {name}." if len(self.options.matches) == 1 else f"I'd suggest {name}.")
            name = "It"
        elif not facts:
            self.add(f"{name} is a good choice.")
        self.draft.sentences += about(self.domain, venue, facts, name)

    def booking(self) -> None:
        topic, details = self.state.topic, self.state.details(self.domain)
        name = shown("name", topic.venue)
        if ("booking", "nobook") in self.acts:
            slot, other = ("stay", "length of stay") if self.domain == HOTEL else ("time", "time")
            self.add(
                f"Sorry, {name} has no room {reservation(details)}. Another day or {other} may work.",
                {"act": "unavailable", "slot": "booking"},
            )
            self.draft.asked.append(slot)
        elif ("booking", "book") not in self.acts:
            return
        elif made := self.state.booking(self.domain):
            self.add(
                f"Your reference number for {name} is {made.reference}.",
                {"act": "inform", "slot": "code", "value": made.reference},
            )
        else:
            self.book(Booking(topic.venue, details, _reference(self.state.key, topic.venue)))

    def book(self, booking: Booking) -> None:
        name = shown("name", booking.name)
        changed = booking.name in self.state.topic.bookings
        what = f"changed your booking: it is now {name}" if changed else f"booked {name}"
        order = {"code": booking.reference, self.domain: name}
        order |= {slot: shown(slot, value) for slot, value in booking.details.items()}
        self.add(
            f"I've {what} {reservation(booking.details)}. Your reference number is {booking.reference}.",
            {"act": "booked", "order": order},
        )
        self.draft.booking = booking

    def selection(self) -> None:
        if (self.domain, "select") not in self.acts:
            return
        slot = min(self.slots("select"), default="name")
        values = self.options.values(slot)[:MOST_LISTED]
        words = [shown(slot, v) if slot == "name" else _option(self.domain, slot, v) for v in values]
        self.add(
            f"Would you prefer {listing(words, 'or')}?", {"act": "offer", "slot": slot, "values": values}
        )
        self.draft.asked.append(slot)
        self.draft.choices = [word[0].upper() + word[1:] for word in words if "no free" not in word]
        self.draft.listed = values if slot == "name" else []

    def preferences(self) -> None:
        slots = self.slots("request")
        if preferred := [slot for slot in PREFERENCES if slot in slots]:
            names = listing(
                [PREFERENCES[slot] for slot in preferred], "and" if self.options.matches else "or"
            )
            values = self.options.values(preferred[0])[:MOST_LISTED]
            choices = [_option(self.domain, preferred[0], value).capitalize() for value in values]
            question = f"Which {names} would you like?" if values else f"Shall I try another {names}?"
            self.ask(question, preferred, [*choices, "I don't mind"])
        if needs := [slot for slot in AMENITIES if slot in slots]:
            names = listing([AMENITIES[slot] for slot in needs])
            self.ask(f"Do you need free {names}?", needs, ["Yes", "I don't mind"])
        if "name" in slots:
            self.ask(f"Do you have a particular {self.domain} in mind?", ["name"], ["Please suggest one"])

    def booking_questions(self) -> None:
        if slots := [slot for slot in DETAILS[self.domain] if slot in self.slots("request", "booking")]:
            question = listing([DETAIL_QUESTIONS[self.domain][slot] for slot in slots])
            lead = "I can book that. " * (("booking", "inform") in self.acts)
            self.ask(f"{lead}{question.capitalize()}?", slots, list(DETAIL_CHOICES[slots[0]]))
        elif ("booking", "inform") in self.acts and ("booking", "nobook") in self.acts:
            self.ask("Which shall I try?", ["booking"], ["Is there another one?"])
        elif ("booking", "inform") in self.acts:
            details = self.state.details(self.domain)
            complete = len(details) == len(DETAILS[self.domain])
            what = ("it" if self.about_a_venue() else "one") + (
                f" {reservation(details)}" if complete else ""
            )
            self.ask(f"Shall I book {what}?", ["booking"], ["Yes, please book it", "Is there another one?"])

    def closing(self) -> None:
        if ("general", "bye") in self.acts:
            self.add("Enjoy your visit. Goodbye!", {"act": "bye"})
        elif not self.domain:
            self.ask("Are you looking for a place to stay or a restaurant?", [], list(OPENERS.values()))
        elif ("general", "reqmore") in self.acts and not self.draft.asked:
            choices = [OPENERS[other_domain(self.domain)], "That's all, thanks"]
            self.ask("Is there anything else I can do for you?", [], choices)


def _option(domain: str, slot: str, value: str) -> str:
    if slot == "area":
        return f"the {value}"
    return shown(slot, value) if slot in ("food", "price") else with_article(kind(domain, {slot: value}))


def _reference(key: str, venue: str) -> str:
    return base64.b32encode(hashlib.sha256(f"{key} {venue}".encode()).digest())[:8].decode()
