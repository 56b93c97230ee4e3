"""The types of ticket that a page sells or lists, and how many of each it is set to."""

import re
from dataclasses import dataclass

from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.pages.scopes import nearest
from policy.pages.ticket_names import names_of_types
from policy.pages.values import count_in
from policy.schema.money import Money, without_amounts
from policy.schema.order import TicketType

OLDEST = 120
COUNTING = (Label.COUNT, Label.PLUS, Label.MINUS)
_AFTER_NO_AGE = r"[\d:%]|[.,]\d|[a-rt-z]|\s?(?:[$£€¥₹×]|x\b|tickets?|seats?|people|left|per\b)"
_NUMBER = rf"(?<![\w.,:$£€¥₹])(\d\d?)(?!{_AFTER_NO_AGE})"
_SPAN_OF_AGES = re.compile(rf"(?i){_NUMBER} ?(?:-|–|to) ?(\d\d?)(?![\d:])")
_UPWARD = re.compile(r"(?i)\d\d ?\+|(?<!no )(?<!not )\b(?:over|older|above|from|least|more|up(?! to))\b")
_DOWNWARD = re.compile(r"(?i)\b(?:under|younger|below|up to)\b")
_EXCLUSIVE = re.compile(r"(?i)(?:under|below|younger than|less than)[ -](?:age )?\d")
CHILDHOOD_ENDS = range(10, 20)
OLD_AGE_BEGINS = range(50, 76)


@dataclass(frozen=True, slots=True)
class TicketRow:
    type: TicketType
    count: int
    controls: tuple[int, ...]  # those that set the count


def ages_in(text: str) -> tuple[int, int] | None:
    """Whatever the words, a 13 beside a type is where childhood ends, and a 65 where old age begins."""
    text = without_amounts(text)
    if span := _SPAN_OF_AGES.search(text):
        return int(span[1]), int(span[2])
    if not (found := re.search(_NUMBER, text, re.IGNORECASE)):
        return None
    age, is_downward = int(found[1]), _DOWNWARD.search(text)
    if not is_downward and (age in OLD_AGE_BEGINS or (age in CHILDHOOD_ENDS and _UPWARD.search(text))):
        return age, OLDEST
    return (0, age - bool(_EXCLUSIVE.search(text))) if is_downward or age in CHILDHOOD_ENDS else None


def counting_forms(reading: Reading) -> set[int]:
    return {reading.page.elements[index].form for label in COUNTING for index in reading.having(label)}


def ticket_rows(reading: Reading) -> list[TicketRow]:
    """The named types whose count can be set here. A page with a single, unnamed count has none."""
    elements, names = reading.page.elements, reading.having(Label.TICKET_TYPE)
    parts: dict[int | None, list[int]] = {}
    for index in sorted(
        {i for label in (*COUNTING, Label.TICKETS, Label.PRICE) for i in reading.having(label)}
    ):
        parts.setdefault(nearest(elements, index, names), []).append(index)
    rows: dict[str, TicketRow] = {}
    spelled = names_of_types(reading)
    for index in names:
        own = parts.get(index, [])
        controls = tuple(i for i in own if not reading.labels[i].isdisjoint(COUNTING))
        if controls and (name := spelled.get(index)):
            beside = " ".join(each.text for each in elements[index : max(controls[0], index + 1)])
            prices = (Money.parse(elements[i].text) for i in own if Label.PRICE in reading.labels[i])
            kind = TicketType(name, next(filter(None, prices), None), ages_in(beside))
            rows[name] = TicketRow(kind, _count(reading, own), controls)
    return list(rows.values())


def _count(reading: Reading, row: list[int]) -> int:
    for index in row:
        element, labels = reading.page.elements[index], reading.labels[index]
        if Label.COUNT in labels and element.kind in ("field", "select"):
            return count_in(element.value) or 0
        if Label.TICKETS in labels or (Label.COUNT in labels and element.current):
            return count_in(element.text or element.label or element.value) or 0
    return 0
