"""Logs as one JSON object a line, with the conversation's id where there is one."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_conversation: ContextVar[str] = ContextVar("conversation", default="")


@contextmanager
def about(conversation_id: str) -> Iterator[None]:
    previous = _conversation.set(conversation_id)
    try:
        yield
    finally:
        _conversation.reset(previous)


class JsonFormatter(logging.Formatter):
    """`extra={"fields": {...}}` adds fields to a line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if conversation_id := _conversation.get():
            line["conversation"] = conversation_id
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)
