"""Carries weights over to a network whose inputs and outputs have other names, or more of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from policy.model.frozen import Array, Arrays

Names = Mapping[str, Sequence[str]]
NEVER = -30.0  # the bias of an output that the model never learned


class Axis(NamedTuple):
    """The dimension of one tensor that runs over a list of names."""

    names: str
    dimension: int
    fill: float = 0.0  # for a name that is new


def rearranged(weights: Arrays, axes: Mapping[str, Axis], old: Names, new: Names) -> dict[str, Array]:
    """A new input counts for nothing, so the model acts as it did until it is trained further."""
    result = dict(weights)
    for key, (names, dimension, fill) in axes.items():
        along = np.moveaxis(weights[key], dimension, 0)
        rows, blank = dict(zip(old[names], along, strict=False)), np.full_like(along[0], fill)
        result[key] = np.stack([rows.get(name, blank) for name in new[names]], dimension)
    return result
