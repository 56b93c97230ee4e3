"""Which heading, table header or neighbour on a page an element belongs to."""

import re
from bisect import bisect, bisect_left
from collections.abc import Collection, Sequence
from itertools import pairwise

from policy.pages.values import is_only_a_date
from worker.page import Element

PAGE = -1  # the box that holds everything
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


def whole_dates(elements: Sequence[Element]) -> dict[int, str]:
    """Each piece of a date that is set in several, as "Fri", "12" and "June" may be, with all its text."""
    runs: list[list[int]] = []
    heads = {element.column for element in elements}
    for index, element in enumerate(elements):
        if is_calendar_cell(elements, element) or not (element.text and is_only_a_date(element.text)):
            continue
        run = runs[-1] if runs and runs[-1][-1] == index - 1 else []
        first = elements[run[0]] if run else element
        is_near = shared_depth(first, element) >= max(len(first.path), len(element.path)) - 1
        is_new = not any(_date_parts(element.text) & _date_parts(elements[each].text) for each in run)
        is_next_column = first.tag == element.tag == "th" or (index in heads and not heads.isdisjoint(run))
        if run and is_near and is_new and first.href == element.href and not is_next_column:
            run.append(index)
        else:
            runs.append([index])
    found = {index: " ".join(elements[each].text for each in run) for run in runs if run[1:] for index in run}
    cells = (index for index, each in enumerate(elements) if is_calendar_cell(elements, each))
    return found | {
        index: f"{elements[elements[index].column].text} {elements[index].text}" for index in cells
    }


def _date_parts(text: str) -> set[str]:
    return {
        "year"
        if word[:4].isdigit() and len(word) == 4
        else "day"
        if word[0].isdigit()
        else "weekday"
        if _WEEKDAY.fullmatch(word) or word.lower().startswith("to")
        else "month"
        for word in re.findall(r"\w+", text)
    }


def shared_depth(one: Element, other: Element) -> int:
    depth = 0
    for mine, theirs in zip(one.path, other.path, strict=False):
        if mine != theirs:
            break
        depth += 1
    return depth


class Anchors:
    """Elements that others speak of, such as a page's showtimes, by the boxes that hold them."""

    def __init__(self, elements: Sequence[Element], anchors: Sequence[int]) -> None:
        self._elements, self._anchors = elements, set(anchors)
        self.inside: dict[int, list[int]] = {PAGE: list(anchors)}
        self._below: dict[int, list[int]] = {}  # by the head of their column
        for anchor in anchors:
            self._below.setdefault(elements[anchor].column, []).append(anchor)
            for box in elements[anchor].path:
                self.inside.setdefault(box, []).append(anchor)

    def reach(self, note: int) -> tuple[int, int]:
        """The depth and the number of the smallest box that holds both this element and an anchor."""
        path = self._elements[note].path
        depth = next((depth for depth in range(len(path), 0, -1) if path[depth - 1] in self.inside), 0)
        return depth, path[depth - 1] if depth else PAGE

    def attach(self, notes: Sequence[int], breaks: Collection[int] = ()) -> dict[int, int]:
        """Map each anchor to the note (a theatre's name, say) that speaks of it.

        A note reaches as far as its smallest box with an anchor, and the innermost note wins. Within a
        flat run, a note leads the anchors after it, up to the next of `breaks`, or else trails the one
        before it.
        """
        by_box: dict[tuple[int, int], list[int]] = {}
        for note in notes if self._anchors else ():
            if note not in self._anchors and note not in self._below:
                by_box.setdefault(self.reach(note), []).append(note)
        found: dict[int, int] = {}
        stops = sorted(breaks)
        for (_, box), boxed in sorted(by_box.items()):
            found |= self._within(self.inside[box], sorted(boxed), stops)
        found |= {anchor: note for note in notes for anchor in self._below.get(note, ())}
        return found | {note: note for note in notes if note in self._anchors}

    def without_empty_groups(self, notes: Sequence[int]) -> list[int]:
        """Leaves out a note whose like heads a box of anchors, while its own box has none."""
        depths: dict[object, int] = {}
        for note in notes:
            depth, box = self.reach(note)
            if self._anchors and note < self.inside[box][0]:
                look = markup_of(self._elements[note])
                depths[look] = min(depth, depths.get(look, depth))
        return [
            note
            for note in notes
            if note in self._anchors or self.reach(note)[0] >= depths.get(markup_of(self._elements[note]), 0)
        ]

    def _within(self, anchors: list[int], notes: list[int], stops: list[int]) -> dict[int, int]:
        elements = self._elements
        if len(notes) == 1 and (len(anchors) == 1 or (not stops and notes[0] > anchors[-1])):
            speaks_of_all = elements[notes[0]].heading or elements[notes[0]].tag not in _INLINE_TAGS
            return dict.fromkeys(anchors if speaks_of_all else anchors[-1:], notes[0])
        notes_come_first = notes[0] < anchors[0]
        trailing: dict[int, int] = {}
        leading: dict[int, int] = {}  # by the place of the first anchor after them
        for note in notes:
            place = bisect(anchors, note)
            if place and not _leads(elements[note], elements[anchors[place - 1]], notes_come_first):
                trailing.setdefault(anchors[place - 1], note)
            elif place < len(anchors):
                leading[place] = note
        found: dict[int, int] = {}
        for start, end in pairwise([*leading, len(anchors)]):
            if (stop := bisect(stops, anchors[start])) < len(stops):
                end = min(end, bisect_left(anchors, stops[stop]))
            found |= dict.fromkeys(anchors[start:end], leading[start])
        return found | trailing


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


def owner_of(elements: Sequence[Element], index: int, among: Sequence[int]) -> int | None:
    """The nearer of its two neighbours among these, which are in order."""
    after = bisect(among, index)
    return nearest(elements, index, among[max(after - 1, 0) : after + 1])


def shown_by(element: Element) -> str:
    """For a select, the option that it was served with; for a picture or a choice, its label."""
    return element.text or (element.served if element.kind in ("select", "field") else element.label)
