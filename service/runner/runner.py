"""Stores what customers say, and sees that some thread on some instance answers it."""

import logging
import os
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from secrets import token_urlsafe

from sqlalchemy.exc import IntegrityError

from policy.assistant import CONFIRM, GoalCard
from service import logs, metrics
from service.background import repeat
from service.rate_limit import RateLimit
from service.runner import entries
from service.runner.answering import Answering
from service.runner.leased import LeasedConversation, Resources
from service.runner.line import Line
from service.store.leases import LEASE_SECONDS
from service.store.records import (
    Conversation,
    Entry,
    LeaseLostError,
    Snapshot,
    Source,
    UnknownConversationError,
)
from service.validation import RefusedError, checked_id, checked_text

SWEEP_SECONDS = 1.0
CORES = os.cpu_count() or 1
RUSH = 5  # turns under way at once
POSTPONE_SECONDS = 52.0  # a message is promised its `idle` within a minute

logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, resources: Resources) -> None:
        self._resources, self._settings = resources, resources.settings
        self._log, self._leases = resources.store.log, resources.store.leases
        self._owner = uuid.uuid4().hex
        self._rate = RateLimit(self._settings.max_messages_per_minute)
        self._line = Line(self._settings.max_browsing, lambda: max(CORES, resources.browsers.workers))
        # Threads are made as needed: one that waits for a browser must not hold up one that needs none.
        self._threads = ThreadPoolExecutor(self._settings.max_connections, "turn")
        self._leased_on: set[str] = set()
        self._got_up = threading.Condition()
        self._accepting = True
        self._stopped = threading.Event()

    def start(self) -> None:
        repeat("leases", self._renew, LEASE_SECONDS / 4, self._stopped)
        repeat("sweep", self._sweep, SWEEP_SECONDS, self._stopped)

    def drain(self, seconds: float) -> None:
        """Let running turns finish, for a while. What is left stays in the store for another instance."""
        self._accepting = False
        with self._got_up:
            self._got_up.wait_for(lambda: not self._leased_on, seconds)
        self._stopped.set()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def create(
        self,
        source: Source = "customer",
        goal: GoalCard | None = None,
        model: str | None = None,
        holder: str = "",
        snapshot: Snapshot | None = None,
        channel: str = "chat",
        key: str | None = None,
    ) -> tuple[Conversation, str]:
        """A new conversation, and the token that opens it."""
        key = key or token_urlsafe(32)
        conversation = self._log.create(
            key,
            source=source,
            channel=channel,
            assistant=self._settings.assistant,
            model=model or self._resources.assistants.source.live(),
            goal=goal,
            holder=holder,
            snapshot=snapshot,
        )
        metrics.CONVERSATIONS.labels(source).inc()
        self.wake(conversation.id)
        return conversation, key

    def join(self, channel: str, key: str) -> Conversation:
        """The conversation that a channel knows by an id of its own, begun if need be."""
        with suppress(IntegrityError):  # two requests began it at once
            return self._log.find(key, channel) or self.create(channel=channel, key=key)[0]
        return self.join(channel, key)

    def say(self, conversation_id: str, message_id: object, text: object, seen: int | None = None) -> None:
        """Store a customer's message once, or raise RefusedError. `seen` is the last event they had."""
        message_id = checked_id(message_id, "id")
        with self._log.edit(conversation_id) as edit:
            if edit.has_message(message_id):
                return
            text = checked_text(text, self._settings.max_message_length)
            self._check_limits(edit.conversation)
            # A "yes" is no answer to a summary that had not arrived, or that an operator has spoken over.
            unseen = 0 if seen is None else edit.replies_after(seen)
            overtaken = edit.conversation.operator_spoke_last and text != CONFIRM
            replies_seen = max(edit.conversation.replies_seen - max(unseen, overtaken), 0)
            edit.enqueue(edit.add_message(message_id, text), message_id, text, replies_seen)
        metrics.MESSAGES.inc()
        self.wake(conversation_id)

    def rate(self, conversation_id: str, stars: object) -> None:
        if type(stars) is not int or not 1 <= stars <= 5:
            raise RefusedError("malformed", "stars must be a whole number from 1 to 5.")
        with self._log.edit(conversation_id) as edit:
            if edit.conversation.rating != stars:
                self._check_limits(edit.conversation)
                edit.set(rating=stars)
                edit.append(Entry("rating", {"stars": stars}))

    def wake(self, conversation_id: str) -> None:
        if self._accepting:
            with suppress(RuntimeError):  # the threads have just been shut down
                self._threads.submit(self._work, conversation_id)

    @contextmanager
    def leased(self, conversation_id: str) -> Iterator[LeasedConversation | None]:
        """The conversation under a lease, or None while someone else has it."""
        lease = (
            None if conversation_id in self._leased_on else self._leases.take(conversation_id, self._owner)
        )
        if lease is None:
            yield None
            return
        with self._got_up:
            self._leased_on.add(conversation_id)
            if len(self._leased_on) >= RUSH:
                self._resources.assistants.surveyor.note_rush()
        try:
            with logs.about(conversation_id):
                yield LeasedConversation(self._resources, lease)
        finally:
            with self._got_up:
                self._leased_on.discard(conversation_id)
                self._got_up.notify_all()
            self._leases.release(lease)
        # Whoever stored a message meanwhile found the lease taken, and left the answer to us.
        if self._log.turns(conversation_id):
            self.wake(conversation_id)

    def _check_limits(self, conversation: Conversation) -> None:
        if conversation.messages >= (most := self._settings.max_messages):
            raise RefusedError("too_many", f"A chat holds up to {most} messages. Please start a new one.")
        if not self._rate.allows(conversation.id):
            most = self._settings.max_messages_per_minute
            raise RefusedError("too_fast", f"That's too fast: the limit is {most} messages a minute.")

    def _work(self, conversation_id: str) -> None:
        with logs.about(conversation_id):
            try:
                with self.leased(conversation_id) as leased:
                    if leased:
                        Answering(leased, self._line, self._stopped).run()
            except (LeaseLostError, UnknownConversationError):
                logger.info("the conversation was erased, or another instance has taken it on")
            except Exception:
                logger.exception("the turn is left for the next sweep")

    def _renew(self) -> None:
        with self._got_up:
            held = list(self._leased_on)
        if held:
            self._leases.renew(self._owner, held)

    def _sweep(self) -> None:
        for conversation_id in self._leases.unattended():
            self.wake(conversation_id)
        moment = time.time() - POSTPONE_SECONDS
        for conversation_id in self._log.awaited_since(moment):
            with self._log.edit(conversation_id) as edit:
                edit.postpone(
                    moment, entries.bot(entries.STILL_WORKING) if edit.conversation.bot_may_act else None
                )
