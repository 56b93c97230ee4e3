"""Processes known by id and start time, so that a reused id is never mistaken for ours."""

import os
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import psutil


class Identity(NamedTuple):
    pid: int
    started: float

    @classmethod
    def of(cls, process: psutil.Process) -> "Identity":
        return cls(process.pid, _started(process))

    def find(self) -> psutil.Process | None:
        """The process, while it lives."""
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(_started(process) - self.started) < 0.5 and not _has_ended(process):
                return process
        return None


def _has_ended(process: psutil.Process) -> bool:
    """Linux shows a zombie once the main thread is gone, while the others still hold its ports."""
    return bool(process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1)


def _started(process: psutil.Process) -> float:
    """Linux dates a start from the boot time, which moves whenever the clock is set."""
    return float(process.create_time() - (psutil.boot_time() if psutil.LINUX else 0))


def families(heads: Iterable[int]) -> dict[int, set[Identity]]:
    """Each of these processes with its descendants, from one pass over the process table."""
    children: dict[int, list[psutil.Process]] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            children.setdefault(process.ppid(), []).append(process)
    found: dict[int, set[Identity]] = {}
    for head in heads:
        found[head] = set()
        with suppress(psutil.Error):
            waiting = [psutil.Process(head)]
            while waiting:
                process = waiting.pop()
                waiting += children.get(process.pid, [])
                with suppress(psutil.Error):
                    found[head].add(Identity.of(process))
    return found


def is_stopped(identity: Identity) -> bool:
    with suppress(psutil.Error):
        return bool((process := identity.find()) and process.status() == psutil.STATUS_STOPPED)
    return False


def kill_all(identities: Iterable[Identity]) -> None:
    """Kill these, and the process groups that they are in, and wait until they are gone."""
    living = [identity for identity in identities if identity.find()]
    for identity in living:
        with suppress(ProcessLookupError, PermissionError):
            if (group := os.getpgid(identity.pid)) != os.getpgrp():
                os.killpg(group, signal.SIGKILL)
    deadline = time.monotonic() + 5
    while any(identity.find() for identity in living) and time.monotonic() < deadline:
        time.sleep(0.02)
