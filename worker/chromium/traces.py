"""What a conversation leaves in its tab, and how to wipe it. A new tab costs four times as much."""

import asyncio
from typing import Any

from playwright.async_api import CDPSession, Page, Response

from worker.addresses import origin_of
from worker.chromium.gate import Gate

_SAME_FOR_ALL = ("stylesheet", "script", "font", "image")
_FORGET = "sessionStorage.clear(); name = ''"


class Traces:
    def __init__(self, page: Page, session: CDPSession, frame: str, gate: Gate) -> None:
        self._page, self._session, self._frame, self._gate = page, session, frame, gate
        self._origin = origin_of(gate.site.home)
        self.can_be_wiped = True  # it has shown one origin and no frames, and cached nothing personal
        page.on("response", self._answered)
        session.on("Page.frameAttached", self._framed)
        session.on("Page.frameNavigated", self._arrived)

    async def wipe(self) -> None:
        # A blank page ends the site's scripts first, or they could write again.
        self._gate.stills[self._frame] = ""
        await self._page.goto(self._origin)
        await asyncio.gather(
            self._session.send("Runtime.evaluate", {"expression": _FORGET}),
            self._session.send("Storage.clearDataForOrigin", {"origin": self._origin, "storageTypes": "all"}),
            self._session.send("Page.resetNavigationHistory"),
            self._page.context.clear_cookies(),
        )

    def _answered(self, response: Response) -> None:
        caching, varies = (response.headers.get(name, "").lower() for name in ("cache-control", "vary"))
        is_shared = response.request.resource_type in _SAME_FOR_ALL and "private" not in caching
        self.can_be_wiped &= "no-store" in caching or (is_shared and "cookie" not in varies)

    def _framed(self, _: dict[str, Any]) -> None:
        self.can_be_wiped = False

    def _arrived(self, event: dict[str, Any]) -> None:
        self.can_be_wiped &= origin_of(event["frame"]["url"]) in (self._origin, "")
