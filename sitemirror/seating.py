"""Seat plans: drawn by staff, or laid out from a number of seats."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from string import ascii_uppercase
from typing import Literal, NamedTuple

from sitemirror.catalogue import fold

SeatKind = Literal["seat", "wheelchair", "companion"]
KINDS: Mapping[str, SeatKind] = {"o": "seat", "w": "wheelchair", "c": "companion"}
GAP = "_"
MOST_SEATS = 1_000
ROW_NAMES = (*ascii_uppercase, *map("".join, product(ascii_uppercase, repeat=2)))
BEST_DEPTH = 0.6  # of the way from the screen to the back row


class Seat(NamedTuple):
    row: str
    number: int
    kind: SeatKind
    aisle: bool  # beside one, or at the end of its row

    @property
    def name(self) -> str:
        return f"{self.row}{self.number}"


@dataclass(frozen=True)
class SeatPlan:
    rows: tuple[tuple[Seat | None, ...], ...]  # from the screen back; None is a gap
    closed: frozenset[str] = frozenset()  # not for sale here

    @classmethod
    def of(cls, rows: Mapping[str, str]) -> "SeatPlan":
        """From a line such as "wc_oooo" for each row. Seats are numbered from the left."""
        return cls(tuple(tuple(_row(name, line)) for name, line in rows.items()))

    @cached_property
    def seats(self) -> Mapping[str, Seat]:
        return {seat.name: seat for row in self.rows for seat in row if seat}

    def best(self, count: int, taken: Collection[str]) -> tuple[str, ...]:
        """Ordinary seats side by side near the middle; failing that, the nearest that are free."""
        depth = BEST_DEPTH * (len(self.rows) - 1)
        distance = {
            seat: 1.5 * abs(back - depth) + abs(across - (len(row) - 1) / 2)
            for back, row in enumerate(self.rows)
            for across, seat in enumerate(row)
            if seat and seat.name not in taken
        }
        together = [
            run
            for row in self.rows
            for start in range(len(row))
            if len(run := [one for one in row[start : start + count] if one and one in distance]) == count
            and all(seat.kind == "seat" for seat in run)
        ]
        apart = sorted(distance, key=lambda seat: (seat.kind != "seat", distance[seat]))[:count]
        chosen = min(together, key=lambda run: sum(distance[seat] for seat in run), default=apart)
        return tuple(name for name, seat in self.seats.items() if seat in chosen)


@lru_cache(maxsize=512)
def laid_out(seats: int, aisles: int = 2, level_at_back: bool = False) -> SeatPlan:
    """Full rows but the last. The row with level access has a wheelchair space at each end."""
    width = min(max(round((1.5 * seats) ** 0.5), 4), 24)
    lines = ["o" * min(width, seats - start) for start in range(0, seats, width)]
    if seats >= 20:
        lines[seats // width - 1 if level_at_back else 0] = f"wc{'o' * (width - 4)}cw"
    cuts = ((), (width // 2,), (width - 2, 2))[aisles] if width >= 8 else ()
    for cut in cuts:
        lines = [f"{line[:cut]}{GAP}{line[cut:]}" for line in lines]
    full = width + len(cuts)
    return SeatPlan.of({name: line.ljust(full, GAP) for name, line in zip(ROW_NAMES, lines, strict=False)})


def read_plans(text: str) -> dict[tuple[str, str], SeatPlan]:
    """By folded theatre and screen, from "[Roxy / 2]" followed by a line such as "A wc_oooo" for each row."""
    plans: dict[tuple[str, str], dict[str, str]] = {}
    rows: dict[str, str] | None = None
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if title := re.fullmatch(r"\[([^/]+)/?(.*)]", line):
            rows = plans.setdefault((fold(title[1]), fold(title[2]).removeprefix("screen ")), {})
        elif rows is not None and (row := re.fullmatch(r"([A-Z]{1,2}) +(_*[owc][owc_]*)", line)):
            if row[1] in rows:
                raise ValueError(f"line {number} repeats row {row[1]}")
            rows[row[1]] = row[2]
            if sum(map(len, rows.values())) > 2 * MOST_SEATS:
                raise ValueError(f"line {number} takes the plan past {2 * MOST_SEATS:,} places")
        elif line:
            raise ValueError(f"line {number} is neither a title such as [Roxy / 2] nor a row under one")
    return {place: SeatPlan.of(lines) for place, lines in plans.items() if lines}


def _row(name: str, line: Sequence[str]) -> Iterator[Seat | None]:
    number = 0
    for before, mark, after in zip((GAP, *line), line, (*line[1:], GAP), strict=False):
        number += mark != GAP
        yield None if mark == GAP else Seat(name, number, KINDS[mark], GAP in (before, after))
