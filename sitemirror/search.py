"""Forgiving search over names."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from rapidfuzz import fuzz

from sitemirror.catalogue import fold

Item = TypeVar("Item")
LONGEST_QUERY = 200
TYPO_SIMILARITY = 80
SHORTEST_TYPO = 4


def search(query: str, items: Iterable[Item], name: Callable[[Item], str], limit: int) -> list[Item]:
    """The best matches, ignoring case, accents, punctuation and word endings; failing that, typos."""
    wanted = fold(query[:LONGEST_QUERY])
    if not wanted:
        return []
    named = [(fold(name(item)), item) for item in items]
    for measure in (_likeness, _likeness_with_typos):
        found = [(score, text, item) for text, item in named if (score := measure(wanted, text))]
        if found:
            found.sort(key=lambda match: (-match[0], len(match[1])))
            return [item for _, _, item in found[:limit]]
    return []


def _likeness(wanted: str, text: str) -> float:
    if text.startswith(wanted):
        return 3
    spaced = " " + text
    if all(" " + word in spaced for word in wanted.split()):
        return 2
    return len(wanted) >= SHORTEST_TYPO and wanted.replace(" ", "") in text.replace(" ", "")


def _likeness_with_typos(wanted: str, text: str) -> float:
    if min(len(wanted), len(text)) < SHORTEST_TYPO:
        return 0
    return fuzz.partial_ratio(wanted, text, score_cutoff=TYPO_SIMILARITY)
