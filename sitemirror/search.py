"""Forgiving search over names."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from rapidfuzz import fuzz

from sitemirror.catalogue import fold

Item = TypeVar("Item")
LONGEST_QUERY = 200
TYPO_SIMILARITY = 80
SHORTEST_TYPO = 4
SAME_NAME = 80  # how alike a name is to its new spelling, of 100


def search(
    query: str, items: Sequence[Item], name: Callable[[Item], str], facts: Callable[[Item], str], limit: int
) -> list[Item]:
    """The best matches, ignoring case, accents, punctuation and word endings; failing that, typos.

    Those whose `facts` have all the words come after those whose names match.
    """
    wanted = fold(query[:LONGEST_QUERY])
    if not wanted:
        return []
    named = [(fold(name(item)), item) for item in items]
    described = [item for item in items if _has_words(wanted, fold(facts(item)))]
    for measure in (_likeness, _likeness_with_typos):
        found = [(score, text, item) for text, item in named if (score := measure(wanted, text))]
        if found or described:
            found.sort(key=lambda match: (-match[0], len(match[1])))
            best = [item for _, _, item in found[:limit]]
            return [*best, *(item for item in described if item not in best)][:limit]
    return []


def alike(one: str, other: str) -> bool:
    """Whether two names may be of one thing. A sequel's number tells it apart."""
    numbers = [set(re.findall(r"\b(?:\d\d?|i{2,3}|iv)\b", fold(name))) for name in (one, other)]
    return numbers[0] == numbers[1] and fuzz.WRatio(fold(one), fold(other)) >= SAME_NAME


def _has_words(wanted: str, text: str) -> bool:
    spaced = f" {text} "
    return all(f" {word}{' ' * (len(word) < SHORTEST_TYPO)}" in spaced for word in wanted.split())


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
