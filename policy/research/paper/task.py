"""What the paper's policy observes and what it can do."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from policy.language.tokens import plain

SLOTS = ("movie", "theatre", "date", "time", "tickets")
ACTS = ("request", "inform")
VERBS = ("click", "type")

_TOKEN = re.compile(r"\d+:\d\d(?: ?[ap]m)?|\d+(?:\.\d+)?|[^\W\d_]+(?:['’][^\W\d_]+)?", re.IGNORECASE)


class Phase(IntEnum):
    """A time step is two decisions: whether to speak, then whether to act on the page."""

    DIALOGUE = 0
    NAVIGATION = 1


class Response(NamedTuple):
    """What one side said, at the level of acts."""

    act: str
    slot: str = ""
    value: str = ""


class Attributes(NamedTuple):
    """All that the policy knows of an element."""

    tag: str
    value: str
    label: str
    id: str
    text: str


class Observation(NamedTuple):
    phase: int
    dialogue: tuple[Response, ...]
    page: tuple[Attributes, ...]


class Choice(NamedTuple):
    """One decision. Its indexes are into SLOTS and ACTS, or into the page and VERBS."""

    go: int  # 0 skips
    target: int = 0
    kind: int = 0


SKIP = Choice(0)


def request(slot: str) -> Choice:
    return Choice(1, SLOTS.index(slot), ACTS.index("request"))


def navigate(verb: str, element: int) -> Choice:
    return Choice(1, element, VERBS.index(verb))


@lru_cache(maxsize=65536)
def tokens(text: str) -> tuple[str, ...]:
    """Words and numbers. A clock time is one token, as in the paper's `11:45pm`."""
    return tuple(plain(token) for token in _TOKEN.findall(text))
