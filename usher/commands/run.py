"""`usher run ROLE` and `usher migrate`: the parts of `usher up`, for a process manager of your own."""

import os
from pathlib import Path
from typing import Any

import click

from usher.launcher.flags import (
    PORT,
    RedisAddress,
    WebAddress,
    host_option,
    log_as_json,
    port_option,
    site_origins_option,
    site_rate_option,
)
from usher.launcher.network import authority
from usher.launcher.programs import DEFAULT_REDIS_URL, become_gunicorn, become_redis
from usher.launcher.record import make_data_dir
from usher.options import EXISTING_FILE, data_dir_option, option
from worker.settings import WorkerSettings

_COUNT = click.IntRange(min=1)
_redis_url_option = option(
    "--redis-url", type=RedisAddress(), default=DEFAULT_REDIS_URL, help="Where Redis answers."
)


@click.group()
def run() -> None:
    """Run one role in the foreground, set up by USHER_* variables."""


@run.command()
@_redis_url_option
def redis(redis_url: str) -> None:
    """A Redis at that address, with that password."""
    become_redis(redis_url)


@run.command()
@host_option
@option("--site-port", type=PORT, default=8001, help="The site's port.")
def site(host: str, site_port: int) -> None:
    """The ticket site."""
    become_gunicorn(
        *("--bind", authority(host, site_port), "--worker-class", "gthread", "--threads", "8"),
        *("--graceful-timeout", "4", "--log-level", "warning", "--no-control-socket"),
        "sitemirror.app:create_app()",
    )


@run.command()
@_redis_url_option
@option("--site-url", type=WebAddress(), default="http://127.0.0.1:8001", help="The site's home page.")
@site_origins_option
@site_rate_option
@option("--max-contexts", type=_COUNT, default=WorkerSettings.max_contexts, help="Conversations at once.")
@option(
    "--context-idle-seconds",
    type=_COUNT,
    default=WorkerSettings.context_idle_seconds,
    help="How long an unused context is kept.",
)
@option(
    "--recycle-after",
    type=_COUNT,
    default=WorkerSettings.recycle_after,
    help="Contexts that one Chromium opens.",
)
@option("--heartbeat-file", type=Path, help="A file to touch every second while the browser answers.")
def worker(site_origins: str | None, site_rate: float | None, **settings: Any) -> None:
    """A Celery worker with its Chromium."""
    from worker.chromium.finding import NoChromiumError
    from worker.tasks import run_worker

    log_as_json()
    try:
        origins = tuple(site_origins.split(",")) if site_origins else ()
        run_worker(WorkerSettings(site_origins=origins, site_rate=site_rate or 0, **settings))
    except NoChromiumError as error:
        raise click.ClickException(str(error)) from error


@run.command()
@host_option
@port_option
def service(host: str, port: int) -> None:
    """The chat and the operator console."""
    become_gunicorn("--config", "python:service.gunicorn_config", "--bind", authority(host, port))


@click.command()
@data_dir_option
@option("--listings", type=EXISTING_FILE, help="Replace the site's catalogue with this file's showings.")
def migrate(data_dir: Path, listings: Path | None) -> None:
    """Create the databases, or bring them up to date. Safe to repeat."""
    from usher.launcher import preparation

    environment = {**os.environ, "USHER_DATA_DIR": str(make_data_dir(data_dir))}
    settings = preparation.settings_from(environment)
    setup_path = preparation.prepare_store(settings)
    preparation.prepare_site(environment, listings)
    click.echo("The databases are up to date.")
    if setup_path:
        click.echo(f"Set up the first operator, once, at {settings.public_url}{setup_path}")
