"""One self-contained HTML page of results: tables, plots and episodes. All text is escaped."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from policy.statistics import Estimate

Cell = str | int | float | Estimate | None

COLOURS = ("#1f6fb2", "#d1622b", "#2b8a5e", "#8a55b5", "#b3384f", "#66707c")
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.axisbelow": True,
    "font.size": 9,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "usher",
    "text.parse_math": False,
}
_PAGES = Environment(
    loader=PackageLoader("policy.evaluation"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_PAGES.tests["estimate"] = lambda cell: isinstance(cell, Estimate)


@dataclass(frozen=True, slots=True)
class Curve:
    """A line. Where its points are estimates, their intervals are shaded."""

    name: str
    x: Sequence[float]
    y: Sequence[float | Estimate]


@dataclass(frozen=True, slots=True)
class Step:
    actor: str  # "customer", "bot", "page", ...
    text: str
    detail: str = ""  # in small print: acts, probabilities, an address


@dataclass(frozen=True, slots=True)
class Episode:
    title: str
    steps: Sequence[Step]
    note: str = ""  # such as the goal
    tags: Sequence[str] = ()  # such as its error categories


class Report:
    """Add blocks in reading order, then `write`."""

    def __init__(self, title: str, summary: str = "") -> None:
        self._title = title
        self._summary = summary
        self._blocks: list[dict[str, object]] = []

    def section(self, title: str, text: str = "") -> None:
        self._blocks.append({"kind": "section", "title": title, "text": text})

    def headline(self, figures: Mapping[str, Cell]) -> None:
        """A row of large figures."""
        self._blocks.append({"kind": "headline", "figures": figures})

    def table(self, caption: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        """The first cell of each row heads it."""
        self._blocks.append({"kind": "table", "caption": caption, "columns": columns, "rows": list(rows)})

    def plot(self, caption: str, figure: Figure) -> None:
        self._blocks.append({"kind": "plot", "caption": caption, "svg": inline_svg(figure)})

    def episodes(self, episodes: Iterable[Episode]) -> None:
        """Each is folded to its title until it is opened."""
        self._blocks.append({"kind": "episodes", "episodes": list(episodes)})

    def html(self) -> str:
        page = _PAGES.get_template("report.html")
        return page.render(title=self._title, summary=self._summary, blocks=self._blocks)

    def write(self, folder: Path) -> Path:
        """Write `index.html` in the folder, which is made if it is missing."""
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "index.html"
        path.write_text(self.html(), encoding="utf-8", errors="replace")
        return path


@matplotlib.rc_context(STYLE)
def line_plot(curves: Sequence[Curve], x_label: str, y_label: str) -> Figure:
    figure, axes = _canvas(x_label, y_label)
    for curve in curves:
        values, lows, highs = _bounds(curve.y)
        (line,) = axes.plot(curve.x, values, label=curve.name, marker="." if len(values) < 30 else "")
        axes.fill_between(curve.x, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)
    if curves:
        figure.legend(loc="outside upper right", ncols=3)
    return figure


@matplotlib.rc_context(STYLE)
def bar_plot(
    categories: Sequence[str], series: Mapping[str, Sequence[float | Estimate]], x_label: str, y_label: str
) -> Figure:
    """One group of bars for each category, with a whisker on every estimate."""
    figure, axes = _canvas(x_label, y_label)
    width = 0.8 / max(len(series), 1)
    for index, (name, points) in enumerate(series.items()):
        values, lows, highs = _bounds(points)
        places = [group - 0.4 + width * (index + 0.5) for group in range(len(categories))]
        axes.bar(places, values, width, label=name)
        axes.vlines(places, lows, highs, color="#1c2530", linewidth=1)
    axes.set_xticks(range(len(categories)), categories)
    if len(series) > 1:
        figure.legend(loc="outside upper right", ncols=3)
    return figure


@matplotlib.rc_context(STYLE)
def inline_svg(figure: Figure) -> Markup:
    """Matplotlib escapes the text in it."""
    drawing = io.StringIO()
    figure.savefig(drawing, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Markup(re.sub(r"^.*?(?=<svg)", "", drawing.getvalue(), count=1, flags=re.DOTALL))


def _canvas(x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 3.0), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.grid(axis="y")
    return figure, axes


def _bounds(points: Sequence[float | Estimate]) -> tuple[list[float], list[float], list[float]]:
    estimates = [each if isinstance(each, Estimate) else Estimate(each, each, each, 1) for each in points]
    return [e.value for e in estimates], [e.low for e in estimates], [e.high for e in estimates]
