"""One theatre's week as a grid of films and days, with what is new beside another programme."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sitemirror.catalogue import Catalogue, Showing, Theatre

DAYS = 7


class Slot(NamedTuple):
    showing: Showing
    mark: Literal["", "new", "dropped", "changed"]
    before: Showing | None


@dataclass(frozen=True, slots=True)
class Week:
    theatres: Sequence[Theatre]
    theatre: Theatre
    days: Sequence[dt.date]
    rows: Mapping[str, Sequence[Sequence[Slot]]]  # by title, for each day

    @property
    def showings(self) -> list[Showing]:
        return [slot.showing for row in self.rows.values() for day in row for slot in day]


def week_of(new: Catalogue, old: Catalogue | None, asked: Mapping[str, str], today: dt.date) -> Week | None:
    """`asked` may name the theatre and the first day. With nothing on sale there is none."""
    sides = [new, old] if old else [new]
    theatres = {id: one for side in reversed(sides) for id, one in side.programme(today).theatres.items()}
    theatres = {id: theatres[id] for id in (*new.programme(today).theatres, *theatres)}
    if not theatres:
        return None
    theatre = theatres.get(asked.get("theatre", "")) or next(iter(theatres.values()))
    coming = [day for side in sides if _has(side, theatre) for day in side.days(None, theatre, today, 1)]
    first = day_in(asked.get("from", "")) or min(coming, default=today)
    days = [first + dt.timedelta(ahead) for ahead in range(DAYS)]
    after, before = _showings(new, theatre, days), _showings(old, theatre, days) if old else {}
    rows: dict[str, list[list[Slot]]] = {}
    for id, showing in sorted((before | after).items(), key=lambda item: item[1].time):
        slot = Slot(showing, "", before.get(id))
        if id not in after:
            slot = slot._replace(mark="dropped")
        elif old and (id not in before or before[id][2:] != showing[2:]):
            slot = slot._replace(mark="changed" if id in before else "new")
        rows.setdefault(showing.film.title, [[] for _ in days])[(showing.day - first).days].append(slot)
    return Week(list(theatres.values()), theatre, days, dict(sorted(rows.items())))


def day_in(text: str) -> dt.date | None:
    try:
        day = dt.date.fromisoformat(text)
    except ValueError:
        return None
    return day if 1900 < day.year < 9000 else None


def _has(catalogue: Catalogue, theatre: Theatre) -> bool:
    return theatre.id in catalogue.programme(dt.date.min).theatres


def _showings(catalogue: Catalogue, theatre: Theatre, days: Sequence[dt.date]) -> dict[str, Showing]:
    films = list(catalogue.programme(days[0]).films.values())
    showings = catalogue.showings(films, [theatre], days[0], days[-1]) if _has(catalogue, theatre) else []
    return {showing.id: showing for showing in showings}
