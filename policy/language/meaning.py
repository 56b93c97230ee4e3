"""What a cinema customer's message means, in canonical values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal

FILM_FACTS = ("rating", "runtime", "genre", "director", "cast", "score", "synopsis", "released")
# "code" also covers "did it go through?"; "other" is a fact that no listing holds, such as parking.
FACTS = (*FILM_FACTS, "price", "address", "code", "other")


class Intent(StrEnum):
    AFFIRM = "affirm"
    DENY = "deny"
    HESITATE = "hesitate"  # "hold on", "maybe", "yes if my friend comes"
    BOOK = "book"  # wants tickets, or chooses: "let's see that", "two for Heat"
    BROWSE = "browse"  # which films are on?
    NEWEST = "newest"  # with BROWSE: what is new?
    MORE = "more"  # "what else?", "any other times?"
    PLAYING = "playing"  # "is X playing?"
    WHERE = "where"  # which theatres?
    WHEN = "when"  # which showtimes?
    WHICH_DAYS = "which_days"
    WHAT_ABOUT = "what_about"  # "what about Y?", "and Y?"
    NEAR_ME = "near_me"
    THAT_ONE = "that_one"  # points at what was just named: "that one", "let's see it"
    THERE = "there"  # points at the theatre last named
    CHANGE = "change"  # wants a change without giving the new value
    CANCEL = "cancel"  # drop the order under way, or undo a finished one
    KEEP = "keep"  # "leave it as it was"; with CANCEL, "never mind"
    RESTART = "restart"
    ANOTHER = "another"  # a second booking
    REPEAT = "repeat"  # "sorry, what?"
    GREET = "greet"
    THANKS = "thanks"
    BYE = "bye"
    HELP = "help"
    SMALL_TALK = "small_talk"
    OUT_OF_SCOPE = "out_of_scope"  # popcorn, seat numbers, taxis
    PAYMENT = "payment"  # how to pay or collect
    HUMAN = "human"


@dataclass(frozen=True, slots=True)
class Mention:
    """One wish as it was stated. It sets one of `values`, `between`, `pick`, `anything` and `shift`.

    With none set, it is a name that the lexicon lacks or a value that cannot exist ("February 30").
    """

    slot: str
    text: str = ""  # as typed
    # Every reading that fits: names as the site spells them, ISO dates, "07:15" and "19:15" for
    # "715", "standard" or "imax" or "3d", "3", a lower-case genre, an age rating such as "PG".
    values: tuple[str, ...] = ()
    between: tuple[str, str] | None = None  # times, both ends included
    pick: Literal["", "earliest", "latest", "nearest"] = ""  # "nearest" goes with values: "around 7"
    anything: bool = False  # "any theatre is fine"
    shift: int = 0  # "one more" ticket is 1; an "earlier" show or "the day before" is -1
    negated: bool = False  # "not IMAX"; with nothing else set, "a different theatre"


@dataclass(frozen=True, slots=True)
class Guest:
    """Some of the party. The total comes beside them, as a mention of `tickets`."""

    count: int = 1
    # "adult", "child", "senior" or "student"; one of `Lexicon.ticket_types`; other words for a kind of
    # ticket, as typed; or nothing, where only the age is known.
    kind: str = ""
    age: int | None = None


@dataclass(frozen=True, slots=True)
class Meaning:
    """Self-repairs are already applied. With nothing set, the message was not understood."""

    mentions: tuple[Mention, ...] = ()
    intents: frozenset[Intent] = frozenset()
    asks: tuple[str, ...] = ()  # among FACTS
    ordinal: int | None = None  # "the second one" is 1, "the last one" is -1
    # A sure yes with no negation, condition, hesitation or question. The tracker still checks that
    # the mentions change nothing.
    agrees: bool = False
    # With `agrees`: it is only an "ok" or a thumbs-up, which consents to a bare summary and to nothing else.
    acknowledges: bool = False
    party: tuple[Guest, ...] = ()  # who the tickets are for, where the message says
    then: "Meaning | None" = None  # a second order in the same message


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The names that a site shows. Compared by identity, so indexes over it can be cached."""

    movies: tuple[str, ...] = ()
    theatres: Mapping[str, str] = field(default_factory=dict)  # name to city, which may be empty
    genres: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()
    ticket_types: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Context:
    """What is needed, beyond its words, to understand a message."""

    now: datetime  # local time
    lexicon: Lexicon
    # The slot of the bot's last request or offer, "confirm" after a summary, "change" after asking
    # what to change, or empty.
    asked: str = ""
    offered: tuple[str, ...] = ()  # the canonical values that the bot last named for that slot
