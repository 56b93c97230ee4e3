"""Loads listings beside those on sale, and swaps them in at once."""

import datetime as dt
import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from typing import Any

import sqlalchemy as sa

from sitemirror.bulk import without_collections
from sitemirror.catalogue import Film, Theatre
from sitemirror.listings import Listings
from sitemirror.money import to_cents
from sitemirror.store import schema
from sitemirror.store.catalogue import Edition
from sitemirror.store.database import Database
from sitemirror.store.schema import editions

Row = tuple[int | str | None, ...]
# SQLite has one writer and no queue, so an import writes in batches and lets orders in between them.
BATCH = 20_000
PAUSE = 0.05  # seconds
PREVIEW_LIFE = dt.timedelta(days=1)
LOADED = sa.select(*[editions.c[field.name] for field in fields(Edition)]).where(editions.c.loaded)
PUBLISHED = LOADED.where(editions.c.published.is_not(None)).order_by(editions.c.published.desc())
LIVE = PUBLISHED.limit(1)


class Editions:
    def __init__(self, database: Database) -> None:
        self.database = database

    def live(self) -> Edition | None:
        return self._first(LIVE)

    def live_id(self) -> int:
        live = self.live()
        return live.id if live else 0

    def staged(self, id: int) -> Edition | None:
        return self._first(LOADED.where(editions.c.id == id, editions.c.published.is_(None)))

    def stage(self, listings: Listings, source: str, base: int | None = None) -> Edition:
        """It can replace only `base`, which is the edition now on sale unless given."""
        base = self.live_id() if base is None else base
        self._clear_old()
        days = {showing.day for showing in listings.showings} or {dt.date.min}
        facts: dict[str, Any] = {
            name: len(getattr(listings, name)) for name in ("films", "theatres", "showings")
        }
        facts |= {"source": "".join(filter(str.isprintable, source)), "base": base}
        facts |= {"first_day": min(days), "last_day": max(days)}
        warnings = json.dumps([str(warning) for warning in listings.warnings])
        insert = editions.insert().values(created=dt.datetime.now(dt.UTC), warnings=warnings, **facts)
        with self.database.write() as connection:
            id = connection.execute(insert.values(loaded=False).returning(editions.c.id)).scalar_one()
        if listings.showings:
            self._load(id, listings)
        with self.database.write() as connection:
            connection.execute(editions.update().where(editions.c.id == id).values(loaded=True))
        return Edition(id, **facts)

    def warnings(self, edition: Edition) -> list[str]:
        with self.database.read() as connection:
            return list(
                json.loads(connection.scalar(sa.select(editions.c.warnings).filter_by(id=edition.id)) or "[]")
            )

    def publish(self, connection: sa.Connection, edition: Edition) -> bool:
        """False if it was discarded or published meanwhile."""
        turn = (connection.scalar(sa.select(sa.func.max(editions.c.published))) or 0) + 1
        staged = (editions.c.id == edition.id, editions.c.loaded, editions.c.published.is_(None))
        return bool(connection.execute(editions.update().where(*staged).values(published=turn)).rowcount)

    def discard(self, edition: Edition) -> None:
        unload = editions.update().where(editions.c.id == edition.id, editions.c.published.is_(None))
        with self.database.write() as connection:
            unloaded = connection.execute(unload.values(loaded=False)).rowcount
        if unloaded:
            self._delete(edition.id, edition.films)

    def _first(self, statement: sa.Executable) -> Edition | None:
        with self.database.read() as connection:
            row = connection.execute(statement).first()
        return Edition(*row) if row else None

    def _clear_old(self) -> None:
        """Not at the swap itself, when pages may still be reading the edition that it replaces."""
        latest = sa.select(sa.func.max(editions.c.published)).scalar_subquery()
        abandoned = editions.c.published.is_(None) & (
            editions.c.created < dt.datetime.now(dt.UTC) - PREVIEW_LIFE
        )
        unload = editions.update().where((editions.c.published < latest) | abandoned).values(loaded=False)
        with self.database.write() as connection:
            old = connection.execute(unload.returning(editions.c.id, editions.c.films)).all()
        for id, films in old:
            self._delete(id, films)

    def _delete(self, id: int, films: int) -> None:
        step = films // 20 + 1
        for start in range(0, films, step):
            some = (schema.showings.c.edition == id, schema.showings.c.film < start + step)
            with self.database.write() as connection:
                connection.execute(schema.showings.delete().where(*some))
        with self.database.write() as connection:
            for table in (schema.runs, schema.films, schema.theatres):
                connection.execute(table.delete().where(table.c.edition == id))
            connection.execute(editions.delete().where(editions.c.id == id))

    @without_collections()
    def _load(self, id: int, listings: Listings) -> None:
        films = {film.id: number for number, film in enumerate(listings.films)}
        theatres = {theatre.id: number for number, theatre in enumerate(listings.theatres)}
        # In key order the rows append to their index, which keeps the time linear.
        showings = sorted(
            (
                id,
                films[one.film.id],
                one.day.toordinal(),
                theatres[one.theatre.id],
                one.time.hour * 60 + one.time.minute,
                one.format,
                one.screen,
                to_cents(one.price),
                one.seats,
                None if one.child_price is None else to_cents(one.child_price),
                None if one.senior_price is None else to_cents(one.senior_price),
                None if one.student_price is None else to_cents(one.student_price),
                ",".join(one.access),
                one.currency,
            )
            for one in listings.showings
        )
        last_days = {(row[1], row[3]): row[2] for row in showings}
        self._insert(schema.showings, showings)
        self._insert(schema.runs, [(id, *pair, day) for pair, day in sorted(last_days.items())])
        self._describe(
            schema.films, id, listings.films, ((film, day) for (film, _), day in last_days.items())
        )
        self._describe(
            schema.theatres, id, listings.theatres, ((one, day) for (_, one), day in last_days.items())
        )
        if not self.database.is_sqlite:
            with self.database.write() as connection:
                connection.exec_driver_sql(f"ANALYZE {schema.showings.name}, {schema.runs.name}")

    def _describe(
        self, table: sa.Table, id: int, subjects: Sequence[Film | Theatre], days: Iterable[tuple[int, int]]
    ) -> None:
        last_days = dict(sorted(days))
        rows = [
            {"edition": id, "number": number, "last_day": last_days[number], **asdict(subject)}
            for number, subject in enumerate(subjects)
        ]
        with self.database.write() as connection:
            connection.execute(table.insert(), rows)

    def _insert(self, table: sa.Table, rows: Sequence[Row]) -> None:
        """Straight to the driver, which is several times faster than building a statement's parameters."""
        marks = ", ".join(["?" if self.database.is_sqlite else "%s"] * len(table.c))
        statement = f"INSERT INTO {table.name} ({', '.join(table.c.keys())}) VALUES ({marks})"
        for start in range(0, len(rows), BATCH):
            with self.database.write() as connection:
                connection.exec_driver_sql(statement, list(rows[start : start + BATCH]))
            if self.database.is_sqlite and start + BATCH < len(rows):
                time.sleep(PAUSE)
