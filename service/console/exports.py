"""Conversations and lessons on their way out, with contact details and order links masked."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from policy.assistant import Json
from policy.teaching.lessons import Lesson
from service.console.digests import SPOKEN, read_log
from service.console.figures import Selection
from service.console.masking import mask_contacts, mask_json, masked_log, spreadsheet_cell
from service.console.records import FORMAT, FORMAT_VERSION, ConversationRecord, TeachingRecord
from service.console.tables import ERRORS, digests, lessons, teachings, turn_ratings
from service.store.database import Database
from service.store.records import Conversation, Snapshot, unpack
from service.store.schema import conversations, events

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
)


def selected(database: Database, selection: Selection) -> list[str]:
    """Oldest first."""
    query = select(conversations.c.id).join(digests).where(*selection.conditions())
    with database.read() as connection:
        return list(connection.scalars(query.order_by(conversations.c.created_at)))


def json_lines(database: Database, ids: Iterable[str]) -> Iterator[str]:
    for conversation_id in ids:
        with database.read() as connection:
            record = _record(connection, conversation_id)
        if record:
            yield json.dumps({"format": FORMAT, "format_version": FORMAT_VERSION, **mask_json(record)}) + "\n"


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


def _record(connection: Connection, conversation_id: str) -> Json | None:
    row = connection.execute(select(conversations).filter_by(id=conversation_id)).first()
    if row is None or (conversation := Conversation.from_row(row)).hides_goal:
        return None
    own = {"conversation_id": conversation_id}
    taught = dict(connection.execute(select(lessons.c.seq, lessons.c.lesson).filter_by(**own)).all())
    stars = dict(connection.execute(select(turn_ratings.c.seq, turn_ratings.c.rating).filter_by(**own)).all())
    teaching = connection.execute(select(teachings).filter_by(**own)).mappings().first()
    known = asdict(conversation)
    record = {name: known[name] for name in ConversationRecord.model_fields if name in known}
    record["teaching"] = teaching and {name: teaching[name] for name in TeachingRecord.model_fields}
    record["events"] = []
    for event in connection.execute(select(events).filter_by(**own).order_by(events.c.seq)):
        entry = {"seq": event.seq, "type": event.type, "at": event.at, "payload": event.payload}
        if event.before:
            state = Snapshot.unpack(event.before)
            entry["before"] = {"dialogue": state.dialogue, "replies": state.replies}
        if event.seq in taught:
            entry["lesson"] = unpack(taught[event.seq])
        if event.seq in stars:
            entry["turn_rating"] = stars[event.seq]
        record["events"].append(entry)
    return record


def _csv_row(connection: Connection, conversation_id: str) -> Json | None:
    query = select(digests, conversations.c.created_at, conversations.c.wishes).join(conversations)
    row = connection.execute(query.where(conversations.c.id == conversation_id)).mappings().first()
    if row is None:
        return None
    spoken = [event for event in masked_log(read_log(connection, conversation_id)) if event.type in SPOKEN]
    return {
        **row,
        "id": conversation_id,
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
