"""What a cinema customer's message means, in canonical values."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal

FILM_FACTS = ("rating", "runtime", "genre", "director", "cast", "score", "synopsis", "released")
# What the cinema's own pages may answer. "refunds" is any question about cancelling or exchanging, and
# cancels nothing; "age_rules" is who gets in, with whom and with what ID; "arrival" is when to be there.
HOUSE_FACTS = ("parking", "access", "food", "refunds", "age_rules", "arrival")
# "price" also covers discounts, and with a `party` it asks about that kind of ticket. "code" also covers
# "did it go through?"; "ends" is when the showing is over; "seating" is which seats they have and whether
# those are together; "other" is any further fact about the film or the house.
FACTS = (*FILM_FACTS, "price", "address", "code", "other", *HOUSE_FACTS, "ends", "seating")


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
    NEAR_ME = "near_me"  # also "the nearest"; where a place is named, there is a mention of `near`
    THAT_ONE = "that_one"  # points at what was just named: "that one", "let's see it"
    THERE = "there"  # points at the theatre last named
    CHANGE = "change"  # wants a change; the new value may be missing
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
    OUT_OF_SCOPE = "out_of_scope"  # taxis, the weather, gift cards
    PAYMENT = "payment"  # how to pay or collect
    HUMAN = "human"
    # Ways to choose. Each comes with BROWSE when it is about films, with BOOK when they want the tickets,
    # with WHEN or WHERE, with COMPARE, or alone ("the cheapest one"), about whatever was last offered.
    BEST = "best"  # "anything good?", "the top rated"
    CHEAPEST = "cheapest"  # also "is there a cheaper one?"
    SOONEST = "soonest"  # "what starts soon?"; "the earliest" is a time with `pick`
    SHORTEST = "shortest"
    LONGEST = "longest"
    SURPRISE = "surprise"  # "pick a film for me"
    # "Which is better, A or B?": one `movie` or `theatre` mention holds all those named, if any are.
    # The measure is BEST, CHEAPEST, SHORTEST, LONGEST, NEWEST, NEAR_ME or a fact in `asks`, if one is given.
    COMPARE = "compare"
    UNDO = "undo"  # take back the last change; it never drops or cancels an order
    SAME = "same"  # an order like the last one, but for the mentions: "the same on Tuesday"
    LOOKING = "looking"  # not buying now: "just checking prices", "I'll get them at the door"
    # Speaks of an order as placed: "my booking", "the tickets I bought". Alone, it reads the order back or
    # asks how it stands. With CANCEL the mentions say which order; with CHANGE, what it should become.
    # A customer may leave it unsaid ("cancel it", "make that Sunday"), or say it of an order under way.
    MY_ORDER = "my_order"


def outranked(acts: Collection[str]) -> frozenset[Intent]:
    """The intents that say nothing more beside these: staff can take what Usher cannot help with."""
    return frozenset({Intent.OUT_OF_SCOPE, Intent.SMALL_TALK} if Intent.HUMAN in acts else ())


@dataclass(frozen=True, slots=True)
class Mention:
    """One wish as it was stated. It sets one of `values`, `between`, `pick`, `anything` and `shift`.

    With none set, it is a name that the lexicon lacks or a value that cannot exist ("February 30").
    """

    slot: str
    text: str = ""  # as typed
    # Every reading that fits: names as the site spells them, ISO dates, "07:15" and "19:15" for
    # "715", "standard" or "imax" or "3d", "3", a lower-case genre, an age rating such as "PG".
    # `policy.schema.slots` gives the values of the other slots.
    values: tuple[str, ...] = ()
    between: tuple[str, str] | None = None  # times, both ends included; it wraps if it ends before it starts
    pick: Literal["", "earliest", "latest", "nearest"] = ""  # "nearest" goes with values: "around 7"
    anything: bool = False  # "any theatre is fine"
    shift: int = 0  # "one more" ticket is 1; an "earlier" show or "the day before" is -1
    negated: bool = False  # "not IMAX"; with nothing else set, "a different theatre"


@dataclass(frozen=True, slots=True)
class Guest:
    """Some of the party. The mention of `tickets` beside them says what they are to the order.

    With a total they are the whole party, or part of it where they sum to less ("4 tickets, 1 a child").
    With a `shift` they join or leave ("one for my niece too", "drop the child's"). With no such mention they
    say what some of the tickets are ("one is a student"), or whose price is asked. A party of which no kind
    or age is known ("me and my wife") is only a count.
    """

    count: int = 1  # 0 where it is not said: "we are all students", "what do children pay?"
    # "adult", "child", "senior" or "student"; one of `Lexicon.ticket_types`; other words for a kind of
    # ticket, as typed; or nothing, where only the age is known or nothing is ("my niece").
    kind: str = ""
    age: int | None = None  # "under 3" is 2, and "over 65" is 65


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
    # The values that later ones replaced: Friday, in "move my Friday tickets to Sunday".
    replaced: tuple[Mention, ...] = ()
    unsure: tuple[str, ...] = field(default=(), compare=False)  # as in `Tagged`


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
    # The slot of the bot's last request or offer, "confirm" after a summary, "change" after asking what to
    # change, or empty. After "confirm_cancel" or "confirm_change", "yes, cancel it" or "yes, move it" agrees.
    asked: str = ""
    offered: tuple[str, ...] = ()  # the canonical values that the bot last named for that slot
