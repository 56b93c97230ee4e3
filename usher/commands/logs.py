"""`usher logs` and `usher evaluate logs`: what the service has logged."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import IO, Any, get_args

import click

from policy.statistics import Estimate
from service.console import erasure, exports, transcript
from service.console.digests import Digester
from service.console.figures import MEASURES, PERIODS, Figures, Period, Selection, Summary, failures, measure
from service.console.imports import import_logs
from service.console.lessons import Lessons
from service.console.masking import masked_log
from service.console.studies import Studies
from service.console.tables import ERRORS
from service.settings import Settings
from service.store import Store
from service.store.records import Source, UnknownConversationError
from usher.commands.stored import with_store
from usher.options import FOLDER, json_option, option

DAY = click.DateTime(["%Y-%m-%d"])
OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
Table = tuple[str, list[str], list[list[Any]]]


@click.group()
def logs() -> None:
    """Export, import and erase logged conversations."""


def with_selection(command: Callable[..., None]) -> Callable[..., None]:
    @option("--source", type=click.Choice(get_args(Source)), help="Only conversations from this source.")
    @option("--model-name", help="Only those of this model, such as default or v2.")
    @option("--study", help="Only those of this study, by its name or the code in its link.")
    @option("--since", type=DAY, help="Only those begun on this day or later.")
    @option("--until", type=DAY, help="Only those begun on this day or earlier.")
    @with_store
    @wraps(command)
    def run(
        store: Store,
        settings: Settings,
        source: str | None,
        model_name: str | None,
        study: str | None,
        since: datetime | None,
        until: datetime | None,
        **arguments: Any,
    ) -> None:
        Digester(store, settings.timezone).catch_up()
        code = Studies(store.database).code_of(study) if study else ""
        first, last = (moment.date() if moment else None for moment in (since, until))
        command(store, Selection(source or "", model_name or "", first, last, code), **arguments)

    return run


@logs.command()
@click.argument("file", type=OUTPUT)
@option("--csv", "as_csv", is_flag=True, help="One row a conversation; the default for a .csv file.")
@with_selection
def export(store: Store, selection: Selection, file: Path, as_csv: bool) -> None:
    """Write conversations to FILE (- for standard output) as JSON Lines, masked."""
    ids = exports.selected(store.database, selection)
    lines = exports.csv_lines if as_csv or file.suffix.lower() == ".csv" else exports.json_lines
    _write(file, lines(store.database, ids))
    click.echo(f"Exported {len(ids)} conversations.", err=True)


@logs.command()
@click.argument("file", type=OUTPUT)
@option("--assistant", default="cinema", help="Whose lessons.")
@with_store
def lessons(store: Store, settings: Settings, file: Path) -> None:
    """Write the lessons to FILE, for `usher train lessons`."""
    _write(file, exports.lesson_lines(Lessons(store, settings.assistant)))


def _write(file: Path, lines: Iterable[str]) -> None:
    with click.open_file(file, "wb") as output:
        output.writelines(line.encode() for line in lines)


@logs.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--restore-erased", is_flag=True, help="Also bring back those that were erased here.")
@with_store
def import_(store: Store, settings: Settings, file: IO[bytes], restore_erased: bool) -> None:
    """Add the conversations of a JSON Lines export. Those already here stay as they are."""
    with tempfile.TemporaryFile() as copy:  # it may be a pipe, which cannot seek
        shutil.copyfileobj(file, copy)
        result = import_logs(store.database, Digester(store, settings.timezone), copy, restore_erased)
    if result.faulty:
        raise click.ClickException(str(result))
    click.echo(result)


@logs.command()
@click.argument("ids", nargs=-1, required=True)
@with_store
def erase(store: Store, settings: Settings, ids: tuple[str, ...]) -> None:
    """Erase conversations for good, with their frames, their lessons and what was taught from them."""
    for conversation_id in ids:
        try:
            store.log.get(conversation_id)
        except UnknownConversationError:
            raise click.ClickException(
                f"There is no conversation {conversation_id}. Nothing was erased."
            ) from None
    click.echo(erasure.erase_on_request(store, ids))


@click.command()
@option("--period", type=click.Choice(PERIODS), default="week", help="How to group by time.")
@option("--report", type=FOLDER, help="Also write an HTML report in this folder.")
@json_option
@with_selection
def evaluate(store: Store, selection: Selection, period: Period, report: Path | None, as_json: bool) -> None:
    """Measure the service from its logs, by source, model and period."""
    figures = measure(store.database, selection, period)
    if report:
        click.echo(f"Wrote {_write_report(store, selection, figures, report)}", err=True)
    if as_json:
        click.echo(json.dumps(asdict(figures, dict_factory=_unless_unmeasured)))
        return
    for caption, columns, rows in _tables(figures):
        click.secho(caption, bold=True)
        for name, *cells in rows:
            shown = [f"{column}: {cell}" for column, cell in zip(columns[1:], cells, strict=True)]
            click.echo(f"  {name}: {cells[0]}" if len(cells) == 1 else "\n    ".join([f"  {name}", *shown]))


def _unless_unmeasured(fields: list[tuple[str, Any]]) -> dict[str, Any] | None:
    return None if ("count", 0) in fields else dict(fields)


def _cell(estimate: Estimate, shape: str) -> str:
    if estimate.count == 1 and estimate.low == estimate.high:
        return f"{estimate.value:{shape}}, n=1"  # one sample gives a mean no interval
    return f"{estimate:{shape}}, n={estimate.count}" if estimate.count else "n/a"


def _cells(summary: Summary) -> list[Any]:
    return [summary.conversations, *(_cell(getattr(summary, name), MEASURES[name][1]) for name in MEASURES)]


def _tables(figures: Figures) -> Iterator[Table]:
    headings = ["Conversations", *(label for label, _ in MEASURES.values())]
    overall = [list(row) for row in zip(headings, _cells(figures.overall), strict=True)]
    yield "Overall, with 95% intervals", ["Measure", "Value"], overall
    for name, groups in (
        ("Source", figures.by_source),
        ("Model", figures.by_model),
        ("Period", figures.by_period),
    ):
        yield f"By {name.lower()}", [name, *headings], [[key, *_cells(each)] for key, each in groups.items()]
    left = [[stage, _cell(share, ".1%")] for stage, share in figures.drop_off.items()]
    yield "Left with no booking or link", ["Last step", "Share"], left
    errors = [[ERRORS[name], _cell(share, ".1%")] for name, share in figures.overall.errors.items()]
    yield "Errors", ["Category", "Share"], errors
    ratings = [
        [
            f"{row.model}, {row.mode}",
            _cell(row.rating, ".2f"),
            _cell(row.above_own_mean, "+.2f"),
            _cell(row.gain_over_default, "+.2f"),
        ]
        for row in figures.turn_ratings
    ]
    yield "Trainers' ratings of turns", ["Model", "Rating", "Above own mean", "Gain over default"], ratings


def _write_report(store: Store, selection: Selection, figures: Figures, folder: Path) -> Path:
    # Matplotlib takes a second to load, and only a report needs it.
    from policy.evaluation.report import Episode, Report, Step, bar_plot

    report = Report("Usher's logs", f"{figures.overall.conversations} conversations.")
    for table in _tables(figures):
        report.table(*table)
    booked = {period: summary.booked for period, summary in list(figures.by_period.items())[-8:]}
    for caption, x_label, shares in (
        ("Bookings", "period", booked),
        ("Drop-off", "last step", figures.drop_off),
    ):
        report.plot(
            caption, bar_plot(list(shares), {caption: list(shares.values())}, x_label, "share of chats")
        )
    report.section(
        "Failed conversations", "The latest that missed their goal, or had an error and no booking."
    )
    episodes = []
    for conversation_id, errors in failures(store.database, selection).items():
        lines = transcript.lines(masked_log(store.log.events(conversation_id)))
        steps = [Step(line.kind, line.text, line.by) for line in lines]
        episodes.append(Episode(conversation_id, steps, tags=errors))
    report.episodes(episodes)
    return report.write(folder)
