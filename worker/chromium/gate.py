"""Sees every request of the whole browser, whatever made it, and lets out only what `admit` does."""

import asyncio
import logging
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from worker import http
from worker.addresses import origin_of
from worker.admission import Outgoing, admit, fields_in, is_on_site
from worker.chromium.devtools import BrowserLostError, DevTools, Json
from worker.http import Answer, NoAnswerError
from worker.page import Permit
from worker.site import Site
from worker.site_rules import NEEDS_CONSENT, NO_RULES, SiteRules

logger = logging.getLogger(__name__)

_ANSWER_LIMIT_S = 20
_MAX_CONTINUATIONS = 3
_NO_SCRIPTS = b"script-src 'none'; frame-src 'none'; object-src 'none'"

StillWanted = Callable[[], Awaitable[bool]]
Command = tuple[str, Json]
_ABORT: Command = "Fetch.failRequest", {"errorReason": "Aborted"}  # leaves the page where it was


@dataclass(slots=True)
class Traffic:
    """One action's traffic: what it may send, and what came of it."""

    permit: Permit | None = None
    still_wanted: StillWanted | None = None  # asked at the last moment before the permitted request
    spent: bool = False  # the permit is good for one request
    sending: asyncio.Lock = field(default_factory=asyncio.Lock)
    sent: bool = False
    status: int = 0  # of the answer to the permitted request
    redirected: tuple[str, ...] = ()  # the ids under which a 307 or 308 answered it
    blocked: bool = False
    posted: bool = False  # the last document cannot be had again by GET
    arrived: bool = False  # a new document replaced the old
    address: str = ""  # of the last document asked for
    failure: str = ""


@dataclass(slots=True)
class Visitor:
    """What the gate knows of one tab."""

    frame: str = ""  # its top one
    given: SiteRules = NO_RULES
    traffic: Traffic = field(default_factory=Traffic)


class Gate:
    def __init__(self, devtools: DevTools, site: Site) -> None:
        self._devtools, self.site = devtools, site
        self.visitors: dict[str, Visitor] = {}  # by frame, inner ones too
        self.stills: dict[str, str] = {}  # by frame: HTML to show in place of its next document

    async def install(self) -> None:
        self._devtools.session.on("Fetch.requestPaused", self._judge)
        await self._devtools.send("Fetch.enable")

    def forget(self, visitor: Visitor) -> None:
        self.visitors = {frame: each for frame, each in self.visitors.items() if each is not visitor}

    async def _judge(self, event: Json) -> None:
        try:
            method, parameters = await self._verdict(event)
        except Exception:  # whatever a page sends, it is only that request that fails
            logger.exception("a request could not be judged")
            method, parameters = _ABORT
        try:
            await self._devtools.send(method, requestId=event["requestId"], **parameters)
        except BrowserLostError:  # its tab has gone meanwhile, or Chromium will not have the answer
            with suppress(BrowserLostError):
                await self._devtools.send(_ABORT[0], requestId=event["requestId"], **_ABORT[1])

    async def _verdict(self, event: Json) -> Command:
        frame, is_document = event.get("frameId", ""), event["resourceType"] == "Document"
        if is_document and (html := self.stills.pop(frame, None)) is not None:
            headers = (
                (b"Content-Type", b"text/html; charset=utf-8"),
                (b"Content-Security-Policy", _NO_SCRIPTS),
            )
            return _fulfil(Answer(200, headers, html.encode(errors="replace")))
        visitor = self.visitors.get(frame) or self._stranger()
        traffic, rules = visitor.traffic, visitor.given.joined(self.site.published)
        is_page = is_document and frame == visitor.frame
        continues = event.get("redirectedRequestId") in traffic.redirected[:_MAX_CONTINUATIONS]
        request = _outgoing(event["request"], not is_page, continues)
        permit = traffic.permit if continues or not traffic.spent else None
        admission = admit(request, self.site.home, rules, permit)
        if is_page:
            traffic.address = request.url
        if admission == "denied":
            at_home = is_on_site(request.url, self.site.home, rules)
            traffic.blocked |= is_page or (at_home and event["resourceType"] != "Ping")
            return _ABORT
        if is_page:
            traffic.posted = request.method != "GET" or admission == "permitted"
        if admission == "permitted":
            return await self._send_permitted(event, visitor, traffic)
        if request.method == "GET" and origin_of(request.url) == origin_of(self.site.home):
            return "Fetch.continueRequest", {}
        try:
            return _fulfil(await self._send(event["request"], visitor))
        except NoAnswerError as error:
            if is_page:
                traffic.failure = f"the site did not answer: {error}"
            return _ABORT

    def _stranger(self) -> Visitor:
        """A request from no known frame may be any tab's, so what any of them must not send, it must not."""
        rules = {rule for each in self.visitors.values() for rule in each.given.requests}
        return Visitor(
            given=SiteRules(requests=tuple(rule for rule in rules if rule.effect in NEEDS_CONSENT))
        )

    async def _send_permitted(self, event: Json, visitor: Visitor, traffic: Traffic) -> Command:
        traffic.spent = True
        async with traffic.sending:
            if not traffic.sent and traffic.still_wanted and not await traffic.still_wanted():
                traffic.failure = "the step was withdrawn before its request was sent"
                return _ABORT
            traffic.sent, traffic.status = True, 0
            try:
                answer = await self._send(event["request"], visitor)
            except NoAnswerError as error:
                traffic.failure = f"the site did not answer: {error}"
                return _ABORT
            traffic.status = answer.status
            if answer.status in (307, 308):
                traffic.redirected += (event["requestId"],)
            return _fulfil(answer)

    async def _send(self, request: Json, visitor: Visitor) -> Answer:
        """Chromium silently sends a request again when a kept-alive connection drops, so we send it."""
        return await http.send(
            request["method"],
            request["url"],
            request["headers"].items(),
            _body(request) or b"",
            may_be_private=is_on_site(request["url"], self.site.home, visitor.given),
            limit_s=_ANSWER_LIMIT_S,
        )


def _outgoing(request: Json, embedded: bool, continues: bool) -> Outgoing:
    headers = {name.lower(): value for name, value in request["headers"].items()}
    body = _body(request)
    fields = None if body is None else fields_in(headers.get("content-type", ""), body)
    return Outgoing(request["method"], request["url"], fields, embedded, continues)


def _body(request: Json) -> bytes | None:
    """None where Chromium does not hand all of it over, as with a file or a stream."""
    entries = request.get("postDataEntries", ())
    if (request.get("hasPostData") and not entries) or not all("bytes" in entry for entry in entries):
        return None
    return b"".join(b64decode(entry["bytes"]) for entry in entries)


def _fulfil(answer: Answer) -> Command:
    return "Fetch.fulfillRequest", {
        "responseCode": answer.status,
        "responsePhrase": "Answered",
        "binaryResponseHeaders": b64encode(b"\0".join(b": ".join(pair) for pair in answer.headers)).decode(),
        "body": b64encode(answer.body).decode(),
    }
