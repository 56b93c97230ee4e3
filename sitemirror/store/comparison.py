"""How one edition differs from another, counted in the database."""

import datetime as dt
from typing import Any, NamedTuple

import sqlalchemy as sa

from sitemirror.store.catalogue import Edition, SqlCatalogue
from sitemirror.store.schema import films, showings, theatres

NIGHT = range(60, 7 * 60)  # minutes at which few cinemas start a film
MOST_NAMED = 5


class Differences(NamedTuple):
    added: int
    dropped: int
    changed: int  # in price, seats or access


def differences(connection: sa.Connection, old: Edition, new: Edition, since: dt.date) -> Differences:
    def missing(one: Edition, other: Edition, whole: bool) -> int:
        rows = _rows(one, since, whole).except_(_rows(other, since, whole)).subquery()
        return connection.execute(sa.select(sa.func.count()).select_from(rows)).scalar_one()

    added = missing(new, old, False)
    return Differences(added, missing(old, new, False), missing(new, old, True) - added)


def night_warning(catalogue: SqlCatalogue) -> str:
    """Such a time is often an afternoon's that lacks its pm."""
    at_night = (showings.c.edition == catalogue.edition.id, showings.c.minute.between(NIGHT[0], NIGHT[-1]))
    first = showings.select().where(*at_night).order_by(showings.c.day, showings.c.minute).limit(MOST_NAMED)
    with catalogue.database.read() as connection:
        count = connection.execute(sa.select(sa.func.count()).where(*at_night)).scalar_one()
        found = [catalogue.showing(row) for row in connection.execute(first)]
    named = "; ".join(f"{one.film.title}, {one.day} at {one.time.hour}:{one.time:%M} am" for one in found)
    return f"Showings that start between 1 and 7 in the morning: {count:,}. {named}." if count else ""


def _rows(edition: Edition, since: dt.date, whole: bool) -> Any:
    columns = [one for one in showings.c if whole or one.primary_key]
    return (
        sa.select(
            films.c.id.label("film_id"),
            theatres.c.id.label("theatre_id"),
            *[one for one in columns if one.name not in ("edition", "film", "theatre")],
        )
        .select_from(showings)
        .join(films, (films.c.edition == showings.c.edition) & (films.c.number == showings.c.film))
        .join(
            theatres, (theatres.c.edition == showings.c.edition) & (theatres.c.number == showings.c.theatre)
        )
        .where(showings.c.edition == edition.id, showings.c.day >= since.toordinal())
    )
