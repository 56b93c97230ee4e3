"""Which heading, table header or neighbour on a page an element belongs to."""

import re
from collections.abc import Collection, Sequence

from worker.page import Element

_WEEKDAY = re.compile(r"(?i)(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_INLINE_TAGS = frozenset({"span", "small", "em", "i", "b", "strong", "sup", "mark", "abbr", "a", "button"})


def link_shape(href: str) -> str:
    """Links to things of one kind differ only in their last part."""
    path, _, query = href.partition("?")
    folder, _, last = path.rstrip("/").rpartition("/")
    return f"{re.sub('=[^&]*', '', query)} {last}" if query else folder


def markup_of(element: Element) -> tuple[object, ...]:
    """Equal for the elements that one line of a template wrote, such as the titles in a list."""
    place = (len(element.path), element.heading, element.column, element.region)
    return element.tag, element.kind, element.classes, link_shape(element.href), place


def is_calendar_cell(elements: Sequence[Element], element: Element) -> bool:
    """A day of the month, under its weekday."""
    is_number = element.text.isdecimal() and len(element.text) < 3
    return is_number and element.column >= 0 and bool(_WEEKDAY.fullmatch(elements[element.column].text))


def shared_depth(one: Element, other: Element) -> int:
    depth = 0
    for mine, theirs in zip(one.path, other.path, strict=False):
        if mine != theirs:
            break
        depth += 1
    return depth


def attach(
    elements: Sequence[Element], anchors: Sequence[int], notes: Sequence[int], breaks: Collection[int] = ()
) -> dict[int, int]:
    """Map each anchor (a showtime, say) to the note (a theatre's name) that speaks of it.

    A note reaches as far as the smallest box that holds both it and an anchor, and the innermost note
    wins. Within a flat run, a note leads the anchors after it, up to the next of `breaks`, or else
    trails the one before it.
    """
    if not notes or not anchors:
        return {}
    is_anchor, is_note = set(anchors), set(notes)
    inside: dict[int, list[int]] = {-1: list(anchors)}
    for anchor in anchors:
        for box in elements[anchor].path:
            inside.setdefault(box, []).append(anchor)
    heads = {elements[anchor].column for anchor in anchors} & is_note
    by_box: dict[tuple[int, int], list[int]] = {}
    for note in notes:
        if note not in is_anchor and note not in heads:
            path = elements[note].path
            depth = next((depth for depth in range(len(path), 0, -1) if path[depth - 1] in inside), 0)
            by_box.setdefault((depth, path[depth - 1] if depth else -1), []).append(note)
    found: dict[int, int] = {}
    for (_, box), boxed in sorted(by_box.items()):
        found |= _within_box(elements, inside[box], boxed, breaks)
    found |= {anchor: elements[anchor].column for anchor in anchors if elements[anchor].column in heads}
    return found | {anchor: anchor for anchor in is_anchor & is_note}


def _within_box(
    elements: Sequence[Element], anchors: list[int], notes: list[int], breaks: Collection[int]
) -> dict[int, int]:
    if len(notes) == len(anchors) == 1:
        return {anchors[0]: notes[0]}
    notes_come_first = notes[0] < anchors[0]
    found: dict[int, int] = {}
    for note in notes:
        before = [anchor for anchor in anchors if anchor < note]
        if before and not _leads(elements[note], elements[before[-1]], notes_come_first):
            closes_the_box = len(notes) == 1 and note > anchors[-1] and elements[note].tag not in _INLINE_TAGS
            found |= dict.fromkeys(before if closes_the_box and not breaks else before[-1:], note)
            continue
        after = [anchor for anchor in anchors if anchor > note]
        end = min((each for each in breaks if after and each > after[0]), default=len(elements))
        found |= dict.fromkeys((anchor for anchor in after if anchor < end), note)
    return found


def _leads(note: Element, previous: Element, notes_come_first: bool) -> bool:
    if note.heading:
        return not previous.heading or note.heading < previous.heading
    return notes_come_first or (previous.kind != "text" and not previous.heading and note.tag in ("p", "div"))


def nearest(elements: Sequence[Element], index: int, among: Sequence[int]) -> int | None:
    """The one in the smallest box with this element; among equals, the last one before it."""

    def closeness(other: int) -> tuple[bool, int, bool, int]:
        return (
            other == index,
            shared_depth(elements[index], elements[other]),
            other < index,
            -abs(other - index),
        )

    return max(among, key=closeness, default=None)
