"""From the network's outputs to choices. It masks what is invalid and stops a turn that never ends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from policy.assistant import Candidate, Choice, InvalidChoiceError
from policy.cinema.conversation import MOST_STEPS, Conversation
from policy.cinema.features import observe
from policy.cinema.moves import WAYS, action_for, describe
from policy.cinema.weighing import FIRST_CONTROL_MOVE, LEAVING, FrozenDecider, Target, Weighing
from policy.dialogue.replies.aptness import asks_again, is_unprompted
from policy.model.search import Tokens
from worker.page import Action

BEAM_WIDTH = 10
GIVING_UP = ("handoff", "request(change)")
_IMPOSSIBLE = -1e6


@dataclass(frozen=True, slots=True)
class Decision:
    choice: Choice
    overridden: bool = False


def action_of(conversation: Conversation, move: int) -> Action:
    if move < FIRST_CONTROL_MOVE:
        return Action(LEAVING[move])
    row, way = divmod(move - FIRST_CONTROL_MOVE, len(WAYS))
    controls, reading = conversation.controls, conversation.view.reading
    if reading is None or row >= len(controls) or WAYS[way] not in controls[row].texts:
        raise InvalidChoiceError("the page has no control that can be used in that way")
    return action_for(reading, controls[row], WAYS[way])


def target_of(conversation: Conversation, choice: Choice) -> Target:
    """The choice in the network's terms. Controls that look alike to it are equally right."""
    action = choice.action
    if action is None:
        return Target(choice.tokens)
    if action.verb in LEAVING:
        return Target(moves=(LEAVING.index(action.verb),))
    used = next((control for control in conversation.controls if control.index == action.element), None)
    ways = (
        [way for way, text in used.texts.items() if text.casefold() == action.text.casefold()] if used else []
    )
    if used is None or not ways:
        raise InvalidChoiceError("the policy can only click a control, or enter a value that was wished for")
    alike = (
        row
        for row, each in enumerate(conversation.controls)
        if (each.labels, each.flags) == (used.labels, used.flags)
    )
    return Target(moves=tuple(FIRST_CONTROL_MOVE + row * len(WAYS) + WAYS.index(ways[0]) for row in alike))


class Policy:
    def __init__(self, decider: FrozenDecider) -> None:
        self.decider = decider

    def weigh(self, conversation: Conversation) -> Weighing:
        return self.decider.weigh(observe(conversation))

    def decide(self, conversations: Sequence[Conversation]) -> list[Decision]:
        return [decide(each, self.weigh(each)) for each in conversations]


def decide(conversation: Conversation, weighing: Weighing) -> Decision:
    """The likeliest valid choice."""
    if not weighing.speaks and conversation.state.turn.steps < MOST_STEPS:
        return _untried(conversation, weighing.moves)
    if weighing.speaks and not conversation.composer.fault(said := weighing.acts.greedy):
        return Decision(Choice(said))
    valid = best_replies(conversation, weighing, 1) if weighing.speaks else []
    return Decision(valid[0].choice if valid else _last_resort(conversation), overridden=True)


def best_replies(
    conversation: Conversation, weighing: Weighing, count: int, least: float = 0.0
) -> list[Candidate]:
    """The best valid replies. Far down the ranks the order is noise, so what is not apt is left out.

    The network's own first choice is exempt from that, or nobody could teach it to volunteer something.
    """
    composer, own = conversation.composer, weighing.acts.greedy

    def allowed(prefix: Tokens) -> bool:
        apt = prefix[-1] in own or not is_unprompted(conversation.state, prefix[-1])
        return apt and composer.can_start(prefix)

    def valid(tokens: Tokens) -> bool:
        return not composer.fault(tokens) and (tokens == own or not asks_again(conversation.state, tokens))

    found = weighing.acts.beam(BEAM_WIDTH, count, valid, allowed, least)
    return [
        Candidate(Choice(tokens), composer.reply(tokens).text, probability) for tokens, probability in found
    ]


def best_actions(conversation: Conversation, weighing: Weighing, count: int) -> list[Candidate]:
    candidates = []
    for move in _ranked(weighing.moves)[:count]:
        score = float(weighing.moves[move])
        if score > _IMPOSSIBLE and (move != LEAVING.index("open") or conversation.view.address):
            action, page = action_of(conversation, move), conversation.state.page
            element = page.elements[action.element] if page and move >= FIRST_CONTROL_MOVE else None
            candidates.append(Candidate(Choice(action=action), describe(action, element), math.exp(score)))
    return candidates


def _ranked(scores: np.ndarray) -> list[int]:
    return list(np.argsort(-scores, kind="stable").tolist())


def _untried(conversation: Conversation, scores: np.ndarray) -> Decision:
    """The best move that was not already made for this subgoal. Home always qualifies."""
    action = action_of(conversation, int(scores.argmax()))
    if not conversation.was_tried(action):
        return Decision(Choice(action=action))
    actions = (action_of(conversation, move) for move in _ranked(scores))
    return Decision(Choice(action=next(filterfalse(conversation.was_tried, actions))), overridden=True)


def _last_resort(conversation: Conversation) -> Choice:
    """What has to be said, and then the link or a call for staff where the order is still under way."""
    composer = conversation.composer
    replies = (tuple(dict.fromkeys((*composer.owed, *ending))) for ending in (("link",), (), GIVING_UP))
    return Choice(next(tokens for tokens in replies if not composer.fault(tokens)))
