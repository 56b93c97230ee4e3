"""Purchases, from consent to outcome."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, bindparam, insert, select, update

from policy.assistant import Attempt, Json, Outcome
from service.store.database import Database
from service.store.log import Edit, Log
from service.store.records import Lease, LeaseLostError
from service.store.schema import leases, purchases

_EPOCH = select(leases.c.epoch).where(leases.c.conversation_id == bindparam("of")).with_for_update()
_ATTEMPT = select(purchases.c.outcome, purchases.c.checkout, purchases.c.code).where(
    purchases.c.conversation_id == bindparam("of"), purchases.c.key == bindparam("key")
)


class SqlLedger:
    """The `Ledger` of one conversation, for whoever has its lease.

    `heard_seq` is the message that the dialogue is answering, and `operator` who is acting, if
    not the bot.
    """

    def __init__(
        self, database: Database, log: Log, lease: Lease, heard_seq: int, operator: str = ""
    ) -> None:
        self._database, self._log, self._lease = database, log, lease
        self._heard_seq, self._operator = heard_seq, operator
        self._mine = purchases.c.conversation_id == lease.conversation_id

    def consent(self, key: str, order: Json) -> None:
        with self._locked() as edit:
            given = {"summary": order, "consent_seq": self._heard_seq, "updated_at": time.time()}
            outcome = edit.connection.scalar(select(purchases.c.outcome).where(self._of(key)))
            if outcome is None:
                row = {"conversation_id": self._lease.conversation_id, "key": key, "outcome": "confirmed"}
                edit.connection.execute(insert(purchases), row | given)
            elif outcome == "confirmed":  # the consent has outlasted a later message, such as "thanks"
                edit.connection.execute(update(purchases).where(self._of(key)).values(given))

    def submit(self, key: str, checkout: Json) -> bool:
        with self._locked() as edit:
            if edit.conversation.holder != self._operator:
                return False
            claim = update(purchases).where(
                self._of(key),
                purchases.c.outcome == "confirmed",
                purchases.c.consent_seq == edit.conversation.last_message_seq,
            )
            values = {"outcome": "submitting", "checkout": checkout, "updated_at": time.time()}
            return bool(edit.connection.execute(claim.values(values)).rowcount)

    def settle(self, key: str, outcome: Outcome, code: str = "") -> None:
        values = {"outcome": outcome, "code": code, "updated_at": time.time()}
        with self._locked() as edit:
            edit.connection.execute(update(purchases).where(self._of(key)).values(values))

    def lookup(self, key: str) -> Attempt | None:
        with self._database.read() as connection:
            row = connection.execute(_ATTEMPT, {"of": self._lease.conversation_id, "key": key}).first()
        return Attempt(row.outcome, row.checkout, row.code or "") if row else None

    def went_out(self, unsettled: bool = False) -> bool:
        """Whether the message being answered has led to a purchase or a cancellation, or may have."""
        settled: tuple[Outcome, ...] = () if unsettled else ("booked", "unknown", "cancelling")
        return self._has_come_to(("submitting", *settled))

    def is_cancelling(self) -> bool:
        return self._has_come_to(("cancelling",))

    def _has_come_to(self, outcomes: tuple[Outcome, ...]) -> bool:
        query = select(purchases.c.key).where(
            self._mine, purchases.c.consent_seq == self._heard_seq, purchases.c.outcome.in_(outcomes)
        )
        with self._database.read() as connection:
            return connection.scalar(query) is not None

    def _of(self, key: str) -> ColumnElement[bool]:
        return self._mine & (purchases.c.key == key)

    @contextmanager
    def _locked(self) -> Iterator[Edit]:
        """Storing a message takes the same lock, so it comes wholly before or wholly after."""
        with self._log.edit(self._lease.conversation_id) as edit:
            if edit.connection.scalar(_EPOCH, {"of": self._lease.conversation_id}) != self._lease.epoch:
                raise LeaseLostError(self._lease.conversation_id)
            yield edit
