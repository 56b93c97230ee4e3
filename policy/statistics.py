"""Estimates with 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

Z = 1.959964
# Student's t for 1, 2, ... degrees of freedom. Past the table, a series in 1/n is within 0.003.
STUDENT = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


@dataclass(frozen=True, slots=True)
class Estimate:
    """Formats as `0.950 (0.927 to 0.966)`, takes a format such as `.1%`, and is `n/a` with no samples."""

    value: float
    low: float
    high: float
    count: int

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        if not self.count:
            return "n/a"
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    def __str__(self) -> str:
        return format(self)


def proportion(successes: int, count: int) -> Estimate:
    """A rate with its Wilson interval, which stays honest near 0 and 1."""
    if not 0 <= successes <= count:
        raise ValueError(f"{successes} successes in {count} trials is not a proportion")
    if not count:
        return Estimate(0.0, 0.0, 1.0, 0)
    rate = successes / count
    weight = Z * Z / count
    centre = (rate + weight / 2) / (1 + weight)
    margin = Z * math.sqrt(rate * (1 - rate) / count + weight / (4 * count)) / (1 + weight)
    # Rounding can leave the rate a hair outside its interval.
    return Estimate(rate, max(0.0, min(rate, centre - margin)), min(1.0, max(rate, centre + margin)), count)


def mean(samples: Sequence[float]) -> Estimate:
    """A mean with its Student interval. Fewer than two samples show no spread, so it has no width."""
    count = len(samples)
    value = statistics.fmean(samples) if count else 0.0
    return _around(value, statistics.stdev(samples) if count > 1 else 0.0, count)


def mean_of_sums(total: float, squares: float, count: int) -> Estimate:
    """The same, from the samples' sum and the sum of their squares, as a database gives them."""
    value = total / count if count else 0.0
    spread = math.sqrt(max(0.0, squares - total * value) / (count - 1)) if count > 1 else 0.0
    return _around(value, spread, count)


def _around(value: float, spread: float, count: int) -> Estimate:
    margin = _student(count - 1) * spread / math.sqrt(count) if count > 1 else 0.0
    return Estimate(value, value - margin, value + margin, count)


def _student(degrees: int) -> float:
    if degrees <= len(STUDENT):
        return STUDENT[degrees - 1]
    return Z + 2.372 / degrees + 2.823 / degrees**2
