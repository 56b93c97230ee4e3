"""Puts a logged message to a model again, to see what it would make of it."""

import copy
from dataclasses import dataclass
from datetime import UTC
from zoneinfo import ZoneInfo

from policy.assistant import Assistant, Json, Surroundings
from policy.cinema.assistant import CinemaAssistant
from policy.cinema.conversation import Conversation
from policy.dialogue.storage import load_state
from policy.language.meaning import Context
from policy.pages.programme import Programme


@dataclass(frozen=True, slots=True)
class Response:
    acts: tuple[str, ...]  # of the message
    wishes: dict[str, str]
    step: str  # the reply or, where it would first use the site, that action
    tokens: tuple[str, ...]  # of the reply

    def differs_from(self, other: "Response") -> bool:
        """Where the reply is still to come, other intents may change it, so they count."""
        if (self.wishes, self.step) != (other.wishes, other.step):
            return True
        return not self.tokens and set(self.acts) != set(other.acts)


def respond(assistant: Assistant, state: Json, text: str | None) -> Response:
    """`state` is from just before the message or, with none, the step. No site is touched."""
    dialogue = as_it_was(assistant, state).open(state)
    acts = () if text is None else dialogue.hear(text).acts
    best = dialogue.replies(1) if dialogue.wants_to_speak() else dialogue.actions(1)
    step, tokens = (best[0].text, best[0].choice.tokens) if best else ("", ())
    return Response(acts, dict(dialogue.wishes()), step, tokens)


def context_of(state: Json) -> Context:
    """What a cinema message that came after this state was heard in."""
    return Conversation(load_state(state), lambda page, directory: ()).context()


def as_it_was(assistant: Assistant, stored: Json) -> Assistant:
    """With the clock and the names of that moment. The showings that it had not noted by then are gone."""
    if not isinstance(assistant, CinemaAssistant):
        return assistant
    state, then = load_state(stored), copy.copy(assistant)
    now = state.now.replace(tzinfo=ZoneInfo(state.timezone) if state.timezone else UTC)
    then.surroundings = Surroundings(lambda: now, state.home_city)
    then.programme = Programme(state.directory, rules=state.rules)
    return then
