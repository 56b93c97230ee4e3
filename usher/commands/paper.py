"""`usher train paper` and `usher evaluate paper`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import torch

from policy.corpora.files import CorpusError
from policy.model.storage import ModelError
from policy.research.paper import evaluation, training
from policy.research.paper.customer import extract_templates
from policy.research.paper.network import PaperNetwork
from policy.research.paper.report import build_report, row_name
from policy.research.paper.setups import SETUPS
from usher.options import EXISTING_FOLDER, FOLDER, json_option, option, print_figures

DEFAULTS = training.Settings()
COUNT = click.IntRange(min=1)
SEED = click.IntRange(0, 999_999)
corpus_option = option(
    "--corpus",
    type=click.Path(exists=True, path_type=Path),
    required=True,
    help="A Sim-M folder, or one of its files, for the customer's templates.",
)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (CorpusError, ModelError, OSError) as error:
        raise click.ClickException(str(error)) from error


@click.command()
@corpus_option
@option("--out", type=FOLDER, required=True, help="The model's folder. A run that was stopped resumes there.")
@option("--seed", type=SEED, default=DEFAULTS.seed)
@option("--demonstrations", type=COUNT, default=DEFAULTS.demonstrations, help="Scripted dialogues to clone.")
@option("--epochs", type=COUNT, default=DEFAULTS.epochs, help="Epochs of cloning.")
@option("--steps", type=COUNT, default=DEFAULTS.steps, help="Environment steps of PPO.")
@option("--clip", type=click.FloatRange(0, 1, min_open=True), default=DEFAULTS.clip, help="PPO's epsilon.")
@option(
    "--setup",
    type=click.Choice(list(SETUPS)),
    help="full: large pages, three routes and varied demonstrations. small: small pages and one path.  "
    f"[default: that of the run in --out, or else {DEFAULTS.setup}]",
)
def train(
    corpus: Path,
    out: Path,
    seed: int,
    demonstrations: int,
    epochs: int,
    steps: int,
    clip: float,
    setup: str | None,
) -> None:
    """Train Gur and Yan's policy, by cloning and then PPO. It runs only in simulation."""
    # A confident policy's gradients underflow, and denormal numbers are slow.
    torch.set_flush_denormal(True)
    with _plain_errors():
        setup = setup or training.stored_settings(out).get("setup", DEFAULTS.setup)
        settings = training.Settings(seed, demonstrations, epochs, steps=steps, clip=clip, setup=setup)
        training.train(extract_templates(corpus), out, settings)
    click.echo(f"Saved the model in {out}")


@click.command()
@click.argument("models", nargs=-1, required=True, type=EXISTING_FOLDER)
@corpus_option
@option("--episodes", type=click.IntRange(1, 10_000), default=500, help="Test dialogues for each network.")
@option(
    "--seed", type=SEED, default=0, help="Draws the first model's test sites; the next takes the next seed."
)
@option("--best-only", is_flag=True, help="Test only each stage's best network, with true slots.")
@option("--report", type=FOLDER, help="Write an HTML report in this folder.")
@json_option
def evaluate(
    models: tuple[Path, ...],
    corpus: Path,
    episodes: int,
    seed: int,
    best_only: bool,
    report: Path | None,
    as_json: bool,
) -> None:
    """Test MODELS from `usher train paper`, such as one for each training seed."""
    with _plain_errors():
        templates = extract_templates(corpus)
        if len({PaperNetwork.load(model).setup for model in models}) > 1:
            raise ModelError("these models are of different set-ups, so their dialogues cannot be pooled")
        if report:
            report.mkdir(parents=True, exist_ok=True)
        conditions = ("best",) if best_only else evaluation.CONDITIONS
        trials = [
            evaluation.run_trial(model, templates, episodes, number, conditions)
            for number, model in enumerate(models, seed)
        ]
        if report:
            click.echo(f"Wrote {build_report(trials).write(report)}", err=True)
    print_figures(evaluation.figures(trials) if as_json else _summary(trials), as_json)


def _summary(trials: list[evaluation.Trial]) -> dict[str, str]:
    results = {key: evaluation.behaviour(evaluation.pooled(trials, *key)) for key in trials[0].outcomes}
    return {
        row_name(*key): f"task success {result.task_success}, reward {result.reward}"
        for key, result in results.items()
    }
