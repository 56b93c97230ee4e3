"""Plays the paper's dialogues, with its network or with a demonstrator."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import torch

from policy.research.paper.demonstrator import demonstrate
from policy.research.paper.env import PaperEnv
from policy.research.paper.features import View
from policy.research.paper.network import PaperNetwork
from policy.research.paper.task import Choice, Observation, Phase
from policy.research.paper.wizard import Wizard

BATCH = 100


class Decision(NamedTuple):
    view: View
    choice: Choice
    log_prob: float  # under the policy that made it


@dataclass
class Played:
    """One dialogue. Its decisions alternate between the phases, and each time step has one reward."""

    env: PaperEnv
    decisions: list[Decision] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    over: bool = False

    @property
    def reward(self) -> float:
        return sum(self.rewards)

    def take(self, decision: Decision) -> None:
        observation, reward, terminated, truncated, _ = self.env.step(decision.choice)
        self.decisions.append(decision)
        if observation.phase == Phase.DIALOGUE:
            self.rewards.append(reward)
        self.over = terminated or truncated


def demonstration(env: PaperEnv, seed: int) -> tuple[list[tuple[Observation, Choice]], list[float]]:
    """The decisions of the set-up's demonstrator, and the reward of each time step."""
    observation, _ = env.reset(seed=seed)
    decide = (
        Wizard(env, random.Random(f"wizard {seed}")).decide
        if env.setup.wizards
        else partial(demonstrate, env)
    )
    shown, rewards, over = [], [], False
    while not over:
        choice = decide()
        shown.append((observation, choice))
        observation, reward, terminated, truncated, _ = env.step(choice)
        rewards.append(reward)
        over = terminated or truncated
    return shown, rewards[Phase.NAVIGATION :: len(Phase)]


def play(network: PaperNetwork, make_env: Callable[[], PaperEnv], seeds: Sequence[int]) -> list[Played]:
    """One dialogue for each seed. The seeds also fix the sampling of actions."""
    generator = torch.Generator().manual_seed(sum(seeds) % 2**63)
    dialogues = [Played(make_env()) for _ in seeds]
    network.eval()
    for dialogue, seed in zip(dialogues, seeds, strict=True):
        dialogue.env.reset(seed=seed)
    for start in range(0, len(dialogues), BATCH):
        running = dialogues[start : start + BATCH]
        while running := [dialogue for dialogue in running if not dialogue.over]:
            _advance(network, running, generator)
    return dialogues


@torch.inference_mode()
def _advance(network: PaperNetwork, dialogues: Sequence[Played], generator: torch.Generator) -> None:
    """One pass of the network. After a skip the next pass would see the same, so this one serves it too."""
    views = [network.features.view(dialogue.env.observe()) for dialogue in dialogues]
    outputs = network(views)
    rows = torch.arange(len(views), device=network.device)
    drawn = []
    for policy in (outputs.dialogue, outputs.navigation):
        choices = policy.sample(generator)
        drawn.append(list(zip(choices.tolist(), policy.log_prob(rows, choices).tolist(), strict=True)))
    for row, (dialogue, view) in enumerate(zip(dialogues, views, strict=True)):
        for _ in Phase:
            choice, log_prob = drawn[dialogue.env.observe().phase][row]
            dialogue.take(Decision(view, Choice(*choice), log_prob))
            if dialogue.over or dialogue.decisions[-1].choice.go:
                break
