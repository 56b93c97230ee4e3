"""Checks what `usher up` was asked for, readies the stores, and works out what each role is told."""

import os
import secrets
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click
from tzlocal import get_localzone

from service.console.accounts import Accounts
from service.settings import Settings, SettingsError
from service.store import open_store
from service.store.records import StoreError
from sitemirror import cinema
from sitemirror.settings import SiteError
from usher.launcher import network
from usher.launcher.programs import find_redis
from usher.launcher.record import Record, write_private
from usher.launcher.watch import READY, Plan

_STAFF_PASSWORD_FILE = "staff-password"


@dataclass(frozen=True)
class Wishes:
    """The flags of `usher up`."""

    data_dir: Path
    host: str
    port: int
    listings: Path | None
    now: datetime | None
    timezone: ZoneInfo | None
    workers: int
    layout: str | None
    site_url: str | None
    site_origins: str | None
    site_rate: float | None
    site_port: int | None
    redis_url: str | None
    public_url: str | None
    city: str | None
    model: Path | None
    assistant: str
    corpus: Path | None

    @property
    def runs_site(self) -> bool:
        return self.assistant == "cinema" and not self.site_url


def prepare(wishes: Wishes, previous: Record) -> Plan:
    _check_combination(wishes)
    network.require_free(wishes.host, wishes.port, "--port")
    record = _addresses(wishes, previous)
    values: dict[str, Any] = {
        name: getattr(wishes, name)
        for name in (
            "data_dir",
            "host",
            "port",
            "timezone",
            "layout",
            "site_origins",
            "site_rate",
            "public_url",
            "city",
            "assistant",
            "corpus",
        )
    }
    values |= {"site_url": record.site_url, "redis_url": record.redis_url, "model": _model(wishes)}
    if wishes.runs_site:
        values |= {"site_port": record.site_port, "staff_password": _staff_password(wishes.data_dir)}
        values["watch_orders"] = os.environ.get("USHER_WATCH_ORDERS") or True
    if wishes.now:
        start = (
            wishes.now if wishes.now.tzinfo else wishes.now.replace(tzinfo=wishes.timezone or get_localzone())
        )
        values["clock_offset"] = start.timestamp() - time.time()
    variables = {f"USHER_{name.upper()}": str(value) for name, value in values.items() if value}

    environment = {**os.environ, **variables}
    settings = settings_from(environment)
    setup_path = prepare_store(settings)
    if wishes.runs_site:
        prepare_site(environment, wishes.listings)
    roles = [
        *(["redis"] if not wishes.redis_url else []),
        "service",
        *(["site"] if wishes.runs_site else []),
        *(["worker"] * wishes.workers if wishes.assistant == "cinema" else []),
    ]
    welcome = _welcome(wishes, settings, record, setup_path)
    return Plan(data_dir=wishes.data_dir, roles=roles, variables=variables, record=record, welcome=welcome)


def settings_from(environment: Mapping[str, str]) -> Settings:
    try:
        return Settings.from_environment(environment)
    except SettingsError as error:
        raise click.ClickException(str(error)) from error


def prepare_store(settings: Settings) -> str | None:
    """Migrate the service's store. Returns the console's set-up path, while there is no operator."""
    try:
        store = open_store(settings)
    except StoreError as error:
        raise click.ClickException(str(error)) from error
    try:
        return Accounts(store.database).setup_path()
    finally:
        store.close()


def prepare_site(environment: Mapping[str, str], listings: Path | None) -> None:
    try:
        for warning in cinema.prepare(environment, listings):
            click.echo(f"Warning: {warning}", err=True)
    except SiteError as error:
        raise click.ClickException(str(error)) from error


def _check_combination(wishes: Wishes) -> None:
    for flag in ("listings", "layout", "site_port"):
        if getattr(wishes, flag) and not wishes.runs_site:
            other = "--site-url" if wishes.site_url else f"--assistant {wishes.assistant}"
            raise click.UsageError(
                f"--{flag.replace('_', '-')} is for Usher's own site, and {other} starts none."
            )
    if wishes.assistant == "multiwoz" and not wishes.corpus:
        raise click.UsageError("--assistant multiwoz needs --corpus, the folder that holds MultiWOZ 2.1.")
    if wishes.site_port == wishes.port:
        raise click.UsageError("--port and --site-port must differ.")


def _addresses(wishes: Wishes, previous: Record) -> Record:
    record = Record(url=network.local_url(wishes.host, wishes.port), site_url=wishes.site_url or "")
    if wishes.site_port:
        network.require_free(wishes.host, wishes.site_port, "--site-port")
    if wishes.runs_site:
        record.site_port = wishes.site_port or network.free_port(
            wishes.host, previous.site_port, (wishes.port,)
        )
        record.site_url = network.local_url(wishes.host, record.site_port)
    if wishes.redis_url:
        record.redis_url = wishes.redis_url
    else:
        find_redis()
        port = network.free_port(taken=(wishes.port, record.site_port))
        record.redis_url = f"redis://:{secrets.token_hex(16)}@{network.LOOPBACK}:{port}/0"
    return record


def _model(wishes: Wishes) -> Path | None:
    """These take seconds to import, so only when there is something to check."""
    if wishes.model:
        from policy.assistant import Surroundings
        from policy.domains import load_assistant

        try:
            _refuse_paper_preset(wishes.model)
            load_assistant(
                wishes.assistant, wishes.model, Surroundings(lambda: datetime.now(UTC)), wishes.corpus
            )
        except ValueError as error:
            raise click.ClickException(str(error)) from error
    elif wishes.assistant == "multiwoz" and wishes.corpus:
        from usher.commands.multiwoz import ensure_model

        return ensure_model(wishes.corpus, wishes.data_dir)
    return wishes.model


def _refuse_paper_preset(folder: Path) -> None:
    from policy.model.storage import load_config

    if (folder / "policy.json").exists() and load_config(folder, "policy").get("preset") == "paper":
        raise click.ClickException(
            f"{folder} holds a model of the `paper` preset, which buys without asking."
        )


def _staff_password(data_dir: Path) -> str:
    if given := os.environ.get("USHER_STAFF_PASSWORD"):
        return given
    path = data_dir / _STAFF_PASSWORD_FILE
    if not (path.exists() and path.read_bytes().strip()):
        write_private(path, secrets.token_urlsafe(12) + "\n")
    return path.read_text(encoding="utf-8-sig", errors="replace").strip()


def _welcome(wishes: Wishes, settings: Settings, record: Record, setup_path: str | None) -> str:
    chat, site = settings.public_url or record.url, settings.site_public_url or record.site_url
    rows = {
        "Chat": chat,
        "Console": f"{chat}{setup_path}  (one-time set-up)" if setup_path else f"{chat}/console",
    }
    if site:
        rows["Site"] = site
    if wishes.runs_site:
        if os.environ.get("USHER_STAFF_PASSWORD"):
            password = "the password is USHER_STAFF_PASSWORD"
        elif sys.stdout.isatty():  # a lasting password stays out of log files
            password = f"password {_staff_password(wishes.data_dir)}"
        else:
            password = f"the password is in {wishes.data_dir / _STAFF_PASSWORD_FILE}"
        rows["Staff"] = f"{site}/staff  ({password})"
    return "\n".join(
        [
            "",
            f"{READY} Ctrl-C stops it.",
            "",
            *(f"  {name:8} {text}" for name, text in rows.items()),
            "",
        ]
    )
