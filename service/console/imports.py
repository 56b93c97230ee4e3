"""Reads exported conversations back in."""

import io
import itertools
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import IO

from pydantic import ValidationError
from sqlalchemy import Connection, insert, select

from policy.assistant import Json
from policy.teaching.lessons import Lesson
from service.console.digests import BATCH, Digester
from service.console.errors import ConsoleError
from service.console.lessons import lesson_row
from service.console.records import FORMAT, FORMAT_VERSION, ConversationRecord, EventRecord, first_fault
from service.console.tables import lessons, teachings, turn_ratings
from service.redaction import mask_cards
from service.store.database import Database
from service.store.records import Snapshot
from service.store.schema import conversations, events, leases

MAX_LINE_LENGTH = 64 * 2**20


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    known: int

    def __str__(self) -> str:
        return f"Imported {self.added} conversations; {self.known} were already here."


def import_logs(database: Database, digester: Digester, file: IO[bytes]) -> Imported:
    """The whole file is checked before any of it is stored. Known conversations stay as they are."""
    total = sum(1 for _ in _read(file))
    if not total:
        raise ConsoleError("The file holds no conversations.")
    added, records = 0, _read(file)
    while batch := list(itertools.islice(records, BATCH)):
        with database.write() as connection:
            ids = [record.id for record in batch if _add(connection, record)]
            digester.digest(connection, ids)
        added += len(ids)
    return Imported(added, total - added)


def _read(file: IO[bytes]) -> Iterator[ConversationRecord]:
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    text = io.TextIOWrapper(file, encoding)
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), start=1):
            try:
                if line.strip():
                    yield _parsed(line)
            except ValueError as error:
                raise ConsoleError(f"Line {number}: {error}. Nothing was imported.") from None
    except UnicodeError:
        raise ConsoleError("The file is not Unicode text. Unpack it, or save it as UTF-8.") from None
    finally:
        text.detach()


def _parsed(line: str) -> ConversationRecord:
    if len(line) > MAX_LINE_LENGTH:
        raise ValueError(f"it is longer than {MAX_LINE_LENGTH >> 20} MB")
    try:
        stored = json.loads(line.lstrip("\ufeff"), parse_constant=_no_constant)
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("expected JSON Lines, with one whole JSON object a line") from None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise ValueError(f'this is not an exported conversation, which has "format": "{FORMAT}"')
    if (version := stored.get("format_version")) != FORMAT_VERSION:
        raise ValueError(f"it has format version {version!r}, and this Usher reads version {FORMAT_VERSION}")
    try:
        record = ConversationRecord.model_validate(stored)
    except ValidationError as error:
        raise ValueError(first_fault(error)) from None
    for event in record.events:
        if event.lesson:
            Lesson.load(event.lesson)
    return record


def _no_constant(name: str) -> float:
    raise ValueError(f"{name} is not a JSON number")


def _add(connection: Connection, record: ConversationRecord) -> bool:
    if connection.scalar(select(conversations.c.id).filter_by(id=record.id)):
        return False
    own = {"conversation_id": record.id}
    row = record.model_dump(exclude={"events", "teaching", "goal"}) | {
        "goal": record.goal and asdict(record.goal),
        "last_seq": record.events[-1].seq if record.events else 0,
        "messages": sum(event.type == "user" for event in record.events),
    }
    connection.execute(insert(conversations), row)
    teaching = [own | record.teaching.model_dump() | {"finished": True}] if record.teaching else []
    log = record.events
    for table, rows in (
        (leases, [own]),
        (teachings, teaching),
        (events, [own | _event_row(event) for event in log]),
        (lessons, [lesson_row(record.id, each.seq, Lesson.load(each.lesson)) for each in log if each.lesson]),
        (
            turn_ratings,
            [own | {"seq": each.seq, "rating": each.turn_rating} for each in log if each.turn_rating],
        ),
    ):
        if rows:
            connection.execute(insert(table), rows)
    return True


def _event_row(event: EventRecord) -> Json:
    payload = event.payload
    if event.type in ("user", "heard", "operator"):
        payload = {**payload, "text": mask_cards(payload["text"])}
    before = event.before and Snapshot(event.before.dialogue, replies=event.before.replies).pack()
    return {"seq": event.seq, "type": event.type, "at": event.at, "payload": payload, "before": before}
