"""Puts past conversations to the live model and a candidate, and finds the steps that would change."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, select, true

from policy.assistant import Assistant, Json
from service.store import Store
from service.store.records import Event
from service.store.schema import conversations

if TYPE_CHECKING:
    from policy.teaching.replay import Response

MAX_STEPS = 1000


@dataclass(slots=True)
class Replayed:
    conversations: int = 0
    steps: int = 0
    changes: list[Json] = field(default_factory=list)


def latest_conversations(
    store: Store, assistant: str, count: int, which: ColumnElement[bool] | None = None
) -> list[str]:
    chat = conversations.c
    query = select(chat.id).where(
        chat.assistant == assistant, chat.messages > 0, true() if which is None else which
    )
    with store.database.read() as connection:
        return list(connection.scalars(query.order_by(chat.updated_at.desc()).limit(count)))


def replay(
    store: Store, assistant: str, load: Callable[[], list[Assistant]], on_progress: Callable[[int, int], None]
) -> Replayed:
    """`load` gives the live model and the candidate. Each step starts from its logged state."""
    from policy.teaching.replay import respond  # it brings in torch

    ids = latest_conversations(store, assistant, MAX_STEPS)
    steps = list(islice((step for each in ids for step in _steps(store, each)), MAX_STEPS))
    models, result, seen = load() if steps else [], Replayed(), set()
    for done, (conversation_id, event, said) in enumerate(steps):
        on_progress(done, len(steps))
        if not (before := store.log.snapshot(conversation_id, before=event.seq)):
            continue
        try:
            old = respond(models[0], before.dialogue, said if event.type == "heard" else None)
        except ValueError:  # an imported state may be damaged
            continue
        new = respond(models[1], before.dialogue, said if event.type == "heard" else None)
        seen.add(conversation_id)
        result.steps += 1
        if new.differs_from(old):
            note = {"said": said, "before": _shown(old, new), "after": _shown(new, old)}
            result.changes.append({"conversation_id": conversation_id, "seq": event.seq, "note": note})
    result.conversations = len(seen)
    return result


def _steps(store: Store, conversation_id: str) -> Iterator[tuple[str, Event, str]]:
    """Each with the customer's last message. A message's replay covers the decision that follows it."""
    log = [event for event in store.log.events(conversation_id) if event.type in ("heard", "decision")]
    said = ""
    for previous, event in zip([None, *log], log, strict=False):
        if event.type == "heard":
            said = event.payload["text"]
        if event.type == "heard" or (previous and previous.type == "decision"):
            yield conversation_id, event, said


def _shown(own: "Response", other: "Response") -> Json:
    """The step, and what was understood otherwise."""
    wishes = [f"{slot}: {value}" for slot, value in own.wishes.items() if other.wishes.get(slot) != value]
    return {"step": own.step, "heard": [*sorted({*own.acts} - {*other.acts}), *wishes]}
