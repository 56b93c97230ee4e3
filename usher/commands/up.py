"""`usher up`."""

from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click

from usher.launcher import flags
from usher.launcher.preparation import Wishes, prepare
from usher.launcher.record import Record, make_data_dir, sole_use
from usher.launcher.supervisor import clear_leftovers
from usher.launcher.watch import become_watch
from usher.options import EXISTING_FILE, EXISTING_FOLDER, data_dir_option, option


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a local time such as 2027-03-03T13:10.") from None
    if not 1971 <= moment.year <= 2999:
        raise ValueError(f"{text!r} is not between 1971 and 2999.")
    return moment


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as America/Chicago.") from None


@click.command()
@flags.port_option
@flags.host_option
@data_dir_option
@option("--listings", type=EXISTING_FILE, help="Sell this file's showings instead of the demo's.")
@option(
    "--now", type=_moment, metavar="TIME", help="The local time that the clocks start at: 2027-03-03T13:10."
)
@option(
    "--timezone", type=_zone, metavar="ZONE", help="For theatres that name none; the machine's by default."
)
@option("--workers", type=click.IntRange(1, 64), default=1, help="How many browser workers.")
@option("--layout", help="The site's layout.")
@option("--site-url", type=flags.WebAddress(), help="Use this running site, and start none.")
@flags.site_origins_option
@flags.site_rate_option
@option("--site-port", type=flags.PORT, help="The site's port; a free one by default.")
@option("--redis-url", type=flags.RedisAddress(), help="Use this running Redis, and start none.")
@option("--public-url", type=flags.WebAddress(), help="The chat's address as customers reach it.")
@option("--city", help='What "near me" means.')
@option("--model", type=EXISTING_FOLDER, help="A model folder to serve instead of the shipped one.")
@option(
    "--assistant", type=click.Choice(["cinema", "multiwoz"]), default="cinema", help="Which domain to serve."
)
@option("--corpus", type=click.Path(exists=True, path_type=Path), help="MultiWOZ 2.1, for that assistant.")
def up(data_dir: Path, **given: Any) -> None:
    """Start Redis, the site, the workers and the chat, and keep them running until Ctrl-C or SIGTERM."""
    wishes = Wishes(data_dir=make_data_dir(data_dir), **given)
    with sole_use(wishes.data_dir):
        previous = Record.read(wishes.data_dir)
        clear_leftovers(previous)
        become_watch(prepare(wishes, previous))
