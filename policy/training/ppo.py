"""The arithmetic of proximal policy optimisation (Schulman et al., 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True, slots=True)
class Surrogate:
    loss: Tensor  # to minimise
    kl: float  # an estimate of how far the policy is from the one that acted
    clip_fraction: float  # the share of samples whose ratio left the clipping range


def clipped_surrogate(log_probs: Tensor, old_log_probs: Tensor, advantages: Tensor, clip: float) -> Surrogate:
    """The clipped objective, negated. Each tensor holds one number a sample."""
    log_ratio = log_probs - old_log_probs
    ratio = log_ratio.exp()
    advantages = advantages.detach()
    loss = -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).mean()
    with torch.no_grad():
        kl = (ratio - 1 - log_ratio).mean()
        clipped = ((ratio - 1).abs() > clip).float().mean()
    return Surrogate(loss, float(kl), float(clipped))


def discounted_returns(rewards: Sequence[float], discount: float) -> list[float]:
    """For each step of a finished episode, the discounted sum of the rewards from that step on."""
    returns = []
    total = 0.0
    for reward in reversed(rewards):
        total = reward + discount * total
        returns.append(total)
    return returns[::-1]


def explained_variance(values: Tensor, returns: Tensor) -> float:
    """1 where the values predict the returns exactly, 0 where a constant does as well."""
    variance = float(returns.var(correction=0))
    return 1 - float((returns - values.detach()).var(correction=0)) / variance if variance else 0.0
