"""Lets the shared fine-tuner teach the cinema policy."""

import itertools
import random
from collections.abc import Sequence
from itertools import cycle, islice, takewhile
from pathlib import Path

from torch import Tensor, nn

from policy.cinema.conversation import Conversation
from policy.cinema.decide import Policy, decide, target_of
from policy.cinema.decider import Decider
from policy.cinema.features import observe
from policy.cinema.network import Network
from policy.dialogue.storage import load_state
from policy.env.episode import Episode
from policy.env.mix import TRAINING_WORLD
from policy.env.rollouts import play
from policy.teaching.intents import as_intent_lesson, intents_answered
from policy.teaching.lessons import Lesson, Outcome
from policy.training import cinema_messages
from policy.training.cinema import SEEDS_A_RUN, Settings
from policy.training.imitation import Example, imitation_loss
from policy.training.run import Run

MOST_PLAYED = 3000  # steps to rehearse, beyond which they are repeated
SIDE_BY_SIDE = 4  # few, as those under way are played to their end


class CinemaLearner:
    """Lessons change the decider and the tagger. They label no elements, so the reader stays as it is."""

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
        """The policy's own choices, and not the teacher's, so that what it learnt since cloning stands."""
        frozen, examples = self.whole.decider.frozen(), list[Example]()
        first = rng.randrange(SEEDS_A_RUN)

        def advance(running: Sequence[Episode]) -> None:
            conversations = [episode.conversation for episode in running]
            observations = [observe(each) for each in conversations]
            decisions = [
                decide(each, frozen.weigh(seen))
                for each, seen in zip(conversations, observations, strict=True)
            ]
            for episode, observation, decision in zip(running, observations, decisions, strict=True):
                examples.append((observation, target_of(episode.conversation, decision.choice)))
                episode.apply(decision.choice)

        seeds = takewhile(lambda _: len(examples) < min(count, MOST_PLAYED), itertools.count(first))
        for _ in play((Episode(seed, TRAINING_WORLD) for seed in seeds), advance, SIDE_BY_SIDE):
            pass
        rng.shuffle(examples)
        return list(islice(cycle(examples), count))

    def placed(self, lesson: Lesson) -> Lesson:
        if lesson.choice is None or not intents_answered(lesson.choice.tokens):
            return lesson
        conversation = Conversation(load_state(lesson.state), self.whole.reader.label)
        own = Policy(self.whole.decider.frozen()).decide([conversation])[0].choice
        return as_intent_lesson(lesson, conversation, own)

    def learn_messages(
        self, lessons: Sequence[Lesson], folder: Path, guarded: bool, run: Run
    ) -> list[Outcome]:
        return cinema_messages.learn(lessons, folder, guarded, run)

    def loss(self, batch: Sequence[Example]) -> Tensor:
        return imitation_loss(self.whole.decider, batch)

    def save(self, folder: Path) -> None:
        self.whole.save(folder)


def load_learner(model: Path, corpus: Path | None, fresh: bool) -> CinemaLearner:
    network = Network.load(model)
    if fresh:
        network.decider = Decider(network.decider.hidden)
    return CinemaLearner(network)
