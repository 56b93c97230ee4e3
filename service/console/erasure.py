"""Erasing conversations, on request or for their age."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, Table, delete, insert, select

from policy.assistant import Json
from service.console.tables import erasures, teachings
from service.store import Store
from service.store.schema import conversations

DAY = 24 * 3600
BATCH = 100


def erase_on_request(store: Store, ids: Sequence[str]) -> str:
    """What was done, in words. No import brings these back unasked."""
    count = _erase(store, ids, remember=True)
    said = f"Erased {count} conversation{'s' * (count != 1)}."
    if not store.database.wipe_deleted():
        said += " The database's files were in use, so the service will wipe them within the hour."
    return said


def _erase(store: Store, ids: Sequence[str], remember: bool = False) -> int:
    """With their frames and lessons, and the teaching dialogues that branched from them and quote them."""
    erased: list[str] = []
    with store.database.write() as connection:
        while ids:
            gone = delete(conversations).where(conversations.c.id.in_(ids)).returning(conversations.c.id)
            erased += connection.scalars(gone)
            branches = select(teachings.c.conversation_id).where(teachings.c.origin.in_(ids))
            ids = connection.scalars(branches).all()
        if remember and erased:
            connection.execute(delete(erasures).where(erasures.c.conversation.in_(erased)))
            connection.execute(insert(erasures), [{"conversation": each} for each in erased])
    for conversation_id in erased:
        store.log.on_change(conversation_id)
    return len(erased)


def insert_unless_erased(connection: Connection, table: Table, rows: Sequence[Json]) -> list[Json]:
    """For a job's rows, whose conversations may have been erased while it ran. Returns those that it kept."""
    wanted = conversations.c.id.in_({row["conversation_id"] for row in rows})
    there = set(
        connection.scalars(
            select(conversations.c.id).where(wanted).with_for_update(read=True, key_share=True)
        )
    )
    if kept := [row for row in rows if row["conversation_id"] in there]:
        connection.execute(insert(table), kept)
    return kept


def sweep(store: Store, retention_days: int) -> int:
    """Erase what is past retention, and day-old visits with no message. Trainers' own dialogues stay."""
    now, stored = time.time(), conversations.c
    empty = (stored.messages == 0) & (stored.updated_at < now - DAY)
    old = stored.updated_at < (now - retention_days * DAY if retention_days else 0)
    branches = select(teachings.c.conversation_id).where(teachings.c.origin != "")
    query = select(stored.id).where(
        ((empty | old) & (stored.source != "teaching")) | (old & stored.id.in_(branches))
    )
    with store.database.read() as connection:
        ids = connection.scalars(query).all()
    count = sum(_erase(store, ids[start : start + BATCH]) for start in range(0, len(ids), BATCH))
    store.log.primers.sweep()
    store.database.wipe_deleted()
    return count
