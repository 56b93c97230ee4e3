"""Batching and the learning-rate schedule of the cinema policy's supervised stages."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

Item = TypeVar("Item")
WARM_UP = 0.03
BATCHES_SORTED_TOGETHER = 20


def by_length(
    items: Sequence[Item], length: Callable[[Item], int], size: int, rng: random.Random
) -> list[list[Item]]:
    """Shuffled batches of items of like length, so that little of the work is padding."""
    shuffled = rng.sample(list(items), len(items))
    window = size * BATCHES_SORTED_TOGETHER
    ordered = [
        item for at in range(0, len(items), window) for item in sorted(shuffled[at : at + window], key=length)
    ]
    batches = [ordered[at : at + size] for at in range(0, len(ordered), size)]
    rng.shuffle(batches)
    return batches


def one_cycle(optimiser: torch.optim.Optimizer, peak: float, progress: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = peak * max(min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)), 0.01)
