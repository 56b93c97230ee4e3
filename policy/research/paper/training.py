"""Trains the paper preset: behavioural cloning, then PPO, and the tagger."""

import copy
import json
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch
from torch import Tensor

from policy.model.storage import FORMAT_VERSION, ModelError, load_config
from policy.research.paper.customer import Templates
from policy.research.paper.env import Exchange, PaperEnv
from policy.research.paper.features import Memory, View, common_words
from policy.research.paper.network import PaperNetwork
from policy.research.paper.rollout import Decision, demonstration, play
from policy.research.paper.setups import FIRST_SETUP
from policy.research.paper.task import Choice
from policy.training.ppo import clipped_surrogate, discounted_returns, explained_variance
from policy.training.run import Run
from policy.training.tagger import TaggerSettings, train_tagger

# A model folder holds each stage's best network on the development dialogues, and its last one.
BEST = {"cloning": "cloning", "ppo": "policy"}
LAST = {"cloning": "cloning-last", "ppo": "ppo-last"}
HISTORY = "history"
SETTINGS = "settings"
FIRST_TRAINING_SEED = 2**40  # tests use the sites below it


@dataclass(frozen=True, slots=True)
class Settings:
    """The paper's values, up to the blank line. It does not give the rest."""

    seed: int = 0
    demonstrations: int = 125
    epochs: int = 50
    batch: int = 32
    cloning_rate: float = 3e-4
    epochs_a_check: int = 5
    dialogues_a_check: int = 100
    steps: int = 250_000
    ppo_rate: float = 1e-5
    batches_a_round: int = 5
    dialogues_a_round: int = 20
    buffer: int = 5000

    clip: float = 0.1  # it prints 1, which leaves the ratio no lower bound
    discount: float = 0.95
    gradient_norm: float = 1.0
    rounds_a_check: int = 25  # 20 dialogues are too few to pick the best network by
    word_dialogues: int = 5  # a word of fewer demonstrations is unknown
    tagger_epochs: int = 20
    setup: str = "full"


class Transition(NamedTuple):
    """One time step."""

    speech: Decision
    move: Decision
    returned: float  # the discounted reward from here on


class Stage:
    """A network in training, its development figures so far, and the best weights by them."""

    def __init__(
        self, network: PaperNetwork, folder: Path, name: str, rate: float, settings: Settings
    ) -> None:
        self.run = Run(folder, name, settings.seed)
        self.network = network.to(self.run.device)
        self.settings = settings
        self.done = 0  # epochs or steps
        self.curve: list[dict[str, float]] = []
        self._folder = folder
        self._best = copy.deepcopy(network.state_dict())
        self._optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)

    def learn(self, loss: Tensor) -> None:
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.gradient_norm)
        self._optimiser.step()

    def check(self, rewards: Sequence[float], successes: Sequence[bool]) -> dict[str, float]:
        figures = {"reward": fmean(rewards), "task_success": fmean(successes)}
        if all(figures["task_success"] >= point["task_success"] for point in self.curve):
            self._best = copy.deepcopy(self.network.state_dict())
        self.curve.append({"at": self.done, **figures})
        return figures

    def save(self, **more: object) -> None:
        state = {"network": self.network.state_dict(), "optimiser": self._optimiser.state_dict()}
        self.run.save({**state, "best": self._best, "done": self.done, "curve": self.curve, **more})

    def resume(self) -> dict[str, Any]:
        if saved := self.run.resume():
            self.network.load_state_dict(saved["network"])
            self._optimiser.load_state_dict(saved["optimiser"])
            self._best, self.done, self.curve = saved["best"], saved["done"], saved["curve"]
        return saved or {}

    def finish(self) -> None:
        """Save both networks, and leave the best one loaded."""
        self.network.save(self._folder, LAST[self.run.name])
        self.network.load_state_dict(self._best)
        self.network.save(self._folder, BEST[self.run.name])


def train(templates: Templates, folder: Path, settings: Settings) -> None:
    """Goes on from the checkpoints in the folder, if it has any."""
    _claim(folder, settings)
    make_env = partial(PaperEnv, templates, setup=settings.setup)
    envs = [make_env() for _ in range(settings.demonstrations)]
    first = FIRST_TRAINING_SEED * (settings.seed + 1)
    shown = [demonstration(env, first + number) for number, env in enumerate(envs)]
    torch.manual_seed(settings.seed)
    observations = ([seen for seen, _ in choices] for choices, _ in shown)
    network = PaperNetwork(common_words(observations, settings.word_dialogues), settings.setup)
    steps = []
    for choices, rewards in shown:
        decisions = [Decision(network.features.view(seen), choice, 0.0) for seen, choice in choices]
        steps += _transitions(decisions, rewards, settings.discount)

    cloning = Stage(network, folder, "cloning", settings.cloning_rate, settings)
    _clone(cloning, steps, make_env)
    ppo = Stage(network, folder, "ppo", settings.ppo_rate, settings)
    _reinforce(ppo, make_env)

    messages = [env.opening for env in envs]
    messages += [
        turn.answer for env in envs for turn in env.log if isinstance(turn, Exchange) and turn.answer
    ]
    tagging = TaggerSettings(epochs=settings.tagger_epochs, batch=settings.batch, held_out=0.1)
    train_tagger(messages, Run(folder, "tagger", settings.seed), tagging).save(folder)
    _write(folder / f"{HISTORY}.json", {"cloning": cloning.curve, "ppo": ppo.curve})


def _clone(stage: Stage, shown: Sequence[Transition], make_env: Callable[[], PaperEnv]) -> None:
    settings = stage.settings
    development = _seeds(stage.run, settings.dialogues_a_check)
    stage.resume()
    while stage.done < settings.epochs:
        stage.network.train()
        order = stage.run.rng.sample(shown, len(shown))
        for start in range(0, len(order), settings.batch):
            batch = order[start : start + settings.batch]
            speech, move, values = _judge(stage.network, batch)
            # An untrained value head would give PPO's first updates nothing but noise.
            errors = values - values.new_tensor([step.returned for step in batch])
            stage.learn((errors.square() - speech - move).mean())
        stage.done += 1
        if stage.done % settings.epochs_a_check == 0 or stage.done == settings.epochs:
            played = play(stage.network, make_env, development)
            figures = stage.check([one.reward for one in played], [one.env.success for one in played])
            stage.run.report(stage.done, settings.epochs, **figures)
            stage.save()
    stage.finish()


def _reinforce(stage: Stage, make_env: Callable[[], PaperEnv]) -> None:
    settings = stage.settings
    buffer = deque(map(_unpack, stage.resume().get("buffer", ())), settings.buffer)
    while stage.done < settings.steps:
        rewards, successes, updates = [], [], []
        for _ in range(settings.rounds_a_check):
            for dialogue in play(stage.network, make_env, _seeds(stage.run, settings.dialogues_a_round)):
                buffer.extend(_transitions(dialogue.decisions, dialogue.rewards, settings.discount))
                rewards.append(dialogue.reward)
                successes.append(dialogue.env.success)
                stage.done += dialogue.env.steps
            for _ in range(settings.batches_a_round):
                updates.append(_update(stage, stage.run.rng.sample(buffer, min(settings.batch, len(buffer)))))
            if stage.done >= settings.steps:
                break
        means = {name: fmean(update[name] for update in updates) for name in updates[0]}
        stage.run.report(stage.done, settings.steps, **stage.check(rewards, successes), **means)
        stage.save(buffer=[_pack(transition) for transition in buffer])
    stage.finish()


def _update(stage: Stage, batch: Sequence[Transition]) -> dict[str, float]:
    """Equations 14 and 15. Dropout stays off, or the ratios would differ from 1 before any update."""
    speech, move, values = _judge(stage.network, batch)
    old_speech, old_move, returns = torch.tensor(
        [(step.speech.log_prob, step.move.log_prob, step.returned) for step in batch], device=values.device
    ).unbind(1)
    advantages = returns - values
    dialogue = clipped_surrogate(speech, old_speech, advantages, stage.settings.clip)
    navigation = clipped_surrogate(move, old_move, advantages, stage.settings.clip)
    stage.learn(dialogue.loss + navigation.loss + advantages.square().mean())
    return {
        "kl": dialogue.kl + navigation.kl,
        "clip_fraction": (dialogue.clip_fraction + navigation.clip_fraction) / 2,
        "explained_variance": explained_variance(values, returns),
    }


def _judge(network: PaperNetwork, batch: Sequence[Transition]) -> tuple[Tensor, Tensor, Tensor]:
    """The log-probabilities of each step's two choices, and its value. Equal views share one pass."""
    rows: dict[View, int] = {}

    def locate(decisions: Sequence[Decision]) -> tuple[Tensor, Tensor]:
        places = [rows.setdefault(decision.view, len(rows)) for decision in decisions]
        choices = [decision.choice for decision in decisions]
        return torch.tensor(places, device=network.device), torch.tensor(choices, device=network.device)

    first, speeches = locate([step.speech for step in batch])
    second, moves = locate([step.move for step in batch])
    dialogue, navigation, values = network(list(rows))
    return dialogue.log_prob(first, speeches), navigation.log_prob(second, moves), values[first]


def _transitions(
    decisions: Sequence[Decision], rewards: Sequence[float], discount: float
) -> list[Transition]:
    steps = zip(decisions[::2], decisions[1::2], discounted_returns(rewards, discount), strict=True)
    return [Transition(*step) for step in steps]


def _seeds(run: Run, count: int) -> list[int]:
    return [run.rng.randrange(FIRST_TRAINING_SEED, 2**62) for _ in range(count)]


def _pack(step: Transition) -> tuple[Any, ...]:
    """As plain tuples, the only kind that a checkpoint may hold."""
    return (
        *((*map(tuple, view), tuple(choice), log_prob) for view, choice, log_prob in step[:2]),
        step.returned,
    )


def _unpack(packed: tuple[Any, ...]) -> Transition:
    speech, move = (
        Decision(View(Memory(*dialogue), Memory(*page)), Choice(*choice), log_prob)
        for dialogue, page, choice, log_prob in packed[:2]
    )
    return Transition(speech, move, packed[2])


def stored_settings(folder: Path) -> dict[str, Any]:
    """Those of the run in a folder, but for `steps`. Empty if there is none."""
    if not (folder / f"{SETTINGS}.json").exists():
        return {}
    return {"setup": FIRST_SETUP, **load_config(folder, SETTINGS)}


def _claim(folder: Path, settings: Settings) -> None:
    """Refuse to overwrite another model, or to resume a run with any setting but `steps` changed."""
    fixed = {name: value for name, value in asdict(settings).items() if name != "steps"}
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        _write(folder / f"{SETTINGS}.json", fixed)
    elif stored_settings(folder) != fixed:
        raise ModelError(f"{folder} holds other files, or a run with other settings; name an empty folder")


def _write(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps({"format_version": FORMAT_VERSION, **content}) + "\n", encoding="utf-8")
