"""Everything that the service remembers, in SQLite or PostgreSQL."""

import time
from contextlib import suppress
from secrets import token_bytes, token_urlsafe

from sqlalchemy import insert, select, update
from sqlalchemy.exc import IntegrityError

from service.settings import Settings
from service.store.database import Database
from service.store.leases import Leases
from service.store.log import Log
from service.store.schema import secrets, write_checks

CHECK_BYTES = 16 * 1024  # about what a step stores
CHECK_SECONDS = 1.0


class Store:
    def __init__(self, url: str) -> None:
        self.database = Database(url)
        self.log = Log(self.database)
        self.leases = Leases(self.database)
        self._checked_at = 0.0

    def check(self) -> None:
        """Raises SQLAlchemyError unless it takes a write: a database on a full disk still answers reads."""
        if time.monotonic() > self._checked_at + CHECK_SECONDS:
            with self.database.write() as connection:
                connection.execute(update(write_checks).values(filler=token_bytes(CHECK_BYTES)))
            self._checked_at = time.monotonic()

    def secret(self, name: str) -> str:
        """A random value that all instances share, made on first use."""
        with suppress(IntegrityError), self.database.write() as connection:
            connection.execute(insert(secrets), {"name": name, "value": token_urlsafe(32)})
        with self.database.read() as connection:
            return str(connection.scalar(select(secrets.c.value).filter_by(name=name)))

    def close(self) -> None:
        self.database.engine.dispose()


def open_store(settings: Settings) -> Store:
    """The store, with its schema brought up to date. Raises StoreError."""
    store = Store(settings.store_url)
    store.database.migrate()
    return store
