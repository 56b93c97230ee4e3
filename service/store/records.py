"""The values that go into and come out of the store."""

import json
import zlib
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import PydanticSerializationError, to_json

from policy.assistant import GoalCard, Json

Source = Literal["customer", "study", "teaching", "wizard"]
PUBLIC_TYPES = ("user", "bot", "page", "idle", "operator", "notice", "goal", "rating")
PACK_VERSION = 1


class StoreError(RuntimeError):
    """The database cannot be used; the message says why."""


class UnknownConversationError(LookupError):
    """It never existed, or it was erased."""


class LeaseLostError(Exception):
    """Another instance has taken the conversation on."""


def to_text(value: object) -> bytes:
    """JSON on one line."""
    try:
        return to_json(value)  # several times as fast as `json`
    except PydanticSerializationError:  # such as half a surrogate pair, which only an escape can hold
        return json.dumps(value, separators=(",", ":")).encode()


def pack(value: Json) -> bytes:
    text = json.dumps({"version": PACK_VERSION, **value}, separators=(",", ":"))
    return zlib.compress(text.encode(), 1)


def unpack(packed: bytes) -> Json:
    value: Json = json.loads(zlib.decompress(packed))
    if (version := value.pop("version")) > PACK_VERSION:
        raise StoreError(f"a record has format version {version}; this Usher reads version {PACK_VERSION}")
    return value


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    source: Source
    channel: str
    assistant: str
    model: str
    created_at: float
    updated_at: float
    last_seq: int
    messages: int
    last_message_seq: int
    replies_seen: int
    operator_spoke_last: bool
    stage: str
    wishes: dict[str, str]
    needs_help: str
    holder: str
    held_until: float | None
    helped: bool
    goal: GoalCard | None
    achieved: bool | None
    booked: bool
    rating: int | None

    @classmethod
    def from_row(cls, row: Any) -> "Conversation":
        """From a row that has every column of `conversations`."""
        values = {name: row._mapping[name] for name in cls.__slots__}
        if card := values["goal"]:
            values["goal"] = GoalCard(tuple(card["lines"]), card["goal"])
        return cls(**values)

    @property
    def hides_goal(self) -> bool:
        """The goal, and whether it has been met, stay hidden until the wizard has finished."""
        return self.source == "wizard" and bool(self.needs_help or self.holder)

    @property
    def bot_may_act(self) -> bool:
        return not self.holder and self.source not in ("teaching", "wizard")


@dataclass(frozen=True, slots=True)
class Entry:
    """An event that is yet to be stored."""

    type: str
    payload: Json
    before: bytes | None = None


@dataclass(frozen=True, slots=True)
class Event:
    seq: int
    type: str
    at: float
    payload: Json

    def for_client(self) -> Json:
        return {"seq": self.seq, "type": self.type, **self.payload}


@dataclass(frozen=True, slots=True)
class Snapshot:
    """All that is needed to carry a conversation on from one moment."""

    dialogue: Json
    session: Json = field(default_factory=dict)  # the browser's cookies and last address
    replies: int = 0  # the dialogue's, so far
    heard_seq: int = 0  # the last message that it took in
    owes_reply: bool = False

    def text(self) -> bytes:
        return to_text({name: getattr(self, name) for name in self.__slots__})

    @classmethod
    def from_text(cls, text: bytes) -> "Snapshot":
        stored = json.loads(text)
        return cls(**{name: stored[name] for name in cls.__slots__})


@dataclass(frozen=True, slots=True)
class PendingMessage:
    """A message to answer or, with no `message_id`, a cue for the bot to greet or to go on."""

    id: int
    seq: int
    at: float
    message_id: str | None
    text: str
    replies_seen: int


@dataclass(frozen=True, slots=True)
class Lease:
    conversation_id: str
    epoch: int


@dataclass(frozen=True, slots=True)
class Scenes:
    """What is kept of a `page` event, from which its pictures can be drawn."""

    page: Json
    after: str
    used: str  # the page before, with the element that was used highlighted; may be empty
