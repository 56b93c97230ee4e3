"""Carries weights over to a network whose inputs and outputs have other names, or more of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

Names = Mapping[str, Sequence[str]]
NEVER = -30.0  # the bias of an output that the model never learned


class Axis(NamedTuple):
    """The dimension of one tensor that runs over a list of names."""

    names: str
    dimension: int
    fill: float = 0.0  # for a name that is new


def rearranged(
    weights: Mapping[str, Tensor], axes: Mapping[str, Axis], old: Names, new: Names
) -> dict[str, Tensor]:
    """A new input counts for nothing, so the model acts as it did until it is trained further."""
    result = dict(weights)
    for key, (names, dimension, fill) in axes.items():
        rows = dict(zip(old[names], weights[key].unbind(dimension), strict=False))
        blank = torch.full_like(weights[key].select(dimension, 0), fill)
        result[key] = torch.stack([rows.get(name, blank) for name in new[names]], dimension)
    return result
