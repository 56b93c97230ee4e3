"""One crawl for all models and instances. The instance with the lock reads, and Redis shares the result."""

import logging
import threading
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from typing import Protocol, cast, runtime_checkable

from redis import Redis, RedisError

from policy.checkout.account import Account
from policy.pages.crawl import crawl_in_stages
from policy.pages.programme import FORMAT_VERSION, Programme, ProgrammeError
from policy.pages.reading import Labeller
from service.settings import Settings
from service.store.profiles import Profiles, ProfileVersion
from worker.client import BrowserPool, RemoteBrowser
from worker.page import BrowserUnavailableError

LOCK_SECONDS = 10
RETRY_SECONDS = 30.0
OVERDUE_SECONDS = 3600.0  # a programme that could not be refreshed for so long claims nothing
REST_TO_CRAWL = 5  # a long crawl is followed by a rest at least this many times as long
CHAT_QUIET_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 5.0  # between two pages, in a rush

logger = logging.getLogger(__name__)


@runtime_checkable
class ProgrammeUser(Protocol):
    """An assistant that answers from the shared programme, and lends the crawl its reader."""

    programme: Programme

    @property
    def label(self) -> Labeller: ...

    def now(self) -> datetime: ...


@dataclass(frozen=True, slots=True)
class _Edition:
    programme: Programme = field(default_factory=Programme)
    at: float = 0.0  # when it was published
    due: float = 0.0  # when to crawl again
    profile: int = 0  # the version that it was read with
    is_outdated: bool = False


class _OvertakenError(Exception):
    """The listings or the profile changed during the crawl, or the service is stopping."""


class Surveyor:
    def __init__(
        self,
        settings: Settings,
        browsers: BrowserPool,
        redis: Redis,
        profiles: Profiles,
        stopped: threading.Event,
    ) -> None:
        self._settings, self._browsers, self._redis, self._stopped = settings, browsers, redis, stopped
        self.profiles = profiles
        self.profile: ProfileVersion = profiles.current()
        self.account: Account | None = None  # on the shop, where the profile signs in
        self.failure = ""  # why the last crawl could not read the site
        self._key = f"usher:programme:{FORMAT_VERSION}:{sha256(settings.site_url.encode()).hexdigest()[:16]}"
        self._lock = redis.lock(f"{self._key}:lock", LOCK_SECONDS, blocking=False, thread_local=False)
        self._edition, self._swapping = _Edition(), threading.Lock()
        self._crawling = False
        self._retry_at = self._chatted_at = self._rushed_at = 0.0

    @property
    def programme(self) -> Programme | None:
        """None until the site was first read. It claims nothing once it is known to be out of date."""
        edition = self._edition
        if edition.at and not edition.is_outdated and not self._is_current(edition):
            with self._swapping:
                if self._edition is edition:
                    self._edition = replace(
                        edition, programme=edition.programme.outdated(), due=0, is_outdated=True
                    )
        return self._edition.programme if edition.at else None

    @property
    def read_at(self) -> float:
        return self._edition.at

    def note_chat(self) -> None:
        self._chatted_at = time.monotonic()

    def note_rush(self) -> None:
        self._rushed_at = time.monotonic()

    def ask_again(self) -> None:
        """Have this instance crawl now."""
        with self._swapping:
            self._edition, self._retry_at = replace(self._edition, due=0), 0.0

    def sync(self) -> None:
        """Take up a newer profile, and what another instance has read. Call it every second or so."""
        self.profile = self.profiles.current()
        self.account = self.profiles.account.get() if self.profile.profile.checkout.sign_in else None
        with suppress(RedisError, ProgrammeError):
            if self._crawling:
                self._lock.reacquire()
            elif float(cast(bytes | None, self._redis.hget(self._key, "at")) or 0) > self._edition.at:
                stored = cast(dict[bytes, bytes], self._redis.hgetall(self._key))
                programme = Programme.from_json(zlib.decompress(stored[b"programme"]))
                at, due, profile = float(stored[b"at"]), float(stored[b"due"]), int(stored[b"profile"])
                with self._swapping:
                    self._edition = _Edition(programme, at, due, profile)

    def crawl_if_due(self, reader: ProgrammeUser) -> None:
        if not self._is_due():
            return
        with suppress(RedisError), self._turn() as ours:
            if ours:
                try:
                    self._crawl(reader)
                    self.failure = ""
                except _OvertakenError:
                    pass
                except BrowserUnavailableError as error:
                    self._failed(str(error))
                except Exception as error:
                    self._failed(f"the crawl failed: {error!r}", at_once=False)
                    raise

    @contextmanager
    def browser(self) -> Iterator[RemoteBrowser]:
        """One of its own, with the profile's rules."""
        name = f"survey-{uuid.uuid4().hex}"
        try:
            yield self._browsers.browser(name, 0, rules=self.profile.profile.rules)
        finally:
            self._browsers.release(name)

    def _is_due(self) -> bool:
        is_read = self.programme is not None and time.time() < self._edition.due
        return not is_read and time.monotonic() >= self._retry_at

    @contextmanager
    def _turn(self) -> Iterator[bool]:
        if not self._lock.acquire():
            yield False
            return
        try:
            self.sync()  # another instance may just have finished
            self._crawling = True
            yield self._is_due()
        finally:
            self._crawling = False
            self._lock.release()

    def _crawl(self, reader: ProgrammeUser) -> None:
        profile, version = self.profile, self._browsers.published_rules().listings_version
        began = last_page = time.monotonic()

        def between_pages() -> None:
            nonlocal last_page
            self._give_way(time.monotonic() - last_page)
            last_page = time.monotonic()
            changed = version != self._browsers.published_rules().listings_version
            if changed or profile.version != self.profile.version or self._stopped.is_set():
                raise _OvertakenError

        with self.browser() as browser:
            examples, budget = profile.profile.labels_by_slot, self._settings.crawl_pages
            is_whole = self._edition.programme.finished  # then it is served until the new one is
            for programme in crawl_in_stages(
                browser,
                reader.label,
                self._settings.now(),
                budget,
                examples,
                between_pages,
                early=not is_whole,
            ):
                rest = max(self._settings.survey_seconds, REST_TO_CRAWL * (time.monotonic() - began))
                if not programme.showings:
                    rest = min(rest, RETRY_SECONDS * 2)
                self._publish(
                    _Edition(
                        programme.with_checkout(profile.profile.checkout),
                        time.time(),
                        time.time() + rest * programme.finished,
                        profile.version,
                    )
                )
        figures = {
            "pages": programme.pages,
            "showings": len(programme.showings),
            "problems": programme.problems,
        }
        logger.log(
            logging.WARNING if programme.problems else logging.INFO,
            programme.summary,
            extra={"fields": figures},
        )

    def _give_way(self, page_seconds: float) -> None:
        """Chats get at least half of the time, and in a rush nearly all of it."""
        began = time.monotonic()
        if began - self._chatted_at < CHAT_QUIET_SECONDS:
            self._stopped.wait(min(page_seconds, 1))
        while time.monotonic() < min(self._rushed_at, began) + LONGEST_PAUSE_SECONDS:
            if self._stopped.wait(0.1):
                return

    def _publish(self, edition: _Edition) -> None:
        with self._swapping:
            self._edition = edition
        with suppress(RedisError), self._redis.pipeline() as together:
            together.hset(
                self._key, mapping={"at": edition.at, "due": edition.due, "profile": edition.profile}
            )
            together.hset(self._key, mapping={"programme": zlib.compress(edition.programme.to_json(), 1)})
            together.expire(self._key, int(self._expiry(edition) - edition.at))
            together.execute()

    def _failed(self, cause: str, at_once: bool = True) -> None:
        if cause != self.failure:
            logger.warning("the site could not be read: %s", cause)
        self.failure = cause
        # With nothing to serve, or with no worker yet, every second counts.
        is_urgent = at_once and not self._edition.programme.finished
        self._retry_at = time.monotonic() + (
            1 if is_urgent else min(RETRY_SECONDS, self._settings.survey_seconds)
        )

    def _is_current(self, edition: _Edition) -> bool:
        version = self._browsers.published_rules().listings_version
        is_same = (
            version == edition.programme.rules.listings_version and edition.profile >= self.profile.version
        )
        return is_same and time.time() < self._expiry(edition)

    @staticmethod
    def _expiry(edition: _Edition) -> float:
        return max(edition.at, edition.due) + OVERDUE_SECONDS
