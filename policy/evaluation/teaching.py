"""The teaching experiment for any domain: pre-trained, bootstrapped, fine-tuned and trainer-picks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from policy.assistant import Json
from policy.evaluation.report import Curve, Episode, Report, Step, line_plot
from policy.statistics import Estimate, mean, proportion
from policy.teaching.simulated import Mode, Played, Session, play
from policy.training.learner import Learner
from policy.training.lessons import Recipe, teach
from policy.training.run import Run

PRE_TRAINED = "pre-trained"
BOOTSTRAPPED = "bootstrapped"
FINE_TUNED = "fine-tuned"
TRAINER_PICKS = "trainer-picks"
MODE_NAMES = {"true": "true slots", "tagged": "tagged slots"}
FAILURES_SHOWN = 10

Sessions = Callable[[str, str], Session]  # from a setting and a seed
Table = Mapping[str, Mapping[str, Sequence[Played]]]  # by row, then setting


class Grid(NamedTuple):
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Experiment:
    """Every model is measured on the same customers, none of whom came up in teaching."""

    assistant: str
    base: Path  # the pre-trained model
    work: Path  # where taught models and logs go
    load_learner: Callable[[bool], Learner[Any]]  # from the base model; with random weights if given True
    load_sessions: Callable[[Path], Sessions]
    settings: tuple[str, ...]
    dialogues: int  # of evaluation, in each cell
    seed: int = 0
    fine_tuning: Recipe = field(default_factory=Recipe)

    def collect(self, mode: Mode, setting: str, count: int) -> list[Played]:
        """Teaching dialogues with the pre-trained model."""
        return self._play(self.base, mode, setting, range(count), teaching=self.assistant)

    def rounds(self, mode: Mode, setting: str, sizes: Iterable[int]) -> Iterator[tuple[list[Played], Path]]:
        """The dialogues so far at each size, and the base model fine-tuned on them, which is taught next."""
        model, played = self.base, list[Played]()
        for size in sizes:
            played = played + self._play(model, mode, setting, range(len(played), size), self.assistant)
            model = self.taught(f"{FINE_TUNED}-{mode}-{size}", played, self.fine_tuning)
            yield played, model

    def measure(self, model: Path, mode: Mode) -> dict[str, list[Played]]:
        return {setting: self._play(model, mode, setting, range(self.dialogues)) for setting in self.settings}

    def taught(self, name: str, played: Iterable[Played], recipe: Recipe) -> Path:
        """The folder of a new model that has learnt from these dialogues."""
        lessons = [lesson for dialogue in played for lesson in dialogue.lessons]
        teach(self.load_learner(recipe.bootstrap), lessons, self.base, self.work / name, recipe, self.seed)
        return self.work / name

    def compare(self, name: str, mode: Mode, played: Sequence[Played]) -> Table:
        """The rows of the two models that learn from these dialogues."""
        recipes = {BOOTSTRAPPED: Recipe(bootstrap=True), FINE_TUNED: self.fine_tuning}
        return {
            row: self.measure(self.taught(f"{row}-{name}", played, recipe), mode)
            for row, recipe in recipes.items()
        }

    def _play(
        self, model: Path, mode: Mode, setting: str, numbers: range, teaching: str = ""
    ) -> list[Played]:
        purpose = "teaching" if teaching else "evaluation"
        sessions, played = self.load_sessions(model), []
        run = Run(self.work, f"{purpose}/{model.name}/{mode}/{setting}", self.seed)
        for number in numbers:
            played.append(
                play(sessions(setting, f"{purpose} {self.seed} {setting} {number}"), mode, teaching)
            )
            run.report(len(played), len(numbers), success=success(played).value)
        return played


def success(played: Sequence[Played]) -> Estimate:
    return proportion(sum(dialogue.success for dialogue in played), len(played))


def rating(played: Sequence[Played]) -> Estimate:
    """The turns of one dialogue are not independent, so each dialogue's mean is one sample."""
    return mean([sum(turn.rating for turn in each.turns) / len(each.turns) for each in played if each.turns])


def gain(before: Sequence[Played], after: Sequence[Played]) -> Estimate:
    """The change in task success, paired by customer."""
    return mean([new.success - old.success for old, new in zip(before, after, strict=True)])


def gains(table: Table) -> dict[str, Estimate]:
    return {setting: gain(table[PRE_TRAINED][setting], after) for setting, after in table[FINE_TUNED].items()}


@dataclass(frozen=True)
class Findings:
    """An experiment's tables and one list of further figures, as JSON, as Markdown or as a report."""

    title: str
    tables: Mapping[str, Table]
    extra_title: str
    extra: Mapping[str, Estimate]
    curves: Sequence[Curve] = ()  # of task success over the number of teaching dialogues

    def figures(self) -> Json:
        extra = {name: asdict(estimate) for name, estimate in self.extra.items()}
        return {title: _figures(table) for title, table in self.tables.items()} | {self.extra_title: extra}

    def markdown(self) -> str:
        grids = [grid for title, table in self.tables.items() for grid in _grids(title, table)]
        return "\n".join(map(_markdown, [*grids, self._extra_grid()]))

    def report(self) -> Report:
        report = Report(self.title, "The customer and the trainer are simulated. Intervals are at 95%.")
        for title, table in self.tables.items():
            report.section(title.capitalize())
            for grid in _grids(title, table):
                report.table(*grid)
            failed = [(s, each) for s, row in table[FINE_TUNED].items() for each in row if not each.success]
            report.episodes(_episode(setting, played) for setting, played in failed[:FAILURES_SHOWN])
        report.section(self.extra_title)
        if self.curves:
            report.plot(self.extra_title, line_plot(self.curves, "teaching dialogues", "task success"))
        report.table(*self._extra_grid())
        return report

    def _extra_grid(self) -> Grid:
        return Grid(self.extra_title, ("", "value"), [(name, f"{e:.3f}") for name, e in self.extra.items()])


def _figures(table: Table) -> Json:
    def cell(played: Sequence[Played]) -> Json:
        return {
            "task_success": asdict(success(played)),
            "turn_rating": asdict(rating(played)),
            "wrong_orders": sum(dialogue.wrong_orders for dialogue in played),
        }

    rows = {name: {setting: cell(played) for setting, played in row.items()} for name, row in table.items()}
    return rows | {"gain": {setting: asdict(change) for setting, change in gains(table).items()}}


def _grids(title: str, table: Table) -> list[Grid]:
    settings = tuple(table[PRE_TRAINED])

    def rows(cell: Callable[[Sequence[Played]], str]) -> list[list[str]]:
        return [[name, *(cell(row[s]) if s in row else "" for s in settings)] for name, row in table.items()]

    gained = ["gain from fine-tuning", *(f"{change:+.3f}" for change in gains(table).values())]
    columns = ("model", *settings)
    return [
        Grid(f"Task success, {title}", columns, [*rows(lambda played: f"{success(played):.3f}"), gained]),
        Grid(f"Mean turn rating, {title}", columns, rows(lambda played: f"{rating(played):.2f}")),
        Grid(
            f"Wrong orders, {title}", columns, rows(lambda played: str(sum(p.wrong_orders for p in played)))
        ),
    ]


def _markdown(grid: Grid) -> str:
    lines = (grid.columns, ["---"] * len(grid.columns), *grid.rows)
    return "\n".join([grid.caption, "", *(f"| {' | '.join(line)} |" for line in lines), ""])


def _episode(setting: str, played: Played) -> Episode:
    steps = []
    for turn in played.turns:
        detail = f"{' '.join(turn.tokens)}; rated {turn.rating}"
        steps += [Step("customer", turn.message), Step("bot", turn.reply, detail)]
    return Episode(f"The fine-tuned model failed: {setting}", steps, " ".join(played.card.lines))
