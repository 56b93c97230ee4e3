"""A customer's personal details. They are kept here alone, and the log holds placeholders such as {email}."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection, delete, insert, select

from service.store.records import Event
from service.store.schema import details

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


@dataclass(frozen=True, slots=True)
class Details:
    # Each with the event from which it held, so that an old ticket keeps the address that it was sent to.
    versions: list[tuple[int, dict[str, str]]] = field(default_factory=list)
    messages: dict[str, str] = field(default_factory=dict)  # as they were typed, by their seq

    @classmethod
    def read(cls, connection: Connection, conversation_id: str) -> "Details":
        query = select(details.c.history).filter_by(conversation_id=conversation_id)
        return cls(**(connection.scalar(query) or {}))

    def write(self, connection: Connection, conversation_id: str) -> None:
        connection.execute(delete(details).filter_by(conversation_id=conversation_id))
        connection.execute(insert(details), {"conversation_id": conversation_id, "history": asdict(self)})

    @property
    def current(self) -> dict[str, str]:
        return dict(self.versions[-1][1]) if self.versions else {}

    @property
    def every_value(self) -> set[str]:
        return {value for _, values in self.versions for value in values.values()}

    def with_values(self, seq: int, values: Mapping[str, str]) -> "Details":
        return (
            self if values == self.current else replace(self, versions=[*self.versions, (seq, dict(values))])
        )

    def with_message(self, seq: int, typed: str) -> "Details":
        return replace(self, messages={str(seq): typed} | self.messages)

    def filled_in(self, event: Event) -> Event:
        """The event as its own customer sees it."""
        if event.type == "user":
            text = self.messages.get(str(event.seq), event.payload["text"])
            return replace(event, payload={"id": event.payload["id"], "text": text})
        values = next((values for since, values in reversed(self.versions) if since <= event.seq), {})
        return replace(event, payload=_filled(event.payload, values)) if needs_details(event) else event


def needs_details(event: Event) -> bool:
    if event.type == "user":
        return "masked" in event.payload
    return event.type in ("bot", "page") and bool(_PLACEHOLDER.search(str(event.payload)))


def _filled(value: Any, values: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        quoted = {slot: quote(text, safe="") for slot, text in values.items()}
        return {name: _filled(inner, quoted if name == "url" else values) for name, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, values) for inner in value]
    if isinstance(value, str):
        return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), value)
    return value
