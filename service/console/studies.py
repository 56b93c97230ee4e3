"""Links that give each participant a goal card, so that their task success is known."""

import secrets
import time
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import func, insert, select, update

from policy.statistics import Estimate, proportion
from service.console.errors import ConsoleError
from service.console.tables import digests, participations, studies
from service.store.database import Database

StudySource = Literal["study", "wizard"]
MAX_PLACES = 10_000
MAX_NAME_LENGTH = 80


@dataclass(frozen=True, slots=True)
class Study:
    code: str
    name: str
    source: StudySource
    places: int
    taken: int
    closed: bool
    created_at: float

    @property
    def is_open(self) -> bool:
        return not self.closed and self.taken < self.places


class Studies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, source: StudySource, places: int) -> str:
        if not 0 < len(name := name.strip()) <= MAX_NAME_LENGTH:
            raise ConsoleError(f"A study's name has 1 to {MAX_NAME_LENGTH} characters.")
        if not 0 < places <= MAX_PLACES:
            raise ConsoleError(f"A study has 1 to {MAX_PLACES} places.")
        code = secrets.token_urlsafe(12)
        row = {"code": code, "name": name, "source": source, "places": places, "created_at": time.time()}
        with self._database.write() as connection:
            connection.execute(insert(studies), row)
        return code

    def get(self, code: str) -> Study | None:
        with self._database.read() as connection:
            row = connection.execute(select(studies).filter_by(code=code)).first()
        return Study(**row._mapping) if row else None

    def all(self) -> list[Study]:
        """Newest first."""
        with self._database.read() as connection:
            rows = connection.execute(select(studies).order_by(studies.c.created_at.desc()))
            return [Study(**row._mapping) for row in rows]

    def code_of(self, name_or_code: str) -> str:
        codes = [study.code for study in self.all() if name_or_code in (study.name, study.code)]
        if len(codes) != 1:
            raise ConsoleError(f"{len(codes)} studies are named {name_or_code!r}. Give the code in its link.")
        return codes[0]

    def results(self) -> list[tuple[Study, Estimate]]:
        """Each with the task success of the participants who wrote something, newest first."""
        joined = participations.join(digests, digests.c.conversation_id == participations.c.conversation_id)
        counts = select(participations.c.study, func.sum(digests.c.achieved), func.count(digests.c.achieved))
        with self._database.read() as connection:
            grouped = connection.execute(counts.select_from(joined).group_by(participations.c.study))
            success = {code: proportion(achieved or 0, count) for code, achieved, count in grouped}
        return [(study, success.get(study.code, proportion(0, 0))) for study in self.all()]

    def take_place(self, code: str) -> bool:
        free = update(studies).filter_by(code=code, closed=False).where(studies.c.taken < studies.c.places)
        with self._database.write() as connection:
            return bool(connection.execute(free.values(taken=studies.c.taken + 1)).rowcount)

    def enrol(self, code: str, conversation_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(insert(participations), {"study": code, "conversation_id": conversation_id})

    def close(self, code: str) -> None:
        with self._database.write() as connection:
            connection.execute(update(studies).filter_by(code=code).values(closed=True))
