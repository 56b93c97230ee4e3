"""Training and comparison as jobs: one at a time, with their progress in SQL for every instance to show."""

import json
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import insert, select, update
from sqlalchemy.exc import IntegrityError

from policy.assistant import Json
from service.console.errors import ConsoleError
from service.console.tables import jobs
from service.settings import Settings
from service.store.database import Database

Kind = Literal["train", "compare"]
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
            raise ConsoleError("A training or a comparison is running. Wait for it, or stop it.") from None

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
            return Job(**connection.execute(select(jobs).filter_by(id=job_id)).one()._mapping)

    def recent(self, count: int = 10) -> list[Job]:
        with self._database.read() as connection:
            rows = connection.execute(select(jobs).order_by(jobs.c.id.desc()).limit(count))
            return [Job(**row._mapping) for row in rows]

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
