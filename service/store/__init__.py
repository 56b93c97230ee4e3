"""Everything that the service remembers, in SQLite or PostgreSQL."""

from contextlib import suppress
from secrets import token_urlsafe

from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError

from service.settings import Settings
from service.store.database import Database
from service.store.leases import Leases
from service.store.log import Log
from service.store.schema import secrets


class Store:
    def __init__(self, url: str) -> None:
        self.database = Database(url)
        self.log = Log(self.database)
        self.leases = Leases(self.database)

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
