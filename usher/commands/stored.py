"""What the commands that work on the service's store share."""

import getpass
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from pathlib import Path
from typing import Any

import click
from sqlalchemy.exc import DBAPIError

from service.settings import Settings
from service.store import open_store
from service.store.records import StoreError
from usher.options import data_dir_option, option


def with_store(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that find the store, and calls the command with it and the settings first.

    The command's `--assistant` and `--corpus`, if it has them, go into the settings.
    """

    @data_dir_option
    @option("--database-url", help="A PostgreSQL URL, in place of SQLite in the data folder.")
    @wraps(command)
    def run(data_dir: Path, database_url: str | None, **arguments: Any) -> None:
        chosen = {name: arguments.pop(name, None) for name in ("assistant", "corpus")}
        try:
            settings = Settings.from_environment(data_dir=data_dir, database_url=database_url, **chosen)
            with closing(open_store(settings)) as store:
                command(store, settings, **arguments)
        except BrokenPipeError:
            raise
        except DBAPIError as error:
            raise click.ClickException(f"the database failed: {error.orig}") from error
        except (ValueError, OSError, StoreError) as error:
            raise click.ClickException(str(error)) from error

    return run


def shell_user() -> str:
    """Who to credit with something done from the command line."""
    try:
        return f"{getpass.getuser()} (command line)"
    except (KeyError, OSError):
        return "command line"
