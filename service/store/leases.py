"""One instance at a time advances a conversation. Each taking raises its epoch, which fences the last."""

import time
from collections.abc import Collection

from sqlalchemy import bindparam, select, update

from service.store.database import Database
from service.store.records import Lease
from service.store.schema import leases, turns

LEASE_SECONDS = 4.0

_OF = leases.c.conversation_id == bindparam("of")
_TAKE = (
    update(leases)
    .where(_OF, leases.c.expires_at < bindparam("now"))
    .values(epoch=leases.c.epoch + 1)
    .returning(leases.c.epoch)
)
_RELEASE = update(leases).where(_OF, leases.c.epoch == bindparam("held")).values(owner=None, expires_at=0)


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self, conversation_id: str, owner: str) -> Lease | None:
        now = time.time()
        values = {"of": conversation_id, "now": now, "owner": owner, "expires_at": now + LEASE_SECONDS}
        rows = self._database.change(_TAKE, values)
        return Lease(conversation_id, rows[0].epoch) if rows else None

    def release(self, lease: Lease) -> None:
        self._database.change(_RELEASE, {"of": lease.conversation_id, "held": lease.epoch})

    def renew(self, owner: str, conversation_ids: Collection[str]) -> None:
        mine = update(leases).where(leases.c.owner == owner, leases.c.conversation_id.in_(conversation_ids))
        self._database.change(mine.values(expires_at=time.time() + LEASE_SECONDS))

    def unattended(self) -> list[str]:
        """Conversations with an unfinished turn that nobody is working on."""
        waiting = leases.c.conversation_id.in_(select(turns.c.conversation_id))
        query = select(leases.c.conversation_id).where(waiting, leases.c.expires_at < time.time())
        with self._database.read() as connection:
            return list(connection.scalars(query))
