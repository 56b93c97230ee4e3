"""What a domain implements so that the shared fine-tuner can teach its policy."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypeVar, runtime_checkable

from torch import Tensor, nn

from policy.teaching.lessons import Lesson, Outcome
from policy.training.run import Run

Example = TypeVar("Example")


class Learner(Protocol[Example]):
    """Made by the domain's `load_learner(model, corpus, fresh)`. A fresh one has random weights."""

    @property
    def network(self) -> nn.Module:
        """The fine-tuner moves it to its device, switches its mode and steps its parameters."""

    @property
    def learning_rate(self) -> float:
        """Adam's, in pre-training."""

    def example(self, lesson: Lesson) -> Example:
        """The lesson's state and choice as the network takes them, or a ValueError that says why not."""

    def earlier_examples(self, count: int, rng: random.Random) -> Sequence[Example]:
        """About this many examples like those of pre-training, to rehearse against forgetting."""

    def loss(self, batch: Sequence[Example]) -> Tensor:
        """The mean over the batch."""

    def save(self, folder: Path) -> None:
        """Write the `policy` part. The folder already holds a copy of the base model's other parts."""


@runtime_checkable
class LearnsMessages(Protocol):
    """A learner that teaches its own tagger. Any other's is fine-tuned on the corrections alone."""

    def placed(self, lesson: Lesson) -> Lesson:
        """A lesson on a reply, or the `tags` lesson that it amounts to; a ValueError if it would do harm."""

    def learn_messages(
        self, lessons: Sequence[Lesson], folder: Path, guarded: bool, run: Run
    ) -> list[Outcome]:
        """Change the model in the folder, and return one outcome for each of these `tags` lessons."""
