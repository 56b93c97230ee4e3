"""Teaches one hand-off, and counts the replies to other messages that change with it."""

import random
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from policy.assistant import Choice, InvalidChoiceError, Json
from policy.cinema.assistant import CinemaAssistant
from policy.env.digressions import draw_digression
from policy.evaluation.dialect import WORDINGS, Visit, cinemas, drawn, played
from policy.evaluation.teaching_trials import Samples, customers, load, trained
from policy.language.grammar import template
from policy.language.meaning import Intent
from policy.language.speak import speak
from policy.language.tagged import Tagged
from policy.teaching.lessons import Lesson, LessonError
from policy.teaching.replay import as_it_was, context_of, respond

HAND_OFF = Choice(("handoff",))
CALLS = WORDINGS["requests"][Intent.HUMAN]
REPEATS = 40  # other conversations in which the taught message comes up
MESSAGES_A_VISIT = 4  # about

Case = tuple[Json, str]  # a state, and the message that comes next


def evaluate(model: Path, work: Path, seed: int, messages: int, unguarded: bool) -> Samples:
    """`messages` is the number of each of the three kinds of unrelated message."""
    rng, base = random.Random(seed), load(model)
    world, seeds = cinemas(), customers(seed, 0, messages // MESSAGES_A_VISIT + 10)
    visits = list(played(base.policy, (Visit(each, world, base.understander, False, True) for each in seeds)))
    moments = [(visit, *case) for visit in visits for case in zip(visit.states, visit.messages, strict=True)]
    ordinary = [(state, each.heard.text) for _, state, each in moments if Intent.HUMAN not in each.heard.acts]
    states = [state for _, state, _ in moments]
    kinds = {
        "booking": rng.sample(ordinary, min(messages, len(ordinary))),
        "aside": [_aside(visit, state, rng) for visit, state, _ in rng.choices(moments, k=messages)],
        "off-topic": [
            (rng.choice(states), template(rng.choice(WORDINGS["unrelated"]["messages"])).sample(rng))
            for _ in range(messages)
        ],
    }
    before = {kind: [respond(base, *case) for case in cases] for kind, cases in kinds.items()}

    lesson = _lesson(base, visits[0].states[0], seed, rng)
    assert lesson.message
    print(f"Seed {seed} teaches {lesson.message.text!r} in a {lesson.kind} lesson", file=sys.stderr)
    again = [(state, lesson.message.text) for state in rng.choices(states, k=REPEATS)]
    samples = {"hands off, before": _hand_offs(base, again)}
    for name, guarded in {"guarded": True, "unguarded": False}.items():
        if not (guarded or unguarded):
            continue
        trained([lesson], model, folder := work / f"{name}-{seed}", seed, guarded)
        taught = load(folder)
        changed = {
            kind: [
                respond(taught, *case).differs_from(old)
                for case, old in zip(cases, before[kind], strict=True)
            ]
            for kind, cases in kinds.items()
        }
        samples[f"hands off, {name}"] = _hand_offs(taught, again)
        samples[f"unrelated replies changed, {name}"] = [each for row in changed.values() for each in row]
        samples |= {f"{kind} replies changed, {name}": row for kind, row in changed.items()}
    return samples


def _aside(visit: Visit, state: Json, rng: random.Random) -> Case:
    """One of the simulated customer's questions or remarks, other than a call for staff."""
    drafts = (draw_digression(visit.site, visit.customer.goal, rng, False).meaning for _ in count())
    meaning = next(each for each in drafts if Intent.HUMAN not in each.intents)
    return state, speak(meaning, context_of(state), rng).text


def _lesson(base: CinemaAssistant, opening: Json, seed: int, rng: random.Random) -> Lesson:
    """A hand-off composed after a missed call or, where the console refuses that, the corrected message."""
    missed = [text for each in CALLS if not _hand_offs(base, [(opening, text := drawn([each], rng))])[0]]
    if not missed:
        raise LessonError("the model already hands off after each of the trial's wordings")
    dialogue = as_it_was(base, opening).open(opening)
    heard = dialogue.hear(missed[seed % len(missed)])
    try:
        dialogue.preview(HAND_OFF.tokens)
    except InvalidChoiceError:
        return Lesson(base.name, "tags", opening, message=Tagged(heard.text, acts=(Intent.HUMAN.value,)))
    return Lesson(base.name, "composed", dialogue.dump(), HAND_OFF, 5, heard)


def _hand_offs(assistant: CinemaAssistant, cases: Sequence[Case]) -> list[bool]:
    return ["handoff" in respond(assistant, *case).tokens for case in cases]
