"""Everything that one conversation remembers. It is plain data, so any process can carry it on."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from policy.dialogue.notebook import Notebook
from policy.dialogue.wishes import Wish, no_wishes
from policy.language.meaning import Guest, Intent, Meaning, Mention
from policy.pages.directory import Directory
from policy.pages.reading import Labels
from policy.schema.order import Order, Seat, TicketType
from policy.schema.showing import Place, Showing
from policy.schema.slots import SLOT
from worker.page import Page
from worker.site_rules import SiteRules

REMEMBERED_TURNS = 6


@dataclass(frozen=True, slots=True)
class Question:
    """What the customer asked: facts, or "playing", "where", "when", "days", "films" and the like."""

    kinds: tuple[str, ...]
    about: dict[str, Wish]
    aside: bool  # it is answered beside the order and leaves that as it is
    party: tuple[Guest, ...] = ()  # whose price is asked


@dataclass(frozen=True, slots=True)
class Position:
    """Where on the site a page lies."""

    url: str = ""
    place: Place = field(default_factory=Place)
    showing: Showing | None = None  # the one being bought, from the count page on
    lists_times: bool = False
    after: str = ""  # on a page of later dates, the last day of the page before
    order: str = ""  # the code of the placed order whose page this is, or follows from


@dataclass(frozen=True, slots=True)
class Task:
    """What the conversation is doing. A change books the new order, and then cancels the old one."""

    kind: Literal["book", "cancel", "change"] = "book"
    code: str = ""  # of the placed order, once it is known which
    wanted: tuple[Mention, ...] = ()  # what a change asked for, until then
    can_cancel: bool | None = None  # unknown until the order's page has been read
    agreed: bool = False  # to the cancellation, which must now be carried out or reported


@dataclass(frozen=True, slots=True)
class Cart:
    """What the site has been told so far in one checkout."""

    basket: str  # stands for the wishes that it was filled for
    is_counted: bool = False
    seats: tuple[str, ...] = ()
    seat_map: tuple[Seat, ...] = ()
    contact: tuple[str, ...] = ()
    terms: str = ""
    release_at: str = ""  # the address of a page that can give it back
    is_left: bool = False
    terms_text: str = ""


@dataclass
class Turn:
    """What holds from one message until the reply to it."""

    intents: list[Intent] = field(default_factory=list)
    question: Question | None = None
    changed: list[str] = field(default_factory=list)
    understood: bool = True
    unsure: tuple[str, ...] = ()  # what the tagger doubted
    browsing: bool = False
    more: bool = False  # they want the values that were not yet named
    cancelled: bool = False
    undo: bool = False  # they want to cancel or change a placed order, and the bot cannot
    kept: str = ""  # the code of an order that they will no longer cancel or change
    reason: str = ""  # why the bot made a choice that it was asked to make
    leaves_message: bool = False  # for the staff whom they are waiting for
    invalid: str = ""  # a personal slot for which the message gave no usable value
    refusal: str = ""  # what the site said when it turned a step down
    consent: str = ""  # the ledger's key for the consent that this message gave
    outcome: Literal["", "booked", "refused", "unknown"] = ""
    steps: int = 0
    looks: int = 0  # pages of listings read
    subgoal: str = ""
    tried: list[str] = field(default_factory=list)  # for that subgoal
    subgoal_steps: int = 0
    given_up: list[str] = field(default_factory=list)  # subgoals
    doubts: int = 0  # how often a showing proved not to be as noted
    checked: list[str] = field(default_factory=list)  # the codes of the orders whose pages were read
    priced: list[tuple[str, ...]] = field(
        default_factory=list
    )  # the keys of the showings whose pages were read
    cancellation_sent: bool = False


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
    hedged: bool = False  # they have done something else since the summary, so "ok" only acknowledges it
    looking: bool = False  # they have said that they are not buying yet
    repeated: str = ""  # the code of the placed order that the last reply said they already have
    waits_for_staff: bool = False  # they called for a person, so nothing is sold until they ask
    last_text: str = ""
    replies: int = 0
    history: list[tuple[str, ...]] = field(default_factory=list)  # both sides' last turns, as tokens

    @property
    def last_reply(self) -> tuple[str, ...]:
        return next((tokens for tokens in reversed(self.history) if tokens[0] != "customer"), ())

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
    unsettled: Order | None = None  # it was sent, and the site has shown neither a receipt nor a refusal
    task: Task = field(default_factory=Task)
    next_order: Meaning | None = None  # the second of two in one message
    wants_more: bool = False  # they asked for an order like one that they have
    party: tuple[Guest, ...] = ()
    previous_party: tuple[Guest, ...] = ()
    details: dict[str, int] = field(default_factory=dict)  # each personal slot given, and how many times
    ticket_types: tuple[TicketType, ...] = ()
    typed_showing: tuple[str, ...] = ()  # the key of the showing that sells those
    cart: Cart | None = None
    linked: tuple[str, ...] = ()  # the key of a showing that the bot could not sell
    rules: SiteRules = field(default_factory=SiteRules)  # as last seen; the guard asks the browser
    timezone: str = ""  # that of `now`

    @property
    def under_way(self) -> bool:
        return any(wish.stated for slot, wish in self.wishes.items() if not SLOT[slot].standing)

    @property
    def live_orders(self) -> list[Order]:
        return [order for order in self.orders if not order.cancelled]

    def order(self, code: str) -> Order | None:
        return next((order for order in reversed(self.orders) if order.code == code), None)

    def clear_order(self) -> None:
        """Forget the order, but not where the customer is."""
        standing = {slot: wish for slot, wish in self.wishes.items() if SLOT[slot].standing and wish.values}
        self.wishes = no_wishes() | standing
        self.previous, self.firm, self.summary, self.wants_more = {}, False, None, False
        self.party = self.previous_party = self.linked = ()
        self.talk.topic_is_fresh, self.talk.blocked, self.talk.looking = False, "", False

    def leave_cart(self) -> None:
        """It is kept only to be given back."""
        self.cart = replace(self.cart, is_left=True) if self.cart and self.cart.release_at else None
