"""A state as its differences from the one before. Written whole, a long chat's states take a gigabyte."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from policy.assistant import Json
from service.store.records import to_text


class Difference(NamedTuple):
    path: tuple[str, ...]  # keys
    value: Any
    span: tuple[int, int] | None = None  # of the list there, if `value` replaces only those items


def differences(old: Any, new: Any, path: tuple[str, ...] = ()) -> Iterator[Difference]:
    if old == new and to_text(old) == to_text(new):  # the order of keys counts, and 1 is not true
        return
    if isinstance(old, list) and isinstance(new, list):
        edits = SequenceMatcher(None, [*map(to_text, old)], [*map(to_text, new)]).get_opcodes()
        for kind, start, stop, first, last in reversed(edits):  # so that none moves a later one's items
            if kind != "equal":
                yield Difference(path, new[first:last], (start, stop))
    elif isinstance(old, dict) and isinstance(new, dict) and [*old] == [*new] and _are_fields(new):
        for name, value in new.items():
            yield from differences(old[name], value, (*path, name))
    else:
        yield Difference(path, new)


def _are_fields(names: Iterable[str]) -> bool:
    """Other keys are data, which masking may change."""
    return all(name.replace("_", "").isalpha() for name in names)


def applied(state: Json | None, changes: Iterable[Difference]) -> Json:
    """It may change `state` in place."""
    root: Any = {"": state}
    try:
        for path, value, span in changes:
            holder, name = root, ""
            for key in path:
                holder, name = holder[name], key
            if span:
                holder[name][slice(*span)] = value
            else:
                holder[name] = value
    except (LookupError, TypeError):
        root[""] = None
    if not isinstance(result := root[""], dict):
        raise ValueError("a state's differences do not fit the state before")
    return result
