"""Sees every request of the whole browser, whatever made it, and lets out only what `admit` does.

It uses DevTools, because Playwright's routes do not see redirects. Chromium itself can connect to the
site's own origin only, and sends only plain GETs. The gate sends the rest, each once.
"""

import logging
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from playwright.async_api import CDPSession, Error

from worker import http
from worker.addresses import origin_of, same_host
from worker.admission import Admission, Outgoing, admit, effect_of, fields_in, is_on_site, issued_in
from worker.chromium.traffic import Traffic, Visitor
from worker.http import Answer, NoAnswerError
from worker.lesson import Sent
from worker.pace import TooSoonError
from worker.site import Site
from worker.site_rules import NEEDS_CONSENT, SiteRules

logger = logging.getLogger(__name__)

_ANSWER_LIMIT_S = 20
_THIRD_PARTY_LIMIT_S = 5
_MAX_CONTINUATIONS = 3
_MAX_REDIRECTS = 10
_MAX_PAGES = 25  # in one step, and so also between two
_LOOP_KEPT_S = 15
_PACED = ("Document", "XHR", "Fetch")  # what a server works for; files mostly come from a cache
_LESSON_KINDS: dict[str, Literal["frame", "data"]] = {"Document": "frame", "XHR": "data", "Fetch": "data"}
_ANSWER_KEPT = 50_000  # bytes, in a lesson
_STILL_HEADERS = (
    (b"Content-Type", b"text/html; charset=utf-8"),
    (b"Cache-Control", b"no-store"),
    (b"Content-Security-Policy", b"script-src 'none'; frame-src 'none'; object-src 'none'"),
)

Json = dict[str, Any]
Command = tuple[str, Json]
_ABORT: Command = "Fetch.failRequest", {"errorReason": "Aborted"}  # leaves the page where it was


class Gate:
    def __init__(self, session: CDPSession, site: Site) -> None:
        self._session, self.site = session, site
        self.visitors: dict[str, Visitor] = {}  # by frame, inner ones too
        self.stills: dict[str, str] = {}  # by frame: HTML to show in place of its next document

    async def install(self) -> None:
        self._session.on("Fetch.requestPaused", self._judge)
        await self._session.send("Fetch.enable")

    def adopt(self, frame: str, visitor: Visitor) -> None:
        self.visitors[frame] = visitor

    def forget(self, visitor: Visitor) -> None:
        self.visitors = {frame: each for frame, each in self.visitors.items() if each is not visitor}

    async def _judge(self, event: Json) -> None:
        try:
            command = await self._verdict(event)
        except Exception as error:  # whatever a page sends, only that request fails
            logger.error("a request could not be judged: %s", type(error).__name__)
            command = _ABORT
        for method, parameters in (command, _ABORT):
            with suppress(Error):  # its tab has gone meanwhile, or Chromium will not have the answer
                await self._session.send(method, {"requestId": event["requestId"], **parameters})
                return

    async def _verdict(self, event: Json) -> Command:
        frame, kind = event.get("frameId", ""), event["resourceType"]
        if kind == "Document" and (html := self.stills.pop(frame, None)) is not None:
            return _fulfil(Answer(200, _STILL_HEADERS, html.encode(errors="replace")))
        if _is_unwanted(kind, event["request"]) or (body := _body(event["request"])) is None:
            return _ABORT
        visitor = self.visitors.get(frame) or self._stranger()
        traffic, rules = visitor.traffic, visitor.given.joined(self.site.rules)
        is_page = kind == "Document" and frame == visitor.frame
        continues = event.get("redirectedRequestId") in traffic.continued[:_MAX_CONTINUATIONS]
        request = _outgoing(event["request"], body, not is_page, continues)
        permit = traffic.permit if continues or not traffic.spent else None
        admission = admit(request, self.site.home, rules, permit)
        on_site = is_on_site(request.url, self.site.home, rules)
        if is_page and _goes_in_circles(visitor, request.url, "redirectedRequestId" in event):
            traffic.failure = "the site redirects without end"
            return _ABORT
        if visitor.lesson is not None and origin_of(request.url):
            return await self._watch(event, visitor, visitor.lesson, request)
        if admission == "denied":
            if is_page or (on_site and kind != "Ping"):
                traffic.fault = "blocked"
            return _ABORT
        changes = admission == "permitted" or (on_site and effect_of(request, rules) == "preparation")
        traffic.spent |= admission == "permitted"
        if is_page:
            traffic.posted = changes or request.method != "GET"
        try:
            if changes:
                return await self._send_change(event, visitor, rules, admission)
            if on_site and kind in _PACED:
                await self.site.pace.wait(rules.requests_per_second)
            if event["request"]["method"] == "GET" and origin_of(request.url) == origin_of(self.site.home):
                return "Fetch.continueRequest", {}
            return _fulfil(await self._send(event, visitor, on_site))
        except (NoAnswerError, TooSoonError) as error:
            if admission == "permitted" and not traffic.sent:
                traffic.fault = "failed"  # for certain, so the caller need not wonder
            elif is_page or changes or isinstance(error, TooSoonError):
                traffic.failure = str(error)
            return _ABORT

    async def _watch(self, event: Json, visitor: Visitor, noted: list[Sent], request: Outgoing) -> Command:
        """In a lesson all leaves, but for private addresses on another host than the site's."""
        kind, is_get = _LESSON_KINDS.get(event["resourceType"]), request.method in ("GET", "HEAD")
        if kind is None and not is_get:
            return _ABORT  # a beacon, which no shop waits for
        origin, traffic = origin_of(request.url), visitor.traffic
        sent = Sent(
            request.method, request.url, kind if kind and request.embedded else "page", request.fields
        )
        if not request.embedded:
            traffic.posted = not is_get
            visitor.given = visitor.given.joined(SiteRules((origin,)))
        at = len(noted)
        noted += [sent] if kind and event["request"]["method"] != "OPTIONS" else []
        if event["request"]["method"] == "GET" and origin == origin_of(self.site.home):
            return "Fetch.continueRequest", {}
        try:
            answer = await http.send(
                *(event["request"]["method"], request.url, event["request"]["headers"].items()),
                _body(event["request"]) or b"",
                may_be_private=same_host(origin, self.site.home)
                or origin in map(origin_of, self.site.named.origins),
                limit_s=_ANSWER_LIMIT_S if kind else _THIRD_PARTY_LIMIT_S,
            )
        except NoAnswerError as error:
            traffic.failure = traffic.failure if request.embedded else str(error)
            return _ABORT
        if not is_get:
            text = f"{answer.header('location')} {answer.body[:_ANSWER_KEPT].decode(errors='replace')}"
            noted[at] = replace(
                sent, status=answer.status, answer=text, issued=issued_in(answer.status, answer.body)
            )
        return _fulfil(answer)

    def _stranger(self) -> Visitor:
        """A request from no known frame may be any tab's, so what any of them must not send, it must not."""
        rules = {rule for each in self.visitors.values() for rule in each.given.requests}
        return Visitor(
            given=SiteRules(requests=tuple(rule for rule in rules if rule.effect in NEEDS_CONSENT))
        )

    async def _send_change(
        self, event: Json, visitor: Visitor, rules: SiteRules, admission: Admission
    ) -> Command:
        traffic = visitor.traffic
        if admission == "free":
            await self._take_turn(traffic, rules)
            traffic.prepared = True
            return _fulfil(await self._send(event, visitor, True))
        async with traffic.sending:
            if not traffic.sent:
                await self._take_turn(traffic, rules)
            traffic.sent, traffic.status = True, 0
            answer = await self._send(event, visitor, True)
            traffic.status, traffic.issued = answer.status, issued_in(answer.status, answer.body)
            if answer.status in (307, 308):
                traffic.continued += (event["requestId"],)
            return _fulfil(answer)

    async def _take_turn(self, traffic: Traffic, rules: SiteRules) -> None:
        await self.site.pace.wait(rules.requests_per_second)
        if traffic.still_wanted and not await traffic.still_wanted():
            traffic.failure = "the step was withdrawn before its request was sent"
            raise NoAnswerError(traffic.failure)

    async def _send(self, event: Json, visitor: Visitor, on_site: bool) -> Answer:
        """Chromium would silently send it again if a kept-alive connection dropped."""
        request = event["request"]
        return await http.send(
            *(request["method"], request["url"], request["headers"].items(), _body(request) or b""),
            may_be_private=is_on_site(request["url"], self.site.home, visitor.given.joined(self.site.named)),
            limit_s=_ANSWER_LIMIT_S if on_site else _THIRD_PARTY_LIMIT_S,
        )


def _is_unwanted(kind: str, request: Json) -> bool:
    """Sound and film, and the file that a Speculation-Rules header names: see scripts/window.js."""
    speculates = (
        kind == "Other" and request["initialPriority"] == "VeryLow" and "Origin" in request["headers"]
    )
    return kind == "Media" or speculates


def _goes_in_circles(visitor: Visitor, url: str, redirected: bool) -> bool:
    """Notes a request for the tab's page. A chain may pass an address twice, to set a cookie."""
    traffic, now = visitor.traffic, time.monotonic()
    visitor.loops = {address: since for address, since in visitor.loops.items() if now - since < _LOOP_KEPT_S}
    if not redirected:
        traffic.redirects.clear()
        traffic.pages += 1
    traffic.redirects[url] += 1
    traffic.address = url
    if traffic.redirects[url] > 2 or traffic.redirects.total() > _MAX_REDIRECTS or traffic.pages > _MAX_PAGES:
        visitor.loops[url] = now
    return url in visitor.loops


def _outgoing(request: Json, body: bytes, embedded: bool, continues: bool) -> Outgoing:
    headers = {name.lower(): value for name, value in request["headers"].items()}
    if request["method"] == "OPTIONS" and "access-control-request-method" in headers:
        # Chromium's own question before a request to another origin, which no page can forge.
        return Outgoing("GET", origin_of(request["url"]), embedded=True)
    fields = fields_in(headers.get("content-type", ""), body)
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
