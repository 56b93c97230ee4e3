"""What the trials of lessons share: training as the console does, and figures over several seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from policy.assistant import Json, Surroundings
from policy.cinema.assistant import CinemaAssistant
from policy.evaluation.simulated import FIRST_TEST_SEED
from policy.statistics import Estimate, mean, proportion
from policy.teaching.lessons import Lesson
from policy.training.cinema_learner import load_learner
from policy.training.lessons import Recipe, Taught, teach

Samples = Mapping[str, Sequence[int]]  # of each figure: booleans for a share, or else numbers for a mean
_BLOCK = 10**6


def customers(seed: int, group: int, count: int) -> range:
    """The seeds of episodes. No two groups share a customer or a site."""
    first = FIRST_TEST_SEED + (seed * 100 + group) * _BLOCK
    return range(first, first + count)


def load(model: Path) -> CinemaAssistant:
    return CinemaAssistant.load(model, Surroundings(lambda: datetime.now(UTC)))


def trained(lessons: Sequence[Lesson], base: Path, out: Path, seed: int, guarded: bool = True) -> Taught:
    return teach(load_learner(base, None, False), lessons, base, out, Recipe(rehearse=guarded), seed)


@dataclass(frozen=True)
class Trials:
    by_seed: Mapping[int, Samples]

    def pooled(self) -> dict[str, Estimate]:
        runs = list(self.by_seed.values())
        return {name: _estimate([each for run in runs for each in run[name]]) for name in runs[0]}

    def figures(self) -> Json:
        return {
            name: asdict(pooled) | {"by_seed": dict(zip(self.by_seed, self._values(name), strict=True))}
            for name, pooled in self.pooled().items()
        }

    def markdown(self) -> str:
        head = ["", "all seeds (95% interval)", "n", *(f"seed {seed}" for seed in self.by_seed)]
        rows = [
            [name, f"{pooled:.3f}", str(pooled.count), *(f"{value:.3f}" for value in self._values(name))]
            for name, pooled in self.pooled().items()
        ]
        return "\n".join(f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *rows))

    def _values(self, name: str) -> list[float]:
        return [_estimate(run[name]).value for run in self.by_seed.values()]


def _estimate(samples: Sequence[int]) -> Estimate:
    is_share = all(isinstance(each, bool) for each in samples)
    return proportion(sum(samples), len(samples)) if is_share else mean(samples)
