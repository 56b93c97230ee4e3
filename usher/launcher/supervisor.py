"""Runs the roles as child processes, and starts afresh any that dies or freezes."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from usher.launcher.processes import Identity, families, is_stopped, kill_all
from usher.launcher.record import Member, Record

logger = logging.getLogger(__name__)

_SURVEY_EVERY_S = 2
_STOPPED_LIMIT_S = 3
_SILENT_LIMIT_S = 20
_STEADY_AFTER_S = 10  # a process that dies younger is started again after a growing pause
_LONGEST_PAUSE_S = 5
_SCRATCH_PREFIX = "usher-"
# Each group finishes its work while those that it depends on still run. The waits add up to under a minute.
_STOP_ORDER = ((("service",), 22), (("worker",), 12), (("site", "redis"), 6))


class Child:
    def __init__(self, role: str, environment: Mapping[str, str], scratch: Path) -> None:
        self.role = role
        self.process: subprocess.Popen[bytes] | None = None
        self.identity = Identity(0, 0)
        self.family: set[Identity] = set()
        self.early_deaths = 0  # in a row
        self._scratch, self._heartbeat = scratch, scratch / "heartbeat"
        self._environment = {
            **environment,
            "TMPDIR": str(scratch),
            "USHER_HEARTBEAT_FILE": str(self._heartbeat),
        }
        self._started_at = self._start_at = self._moved_at = self._beat_at = self._last_beat = 0.0

    def tend(self) -> None:
        now = time.monotonic()
        if self.process and (status := self.process.poll()) is not None:
            self.early_deaths = self.early_deaths + 1 if now - self._started_at < _STEADY_AFTER_S else 0
            self._start_at = now + min(max(0, self.early_deaths - 2), _LONGEST_PAUSE_S)
            logger.warning("the %s ended with status %s; starting it again", self.role, status)
            self.clear()
        if self.process is None and now >= self._start_at:
            self._start()

    def inspect(self, family: set[Identity]) -> None:
        """Remember its descendants, and kill it if it is frozen."""
        self.family = family | {each for each in self.family - family if each.find()}
        now = time.monotonic()
        if not any(map(is_stopped, family)):
            self._moved_at = now
        with suppress(FileNotFoundError):
            if (beat := self._heartbeat.stat().st_mtime) != self._last_beat:
                self._last_beat, self._beat_at = beat, now
        silent = self._last_beat and now - self._beat_at > _SILENT_LIMIT_S
        if self.process and (silent or now - self._moved_at > _STOPPED_LIMIT_S):
            logger.warning("the %s is frozen", self.role)
            self.process.kill()

    def ask_to_stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.send_signal(signal.SIGCONT)

    def clear(self) -> None:
        """End it and all that it started."""
        if self.process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        kill_all(self.family)
        self.process, self.family = None, set()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _start(self) -> None:
        self._scratch.mkdir(parents=True, exist_ok=True)
        # In a session of its own, Ctrl-C reaches only the launcher, which stops the roles in order.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "usher", "run", self.role],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.identity = Identity.of(psutil.Process(self.process.pid))
        self.family = {self.identity}
        self._started_at = self._moved_at = time.monotonic()
        self._last_beat = 0


def clear_leftovers(record: Record) -> None:
    """End what a launcher that was killed left running."""
    known = {identity for member in record.members for identity in member.family if identity.find()}
    kill_all(known.union(*families(identity.pid for identity in known).values()))
    if record.scratch and record.scratch.name.startswith(_SCRATCH_PREFIX):
        shutil.rmtree(record.scratch, ignore_errors=True)


class Supervisor:
    def __init__(
        self, roles: Sequence[str], environment: Mapping[str, str], data_dir: Path, record: Record
    ) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX))
        self._data_dir, self._record = data_dir, replace(record, scratch=self._scratch)
        self.children = [Child(role, environment, self._scratch / str(at)) for at, role in enumerate(roles)]
        self._surveyed_at = 0.0

    def tend(self) -> None:
        """Call it several times a second."""
        for child in self.children:
            child.tend()
        if time.monotonic() - self._surveyed_at > _SURVEY_EVERY_S:
            self._survey()
        self._publish()

    def stop(self) -> None:
        self._survey()
        for roles, patience_s in _STOP_ORDER:
            group = [child for child in self.children if child.role in roles]
            deadline = time.monotonic() + patience_s
            for child in group:
                child.ask_to_stop()
            for child in group:
                with suppress(subprocess.TimeoutExpired):
                    if child.process:
                        child.process.wait(max(0, deadline - time.monotonic()))
                child.clear()
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._publish()

    def _survey(self) -> None:
        running = {child.process.pid: child for child in self.children if child.process}
        for pid, family in families(running).items():
            running[pid].inspect(family)
        self._surveyed_at = time.monotonic()

    def _publish(self) -> None:
        members = [
            Member(role=child.role, process=child.identity, family=sorted(child.family))
            for child in self.children
            if child.process
        ]
        if members != self._record.members:
            self._record.members = members
            try:
                self._record.write(self._data_dir)
            except OSError as error:  # a full disk is no reason to stop serving
                logger.warning("cannot record the processes: %s", error)
