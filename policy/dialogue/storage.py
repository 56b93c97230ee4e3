"""A conversation's state as versioned JSON."""

from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter, ValidationError

from policy.assistant import Json
from policy.dialogue.state import State
from policy.dialogue.wishes import no_wishes
from policy.schema.money import Money

FORMAT_VERSION = 2
_ADAPTER = TypeAdapter(State)


class StateError(ValueError):
    """A stored conversation cannot be opened; the message says why."""


def dump_state(state: State) -> Json:
    return {
        "format_version": FORMAT_VERSION,
        "assistant": "cinema",
        **_ADAPTER.dump_python(state, mode="json"),
    }


def load_state(stored: Json) -> State:
    if (version := stored.get("format_version")) not in (1, FORMAT_VERSION):
        raise StateError(
            f"the conversation has format version {version}; this Usher reads up to {FORMAT_VERSION}"
        )
    try:
        state = _ADAPTER.validate_python(_from_version_1(stored) if version == 1 else stored)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise StateError(f"the conversation's state is damaged at {where}: {fault['msg']}") from error
    for holder in (
        state.wishes,
        *(each.about for each in (state.turn.question, state.talk.question) if each),
    ):
        holder |= no_wishes() | holder  # slots that were added since it was stored
    return state


def _from_version_1(value: Any, name: str = "") -> Any:
    """Version 1 wrote amounts as text, and called a subgoal an errand."""
    if isinstance(value, list):
        return [_from_version_1(each) for each in value]
    if isinstance(value, dict) and name not in ("films", "theatres", "signposts", "page"):
        return {
            "subgoal" if key == "errand" else key: _from_version_1(each, key) for key, each in value.items()
        }
    if name in ("price", "total") and isinstance(value, str):
        return asdict(money) if (money := Money.parse(value)) else None
    return value
