"""Reads a seat map, and picks seats on it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.schema.order import Seat
from worker.page import Element

BEST_DEPTH = 0.65  # of the way from the screen to the back wall
_DEPTHS = {"front": 0.0, "middle": 0.5, "back": 1.0}
_ROW = re.compile(r"(?i)\brow\s*([a-z]{1,2}|\d\d?)\b")
_ROW_LETTER = re.compile(r"(?:Row )?([A-Z])")
_NUMBER = re.compile(r"(?i)\b(?:seat|place|space|no\.?|number)\s*(\d{1,3})\b")
_SHORT = re.compile(r"\b([A-Z]{1,2})[-/ ]?(\d{1,3})\b")
_KINDS = {
    "companion": re.compile("(?i)companion|carer"),
    "wheelchair": re.compile("(?i)wheel.?chair|accessible|♿"),
}
_PICKED = re.compile(r"(?i)(?<![a-z])(selected|chosen|active)(?![a-z])")
_TAKEN = re.compile(r"(?i)(?<![a-z])(taken|sold|occupied|unavailable|reserved|booked)(?![a-z])")


def seats_named(text: str) -> list[str]:
    """Of "F7, F8" or "Row F, seats 7 and 8"."""
    if short := _SHORT.findall(text):
        return [Seat(row, int(number)).name for row, number in short]
    pieces = _ROW.split(text)
    return [
        Seat(row.upper(), int(number)).name
        for row, rest in zip(pieces[1::2], pieces[2::2], strict=True)
        for number in re.findall(r"\d+", rest)
    ]


def is_picked(element: Element) -> bool:
    return element.current or bool(_PICKED.search(element.classes))


def seat_map(reading: Reading) -> dict[int, Seat]:
    """By element. Seats that name no row take their box's letter, or else its place in the alphabet."""
    elements = reading.page.elements
    seats: dict[int, Seat] = {}
    boxes: dict[tuple[int, ...], str] = {}
    indexes = reading.having(Label.SEAT)
    depth = _depth_of_rows([elements[index].path for index in indexes])
    lettered = {
        each.path[:depth]: found[1]
        for each in elements
        if each.kind == "text" and (found := _ROW_LETTER.fullmatch(each.text))
    }
    for index in indexes:
        element = elements[index]
        words = f"{element.label} {element.text} {element.value}"
        row, number, short = _ROW.search(words), _NUMBER.search(words), _SHORT.search(words)
        if row and number:
            place = row[1].upper(), int(number[1])
        elif short:
            place = short[1], int(short[2])
        else:
            letter = boxes.setdefault(element.path[:depth], chr(ord("A") + len(boxes) % 26))
            letter = row[1].upper() if row else lettered.get(element.path[:depth], letter)
            in_row = 1 + sum(seat.row == letter for seat in seats.values())
            figures = re.findall(r"\d+", element.text or _ROW.sub("", element.label))
            place = letter, int(next(iter(figures), in_row))
        marks = f"{element.label} {element.classes}"
        free = is_picked(element) or not (element.disabled or element.kind == "text" or _TAKEN.search(marks))
        seats[index] = Seat(
            *place, free, next((kind for kind, says in _KINDS.items() if says.search(marks)), "")
        )
    return seats


def _depth_of_rows(paths: Sequence[tuple[int, ...]]) -> int:
    """The first depth at which the seats lie in several boxes."""
    deepest = max(map(len, paths), default=0)
    return next((depth for depth in range(deepest + 1) if len({path[:depth] for path in paths}) > 1), 0)


def pick_seats(seats: Sequence[Seat], count: int, wishes: Sequence[str] = ()) -> list[Seat]:
    """The named ones if they are free; else the run that best meets the wishes; else the closest singles."""
    named = [seat for seat in seats if seat.name in wishes and seat.free]
    if len(named) >= count:
        return named[:count]
    rows = [list(row) for _, row in groupby(seats, lambda seat: seat.row)]
    wheelchair = "wheelchair" in wishes
    depth = next((_DEPTHS[wish] for wish in wishes if wish in _DEPTHS), BEST_DEPTH) * (len(rows) - 1)
    places = {seat: (y, x - (len(row) - 1) / 2) for y, row in enumerate(rows) for x, seat in enumerate(row)}

    def drawbacks(run: Sequence[Seat]) -> tuple[float, ...]:
        y, row = places[run[0]][0], rows[places[run[0]][0]]
        return (
            wheelchair and all(seat.kind != "wheelchair" for seat in run),
            -sum(seat in named for seat in run),
            sum(seat.kind == "wheelchair" or (bool(seat.kind) and not wheelchair) for seat in run),
            any(wish.startswith("row ") for wish in wishes) and f"row {run[0].row}" not in wishes,
            "aisle" in wishes and {row[0], row[-1]}.isdisjoint(run),
            2 * abs(y - depth) + abs(sum(places[seat][1] for seat in run)) / len(run),
        )

    for size in range(count, 0, -1):
        runs = [run for row in rows for run in _runs(row, size) if all(seat.free for seat in run)]
        best = min(runs, key=drawbacks, default=None)
        if best and (size == 1 or not drawbacks(best)[0] or not _has_wheelchair_place(seats)):
            y, x = places[best[0]]
            others = [seat for seat in seats if seat.free and seat not in best]
            others.sort(
                key=lambda seat: (
                    seat not in named,
                    seat.kind == "wheelchair",
                    3 * abs(places[seat][0] - y) + abs(places[seat][1] - x),
                )
            )
            return [*best, *others[: count - size]]
    return []


def _has_wheelchair_place(seats: Iterable[Seat]) -> bool:
    return any(seat.free and seat.kind == "wheelchair" for seat in seats)


def _runs(row: Sequence[Seat], size: int) -> Iterator[Sequence[Seat]]:
    return (row[start : start + size] for start in range(len(row) - size + 1))


def are_together(names: Iterable[str], seats: Sequence[Seat]) -> bool:
    wanted = set(names)
    return bool(wanted) and any(
        {seat.name for seat in run} == wanted and run[0].row == run[-1].row
        for run in _runs(seats, len(wanted))
    )
