"""What a shop calls its types of ticket."""

import re
from collections import Counter

from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.schema.money import without_amounts

_AROUND_A_NAME = re.compile(
    r"(?i)^\d+\s*(?:[x×]|of)(?![a-z])|^\d\d? (?=[a-z])(?!and|or|to)|(?<![a-z])[x×@]\s*\d+$|\s(?:at|for|[x×])$"
)


def type_name(text: str) -> str:
    """The name in "2 × Child (12 and under) at $8.00"."""
    pieces = re.split(r"\S*[$£€¥₹]|\d+[.,]\d\d|[:·•|,(]|\s[-–—@/](?:\s|$)", without_amounts(text))
    names = (_AROUND_A_NAME.sub("", piece.strip()).strip(" .") for piece in pieces)
    return next((name for name in names if any(map(str.isalpha, name))), "")


def with_its_note(name: str, text: str) -> str:
    """Such as "Child (3-12)". A count or a price in brackets is no part of a name."""
    noted = re.search(rf"{re.escape(name)} ?\((?!\d+\))[^)·]+\)", without_amounts(text))
    return noted[0] if noted else name


def names_of_types(reading: Reading) -> dict[int, str]:
    """By element. Two that differ only in their brackets keep those."""
    elements = reading.page.elements
    texts = {i: elements[i].text or elements[i].label for i in reading.having(Label.TICKET_TYPE)}
    short = {index: name for index, text in texts.items() if (name := type_name(text))}
    long = {index: with_its_note(name, texts[index]) for index, name in short.items()}
    notes = Counter(name for name, noted in {(short[i], long[i]) for i in short} if noted != name)
    return {index: long[index] if notes[name] > 1 else name for index, name in short.items()}
