"""Everything that the service remembers, in SQLite or PostgreSQL."""

from contextlib import suppress
from secrets import token_urlsafe

from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError

from service.settings import Settings
from service.store.database import Database
from service.store.leases import Leases
from service.store.log import Log
from service.store.records import Frame, pack, unpack
from service.store.schema import frames, secrets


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

    def add_frame(self, conversation_id: str, seq: int, frame: Frame) -> None:
        row = {"picture": frame.picture, "layout": pack(frame.layout)}
        # The conversation may have been erased while the picture was being taken.
        with suppress(IntegrityError), self.database.write() as connection:
            connection.execute(insert(frames), {"conversation_id": conversation_id, "seq": seq, **row})

    def frame(self, conversation_id: str, seq: int) -> Frame | None:
        query = select(frames.c.picture, frames.c.layout).filter_by(conversation_id=conversation_id, seq=seq)
        with self.database.read() as connection:
            row = connection.execute(query).first()
        return Frame(row.picture, unpack(row.layout)) if row else None

    def close(self) -> None:
        self.database.engine.dispose()


def open_store(settings: Settings) -> Store:
    """The store, with its schema brought up to date. Raises StoreError."""
    store = Store(settings.store_url)
    store.database.migrate()
    return store
