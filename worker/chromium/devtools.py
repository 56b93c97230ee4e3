"""Tabs driven by DevTools commands over Playwright's connection.

A Playwright Page follows every request and adds a script world to every document. Doing without one
saves a third of a step's CPU.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from playwright.async_api import Browser, CDPSession, Error

Json = dict[str, Any]
WIDTH, HEIGHT = 390, 780


class BrowserLostError(Exception):
    """Chromium, or the tab's renderer, is gone."""


class CommandError(Exception):
    """Chromium refused a command, as it does when a navigation interrupts a script."""


class DevTools:
    def __init__(self, browser: Browser, session: CDPSession) -> None:
        self.session = session
        self._targets: dict[str, Target] = {}
        session.on("Target.receivedMessageFromTarget", self._deliver)
        session.on("Target.detachedFromTarget", lambda event: self._lose(event["sessionId"]))
        browser.on("disconnected", lambda _: self._lose(*self._targets))

    async def send(self, method: str, **parameters: Any) -> Json:
        try:
            return await self.session.send(method, parameters)
        except Error as error:
            raise BrowserLostError(error.message.splitlines()[0]) from error

    async def new_target(self) -> "Target":
        """A blank tab in a context of its own: no cookies, storage or cache in common with another."""
        context = (await self.send("Target.createBrowserContext"))["browserContextId"]
        made = await self.send("Target.createTarget", url="about:blank", browserContextId=context)
        attached = await self.send("Target.attachToTarget", targetId=made["targetId"], flatten=False)
        target = Target(self, context, made["targetId"], attached["sessionId"])
        self._targets[target.session] = target
        await asyncio.gather(
            target.send("Page.enable"),
            target.send(
                "Emulation.setDeviceMetricsOverride",
                width=WIDTH,
                height=HEIGHT,
                deviceScaleFactor=1,
                mobile=False,
            ),
            self.send("Browser.setDownloadBehavior", behavior="deny", browserContextId=context),
        )
        return target

    def _deliver(self, event: Json) -> None:
        if target := self._targets.get(event["sessionId"]):
            target.receive(json.loads(event["message"]))

    def _lose(self, *sessions: str) -> None:
        for session in sessions:
            if target := self._targets.pop(session, None):
                target.lose()


class Target:
    def __init__(self, devtools: DevTools, context: str, frame: str, session: str) -> None:
        self.devtools, self.context, self.frame, self.session = devtools, context, frame, session
        self.on_event: Callable[[str, Json], None] = lambda *_: None
        self.lost = False
        self._numbers = count(1)
        self._waiting: dict[int, asyncio.Future[Json]] = {}

    async def send(self, method: str, **parameters: Any) -> Json:
        if self.lost:
            raise BrowserLostError("the tab crashed")
        number = next(self._numbers)
        reply = self._waiting[number] = asyncio.get_running_loop().create_future()
        message = json.dumps({"id": number, "method": method, "params": parameters})
        try:
            await self.devtools.send("Target.sendMessageToTarget", sessionId=self.session, message=message)
            answer = await reply
        finally:
            del self._waiting[number]
        if self.lost:
            raise BrowserLostError("the tab crashed")
        if "error" in answer:
            raise CommandError(answer["error"]["message"])
        result: Json = answer["result"]
        return result

    async def call(self, function: str, *arguments: Any) -> Any:
        """Call a function in the page, and wait for its promise."""
        expression = f"({function})(...{json.dumps(arguments)})"
        answer = await self.send(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise CommandError(answer["result"].get("description", "a script failed"))
        return answer["result"].get("value")

    async def close(self) -> None:
        with suppress(BrowserLostError):
            await self.devtools.send("Target.disposeBrowserContext", browserContextId=self.context)

    def receive(self, message: Json) -> None:
        if "id" in message:
            if (reply := self._waiting.get(message["id"])) and not reply.done():
                reply.set_result(message)
        elif message["method"] == "Inspector.targetCrashed":
            self.lose()
        else:
            self.on_event(message["method"], message["params"])

    def lose(self) -> None:
        self.lost = True
        for reply in self._waiting.values():
            if not reply.done():
                reply.set_result({})
        self.on_event("Inspector.targetCrashed", {})
