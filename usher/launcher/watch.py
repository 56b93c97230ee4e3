"""What `usher up` becomes once all is prepared: a small program that keeps the roles running.

Preparing imports the stores and may load a model. Starting afresh gives that memory back.
"""

import json
import logging
import os
import signal
import sys
import threading
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NoReturn

import click

from usher.launcher import flags, network
from usher.launcher.record import Record
from usher.launcher.supervisor import Supervisor

logger = logging.getLogger("usher.up")

READY = "Usher is ready."
_UNREAD = "Usher is running, but found no showings on the site."
_TICK_S = 0.2
_REPORT_EVERY_S = 20
_MAX_FAILED_STARTS = 3
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


@dataclass(frozen=True)
class Plan:
    data_dir: Path
    roles: list[str]
    variables: dict[str, str]
    record: Record
    welcome: str


def become_watch(plan: Plan) -> NoReturn:
    """The plan holds passwords, so it goes through a pipe and not the command line."""
    reading, writing = os.pipe()
    os.write(writing, json.dumps(asdict(plan), default=str).encode())
    os.set_inheritable(reading, True)
    sys.stdout.flush()
    os.execv(sys.executable, [sys.executable, "-P", "-m", __name__, str(reading)])


@click.command()
@click.argument("descriptor", type=int)
def watch(descriptor: int) -> None:
    with os.fdopen(descriptor, "rb") as pipe:
        given = json.load(pipe)
    plan = Plan(**given | {"data_dir": Path(given["data_dir"]), "record": Record.from_json(given["record"])})
    flags.log_as_json()
    stopping = threading.Event()
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda *_: stopping.set())
    supervisor = Supervisor(plan.roles, {**os.environ, **plan.variables}, plan.data_dir, plan.record)
    try:
        _start(supervisor, plan, stopping)
        while not stopping.is_set():
            supervisor.tend()
            time.sleep(_TICK_S)
    finally:
        supervisor.stop()


def _start(supervisor: Supervisor, plan: Plan, stopping: threading.Event) -> None:
    reported_at = time.monotonic()
    while not stopping.is_set():
        supervisor.tend()
        for child in supervisor.children:
            if child.early_deaths >= _MAX_FAILED_STARTS:
                raise click.ClickException(f"The {child.role} does not start; its error is above.")
        if not (reason := network.why_not_ready(plan.record.url)):
            is_read, report = network.site_report(plan.record.url)
            welcome = plan.welcome if is_read else plan.welcome.replace(READY, _UNREAD)
            click.echo("\n".join([welcome, *(f"  {line}" for line in report), *[""] * bool(report)]))
            return
        if time.monotonic() - reported_at > _REPORT_EVERY_S:
            reported_at = time.monotonic()
            logger.warning("not ready yet: %s", reason)
        time.sleep(_TICK_S)


if __name__ == "__main__":
    watch()
