"""Measures understanding on a corpus: span F1, and joint goal accuracy on normalised values."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from policy.corpora.files import CorpusMessage, Dialogue, asked_by
from policy.language.meaning import Context, Intent, Lexicon, Meaning, Mention
from policy.language.names import NAME_SLOTS, fold
from policy.language.tagged import Span, Tagged
from policy.language.understand import Understander, interpret
from policy.training.tagger import f1

SCORED = {
    "sim-m": ("movie", "theatre", "date", "time", "tickets"),
    "sgd": ("movie", "theatre", "date", "time"),
}
# SGD's own "today". The lexicon is empty, so no name is known in advance.
_CONTEXT = Context(datetime(2019, 3, 1, 9), Lexicon())

Goal = dict[str, tuple[str, ...]]


def evaluate_language(
    understander: Understander, dialogues: Sequence[Dialogue], corpus: str
) -> dict[str, float]:
    slots = SCORED[corpus]
    pairs: list[tuple[Tagged, Tagged]] = []
    right_goals = 0
    for dialogue in dialogues:
        goal: Goal = {}
        for turn in (turn for turn in dialogue if turn.about_movies):
            context = replace(_CONTEXT, asked=asked_by(turn.system))
            tagged = understander.tag(turn.tagged.text, context)
            pairs.append((turn.tagged, tagged))
            goal = _tracked(goal, turn, interpret(tagged, context))
            true = _normalised(turn.state.items())
            right_goals += all(goal.get(slot) == true.get(slot) for slot in slots)
    return {
        "turns": len(pairs),
        "slot_f1": _span_f1(pairs, slots),
        "joint_goal_accuracy": right_goals / max(len(pairs), 1),
        **{f"{slot}_f1": _span_f1(pairs, (slot,)) for slot in slots},
    }


def _span_f1(pairs: Sequence[tuple[Tagged, Tagged]], slots: Sequence[str]) -> float:
    """A span counts only with the right slot and exactly the right ends."""
    return f1(
        ([s for s in true.spans if s.slot in slots], [s for s in found.spans if s.slot in slots])
        for true, found in pairs
    )


def _tracked(goal: Goal, turn: CorpusMessage, meaning: Meaning) -> Goal:
    """A stated wish replaces the old one, and a yes takes up what the system offered alone."""
    proposed = [(act.slot, act.value) for act in turn.system if act.name in ("OFFER", "CONFIRM", "SELECT")]
    slots = [slot for slot, _ in proposed]
    accepted = meaning.intents & {Intent.AFFIRM, Intent.THAT_ONE} and Intent.DENY not in meaning.intents
    taken = _normalised(each for each in proposed if accepted and slots.count(each[0]) == 1)
    stated = {each.slot: _value(each) for each in meaning.mentions if _value(each) and not each.negated}
    return goal | taken | stated


def _normalised(wishes: Iterable[tuple[str, str]]) -> Goal:
    goal = {}
    for slot, text in wishes:
        mentions = interpret(Tagged(text, (Span(slot, 0, len(text)),)), _CONTEXT).mentions
        goal[slot] = next((_value(each) for each in mentions if each.slot == slot), ()) or (fold(text),)
    return goal


def _value(mention: Mention) -> tuple[str, ...]:
    if mention.anything:
        return ("dontcare",)
    if mention.slot == "time":
        return mention.values[-1:]  # with no showtimes to decide, "7:15" is pm, on both sides
    return (fold(mention.text),) if mention.slot in NAME_SLOTS and mention.text else mention.values
