"""The guard against forgetting, as the two commands that train on lessons take it."""

import click

from usher.options import Command, option


def rehearse_option(command: Command) -> Command:
    about = "Guard against forgetting, or learn from the lessons alone.  [default: rehearse]"
    return option("--rehearse/--no-rehearse", default=None, help=about)(command)


def is_guarded(rehearse: bool | None, bootstrap: bool) -> bool:
    if bootstrap and rehearse:
        raise click.UsageError("--bootstrap learns from the lessons alone, so it cannot go with --rehearse")
    return rehearse is not False and not bootstrap
