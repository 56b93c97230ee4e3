"""Connecting to SQLite or PostgreSQL, and bringing the schema up to date."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, Executable, Row, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, DisconnectionError
from sqlalchemy.pool import ConnectionPoolEntry

from service.store.records import StoreError

MIGRATIONS = Path(__file__).with_name("migrations")
MIGRATION_LOCK = 0x7573686572
WAL_TRIES = 50
TRUSTED_SECONDS = 0.25  # a connection that was in use so recently is not pinged
# A frozen instance must not keep its rows locked against the others.
_BEGIN = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '30s'"


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # SQLite has one writer, and makes the others sleep and retry: a lock hands over at once.
        self._writer: AbstractContextManager[object] = threading.RLock() if self.is_sqlite else nullcontext()

    def read(self) -> Connection:
        """Each statement stands alone, outside any transaction."""
        return self.engine.connect()

    def scan(self, query: Executable) -> Iterator[Row[Any]]:
        """The rows of a large answer, a few at a time."""
        with self.read() as connection:
            connection.exec_driver_sql("BEGIN")  # for PostgreSQL's cursor
            yield from connection.execute(query, execution_options={"yield_per": 200})

    def change(self, statement: Executable, values: Mapping[str, Any] | None = None) -> Sequence[Row[Any]]:
        """A transaction of one statement, in one round trip."""
        with self._writer, self.read() as connection:
            result = connection.execute(statement, values)
            return result.all() if result.returns_rows else ()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Do not nest them."""
        with self._writer, self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else _BEGIN)
            yield connection

    def wipe_deleted(self) -> bool:
        """Have SQLite write over deleted rows now, and empty its WAL. False if a reader was in the way."""
        if not self.is_sqlite:
            return True
        with self._writer, self.read() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout = 2000")  # writers wait meanwhile
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                connection.invalidate()

    def _is_current(self) -> bool:
        newest = max(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
        with suppress(DBAPIError), self.read() as connection:
            return bool(connection.scalar(text("SELECT version_num FROM alembic_version")) == newest)
        return False

    def migrate(self, revision: str = "head") -> None:
        """Safe to run from several processes at once."""
        if revision == "head" and self._is_current():
            return  # and Alembic, which is large, is not imported
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        shown = self.engine.url.render_as_string(hide_password=True)
        try:
            with self.write() as connection:
                if not self.is_sqlite:
                    connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": MIGRATION_LOCK})
                config.attributes["connection"] = connection
                command.upgrade(config, revision)
        except CommandError as error:
            raise StoreError(f"{shown} was written by a newer Usher; upgrade this one ({error})") from error
        except DBAPIError as error:
            raise StoreError(f"cannot use the database {shown}: {error.orig}") from error


def _engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise StoreError("USHER_DATABASE_URL is not a database URL") from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
        engine = create_engine(
            url,
            pool_size=10,
            max_overflow=10,
            pool_use_lifo=True,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            # Behind PgBouncer, a statement that one transaction prepared is unknown to the next.
            connect_args={"connect_timeout": 5, "prepare_threshold": None},
        )
        event.listen(engine, "checkin", _note_use)
        event.listen(engine, "checkout", _ping_if_idle)
        return engine
    if backend != "sqlite" or not url.database:
        raise StoreError("USHER_DATABASE_URL must be postgresql://... or sqlite:///FILE")
    try:
        Path(url.database).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"cannot make the folder for {url.database}: {error.strerror}") from error
    arguments = {"timeout": 30, "isolation_level": None}
    engine = create_engine(url, pool_size=16, max_overflow=-1, hide_parameters=True, connect_args=arguments)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _note_use(_connection: object, entry: ConnectionPoolEntry) -> None:
    entry.info["used_at"] = time.monotonic()


def _ping_if_idle(connection: Any, entry: ConnectionPoolEntry, _proxy: object) -> None:
    """As `pool_pre_ping` does, but without doubling the round trips of a busy instance."""
    if time.monotonic() - entry.info.get("used_at", time.monotonic()) > TRUSTED_SECONDS:
        try:
            connection.execute("SELECT 1")
        except connection.Error as error:
            raise DisconnectionError(str(error)) from error


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA page_size=8192")  # of a new file; half of a smaller page often stays empty
    # SQLite fails at once, rather than waiting, while another connection is switching a new file too.
    for _ in range(WAL_TRIES):
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode=WAL")
            break
        time.sleep(0.02)
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
