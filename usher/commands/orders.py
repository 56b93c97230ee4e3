"""`usher orders`: every order, from the site's own store."""

import json
from pathlib import Path

import click
from rich.console import Console
from rich.table import Table

from sitemirror.cinema import Cinema
from sitemirror.settings import SiteError
from usher.options import data_dir_option, json_option

COLUMNS = ("code", "movie", "theatre", "city", "date", "time", "format", "tickets", "total")


@click.command()
@data_dir_option
@json_option
def orders(data_dir: Path, as_json: bool) -> None:
    """List the site's orders, oldest first."""
    try:
        found = [order.as_json() for order in Cinema.at(data_dir).ledger.orders()]
    except SiteError as error:
        raise click.ClickException(str(error)) from error
    if as_json:
        click.echo(json.dumps(found))
    elif not found:
        click.echo("There are no orders.")
    else:
        table = Table(*COLUMNS, "", box=None)
        for order in found:
            table.add_row(*[str(order[column]) for column in COLUMNS], "cancelled" * ("cancelled" in order))
        Console(markup=False, emoji=False, highlight=False).print(table)
