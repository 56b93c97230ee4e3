"""Reads exported conversations back in. A faulty line costs only its own conversation."""

import io
import itertools
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import IO

from pydantic import ValidationError
from sqlalchemy import Connection, insert, select

from policy.assistant import Json
from policy.teaching.lessons import Lesson
from service.console.differences import applied
from service.console.digests import BATCH, Digester
from service.console.errors import ConsoleError
from service.console.lessons import lesson_row
from service.console.records import (
    FORMAT,
    VERSION_IN_PARTS,
    WHOLE_VERSION,
    ConversationRecord,
    StateRecord,
    first_fault,
)
from service.console.tables import erasures, lessons, teachings, turn_ratings
from service.redaction import mask_cards
from service.store.database import Database
from service.store.deltas import Link
from service.store.records import Snapshot
from service.store.schema import conversations, events, leases

MAX_LINE_LENGTH = 256 * 2**20  # Usher 1.0 wrote even the longest chat as one line
FAULTS_NAMED = 10


@dataclass(slots=True)
class Imported:
    added: int = 0
    known: int = 0
    erased: int = 0
    faulty: int = 0
    faults: list[str] = field(default_factory=list)  # the first few

    def refuse(self, line: int, cause: object) -> None:
        self.faulty += 1
        self.faults = [*self.faults, f"Line {line}: {cause}."][:FAULTS_NAMED]

    def __str__(self) -> str:
        said = [f"Imported {self.added} conversations; {self.known} were already here."]
        if self.erased:
            said.append(f"Left out {self.erased} that had been erased here.")
        if self.faulty:
            said += [f"Left out {self.faulty} faulty lines.", *self.faults]
        return " ".join(said)


@dataclass(slots=True)
class _Rows:
    """One conversation, with its states packed, so that a long one takes little memory."""

    record: ConversationRecord  # its latest part, without the events
    events: list[Json] = field(default_factory=list)
    lessons: list[Json] = field(default_factory=list)
    ratings: list[Json] = field(default_factory=list)
    state: Link | None = None  # the last one
    dialogue: Json | None = None  # of that state

    def take(self, part: ConversationRecord) -> None:
        if self.events and part.events and part.events[0].seq <= self.events[-1]["seq"]:
            raise ValueError("the events' seq must rise")
        self.record = part.model_copy(update={"events": []})
        for event in part.events:
            own, payload = {"conversation_id": part.id, "seq": event.seq}, event.payload
            if event.type in ("user", "heard", "operator"):
                payload = {**payload, "text": mask_cards(payload["text"])}
            before = event.before and self._packed(event.before)
            self.events.append(
                own | {"type": event.type, "at": event.at, "payload": payload, "before": before}
            )
            if event.lesson:
                self.lessons.append(lesson_row(part.id, event.seq, Lesson.load(event.lesson)))
            if event.turn_rating:
                self.ratings.append(own | {"rating": event.turn_rating})

    def _packed(self, before: StateRecord) -> bytes:
        whole = before.differences is None
        self.dialogue = applied(before.dialogue if whole else self.dialogue, before.differences or ())
        text = Snapshot(self.dialogue, replies=before.replies).text()
        self.state = self.state.followed_by(text) if self.state else Link.first(text)
        return self.state.packed


def import_logs(database: Database, digester: Digester, file: IO[bytes], restore: bool = False) -> Imported:
    """Known conversations stay as they are. Those that were erased here come back only with `restore`."""
    result = Imported()
    found = _conversations(file, result)
    while batch := list(itertools.islice(found, BATCH)):
        with database.write() as connection:
            ids = []
            for rows in batch:
                record = rows.record
                quoted = erasures.c.conversation.in_([record.id, record.teaching and record.teaching.origin])
                if connection.scalar(select(conversations.c.id).filter_by(id=record.id)):
                    result.known += 1
                elif not restore and connection.scalar(select(erasures).where(quoted)):
                    result.erased += 1
                else:
                    ids.append(_add(connection, rows))
            digester.digest(connection, ids)
        result.added += len(ids)
    if result == Imported():
        raise ConsoleError("The file holds no conversations.")
    return result


def _conversations(file: IO[bytes], result: Imported) -> Iterator[_Rows]:
    begun: _Rows | None = None
    number = 0
    for number, line in _lines(file, result):
        try:
            part, earlier, begun = _parsed(line), begun, None
            follows = earlier and (earlier.record.id, earlier.record.part + 1) == (part.id, part.part)
            if earlier and not follows:
                result.refuse(number, f"a part of conversation {earlier.record.id} is missing before it")
            if part.part and not follows:
                raise ValueError(f"the earlier parts of conversation {part.id} are missing")
            rows = earlier if earlier and follows else _Rows(part)
            rows.take(part)
        except (ValueError, RecursionError) as error:
            result.refuse(number, error)
            continue
        if part.continued:
            begun = rows
        else:
            yield rows
    if begun:
        result.refuse(number, f"the rest of conversation {begun.record.id} is missing")


def _lines(file: IO[bytes], result: Imported) -> Iterator[tuple[int, str]]:
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    text, number = io.TextIOWrapper(file, encoding, "surrogateescape"), 0
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), start=1):
            if len(line) > MAX_LINE_LENGTH:
                result.refuse(number, f"it is longer than {MAX_LINE_LENGTH >> 20} MB")
                while line and not line.endswith("\n"):
                    line = text.readline(2**20)
            elif not line.isspace():
                yield number, line
    except UnicodeError:
        result.refuse(number + 1, f"from about here on, the file is not {encoding} text")
    finally:
        text.detach()


def _parsed(line: str) -> ConversationRecord:
    try:
        line.isascii() or line.encode()
        stored = json.loads(line.lstrip("\ufeff"), parse_constant=_no_constant)
    except UnicodeError:
        raise ValueError("it is not Unicode text: unpack the file, or save it as UTF-8") from None
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("expected JSON Lines, with one whole JSON object a line") from None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise ValueError(f'this is not an exported conversation, which has "format": "{FORMAT}"')
    if (version := stored.get("format_version")) not in (WHOLE_VERSION, VERSION_IN_PARTS):
        raise ValueError(f"it has format version {version!r}, and this Usher reads up to {VERSION_IN_PARTS}")
    try:
        return ConversationRecord.model_validate(stored)
    except ValidationError as error:
        raise ValueError(first_fault(error)) from None


def _no_constant(name: str) -> float:
    raise ValueError(f"{name} is not a JSON number")


def _add(connection: Connection, rows: _Rows) -> str:
    record, own = rows.record, {"conversation_id": rows.record.id}
    row = record.model_dump(exclude={"events", "teaching", "goal", "part", "continued"}) | {
        "goal": record.goal and asdict(record.goal),
        "last_seq": rows.events[-1]["seq"] if rows.events else 0,
        "messages": sum(event["type"] == "user" for event in rows.events),
    }
    teaching = [own | record.teaching.model_dump() | {"finished": True}] if record.teaching else []
    for table, values in (
        (conversations, [row]),
        (leases, [own]),
        (teachings, teaching),
        (events, rows.events),
        (lessons, rows.lessons),
        (turn_ratings, rows.ratings),
    ):
        if values:
            connection.execute(insert(table), values)
    return record.id
