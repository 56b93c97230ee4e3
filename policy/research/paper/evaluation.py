"""Tests models of the paper preset on sites and films that their training never drew."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import groupby, product
from pathlib import Path
from statistics import fmean
from typing import Any

from policy.language.tagger import Tagger
from policy.model.storage import ModelError, load_config
from policy.research.paper.customer import Templates
from policy.research.paper.env import Exchange, Move, PaperEnv
from policy.research.paper.errors import Error, find_errors
from policy.research.paper.network import PaperNetwork
from policy.research.paper.rollout import play
from policy.research.paper.training import BEST, HISTORY, LAST
from policy.statistics import Estimate, mean, proportion

STAGES = tuple(BEST)
# Which of a stage's networks plays, and how it hears the customer.
CONDITIONS = ("last", "best", "tagger")
TEST_SITES_A_SEED = 1_000_000


@dataclass(frozen=True, slots=True)
class Outcome:
    """One test dialogue."""

    site: int
    goal: str
    opening: str
    log: tuple[Exchange | Move, ...]
    steps: int
    reward: float
    success: bool
    wrong_order: bool

    @property
    def requests(self) -> list[str]:
        return [entry.said.slot for entry in self.log if isinstance(entry, Exchange)]

    @property
    def tags(self) -> list[str]:
        return [entry.element.tag for entry in self.log if isinstance(entry, Move)]


@dataclass(frozen=True, slots=True)
class Trial:
    """One trained model's results. Every stage and condition met the same sites and goals."""

    name: str
    setup: str
    curves: dict[str, list[dict[str, float]]]  # by stage: the development figures
    outcomes: dict[tuple[str, str], list[Outcome]]  # by stage and condition

    @property
    def conditions(self) -> list[str]:
        return [condition for stage, condition in self.outcomes if stage == "ppo"]

    @property
    def steps(self) -> int:
        """How long PPO ran."""
        return int(self.curves["ppo"][-1]["at"])


@dataclass(frozen=True, slots=True)
class Behaviour:
    reward: Estimate
    task_success: Estimate
    wrong_orders: int
    turns_a_dialogue: Estimate
    actions_a_step: Estimate
    errors: dict[Error, Estimate]  # as shares of the failed dialogues
    dialogue_trajectories: list[tuple[str, float]]  # the commonest, with their shares
    navigation_trajectories: list[tuple[str, float]]


def simulated_figures(model: Path, episodes: int, seed: int) -> dict[str, Any]:
    """The model's PPO policy, given the true slots."""
    network = PaperNetwork.load(model)
    outcomes = _outcomes(network, partial(PaperEnv, unseen_films=True, setup=network.setup), episodes, seed)
    measured = behaviour(outcomes)
    return {
        "episodes": len(outcomes),
        "task_success": measured.task_success.value,
        "reward": measured.reward.value,
        "wrong_orders": measured.wrong_orders,
    }


def run_trial(
    model: Path, templates: Templates, episodes: int, seed: int, conditions: Sequence[str] = CONDITIONS
) -> Trial:
    networks = {
        part: PaperNetwork.load(model, part) for part in (BEST["ppo"], BEST["cloning"], *LAST.values())
    }
    curves = load_config(model, HISTORY)
    if not all(curves.get(stage) for stage in STAGES):
        raise ModelError(f"{model / HISTORY}.json has no learning curves")
    setup = networks[BEST["ppo"]].setup
    true_slots = partial(PaperEnv, templates, unseen_films=True, setup=setup)
    tagged = partial(true_slots, Tagger.load(model))
    outcomes = {}
    for stage, condition in product(STAGES, conditions):
        network = networks[(LAST if condition == "last" else BEST)[stage]]
        make_env = tagged if condition == "tagger" else true_slots
        outcomes[stage, condition] = _outcomes(network, make_env, episodes, seed)
    return Trial(model.resolve().name, setup, curves, outcomes)


def pooled(trials: Sequence[Trial], stage: str, condition: str) -> list[Outcome]:
    return [outcome for trial in trials for outcome in trial.outcomes[stage, condition]]


def behaviour(outcomes: Sequence[Outcome]) -> Behaviour:
    failed = [find_errors(outcome.log) for outcome in outcomes if not outcome.success]
    return Behaviour(
        reward=mean([outcome.reward for outcome in outcomes]),
        task_success=proportion(len(outcomes) - len(failed), len(outcomes)),
        wrong_orders=sum(outcome.wrong_order for outcome in outcomes),
        turns_a_dialogue=mean([len(outcome.requests) for outcome in outcomes]),
        actions_a_step=mean([len(outcome.tags) / outcome.steps for outcome in outcomes]),
        errors={error: proportion(sum(error in found for found in failed), len(failed)) for error in Error},
        dialogue_trajectories=_commonest([outcome.requests for outcome in outcomes]),
        navigation_trajectories=_commonest([outcome.tags for outcome in outcomes]),
    )


def gain(trials: Sequence[Trial], condition: str) -> Estimate:
    """PPO's task success less cloning's, paired by dialogue."""
    pairs = zip(pooled(trials, "ppo", condition), pooled(trials, "cloning", condition), strict=True)
    return mean([ppo.success - cloning.success for ppo, cloning in pairs])


def across_models(trials: Sequence[Trial], stage: str, condition: str) -> Estimate:
    """Task success with each model as one sample, so that the interval covers the luck of training too."""
    return mean([fmean(outcome.success for outcome in trial.outcomes[stage, condition]) for trial in trials])


def figures(trials: Sequence[Trial]) -> dict[str, Any]:
    def of(stage: str) -> dict[str, Any]:
        return {
            condition: asdict(behaviour(pooled(trials, stage, condition)))
            | {"task_success_across_models": asdict(across_models(trials, stage, condition))}
            for condition in trials[0].conditions
        }

    def of_model(trial: Trial) -> dict[str, Any]:
        successes = {stage: behaviour(trial.outcomes[stage, "best"]).task_success.value for stage in STAGES}
        return {
            "name": trial.name,
            "setup": trial.setup,
            "steps": trial.steps,
            "best_task_success": successes,
        }

    gains = {condition: asdict(gain(trials, condition)) for condition in trials[0].conditions}
    return {"models": list(map(of_model, trials)), **{stage: of(stage) for stage in STAGES}, "gain": gains}


def _outcomes(
    network: PaperNetwork, make_env: Callable[[], PaperEnv], count: int, seed: int
) -> list[Outcome]:
    sites = range(seed * TEST_SITES_A_SEED, seed * TEST_SITES_A_SEED + count)
    outcomes = []
    for site, played in zip(sites, play(network, make_env, sites), strict=True):
        env = played.env
        goal = ", ".join(f"{slot}: {value}" for slot, value in env.goal.spoken.items())
        ending = (env.steps, played.reward, env.success, env.ordered and not env.success)
        outcomes.append(Outcome(site, goal, env.opening.text, tuple(env.log), *ending))
    return outcomes


def _commonest(trajectories: Sequence[Sequence[str]]) -> list[tuple[str, float]]:
    def written(trajectory: Sequence[str]) -> str:
        runs = [(name, len(list(repeats))) for name, repeats in groupby(trajectory)]
        return " → ".join(name if times == 1 else f"{name} ×{times}" for name, times in runs) or "none"

    counts = Counter(map(written, trajectories))
    return [(trajectory, count / len(trajectories)) for trajectory, count in counts.most_common(3)]
