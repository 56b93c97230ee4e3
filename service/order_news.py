"""Tells a customer, once, when staff move, remove or cancel their order on Usher's own site."""

import logging
import time
from contextlib import suppress
from datetime import date, timedelta
from datetime import time as clock
from typing import Any, Literal

import urllib3
from pydantic import BaseModel, ValidationError
from sqlalchemy import delete, insert, select, tuple_, update

from policy.assistant import Json
from service.settings import Settings
from service.store import Store
from service.store.log import Edit
from service.store.records import Entry, UnknownConversationError
from service.store.schema import turns, watched_orders

ROUND_SECONDS = 5.0
ORDERS_A_ROUND = 10
RECHECK_SECONDS = 30.0
NEWS = {
    "moved": "Your order {code} has been moved: {movie} is now at {place} on {when}. The code still holds.",
    "removed": "Sorry, {movie} on {when} is no longer showing. Please ask the cinema about order {code}.",
    "cancelled": "Your order {code}, for {movie} on {when}, has been cancelled.",
}

logger = logging.getLogger(__name__)


class _Order(BaseModel):
    """Not its contact details, which are never logged."""

    movie: str
    theatre: str
    date: date
    time: clock
    format: str
    screen: str = ""
    seats: list[str] = []

    def public(self) -> Json:
        return self.model_dump(mode="json") | {"time": f"{self.time:%H:%M}"}


class _Status(BaseModel):
    state: Literal["booked", "moved", "removed", "cancelled"]
    order: _Order


def note_orders(edit: Edit, acts: tuple[Json, ...]) -> None:
    """Watch the orders that a reply reports as booked, and no longer those that it reports as cancelled."""
    for act in acts:
        if act["act"] in ("booked", "order_cancelled") and "date" in (order := act.get("order", {})):
            key = {"conversation_id": edit.conversation.id, "code": order["code"]}
            edit.connection.execute(delete(watched_orders).filter_by(**key))
            if act["act"] == "booked" and act.get("url"):
                row = {"url": act["url"], "told": _gist("booked", order), "checked_at": time.time()}
                edit.connection.execute(insert(watched_orders), key | row)


def _gist(state: str, order: Json) -> Json:
    return {"state": state} | {
        name: order.get(name) for name in ("theatre", "date", "time", "format", "screen", "seats")
    }


class OrderNews:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._http = urllib3.PoolManager(retries=False, timeout=5, headers={"Accept": "application/json"})

    def check(self) -> None:
        """Ask about the few orders that have gone longest unasked."""
        now, stored = time.time(), watched_orders.c
        due = select(watched_orders).where(stored.checked_at < now - RECHECK_SECONDS)
        with self._store.database.read() as connection:
            rows = connection.execute(due.order_by(stored.checked_at).limit(ORDERS_A_ROUND)).all()
        if not rows:
            return
        keys = tuple_(stored.conversation_id, stored.code).in_([row[:2] for row in rows])
        with self._store.database.write() as connection:
            connection.execute(update(watched_orders).where(keys).values(checked_at=now))
        for row in rows:
            # The day before still counts, as the theatre's zone may lie behind ours.
            is_over = date.fromisoformat(row.told["date"]) < self._settings.now().date() - timedelta(days=1)
            with suppress(UnknownConversationError):
                if is_over:
                    self._forget(row)
                elif status := self._status(row.url):
                    self._tell(row, status)

    def _forget(self, row: Any) -> None:
        with self._store.database.write() as connection:
            connection.execute(delete(watched_orders).filter_by(**_key(row)))

    def _status(self, url: str) -> _Status | None:
        try:
            return _Status.model_validate_json(self._http.request("GET", url, redirect=False).data)
        except (urllib3.exceptions.HTTPError, ValidationError) as error:
            logger.warning("the site gave no state for an order: %s", type(error).__name__)  # not its address
            return None

    def _tell(self, row: Any, status: _Status) -> None:
        order, state = status.order, "moved" if status.state == "booked" else status.state  # moved back
        gist, shown = _gist(status.state, order.public()), {"code": row.code, **order.public()}
        if gist == row.told or status.state == row.told["state"] == "booked":
            return
        when = f"{order.date:%A, %B} {order.date.day} at {order.time:%-I:%M} {f'{order.time:%p}'.lower()}"
        within = ", ".join(filter(None, (order.screen, " ".join(order.seats))))
        place = f"{order.theatre} ({within})" if within else order.theatre
        with self._store.log.edit(row.conversation_id) as edit:
            told = edit.connection.scalar(select(watched_orders.c.told).filter_by(**_key(row)))
            # A turn under way may be the customer's own cancellation, which its reply will report.
            busy = edit.connection.scalar(select(turns.c.id).filter_by(conversation_id=row.conversation_id))
            if busy or told != row.told:
                return
            change = (
                delete(watched_orders) if state == "cancelled" else update(watched_orders).values(told=gist)
            )
            edit.connection.execute(change.filter_by(**_key(row)))
            text = NEWS[state].format(**shown, place=place, when=when)
            edit.append(Entry("notice", {"kind": f"order_{state}", "text": text, "order": shown}))
            edit.set(operator_spoke_last=True)  # an "ok" to this is no consent to a summary above it


def _key(row: Any) -> Json:
    return {"conversation_id": row.conversation_id, "code": row.code}
