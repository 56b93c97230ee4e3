"""Boils each conversation's log down to one row of figures and one of text to search."""

import itertools
import statistics
import threading
import time
from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Any

from sqlalchemy import Connection, delete, exists, insert, select

from service.console.tables import digests, excerpts, lessons
from service.store import Store
from service.store.records import Conversation, Event
from service.store.schema import conversations, events

BATCH = 50
CLOCK_SKEW_SECONDS = 60
MAX_WORDS_LENGTH = 4000
SPOKEN = ("user", "bot", "operator")
# A teaching dialogue that branched from a logged one can hold a lesson before it has a message.
_BEGUN = (conversations.c.messages > 0) | exists().where(lessons.c.conversation_id == conversations.c.id)


def figures_of(conversation: Conversation, log: Sequence[Event], zone: tzinfo | None) -> dict[str, Any]:
    replies = [event.payload for event in log if event.type == "bot"]
    decisions = [event.payload for event in log if event.type == "decision"]
    acts = [act.get("act") for reply in replies for act in reply["acts"]]
    needs = {decision["needs_help"] for decision in decisions} - {""}
    flags = {
        "booked": conversation.booked,
        "linked": "link" in acts,
        "handed_off": bool(needs) or "handoff" in acts,
        "helped": conversation.helped,
        "misunderstanding": "not_understood" in acts,
        "repetition": any(one["text"] == two["text"] for one, two in itertools.pairwise(replies)),
        "stuck": "stuck" in needs,
        "refusal": any(decision["refusal"] for decision in decisions),
        "override": any(decision["overridden"] for decision in decisions),
        "unknown_outcome": "unknown_outcome" in needs,
        "wrong_booking": conversation.booked and conversation.achieved is False,
    }
    return {name: int(flag) for name, flag in flags.items()} | {
        "conversation_id": conversation.id,
        "updated_at": conversation.updated_at,
        "day": datetime.fromtimestamp(conversation.created_at, zone).date().isoformat(),
        "source": conversation.source,
        "model": conversation.model,
        "stage": conversation.stage,
        "turns": conversation.messages,
        "achieved": int(bool(conversation.achieved)) if _is_a_trial(conversation, log) else None,
        "not_understood": min(acts.count("not_understood"), conversation.messages),
        "latency": _latency(log) if conversation.source in ("customer", "study") else None,
        "rating": conversation.rating,
    }


def _is_a_trial(conversation: Conversation, log: Sequence[Event]) -> bool:
    """It had a goal, began with a greeting and not partway, and was not left waiting for a wizard."""
    turns = [event.type for event in log if event.type in ("bot", "heard", "decision")]
    unanswered = conversation.source == "wizard" and turns.count("bot") < 2
    return conversation.achieved is not None and turns[:1] == ["bot"] and not unanswered


def _latency(log: Sequence[Event]) -> float | None:
    """The mean wait for the bot's reply. A message that waited for an operator does not count."""
    sent: dict[str, float] = {}
    waits = []
    held = False
    for event in log:
        if event.type == "notice" and event.payload["kind"] in ("joined", "left"):
            held = event.payload["kind"] == "joined"
            sent.clear()
        elif event.type == "user" and not held:
            sent[event.payload["id"]] = event.at
        elif event.type == "bot" and event.payload["reply_to"] in sent:
            waits.append(event.at - sent.pop(event.payload["reply_to"]))
    return statistics.fmean(waits) if waits else None


def excerpt_of(conversation: Conversation, log: Sequence[Event]) -> dict[str, str]:
    """The bot's own sentences are left out of the search, as they are much the same everywhere."""
    spoken = [event for event in log if event.type in SPOKEN]
    orders = [
        str(act.get("order", ""))
        for event in spoken
        if event.type == "bot"
        for act in event.payload["acts"]
        if act.get("act") == "booked"
    ]
    typed = [event.payload["text"] for event in spoken if event.type != "bot"]
    words = " ".join([conversation.id, *conversation.wishes.values(), *orders, *typed])
    last_line = spoken[-1].payload["text"][:160] if spoken else ""
    return {
        "conversation_id": conversation.id,
        "last_line": storable(last_line),
        "words": storable(words.casefold()[:MAX_WORDS_LENGTH]),
    }


def storable(text: str) -> str:
    """SQL text holds neither NUL nor half a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode()


def read_log(connection: Connection, conversation_id: str) -> list[Event]:
    query = select(events.c.seq, events.c.type, events.c.at, events.c.payload).order_by(events.c.seq)
    return [Event(*row) for row in connection.execute(query.filter_by(conversation_id=conversation_id))]


class Digester:
    def __init__(self, store: Store, zone: tzinfo | None) -> None:
        self._database, self._zone = store.database, zone
        self._fresh_until = 0.0
        self._lock = threading.Lock()

    def catch_up(self) -> None:
        """Digest what has changed. The first call looks at every conversation, later ones at the recent."""
        with self._lock:
            started = time.time()
            stale = (
                select(conversations.c.id)
                .outerjoin(digests)
                .where(conversations.c.updated_at > self._fresh_until - CLOCK_SKEW_SECONDS)
                .where(_BEGUN)
                .where(digests.c.updated_at.is_distinct_from(conversations.c.updated_at))
            )
            with self._database.read() as connection:
                ids = connection.scalars(stale).all()
            for start in range(0, len(ids), BATCH):
                with self._database.write() as connection:
                    self.digest(connection, ids[start : start + BATCH])
            self._fresh_until = started

    def digest(self, connection: Connection, ids: Sequence[str]) -> None:
        # Locked in one order, against erasure and against another instance that does the same.
        chosen = select(conversations).where(conversations.c.id.in_(ids), _BEGUN)
        rows = connection.execute(chosen.order_by(conversations.c.id).with_for_update(key_share=True)).all()
        logs = [(Conversation.from_row(row), read_log(connection, row.id)) for row in rows]
        if not logs:
            return
        for table in (digests, excerpts):
            connection.execute(delete(table).where(table.c.conversation_id.in_(ids)))
        connection.execute(insert(digests), [figures_of(*each, self._zone) for each in logs])
        connection.execute(insert(excerpts), [excerpt_of(*each) for each in logs])
