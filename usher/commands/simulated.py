"""`usher evaluate simulated`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click

from policy.cinema.decide import Policy
from policy.cinema.weighing import PART, FrozenNetwork
from policy.env.customer import Habits
from policy.env.episode import Checkout, World
from policy.env.hosting import hosted
from policy.env.mix import TRAINED_LAYOUTS, UNSEEN_LAYOUTS
from policy.env.noise import NOISY, QUIET
from policy.env.scores import Script, measure, through_the_tagger
from policy.evaluation.simulated import FIRST_TEST_SEED, write_report
from policy.language.understand import Understander
from policy.model.storage import SHIPPED, load_config
from sitemirror.site import Site
from usher.options import EXISTING_FOLDER, FOLDER, json_option, option, print_figures
from worker.page import Browser

SEEDS_APART = 10**6
CUSTOMERS_A_SITE = 5  # a crawl costs more than a conversation


@click.command()
@option("--model", type=EXISTING_FOLDER, help="A model folder; the shipped one by default.")
@option("--episodes", type=click.IntRange(1, SEEDS_APART), default=200, help="How many simulated customers.")
@option("--seed", type=click.IntRange(min=0), default=0, help="Picks the sites and the customers.")
@option(
    "--layout",
    type=click.Choice([*TRAINED_LAYOUTS, *UNSEEN_LAYOUTS, "random"]),
    help="One layout; by default each trained one in turn.",
)
@option(
    "--checkout",
    type=click.Choice(get_args(Checkout)),
    default="plain",
    help="A count alone; carts, types, seats and details as in training; or kinds that training never drew.",
)
@option("--browser", is_flag=True, help="Use Chromium instead of the in-process browser.")
@option("--true-slots", is_flag=True, help="Hand over each message's meaning, without words or the tagger.")
@option("--noise", is_flag=True, help="With typos, requests that fail and customers who tire.")
@option("--script", is_flag=True, help="Let the scripted teacher decide, on the same inputs.")
@option(
    "--assistant",
    type=click.Choice(["cinema", "multiwoz"]),
    help="By default, the one that the model is for.",
)
@option("--corpus", type=EXISTING_FOLDER, help="The MultiWOZ folder, for a MultiWOZ model.")
@option("--report", type=FOLDER, help="Write an HTML report into this folder.")
@json_option
def evaluate(
    model: Path | None, episodes: int, seed: int, corpus: Path | None, as_json: bool, **cinema: Any
) -> None:
    """Measure a model on simulated customers, with sites and films that training never drew."""
    model = model or SHIPPED
    try:
        config = load_config(model, PART)
        if cinema.pop("assistant") not in (None, config.get("assistant", "cinema")):
            raise click.UsageError(f"{model} is a model for another assistant")
        if config.get("assistant") == "multiwoz":
            from policy.research.multiwoz.evaluation import simulate

            if corpus is None:
                raise click.UsageError("a MultiWOZ model needs --corpus")
            figures: dict[str, Any] = simulate(model, corpus, episodes, seed)
        elif config.get("preset") == "paper":
            from policy.research.paper.evaluation import simulated_figures

            figures = simulated_figures(model, episodes, seed)
        else:
            figures = _cinema(model, episodes, seed, **cinema)
    except ValueError as error:
        raise click.ClickException(str(error)) from error
    print_figures(figures, as_json)


def _cinema(
    model: Path,
    episodes: int,
    seed: int,
    layout: str | None,
    checkout: Checkout,
    browser: bool,
    true_slots: bool,
    noise: bool,
    script: bool,
    report: Path | None,
) -> dict[str, float]:
    network = FrozenNetwork.load(model)
    # A folder from `usher train policy` holds no tagger of its own.
    tagger = model if (model / "tagger.json").exists() else SHIPPED
    listen = None if true_slots else through_the_tagger(Understander.load(tagger))
    layouts = (layout,) if layout else TRAINED_LAYOUTS
    world = World(
        layouts,
        unseen_films=True,
        label=network.reader.label,
        listen=listen,
        crawls=True,
        checkouts=(checkout,),
        habits=Habits(parties=0 if checkout == "plain" else 0.35),
        customers_a_site=CUSTOMERS_A_SITE,
        noise=NOISY if noise else QUIET,
    )
    first = FIRST_TEST_SEED + seed * SEEDS_APART
    with ExitStack() as stack:
        world = _in_chromium(world, stack) if browser else world
        scores = measure(
            Script() if script else Policy(network.decider), range(first, first + episodes), world
        )
    if report:
        how = "true slots" if true_slots else "through the tagger"
        how += ", in Chromium" if browser else ", in process"
        page = write_report(
            scores, f"{episodes} episodes, seed {seed}, on {', '.join(layouts)}; {how}.", report
        )
        click.echo(f"Wrote {page}", err=True)
    return scores.figures()


def _in_chromium(world: World, stack: ExitStack) -> World:
    from worker.direct import chromium_for

    host = stack.enter_context(hosted())
    chromium = stack.enter_context(chromium_for(host.url))

    @contextmanager
    def open_browser(site: Site) -> Iterator[Browser]:
        host.site = site
        with chromium.browser() as browser:
            yield browser

    return replace(world, open_browser=open_browser)
