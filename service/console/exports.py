"""Conversations and lessons on their way out, with contact details and order links masked."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, select

from policy.assistant import Json
from policy.teaching.lessons import Lesson
from service.console.differences import differences
from service.console.digests import SPOKEN, read_log
from service.console.figures import Selection
from service.console.masking import mask_contacts, mask_json, masked_log, spreadsheet_cell
from service.console.order_keys import order_secrets
from service.console.records import (
    FORMAT,
    VERSION_IN_PARTS,
    WHOLE_VERSION,
    ConversationRecord,
    TeachingRecord,
)
from service.console.tables import ERRORS, digests, lessons, participations, studies, teachings, turn_ratings
from service.store import deltas
from service.store.database import Database
from service.store.deltas import Link
from service.store.primers import Primers
from service.store.records import Conversation, Snapshot, unpack
from service.store.schema import conversations, events, leases

FIGURES = ("source", "model", "stage", "turns", "booked", "achieved", "handed_off", "helped")
CSV_COLUMNS = (
    "id",
    "started",
    *FIGURES,
    "not_understood",
    "latency",
    "rating",
    "errors",
    "wishes",
    "transcript",
    "linked",
    "study",
)
PART_LENGTH = 4 * 2**20


def _about_event(table: Table) -> ColumnElement[bool]:
    return (table.c.conversation_id == events.c.conversation_id) & (table.c.seq == events.c.seq)


_EVENTS = (
    select(events, leases.c.primer, lessons.c.lesson, turn_ratings.c.rating)
    .join(leases, leases.c.conversation_id == events.c.conversation_id)
    .outerjoin(lessons, _about_event(lessons))
    .outerjoin(turn_ratings, _about_event(turn_ratings))
    .order_by(events.c.seq)
)


def selected(database: Database, selection: Selection) -> list[str]:
    """Oldest first."""
    query = select(conversations.c.id).join(digests).where(*selection.conditions())
    with database.read() as connection:
        return list(connection.scalars(query.order_by(conversations.c.created_at)))


def json_lines(database: Database, ids: Iterable[str]) -> Iterator[str]:
    """A long conversation takes several lines, each with some of its events."""
    primers = Primers(database)
    for conversation_id in ids:
        with database.read() as connection:
            if not (head := _head(connection, conversation_id)):
                continue
            rows = connection.execute(_EVENTS.where(events.c.conversation_id == conversation_id)).all()
        secrets = order_secrets([row.payload for row in rows])
        head, part, size = mask_json(head, secrets), 0, 0
        written: list[str] = []
        state: Link | None = None
        last: Json | None = None
        for row in rows:
            if size > PART_LENGTH:
                yield _line(head | {"part": part, "continued": True}, written)
                part, size, written = part + 1, 0, []
            entry = mask_json(_entry(row), secrets)
            if row.before:
                state = deltas.opened(row.before, state, primers.text(row.primer))
                before = Snapshot.from_text(state.text)
                entry["before"] = _state(before, last if part else None, secrets)
                last = before.dialogue
            written.append(json.dumps(entry))
            size += len(written[-1])
        yield _line(head | {"part": part} if part else head, written)


def _line(head: Json, written: list[str]) -> str:
    version = VERSION_IN_PARTS if "part" in head else WHOLE_VERSION
    opening = json.dumps({"format": FORMAT, "format_version": version, **head}).removesuffix("}")
    return f'{opening}, "events": [{", ".join(written)}]}}\n'


def lesson_lines(taught: Iterable[Lesson]) -> Iterator[str]:
    return (json.dumps(mask_json(lesson.dump())) + "\n" for lesson in taught)


def csv_lines(database: Database, ids: Iterable[str]) -> Iterator[str]:
    """One row a conversation. The byte order mark tells a spreadsheet that this is UTF-8."""
    yield "\ufeff" + _csv_line(CSV_COLUMNS)
    for conversation_id in ids:
        with database.read() as connection:
            row = _csv_row(connection, conversation_id)
        if row:
            yield _csv_line(row[name] for name in CSV_COLUMNS)


def _head(connection: Connection, conversation_id: str) -> Json | None:
    row = connection.execute(select(conversations).filter_by(id=conversation_id)).first()
    if row is None or (conversation := Conversation.from_row(row)).hides_goal:
        return None
    taught = select(teachings).filter_by(conversation_id=conversation_id)
    teaching, known = connection.execute(taught).mappings().first(), asdict(conversation)
    head = {name: known[name] for name in ConversationRecord.model_fields if name in known}
    return head | {"teaching": teaching and {name: teaching[name] for name in TeachingRecord.model_fields}}


def _state(state: Snapshot, last: Json | None, secrets: Sequence[str]) -> Json:
    def masked(path: tuple[str, ...], value: Any) -> Any:
        key = ("dialogue", *path)[-1]  # masking goes by the nearest key
        return mask_json({key: value}, secrets)[key]

    if last is None:
        return {"dialogue": masked((), state.dialogue), "replies": state.replies}
    found = [(path, masked(path, value), span) for path, value, span in differences(last, state.dialogue)]
    return {"differences": found, "replies": state.replies}


def _entry(row: Any) -> Json:
    entry = {"seq": row.seq, "type": row.type, "at": row.at, "payload": row.payload}
    if row.lesson:
        entry["lesson"] = unpack(row.lesson)
    if row.rating:
        entry["turn_rating"] = row.rating
    return entry


def _csv_row(connection: Connection, conversation_id: str) -> Json | None:
    query = select(digests, conversations.c.created_at, conversations.c.wishes).join(conversations)
    row = connection.execute(query.where(conversations.c.id == conversation_id)).mappings().first()
    if row is None:
        return None
    study = select(studies.c.name).join(participations)
    spoken = [event for event in masked_log(read_log(connection, conversation_id)) if event.type in SPOKEN]
    return {
        **row,
        "id": conversation_id,
        "study": connection.scalar(study.where(participations.c.conversation_id == conversation_id)),
        "started": datetime.fromtimestamp(row["created_at"], UTC).isoformat(timespec="seconds"),
        "latency": row["latency"] and round(row["latency"], 3),
        "errors": " ".join(name for name in ERRORS if row[name]),
        "wishes": mask_contacts(", ".join(f"{slot}: {value}" for slot, value in row["wishes"].items())),
        "transcript": "\n".join(f"{event.type}: {event.payload['text']}" for event in spoken),
    }


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(spreadsheet_cell, cells))
    return line.getvalue().encode(errors="replace").decode()
