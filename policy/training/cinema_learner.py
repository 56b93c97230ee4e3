"""Lets the shared fine-tuner teach the cinema policy."""

import random
from collections.abc import Sequence
from pathlib import Path

from torch import Tensor, nn

from policy.cinema.conversation import Conversation
from policy.cinema.decide import target_of
from policy.cinema.decider import Decider
from policy.cinema.features import observe
from policy.cinema.network import Network
from policy.dialogue.storage import load_state
from policy.env.episode import Episode
from policy.env.mix import TRAINING_WORLD
from policy.teaching.lessons import Lesson
from policy.training.cinema import SEEDS_A_RUN, Settings
from policy.training.imitation import Example, demonstrations, imitation_loss


class CinemaLearner:
    """Lessons change the decider. They hold no labels for elements, so the reader stays as it is."""

    learning_rate = Settings.learning_rate

    def __init__(self, whole: Network) -> None:
        self.whole = whole

    @property
    def network(self) -> nn.Module:
        return self.whole.decider

    def example(self, lesson: Lesson) -> Example:
        if lesson.choice is None:
            raise ValueError("the lesson holds no choice")
        conversation = Conversation(load_state(lesson.state), self.whole.reader.label)
        if lesson.choice.action is None:
            conversation.composer.parts(lesson.choice.tokens)  # refuses what cannot be said there
        return observe(conversation), target_of(conversation, lesson.choice)

    def earlier_examples(self, count: int, rng: random.Random) -> Sequence[Example]:
        examples: list[Example] = []
        while len(examples) < count:
            examples += demonstrations([Episode(rng.randrange(SEEDS_A_RUN), TRAINING_WORLD)])
        return examples

    def loss(self, batch: Sequence[Example]) -> Tensor:
        return imitation_loss(self.whole.decider, batch)

    def save(self, folder: Path) -> None:
        self.whole.save(folder)


def load_learner(model: Path, corpus: Path | None, fresh: bool) -> CinemaLearner:
    network = Network.load(model)
    if fresh:
        network.decider = Decider(network.decider.hidden)
    return CinemaLearner(network)
