"""Knows when a tab's navigations and requests are over. scripts/waiting.js knows the same of its scripts."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Page, Request

_START_LIMIT_S = 2  # for a requested navigation to begin; a `mailto:` one never does
_LOAD_LIMIT_S = 6  # for a document's frames and other parts
_FOR_SCRIPTS = ("xhr", "fetch", "script")


class Activity:
    def __init__(self, page: Page, session: CDPSession, top: str) -> None:
        self._top = top
        self.events = 0  # a reading stands only if this did not move while it was taken
        self.arrivals = 0  # of new documents in the top frame
        self.answered = False  # scripts were sent something in this step
        self.gone: asyncio.Future[None] = asyncio.Future()  # done when the tab has crashed or closed
        self._loading: dict[str, float] = {}  # by frame: until when it is waited for
        self._requests: set[Request] = set()  # this step's
        self._changed = asyncio.Event()
        page.on("request", self._asked)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("crash", self._lose)
        page.on("close", self._lose)
        # Playwright does not tell of a navigation that a click has asked for but that has not yet begun.
        session.on("Page.frameRequestedNavigation", lambda event: self._expect(event, _START_LIMIT_S))
        session.on("Page.frameStartedLoading", self._started)
        session.on("Page.frameStartedNavigating", self._started)
        session.on("Page.frameNavigated", self._arrived)
        session.on("Page.frameStoppedLoading", self._stopped)
        session.on("Page.frameDetached", self._stopped)

    @property
    def lost(self) -> bool:
        return self.gone.done()

    @property
    def navigating(self) -> bool:
        return bool(self._loading)

    def begin_step(self) -> None:
        self._requests.clear()
        self.answered = False

    async def at_rest(self, deadline: float) -> None:
        """Requests are waited for until the deadline, and a page's own document for as long as it takes."""
        while not self.lost:
            until = max((*self._loading.values(), deadline if self._requests else 0))
            if (left := until - time.monotonic()) <= 0:
                self._loading.clear()
                return
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), min(left, _LOAD_LIMIT_S))

    def _asked(self, request: Request) -> None:
        if request.resource_type in _FOR_SCRIPTS:
            self._requests.add(request)
            self.events += 1

    def _ended(self, request: Request) -> None:
        if request in self._requests:
            self._requests.remove(request)
            self.answered |= request.resource_type != "script" or self._top not in self._loading
            self._changed.set()

    def _expect(self, event: dict[str, Any], seconds: float) -> None:
        self._loading[event["frameId"]] = time.monotonic() + seconds
        self.events += 1
        self._changed.set()

    def _started(self, event: dict[str, Any]) -> None:
        self._expect(event, float("inf") if event["frameId"] == self._top else _LOAD_LIMIT_S)

    def _arrived(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self._top:
            self.arrivals += 1
            self._requests.clear()
            self._expect({"frameId": self._top}, _LOAD_LIMIT_S)

    def _stopped(self, event: dict[str, Any]) -> None:
        self._loading.pop(event["frameId"], None)
        self._changed.set()

    def _lose(self, _: Page) -> None:
        if not self.lost:
            self.gone.set_result(None)
        self._changed.set()
