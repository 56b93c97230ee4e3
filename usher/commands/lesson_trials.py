"""`usher evaluate lesson` and `usher evaluate suggestions`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from policy.evaluation import teaching_harm, teaching_logs
from policy.evaluation.teaching_trials import Samples, Trials
from policy.model.storage import SHIPPED
from usher.commands.teaching import explained
from usher.options import EXISTING_FOLDER, Command, json_option, option


def trial_options(command: Command) -> Command:
    model = option("--model", type=EXISTING_FOLDER, help="The model to teach.  [default: the shipped one]")
    seed = option("--seed", type=click.IntRange(0), default=0, help="The first seed.")
    seeds = option("--seeds", type=click.IntRange(1), default=3, help="How many seeds to run.")
    return model(seed(seeds(json_option(command))))


def _run(trial: Callable[[Path, int], Samples], first: int, seeds: int, as_json: bool) -> None:
    with explained(), TemporaryDirectory(prefix="usher-") as work:
        trials = Trials({seed: trial(Path(work), seed) for seed in range(first, first + seeds)})
    click.echo(json.dumps(trials.figures()) if as_json else trials.markdown())


@click.command()
@option("--messages", type=click.IntRange(1), default=200, help="Unrelated messages of each kind, a seed.")
@option("--unguarded", is_flag=True, help="Also train without the guard, for comparison.")
@trial_options
def lesson(messages: int, unguarded: bool, model: Path | None, seed: int, seeds: int, as_json: bool) -> None:
    """Teach one hand-off, and count the other replies that change."""
    trial = partial(teaching_harm.evaluate, model or SHIPPED, messages=messages, unguarded=unguarded)
    _run(trial, seed, seeds, as_json)


@click.command()
@option("--logged", type=click.IntRange(1, 100_000), default=500, help="Conversations to learn from, a seed.")
@option(
    "--customers", type=click.IntRange(2, 100_000), default=100, help="New customers of each kind, a seed."
)
@option("--accept-all", is_flag=True, help="The operator accepts the wrong suggestions too.")
@trial_options
def suggestions(
    logged: int, customers: int, accept_all: bool, model: Path | None, seed: int, seeds: int, as_json: bool
) -> None:
    """Measure what the lessons that simulated logs suggest are worth."""
    trial = partial(
        teaching_logs.evaluate, model or SHIPPED, logged=logged, measured=customers, accepts_all=accept_all
    )
    _run(trial, seed, seeds, as_json)
