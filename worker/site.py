"""The site as a worker knows it between steps: whether it answers, and the rules that it publishes."""

import time
from collections.abc import Sequence
from contextlib import suppress

from redis.asyncio import Redis

from worker import http
from worker.addresses import origin_of, resolve
from worker.http import Answer, NoAnswerError
from worker.loop import background_loop
from worker.pace import Pace
from worker.site_rules import MAX_BYTES, NO_RULES, WELL_KNOWN, SiteRules, published_rules

_LIMIT_S = 5
_FRESH_S = 1.5  # for a site that publishes rules, and so expects to be asked
_FRESH_UNINVITED_S = 15
_FRESH_DOWN_S = 1
_ROBOTS_FRESH_S = 600
_NOT_IMPLEMENTED = 501


class Site:
    def __init__(
        self, home: str, origins: Sequence[str] = (), rate: float = 0, redis: Redis | None = None
    ) -> None:
        """`origins` are those that an operator named, which may be private. `rate` and `redis` are Pace's."""
        if not origin_of(home):
            raise ValueError(f"{home!r} is not a web address such as https://cinema.example")
        self.home = home
        self.named = self.rules = SiteRules(tuple(origins))  # `rules` has the published ones too
        self.pace = Pace(origin_of(home), rate, redis)
        self._published = NO_RULES
        self.up = False
        self._robots = ""
        self._fresh_until = self._robots_until = 0.0

    async def refresh(self, at_once: bool = False) -> None:
        """While the site fails, its last rules stand."""
        if (time.monotonic() < self._fresh_until or self.pace.held) and not at_once:
            return
        if at_once:
            self._robots_until = 0
        answer = await self._ask("GET", resolve(self.home, WELL_KNOWN))
        if answer.status not in (200, 429):  # one stray error must not pass for a site without rules
            answer = await self._ask("GET", resolve(self.home, WELL_KNOWN))
        if answered := 0 < answer.status < 500 and answer.status != 429:
            said = published_rules(answer.body) if answer.status == 200 else NO_RULES
            self._published = said if said != NO_RULES else self._published.denials()
            self.rules = self.named.joined(self._published)
        if answered and self._published != NO_RULES:
            self.up = True
        else:
            status = (await self._ask("HEAD", self.home)).status
            self.up = 0 < status < 500 or status == _NOT_IMPLEMENTED
        fresh_s = _FRESH_S if self._published != NO_RULES or not answered else _FRESH_UNINVITED_S
        self._fresh_until = time.monotonic() + (fresh_s if self.up else _FRESH_DOWN_S)

    async def robots(self) -> str:
        if time.monotonic() >= self._robots_until:
            url = resolve(self.home, "/robots.txt")
            answer = await self._ask("GET", url)
            moved = resolve(url, answer.header("location"))
            if 300 <= answer.status < 400 and origin_of(moved) == origin_of(url):
                answer = await self._ask("GET", moved)
            if 0 < answer.status < 500 and answer.status != 429:
                self._robots = answer.body.decode("utf-8-sig", "replace") if answer.status == 200 else ""
                self._robots_until = time.monotonic() + _ROBOTS_FRESH_S
        return self._robots

    async def _ask(self, method: str, url: str) -> Answer:
        with suppress(NoAnswerError):
            return await http.send(
                method, url, may_be_private=True, limit_s=_LIMIT_S, max_bytes=4 * MAX_BYTES
            )
        return Answer(0)


def site_answers(url: str) -> bool:
    site = Site(url)
    with background_loop() as loop:
        loop.run(site.refresh())
    return site.up
