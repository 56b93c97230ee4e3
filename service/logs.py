"""Logs as one JSON object a line, with the conversation's id where there is one."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from service.redaction import mask_emails, mask_values

_conversation: ContextVar[str] = ContextVar("conversation", default="")
_details: ContextVar[tuple[str, ...]] = ContextVar("details", default=())


@contextmanager
def about(conversation_id: str) -> Iterator[None]:
    previous, details = _conversation.set(conversation_id), _details.set(())
    try:
        yield
    finally:
        _conversation.reset(previous)
        _details.reset(details)


def hide(details: Iterable[str]) -> None:
    """Keep these out of the lines about the present conversation. An error's message may quote anything."""
    _details.set(tuple(details))


def _masked(text: str) -> str:
    return mask_emails(mask_values(text, _details.get()))


class JsonFormatter(logging.Formatter):
    """`extra={"fields": {...}}` adds fields to a line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _masked(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if conversation_id := _conversation.get():
            line["conversation"] = conversation_id
        if record.exc_info:
            line["exception"] = _masked(self.formatException(record.exc_info))
        return json.dumps(line, default=str)
