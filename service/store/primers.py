"""States at a greeting, which conversations share as the start of their own.

Most of a state is the site's films and theatres. At the greeting it holds nothing of a customer's, so a
primer may outlast the conversation that it came from.
"""

import time
import uuid
import zlib
from functools import lru_cache

from sqlalchemy import delete, insert, select

from service.store.database import Database
from service.store.deltas import Link
from service.store.records import StoreError
from service.store.schema import leases, primers

MOST_DIFFERENCE = 600  # packed bytes; a greeting that differs by more becomes the next primer
OFFERED_SECONDS = 3600.0
KEPT_SECONDS = 24 * 3600.0  # so long that no instance still offers one that is swept


class Primers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._offer: tuple[str | None, float] = None, 0.0  # and until when
        self.text = lru_cache(maxsize=16)(self._read)

    def prime(self, greeting: bytes) -> tuple[str | None, Link]:
        """A conversation's first record, and its primer if it needs one. Call it outside a transaction."""
        primer, until = self._offer
        primer = primer if time.time() < until else None
        if len((link := Link.first(greeting, self.text(primer))).packed) <= MOST_DIFFERENCE:
            return primer, link
        primer, now = uuid.uuid4().hex, time.time()
        self._database.change(
            insert(primers), {"id": primer, "text": zlib.compress(greeting), "made_at": now}
        )
        self._offer = primer, now + OFFERED_SECONDS
        return primer, Link.first(greeting, greeting)

    def sweep(self) -> None:
        used = select(leases.c.primer).where(leases.c.primer.is_not(None)).distinct()
        old = primers.c.made_at < time.time() - KEPT_SECONDS
        self._database.change(delete(primers).where(old, primers.c.id.not_in(used)))

    def _read(self, primer: str | None) -> bytes:
        if primer is None:
            return b""
        with self._database.read() as connection:
            packed = connection.scalar(select(primers.c.text).filter_by(id=primer))
        if packed is None:
            raise StoreError("a record is damaged: its primer is missing")
        return zlib.decompress(packed)
