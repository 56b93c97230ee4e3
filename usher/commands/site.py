"""`usher site check` and `usher site profile`."""

import json
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any, BinaryIO

import click

from policy.pages.profile import MAX_BYTES, SiteProfile
from policy.pages.programme import Programme
from policy.schema.showing import Place, Showing
from service.settings import Settings
from service.store import Store
from service.store.profiles import Profiles
from usher.commands.stored import shell_user, with_store
from usher.launcher import flags
from usher.launcher.record import Record
from usher.options import EXISTING_FOLDER, json_option, option
from worker.page import BrowserUnavailableError

VERSION = click.IntRange(0, 2**31 - 1)


def with_site(command: Callable[..., None]) -> Callable[..., None]:
    """Calls the command with the site's profiles and the settings first."""

    @option("--site-url", type=flags.WebAddress(), help="The site; by default the last one of `usher up`.")
    @with_store
    @wraps(command)
    def run(store: Store, settings: Settings, site_url: str | None, **arguments: Any) -> None:
        if not (url := site_url or Record.read(settings.data_dir).site_url):
            raise click.UsageError("Give the site's address with --site-url.")
        command(Profiles(store.database, url), settings.model_copy(update={"site_url": url}), **arguments)

    return run


def read_site(
    settings: Settings,
    profile: SiteProfile,
    most_pages: int,
    origins: str | None = None,
    rate: float | None = None,
) -> Programme:
    """Crawl with a Chromium of this process. Raises BrowserUnavailableError."""

    from policy.cinema.weighing import FrozenNetwork
    from policy.model.storage import SHIPPED
    from policy.pages.crawl import crawl
    from worker.direct import chromium_for

    label, now = FrozenNetwork.load(settings.model or SHIPPED).reader.label, settings.now()
    with (
        chromium_for(settings.site_url, origins.split(",") if origins else (), rate or 0) as chromium,
        chromium.browser(profile.rules) as browser,
    ):
        return crawl(browser, label, now, most_pages, profile.labels_by_slot).with_checkout(profile.checkout)


@click.command()
@option("--crawl-pages", type=click.IntRange(1), help="Read at most this many pages; 3000 by default.")
@option("--model", type=EXISTING_FOLDER, help="A model folder; the shipped one by default.")
@flags.site_origins_option
@flags.site_rate_option
@json_option
@with_site
def check(
    profiles: Profiles,
    settings: Settings,
    crawl_pages: int | None,
    model: Path | None,
    site_origins: str | None,
    site_rate: float | None,
    as_json: bool,
) -> None:
    """Read a site's programme, and say what Usher can do there. Nothing on the site is changed."""
    from worker.chromium.finding import NoChromiumError

    settings = settings.model_copy(update={"model": model or settings.model})
    try:
        most_pages = crawl_pages or settings.crawl_pages
        programme = read_site(settings, profiles.current().profile, most_pages, site_origins, site_rate)
    except BrowserUnavailableError as error:
        programme = Programme(problems=(f"The site could not be read: {error}",), finished=True)
    except NoChromiumError as error:
        raise click.ClickException(str(error)) from error
    if as_json:
        found = {"can": programme.can, "showings": list(map(_as_json, programme.showings))}
        extent = {"covers_everything": programme.covers(Place()), "pages": programme.pages}
        click.echo(json.dumps(found | {"problems": programme.problems} | extent))
        return
    for each in programme.showings:
        where = f" at {each.theatre}" * bool(each.theatre)
        click.echo(
            f"{each.date} {each.time}  {each.movie}{where}  {'sold out' if each.sold_out else each.url}"
        )
    click.echo("\n".join(programme.report))


def _as_json(showing: Showing) -> dict[str, Any]:
    named = {name: getattr(showing, name) for name in ("movie", "date", "time", "format", "sold_out")}
    return named | {name: getattr(showing, name) or None for name in ("url", "theatre", "city", "listed_at")}


@click.group()
def profile() -> None:
    """What operators have told Usher about a site, by version."""


@profile.command()
@json_option
@with_site
def show(profiles: Profiles, settings: Settings, as_json: bool) -> None:
    """Describe the current profile, and list its versions."""
    current, history = profiles.current(), profiles.history()
    if as_json:
        versions = [
            {name: getattr(each, name) for name in ("version", "author", "note", "created_at")}
            for each in history
        ]
        click.echo(json.dumps({"profile": current.profile.model_dump(mode="json"), "versions": versions}))
        return
    click.echo(f"{settings.site_url}: " + (f"version {current.version}" if history else "no profile"))
    for origin in current.profile.origins:
        click.echo(f"  origin        {origin}")
    for rule in current.profile.requests:
        click.echo(f"  {rule.effect:13} {rule.method} {rule.path}")
    for example in current.profile.examples:
        click.echo(f"  {'+'.join(example.labels) or 'caption':13} {example.slot}")
    for each in history:
        when = datetime.fromtimestamp(each.created_at, settings.timezone)
        click.echo(f"{each.version:4}  {when:%Y-%m-%d %H:%M}  {each.author}: {each.note}")


@profile.command()
@click.option("--version", type=VERSION, help="An earlier version than the current one.")
@with_site
def export(profiles: Profiles, settings: Settings, version: int | None) -> None:
    """Print the profile as JSON."""
    chosen = profiles.current() if version is None else profiles.get(version)
    click.echo(chosen.profile.dumps().encode(), nl=False)


@profile.command("import")
@click.argument("file", type=click.File("rb"))
@with_site
def import_(profiles: Profiles, settings: Settings, file: BinaryIO) -> None:
    """Make this file the site's profile. A running Usher takes it up within seconds."""
    imported = SiteProfile.loads(file.read(MAX_BYTES + 1))
    saved = profiles.change(lambda _: imported, shell_user(), "Imported")
    click.echo(f"{settings.site_url} now has profile version {saved.version}.")


@profile.command()
@click.option("--to", type=VERSION, help="The version to restore; the one before by default.")
@with_site
def rollback(profiles: Profiles, settings: Settings, to: int | None) -> None:
    """Restore an earlier profile, as a new version."""
    saved = profiles.roll_back(shell_user(), to)
    click.echo(f"{saved.note}: {settings.site_url} now has profile version {saved.version}.")
