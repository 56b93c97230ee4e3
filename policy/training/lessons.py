"""Fine-tuning on lessons, for any domain."""

import math
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from policy.language.encoder import EncoderError
from policy.language.tagged import Tagged
from policy.language.tagger import Tagger
from policy.teaching.lessons import Lesson, LessonError
from policy.training.learner import Example, Learner
from policy.training.run import Run
from policy.training.tagger import fine_tune_tagger

FINE_TUNING_RATE = 0.1  # of the pre-training rate
BATCH = 32
# Lessons are gone through until the network has seen about this many examples, within the limits on epochs.
EXAMPLES_SEEN = 20_000
FEWEST_EPOCHS, MOST_EPOCHS = 3, 30
FEWEST_CORRECTIONS = 48  # fewer are repeated, or the tagger would hardly move
LARGEST_GRADIENT = 5.0


@dataclass(frozen=True)
class Recipe:
    bootstrap: bool = False  # the learner starts from random weights, so it takes the full learning rate
    rehearse: bool = False  # mix in as many earlier examples as there are lessons, drawn anew each epoch


@dataclass(frozen=True)
class Taught:
    """How many lessons went where."""

    policy: int
    tagger: int
    left_out: int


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
    examples = []
    for number, lesson in enumerate(lessons, start=1):
        try:
            if lesson.teaches_policy:
                examples.append(learner.example(lesson))
        except ValueError as error:
            print(f"Left out lesson {number}: {error}", file=sys.stderr)
    if examples:
        epochs = min(max(round(EXAMPLES_SEEN / len(examples)), FEWEST_EPOCHS), MOST_EPOCHS)
        earlier = learner.earlier_examples(len(examples) * epochs, run.rng) if recipe.rehearse else []
        shares = (earlier[epoch::epochs] for epoch in range(epochs))
        rate = learner.learning_rate * (1 if recipe.bootstrap else FINE_TUNING_RATE)
        fit(learner, lambda: [*examples, *next(shares)], epochs, rate, run)
    return len(examples)


def copy_parts(model: Path, out: Path) -> None:
    for path in [*model.glob("*.json"), *model.glob("*.safetensors")]:
        shutil.copyfile(path, out / path.name)


def teach(
    learner: Learner[Example], lessons: Sequence[Lesson], base: Path, out: Path, recipe: Recipe, seed: int
) -> Taught:
    """Leaves a complete model in `out`: the base model's parts, with those that had lessons replaced."""
    if out.resolve() == base.resolve():
        raise LessonError("the new model needs a folder of its own: it would replace the base model")
    corrections = [lesson.message for lesson in lessons if lesson.kind == "tags" and lesson.message]
    learnt = teach_policy(learner, lessons, recipe, Run(out, "lessons", seed))
    if not learnt and (recipe.bootstrap or not corrections):
        raise LessonError("there is nothing to learn from: no usable turn is rated above 3 or demonstrated")
    taggers = dict(_corrected_taggers(base, corrections, out, seed)) if corrections else {}
    copy_parts(base, out)
    for part, tagger in taggers.items():
        tagger.save(out, part)
    learner.save(out)
    return Taught(learnt, len(corrections), len(lessons) - learnt - len(corrections))


def _corrected_taggers(
    base: Path, messages: Sequence[Tagged], out: Path, seed: int
) -> Iterator[tuple[str, Tagger]]:
    for part in sorted(path.stem for path in base.glob("tagger*.json")):
        try:
            tagger = Tagger.load(base, part)
            fine_tune_tagger(
                tagger, [*messages] * math.ceil(FEWEST_CORRECTIONS / len(messages)), Run(out, part, seed)
            )
        except EncoderError as error:
            print(f"Left {part} as it was: {error}", file=sys.stderr)
        except ValueError as error:
            raise LessonError(f"cannot learn the corrected spans: {error}") from error
        else:
            yield part, tagger
