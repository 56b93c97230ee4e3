"""`usher train slots` and `usher evaluate pages`."""

from pathlib import Path

import click
import torch

from policy.evaluation import pages
from policy.model.storage import SHIPPED, ModelError
from policy.pages.reader import Reader
from policy.pages.saved import SavedPageError
from policy.training.real_pages import RealPage, load_real_pages
from policy.training.slots import SlotSettings, drawn_examples, trained_slot_model
from usher.commands.site_read import model_option
from usher.options import EXISTING_FOLDER, FOLDER, json_option, option, print_figures

real_pages_option = option(
    "--real-pages",
    type=EXISTING_FOLDER,
    help="Saved pages of real cinemas with their showings, to learn from too.",
)


def real_pages_in(folder: Path | None) -> list[RealPage]:
    try:
        return load_real_pages(folder) if folder else []
    except SavedPageError as error:
        raise click.ClickException(str(error)) from error


@click.command()
@option("--out", type=FOLDER, default=Path("runs/model"), help="The model folder.")
@option("--seed", type=click.IntRange(0, 10_000), default=0, help="Seeds the pages and the weights.")
@real_pages_option
def train(out: Path, seed: int, real_pages: Path | None) -> None:
    """Train only the slot model, which reads listings by their structure."""
    torch.set_num_threads(1)
    trained_slot_model(real_pages_in(real_pages), SlotSettings(), seed).save(out)
    click.echo(f"Saved in {out}")


@click.command()
@click.argument("folder", type=EXISTING_FOLDER)
@model_option
@option(
    "--folds",
    type=click.IntRange(0),
    default=0,
    help="Also train this many slot models, each without some design families, and read those with it.",
)
@json_option
def evaluate(folder: Path, model: Path | None, folds: int, as_json: bool) -> None:
    """Measure the reader on saved pages of real cinemas, beside a baseline of rules alone."""
    torch.set_num_threads(1)
    real = real_pages_in(folder)
    try:
        reader = Reader.load(model or SHIPPED)
    except ModelError as error:
        raise click.ClickException(str(error)) from error
    figures = {"median_cpu_s": pages.median_cpu_seconds(real, reader)}
    runs = {
        "": pages.figures(real, lambda _: reader.label),
        "rules_": pages.figures(real, lambda _: pages.by_rule),
    }
    if folds:
        settings = SlotSettings()
        drawn = drawn_examples(settings.sites, 0)
        runs["left_out_"] = pages.with_families_left_out(real, reader, drawn, settings, folds)
    figures |= {prefix + name: value for prefix, run in runs.items() for name, value in run.items()}
    print_figures(figures, as_json)
