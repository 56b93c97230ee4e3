"""Crawls the site once for all models and instances.

What a crawl saw is kept in Redis until the next is due. A restarted instance or a newly loaded
model is shown those pages again, so that it is ready without waiting for a browser.
"""

import json
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import cast

from redis import Redis, RedisError

from policy.assistant import Assistant, Json
from service.settings import Settings
from worker.client import BrowserPool
from worker.page import Action, Browser, Page, Permit, page_from_json, page_to_json
from worker.site_rules import NO_RULES, SiteRules


class _UnrecordedError(Exception):
    """This crawl goes where the recorded one did not."""


class _Tape:
    """A Browser that records another, or with none, plays its recording back."""

    def __init__(self, pages: dict[str, Json], live: Browser | None = None) -> None:
        self.pages, self._live = pages, live
        self._at = ""

    def observe(self) -> Page:
        return self._page(f"observe {self._at}", lambda live: live.observe())

    def act(self, action: Action, permit: Permit | None = None) -> Page:
        return self._page(f"{action} {self._at}", lambda live: live.act(action, permit))

    def open(self, url: str) -> Page:
        return self._page(f"open {url}", lambda live: live.open(url))

    def rules(self) -> SiteRules:
        return self._live.rules() if self._live else NO_RULES

    def robots(self) -> str:
        return self._live.robots() if self._live else ""

    def _page(self, call: str, make: Callable[[Browser], Page]) -> Page:
        if self._live:
            page = make(self._live)
            self.pages[call] = page_to_json(page)
        elif call in self.pages:
            page = page_from_json(self.pages[call])
        else:
            raise _UnrecordedError(call)
        self._at = page.snapshot
        return page


class Surveyor:
    def __init__(self, settings: Settings, browsers: BrowserPool, redis: Redis) -> None:
        self._browsers, self._redis = browsers, redis
        self._key = f"usher:survey:1:{sha256(settings.site_url.encode()).hexdigest()[:16]}"
        self._kept_ms = int(settings.survey_seconds * 1000)

    def survey(self, assistant: Assistant) -> None:
        """Raises BrowserUnavailableError."""
        with suppress(RedisError, _UnrecordedError):
            if recording := cast(bytes | None, self._redis.get(self._key)):
                assistant.survey(_Tape(json.loads(zlib.decompress(recording))))
                return
        name = f"survey-{uuid.uuid4().hex}"
        tape = _Tape({}, self._browsers.browser(name, 0))
        try:
            assistant.survey(tape)
        finally:
            self._browsers.release(name)
        with suppress(RedisError):
            self._redis.set(self._key, zlib.compress(json.dumps(tape.pages).encode(), 1), px=self._kept_ms)
