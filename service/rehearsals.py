"""Repeats the rehearsal of a taught checkout, so that a redesign is found before a customer meets it."""

import logging
import time
from contextlib import suppress
from hashlib import sha256
from typing import Protocol, runtime_checkable

from redis import Redis, RedisError

from policy.assistant import Choice
from policy.cinema.conversation import Conversation
from policy.teaching.site.rehearsal import Rehearser, fault_in
from service.assistants import Assistants
from service.settings import Settings
from service.survey import ProgrammeUser
from worker.page import BrowserUnavailableError

RETRY_SECONDS = 600  # while customers get links
AUTHOR = "Usher"

logger = logging.getLogger(__name__)


@runtime_checkable
class Seller(ProgrammeUser, Protocol):
    def choose(self, conversation: Conversation) -> Choice: ...


class Rehearsals:
    """One instance rehearses. The verdict is part of the profile, so all of them follow it."""

    def __init__(self, settings: Settings, assistants: Assistants, redis: Redis) -> None:
        self._settings, self._assistants, self._redis = settings, assistants, redis
        self._surveyor = assistants.surveyor
        self._key = f"usher:rehearsed:{sha256(settings.site_url.encode()).hexdigest()[:16]}"

    def ask(self) -> None:
        """Have one run as soon as the site has been read."""
        self._redis.set(f"{self._key}:asked", 1, ex=RETRY_SECONDS)

    def run_if_due(self) -> None:
        current, seller, programme = self._surveyor.profile, self._assistants.reader, self._surveyor.programme
        checkout = current.profile.checkout
        is_read = programme and programme.finished and programme.directory.checkout == checkout
        if not (checkout.steps and isinstance(seller, Seller) and programme and is_read):
            return
        rehearser = Rehearser(
            programme,
            seller.label,
            seller.choose,
            self._surveyor.browser,
            seller.now(),
            self._surveyor.account,
        )
        # A site or a worker that is down says nothing about the checkout.
        with suppress(RedisError, BrowserUnavailableError):
            if not self._take_turn(current.version, current.created_at, bool(checkout.fault)):
                return
            done = rehearser.rehearse()
            if done and fault_in(done) and not checkout.fault:  # once may be chance
                done = rehearser.rehearse()
            if done or checkout.fault:
                self._note(current.version, checkout.fault, fault_in(done))

    def _take_turn(self, version: int, since: float, is_failing: bool) -> bool:
        seconds = min(self._settings.rehearsal_seconds, RETRY_SECONDS if is_failing else float("inf"))
        if self._redis.delete(f"{self._key}:asked"):
            return True
        is_due = time.time() > since + seconds
        return is_due and bool(self._redis.set(f"{self._key}:{version}", 1, px=int(seconds * 1000), nx=True))

    def _note(self, version: int, before: str, fault: str) -> None:
        if fault:
            logger.error("the rehearsal failed, so customers get links: %s", fault)
        # Another showing with the same fault is no new version.
        is_new = fault.rpartition(" of the checkout")[2] != before.rpartition(" of the checkout")[2]
        if is_new and self._surveyor.profiles.current().version == version:
            note = "Failed a rehearsal" if fault else "Passed a rehearsal"
            self._surveyor.profiles.change(lambda profile: profile.rehearsed(fault), AUTHOR, note)
