"""`usher train policy` and `usher train all`."""

from collections.abc import Callable
from pathlib import Path

import click
import torch

from policy.cinema.network import Network
from policy.corpora.files import CorpusError
from policy.env.scores import through_the_tagger
from policy.language.understand import Understander
from policy.model.storage import ModelError
from policy.training.cinema import Settings, Training, reinforce
from policy.training.real_pages import RealPage
from policy.training.tagger_cinema import MESSAGES, train_cinema_taggers
from usher.commands.language import CORPUS_PATH, hold_out_option, titles_in
from usher.commands.pages import real_pages_in, real_pages_option
from usher.options import EXISTING_FOLDER, FOLDER, Command, option


def _run_options(command: Command) -> Command:
    options: list[Callable[[Command], Command]] = [
        option(
            "--out",
            type=FOLDER,
            default=Path("runs/model"),
            help="The model folder. A stopped run resumes there.",
        ),
        option(
            "--seed", type=click.IntRange(0, 10_000), default=0, help="Seeds the episodes and the weights."
        ),
        option(
            "--scale",
            type=click.FloatRange(0, min_open=True),
            default=1.0,
            help="Multiplies the amount of data.",
        ),
        real_pages_option,
    ]
    for add in reversed(options):
        command = add(command)
    return command


def _train_policy(out: Path, seed: int, scale: float, real: list[RealPage]) -> None:
    torch.set_num_threads(1)  # the layers are small, and most of the time goes into the simulator
    for stage, figures in Training(out, Settings().scaled(scale), seed, real).run().items():
        click.echo(f"{stage}: task success {figures['task_success']}, reward {figures['reward']}")
    click.echo(f"Saved the best of them in {out}")


@click.command()
@_run_options
@option("--start-from", type=EXISTING_FOLDER, help="Run only PPO, from this model and through its tagger.")
def policy(out: Path, seed: int, scale: float, real_pages: Path | None, start_from: Path | None) -> None:
    """Train the policy: the page reader, then cloning, DAgger and PPO."""
    if start_from is None:
        _train_policy(out, seed, scale, real_pages_in(real_pages))
        return
    torch.set_num_threads(1)
    try:
        network, understander = Network.load(start_from), Understander.load(start_from)
    except ModelError as error:
        raise click.ClickException(str(error)) from error
    reinforce(network, through_the_tagger(understander), Settings().scaled(scale).ppo, out, seed)
    network.save(out)
    click.echo(f"Saved the policy in {out}")


@click.command()
@_run_options
@option("--sim-m", type=CORPUS_PATH, help="Sim-M's training file, or its folder.")
@option("--sgd", type=CORPUS_PATH, help="An SGD training file, or a folder of files named *train*.")
@hold_out_option
def everything(
    out: Path,
    seed: int,
    scale: float,
    real_pages: Path | None,
    sim_m: Path | None,
    sgd: Path | None,
    hold_out: Path | None,
) -> None:
    """Rebuild the shipped weights: the taggers, then the policy. The corpora are optional."""
    real = real_pages_in(real_pages)
    try:
        messages = max(2, round(MESSAGES * scale))
        train_cinema_taggers(out, sim_m, sgd, seed=seed, messages=messages, held_out=titles_in(hold_out))
    except (CorpusError, OSError) as error:
        raise click.ClickException(str(error)) from error
    _train_policy(out, seed, scale, real)
