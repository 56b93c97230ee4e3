"""`usher train tagger` and `usher evaluate language`."""

from pathlib import Path

import click

from policy.corpora.files import CorpusError
from policy.corpora.sgd import read_sgd
from policy.corpora.sim_m import read_sim_m
from policy.evaluation.language import SCORED, evaluate_language
from policy.language.tagger import Tagger
from policy.language.understand import BASELINE, Understander
from policy.model.storage import SHIPPED, ModelError
from policy.training.tagger_cinema import EPOCHS, MESSAGES, train_cinema_taggers
from usher.options import EXISTING_FILE, EXISTING_FOLDER, FOLDER, json_option, option, print_figures

CORPUS_PATH = click.Path(exists=True, path_type=Path)
hold_out_option = option(
    "--hold-out", type=EXISTING_FILE, help="A Sim-M file whose titles must occur in no training text."
)


def titles_in(sim_m: Path | None) -> set[str]:
    turns = [turn.tagged for dialogue in (read_sim_m(sim_m) if sim_m else ()) for turn in dialogue]
    return {each.words(span) for each in turns for span in each.spans if span.slot == "movie"}


@click.command()
@option(
    "--out", type=FOLDER, default=Path("runs/model"), help="The model folder. A stopped run resumes there."
)
@option("--sim-m", type=CORPUS_PATH, help="Sim-M's training file, or its folder.")
@option("--sgd", type=CORPUS_PATH, help="An SGD training file, or a folder of files named *train*.")
@hold_out_option
@option("--start-from", type=EXISTING_FOLDER, help="A model folder whose taggers training goes on from.")
@option("--messages", type=click.IntRange(min=1), default=MESSAGES, help="How many messages to generate.")
@option("--epochs", type=click.IntRange(min=1), default=EPOCHS, help="Passes over the messages.")
@option("--seed", type=int, default=0, help="Seeds the text and the weights.")
@option("--baseline", is_flag=True, help="Train only the tagger that needs no pretrained encoder.")
def train(
    out: Path,
    sim_m: Path | None,
    sgd: Path | None,
    hold_out: Path | None,
    start_from: Path | None,
    messages: int,
    epochs: int,
    seed: int,
    baseline: bool,
) -> None:
    """Train the span and act taggers, on generated text and any corpora given."""
    try:
        train_cinema_taggers(
            out,
            sim_m,
            sgd,
            seed=seed,
            messages=messages,
            epochs=epochs,
            baseline_only=baseline,
            held_out=titles_in(hold_out),
            start=start_from,
        )
    except (CorpusError, ModelError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Saved the taggers in {out}")


@click.command()
@click.argument("file", type=EXISTING_FILE)
@option("--corpus", type=click.Choice(list(SCORED)), required=True, help="The format of FILE.")
@option("--model", type=EXISTING_FOLDER, help="A model folder; the shipped one by default.")
@option("--baseline", is_flag=True, help="Measure the tagger that needs no pretrained encoder.")
@json_option
def evaluate(file: Path, corpus: str, model: Path | None, baseline: bool, as_json: bool) -> None:
    """Measure span F1 and joint goal accuracy on a corpus file, gzipped or not."""
    folder = model or SHIPPED
    try:
        dialogues = read_sim_m(file) if corpus == "sim-m" else read_sgd(file)
        if not any(turn.about_movies for dialogue in dialogues for turn in dialogue):
            raise CorpusError(f"{file} has no turn about movies")
        understander = Understander(Tagger.load(folder, BASELINE)) if baseline else Understander.load(folder)
    except (CorpusError, ModelError) as error:
        raise click.ClickException(str(error)) from error
    used = "encoder" if understander.tagger.config.pretrained else "baseline"
    print_figures({"tagger": used, **evaluate_language(understander, dialogues, corpus)}, as_json)
