"""`usher train multiwoz` and `usher evaluate multiwoz`."""

from pathlib import Path

import click

from policy.evaluation.teaching import Findings
from policy.research.multiwoz import evaluation as experiments
from policy.research.multiwoz import training, transfer
from policy.research.multiwoz.corpus import Corpus
from policy.research.multiwoz.model import NETWORKS
from usher.commands.teaching import experiment_options, explained, run_experiment, seed_option
from usher.options import FOLDER, option

corpus_option = option("--corpus", type=FOLDER, required=True, help="A folder that holds MultiWOZ 2.1.")


@click.command()
@corpus_option
@option("--out", type=FOLDER, required=True, help="The new model's folder.")
@option(
    "--teaching",
    type=click.IntRange(0),
    default=training.TEACHING_DIALOGUES,
    help="Dialogues with the simulated trainer after pre-training; 0 leaves the pre-trained model.",
)
@seed_option
def train(corpus: Path, out: Path, teaching: int, seed: int) -> None:
    """Train the restaurant and hotel assistant."""
    with explained():
        training.train(Corpus(corpus), out, seed, teaching)
    click.echo(f"The model is in {out}")


@click.command()
@corpus_option
@option("--teaching", type=click.IntRange(1), default=300, help="Teaching dialogues a cell.")
@option("--dialogues", type=click.IntRange(1), default=500, help="Evaluation dialogues a cell.")
@option(
    "--transfer", "transfer_only", is_flag=True, help="Only teach restaurants, and measure every setting."
)
@option("--seeds", type=click.IntRange(1), default=1, help="With --transfer: pool so many, from --seed on.")
@option(
    "--network",
    type=click.Choice(list(NETWORKS)),
    default="shared",
    help="Whether the domains share their inputs and acts, or keep them apart as published.",
)
@experiment_options
def evaluate(
    corpus: Path,
    teaching: int,
    dialogues: int,
    transfer_only: bool,
    seeds: int,
    network: str,
    seed: int,
    report: Path | None,
    as_json: bool,
) -> None:
    """Repeat the teaching experiments on MultiWOZ with a simulated customer and trainer."""
    if seeds > 1 and not transfer_only:
        raise click.UsageError("--seeds needs --transfer: the whole set of experiments runs one seed")

    def experiment(work: Path) -> Findings:
        if transfer_only:
            each = range(seed, seed + seeds)
            return transfer.evaluate(corpus, work, teaching, dialogues, each, NETWORKS[network])
        return experiments.evaluate(corpus, work, teaching, dialogues, seed, NETWORKS[network])

    run_experiment(experiment, report, as_json)


def ensure_model(corpus: Path, data_dir: Path) -> Path:
    """For `usher up`: the model in the data folder, which is trained first if there is none."""
    with explained():
        return training.ensure_model(data_dir, corpus)
