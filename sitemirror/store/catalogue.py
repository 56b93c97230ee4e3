"""One imported edition of the listings, as a catalogue."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, TypeVar

import sqlalchemy as sa

from sitemirror.catalogue import Film, Programme, Showing, Theatre
from sitemirror.money import from_cents
from sitemirror.store import schema
from sitemirror.store.database import Database

Subject = TypeVar("Subject", Film, Theatre)


@dataclass(frozen=True, slots=True)
class Edition:
    id: int
    source: str  # the file's name
    films: int
    theatres: int
    showings: int
    first_day: dt.date
    last_day: dt.date
    base: int  # the edition that was on sale when this one was made; 0 for the demo


class SqlCatalogue:
    """An edition never changes, so its films and theatres are read once."""

    def __init__(self, database: Database, edition: Edition, old_currency: str) -> None:
        self.database = database
        self.edition = edition
        self._old_currency = old_currency
        self._last_days: dict[str, int] = {}
        self._numbers: dict[str, int] = {}
        self._films = self._load(schema.films, Film)
        self._theatres = self._load(schema.theatres, Theatre)
        self._programmes: dict[dt.date, Programme] = {}
        self._formats: dict[dt.date, Mapping[str, set[str]]] = {}

    def programme(self, since: dt.date) -> Programme:
        if since not in self._programmes:
            lasting = self._lasting(self._films, since), self._lasting(self._theatres, since)
            self._programmes[since] = Programme(*lasting)
        return self._programmes[since]

    def days(self, film: Film | None, theatre: Theatre | None, since: dt.date, limit: int) -> list[dt.date]:
        statement = _days(bool(film), bool(theatre))
        rows = self._rows(statement, first=since.toordinal(), limit=limit, **self._about(film, theatre))
        return [dt.date.fromordinal(day) for (day,) in rows]

    def pairs(
        self, film: Film | None, theatre: Theatre | None, first: dt.date, last: dt.date
    ) -> set[tuple[str, str]]:
        statement = _pairs(bool(film), bool(theatre), to_the_end=last >= self.edition.last_day)
        rows = self._rows(
            statement, first=first.toordinal(), last=last.toordinal(), **self._about(film, theatre)
        )
        return {(self._films[one].id, self._theatres[place].id) for one, place in rows}

    def showings(
        self, films: Sequence[Film], theatres: Sequence[Theatre], first: dt.date, last: dt.date
    ) -> list[Showing]:
        rows = self._rows(
            _showings(one_day=first == last),
            films=[self._numbers[film.id] for film in films],
            theatres=[self._numbers[theatre.id] for theatre in theatres],
            first=first.toordinal(),
            last=last.toordinal(),
        )
        return [self.showing(row) for row in rows]

    def formats(self, since: dt.date) -> Mapping[str, set[str]]:
        if since not in self._formats:
            table, found = schema.showings, defaultdict(set)
            statement = _select(table, table.c.film, table.c.format).where(table.c.day >= since.toordinal())
            for film, format in self._rows(statement.distinct()):
                found[self._films[film].id].add(format)
            self._formats = {since: found}
        return self._formats.get(since, {})

    def showing(self, row: Sequence[Any]) -> Showing:
        _, film, day, theatre, minute, format, screen, cents, seats, *reduced, access, currency = row
        child, senior, student = (None if one is None else from_cents(one) for one in reduced)
        return Showing(
            self._films[film],
            self._theatres[theatre],
            dt.date.fromordinal(day),
            dt.time(*divmod(minute, 60)),
            format,
            from_cents(cents),
            seats,
            screen,
            child,
            senior,
            student,
            tuple(access.split(",")) if access else (),
            currency or self._old_currency,
        )

    def _load(self, table: sa.Table, kind: type[Subject]) -> list[Subject]:
        subjects = []
        for row in self._rows(_select(table, *table.c).order_by(table.c.number)):
            subjects.append(kind(*[getattr(row, one.name) for one in fields(kind) if one.name in table.c]))
            self._numbers[row.id], self._last_days[row.id] = row.number, row.last_day
        return subjects

    def _lasting(self, subjects: list[Subject], since: dt.date) -> list[Subject]:
        return [subject for subject in subjects if self._last_days[subject.id] >= since.toordinal()]

    def _about(self, film: Film | None, theatre: Theatre | None) -> dict[str, int | None]:
        return {
            "film": self._numbers[film.id] if film else None,
            "theatre": self._numbers[theatre.id] if theatre else None,
        }

    def _rows(self, statement: sa.Executable, **values: object) -> Sequence[Any]:
        with self.database.read() as connection:
            return connection.execute(statement, {"edition": self.edition.id, **values}).all()


# Building a statement costs more than running it, so each shape is built once.


def _select(table: sa.Table, *columns: Any, film: bool = False, theatre: bool = False) -> Any:
    named = ["edition", *["film"] * film, *["theatre"] * theatre]
    return sa.select(*columns).where(*[table.c[name] == sa.bindparam(name) for name in named])


@cache
def _days(film: bool, theatre: bool) -> Any:
    day = schema.showings.c.day
    days = _select(schema.showings, day, film=film, theatre=theatre).distinct()
    return days.where(day >= sa.bindparam("first")).order_by(day).limit(sa.bindparam("limit"))


@cache
def _pairs(film: bool, theatre: bool, to_the_end: bool) -> Any:
    table = schema.runs if to_the_end else schema.showings
    pairs = _select(table, table.c.film, table.c.theatre, film=film, theatre=theatre)
    if to_the_end:
        return pairs.where(table.c.last_day >= sa.bindparam("first"))
    return pairs.distinct().where(table.c.day.between(sa.bindparam("first"), sa.bindparam("last")))


@cache
def _showings(one_day: bool) -> Any:
    table, first = schema.showings, sa.bindparam("first", type_=sa.Integer)
    return _select(table, *table.c).where(
        table.c.film.in_(sa.bindparam("films", expanding=True)),
        table.c.theatre.in_(sa.bindparam("theatres", expanding=True)),
        table.c.day == first if one_day else table.c.day.between(first, sa.bindparam("last")),
    )
