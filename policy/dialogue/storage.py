"""A conversation's state as versioned JSON."""

from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from policy.assistant import Json
from policy.dialogue.query import FILMS_AT_ONCE, Query
from policy.dialogue.state import State
from policy.dialogue.wishes import no_wishes
from policy.pages.directory import Directory
from policy.schema.money import Money

FORMAT_VERSION = 2
MOST_FILMS = 100  # that a stored state holds
_ADAPTER = TypeAdapter(State)


class StateError(ValueError):
    """A stored conversation cannot be opened; the message says why."""


def dump_state(state: State) -> Json:
    if len(state.directory.films) > MOST_FILMS:
        state = replace(state, directory=_excerpt(state))
    return {
        "format_version": FORMAT_VERSION,
        "assistant": "cinema",
        **_ADAPTER.dump_python(state, mode="json"),
    }


def _excerpt(state: State) -> Directory:
    """The films that the conversation could be about, which is enough for a lesson too."""
    question, notebook, films = state.turn.question, state.notebook, state.directory.films
    wishes = [state.wishes, *([question.about] if question else [])]
    showings = (*notebook.showings, *(notebook.browsed.showings if notebook.browsed else ()))
    names = [
        *(
            name
            for each in wishes
            for name in (*each["movie"].values, *Query(state, each).films[: FILMS_AT_ONCE * 2])
        ),
        *(showing.movie for showing in showings),
        *state.talk.offered,
        state.talk.topic_movie,
    ]
    return replace(state.directory, films={name: films[name] for name in names if name in films})


def load_state(stored: Json, shared: Directory | None = None) -> State:
    """`shared` has the films that a large site's stored state leaves out."""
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
    if shared and len(shared.films) > MOST_FILMS:
        known = shared.learn(state.directory.films, state.directory.theatres, state.directory.formats)
        state.directory = replace(state.directory, films=known.films, theatres=known.theatres)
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
