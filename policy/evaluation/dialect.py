"""Simulated customers who first put things in wordings that training never had, and then plainly."""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from importlib.resources import files
from typing import NamedTuple, TypeVar, cast

from policy.assistant import Json
from policy.cinema.decide import Policy
from policy.dialogue.storage import dump_state
from policy.env.customer import Habits
from policy.env.episode import Episode, World
from policy.env.goals import ORDER_SLOTS
from policy.env.rollouts import play
from policy.language.grammar import template
from policy.language.meaning import Context, Intent, Meaning, Mention
from policy.language.speak import speak
from policy.language.tagged import Tagged
from policy.language.understand import Understander, interpret
from policy.teaching.suggesting.logs import Logged, Message, Settled, settled_by_order

WORDINGS = tomllib.loads((files(__package__) / "dialect.toml").read_text("utf-8"))
IN_DIALECT = 0.6  # the chance that a value which has such a wording is first said in it
ASIDE = 0.12  # the chance of a request before any message, once in a conversation
ASKS_AGAIN = 0.7  # when it goes unanswered
CUSTOMERS_A_SITE = 25
# They know what they want and it is on sale, so whatever they have to repeat was missed.
_HABITS = Habits(situations=(), detour=0, digression=0, vagueness=0, cancelling=0)
_LEAD = re.compile(r"(?:\b(?:on|for|the|this|coming) )*$", re.IGNORECASE)
_NOUN = re.compile(r" (?:movie )?(?:ticket|seat|tix|people)", re.IGNORECASE)
Played = TypeVar("Played", bound=Episode)


class Truth(NamedTuple):
    """What some words of a message meant."""

    kind: str  # a slot, or "intent"
    wording: str
    means: str  # a key of `WORDINGS`


def drawn(wordings: Sequence[str], rng: random.Random) -> str:
    """By Zipf's law, as people's words are."""
    return template(rng.choices(wordings, [1 / rank for rank in range(1, len(wordings) + 1)])[0]).sample(rng)


class Visit(Episode):
    """It ends with the first order."""

    def __init__(
        self,
        seed: int,
        world: World,
        understander: Understander,
        in_dialect: bool,
        keeps_states: bool = False,
    ) -> None:
        self._understander, self._in_dialect = understander, in_dialect
        self._keeps_states = keeps_states
        self.messages: list[Message] = []
        self.states: list[Json] = []  # before each, if they are kept
        self.truths: dict[int, list[Truth]] = {}  # by message
        self.had_to_repeat = False
        self._settled: list[Settled] = []
        self._said: set[str] = set()
        self._request = ""  # which awaits its answer
        self._interrupted: tuple[Json, ...] | None = None  # the reply that it came after
        super().__init__(seed, world)

    @property
    def success(self) -> bool:
        placed = [[str(order[slot]) for slot in ORDER_SLOTS] for order in self.site.orders()]
        return placed == [[self.customer.goal[slot] for slot in ORDER_SLOTS]] and not self.wrong_orders

    @property
    def first_time_right(self) -> bool:
        return self.success and not self.had_to_repeat

    def logged(self) -> Logged:
        """All that the service's log would hold of it, and none of the truth."""
        return Logged(str(self.seed), self.messages, self._settled)

    def customer_speaks(self, acts: tuple[Json, ...]) -> None:
        booked = next((act for act in acts if act["act"] == "booked"), None)
        context = self.conversation.context()
        if booked:
            self._settled += settled_by_order(len(self.messages), booked["order"])
        if booked or (text := self._next_message(acts, context)) is None:
            self.done = True
            return
        if self._keeps_states:
            self.states.append(dump_state(self.conversation.state))
        heard = self._understander.tag(text, context)
        self.messages.append(Message(len(self.messages), heard, context))
        self.transcript.append(("customer", text))
        self.conversation.hear(interpret(heard, context))

    def _next_message(self, acts: tuple[Json, ...], context: Context) -> str | None:
        rng, request, self._request = self.rng, self._request, ""
        if request and not _answers(acts, request):
            self.had_to_repeat = True
            if rng.random() < ASKS_AGAIN:
                return speak(_meaning_of(request), context, rng).text
        if self._interrupted is None and "movie" in self._said and rng.random() < ASIDE:
            self._interrupted = acts
            return self._new_request(context)
        if self._interrupted and acts and acts[-1]["act"] == "handoff":  # nobody comes, so they carry on
            acts = self._interrupted
        if (meaning := self.customer.respond(acts)) is None:
            return None
        stated = {each.slot for each in meaning.mentions}
        objects = meaning.intents & {Intent.DENY, Intent.CHANGE}
        self.had_to_repeat |= not meaning.agrees and bool(objects or stated & self._said)
        message = speak(meaning, context, rng)
        new = [each for each in meaning.mentions if each.slot not in self._said and not meaning.agrees]
        self._said |= stated
        return self._reworded(message, new, context) if self._in_dialect else message.text

    def _new_request(self, context: Context) -> str:
        self._request = self.rng.choice(list(WORDINGS["requests"]))
        if not self._in_dialect:
            return speak(_meaning_of(self._request), context, self.rng).text
        text = drawn(WORDINGS["requests"][self._request], self.rng) + self.rng.choice(("", "?", " please"))
        self.truths[len(self.messages)] = [Truth("intent", text, self._request)]
        return text

    def _reworded(self, message: Tagged, mentions: Sequence[Mention], context: Context) -> str:
        text = message.text
        for span in reversed(message.spans):
            mention = next((each for each in mentions if each.slot == span.slot and each.values), None)
            is_alone = sum(each.slot == span.slot for each in message.spans) == 1
            means = _key(mention, context.now.date()) if mention and is_alone else ""
            if not means or self.rng.random() > IN_DIALECT:
                continue
            wording, before, after = (
                drawn(WORDINGS[span.slot][means], self.rng),
                text[: span.start],
                text[span.end :],
            )
            self.truths.setdefault(len(self.messages), []).append(Truth(span.slot, wording, means))
            before = _LEAD.sub("", before) if span.slot == "date" else before
            is_group = span.slot == "tickets" and wording.startswith("a ") and means != "1"
            text = before + wording + " of" * (is_group and bool(_NOUN.match(after))) + after
        return text


def _key(mention: Mention, today: date) -> str:
    ways = [mention.values[0]]
    if mention.slot == "date":
        day = date.fromisoformat(ways[0])
        ahead = (day - today).days
        ways = [*("today", "tomorrow", "overmorrow")[ahead : ahead + 1], *[f"{day:%A}"] * (ahead < 7)]
    return next((way for way in ways if way in WORDINGS.get(mention.slot, ())), "")


def wording_key(means: str) -> str:
    """The key of `WORDINGS` for what a suggestion says that some words mean."""
    return {"the day after tomorrow": "overmorrow"}.get(means, means)


def _meaning_of(request: str) -> Meaning:
    if request == Intent.HUMAN:
        return Meaning(intents=frozenset({Intent.HUMAN}))
    return Meaning(asks=(request.removeprefix("ask_"),))


def _answers(acts: Sequence[Json], request: str) -> bool:
    if request == Intent.HUMAN:
        return any(act["act"] == "handoff" and act["reason"] == "asked" for act in acts)
    return any(act["act"] == "inform" and f"ask_{act['slot']}" == request for act in acts)


def cinemas(habits: Habits = _HABITS) -> World:
    """Small sites of one layout, each crawled once. Pages have their true labels."""
    world = World(("classic",), unseen_films=True, crawls=1, customers_a_site=CUSTOMERS_A_SITE)
    return replace(world, habits=habits)


def played(policy: Policy, episodes: Iterable[Played]) -> Iterator[Played]:
    def advance(running: Sequence[Episode]) -> None:
        decisions = policy.decide([each.conversation for each in running])
        for episode, decision in zip(running, decisions, strict=True):
            episode.apply(decision.choice)

    return cast(Iterator[Played], play(episodes, advance))
