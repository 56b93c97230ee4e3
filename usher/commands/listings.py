"""`usher listings`: check a listings file, or put it on sale."""

import json
import sys
from decimal import Decimal
from pathlib import Path

import click

from sitemirror.catalogue import FILM_FACTS
from sitemirror.listings import Given, Listing, Listings, ListingsError, read_listings, template
from sitemirror.settings import SiteError, SiteSettings
from usher.options import Command, data_dir_option, json_option, option

file_argument = click.argument("file", type=click.Path(path_type=Path))


def place_options(command: Command) -> Command:
    theatre = option("--theatre", default="", help="The theatre, for a file without that column.")
    return theatre(option("--city", default="", help="The city, likewise.")(command))


@click.group()
def listings() -> None:
    """Check or import a spreadsheet of showings."""


@listings.command()
@file_argument
@place_options
@option(
    "--timezone", default="", metavar="ZONE", help="For theatres that name none; the machine's by default."
)
@json_option
def check(file: Path, theatre: str, city: str, timezone: str, as_json: bool) -> None:
    """Show what FILE would import, or its faults by line."""
    try:
        settings = SiteSettings.from_environment({"USHER_TIMEZONE": timezone})
    except SiteError as error:
        raise click.ClickException(str(error)) from error
    read = _read(file, Given(theatre, city, settings.now().date(), settings.timezone), as_json)
    if not as_json:
        click.echo(_summary(read))
        return
    showings = sorted(read.showings, key=_order)
    # Written a row at a time, to spare the memory of one string of a million rows.
    for number, showing in enumerate(showings):
        sys.stdout.write((",\n" if number else "[\n") + json.dumps(_row(showing)))
    sys.stdout.write("\n]\n")


@listings.command("import")
@file_argument
@place_options
@data_dir_option
@option("--add", is_flag=True, help="Add to the listings on sale instead.")
@option("--preview", is_flag=True, help="Only show what would change.")
@option("--yes", is_flag=True, help="Do not ask, even if orders are affected.")
def import_(file: Path, theatre: str, city: str, data_dir: Path, add: bool, preview: bool, yes: bool) -> None:
    """Replace the listings with FILE, even while the site runs. Sold seats stay sold."""
    from sitemirror.cinema import Cinema  # `check` needs no database

    try:
        cinema = Cinema.at(data_dir)
        read = _read(file, cinema.given(theatre, city))
        edition = cinema.stage(read, file.name, add)
        try:
            changes = cinema.review(edition)
            click.echo(
                "\n".join(filter(None, [_summary(read), cinema.running_out(edition), *map(str, changes)]))
            )
            if preview:
                click.echo("Nothing was changed.")
                return
            if changes and not yes:
                click.confirm("These orders stay sold. Replace the listings? (--yes skips this)", abort=True)
            for change in cinema.publish(edition):
                if change not in changes:
                    click.echo(f"Since the preview: {change}")
            click.echo("The new listings are on sale.")
        finally:
            cinema.editions.discard(edition)  # unless it was published
    except (SiteError, ListingsError) as error:
        raise click.ClickException(str(error)) from error


@listings.command("template")
@click.argument("file", type=click.Path(path_type=Path), default="listings.xlsx")
def write_template(file: Path) -> None:
    """Write a new FILE, ending in .xlsx or .csv, with every column and two example rows."""
    if (kind := file.suffix.lower()) not in (".xlsx", ".csv"):
        raise click.ClickException("The template's name must end in .xlsx or .csv.")
    try:
        with file.open("xb") as new:
            new.write(template("csv" if kind == ".csv" else "xlsx"))
    except OSError as error:
        raise click.ClickException(
            f"Cannot write {click.format_filename(file)}: {error.strerror}."
        ) from error
    click.echo(f"Wrote {click.format_filename(file)}.")


def _read(file: Path, given: Given, as_json: bool = False) -> Listings:
    try:
        read = read_listings(file, given)
    except ListingsError as error:
        if as_json:
            faults = [
                {"line": line.number or None, "error": message}
                | ({"sheet": line.sheet} if line.sheet else {})
                for line, message in error.faults
            ]
            click.echo(json.dumps({"faults": faults}))
        raise click.ClickException(f"{click.format_filename(file)} cannot be imported:\n{error}") from error
    for warning in read.warnings:
        click.echo(f"Warning: {warning}", err=True)
    return read


def _summary(read: Listings) -> str:
    days = {showing.day for showing in read.showings}
    counts = (
        f"Showings: {len(read.showings):,}. Films: {len(read.films):,}. Theatres: {len(read.theatres):,}."
    )
    return f"{counts} From {min(days)} to {max(days)}."


def _order(one: Listing) -> tuple[object, ...]:
    return one.film.title, one.theatre.name, one.theatre.city, one.day, one.time, one.format, one.screen


def _amount(price: Decimal | None) -> str | None:
    return None if price is None else f"{price:.2f}"


def _row(showing: Listing) -> dict[str, object]:
    film, theatre = showing.film, showing.theatre
    return {
        "movie": film.title,
        "theatre": theatre.name,
        "city": theatre.city,
        "date": showing.day.isoformat(),
        "time": showing.time.isoformat("minutes"),
        "format": showing.format,
        "price": f"{showing.price:.2f}",
        "currency": showing.currency,
        **{
            name: _amount(getattr(showing, name)) for name in ("child_price", "senior_price", "student_price")
        },
        "seats": showing.seats,
        "screen": showing.screen or None,
        "access": ", ".join(showing.access) or None,
        **{fact: getattr(film, fact) or None for fact in FILM_FACTS},
        "address": theatre.address or None,
        "postcode": theatre.postcode or None,
        "timezone": theatre.timezone or None,
    }
