"""Trains the MultiWOZ assistant: the tagger and DASP on the corpus, then DASP with a simulated trainer."""

import math
import random
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from torch import Tensor

from policy.research.multiwoz.acts import decode, encode
from policy.research.multiwoz.assistant import MultiwozAssistant
from policy.research.multiwoz.corpus import Corpus, CorpusError
from policy.research.multiwoz.goals import SETTINGS
from policy.research.multiwoz.model import NAME, Policy
from policy.research.multiwoz.network import LEARNING_RATE, Dasp
from policy.research.multiwoz.observation import Example, observe
from policy.research.multiwoz.sharing import SharedDasp
from policy.research.multiwoz.state import State
from policy.research.multiwoz.templates import Templates, written_messages
from policy.research.multiwoz.tracker import delexicalise
from policy.research.multiwoz.trainer import MultiwozSession
from policy.research.multiwoz.turns import Exchange, exchanges
from policy.research.multiwoz.variety import varied
from policy.teaching.lessons import Lesson
from policy.teaching.simulated import play
from policy.training.lessons import BATCH, Recipe, fit, teach_policy
from policy.training.run import Run
from policy.training.tagger import TaggerSettings, train_tagger

EPOCHS = 8
FEWEST_UPDATES = 200  # a small corpus is gone through more often
TEACHING_ROUNDS = 3
TEACHING_DIALOGUES = 900
CANDIDATES_IN_TRAINING = 15


@dataclass
class MultiwozLearner:
    policy: Policy
    corpus: Corpus
    learning_rate: float = LEARNING_RATE

    @property
    def network(self) -> Dasp:
        return self.policy.network

    def example(self, lesson: Lesson) -> Example:
        tokens = encode(decode(lesson.choice.tokens if lesson.choice else ()))
        return Example(observe(State.load(lesson.state), self.corpus.database), tokens)

    def earlier_examples(self, count: int, rng: random.Random) -> Sequence[Example]:
        return rng.choices(examples_of(training_exchanges(self.corpus)), k=count)

    def loss(self, batch: Sequence[Example]) -> Tensor:
        return self.network.loss(batch)

    def save(self, folder: Path) -> None:
        self.policy.save(folder)


def load_learner(model: Path, corpus: Path | None, fresh: bool) -> MultiwozLearner:
    if corpus is None:
        raise CorpusError("a MultiWOZ model needs its corpus: name the folder with --corpus")
    policy = Policy.load(model)
    if fresh:
        policy = replace(policy, network=type(policy.network)(policy.network.words))
    return MultiwozLearner(policy, Corpus(corpus))


@lru_cache(maxsize=1)
def training_exchanges(corpus: Corpus) -> Sequence[Exchange]:
    rows = exchanges(corpus.conversations(corpus.training_split), corpus.database)
    if not examples_of(rows):
        raise CorpusError(f"the dialogues in {corpus.folder} have no restaurant or hotel turns")
    return rows


def examples_of(rows: Iterable[Exchange]) -> list[Example]:
    return [row.example for row in rows if row.example]


def pretrain(corpus: Corpus, out: Path, seed: int, network: type[Dasp] = SharedDasp) -> MultiwozAssistant:
    """The tagger and DASP, from the corpus. Only the logs and checkpoints go to `out`."""
    policy, run = pretrain_policy(corpus, out, seed, network), Run(out, "tagger", seed)
    messages = [row.message for row in training_exchanges(corpus)]
    messages += varied(policy.templates.extracted, corpus.database, run.rng)
    tagger = train_tagger(messages, run, TaggerSettings(layers=1, span_dropout=0.1))
    return MultiwozAssistant(policy, tagger, corpus.database)


def pretrain_policy(corpus: Corpus, out: Path, seed: int, network: type[Dasp]) -> Policy:
    rows, run = training_exchanges(corpus), Run(out, "pre-training", seed)
    messages = [row.message for row in rows]
    counts = Counter(word for message in messages for word in delexicalise(message))
    words = {word for message in written_messages() for word in delexicalise(message)}
    words |= {word for word, count in counts.items() if count > 1}
    policy = Policy(network(sorted(words)), Templates.extract(messages))
    examples = examples_of(rows)
    examples *= max(1, FEWEST_UPDATES * BATCH // (EPOCHS * len(examples)))
    fit(MultiwozLearner(policy, corpus), lambda: examples, EPOCHS, LEARNING_RATE, run)
    return policy


def train(corpus: Corpus, out: Path, seed: int, dialogues: int) -> None:
    """Teaching goes in rounds, so that later lessons come from the states that a better policy reaches."""
    assistant = pretrain(corpus, out, seed)
    learner, settings = MultiwozLearner(assistant.policy, corpus), list(SETTINGS)
    # Half the simulated customers use the written messages, which are shorter and nearer to chat.
    informal = replace(assistant, policy=replace(assistant.policy, templates=Templates(())))
    lessons: list[Lesson] = []
    for stage in range(1, TEACHING_ROUNDS + 1):
        count, run = math.ceil(dialogues / TEACHING_ROUNDS), Run(out, f"teaching-{stage}", seed)
        for done in range(1, count + 1):
            speaker, setting = (assistant, informal)[done % 2], settings[done % len(settings)]
            session = MultiwozSession(speaker, setting, f"train {seed} {stage} {done}")
            lessons += play(session, "true", teaching=NAME, among=CANDIDATES_IN_TRAINING).lessons
            run.report(done, count)
        teach_policy(learner, lessons, Recipe(rehearse=False), Run(out, f"fine-tuning-{stage}", seed))
    assistant.save(out)


def ensure_model(data_dir: Path, corpus: Path) -> Path:
    """The MultiWOZ model in a data folder. Where there is none yet, it is trained first, with progress."""
    source, folder = Corpus(corpus), data_dir / "multiwoz-model"
    _ = source.database  # a missing database is reported now, not by a server later
    if not folder.exists():
        print(f"There is no MultiWOZ model in {data_dir} yet. Training one, once.", file=sys.stderr)
        unfinished = folder.with_suffix(".partial")
        train(source, unfinished, 0, TEACHING_DIALOGUES)
        unfinished.rename(folder)
    return folder
