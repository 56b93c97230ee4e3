"""The cinema assistant: the trained tagger and policy around a conversation, as the service uses them."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from policy.assistant import (
    CONFIRM,
    Candidate,
    Choice,
    GoalCard,
    InvalidChoiceError,
    Json,
    Reply,
    Step,
    Surroundings,
    Tools,
)
from policy.checkout.details import PrivateBrowser
from policy.cinema import cards
from policy.cinema.conversation import Conversation
from policy.cinema.decide import Policy, best_actions, best_replies, decide
from policy.cinema.weighing import FrozenNetwork, Weighing
from policy.dialogue.clock import zone_for
from policy.dialogue.observe import wishes_on_review_page
from policy.dialogue.replies.compose import TOKENS
from policy.dialogue.replies.part import time_wished
from policy.dialogue.replies.prompts import WHATS_ON
from policy.dialogue.state import State
from policy.dialogue.storage import dump_state, load_state
from policy.dialogue.wishes import NO_WISH, Wish
from policy.language import phrase
from policy.language.details import take_details
from policy.language.echoes import without_echo
from policy.language.interpret import interpret
from policy.language.meaning import Context, Intent, Meaning, Mention
from policy.language.tagged import Span, Tagged
from policy.language.understand import SPAN_SLOTS, Understander
from policy.pages.crawl import crawl, local_time
from policy.pages.directory import Directory
from policy.pages.programme import Programme
from policy.pages.reading import Labeller
from policy.schema.slots import DETAILS, SLOT, WISHES
from worker.page import Browser

LOGGED_CANDIDATES = 3
LEAST_LOGGED = 0.001  # searching for less likely replies would cost more than the step itself


class CinemaAssistant:
    name = "cinema"
    uses_browser = True
    slots: tuple[str, ...] = tuple(SPAN_SLOTS)
    stages: tuple[str, ...] = ("greeted", "film", "showing", "tickets", "summary", "booked")

    def __init__(
        self, network: FrozenNetwork, understander: Understander, surroundings: Surroundings
    ) -> None:
        self.network, self.understander, self.surroundings = network, understander, surroundings
        self.policy = Policy(network.decider)
        self.programme = Programme()  # replaced whole by each crawl

    @classmethod
    def load(cls, folder: Path, surroundings: Surroundings) -> "CinemaAssistant":
        return cls(FrozenNetwork.load(folder), Understander.load(folder), surroundings)

    @property
    def acts(self) -> Sequence[str]:
        """The intents that a message can be labelled with."""
        return self.understander.tagger.config.acts

    def now(self) -> datetime:
        """At the westernmost theatre, whose day is the last to end."""
        return local_time(self.surroundings.now(), self.programme.rules)

    def survey(self, browser: Browser) -> None:
        self.programme = crawl(browser, self.label, self.surroundings.now())

    @property
    def label(self) -> Labeller:
        return self.network.reader.label

    @property
    def directory(self) -> Directory:
        return self.programme.directory

    def choose(self, conversation: Conversation) -> Choice:
        return self.policy.decide([conversation])[0].choice

    def start(self) -> tuple["CinemaDialogue", Reply]:
        state = State(self.now(), self.directory, self.surroundings.city, rules=self.programme.rules)
        conversation = Conversation(state, self.label, self.programme)
        conversation.greet()
        example = cards.example(self.programme, self.now())
        text = "Hi! I can tell you what's playing and book your tickets. What would you like to see?"
        return CinemaDialogue(self, conversation), Reply(
            text, ({"act": "greet"},), (*filter(None, [example]), WHATS_ON)
        )

    def open(self, state: Json, details: Mapping[str, str] | None = None) -> "CinemaDialogue":
        conversation = Conversation(load_state(state, self.directory), self.label, self.programme)
        return CinemaDialogue(self, conversation, details)

    def goal_card(self, rng: random.Random) -> GoalCard:
        return cards.draw_card(self.programme, self.now(), rng)

    def templated_messages(self, query: str, card: GoalCard, count: int = 8) -> Sequence[Tagged]:
        return cards.messages(query, card, Context(self.now(), self.directory.lexicon), count)


class CinemaDialogue:
    def __init__(
        self, assistant: CinemaAssistant, conversation: Conversation, details: Mapping[str, str] | None = None
    ) -> None:
        self._assistant, self.conversation, self._details = assistant, conversation, dict(details or {})
        state = conversation.state
        state.details = {slot: times for slot, times in state.details.items() if slot in self._details}

    def dump(self) -> Json:
        return dump_state(self.conversation.state)

    def details(self) -> Mapping[str, str]:
        return self._details

    def hear(self, message: str | Tagged, replies_seen: int | None = None) -> Tagged:
        conversation = self.conversation
        conversation.programme = self._assistant.programme
        self._set_clock(())
        if isinstance(message, str):
            context = conversation.context()
            text, given, _ = take_details(message, context.asked, lexicon=context.lexicon)
            self._details |= given
            message = self._assistant.understander.tag(text, context)
        meaning = self._interpret(message)
        if self._set_clock(meaning.mentions):  # "tonight" is that theatre's
            meaning = self._interpret(message)
        known = self._details
        mentions = (
            replace(each, values=()) if each.slot in DETAILS and each.slot not in known else each
            for each in meaning.mentions
        )
        conversation.hear(replace(meaning, mentions=tuple(mentions)), replies_seen)
        return message

    def _interpret(self, message: Tagged) -> Meaning:
        state, context = self.conversation.state, self.conversation.context()
        if message.text == CONFIRM:
            return Meaning(intents=frozenset({Intent.AFFIRM}), agrees=True)
        if state.task.kind != "book" and state.talk.asked == "confirm":
            plain = without_echo(message.text, state.task.kind)
            if (
                plain != message.text
                and (meaning := interpret(self._assistant.understander.tag(plain, context), context)).agrees
            ):
                return replace(meaning, intents=frozenset({Intent.AFFIRM}))
        return interpret(message, context)

    def _set_clock(self, mentions: Sequence[Mention]) -> bool:
        """To the time at the theatres under discussion. Whether that is another zone than before."""
        state, before = self.conversation.state, self.conversation.state.timezone
        now = self._assistant.surroundings.now()
        state.timezone = zone_for(state, self._assistant.directory, mentions) or getattr(
            now.tzinfo, "key", ""
        )
        self.conversation.advance_clock(
            (now.astimezone(ZoneInfo(state.timezone)) if state.timezone else now).replace(tzinfo=None)
        )
        return state.timezone != before

    def set_wish(self, slot: str, text: str) -> None:
        if slot not in WISHES:
            raise InvalidChoiceError(f"there is no wish called {slot!r}")
        words = text.strip()
        meaning = (
            interpret(Tagged(words, (Span(slot, 0, len(words)),)), self.conversation.context())
            if words
            else Meaning()
        )
        wish = next((Wish.of(each) for each in meaning.mentions if each.slot == slot), NO_WISH)
        if words and (wish.unknown or not wish.stated):
            raise InvalidChoiceError(SLOT[slot].unknown.format(words=phrase.quoted(words)))
        self.conversation.set_wishes({slot: wish})

    def mark_answered(self) -> None:
        self.conversation.mark_answered()

    def _weigh(self) -> Weighing:
        return self._assistant.policy.weigh(self.conversation)

    def step(self, tools: Tools | None, choice: Choice | None = None) -> Step:
        conversation = self.conversation
        if tools:
            names = (*conversation.state.wishes["movie"].values, *conversation.state.directory.theatres)
            tools = replace(tools, browser=PrivateBrowser(tools.browser, self._details, names))
        if tools and (recovered := conversation.recover(tools)):
            return recovered
        if choice is not None:
            step = conversation.do(choice, tools)
            if choice.action and not (step.refusal or conversation.view.checkout):
                conversation.set_wishes(wishes_on_review_page(conversation.state, conversation.reading))
            return step
        weighing = self._weigh()
        decision = decide(conversation, weighing)
        if decision.choice.action:
            candidates = tuple(best_actions(conversation, weighing, LOGGED_CANDIDATES))
        else:
            least = 0 if decision.overridden else LEAST_LOGGED
            candidates = tuple(best_replies(conversation, weighing, LOGGED_CANDIDATES, least))
        return replace(
            conversation.do(decision.choice, tools), candidates=candidates, overridden=decision.overridden
        )

    def wants_to_speak(self) -> bool:
        return self._assistant.policy.decide([self.conversation])[0].choice.action is None

    def replies(self, count: int = 5) -> Sequence[Candidate]:
        return best_replies(self.conversation, self._weigh(), count)

    def actions(self, count: int = 5) -> Sequence[Candidate]:
        return best_actions(self.conversation, self._weigh(), count)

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
        orders = [order.public() for order in self.conversation.state.live_orders]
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
