"""Finding conversations for the list."""

import time
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, or_, select

from service.console.digests import storable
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
    page: int = 1


@dataclass(frozen=True, slots=True)
class Listing:
    entries: list[tuple[Conversation, str]]  # each with its last line
    has_more: bool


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
    newest = select(_C.id).where(*conditions).order_by(_C.updated_at.desc())
    others = newest.where(_C.id.not_in(calls)).offset((search.page - 1) * PAGE_SIZE).limit(PAGE_SIZE + 1)
    with database.read() as connection:
        pinned = connection.scalars(newest.where(_C.id.in_(calls))).all() if search.page == 1 else []
        ids = connection.scalars(others).all()
        return Listing(_entries(connection, [*pinned, *ids[:PAGE_SIZE]]), len(ids) > PAGE_SIZE)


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
    conditions += [_C[name] == value for name in ("source", "model") if (value := getattr(search, name))]
    if words := storable(search.words).casefold().split()[:MAX_SEARCH_WORDS]:
        found = (excerpts.c.words.contains(word, autoescape=True) for word in words)
        conditions.append(_C.id.in_(select(excerpts.c.conversation_id).where(*found)))
    return conditions


def _entries(connection: Connection, ids: list[str]) -> list[tuple[Conversation, str]]:
    query = select(conversations, excerpts.c.last_line).outerjoin(excerpts).where(_C.id.in_(ids))
    rows = {row.id: row for row in connection.execute(query)}
    return [(Conversation.from_row(rows[id_]), rows[id_].last_line or "") for id_ in ids if id_ in rows]
