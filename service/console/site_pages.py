"""Pages of the site for operators to look at. Each is kept a while, so its picture and its form agree."""

import json
import zlib
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import cast

from redis import Redis, RedisError

from service.console.errors import ConsoleError
from service.survey import Surveyor
from worker.page import BrowserUnavailableError, Page, page_from_json, page_to_json

KEPT_SECONDS = 900


@dataclass(frozen=True, slots=True)
class SitePage:
    page: Page
    scene: str  # a worker draws it


class SitePages:
    def __init__(self, surveyor: Surveyor, redis: Redis, home: str) -> None:
        self._surveyor, self._redis, self._home = surveyor, redis, home

    def get(self, url: str) -> SitePage:
        """Only a page that the crawl has opened, or for no address the home page: a GET may buy."""
        with suppress(RedisError):
            if kept := cast(bytes | None, self._redis.get(self._key(url))):
                page, scene = json.loads(zlib.decompress(kept))
                return SitePage(page_from_json(page), scene)
        programme = self._surveyor.programme
        if url and not (programme and any(source.url == url for source in programme.sources)):
            raise ConsoleError("That is not one of the pages that Usher read.")
        try:
            with self._surveyor.browser() as browser:
                found = SitePage(browser.open(url) if url else browser.observe(), browser.scene)
        except BrowserUnavailableError as error:
            raise ConsoleError(f"The page could not be loaded: {error}") from error
        with suppress(RedisError):
            packed = zlib.compress(json.dumps([page_to_json(found.page), found.scene]).encode(), 1)
            self._redis.set(self._key(url), packed, ex=KEPT_SECONDS)
        return found

    def forget(self, url: str) -> None:
        with suppress(RedisError):
            self._redis.delete(self._key(url))

    def _key(self, url: str) -> str:
        return f"usher:site-page:1:{sha256(f'{self._home} {url}'.encode()).hexdigest()[:32]}"
