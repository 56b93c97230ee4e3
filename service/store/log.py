"""Conversations and their append-only logs."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from secrets import token_hex
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, or_, select, update

from policy.assistant import GoalCard
from service.store import deltas
from service.store.database import Database
from service.store.deltas import Link
from service.store.details import Details, needs_details
from service.store.frames import add_frame, read_frame
from service.store.primers import Primers
from service.store.records import (
    PUBLIC_TYPES,
    Conversation,
    Entry,
    Event,
    Lease,
    LeaseLostError,
    PendingMessage,
    Scenes,
    Snapshot,
    Source,
    UnknownConversationError,
)
from service.store.schema import conversations, details, events, leases, turns

# Statements on the path of every turn are built once.
_CONVERSATION = select(conversations).where(conversations.c.id == bindparam("of"))
_LOCK = _CONVERSATION.with_for_update(key_share=True)
_CHANGE = update(conversations).where(conversations.c.id == bindparam("of"))
_EVENTS = (
    select(events.c.seq, events.c.type, events.c.at, events.c.payload)
    .where(events.c.conversation_id == bindparam("of"), events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
)
_PUBLIC_EVENTS = _EVENTS.where(or_(*(events.c.type == name for name in PUBLIC_TYPES)))
_MESSAGE = select(events.c.seq).where(
    events.c.conversation_id == bindparam("of"), events.c.message_id == bindparam("message")
)
_TURNS = (
    select(*(turns.c[name] for name in PendingMessage.__slots__))
    .where(turns.c.conversation_id == bindparam("of"))
    .order_by(turns.c.seq, turns.c.id)
)
_FINISH = delete(turns).where(turns.c.id == bindparam("turn")).returning(turns.c.message_id)
_SAVE = update(leases).where(leases.c.conversation_id == bindparam("of"), leases.c.epoch == bindparam("held"))
_STANDING = (
    select(conversations, leases.c.snapshot, leases.c.primer, details.c.history)
    .select_from(conversations.join(leases).outerjoin(details))
    .where(conversations.c.id == bindparam("of"))
)
_STATES = (
    select(events.c.seq, events.c.before, leases.c.primer)
    .join(leases, leases.c.conversation_id == events.c.conversation_id)
    .where(events.c.conversation_id == bindparam("of"), events.c.seq <= bindparam("until"))
    .where(events.c.before.is_not(None))
    .order_by(events.c.seq.desc())
    .limit(bindparam("most"))
)
_BEGIN, _LEASABLE = insert(conversations).returning(conversations), insert(leases)
_APPEND, _ENQUEUE = insert(events), insert(turns)


def _digest(channel: str, key: str) -> str:
    return hashlib.sha256(f"{channel}:{key}".encode(errors="surrogatepass")).hexdigest()


class Edit:
    """Changes to one locked conversation, which are stored together or not at all."""

    def __init__(self, connection: Connection, conversation: Conversation) -> None:
        self.connection = connection
        self.conversation = conversation  # as it was before these changes
        self.last_seq = conversation.last_seq
        self._of = {"of": conversation.id}
        self._rows: list[dict[str, Any]] = []
        self._columns: dict[str, Any] = {}
        self.finished: list[int] = []  # the ids of the turns that have ended

    def append(self, entry: Entry) -> int:
        self.last_seq += 1
        self._rows.append(
            {
                "conversation_id": self.conversation.id,
                "seq": self.last_seq,
                "type": entry.type,
                "at": time.time(),
                "message_id": entry.payload["id"] if entry.type == "user" else None,
                "payload": entry.payload,
                "before": entry.before,
            }
        )
        return self.last_seq

    def set(self, **columns: Any) -> None:
        self._columns |= columns

    def has_message(self, message_id: str) -> bool:
        return self.connection.scalar(_MESSAGE, {**self._of, "message": message_id}) is not None

    def replies_after(self, seq: int) -> int:
        later = self.connection.execute(_PUBLIC_EVENTS, {**self._of, "after": min(seq, self.last_seq)})
        return sum(event.type == "bot" for event in later)

    def add_message(self, message_id: str, text: str) -> int:
        seq = self.append(Entry("user", {"id": message_id, "text": text}))
        self.set(messages=self.conversation.messages + 1, last_message_seq=seq)
        return seq

    def mask_message(self, turn: PendingMessage, text: str) -> None:
        """The one change that the log allows: a message gives up its personal details once it is heard."""
        message = {"conversation_id": self.conversation.id, "seq": turn.seq}
        payload = self.connection.execute(select(events.c.payload).filter_by(**message)).scalar_one()
        masked = payload | {"text": text, "masked": True}
        self.connection.execute(update(events).filter_by(**message).values(payload=masked))
        self.connection.execute(update(turns).filter_by(id=turn.id).values(text=text))

    def enqueue(self, seq: int, message_id: str | None = None, text: str = "", replies_seen: int = 0) -> None:
        values = {"seq": seq, "message_id": message_id, "text": text, "replies_seen": replies_seen}
        owner = {"conversation_id": self.conversation.id, "at": time.time()}
        self.connection.execute(_ENQUEUE, owner | values)

    def finish(self, turn: PendingMessage, reply: Entry | None = None) -> None:
        """End a turn. If it was postponed meanwhile, it has had its `idle` and the reply stands alone."""
        message_id = self.connection.scalar(_FINISH, {"turn": turn.id})
        self.finished.append(turn.id)
        if reply:
            self.append(Entry(reply.type, {**reply.payload, "reply_to": message_id}))
        if message_id is not None:
            self.append(Entry("idle", {"reply_to": message_id}))

    def postpone(self, stored_before: float, excuse: Entry | None) -> None:
        """Give old messages their `idle` now, but keep the work."""
        for turn in self.connection.execute(_TURNS, self._of).all():
            if turn.message_id is not None and turn.at < stored_before:
                self.connection.execute(update(turns).where(turns.c.id == turn.id).values(message_id=None))
                if excuse:
                    self.append(Entry(excuse.type, {**excuse.payload, "reply_to": turn.message_id}))
                self.append(Entry("idle", {"reply_to": turn.message_id}))

    def add_scenes(self, seq: int, scenes: Scenes) -> None:
        add_frame(self.connection, self.conversation.id, seq, scenes)

    def save(self, lease: Lease, state: Link | None, primer: str | None = None) -> None:
        """Store the state, unless the lease has passed to someone else. A greeting's names its primer."""
        values = {**self._of, "held": lease.epoch, "snapshot": state and state.packed}
        if primer:
            values["primer"] = primer
        if not self.connection.execute(_SAVE, values).rowcount:
            raise LeaseLostError(lease.conversation_id)

    def flush(self) -> bool:
        """Whether that is news. That a message was heard is not: its answer follows at once."""
        if not (self._rows or self._columns):
            return False
        if self._rows:
            self.connection.execute(_APPEND, self._rows)
        stamps = {"last_seq": self.last_seq, "updated_at": time.time()}
        self.connection.execute(_CHANGE, self._of | self._columns | stamps)
        return not self._rows or any(row["type"] != "heard" for row in self._rows)


class Log:
    def __init__(self, database: Database) -> None:
        self._database, self.primers = database, Primers(database)
        self.on_change: Callable[[str], None] = lambda conversation_id: None

    def create(
        self,
        key: str,
        *,
        source: Source,
        assistant: str,
        model: str,
        channel: str = "chat",
        goal: GoalCard | None = None,
        holder: str = "",
        snapshot: Snapshot | None = None,
    ) -> Conversation:
        """`key` will open it on that channel. With no snapshot, its first turn is the greeting."""
        if snapshot:
            # What it heard was said in another conversation, and is no consent in this one.
            snapshot = replace(snapshot, heard_seq=-1)
        # Short, as every row repeats it. The letter keeps a spreadsheet from reading a number.
        conversation_id, now = f"c{token_hex(8)}", time.time()
        row = {
            "id": conversation_id,
            "key_hash": _digest(channel, key),
            "source": source,
            "channel": channel,
            "assistant": assistant,
            "model": model,
            "created_at": now,
            "updated_at": now,
            "holder": holder,
            "goal": asdict(goal) if goal else None,
            "achieved": False if goal else None,
            "replies_seen": snapshot.replies if snapshot else 0,
        }
        state = {
            "conversation_id": conversation_id,
            "snapshot": snapshot and Link.first(snapshot.text()).packed,
        }
        with self._database.write() as connection:
            created = connection.execute(_BEGIN, row).one()
            connection.execute(_LEASABLE, state)
            edit = Edit(connection, Conversation.from_row(created))
            if goal:
                edit.append(Entry("goal", {"lines": list(goal.lines)}))
            if snapshot is None:
                edit.enqueue(0)
            edit.flush()
        self.on_change(conversation_id)
        return edit.conversation

    @contextmanager
    def edit(self, conversation_id: str) -> Iterator[Edit]:
        with self._database.write() as connection:
            row = connection.execute(_LOCK, {"of": conversation_id}).first()
            if row is None:
                raise UnknownConversationError(conversation_id)
            edit = Edit(connection, Conversation.from_row(row))
            yield edit
            changed = edit.flush()
        if changed:
            self.on_change(conversation_id)

    def erase(self, conversation_id: str) -> bool:
        with self._database.write() as connection:
            erased = connection.execute(delete(conversations).where(conversations.c.id == conversation_id))
        self.on_change(conversation_id)
        return bool(erased.rowcount)

    def get(self, conversation_id: str) -> Conversation:
        with self._database.read() as connection:
            row = connection.execute(_CONVERSATION, {"of": conversation_id}).first()
        if row is None:
            raise UnknownConversationError(conversation_id)
        return Conversation.from_row(row)

    def find(self, key: str, channel: str = "chat") -> Conversation | None:
        query = select(conversations).where(conversations.c.key_hash == _digest(channel, key))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return Conversation.from_row(row) if row else None

    def events(self, conversation_id: str, after: int = 0, public: bool = False) -> list[Event]:
        """With `public`, only those that the customer may see."""
        query = _PUBLIC_EVENTS if public else _EVENTS
        with self._database.read() as connection:
            return [Event(*row) for row in connection.execute(query, {"of": conversation_id, "after": after})]

    def customers_events(self, conversation_id: str, after: int) -> list[Event]:
        """The public ones, with their personal details filled in: for that customer's eyes only."""
        found = self.events(conversation_id, after, public=True)
        if not any(map(needs_details, found)):
            return found
        return list(map(self.details(conversation_id).filled_in, found))

    def details(self, conversation_id: str) -> Details:
        with self._database.read() as connection:
            return Details.read(connection, conversation_id)

    def standing(self, conversation_id: str) -> tuple[Conversation, Link | None, Details]:
        """All that is needed to go on with it, as of one moment. It has no state before its greeting."""
        with self._database.read() as connection:
            if (row := connection.execute(_STANDING, {"of": conversation_id}).first()) is None:
                raise UnknownConversationError(conversation_id)
            chain = [row.snapshot] if row.snapshot else []
            if chain and (depth := deltas.depth_of(row.snapshot)):
                wanted = {"of": row.id, "until": row.last_seq, "most": depth}
                if not (earlier := connection.execute(_STATES, wanted).all()):
                    raise UnknownConversationError(conversation_id)  # it was erased just now
                chain += [each.before for each in earlier]
        state = deltas.newest(chain, self.primers.text(row.primer))
        return Conversation.from_row(row), state, Details(**(row.history or {}))

    def snapshot(self, conversation_id: str, before: int | None = None) -> Snapshot | None:
        """The state now, or just before a `heard` or `decision` event."""
        state = None
        if before is None:
            with suppress(UnknownConversationError):
                state = self.standing(conversation_id)[1]
        else:
            wanted = {"of": conversation_id, "until": before, "most": deltas.LONGEST_CHAIN}
            with self._database.read() as connection:
                rows = connection.execute(_STATES, wanted).all()
            if rows and rows[0].seq == before:
                state = deltas.newest((row.before for row in rows), self.primers.text(rows[0].primer))
        return Snapshot.from_text(state.text) if state else None

    def turns(self, conversation_id: str) -> list[PendingMessage]:
        """The unfinished ones, oldest first."""
        with self._database.read() as connection:
            return [PendingMessage(*row) for row in connection.execute(_TURNS, {"of": conversation_id})]

    def awaited_since(self, moment: float) -> list[str]:
        """Conversations with a message from before that moment that has had no `idle`."""
        query = select(turns.c.conversation_id).where(turns.c.at < moment, turns.c.message_id.is_not(None))
        with self._database.read() as connection:
            return list(connection.scalars(query.distinct()))

    def scenes(self, conversation_id: str, seq: int) -> Scenes | None:
        with self._database.read() as connection:
            return read_frame(connection, conversation_id, seq)

    def last_page(self, conversation_id: str) -> str | None:
        """The snapshot id of the page that was last shown."""
        query = select(events.c.payload).filter_by(conversation_id=conversation_id, type="page")
        with self._database.read() as connection:
            payload = connection.scalar(query.order_by(events.c.seq.desc()).limit(1))
        return payload.get("snapshot") if payload else None

    def changed_since(self, moment: float) -> dict[str, float]:
        query = select(conversations.c.id, conversations.c.updated_at)
        with self._database.read() as connection:
            return dict(connection.execute(query.where(conversations.c.updated_at > moment)).all())

    def renew_holds(self, operator: str, until: float) -> None:
        held = update(conversations).where(conversations.c.held_until > 0, conversations.c.holder == operator)
        with self._database.write() as connection:
            connection.execute(held.values(held_until=until))

    def lapsed_holds(self) -> list[str]:
        query = select(conversations.c.id).where(conversations.c.held_until < time.time())
        with self._database.read() as connection:
            return list(connection.scalars(query))

    def awaiting_wizard_since(self, moment: float) -> list[str]:
        query = select(conversations.c.id).filter_by(source="wizard", holder="")
        waiting = query.where(conversations.c.needs_help > "", conversations.c.updated_at < moment)
        with self._database.read() as connection:
            return list(connection.scalars(waiting))
