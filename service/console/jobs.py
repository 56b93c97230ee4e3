"""Long work as jobs: one at a time, with their progress in SQL for every instance to show."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import insert, select, update
from sqlalchemy.exc import IntegrityError

from policy.assistant import Json
from service.console.erasure import insert_unless_erased
from service.console.errors import ConsoleError
from service.console.tables import findings, jobs
from service.settings import Settings
from service.store.database import Database

Kind = Literal["train", "compare", "replay", "suggest"]
MAX_FINDINGS = 500  # of one job
SILENT_SECONDS = 120  # a job reports every second, once its process has started


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    kind: Kind
    options: Json
    started_by: str
    started_at: float
    running: bool | None
    updated_at: float
    progress: str
    share: float
    error: str
    result: Json | None


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, kind: Kind, options: Json, by: str) -> int:
        self.fail_silent()
        now = time.time()
        row = {"kind": kind, "options": options, "started_by": by, "started_at": now, "updated_at": now}
        try:
            with self._database.write() as connection:
                added = connection.execute(insert(jobs).returning(jobs.c.id), {**row, "running": True})
                return int(added.scalar_one())
        except IntegrityError:
            raise ConsoleError(
                "Another job is running. Wait for it, or stop it on the Models page."
            ) from None

    def launch(self, job_id: int, settings: Settings) -> None:
        """Run it in a process of its own. The settings go by pipe, as they hold passwords."""
        command = [sys.executable, "-m", "service.console.job_runner", str(job_id)]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, text=True)

        def attend() -> None:
            process.communicate(json.dumps(settings.model_dump(mode="json", exclude_defaults=True)))
            self.finish(job_id, error=f"Its process ended with status {process.returncode}.")

        threading.Thread(target=attend, name=f"job-{job_id}", daemon=True).start()

    def get(self, job_id: int) -> Job:
        with self._database.read() as connection:
            if (row := connection.execute(select(jobs).filter_by(id=job_id)).first()) is None:
                raise ConsoleError(f"There is no job {job_id}.")
        return Job(**row._mapping)

    def recent(self, count: int = 10, **which: str) -> list[Job]:
        query = select(jobs).filter_by(**which).order_by(jobs.c.id.desc()).limit(count)
        with self._database.read() as connection:
            found = [Job(**row._mapping) for row in connection.execute(query)]
        if any(job.running and job.updated_at < time.time() - SILENT_SECONDS for job in found):
            self.fail_silent()
            return self.recent(count, **which)
        return found

    def note(self, job_id: int, found: Sequence[Json]) -> None:
        """Each has a `conversation_id`, a `seq` and a `note`."""
        with self._database.write() as connection:
            insert_unless_erased(
                connection, findings, [{"job": job_id, **row} for row in found[:MAX_FINDINGS]]
            )

    def findings(self, job_id: int) -> list[Json]:
        query = select(findings).filter_by(job=job_id).order_by(findings.c.id)
        with self._database.read() as connection:
            return [dict(row._mapping) for row in connection.execute(query)]

    def report(self, job_id: int, progress: str, share: float) -> bool:
        """False once the job has been stopped."""
        return self._change(jobs.c.id == job_id, progress=progress, share=share)

    def finish(self, job_id: int, result: Json | None = None, error: str = "") -> None:
        """A job that has already ended stays as it is."""
        self._change(jobs.c.id == job_id, running=None, result=result, error=error)

    def fail_silent(self) -> None:
        silent = jobs.c.updated_at < time.time() - SILENT_SECONDS
        self._change(silent, running=None, error="It stopped reporting: its machine may have restarted.")

    def _change(self, which: Any, **values: object) -> bool:
        change = update(jobs).where(jobs.c.running, which).values(**values, updated_at=time.time())
        with self._database.write() as connection:
            return bool(connection.execute(change).rowcount)
