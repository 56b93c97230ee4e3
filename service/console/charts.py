"""The geometry of the console's plots. Templates draw them as SVG, which takes a millisecond."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from policy.statistics import Estimate

WIDTH, HEIGHT = 520, 200
LEFT, RIGHT, TOP, BOTTOM = 46, 496, 10, 176
MAX_LABELS = 6


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    estimate: Estimate
    x: float
    y: float
    low: float
    high: float
    labelled: bool


@dataclass(frozen=True, slots=True)
class Plot:
    points: tuple[Point, ...]
    ticks: Mapping[float, float]  # value to height
    bar_width: float

    view_box = f"0 0 {WIDTH} {HEIGHT}"
    left, right, bottom = LEFT, RIGHT, BOTTOM


def plot(series: Mapping[str, Estimate]) -> Plot:
    """Equal steps along the bottom, and a scale from zero that holds every value."""
    top = _round_up(max((min(each.high, 2 * each.value) for each in series.values()), default=1))
    step = (RIGHT - LEFT) / max(len(series), 1)
    label_every = math.ceil(len(series) / MAX_LABELS)

    def height(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * min(max(value / top, 0), 1), 1)

    points = tuple(
        Point(
            label,
            each,
            x=round(LEFT + step * (index + 0.5), 1),
            y=height(each.value),
            low=height(each.low),
            high=height(each.high),
            labelled=index % label_every == 0,
        )
        for index, (label, each) in enumerate(series.items())
        if each.count
    )
    ticks = {top * quarter / 4: height(top * quarter / 4) for quarter in range(5)}
    return Plot(points, ticks, round(min(step * 0.7, 56), 1))


def _round_up(value: float) -> float:
    """To a number whose quarters are round too."""
    if value <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return next(factor * unit for factor in (1, 2, 4, 6, 8, 10) if factor * unit >= value)
