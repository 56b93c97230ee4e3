"""`usher train lessons`, `usher evaluate teaching`, and what the MultiWOZ commands share with them."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import torch

from policy.env.goals import SITUATIONS
from policy.evaluation import teaching_cinema
from policy.evaluation.teaching import Findings
from policy.model.storage import SHIPPED, ModelError, load_config
from policy.research.multiwoz.corpus import CorpusError
from policy.teaching.lessons import LessonError, read_lessons
from policy.training.lessons import Recipe, teach
from usher.commands.rehearsing import is_guarded, rehearse_option
from usher.options import EXISTING_FILE, EXISTING_FOLDER, FOLDER, Command, json_option, option, print_figures

# The module that holds each assistant's `load_learner`.
LEARNERS = {"cinema": "policy.training.cinema_learner", "multiwoz": "policy.research.multiwoz.training"}


def seed_option(command: Command) -> Command:
    return option("--seed", type=int, default=0, help="Seeds every random choice.")(command)


def experiment_options(command: Command) -> Command:
    report = option("--report", type=FOLDER, help="Write an HTML report in this folder.")
    return seed_option(report(json_option(command)))


@contextmanager
def explained() -> Iterator[None]:
    """Run on one thread, which is the fastest for networks this small, and report bad input in one line."""
    torch.set_num_threads(1)
    try:
        yield
    except (CorpusError, LessonError, ModelError, OSError) as error:
        raise click.ClickException(str(error)) from error


def run_experiment(experiment: Callable[[Path], Findings], report: Path | None, as_json: bool) -> None:
    with explained(), TemporaryDirectory(prefix="usher-") as work:
        if report:
            report.mkdir(parents=True, exist_ok=True)  # fail now rather than after the whole run
        findings = experiment(Path(work))
        if report:
            click.echo(f"The report is in {findings.report().write(report)}", err=True)
    click.echo(json.dumps(findings.figures()) if as_json else findings.markdown())


@click.command()
@click.argument("file", type=EXISTING_FILE)
@option("--out", type=FOLDER, required=True, help="The new model's folder.")
@option("--model", type=EXISTING_FOLDER, help="The model to start from.  [default: the shipped one]")
@option("--assistant", type=click.Choice(list(LEARNERS)), help="Refuse a model of any other assistant.")
@option("--corpus", type=FOLDER, help="The MultiWOZ folder, for a MultiWOZ model.")
@option("--bootstrap", is_flag=True, help="Start from random weights, and learn from the lessons alone.")
@rehearse_option
@seed_option
@json_option
def train(
    file: Path,
    out: Path,
    model: Path | None,
    assistant: str | None,
    corpus: Path | None,
    bootstrap: bool,
    rehearse: bool | None,
    seed: int,
    as_json: bool,
) -> None:
    """Fine-tune a model on the lessons in FILE, and say which of them took."""
    recipe = Recipe(bootstrap, is_guarded(rehearse, bootstrap))
    with explained():
        base, lessons = model or SHIPPED, read_lessons(file)
        name = load_config(base, "policy").get("assistant", "cinema")
        if others := {assistant or name, *(lesson.assistant for lesson in lessons)} - {name}:
            raise LessonError(f"{base} is a {name} model: name a {min(others)} model with --model")
        torch.manual_seed(seed)
        learner = import_module(LEARNERS[name]).load_learner(base, corpus, bootstrap)
        taught = teach(learner, lessons, base, out, recipe, seed)
    outcomes = [{"lesson": number, **asdict(outcome)} for number, outcome in taught.outcomes.items()]
    taken = sum(outcome.taken for outcome in taught.outcomes.values())
    figures = {
        "model": str(out),
        "policy": taught.policy,
        "tagger": taught.tagger,
        "left_out": taught.left_out,
    }
    figures |= {"taken": taken, "not_taken": len(outcomes) - taken}
    print_figures(figures | {"outcomes": outcomes} if as_json else figures, as_json)
    for number, outcome in taught.outcomes.items():
        if not (outcome.taken or as_json):
            click.echo(f"Lesson {number} did not take: {outcome.note}.")


@click.command()
@option(
    "--situation", type=click.Choice(list(SITUATIONS)), default="few_seats", help="What pre-training lacks."
)
@option("--demonstrations", type=click.IntRange(1), default=1200, help="Episodes of pre-training.")
@option("--teaching", type=click.IntRange(1), default=100, help="Teaching dialogues in each input mode.")
@option("--dialogues", type=click.IntRange(1), default=100, help="Evaluation dialogues a cell.")
@experiment_options
def evaluate(
    situation: str,
    demonstrations: int,
    teaching: int,
    dialogues: int,
    seed: int,
    report: Path | None,
    as_json: bool,
) -> None:
    """Measure what a simulated trainer can teach the cinema policy."""
    design = teaching_cinema.Design(situation, demonstrations, teaching, dialogues, seed)
    run_experiment(partial(teaching_cinema.evaluate, design, SHIPPED), report, as_json)
