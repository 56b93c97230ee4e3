"""Flags that also come from the environment, and those that several commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def option(flag: str, *names: str, **settings: Any) -> Callable[[Command], Command]:
    """A Click option that `USHER_<FLAG>` sets too."""
    variable = "USHER_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, show_default=True, **settings)


def data_dir_option(command: Command) -> Command:
    return option("--data-dir", type=FOLDER, default=Path(".usher"), help="Where Usher keeps its data.")(
        command
    )


def json_option(command: Command) -> Command:
    return option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")(command)


def print_figures(figures: dict[str, Any], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(figures))
        return
    for name, value in figures.items():
        click.echo(f"{name}: {value:.4g}" if isinstance(value, float) else f"{name}: {value}")
