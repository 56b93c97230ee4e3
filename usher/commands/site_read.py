"""`usher site read`."""

import json
from datetime import date, datetime
from pathlib import Path
from urllib.parse import urlsplit

import click

from policy.model.storage import SHIPPED, ModelError
from policy.pages.directory import Directory
from policy.pages.reader import Reader
from policy.pages.reading import Reading
from policy.pages.saved import SavedPageError, load_page
from usher.options import EXISTING_FILE, EXISTING_FOLDER, json_option, option

model_option = option("--model", type=EXISTING_FOLDER, help="A model folder; the shipped one by default.")


def _address(context: click.Context, parameter: click.Parameter, url: str) -> str:
    try:
        if urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname:
            return url.partition("#")[0]
    except ValueError:
        pass
    raise click.BadParameter(f"{url!r} is not an http or https address")


@click.command()
@click.argument("file", type=EXISTING_FILE)
@option(
    "--url", required=True, callback=_address, help="The page's address, which its links are relative to."
)
@option("--today", type=click.DateTime(["%Y-%m-%d"]), help="The day on which it was saved; today by default.")
@model_option
@json_option
def read(file: Path, url: str, today: datetime | None, model: Path | None, as_json: bool) -> None:
    """List the showings on a saved page (HTML, gzipped or not), as the bot reads them."""
    day = today.date() if today else date.today()
    if not 2000 <= day.year < 2100:
        raise click.BadParameter("the year must be from 2000 to 2099", param_hint="--today")
    try:
        page, reader = load_page(file, url), Reader.load(model or SHIPPED)
    except (SavedPageError, ModelError) as error:
        raise click.ClickException(str(error)) from error
    reading = Reading(page, reader.label(page, Directory()), Directory(), day)
    rows = [
        {"movie": each.movie, "date": each.date, "time": each.time, "url": each.url or None}
        | {"sold_out": each.sold_out, "theatre": each.theatre or None, "format": each.format}
        for each in reading.showings("", "", str(day))
    ]
    if as_json:
        click.echo(json.dumps(rows))
    else:
        for row in rows:
            link = "sold out" if row["sold_out"] else row["url"] or ""
            click.echo(f"{row['date']} {row['time']}  {row['movie']}  {link}".rstrip())
        click.echo(f"{len(rows)} showings")
    if reading.unread_times:
        click.echo(f"{reading.unread_times} more times on the page gave no showing.", err=True)
