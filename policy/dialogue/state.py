"""Everything that one conversation remembers. It is plain data, so any process can carry it on."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from policy.dialogue.notebook import Notebook
from policy.dialogue.wishes import NO_WISH, Wish, no_wishes
from policy.language.meaning import Intent
from policy.pages.directory import Directory
from policy.pages.reading import Labels
from policy.schema.order import Order
from policy.schema.showing import Place, Showing
from worker.page import Page

REMEMBERED_TURNS = 6


@dataclass(frozen=True, slots=True)
class Question:
    """What the customer asked: facts, or "playing", "where", "when", "days" and "films"."""

    kinds: tuple[str, ...]
    about: dict[str, Wish]
    aside: bool  # it is answered beside the order and leaves that as it is


@dataclass(frozen=True, slots=True)
class Position:
    """Where on the site a page lies."""

    url: str = ""
    place: Place = field(default_factory=Place)
    showing: Showing | None = None  # the one being bought, from the count page on
    lists_times: bool = False
    after: str = ""  # on a page of later dates, the last day of the page before


@dataclass
class Turn:
    """What holds from one message until the reply to it."""

    intents: list[Intent] = field(default_factory=list)
    question: Question | None = None
    changed: list[str] = field(default_factory=list)
    understood: bool = True
    browsing: bool = False
    more: bool = False  # they want the values that were not yet named
    cancelled: bool = False
    undo: bool = False  # they want to cancel or change a finished order
    consent: str = ""  # the ledger's key for the consent that this message gave
    outcome: Literal["", "booked", "refused", "unknown"] = ""
    steps: int = 0
    looks: int = 0  # pages of listings read
    subgoal: str = ""
    tried: list[str] = field(default_factory=list)  # for that subgoal
    given_up: list[str] = field(default_factory=list)  # subgoals


@dataclass
class Talk:
    """The thread of the conversation."""

    asked: str = ""  # a slot, "confirm" or "change"
    offered: tuple[str, ...] = ()
    named: tuple[str, ...] = ()  # every value named for that slot since it was first asked
    times_asked: int = 0
    stalls: int = 0  # messages in a row that moved nothing
    shown: tuple[Showing, ...] = ()  # the showtimes in the last reply
    topic_movie: str = ""
    topic_theatre: str = ""
    topic_is_fresh: bool = False  # the last reply spoke of that film
    question: Question | None = None
    unanswered: tuple[str, ...] = ()  # facts asked before any film was named
    city_asked: bool = False
    blocked: str = ""  # the slot that the last reply called unavailable
    replies: int = 0
    history: list[tuple[str, ...]] = field(default_factory=list)  # both sides' last turns, as tokens

    def remember(self, tokens: tuple[str, ...]) -> None:
        self.history = [*self.history, tokens][-REMEMBERED_TURNS:]


@dataclass
class State:
    now: datetime  # local time of the last message
    directory: Directory
    home_city: str = ""
    wishes: dict[str, Wish] = field(default_factory=no_wishes)
    previous: dict[str, Wish] = field(default_factory=dict)  # what the last change replaced
    firm: bool = False  # the film was chosen, not just asked about
    talk: Talk = field(default_factory=Talk)
    turn: Turn = field(default_factory=Turn)
    notebook: Notebook = field(default_factory=Notebook)
    read_at: datetime | None = None
    page: Page | None = None
    labels: Labels = ()
    position: Position = field(default_factory=Position)
    trail: list[Position] = field(default_factory=list)  # the pages that Back leads through
    home_url: str = ""
    summary: Order | None = None
    summary_reply: int = 0  # the number of the reply that first showed it
    orders: list[Order] = field(default_factory=list)

    @property
    def under_way(self) -> bool:
        return any(wish.stated for slot, wish in self.wishes.items() if slot != "city")

    def clear_order(self) -> None:
        """Forget the order but not the city, which is where the customer is."""
        city = self.wishes["city"]
        self.wishes = no_wishes() | {"city": city if city.values else NO_WISH}
        self.previous, self.firm, self.summary = {}, False, None
        self.talk.topic_is_fresh, self.talk.blocked = False, ""
