"""What a worker does between steps: beat, watch the site, and tidy its tabs."""

import asyncio
import gc
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from hashlib import blake2b

from playwright.async_api import Error, async_playwright
from redis import RedisError
from redis.asyncio import Redis

from worker import broker, messages
from worker.chromium.screenshots import Screenshots
from worker.messages import Beat
from worker.settings import WorkerSettings
from worker.site import Site
from worker.steps import Steps
from worker.tabs import Tabs

logger = logging.getLogger(__name__)

_FROZEN_AFTER_S = 8
_DRAIN_LIMIT_S = 10
_RULES_KEPT_S = 60


class _Upkeep:
    def __init__(self, name: str, settings: WorkerSettings, redis: Redis, tabs: Tabs) -> None:
        self._name, self._settings, self._redis, self._tabs = name, settings, redis, tabs

    async def beat(self) -> None:
        site = self._tabs.site
        rules = site.rules.dumps()
        beat = Beat(
            worker=self._name,
            capacity=self._settings.max_contexts,
            tabs=len(self._tabs.slots),
            site_up=site.up,
            rules=blake2b(rules.encode(), digest_size=8).hexdigest(),
        )
        with suppress(RedisError):
            commands = self._redis.pipeline(transaction=False)
            commands.set(messages.rules_key(beat.rules), rules, ex=_RULES_KEPT_S)
            commands.set(
                messages.beat_key(self._name), beat.model_dump_json(), px=int(messages.BEAT_LASTS_S * 1000)
            )
            commands.sadd(messages.WORKERS_KEY, self._name)
            await commands.execute()

    async def watch_browser(self) -> None:
        await asyncio.wait_for((await self._tabs.chromium()).ping(), _FROZEN_AFTER_S)
        if self._settings.heartbeat_file:
            self._settings.heartbeat_file.touch()


async def _repeat(chore: Callable[[], Awaitable[None]], pause_s: float) -> None:
    try:
        while True:
            with suppress(Error):  # the next round starts another
                await chore()
            await asyncio.sleep(pause_s)
    except Exception:
        # Chromium is frozen or will not start, or Playwright is gone. A supervisor starts us afresh.
        logger.critical("the worker cannot go on", exc_info=True)
        os._exit(1)


@asynccontextmanager
async def serving(name: str, settings: WorkerSettings) -> AsyncIterator[Steps]:
    """On the way out, steps under way are finished before the beat stops."""
    redis = Redis.from_url(broker.checked_url(settings.redis_url), **broker.OPTIONS)
    async with async_playwright() as playwright, redis:
        site = Site(settings.site_url, settings.site_origins, settings.site_rate, redis)
        tabs = Tabs(playwright, settings, site)
        await asyncio.gather(tabs.chromium(), site.refresh())
        upkeep = _Upkeep(name, settings, redis, tabs)
        chores = [
            (upkeep.beat, messages.BEAT_EVERY_S),
            (site.refresh, 0.5),
            (upkeep.watch_browser, 1),
            (tabs.tidy, 0.2),
        ]
        tasks = [asyncio.create_task(_repeat(*chore)) for chore in chores]
        gc.freeze()  # or each full collection walks all that was imported
        gc.set_threshold(5_000, 20, 20)
        screenshots = Screenshots(playwright, site, settings.recycle_after)
        yield Steps(name, redis, tabs, screenshots)
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_LIMIT_S):
                while tabs.busy:
                    await asyncio.sleep(0.05)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        with suppress(RedisError):
            await redis.delete(messages.beat_key(name), messages.queue_name(name))
        await asyncio.gather(tabs.close(), screenshots.close())
