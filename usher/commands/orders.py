"""`usher orders`: every order, from the site's own store."""

import json
from pathlib import Path

import click
from rich.console import Console
from rich.table import Table

from sitemirror.cinema import Cinema
from sitemirror.money import write_money
from sitemirror.settings import SiteError
from usher.options import data_dir_option, json_option

COLUMNS = ("code", "movie", "theatre", "city", "date", "time", "format", "tickets", "total")


@click.command()
@data_dir_option
@json_option
def orders(data_dir: Path, as_json: bool) -> None:
    """List the site's orders, oldest first."""
    try:
        found = Cinema.at(data_dir).ledger.orders()
    except SiteError as error:
        raise click.ClickException(str(error)) from error
    if as_json:
        click.echo(json.dumps([order.as_json() for order in found]))
    elif not found:
        click.echo("There are no orders.")
    else:
        table = Table(*COLUMNS, "", box=None)
        for order in found:
            cells = order.as_json() | {"total": write_money(order.total, order.currency)}
            table.add_row(*[str(cells[column]) for column in COLUMNS], "cancelled" * order.cancelled)
        Console(markup=False, emoji=False, highlight=False).print(table)
