"""Every slot, declared once. Tracking, replies, the network's inputs and its acts follow from this table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# Each kind has one parser in `policy.language`.
Kind = Literal[
    "name",
    "date",
    "time",
    "count",
    "format",
    "genre",
    "choice",
    "seats",
    "email",
    "person",
    "phone",
    "text",
]


@dataclass(frozen=True, slots=True)
class Slot:
    name: str
    kind: Kind
    question: str
    unknown: str  # the reply to `{words}` that are no value of it
    reminder: str = ""  # opens the same choices, a second time
    words: Mapping[str, str] = field(default_factory=dict)  # of a choice: each value's pattern
    of_showing: bool = False  # it is a field of `Showing`, and narrows the showings
    standing: bool = False  # it is about the customer, so it outlasts an order
    personal: bool = False  # it is stored apart, and everything else sees `placeholder`

    @property
    def placeholder(self) -> str:
        return f"{{{self.name}}}"


_TABLE = (
    Slot(
        "movie",
        "name",
        "Which film would you like to see?",
        "I couldn't find {words} among the films showing.",
        "Which film shall it be",
        of_showing=True,
    ),
    Slot(
        "theatre",
        "name",
        "Which theatre would you like?",
        "I couldn't find a theatre called {words} on this site.",
        "Which theatre shall it be",
        of_showing=True,
    ),
    Slot(
        "city",
        "name",
        "Which city are you in?",
        "This site lists no theatres in {words}.",
        "Which city suits you",
        of_showing=True,
        standing=True,
    ),
    Slot(
        "date",
        "date",
        "Which day would you like?",
        "I can't find {words} on the calendar.",
        "Which day suits you",
        of_showing=True,
    ),
    Slot(
        "time",
        "time",
        "What time would you like?",
        "I can't make a showtime out of {words}.",
        "Which showtime suits you",
        of_showing=True,
    ),
    Slot(
        "format",
        "format",
        "Which format would you like?",
        "I don't see any showings in {words}.",
        "Which format would you like",
        of_showing=True,
    ),
    Slot(
        "tickets",
        "count",
        "How many tickets would you like?",
        "I can't book {words} as a number of tickets.",
        "How many shall I book",
    ),
    Slot("genre", "genre", "What kind of film would you like?", "I don't see any {words} films right now."),
    # Seat names such as "F7", a row as "row F", or "front", "middle", "back", "aisle", "wheelchair".
    Slot("seats", "seats", "Where would you like to sit?", "I can't find {words} on the seat map."),
    # What the showing must offer. A wheelchair place is a wish for seats.
    Slot(
        "access",
        "choice",
        "Do you need captions or audio description?",
        "I don't see any showings with {words}.",
        words={
            "captions": r"caption\w*|sub ?titl\w*|subs|subbed|[co]c|deaf|hearing|hoh",
            "audio description": r"descri\w+|narrat\w+|ad|blind|sight\w*|visual\w*|vision",
        },
    ),
    # An actor or a director, as typed: it may be a surname alone, or mistyped.
    Slot("person", "text", "Which actor or director?", "I don't see any films with {words} right now."),
    # A postcode in capitals, or a landmark or district as typed. A town is a `city`.
    Slot("near", "text", "What is your postcode?", "I don't know where {words} is.", standing=True),
    # When the showing must be over: `between`, from "04:00" to that time, which may be past midnight.
    Slot("ends", "time", "When does it need to be over?", "I can't make a time out of {words}."),
    # The age in years of the youngest viewer, whom the film must suit. It says nothing of the count.
    Slot("age", "count", "How old is the youngest?", "I can't make an age out of {words}."),
    # Of a placed order, in capitals.
    Slot("code", "text", "What is the order's code?", "I don't have an order {words} in this conversation."),
    Slot(
        "email",
        "email",
        "The cinema needs an e-mail address for the order. Which shall I give?",
        "That doesn't look like an e-mail address.",
        personal=True,
    ),
    Slot("name", "person", "What name shall I put on the order?", "I didn't catch the name.", personal=True),
    Slot(
        "phone",
        "phone",
        "The cinema needs a phone number for the order. Which shall I give?",
        "That doesn't look like a phone number.",
        personal=True,
    ),
)
SLOT = {slot.name: slot for slot in _TABLE}
WISHES = tuple(slot.name for slot in _TABLE if not slot.personal)
SHOWING_SLOTS = tuple(slot.name for slot in _TABLE if slot.of_showing)
DETAILS = tuple(slot.name for slot in _TABLE if slot.personal)
