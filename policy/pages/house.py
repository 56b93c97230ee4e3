"""Finds what a cinema's own pages say of parking, access, food, refunds and age rules."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from worker.page import Page

LONGEST_QUOTE = 400  # characters
MOST_PAGES = 8
_SHORTEST_LINE = 5  # words
_TOPICS = {
    "parking": r"park(?:ing)?\b|car park|garage",
    "access": r"access(?:ib\w+)?\b|wheelchair|step.free|disab\w+|hearing loop",
    "food": r"food|drinks?\b|snacks?|caf[eé]|popcorn",
    "refunds": r"refunds?|exchanges?|cancell?ations?",
    "age_rules": r"age (?:rules?|limits?|restrictions?|policy|ratings?)|proof of age|accompanied",
    "arrival": r"doors open|arrive|trailers|latecomers?",
}
_PATTERNS = {topic: re.compile(rf"(?i)\b(?:{words})") for topic, words in _TOPICS.items()}
_GENERAL = re.compile(r"(?i)\b(faqs?|your visit|visit us|visiting|getting here|find us|information)\b")


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    url: str


def read_house(home: Page, fetch: Callable[[int], Page | None]) -> dict[str, Quote]:
    """By topic. `fetch` opens a link of the home page, if it may."""
    links = {
        each.href: index
        for index, each in enumerate(home.elements)
        if each.href
        and len(each.text.split()) < _SHORTEST_LINE
        and each.region in ("header", "nav", "footer", "")
        if _GENERAL.search(each.text) or _topics_of(each.text)
    }
    about: dict[str, Quote] = {}
    mentioned: dict[str, Quote] = {}
    for index in list(links.values())[:MOST_PAGES]:
        if (page := fetch(index)) is None:
            continue
        texts = (
            each
            for each in page.elements
            if each.kind == "text" and each.region not in ("header", "nav", "footer")
        )
        lines = [
            each.text
            for each in texts
            if len(each.text.split()) >= _SHORTEST_LINE and each.text not in home.text
        ]
        about |= {topic: _quote(lines, page) for topic in _topics_of(home.elements[index].text) if lines}
        for topic, pattern in _PATTERNS.items():
            if telling := list(filter(pattern.search, lines)):
                mentioned.setdefault(topic, _quote(telling, page))
    return mentioned | about


def _topics_of(text: str) -> list[str]:
    return [topic for topic, pattern in _PATTERNS.items() if pattern.search(text)]


def _quote(lines: list[str], page: Page) -> Quote:
    """Whole sentences only, since half of one may say the opposite."""
    sentences = re.split(r"(?<=[.!?])\s+", " ".join(lines))
    count = sum(len(" ".join(sentences[: number + 1])) <= LONGEST_QUOTE for number in range(len(sentences)))
    return Quote(" ".join(sentences[: max(count, 1)]), page.url)
