"""The cinema assistant: the trained tagger and policy around a conversation, as the service uses them."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from policy.assistant import CONFIRM, Candidate, Choice, GoalCard, Json, Reply, Step, Surroundings, Tools
from policy.cinema import cards
from policy.cinema.conversation import Conversation
from policy.cinema.decide import Policy
from policy.cinema.decider import Output
from policy.cinema.features import observe
from policy.cinema.network import Network
from policy.dialogue.replies.compose import TOKENS
from policy.dialogue.replies.part import time_wished
from policy.dialogue.replies.prompts import WHATS_ON
from policy.dialogue.state import State
from policy.dialogue.storage import dump_state, load_state
from policy.dialogue.wishes import Wish
from policy.language import phrase
from policy.language.interpret import interpret
from policy.language.meaning import Context, Intent, Meaning
from policy.language.tagged import Tagged
from policy.language.understand import SPAN_SLOTS, Understander
from policy.pages.crawl import crawl
from policy.pages.directory import Directory
from policy.pages.programme import Programme
from policy.pages.reading import Labeller
from worker.page import Browser

LOGGED_CANDIDATES = 3


class CinemaAssistant:
    name = "cinema"
    uses_browser = True
    slots: tuple[str, ...] = tuple(SPAN_SLOTS)
    stages: tuple[str, ...] = ("greeted", "film", "showing", "tickets", "summary", "booked")

    def __init__(self, network: Network, understander: Understander, surroundings: Surroundings) -> None:
        self.network, self.understander, self.surroundings = network, understander, surroundings
        self.policy = Policy(network.decider)
        self.programme = Programme()  # replaced whole by each crawl

    @classmethod
    def load(cls, folder: Path, surroundings: Surroundings) -> "CinemaAssistant":
        return cls(Network.load(folder), Understander.load(folder), surroundings)

    def now(self) -> datetime:
        return self.surroundings.now().replace(tzinfo=None)

    def survey(self, browser: Browser) -> None:
        self.programme = crawl(browser, self.label, self.now())

    @property
    def label(self) -> Labeller:
        return self.network.reader.label

    @property
    def directory(self) -> Directory:
        return self.programme.directory

    def start(self) -> tuple["CinemaDialogue", Reply]:
        conversation = Conversation(
            State(self.now(), self.directory, self.surroundings.city), self.network.reader.label
        )
        conversation.greet()
        example = cards.example(self.programme, self.now())
        text = "Hi! I can tell you what's playing and book your tickets. What would you like to see?"
        return CinemaDialogue(self, conversation), Reply(
            text, ({"act": "greet"},), (*filter(None, [example]), WHATS_ON)
        )

    def open(self, state: Json) -> "CinemaDialogue":
        return CinemaDialogue(self, Conversation(load_state(state), self.network.reader.label))

    def goal_card(self, rng: random.Random) -> GoalCard:
        return cards.draw_card(self.programme, self.now(), rng)

    def templated_messages(self, query: str, card: GoalCard, count: int = 8) -> Sequence[Tagged]:
        return cards.messages(query, card, Context(self.now(), self.directory.lexicon), count)


class CinemaDialogue:
    def __init__(self, assistant: CinemaAssistant, conversation: Conversation) -> None:
        self._assistant, self.conversation = assistant, conversation

    def dump(self) -> Json:
        return dump_state(self.conversation.state)

    def hear(self, message: str | Tagged, replies_seen: int | None = None) -> Tagged:
        conversation, assistant = self.conversation, self._assistant
        conversation.advance_clock(assistant.now(), assistant.directory)
        context = conversation.context()
        tagged = assistant.understander.tag(message, context) if isinstance(message, str) else message
        pressed_confirm = tagged.text == CONFIRM
        meaning = (
            Meaning(intents=frozenset({Intent.AFFIRM}), agrees=True)
            if pressed_confirm
            else interpret(tagged, context)
        )
        conversation.hear(meaning, replies_seen)
        return tagged

    def mark_answered(self) -> None:
        self.conversation.mark_answered()

    def _weigh(self) -> Output:
        return self._assistant.policy.weigh([observe(self.conversation)])

    def step(self, tools: Tools | None, choice: Choice | None = None) -> Step:
        conversation, policy = self.conversation, self._assistant.policy
        if tools and (recovered := conversation.recover(tools)):
            return recovered
        if choice is not None:
            return conversation.do(choice, tools)
        output = self._weigh()
        decision = policy.decide([conversation], output)[0]
        weigh = policy.replies if decision.choice.action is None else policy.actions
        candidates = tuple(weigh(conversation, output, LOGGED_CANDIDATES))
        return replace(
            conversation.do(decision.choice, tools), candidates=candidates, overridden=decision.overridden
        )

    def wants_to_speak(self) -> bool:
        return self._assistant.policy.decide([self.conversation])[0].choice.action is None

    def replies(self, count: int = 5) -> Sequence[Candidate]:
        return self._assistant.policy.replies(self.conversation, self._weigh(), count)

    def actions(self, count: int = 5) -> Sequence[Candidate]:
        return self._assistant.policy.actions(self.conversation, self._weigh(), count)

    def preview(self, tokens: Sequence[str]) -> Reply:
        return self.conversation.composer.reply(tokens)

    def sayable(self) -> Mapping[str, tuple[str, ...]]:
        return {token: (token,) for token in TOKENS if self.conversation.composer.part(token)}

    def wishes(self) -> Mapping[str, str]:
        state = self.conversation.state
        wishes = state.wishes
        if state.orders and not state.under_way:
            wishes = {
                slot: Wish((str(value),))
                for slot, value in state.orders[-1].public().items()
                if slot in wishes
            }
        return {slot: _in_words(slot, wish) for slot, wish in wishes.items() if wish.stated}

    def stage(self) -> str:
        state, order = self.conversation.state, self.conversation.view.order
        reached = (
            True,
            state.under_way,
            order.movie,
            order.showing,
            state.summary,
            state.orders and not state.under_way,
        )
        return [stage for stage, there in zip(self._assistant.stages, reached, strict=True) if there][-1]

    def achieved(self, card: GoalCard) -> bool:
        orders = [order.public() for order in self.conversation.state.orders]
        return len(orders) == 1 and all(orders[0].get(slot) == value for slot, value in card.goal.items())


def _in_words(slot: str, wish: Wish) -> str:
    if wish.unknown or wish.anything:
        return wish.unknown or "any"
    if slot == "time":
        return f"{wish.pick if not wish.values else ''} {time_wished(wish).removeprefix('at ')}".strip()
    return (
        phrase.listed([phrase.full_day(each) if slot == "date" else each for each in wish.values], "or")
        or wish.pick
    )
