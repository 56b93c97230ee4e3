"""`usher operators`: the console's accounts."""

import json
import sys

import click

from service.console.accounts import Accounts
from service.settings import Settings
from service.store import Store
from usher.commands.stored import with_store
from usher.options import json_option


@click.group()
def operators() -> None:
    """Add, reset and disable the console's operators."""


def _password() -> str:
    """Never a flag or a variable, which other processes could read."""
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


@operators.command("list")
@json_option
@with_store
def list_operators(store: Store, settings: Settings, as_json: bool) -> None:
    """Show every account."""
    known = Accounts(store.database).all()
    if as_json:
        click.echo(json.dumps([{"name": each.name, "disabled": each.disabled} for each in known]))
        return
    for each in known:
        click.echo(f"{each.name} (disabled)" if each.disabled else each.name)


@operators.command()
@click.argument("name")
@with_store
def add(store: Store, settings: Settings, name: str) -> None:
    """Add an operator. The password is asked for, or read from a pipe."""
    click.echo(f"Added {Accounts(store.database).add(name, _password())}.")


@operators.command()
@click.argument("name")
@with_store
def reset(store: Store, settings: Settings, name: str) -> None:
    """Set a new password, sign the operator out, and enable the account."""
    Accounts(store.database).reset(name, _password())
    click.echo(f"Reset {name}.")


@operators.command()
@click.argument("name")
@with_store
def disable(store: Store, settings: Settings, name: str) -> None:
    """Sign the operator out, and refuse them until a reset."""
    Accounts(store.database).disable(name)
    click.echo(f"Disabled {name}.")
