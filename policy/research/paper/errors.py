"""Finds the paper's five kinds of error in a dialogue's log. A dialogue may show several, or none."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum

from policy.research.paper.env import Exchange, Move
from policy.research.paper.goal import choosable
from policy.research.paper.task import tokens


class Error(StrEnum):
    NAVIGATION = "Incorrect navigation action"
    WRONG_TURN = "Focus on wrong turn in dialogue"
    MISSING_REQUEST = "Missing request"
    FOLLOW_UP = "Incorrect follow-up request"
    NOT_ON_PAGE = "Request is not reflected by page"


def find_errors(log: Sequence[Exchange | Move]) -> list[Error]:
    found: set[Error] = set()
    requested: set[str] = set()
    heard: dict[str, str] = {}
    for entry in log:
        if isinstance(entry, Move):
            found.update(_move_errors(entry, requested, heard))
            continue
        said = entry.said
        if said.act != "request" or said.slot in heard:
            found.add(Error.FOLLOW_UP)
        if said.act == "request":
            requested.add(said.slot)
            if said.slot not in choosable(entry.page):
                found.add(Error.NOT_ON_PAGE)
        heard |= {response.slot: response.value for response in entry.heard}
    return [error for error in Error if error in found]


def _move_errors(move: Move, requested: set[str], heard: Mapping[str, str]) -> Iterator[Error]:
    wrong = {slot for slot, right in move.settles.items() if not right}
    if not move.changed_page or wrong & requested:
        yield Error.NAVIGATION
    if move.settles.keys() - requested:
        yield Error.MISSING_REQUEST
    used = set(tokens(move.typed if move.verb == "type" else move.element.text))
    if wrong and any(used.intersection(tokens(heard[slot])) for slot in heard.keys() - move.settles.keys()):
        yield Error.WRONG_TURN
