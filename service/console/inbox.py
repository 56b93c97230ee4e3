"""Finding conversations for the list."""

import re
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, cast, or_, select

from service.console.digests import storable
from service.console.errors import ConsoleError
from service.console.figures import QUIET_SECONDS
from service.console.tables import excerpts
from service.store.database import Database
from service.store.records import Conversation
from service.store.schema import conversations

PAGE_SIZE = 25
MAX_CALLS = 99
MAX_SEARCH_WORDS = 6
VIEWS = {
    "": "All",
    "calling": "Needs help",
    "live": "Live",
    "mine": "Held by me",
    "helped": "Helped",
    "booked": "Booked",
    "poor": "Rated 1 or 2",
}
NEEDS = {
    "asked": "Asked for a person",
    "stuck": "Stuck",
    "unknown_outcome": "Unknown purchase outcome",
    "wizard": "Waiting for a wizard",
}

_C = conversations.c
_CALLING = (_C.needs_help > "") & (_C.holder == "") & (_C.source != "teaching")


@dataclass(frozen=True, slots=True)
class Search:
    words: str = ""
    view: str = ""
    source: str = ""
    model: str = ""
    before: str = ""  # where the page starts, as `Listing.older` gave it


@dataclass(frozen=True, slots=True)
class Listing:
    entries: list[tuple[Conversation, str]]  # each with its last line
    older: str  # empty on the last page


def is_live(conversation: Conversation) -> bool:
    return conversation.updated_at > time.time() - QUIET_SECONDS


def calling(database: Database) -> list[str]:
    """The conversations that need help and have nobody, newest first."""
    query = select(_C.id, _C.updated_at).where(_CALLING)
    with database.read() as connection:
        # Sorted here, as SQL would then walk the index of times rather than that of needs.
        rows = sorted(connection.execute(query), key=lambda row: -row.updated_at)
    return [row.id for row in rows[:MAX_CALLS]]


def find(database: Database, search: Search, operator: str) -> Listing:
    """Newest first, with those that need help at the top of the first page."""
    calls = calling(database) if search.view != "calling" else []
    conditions = _conditions(search, operator)
    newest = select(_C.id, _C.updated_at).where(*conditions)
    newest = newest.order_by(_scanned(search, _C.updated_at).desc(), _C.id.desc())
    with database.read() as connection:
        pinned = [] if search.before else connection.execute(newest.where(_C.id.in_(calls))).all()
        rows = connection.execute(newest.where(_C.id.not_in(calls)).limit(PAGE_SIZE + 1)).all()
        shown = [*pinned, *rows[:PAGE_SIZE]]
        older = f"{shown[-1].updated_at}_{shown[-1].id}" if len(rows) > PAGE_SIZE else ""
        return Listing(_entries(connection, [row.id for row in shown]), older)


def _scanned(search: Search, column: ColumnElement[Any]) -> ColumnElement[Any]:
    """A view or a word may match few rows, and SQLite would fetch every row through an index to find them.

    Reading the table straight through is several times quicker, and a cast keeps it from the index.
    """
    return cast(column, column.type) if search.view or search.words else column


def _older_than(place: str, updated_at: ColumnElement[float]) -> ColumnElement[bool]:
    """Pages start at a place rather than a count, so that they neither shift nor slow down with depth."""
    if not (parts := re.fullmatch(r"(\d{1,12}(?:\.\d+)?)_(.*)", place)):
        raise ConsoleError("There is no such page of the list.")
    moment = float(parts[1])
    return (updated_at <= moment) & ((updated_at < moment) | (_C.id < parts[2]))


def _conditions(search: Search, operator: str) -> list[ColumnElement[bool]]:
    views = {
        "calling": _CALLING,
        "live": _C.updated_at > time.time() - QUIET_SECONDS,
        "mine": (_C.held_until > 0) & (_C.holder == operator),
        "helped": _C.helped,
        "booked": _C.booked,
        "poor": _C.rating <= 2,
    }
    conditions = [or_(_C.messages > 0, _C.source == "wizard")]
    if search.view in views:
        conditions.append(views[search.view])
    if search.before:
        conditions.append(_older_than(search.before, _scanned(search, _C.updated_at)))
    conditions += [
        _scanned(search, _C[name]) == value
        for name in ("source", "model")
        if (value := getattr(search, name))
    ]
    if words := storable(search.words).casefold().split()[:MAX_SEARCH_WORDS]:
        found = (excerpts.c.words.contains(word, autoescape=True) for word in words)
        conditions.append(_C.id.in_(select(excerpts.c.conversation_id).where(*found)))
    return conditions


def _entries(connection: Connection, ids: list[str]) -> list[tuple[Conversation, str]]:
    query = select(conversations, excerpts.c.last_line).outerjoin(excerpts).where(_C.id.in_(ids))
    rows = {row.id: row for row in connection.execute(query)}
    return [(Conversation.from_row(rows[id_]), rows[id_].last_line or "") for id_ in ids if id_ in rows]
