"""Fine-tuning on lessons, for any domain."""

import math
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch

from policy.language import glossary
from policy.language.tagged import Tagged
from policy.language.tagger import Tagger
from policy.teaching.lessons import Lesson, LessonError, Outcome
from policy.training.corrections import repeated, taggers_in
from policy.training.learner import Example, Learner, LearnsMessages
from policy.training.run import Run
from policy.training.tagger import fine_tune_tagger

FINE_TUNING_RATE = 0.1  # of the pre-training rate
BATCH = 32
# Lessons are gone through until the network has seen about this many examples, within the limits on epochs.
EXAMPLES_SEEN = 20_000
FEWEST_EPOCHS, MOST_EPOCHS = 3, 30
# In each epoch. A few earlier examples guard nothing, and among many a lone lesson is lost unless repeated.
FEWEST_REHEARSED, FEWEST_AMONG_REHEARSED = 80, 16
# The probability of a lesson's choice above which it has taken, and above which it needs no training.
TAKEN, KNOWN = 0.5, 0.9
LARGEST_GRADIENT = 5.0
Converted = TypeVar("Converted")


@dataclass(frozen=True)
class Recipe:
    bootstrap: bool = False  # the learner starts from random weights, so it takes the full learning rate
    rehearse: bool = False  # guard against forgetting: mix in earlier examples, drawn anew each epoch


@dataclass(frozen=True)
class Taught:
    """How many lessons went where, and what became of each that was kept, by its number from 1."""

    policy: int
    tagger: int
    left_out: int
    outcomes: Mapping[int, Outcome]


def fit(
    learner: Learner[Example],
    epoch_examples: Callable[[], Sequence[Example]],
    epochs: int,
    rate: float,
    run: Run,
) -> None:
    """Supervised training with Adam. The rate falls to zero over the last third."""
    network = learner.network.to(run.device).train()
    optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)
    for epoch in range(epochs):
        examples = list(epoch_examples())
        run.rng.shuffle(examples)
        batches, total = math.ceil(len(examples) / BATCH), 0.0
        for batch in range(batches):
            optimiser.param_groups[0]["lr"] = rate * min(1, 3 * (1 - (epoch + batch / batches) / epochs))
            loss = learner.loss(examples[batch * BATCH : (batch + 1) * BATCH])
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), LARGEST_GRADIENT)
            optimiser.step()
            total += loss.item()
        run.report(epoch + 1, epochs, loss=total / batches)
    network.cpu().eval()


def teach_policy(learner: Learner[Example], lessons: Sequence[Lesson], recipe: Recipe, run: Run) -> int:
    """Returns the number of lessons learnt. One that the model cannot express is reported and left out."""
    examples = _usable(learner.example, _for_policy(dict(enumerate(lessons, start=1))), {})
    _fit_lessons(learner, list(examples.values()), recipe, run)
    return len(examples)


def _for_policy(lessons: Mapping[int, Lesson]) -> dict[int, Lesson]:
    return {number: lesson for number, lesson in lessons.items() if lesson.teaches_policy}


def _usable(
    convert: Callable[[Lesson], Converted], lessons: Mapping[int, Lesson], outcomes: dict[int, Outcome]
) -> dict[int, Converted]:
    """Those that it refuses get their outcome."""
    converted = {}
    for number, lesson in lessons.items():
        try:
            converted[number] = convert(lesson)
        except ValueError as error:
            print(f"Left out lesson {number}: {error}", file=sys.stderr)
            outcomes[number] = Outcome(False, f"it was left out: {error}")
    return converted


def _fit_lessons(learner: Learner[Example], examples: list[Example], recipe: Recipe, run: Run) -> None:
    if not examples or (recipe.rehearse and all(_chance(learner, each) > KNOWN for each in examples)):
        return
    epochs = min(max(round(EXAMPLES_SEEN / len(examples)), FEWEST_EPOCHS), MOST_EPOCHS)
    earlier: Sequence[Example] = []
    if recipe.rehearse:
        earlier = learner.earlier_examples(max(len(examples), FEWEST_REHEARSED) * epochs, run.rng)
        examples = examples * math.ceil(FEWEST_AMONG_REHEARSED / len(examples))
    shares = (earlier[epoch::epochs] for epoch in range(epochs))
    rate = learner.learning_rate * (1 if recipe.bootstrap else FINE_TUNING_RATE)
    fit(learner, lambda: [*examples, *next(shares)], epochs, rate, run)


@torch.no_grad()
def _chance(learner: Learner[Example], example: Example) -> float:
    learner.network.eval()
    return math.exp(-learner.loss([example]).item())


def copy_parts(model: Path, out: Path) -> None:
    for path in [*model.glob("*.json"), *model.glob("*.safetensors")]:
        shutil.copyfile(path, out / path.name)


def teach(
    learner: Learner[Example], lessons: Sequence[Lesson], base: Path, out: Path, recipe: Recipe, seed: int
) -> Taught:
    """Leaves a complete model in `out`: the base model's parts, with those that had lessons replaced."""
    if out.resolve() == base.resolve():
        raise LessonError("the new model needs a folder of its own: it would replace the base model")
    given, outcomes = dict(enumerate(lessons, start=1)), dict[int, Outcome]()
    steps = _for_policy(given)
    if recipe.rehearse and isinstance(learner, LearnsMessages):
        steps = _usable(learner.placed, steps, outcomes)
    corrections = {number: lesson for number, lesson in (given | steps).items() if lesson.kind == "tags"}
    examples = _usable(learner.example, _for_policy(steps), outcomes)
    if not examples and (recipe.bootstrap or not corrections):
        why = [f"lesson {number}: {outcome.note}" for number, outcome in outcomes.items()]
        why.append("no usable turn is rated above 3 or demonstrated")
        raise LessonError(f"there is nothing to learn from: {why[0]}")

    _fit_lessons(learner, list(examples.values()), recipe, Run(out, "lessons", seed))
    for number, example in examples.items():
        chance = _chance(learner, example)
        outcomes[number] = Outcome(chance > TAKEN, f"the policy gives this choice {chance:.0%}")
    messages = [lesson.message for lesson in corrections.values() if lesson.message]
    taggers = {} if isinstance(learner, LearnsMessages) else _corrected_taggers(base, messages, out, seed)
    (out / f"{glossary.PART}.json").unlink(missing_ok=True)  # an earlier run's, which the base may lack
    copy_parts(base, out)
    for part, tagger in taggers.items():
        tagger.save(out, part)
    learner.save(out)

    if corrections and isinstance(learner, LearnsMessages):
        heard = learner.learn_messages([*corrections.values()], out, recipe.rehearse, Run(out, "words", seed))
    else:
        heard = [_as_tagged(taggers.get("tagger"), message) for message in messages]
    for number, outcome in zip(corrections, heard, strict=True):
        moved = "taught as the message's intent" * (number in steps)
        outcomes[number] = Outcome(outcome.taken, "; ".join(filter(None, (moved, outcome.note))))
    left_out = len(lessons) - len(examples) - len(corrections)
    return Taught(len(examples), len(corrections), left_out, dict(sorted(outcomes.items())))


def _corrected_taggers(base: Path, messages: Sequence[Tagged], out: Path, seed: int) -> dict[str, Tagger]:
    taggers = dict(taggers_in(base)) if messages else {}
    for part, tagger in taggers.items():
        try:
            fine_tune_tagger(tagger, repeated(messages), Run(out, part, seed))
        except ValueError as error:
            raise LessonError(f"cannot learn the corrected spans: {error}") from error
    return taggers


def _as_tagged(tagger: Tagger | None, message: Tagged) -> Outcome:
    if message.glosses:
        return Outcome(False, "this assistant cannot be taught what words mean")
    found = tagger.tag(message.text) if tagger else None
    if found and (set(found.spans), set(found.acts)) == (set(message.spans), set(message.acts)):
        return Outcome(True)
    return Outcome(False, "the tagger still labels it otherwise")
