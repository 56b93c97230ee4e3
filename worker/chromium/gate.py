"""Sees every request of the whole browser, whatever made it, and lets out only GETs and permitted forms."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPException
from urllib.parse import parse_qsl, unquote, urlsplit

from worker.addresses import connection_to, origin_of
from worker.chromium.devtools import BrowserLostError, DevTools, Json
from worker.page import Form

_POST_LIMIT_S = 20
_MAX_ANSWER_BYTES = 8_000_000
_NO_SCRIPTS = "script-src 'none'; frame-src 'none'; object-src 'none'"

StillWanted = Callable[[], Awaitable[bool]]


@dataclass(slots=True)
class Traffic:
    """One action's traffic: what it may send, and what came of it."""

    permit: Form | None = None  # good for one request
    still_wanted: StillWanted | None = None  # asked at the last moment before that request
    sent: bool = False
    blocked: bool = False
    posted: bool = False  # the last document was asked for by POST
    arrived: bool = False  # a new document replaced the old
    failure: str = ""


class Gate:
    def __init__(self, devtools: DevTools, origin: str) -> None:
        self._devtools, self._origin = devtools, origin
        self.traffic: dict[str, Traffic] = {}  # by tab
        self.stills: dict[str, str] = {}  # by tab: HTML to show in place of its next document

    async def install(self) -> None:
        self._devtools.session.on("Fetch.requestPaused", self._judge)
        await self._devtools.send("Fetch.enable")

    async def _judge(self, event: Json) -> None:
        with suppress(BrowserLostError):  # the request's tab may have gone meanwhile
            method, parameters = await self._verdict(event)
            await self._devtools.send(method, requestId=event["requestId"], **parameters)

    async def _verdict(self, event: Json) -> tuple[str, Json]:
        request, is_document = event["request"], event["resourceType"] == "Document"
        if is_document and (html := self.stills.pop(event["frameId"], None)) is not None:
            headers = [("Content-Type", "text/html; charset=utf-8"), ("Content-Security-Policy", _NO_SCRIPTS)]
            return _answer(200, headers, html.encode(errors="replace"))
        traffic = self.traffic.get(event["frameId"]) or Traffic()
        at_home = origin_of(request["url"]) == self._origin
        if at_home and request["method"] == "GET":
            traffic.posted = traffic.posted and not is_document
            return "Fetch.continueRequest", {}
        if at_home and await self._spend_permit(traffic, event):
            traffic.sent, traffic.posted = True, is_document or traffic.posted
            try:
                return await asyncio.to_thread(_post_once, request)
            except (OSError, HTTPException) as error:
                traffic.failure = f"the site did not answer the form: {error}"
        elif is_document or (at_home and event["resourceType"] != "Ping"):
            traffic.blocked = True
        # An aborted navigation leaves the page where it was.
        return "Fetch.failRequest", {"errorReason": "Aborted"}

    @staticmethod
    async def _spend_permit(traffic: Traffic, event: Json) -> bool:
        if traffic.sent and "redirectedRequestId" in event:
            return True  # the site itself asked for the form again, with a 307 or 308
        if not (traffic.permit and covers(traffic.permit, event["request"])):
            return False
        traffic.permit = None
        if traffic.still_wanted and not await traffic.still_wanted():
            traffic.failure = "the step was withdrawn before its form was sent"
        return not traffic.failure


def covers(permit: Form, request: Json) -> bool:
    """Whether the request is that form: the same address, and its hidden fields unchanged."""
    if request["method"].lower() != permit.method or _place(request["url"]) != _place(permit.action):
        return False
    body = _body(request).decode("latin-1")
    # Other text is sent in the page's own encoding and with its line ends changed.
    hidden = [pair for pair in permit.hidden if all(text.isascii() and text.isprintable() for text in pair)]
    content_type = {name.lower(): value for name, value in request["headers"].items()}.get("content-type", "")
    if "urlencoded" in content_type:
        return set(hidden) <= set(parse_qsl(body, keep_blank_values=True))
    return all(value in body for _, value in hidden)


def _place(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url)
    return origin_of(url), unquote(parts.path) or "/", unquote(parts.query)


def _body(request: Json) -> bytes:
    return b"".join(b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))


def _post_once(request: Json) -> tuple[str, Json]:
    """Send it ourselves: Chromium silently sends a POST again when a kept-alive connection drops."""
    connection, path = connection_to(request["url"], _POST_LIMIT_S)
    with closing(connection):
        connection.request(request["method"], path, _body(request), request["headers"])
        response = connection.getresponse()
        body = response.read(_MAX_ANSWER_BYTES)
        if response.length:
            raise HTTPException("the answer was cut short")
        headers = [pair for pair in response.getheaders() if pair[0].lower() != "transfer-encoding"]
        return _answer(response.status, headers, body)


def _answer(status: int, headers: list[tuple[str, str]], body: bytes) -> tuple[str, Json]:
    return "Fetch.fulfillRequest", {
        "responseCode": status,
        "responsePhrase": "Answered",
        "responseHeaders": [{"name": name, "value": value} for name, value in headers],
        "body": b64encode(body).decode(),
    }
