"""The transfer experiment alone, for several seeds: lessons on restaurants, then tasks of every kind."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from policy.evaluation.teaching import FINE_TUNED, PRE_TRAINED, Experiment, Findings, Sessions, Table, gains
from policy.research.multiwoz.assistant import MultiwozAssistant
from policy.research.multiwoz.corpus import Corpus
from policy.research.multiwoz.goals import SETTINGS
from policy.research.multiwoz.model import NAME, Policy
from policy.research.multiwoz.network import Dasp
from policy.research.multiwoz.ontology import RESTAURANT
from policy.research.multiwoz.trainer import MultiwozSession
from policy.research.multiwoz.training import MultiwozLearner, pretrain_policy
from policy.teaching.simulated import Played
from policy.training.lessons import Recipe

RECIPES = {"without earlier data": Recipe(rehearse=False), "with earlier data": Recipe(rehearse=True)}


def evaluate(
    folder: Path, work: Path, teaching: int, dialogues: int, seeds: Iterable[int], network: type[Dasp]
) -> Findings:
    """Each seed has its own pre-training, lessons and customers. The tables pool their dialogues."""
    corpus = Corpus(folder)
    trials = {seed: _trial(corpus, work / str(seed), teaching, dialogues, seed, network) for seed in seeds}
    tables = {name: _pooled([trial[name] for trial in trials.values()]) for name in RECIPES}
    by_seed = {
        f"{name}, {setting}, seed {seed}": gains(trial[name])[setting]
        for name in RECIPES
        for setting in SETTINGS
        for seed, trial in trials.items()
    }
    return Findings("MultiWOZ, taught on restaurants only", tables, "Each seed's gain", by_seed)


def _trial(
    corpus: Corpus, work: Path, teaching: int, dialogues: int, seed: int, network: type[Dasp]
) -> Mapping[str, Table]:
    """With true slots, so that no tagger need be trained."""
    base = work / PRE_TRAINED
    pretrain_policy(corpus, base, seed, network).save(base)

    def learner(_fresh: bool) -> MultiwozLearner:
        return MultiwozLearner(Policy.load(base), corpus)

    def sessions(model: Path) -> Sessions:
        return partial(MultiwozSession, MultiwozAssistant(Policy.load(model), None, corpus.database))

    experiment = Experiment(NAME, base, work, learner, sessions, tuple(SETTINGS), dialogues, seed)
    lessons, before = experiment.collect("true", RESTAURANT, teaching), experiment.measure(base, "true")
    taught = {name: experiment.taught(name, lessons, recipe) for name, recipe in RECIPES.items()}
    return {
        name: {PRE_TRAINED: before, FINE_TUNED: experiment.measure(model, "true")}
        for name, model in taught.items()
    }


def _pooled(tables: Sequence[Table]) -> Table:
    def cell(row: str, setting: str) -> list[Played]:
        return [played for table in tables for played in table[row][setting]]

    return {row: {setting: cell(row, setting) for setting in SETTINGS} for row in tables[0]}
