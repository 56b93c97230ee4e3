"""Opens the site's database, SQLite or PostgreSQL, and keeps its schema current."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from sitemirror.settings import SiteError
from sitemirror.store.schema import notes

MIGRATIONS = Path(__file__).with_name("migrations")
SCHEMA_LOCK, LISTINGS_LOCK, CARTS_LOCK = 0x73697465_01, 0x73697465_02, 0x73697465_03
WAL_TRIES = 50
NOTE = sa.select(notes.c.value).where(notes.c.name == sa.bindparam("name"))  # every page reads one
BAD_URL = "USHER_SITE_DATABASE_URL must be postgresql://… or sqlite:///FILE."


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def write(self, lock: int = 0, shared: bool = False) -> Iterator[sa.Connection]:
        """One transaction. Those that name one lock take turns, as all do in SQLite, or share it."""
        with self._explained(), self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock:
                take = sa.func.pg_advisory_xact_lock_shared if shared else sa.func.pg_advisory_xact_lock
                connection.execute(sa.select(take(lock)))
            yield connection

    def upsert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def note(self, name: str, default: str) -> str:
        with self.read() as connection:
            return connection.scalar(NOTE, {"name": name}) or default

    def set_note(self, name: str, value: str, *, replace: bool = True) -> None:
        insert = self.upsert(notes).values(name=name, value=value)
        with self.write() as connection:
            kept = value if replace else notes.c.value
            connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"value": kept}))

    def migrate(self) -> None:
        known = sorted(path.name.split("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
        version = self._version()
        if version and version not in known:
            raise SiteError(f"A newer Usher wrote the site's database (schema {version}). Upgrade Usher.")
        if version != known[-1]:
            self._upgrade()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise  # the ledger gives it a meaning
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise SiteError(f"Cannot use the site's database {self.engine.url}: {cause}") from error

    def _version(self) -> str | None:
        with self.read() as connection:
            if not sa.inspect(connection).has_table("site_version"):
                return None
            version: str | None = connection.scalar(sa.text("SELECT version_num FROM site_version"))
            return version

    def _upgrade(self) -> None:
        from alembic import command, config  # slow to import, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.write(SCHEMA_LOCK) as connection:
            settings.attributes["connection"] = connection
            command.upgrade(settings, "head")


def _engine(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address)
    except (ArgumentError, ValueError):
        raise SiteError(BAD_URL) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
        # Behind PgBouncer, a statement that one transaction prepared is unknown to the next.
        arguments = {"connect_timeout": 5, "prepare_threshold": None}
        return sa.create_engine(url, pool_pre_ping=True, connect_args=arguments)
    if url.get_backend_name() != "sqlite" or not url.database:
        raise SiteError(BAD_URL)
    try:
        Path(url.database).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SiteError(f"Cannot make the folder for {url.database}: {error.strerror}.") from error
    engine = sa.create_engine(url, pool_size=16, max_overflow=-1, connect_args={"timeout": 30})
    sa.event.listen(engine, "connect", _tune_sqlite)
    return engine


def _tune_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for tries_left in reversed(range(WAL_TRIES)):
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError:  # it doesn't wait for another that is switching a new file
            if not tries_left:
                raise
            time.sleep(0.02)
    connection.execute("PRAGMA synchronous=FULL")  # an order that was acknowledged outlives a power cut
