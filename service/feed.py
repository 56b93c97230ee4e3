"""Sends each client its conversation's events from the log: in order, none twice, none left out."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from service.store.log import Log
from service.store.records import Event


@dataclass(eq=False)
class Follower:
    conversation_id: str
    after: int
    send: Callable[[Event], None]
    lock: threading.Lock = field(default_factory=threading.Lock)


class Feed:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._followers: dict[str, tuple[Follower, ...]] = {}
        self._lock = threading.Lock()

    def follow(self, conversation_id: str, after: int, send: Callable[[Event], None]) -> Follower:
        """Send the stored events after `after`, then the live ones."""
        follower = Follower(conversation_id, after, send)
        with self._lock:
            self._followers[conversation_id] = (*self._followers.get(conversation_id, ()), follower)
        try:
            self._catch_up(follower)
        except Exception:
            self.unfollow(follower)
            raise
        return follower

    def unfollow(self, follower: Follower) -> None:
        with self._lock:
            followers = self._followers.pop(follower.conversation_id, ())
            if others := tuple(other for other in followers if other is not follower):
                self._followers[follower.conversation_id] = others

    def deliver(self, conversation_id: str) -> None:
        with self._lock:
            followers = self._followers.get(conversation_id, ())
        for follower in followers:
            self._catch_up(follower)

    def deliver_all(self) -> None:
        for conversation_id in list(self._followers):
            self.deliver(conversation_id)

    def _catch_up(self, follower: Follower) -> None:
        with follower.lock:
            for event in self._log.customers_events(follower.conversation_id, follower.after):
                follower.send(event)
                follower.after = event.seq
