"""What one move of a lesson was for, going by the order's values and by what it changed on the page."""

import re

from policy.pages.labels import Label
from policy.pages.shown import parts_of, slots_of
from policy.pages.values import ANY_DAY, count_in, date_in, numbers_in
from policy.teaching.site.demonstration import Booked, Move
from worker.page import Page

_FEWEST_SEATS = 10
LESS = re.compile(r"(?i)^\W*[-−–]\W*$|decreas|minus|fewer|less|remove|-dec\b")
_SEAT_NAME = re.compile(r"(?i)[a-z]{0,2}[- ]?\d{0,3}|.*\b(seat|row)\b.*")
_WITH_ITS_CLASS = re.compile(r"(?i)[a-z]{0,2}[- ]?\d{1,3}\W+[a-z]{3,10}")  # as "4 VIP"


def role_of(move: Move, order: Booked) -> Label | None:
    """None for a move that only goes on, or chooses an option."""
    element, action = move.element, move.action
    if element is None or element.kind == "text":
        return None
    if action.verb == "type" and (slot := order.detail_typed(action.text)):
        return Label(slot)
    if action.verb != "click":
        is_count = count_in(action.text) in (*order.types.values(), order.tickets)
        return (
            Label.COUNT
            if is_count and re.fullmatch(r"(?i)\d\d?( (ticket|seat|×|x|\().*)?", action.text)
            else None
        )
    if element.href.startswith("http") and move.after.url != move.before.url:
        return None
    if len(seats_like(move.before, action.element)) >= _FEWEST_SEATS and _stayed(move):
        return Label.SEAT
    if element.kind == "choice":
        return Label.TERMS if element.input_type == "checkbox" else None
    if counter_of(move) is not None:
        return Label.MINUS if LESS.search(f"{element.text} {element.label}".strip()) else Label.PLUS
    return None


def _stayed(move: Move) -> bool:
    """Whether the control is still there afterwards, among as many of its kind."""
    own = len(seats_like(move.before, move.action.element))
    index = same_element(move, move.after)
    return index is not None and len(seats_like(move.after, index)) == own and not _is_a_day(move)


def _is_a_day(move: Move) -> bool:
    """A calendar's days are short and many too."""
    element = move.before.elements[move.action.element]
    around = " ".join(
        [element.classes, *(move.before.boxes[box] for box in element.path[-3:] if move.before.boxes)]
    )
    return bool(element.moment and "seat" not in around.lower()) or bool(
        re.search(r"(?i)calendar|datepicker", around)
    )


def same_element(move: Move, page: Page) -> int | None:
    """The move's control on a later drawing of its page: the same in order among those with its tags."""

    def alike(drawn: Page, tags: tuple[str, ...]) -> list[int]:
        return [i for i, slot in enumerate(slots_of(drawn)) if parts_of(slot)[0] == tags]

    tags = parts_of(slots_of(move.before)[move.action.element])[0]
    nth, now = alike(move.before, tags).index(move.action.element), alike(page, tags)
    return now[nth] if nth < len(now) else None


def seats_like(page: Page, index: int) -> list[int]:
    tags, own = [parts_of(slot)[0] for slot in slots_of(page)], page.elements[index]
    if not _may_name_a_seat(own.text or own.label):
        return []
    return [
        at
        for at, each in enumerate(page.elements)
        if tags[at] == tags[index] and each.kind == own.kind and _may_name_a_seat(each.text or each.label)
    ]


def _may_name_a_seat(text: str) -> bool:
    return bool(
        _SEAT_NAME.fullmatch(text) or (_WITH_ITS_CLASS.fullmatch(text) and not date_in(text, ANY_DAY))
    )


def counter_of(move: Move) -> int | None:
    """On the page after the move, the number beside its control that it changed by one."""
    before, after, index = move.before.elements, move.after.elements, same_element(move, move.after)
    if index is None or move.after.url != move.before.url:
        return None
    for offset in (-1, 1, -2, 2, -3, 3):
        old, new = move.action.element + offset, index + offset
        if 0 <= old < len(before) and 0 <= new < len(after) and before[old].kind == after[new].kind:
            was, now = (numbers_in(each.text or each.value) for each in (before[old], after[new]))
            if len(now) == 1 and abs(now[0] - (was or [0])[0]) == 1:
                return new
    return None
