"""`usher site teach`."""

from functools import partial
from pathlib import Path
from typing import BinaryIO

import click

from policy.checkout.account import Account
from policy.cinema.decide import Policy
from policy.cinema.weighing import FrozenNetwork
from policy.model.storage import SHIPPED
from policy.pages.crawl import crawl
from policy.teaching.site.demonstration import MAX_ORDER_BYTES, Booked, Demonstration
from policy.teaching.site.learning import learn
from policy.teaching.site.rehearsal import Rehearser, fault_in
from policy.teaching.site.replay import replay
from policy.teaching.site.summary import requests_in_words, steps_in_words
from service.settings import Settings
from service.store.profiles import Profiles
from usher.commands.site import with_site
from usher.commands.stored import shell_user
from usher.launcher import flags
from usher.options import EXISTING_FOLDER, option
from worker.chromium.finding import NoChromiumError
from worker.direct import chromium_for
from worker.page import BrowserUnavailableError
from worker.recording import MAX_BYTES, read_recording

PAGES_TO_FIND_SHOWINGS = 30


@click.command()
@click.argument("recording", type=click.File("rb"))
@option(
    "--order", type=click.File("rb"), required=True, help="A JSON file that says what the recording books."
)
@option("--model", type=EXISTING_FOLDER, help="A model folder; the shipped one by default.")
@flags.site_origins_option
@flags.site_rate_option
@with_site
def teach(
    profiles: Profiles,
    settings: Settings,
    recording: BinaryIO,
    order: BinaryIO,
    model: Path | None,
    site_origins: str | None,
    site_rate: float | None,
) -> None:
    """Learn a shop's checkout from a Chrome DevTools recording of one booking, which is really made."""
    steps, booked = (
        read_recording(recording.read(MAX_BYTES + 1)),
        Booked.read(order.read(MAX_ORDER_BYTES + 1)),
    )
    network, home, author = (
        FrozenNetwork.load(model or settings.model or SHIPPED),
        settings.site_url,
        shell_user(),
    )
    label, policy, now = network.reader.label, Policy(network.decider), settings.now().replace(tzinfo=None)
    try:
        with chromium_for(home, site_origins.split(",") if site_origins else (), site_rate or 0) as chromium:
            with chromium.browser(lesson=True) as browser:
                learned = learn(Demonstration(home, booked, replay(steps, browser, home)))
            click.echo(
                f"The lesson made the order {learned.code}; cancel it in the shop if nobody will use it."
            )
            click.echo("\n".join([*steps_in_words(learned.checkout), *requests_in_words(learned.requests)]))
            profiles.account.set(learned.account)
            profile = profiles.change(learned.added_to, author, "Taught one booking").profile
            open_browser = partial(chromium.browser, profile.rules)
            with open_browser() as browser:
                programme = crawl(browser, label, now, PAGES_TO_FIND_SHOWINGS, profile.labels_by_slot)
            rehearsals = Rehearser(
                programme.with_checkout(profile.checkout),
                label,
                lambda conversation: policy.decide([conversation])[0].choice,
                open_browser,
                now,
                learned.account,
            ).rehearse((booked.movie, f"{booked.date}", f"{booked.time}"[:5]))
    except (BrowserUnavailableError, NoChromiumError) as error:
        raise click.ClickException(f"the site could not be used: {error}") from error
    fault = fault_in(rehearsals)
    saved = profiles.change(
        lambda now: now.rehearsed(fault), author, "Failed a rehearsal" if fault else "Passed a rehearsal"
    )
    if fault:
        raise click.ClickException(f"the rehearsal failed, so customers will get links: {fault}")
    for each in rehearsals:
        held = " No button gives a cart back, so any hold is left to expire." * each.is_held
        click.echo(f"Rehearsed {each.showing.movie} on {each.showing.date} at {each.showing.time}.{held}")
    click.echo(f"Usher can sell on {home}, with profile version {saved.version}.")


@click.command()
@click.option("--forget", is_flag=True, help="Remove the stored account.")
@with_site
def account(profiles: Profiles, settings: Settings, forget: bool) -> None:
    """Replace the account with which Usher signs in to a shop. It asks for the user and the password."""
    given = None if forget else Account(click.prompt("User"), click.prompt("Password", hide_input=True))
    profiles.account.set(given)
    click.echo(f"The account for {settings.site_url} is {'stored' if given else 'removed'}.")
