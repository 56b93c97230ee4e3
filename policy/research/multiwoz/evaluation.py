"""The experiments of Jhunjhunwala, Bryant and Shah, with a simulated customer and a simulated trainer."""

from collections import Counter
from collections.abc import Sequence, Set
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from policy.assistant import Json
from policy.evaluation.teaching import (
    FINE_TUNED,
    MODE_NAMES,
    PRE_TRAINED,
    TRAINER_PICKS,
    Experiment,
    Findings,
    Table,
    rating,
    success,
)
from policy.research.multiwoz.acts import ACT_SLOTS, VERBS, Tokens
from policy.research.multiwoz.assistant import load
from policy.research.multiwoz.corpus import Corpus
from policy.research.multiwoz.goals import SETTINGS
from policy.research.multiwoz.model import NAME, Policy
from policy.research.multiwoz.network import Dasp
from policy.research.multiwoz.observation import Example
from policy.research.multiwoz.ontology import RESTAURANT
from policy.research.multiwoz.sharing import SharedDasp
from policy.research.multiwoz.trainer import MultiwozSession
from policy.research.multiwoz.training import examples_of, load_learner, pretrain, training_exchanges
from policy.research.multiwoz.turns import exchanges
from policy.statistics import Estimate
from policy.teaching.simulated import MODES, play
from policy.training.lessons import Recipe

TRANSFER = "transfer (true slots, taught on restaurants only)"
RESAMPLES = 1000
BATCH = 256


def evaluate(
    folder: Path, work: Path, teaching: int, dialogues: int, seed: int, network: type[Dasp] = SharedDasp
) -> Findings:
    """As in the paper, one model for each input mode learns from the lessons of all three settings."""
    corpus, base = Corpus(folder), work / PRE_TRAINED
    test = exchanges(corpus.conversations("test"), corpus.database)
    assistant = pretrain(corpus, base, seed, network)
    assistant.save(base)
    experiment = Experiment(
        NAME,
        base,
        work,
        partial(load_learner, base, folder),
        lambda model: partial(MultiwozSession, load(model, folder)),
        tuple(SETTINGS),
        dialogues,
        seed,
        Recipe(rehearse=False),
    )
    tables: dict[str, Table] = {}
    for mode in MODES:
        picked = {setting: experiment.collect(mode, setting, teaching) for setting in SETTINGS}
        taught = experiment.compare(mode, mode, list(chain(*picked.values())))
        tables[MODE_NAMES[mode]] = {
            PRE_TRAINED: experiment.measure(base, mode),
            **taught,
            TRAINER_PICKS: picked,
        }
    true = tables[MODE_NAMES["true"]]
    tables[TRANSFER] = {**true, **experiment.compare("transfer", "true", true[TRAINER_PICKS][RESTAURANT])}

    examples = examples_of(test)
    commonest = Counter(row.tokens for row in examples_of(training_exchanges(corpus))).most_common(1)[0][0]
    scores = {
        "acts, most frequent response": act_f1(examples, [commonest] * len(examples)),
        f"acts, {PRE_TRAINED}": act_f1(examples, _predict(base, examples)),
        f"acts, {FINE_TUNED}": act_f1(examples, _predict(work / f"{FINE_TUNED}-true", examples)),
        "slot spans, tagger": _f1(
            [(set(row.message.spans), set(assistant.tag(row.message.text).spans)) for row in test]
        ),
    }
    return Findings("Teaching on MultiWOZ", tables, "F1 on the test split", scores)


def simulate(model: Path, corpus: Path, episodes: int, seed: int) -> Json:
    """Tagged slots, in all three settings. The reward is the mean turn rating, scaled from 0 to 1."""
    assistant, settings = load(model, corpus), list(SETTINGS)
    played = [
        play(MultiwozSession(assistant, settings[number % len(settings)], f"{seed} {number}"), "tagged")
        for number in range(episodes)
    ]
    return {
        "episodes": episodes,
        "task_success": success(played).value,
        "reward": (rating(played).value - 1) / 4,
        "wrong_orders": sum(dialogue.wrong_orders for dialogue in played),
    }


def act_f1(examples: Sequence[Example], predictions: Sequence[Tokens]) -> Estimate:
    """Micro-averaged over (domain, act, slot) triples. An act with no slot counts once."""
    pairs = zip(examples, predictions, strict=True)
    return _f1([(_triples(example.tokens), _triples(predicted)) for example, predicted in pairs])


def _triples(tokens: Tokens) -> set[tuple[str, str, str]]:
    """Unlike `decode`, this takes ill-formed sequences too: their triples simply match nothing."""
    triples, group, verb = set(), "", ""
    for token in tokens:
        if token in VERBS:
            group, verb = token, ""
        elif token in ACT_SLOTS:
            triples.discard((group, verb, ""))
            triples.add((group, verb, token))
        else:
            verb = token
            triples.add((group, verb, ""))
    return triples


def _f1(pairs: Sequence[tuple[Set[object], Set[object]]]) -> Estimate:
    """With an interval from resampling the turns."""
    counts = np.array([(2 * len(true & found), len(true) + len(found)) for true, found in pairs])
    drawn = counts[np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))].sum(1)
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1].clip(1), (0.025, 0.975))
    return Estimate(float(counts[:, 0].sum() / counts[:, 1].sum()), float(low), float(high), len(counts))


def _predict(model: Path, examples: Sequence[Example]) -> list[Tokens]:
    """Greedy and unfiltered, because the clerks' replies do not always fit the tracked state."""
    network, seen = Policy.load(model).network, [example.observation for example in examples]
    return [tokens for at in range(0, len(seen), BATCH) for tokens in network.greedy(seen[at : at + BATCH])]
