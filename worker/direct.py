"""Chromium in this process, without Celery or Redis: for evaluation and tests.

with chromium_for(site_url) as chromium, chromium.browser() as browser:
    page = browser.observe()
"""

import asyncio
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.async_api import Error, async_playwright

from worker.chromium import finding
from worker.chromium.instance import Chromium
from worker.chromium.tab import Tab
from worker.lesson import Found, Sent
from worker.loop import Loop, background_loop
from worker.page import Action, BrowserUnavailableError, Page, Permit
from worker.site import Site
from worker.site_rules import NO_RULES, SiteRules

_STEP_LIMIT_S = 60


class DirectBrowser:
    def __init__(self, loop: Loop, tab: Tab, site: Site) -> None:
        self._loop, self._tab, self._site = loop, tab, site

    def observe(self) -> Page:
        return self._run(self._tab.observe())

    def act(self, action: Action, permit: Permit | None = None) -> Page:
        return self._run(self._tab.act(action, permit))

    def open(self, url: str) -> Page:
        return self._run(self._tab.open(url))

    def rules(self) -> SiteRules:
        self._loop.run(self._site.refresh())
        return self._tab.rules

    def robots(self) -> str:
        return self._loop.run(self._site.robots())

    def sent(self) -> tuple[Sent, ...]:
        return self._tab.sent()

    def find(self, selector: Sequence[str], value: str = "") -> Found | None:
        return self._loop.run(self._tab.find(selector, value))

    def _run(self, step: Coroutine[Any, Any, Page]) -> Page:
        try:
            return self._loop.run(asyncio.wait_for(step, _STEP_LIMIT_S))
        except (Error, TimeoutError) as error:
            raise BrowserUnavailableError(str(error) or "the page took too long") from error


class DirectChromium:
    def __init__(self, loop: Loop, chromium: Chromium) -> None:
        self._loop, self._chromium = loop, chromium

    @contextmanager
    def browser(self, rules: SiteRules | None = None, lesson: bool = False) -> Iterator[DirectBrowser]:
        """A fresh context. In a `lesson` nothing is denied, so it really buys."""
        site = self._chromium.gate.site
        self._loop.run(site.refresh(at_once=True))
        tab = self._loop.run(self._chromium.new_tab())
        tab.visitor.given, tab.visitor.lesson = rules or NO_RULES, [] if lesson else None
        try:
            yield DirectBrowser(self._loop, tab, site)
        finally:
            self._loop.run(tab.close())


@contextmanager
def chromium_for(site_url: str, origins: Sequence[str] = (), rate: float = 0) -> Iterator[DirectChromium]:
    with background_loop() as loop, loop.within(async_playwright()) as playwright:
        chromium = loop.run(Chromium.launch(playwright, Site(site_url, origins, rate)))
        try:
            yield DirectChromium(loop, chromium)
        finally:
            loop.run(chromium.close())


def working_chromium() -> tuple[Path | None, str]:
    """The path and version of the Chromium that workers would use, or NoChromiumError."""
    with background_loop() as loop, loop.within(async_playwright()) as playwright:
        browser, path = loop.run(finding.launch(playwright))
        loop.run(browser.close())
        return path, browser.version
