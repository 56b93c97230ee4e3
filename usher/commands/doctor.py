"""`usher doctor`."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import click
import psutil
import redis

from service.settings import Settings
from service.store.records import StoreError
from usher.launcher import flags, network, preparation
from usher.launcher.programs import find_redis
from usher.launcher.record import Record
from usher.options import data_dir_option, json_option, print_figures
from worker import broker
from worker.chromium.finding import NoChromiumError
from worker.direct import working_chromium
from worker.page import BrowserUnavailableError
from worker.site import site_answers

_LEAST_FREE_BYTES = 200e6
_PAGES_TO_TRY = 40
_FAULTS = (
    click.ClickException,
    NoChromiumError,
    BrowserUnavailableError,
    StoreError,
    redis.RedisError,
    ValueError,
    OSError,
)


class Examination:
    """Each check says what it found, or raises with what to do."""

    def __init__(self, data_dir: Path, host: str, port: int) -> None:
        self.data_dir, self.host, self.port = data_dir, host, port

    def machine(self) -> str:
        memory = psutil.virtual_memory().available / 1e9
        return f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, {memory:.1f} GB of memory free"

    def settings(self) -> str:
        self._settings()
        return "all USHER_* variables of the service are valid"

    def folder(self) -> str:
        nearest = next(path for path in (self.data_dir, *self.data_dir.absolute().parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise click.ClickException(f"cannot write to {nearest}; give another --data-dir")
        if (free := shutil.disk_usage(nearest).free) < _LEAST_FREE_BYTES:
            raise click.ClickException(f"only {free / 1e6:.0f} MB are free at {nearest}")
        return f"{self.data_dir}, {free / 1e9:.1f} GB free"

    def database(self) -> str:
        from sqlalchemy.exc import SQLAlchemyError

        from service.store import Store

        if not (url := self._settings().database_url):
            return "SQLite in the data folder"
        try:
            engine = Store(url).database.engine
            engine.connect().close()
        except SQLAlchemyError as error:
            raise click.ClickException(f"USHER_DATABASE_URL: {str(error).splitlines()[0]}") from error
        return f"{engine.url} answers"

    def redis(self) -> str:
        if url := os.environ.get("USHER_REDIS_URL"):
            with broker.connect(url) as client:
                client.ping()
            return "the one in USHER_REDIS_URL answers"
        version = subprocess.run(
            [program := find_redis(), "--version"], capture_output=True, text=True
        ).stdout
        return f"{program}, {' '.join(version.split()[:3])}"

    def chromium(self) -> str:
        path, version = working_chromium()
        return f"{path or 'the one of Playwright'}, version {version}"

    def site(self) -> str:
        if not (url := self._settings().site_url):
            return "`usher up` starts the demo site"
        if not site_answers(url):
            raise click.ClickException(f"{url} does not answer")
        return f"{url} answers"

    def programme(self) -> str:
        """What the running service has read, or else what the first pages of a crawl give."""
        from policy.pages.profile import SiteProfile
        from service.store import open_store
        from service.store.profiles import Profiles
        from usher.commands.site import read_site

        settings, record = self._settings(), Record.read(self.data_dir)
        is_running = any(member.process.find() for member in record.members)
        is_read, report = network.site_report(record.url) if is_running else (True, [])
        if not report and settings.site_url and settings.assistant == "cinema":
            profile = SiteProfile()
            if settings.database_url or Path(settings.store_url.removeprefix("sqlite:///")).exists():
                with closing(open_store(settings)) as store:
                    profile = Profiles(store.database, settings.site_url).current().profile
            programme = read_site(settings, profile, _PAGES_TO_TRY, os.environ.get("USHER_SITE_ORIGINS"))
            is_read, report = programme.can != "nothing", programme.report
        if not is_read:
            raise click.ClickException(" ".join(report))
        return " ".join(report) or "nothing has been read yet"

    def model(self) -> str:
        from policy.assistant import Surroundings
        from policy.domains import load_assistant

        settings = self._settings()
        if settings.assistant == "multiwoz" and not settings.model:
            return "`usher up` trains one if there is none"
        load_assistant(settings.assistant, settings.model, Surroundings(settings.now), settings.corpus)
        return f"{settings.model or 'the shipped one'} loads"

    def chat(self) -> str:
        record = Record.read(self.data_dir)
        if not any(member.process.find() for member in record.members):
            network.require_free(self.host, self.port, "--port")
            return f"not running; port {self.port} is free"
        if reason := network.why_not_ready(record.url):
            raise click.ClickException(f"running but not ready: {reason}")
        return f"ready at {record.url}"

    def checks(self) -> list[Callable[[], str]]:
        return [
            *(self.machine, self.settings, self.folder, self.database, self.redis),
            *(self.chromium, self.site, self.model, self.programme, self.chat),
        ]

    def _settings(self) -> Settings:
        return preparation.settings_from({**os.environ, "USHER_DATA_DIR": str(self.data_dir)})


@click.command()
@data_dir_option
@flags.host_option
@flags.port_option
@json_option
def doctor(data_dir: Path, host: str, port: int, as_json: bool) -> None:
    """Check that this machine can run Usher, and say what to do where it cannot."""
    findings = {}
    for check in Examination(data_dir, host, port).checks():
        try:
            ok, detail = True, check()
        except _FAULTS as error:
            ok, detail = False, str(error)
        findings[check.__name__] = {"ok": ok, "detail": detail}
        if not as_json:
            mark = click.style("ok    ", fg="green") if ok else click.style("FAILED", fg="red")
            click.echo(f"{mark} {check.__name__:9} {detail}")
    if as_json:
        print_figures(findings, as_json)
    sys.exit(0 if all(finding["ok"] for finding in findings.values()) else 1)
