"""Tells listeners which conversations have changed, on this instance or another.

Redis makes the news quick and the store makes it certain: a lost publish is found by the next poll.
Listeners get only an id and read the log themselves, so they may be told twice without harm.
"""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from redis import Redis, RedisError

from service.background import Mailbox, repeat
from service.store.log import Log

CHANNEL = "usher:changes"
POLL_SECONDS = 1.0
LOOK_BACK_SECONDS = 10.0  # covers slow commits, and clocks that differ between instances


class Changes:
    def __init__(self, log: Log, redis: Redis, stopped: threading.Event) -> None:
        self._log, self._redis, self._stopped = log, redis, stopped
        self._sender = uuid.uuid4().hex
        self._listeners: list[Mailbox[str]] = []
        self._outbox = Mailbox("publish", self._publish, stopped)
        self._polled: dict[str, float] = {}
        self._polled_at = time.time()
        self._is_listening, self._alone_until = False, 0.0
        log.on_change = self.announce

    def start(self) -> None:
        repeat("changes-listen", self._listen, POLL_SECONDS, self._stopped)
        repeat("changes-poll", self._poll, POLL_SECONDS, self._stopped)

    def subscribe(self, listener: Callable[[str], None]) -> None:
        """Each listener has a thread of its own, so a slow one holds up no other."""
        self._listeners.append(Mailbox("changes", listener, self._stopped))

    def announce(self, conversation_id: str) -> None:
        self._tell(conversation_id)
        if time.monotonic() > self._alone_until:
            self._outbox.put(conversation_id)

    def _tell(self, conversation_id: str) -> None:
        for listener in self._listeners:
            listener.put(conversation_id)

    def _publish(self, conversation_id: str) -> None:
        with suppress(RedisError):
            if self._redis.publish(CHANNEL, f"{self._sender} {conversation_id}") == 1 and self._is_listening:
                self._alone_until = time.monotonic() + POLL_SECONDS  # a newcomer polls meanwhile

    def _listen(self) -> None:
        with suppress(RedisError), self._redis.pubsub(ignore_subscribe_messages=True) as subscription:
            subscription.subscribe(CHANNEL)
            self._is_listening = True
            while not self._stopped.is_set():
                if message := subscription.get_message(timeout=POLL_SECONDS):
                    sender, _, conversation_id = message["data"].decode().partition(" ")
                    if sender != self._sender:
                        self._tell(conversation_id)
        self._is_listening = False

    def _poll(self) -> None:
        now = time.time()
        recent = self._log.changed_since(self._polled_at - LOOK_BACK_SECONDS)
        for conversation_id, updated_at in recent.items():
            if self._polled.get(conversation_id) != updated_at:
                self._tell(conversation_id)
        self._polled, self._polled_at = recent, now
