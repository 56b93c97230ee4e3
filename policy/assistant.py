"""The one interface between a domain (cinema, MultiWOZ, yours) and the chat, the console and teaching."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol

from policy.language.tagged import Tagged
from worker.page import Action, Browser, Page

Json = dict[str, Any]
Help = Literal["", "asked", "stuck", "unknown_outcome"]
Outcome = Literal["confirmed", "submitting", "booked", "failed", "unknown", "cancelling"]

# The texts that the summary card's buttons send.
CONFIRM = "Confirm"
CHANGE = "Change"


class InvalidChoiceError(ValueError):
    """A person chose something that cannot be said or done here; the message says why."""


@dataclass(frozen=True)
class Surroundings:
    """What an assistant is told about where it is deployed."""

    now: Callable[[], datetime]  # aware, in the cinema's zone
    city: str = ""  # what "near me" means


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    acts: tuple[Json, ...] = ()  # as in a `bot` event; `booked` also has the order page's `url`
    choices: tuple[str, ...] = ()  # quick replies, sent back as they read


@dataclass(frozen=True, slots=True)
class Choice:
    """One decision: a sequence of act tokens to say, or else an action on the page."""

    tokens: tuple[str, ...] = ()
    action: Action | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    choice: Choice
    text: str  # the reply as a sentence, or the action in words
    probability: float


@dataclass(frozen=True, slots=True)
class Step:
    """What one step did. A step with a reply ends the bot's turn."""

    choice: Choice
    reply: Reply | None = None
    page: Page | None = None  # after the action
    did: str = ""  # the action in words: "Clicked 7:15 pm"
    candidates: tuple[Candidate, ...] = ()  # what the policy weighed, best first
    overridden: bool = False  # serving code set the policy's top choice aside
    refusal: str = ""  # why the purchase guard stopped the action
    needs_help: Help = ""
    bought: bool = False  # the action made an order, which the next reply will tell of


@dataclass(frozen=True, slots=True)
class Attempt:
    outcome: Outcome
    checkout: Json  # as given to `Ledger.submit`; empty before that
    code: str = ""


class Ledger(Protocol):
    """One conversation's purchases, stored before each call returns so that they outlive a crash."""

    def consent(self, key: str, order: Json) -> None:
        """Store the current message as consent to this order. A known key is left as it is."""

    def submit(self, key: str, checkout: Json) -> bool:
        """Move confirmed to submitting, atomically, unless a message was stored after the consent."""

    def settle(self, key: str, outcome: Outcome, code: str = "") -> None: ...

    def lookup(self, key: str) -> Attempt | None: ...


@dataclass(frozen=True, slots=True)
class Tools:
    browser: Browser
    ledger: Ledger
    practice: bool = False  # the goal came from a card, so an agreed purchase is not sent to the site


@dataclass(frozen=True, slots=True)
class GoalCard:
    lines: tuple[str, ...]  # instructions for a person
    goal: Json = field(default_factory=dict)  # for `Dialogue.achieved`


class Dialogue(Protocol):
    """One conversation in memory. If a call raises, drop it and open the last `dump` again."""

    def dump(self) -> Json:
        """Its whole state, with a format version."""

    def hear(self, message: str | Tagged, replies_seen: int | None = None) -> Tagged:
        """Take in a message, through the tagger unless it comes labelled, and return its labels.

        `replies_seen` is how many of this dialogue's replies, the greeting included, were stored
        before the message (None: all). A yes typed before a summary is no consent to it.
        """

    def mark_answered(self) -> None:
        """A person has answered the last message. Its wishes stand; its questions and its consent do not."""

    def step(self, tools: Tools | None, choice: Choice | None = None) -> Step:
        """Do one thing: the policy's choice, or a person's. The guard binds both.

        The browser is touched only for an action. A turn reaches a reply in a bounded number of steps.
        """

    def wants_to_speak(self) -> bool:
        """Whether the policy's next step would be a reply."""

    def replies(self, count: int = 5) -> Sequence[Candidate]:
        """The best valid act sequences now. Nothing changes."""

    def actions(self, count: int = 5) -> Sequence[Candidate]:
        """The best actions on the page now; none where there is no browser."""

    def preview(self, tokens: Sequence[str]) -> Reply:
        """The reply that these tokens would make, or InvalidChoiceError."""

    def sayable(self) -> Mapping[str, tuple[str, ...]]:
        """The single acts that are valid now, by name, as tokens: the parts to compose a reply from."""

    def wishes(self) -> Mapping[str, str]:
        """What the customer has asked for so far, in words."""

    def stage(self) -> str:
        """One word for how far it has come, among `Assistant.stages`."""

    def achieved(self, card: GoalCard) -> bool: ...


class Assistant(Protocol):
    """One loaded model of one domain. It is shared between threads."""

    name: str
    uses_browser: bool
    slots: tuple[str, ...]  # the span labels of its tagger
    stages: tuple[str, ...]  # in order

    def survey(self, browser: Browser) -> None:
        """Crawl the site for its names. Call it before the first dialogue, then every few minutes."""

    def start(self) -> tuple[Dialogue, Reply]:
        """A new dialogue and its greeting, whose first quick reply is an example that works today."""

    def open(self, state: Json) -> Dialogue: ...

    def goal_card(self, rng: random.Random) -> GoalCard: ...

    def templated_messages(self, query: str, card: GoalCard, count: int = 8) -> Sequence[Tagged]:
        """Messages with true labels that fit the card, best match to the query first."""
