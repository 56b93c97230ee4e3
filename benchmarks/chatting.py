"""What the chat's benchmarks share: a running Usher, and turns timed from outside."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from service.client import ChatClient
from tests.support import listings
from tests.support.instance import Instance


@dataclass(frozen=True)
class TimedTurn:
    stored_s: float  # until the acknowledgement
    answered_s: float  # until `idle`
    clicked: bool
    acts: frozenset[str]


@contextmanager
def running(*flags: object, **variables: object) -> Iterator[Instance]:
    with tempfile.TemporaryDirectory() as folder:
        path = listings.write_listings(Path(folder) / "listings.csv")
        with Instance(folder, "--listings", path, "--now", listings.NOW, *flags, **variables) as instance:
            yield instance


def timed_turn(chat: ChatClient, text: str) -> TimedTurn:
    before, began = len(chat.events), time.perf_counter()
    message = chat.send(text)
    stored = time.perf_counter()
    replies = chat.replies_to(message)
    answered = time.perf_counter()
    clicked = any(event["type"] == "page" for event in chat.events[before:])
    acts = frozenset(act["act"] for reply in replies for act in reply["acts"])
    return TimedTurn(stored - began, answered - began, clicked, acts)


def reach(chat: ChatClient, text: str, act: str) -> TimedTurn:
    if act not in (turn := timed_turn(chat, text)).acts:
        raise click.ClickException(f"{text!r} led to no {act}")
    return turn
