"""Restaurants and hotels behind the interface that the chat, the console and teaching use."""

import random
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz import fuzz, process, utils

from policy.assistant import Candidate, Choice, GoalCard, InvalidChoiceError, Json, Reply, Step, Tools
from policy.language.tagged import Tagged
from policy.language.tagger import Tagger
from policy.model.storage import ModelError
from policy.research.multiwoz.acts import Options, decode, encode
from policy.research.multiwoz.corpus import Corpus
from policy.research.multiwoz.database import Database
from policy.research.multiwoz.goals import SETTINGS, card_of, draw_tasks, tasks_of
from policy.research.multiwoz.model import NAME, Policy
from policy.research.multiwoz.observation import observe
from policy.research.multiwoz.ontology import DOMAINS, HOTEL, RESTAURANT, SLOTS
from policy.research.multiwoz.replies import REMEMBERED_REPLIES, Draft, compose
from policy.research.multiwoz.state import State
from policy.research.multiwoz.tracker import track
from policy.research.multiwoz.values import shown
from policy.research.multiwoz.wording import kind, with_article
from worker.page import Browser

GREETING = (
    "Hello! I can find you a place to stay or a restaurant, and book it. "
    "This is a demo, so no real booking is made. What are you looking for?"
)
SHOWN_CANDIDATES = 5
# Different acts can read the same, so the search finds a few more sequences than are shown.
SPARE_CANDIDATES = 5


def load(model: Path, corpus: Path) -> "MultiwozAssistant":
    return MultiwozAssistant(Policy.load(model), Tagger.load(model), Corpus(corpus).database)


@dataclass
class MultiwozAssistant:
    policy: Policy
    tagger: Tagger | None  # without one, it hears only messages that come with their labels
    database: Database
    name: str = NAME
    uses_browser: bool = False
    slots: tuple[str, ...] = SLOTS
    stages: tuple[str, ...] = ("greeting", "searching", "choosing", "booking", "booked")

    def save(self, folder: Path) -> None:
        if self.tagger:
            self.tagger.save(folder)
        self.policy.save(folder)

    def tag(self, text: str) -> Tagged:
        if not self.tagger:
            raise ModelError("this model has no tagger")
        return self.tagger.tag(text)

    def survey(self, browser: Browser) -> None:
        """There is no site: the names come from the databases."""

    def start(self) -> tuple["MultiwozDialogue", Reply]:
        examples = []
        for domain, slots in ((HOTEL, ("price", "area")), (RESTAURANT, ("food", "area"))):
            venue = self.database.venues[domain][0]
            noun = kind(domain, {slot: venue[slot] for slot in slots}).replace("place", domain, 1)
            examples.append(f"I'm looking for {with_article(noun.replace(' to stay', ''))}")
        greeting = Reply(GREETING, ({"act": "greet"},), tuple(examples))
        return MultiwozDialogue(self, State(secrets.token_hex(8))), greeting

    def open(self, state: Json) -> "MultiwozDialogue":
        return MultiwozDialogue(self, State.load(state))

    def goal_card(self, rng: random.Random) -> GoalCard:
        return card_of(draw_tasks(rng, self.database, rng.choice(list(SETTINGS))))

    def templated_messages(self, query: str, card: GoalCard, count: int = 8) -> Sequence[Tagged]:
        messages = {
            message.text: message
            for task in tasks_of(card)
            for changes in (task.first_choice, task.if_full)
            for message in self.policy.templates.fitting(task.domain, task.wishes | task.details | changes)
        }
        if not query.strip():
            return list(messages.values())[:count]
        best = process.extract(
            query, list(messages), scorer=_likeness, processor=utils.default_process, limit=count
        )
        return [messages[text] for text, _, _ in best]


def _likeness(query: str, text: str, **_: object) -> float:
    """Messages that hold the query's words come first, and the shortest of those."""
    return 0.9 * fuzz.token_set_ratio(query, text) + 0.1 * fuzz.ratio(query, text)


class MultiwozDialogue:
    def __init__(self, assistant: MultiwozAssistant, state: State) -> None:
        self._assistant = assistant
        self._database = assistant.database
        self.state = state

    def dump(self) -> Json:
        return self.state.dump()

    def hear(self, message: str | Tagged, replies_seen: int | None = None) -> Tagged:
        tagged = self._assistant.tag(message) if isinstance(message, str) else message
        track(self.state, tagged, self._database)
        # The greeting is one more reply than the state counts.
        if replies_seen is not None and replies_seen <= self.state.replies and not tagged.spans:
            self.state.go_ahead = False
        return tagged

    def mark_answered(self) -> None:
        self.state.go_ahead = self.state.wants_person = False

    def step(self, tools: Tools | None, choice: Choice | None = None) -> Step:
        if choice and choice.action:
            raise InvalidChoiceError("this assistant has no page to act on")
        candidates = () if choice else tuple(self.replies())
        tokens = encode(decode((choice or candidates[0].choice).tokens))
        draft = self._draft(tokens)
        draft.say(self.state)
        stuck = self.state.recent == [draft.reply.text] * REMEMBERED_REPLIES
        return Step(
            Choice(tokens),
            draft.reply,
            candidates=candidates,
            needs_help="asked" if self.state.wants_person else "stuck" if stuck else "",
        )

    def wants_to_speak(self) -> bool:
        return True

    def replies(self, count: int = SHOWN_CANDIDATES) -> Sequence[Candidate]:
        options = Options(self.state, self._database)
        seen = observe(self.state, self._database)
        spare = SPARE_CANDIDATES if count > 1 else 0
        candidates: dict[str, Candidate] = {}
        for tokens, probability in self._assistant.policy.network.best(seen, options, count + spare):
            text = compose(decode(tokens), options).reply.text
            candidates.setdefault(text, Candidate(Choice(tokens), text, probability))
        return list(candidates.values())[:count]

    def actions(self, count: int = SHOWN_CANDIDATES) -> Sequence[Candidate]:
        return ()

    def preview(self, tokens: Sequence[str]) -> Reply:
        return self._draft(tokens).reply

    def sayable(self) -> Mapping[str, tuple[str, ...]]:
        return Options(self.state, self._database).singles()

    def wishes(self) -> Mapping[str, str]:
        return {
            f"{domain} {slot}": shown(slot, value)
            for domain in DOMAINS
            for slot, value in self.state.topics[domain].wishes.items()
        }

    def stage(self) -> str:
        state = self.state
        if any(topic.bookings for topic in state.topics.values()):
            return "booked"
        if not state.domain:
            return "greeting"
        if not state.topic.venue:
            return "searching"
        return "booking" if state.details(state.domain) else "choosing"

    def achieved(self, card: GoalCard) -> bool:
        tasks = tasks_of(card)
        return bool(tasks) and all(task.achieved(self.state, self._database) for task in tasks)

    def _draft(self, tokens: Sequence[str]) -> Draft:
        acts, options = decode(tokens), Options(self.state, self._database)
        if fault := options.fault(acts):
            raise InvalidChoiceError(fault)
        return compose(acts, options)
