"""Waits until a tab is at rest, and reads its document with the frames in it."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error, Frame, Page

from worker.chromium.activity import Activity
from worker.chromium.snapshot import STRIDE, Document, parse_document
from worker.page import BrowserUnavailableError, PageTooLargeError

_SETTLE_LIMIT_S = 8
_PATIENT_LIMIT_S = 15  # after a purchase, whose answer may be a page that polls
_MAX_LATE_TRIES = 3
_MAX_FRAMES = 8
_MAX_NODES = 150_000
_MAX_CHARACTERS = 30_000_000


class Documents:
    def __init__(self, page: Page, session: CDPSession, activity: Activity) -> None:
        self._page, self._session, self._activity = page, session, activity
        self.frames: list[Frame] = []  # of the last reading's documents

    async def call(self, frame: Frame, name: str, *arguments: Any) -> Any:
        expression = f"__usher.{name}(...{json.dumps(arguments)})"
        if frame is not self._page.main_frame:
            return await frame.evaluate(expression)
        # Playwright would first compile a script of its own in each new document.
        asked = {"expression": expression, "awaitPromise": True, "returnByValue": True, "userGesture": True}
        asking = asyncio.create_task(self._session.send("Runtime.evaluate", asked))
        try:
            await asyncio.wait((asking, self._activity.gone), return_when=asyncio.FIRST_COMPLETED)
        finally:
            is_unanswered = asking.cancel()
        if is_unanswered:  # a dead renderer never answers
            raise Error("the tab is gone")
        if "exceptionDetails" in (answer := asking.result()):
            raise Error(answer["result"].get("description", "a script failed"))
        return answer["result"].get("value")

    async def read(self, patient: bool) -> list[Document]:
        """The top document first."""
        activity, late_tries = self._activity, 0
        deadline = time.monotonic() + (_PATIENT_LIMIT_S if patient else _SETTLE_LIMIT_S)
        while late_tries < _MAX_LATE_TRIES:
            await activity.at_rest(deadline)
            events, arrivals, left_s = activity.events, activity.arrivals, deadline - time.monotonic()
            late_tries += left_s <= 0
            waiting = (max(0, left_s) * 1000, patient, activity.answered)
            try:
                if activity.answered:  # more requests are likely to follow, and reading is the dearer part
                    await self.call(self._page.main_frame, "settle", *waiting)
                    if events != activity.events and left_s > 0:
                        continue
                documents = await self._read_frames(waiting)
                is_whole = arrivals == activity.arrivals and not activity.navigating
                if is_whole and (events == activity.events or left_s <= 0):
                    return documents
                for frame in self.frames:
                    await self.call(frame, "resume")
            except Error:  # a navigation took the document away
                if activity.lost:
                    raise
                late_tries += events == activity.events
        raise BrowserUnavailableError("the site's page does not come to rest")

    async def _read_frames(self, waiting: tuple[float, bool, bool]) -> list[Document]:
        self.frames = [self._page.main_frame]
        documents = [await self._read(self._page.main_frame, 0, waiting)]
        for number, document in enumerate(documents):  # the list grows as frames are found
            for position in document.frames:
                if len(documents) > _MAX_FRAMES:
                    return documents
                with suppress(Error, PageTooLargeError):  # the page stands without it
                    if frame := await self._frame_at(self.frames[number], position):
                        # An advertisement never comes to rest, so a frame gets less time than its page.
                        inner = await self._read(frame, len(documents), (min(waiting[0], 3000), *waiting[1:]))
                        if inner.status or inner.url.startswith("about:"):
                            documents.append(inner._replace(holder=position))
                            self.frames.append(frame)
        return documents

    @staticmethod
    async def _frame_at(parent: Frame, position: int) -> Frame | None:
        handle = await parent.evaluate_handle("(position) => __usher.node(position)", position % STRIDE)
        element = handle.as_element()
        frame = await element.content_frame() if element else None
        await handle.dispose()
        return frame if frame and frame.url else None  # one whose address was refused has no document

    async def _read(self, frame: Frame, number: int, waiting: tuple[float, bool, bool]) -> Document:
        if text := await self.call(frame, "read", waiting, (number * STRIDE, _MAX_NODES, _MAX_CHARACTERS)):
            return parse_document(text)
        raise PageTooLargeError(
            f"the page is too large: it has over {_MAX_NODES:,} tags or {_MAX_CHARACTERS:,} characters"
        )
