"""Measures what is gained from suggested lessons, which a simulated operator only accepts or rejects."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from policy.cinema.assistant import CinemaAssistant
from policy.env.episode import Episode
from policy.env.mix import TRAINING_WORLD
from policy.evaluation.dialect import Truth, Visit, cinemas, played, wording_key
from policy.evaluation.teaching_trials import Samples, customers, load, trained
from policy.language.interpret import interpret
from policy.language.names import fold
from policy.teaching.lessons import Lesson
from policy.teaching.suggesting import suggest
from policy.teaching.suggesting.logs import Evidence, Suggestion

_FILLERS = frozenset({"a", "the", "on", "of", "from", "is", "this"})


def evaluate(model: Path, work: Path, seed: int, logged: int, measured: int, accepts_all: bool) -> Samples:
    base = load(model)
    visits = {str(each.seed): each for each in _visits(base, customers(seed, 1, logged), True, True)}
    suggestions = suggest([log for visit in visits.values() if (log := visit.logged()).settled])
    right = [is_right(each, visits) for each in suggestions]
    for suggestion, verdict in zip(suggestions, right, strict=True):
        told = f"{suggestion.kind} {suggestion.means}, {suggestion.customers} customers:"
        print("right:" if verdict else "wrong:", told, " | ".join(suggestion.wordings), file=sys.stderr)
    lessons = [
        Lesson(base.name, "tags", visits[first.conversation].states[first.seq], message=first.lesson)
        for suggestion, verdict in zip(suggestions, right, strict=True)
        if verdict or accepts_all
        for first, *_ in suggestion.wordings.values()
    ]
    outcomes = trained(lessons, model, work / str(seed), seed).outcomes if lessons else {}
    before = _measure(base, seed, measured)
    after = _measure(load(work / str(seed)), seed, measured) if lessons else before
    samples: dict[str, Sequence[int]] = {
        "suggestions that were right": right,
        "lessons that took": [each.taken for each in outcomes.values()],
    }
    for name, old in before.items():
        change = [new - was for was, new in zip(old, after[name], strict=True)]
        samples |= {f"{name}, before": old, f"{name}, after": after[name], f"{name}, change": change}
    return samples


def is_right(suggestion: Suggestion, visits: Mapping[str, Visit]) -> bool:
    """The operator knows the dialect. Each wording must mean what is suggested, wherever it is shown."""

    def holds(evidence: Evidence) -> bool:
        truths = visits[evidence.conversation].truths.get(evidence.seq, ())
        return any(_confirms(truth, suggestion, evidence.lesson.text) for truth in truths)

    return all(holds(each) for uses in suggestion.wordings.values() for each in uses[: Suggestion.SHOWN])


def _confirms(truth: Truth, suggestion: Suggestion, words: str) -> bool:
    shared = {*fold(truth.wording).split()} & {*fold(words).split()} - _FILLERS
    return bool(shared) and (truth.kind, truth.means) == (suggestion.kind, wording_key(suggestion.means))


def _visits(model: CinemaAssistant, seeds: range, in_dialect: bool, keep: bool = False) -> list[Visit]:
    world = cinemas()
    visits = (Visit(seed, world, model.understander, in_dialect, keep) for seed in seeds)
    return sorted(played(model.policy, visits), key=lambda visit: visit.seed)


def _measure(model: CinemaAssistant, seed: int, count: int) -> dict[str, list[bool]]:
    """On customers and sites that the logs never had."""
    dialect = _visits(model, customers(seed, 2, count), True)
    plain = _visits(model, customers(seed, 3, count), False)
    world = replace(
        TRAINING_WORLD,
        unseen_films=True,
        stray_intents=0,
        crawls=0,
        listen=lambda message, context: interpret(model.understander.tag(message.text, context), context),
    )
    episodes = (Episode(each, world) for each in customers(seed, 4, count // 2))
    varied = sorted(played(model.policy, episodes), key=lambda episode: episode.seed)
    return {
        "first time right, dialect": [each.first_time_right for each in dialect],
        "success, dialect": [each.success for each in dialect],
        "first time right, plain": [each.first_time_right for each in plain],
        "success, plain": [each.success for each in plain],
        "success, varied": [each.success for each in varied],
        "wrong orders, all": [bool(each.wrong_orders) for each in (*dialect, *plain, *varied)],
    }
