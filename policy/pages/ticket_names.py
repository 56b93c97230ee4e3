"""What a shop calls its types of ticket."""

import re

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


def type_names(reading: Reading) -> tuple[str, ...]:
    elements = (reading.page.elements[index] for index in reading.having(Label.TICKET_TYPE))
    return tuple(dict.fromkeys(filter(None, (type_name(each.text or each.label) for each in elements))))
