"""What the corpus readers share: their values, and opening a JSON file that may be gzipped."""

import gzip
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from policy.language.tagged import Tagged
from policy.schema.slots import WISHES


class CorpusError(ValueError):
    """A corpus file cannot be used; the message says why."""


@dataclass(frozen=True, slots=True)
class Act:
    name: str  # the corpus's own, such as "REQUEST"
    slot: str = ""  # in Usher's words where it has one: "theatre", "tickets"
    value: str = ""


@dataclass(frozen=True, slots=True)
class CorpusMessage:
    """A customer's message, with what the system did just before it."""

    system: tuple[Act, ...]
    user: tuple[Act, ...]
    tagged: Tagged  # its acts are the names in `user`
    state: Mapping[str, str]  # the wishes after this message, as the corpus words them
    about_movies: bool = True


Dialogue = tuple[CorpusMessage, ...]


def read_dialogues(path: Path, corpus: str, parse: Callable[[Any], Dialogue]) -> list[Dialogue]:
    try:
        raw = path.read_bytes()
        records = json.loads(gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw)
    except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
        raise CorpusError(f"cannot read {path} as JSON: {error}") from error
    if not isinstance(records, list) or not records:
        raise CorpusError(f"{path} is not a {corpus} file: it must hold a list of dialogues")
    dialogues = []
    for number, record in enumerate(records, 1):
        try:
            dialogues.append(parse(record))
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            cause = f"has no {error}" if isinstance(error, KeyError) else f"is malformed ({error})"
            raise CorpusError(f"{path} is not a {corpus} file: dialogue {number} {cause}") from error
    return dialogues


def asked_by(system: Sequence[Act]) -> str:
    """What the system's acts leave the customer to answer, as `Context.asked` words it."""
    for act in system:
        if act.name == "CONFIRM":
            return "confirm"
        if act.name in ("REQUEST", "SELECT", "OFFER") and act.slot in WISHES:
            return act.slot
    return ""
