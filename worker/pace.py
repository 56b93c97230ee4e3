"""Keeps requests to a site within its rate, and holds them back while the site asks for that."""

import asyncio
import datetime as dt
import time
from contextlib import suppress

from redis import RedisError
from redis.asyncio import Redis
from werkzeug.http import parse_date

DEFAULT_RATE = 10.0  # requests a second
_UNLIMITED = 1000  # from here on, counting would cost more than it spares
_BURST_S = 3  # this many seconds' worth may go at once
_LONGEST_WAIT_S = 10  # a step that would wait longer fails, to be tried again
_LONGEST_HOLD_S = 600
_LONGEST_BACK_OFF_S = 60
# `Pace._reserve`, on Redis's clock. The key holds when the bucket is full again.
_RESERVE = """
local clock = redis.call('time')
local now = clock[1] + clock[2] / 1e6
local interval, burst = tonumber(ARGV[1]), tonumber(ARGV[2])
local hold, longest = tonumber(ARGV[3]), tonumber(ARGV[4])
local full = math.max(tonumber(redis.call('get', KEYS[1]) or 0), now, hold > 0 and now + hold + burst or 0)
local wait = full - burst - now
if wait <= longest then full = full + interval end
redis.call('set', KEYS[1], string.format('%.6f', full), 'px', math.ceil((full - now) * 1000) + 1)
return tostring(wait)
"""


class TooSoonError(Exception):
    pass


class Pace:
    """With Redis, every worker on this origin shares one allowance. `rate` outranks the site's own."""

    def __init__(self, origin: str, rate: float = 0, redis: Redis | None = None) -> None:
        self._key, self._rate = f"usher:pace:{origin}", rate
        self._shared = redis.register_script(_RESERVE) if redis else None
        self._full_at = self._held_until = self._back_off_s = 0.0
        self._telling: asyncio.Task[float] | None = None

    @property
    def held(self) -> bool:
        return time.monotonic() < self._held_until

    async def wait(self, allowance: float = 0) -> None:
        rate = self._rate or allowance or DEFAULT_RATE
        if rate >= _UNLIMITED and not self.held:
            return
        if (seconds := await self._reserve(1 / rate)) > _LONGEST_WAIT_S:
            raise TooSoonError(f"the site can take no more requests for {seconds:.0f} s")
        if seconds > 0:
            await asyncio.sleep(seconds)

    def refused(self, status: int, retry_after: str) -> None:
        """After a 429 or a 503. Where a 429 names no time, each soon after another doubles the pause."""
        now, seconds = time.monotonic(), _seconds_in(retry_after)
        if seconds is None and status == 429 and not self.held:
            soon_after = now < self._held_until + 2 * self._back_off_s
            seconds = self._back_off_s = min(2 * self._back_off_s, _LONGEST_BACK_OFF_S) if soon_after else 1
        if seconds is not None:
            self._held_until = max(self._held_until, now + min(seconds, _LONGEST_HOLD_S))
            self._telling = asyncio.create_task(self._reserve(0))

    async def _reserve(self, interval: float) -> float:
        """How long until the next request may go. It takes that place, unless the wait is too long."""
        now = time.monotonic()
        hold = max(0, self._held_until - now)
        if self._shared:
            with suppress(RedisError):  # then this worker counts alone
                return float(await self._shared([self._key], [interval, _BURST_S, hold, _LONGEST_WAIT_S]))
        self._full_at = max(self._full_at, now, now + hold + _BURST_S if hold else 0)
        wait = self._full_at - _BURST_S - now
        self._full_at += interval if wait <= _LONGEST_WAIT_S else 0
        return wait


def _seconds_in(retry_after: str) -> float | None:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    moment = parse_date(retry_after)
    return (moment - dt.datetime.now(dt.UTC)).total_seconds() if moment else None
