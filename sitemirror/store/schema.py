"""The tables as they are now. Their names let them share a database with the service's."""

import datetime as dt
from typing import Any

import sqlalchemy as sa


class Moment(sa.TypeDecorator[dt.datetime]):
    """Stored in UTC, since SQLite keeps no time zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: dt.datetime | None, dialect: sa.Dialect) -> dt.datetime | None:
        return value and value.astimezone(dt.UTC).replace(tzinfo=None)

    def process_result_value(self, value: dt.datetime | None, dialect: sa.Dialect) -> dt.datetime | None:
        return value and value.replace(tzinfo=dt.UTC)


metadata = sa.MetaData()


def _keys(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.Integer, primary_key=True, autoincrement=False) for name in names]


def _required(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


notes = sa.Table(
    "site_notes", metadata, sa.Column("name", sa.Text, primary_key=True), *_required(sa.Text, "value")
)

sign_ins = sa.Table(
    "site_sign_ins", metadata, sa.Column("id", sa.Text, primary_key=True), *_required(Moment, "expires")
)

# One import. It is loaded beside the one on sale, and takes over when it gets the highest `published`.
editions = sa.Table(
    "site_editions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *_required(sa.Text, "source"),
    *_required(Moment, "created"),
    *_required(sa.Integer, "films", "theatres", "showings"),
    *_required(sa.Date, "first_day", "last_day"),
    *_required(sa.Boolean, "loaded"),
    sa.Column("published", sa.Integer),
    *_required(sa.Integer, "base"),
    *_required(sa.Text, "warnings"),
    sqlite_autoincrement=True,
)
films = sa.Table(
    "site_films",
    metadata,
    *_keys("edition", "number"),
    *_required(
        sa.Text, "id", "title", "genre", "rating", "director", "cast", "released", "score", "synopsis"
    ),
    *_required(sa.Integer, "runtime", "last_day"),
)
theatres = sa.Table(
    "site_theatres",
    metadata,
    *_keys("edition", "number"),
    *_required(sa.Text, "id", "name", "city", "address", "timezone", "postcode"),
    *_required(sa.Integer, "last_day"),
)
# Days are ordinals, and films and theatres go by their numbers: these tables are the big ones.
showings = sa.Table(
    "site_showings",
    metadata,
    *_keys("edition", "film", "day", "theatre", "minute"),
    *[sa.Column(name, sa.Text, primary_key=True) for name in ("format", "screen")],
    *_required(sa.Integer, "cents", "seats"),
    *[sa.Column(f"{kind}_cents", sa.Integer) for kind in ("child", "senior", "student")],
    *_required(sa.Text, "access", "currency"),
    sa.Index("site_showings_by_theatre", "edition", "theatre", "day", "film"),
    sqlite_with_rowid=False,
)
runs = sa.Table(
    "site_runs",
    metadata,
    *_keys("edition", "film", "theatre"),
    *_required(sa.Integer, "last_day"),
    sa.Index("site_runs_by_theatre", "edition", "theatre", "last_day"),
    sqlite_with_rowid=False,
)

orders = sa.Table(
    "site_orders",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *[sa.Column(name, sa.Text, nullable=False, unique=True) for name in ("code", "token", "key")],
    *_required(sa.Text, "showing", "movie", "theatre", "city", "format", "screen", "currency"),
    *_required(sa.Date, "day"),
    *_required(sa.Time, "time"),
    *_required(sa.Integer, "tickets", "cents", "fee_cents"),
    *_required(sa.Text, "lines", "seats", "name", "email", "phone"),  # empty for the plain checkout
    *_required(Moment, "placed", "starts"),
    *_required(sa.Boolean, "cancelled", "removed", "paid", "to_tell"),
    *_required(sa.Text, "was"),
    *[sa.Column(name, Moment) for name in ("admitted", "mail_due", "mailed")],
    sa.Index("site_orders_by_mail", "mail_due"),
    sa.Index("site_orders_by_showing", "showing"),
    sa.Index("site_orders_by_day", "day"),
)
carts = sa.Table(
    "site_carts",
    metadata,
    *[sa.Column(name, sa.Text, primary_key=True) for name in ("showing", "visitor")],
    *_required(sa.Text, "key", "counts", "seats", "name", "email", "phone"),
    *_required(sa.Integer, "held"),
    *_required(sa.Boolean, "accepted"),
    *_required(Moment, "expires"),
    sa.Index("site_carts_by_visitor", "visitor"),
    sa.Index("site_carts_by_expiry", "expires"),
)
# The row that buyers of one showing contend for.
sales = sa.Table(
    "site_sales", metadata, sa.Column("showing", sa.Text, primary_key=True), *_required(sa.Integer, "sold")
)
