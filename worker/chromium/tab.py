"""One conversation's tab: the Browser protocol, asynchronously."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from playwright import async_api
from playwright.async_api import CDPSession, Dialog, Error, Response

from worker import dom
from worker.addresses import origin_of, resolve
from worker.admission import is_on_site, permit_for
from worker.chromium import script, storage
from worker.chromium.activity import Activity
from worker.chromium.documents import Documents
from worker.chromium.gate import Gate
from worker.chromium.locating import locate
from worker.chromium.snapshot import STRIDE, Snapshot
from worker.chromium.traces import Traces
from worker.chromium.traffic import StillWanted, Traffic, Visitor
from worker.lesson import Found, Sent
from worker.messages import Session, Stored
from worker.page import Action, BrowserUnavailableError, Fault, Page, Permit, unanswered
from worker.rules import Trail, presses_enter, refusal
from worker.site_rules import SiteRules
from worker.ticking import only_ticked

_SCRIPT = f"(() => {{{script('window', 'waiting', 'elements', 'reading', 'acting')}}})()"
_WIPE_LIMIT_S = 5
_MOST_PAGES = 60  # a tab grows with each, so one that has shown more is closed
_MAX_RELOADS = 2  # in one step, of a page that the site refused with 429


class Tab:
    def __init__(self, page: async_api.Page, session: CDPSession, frame: str, gate: Gate) -> None:
        self._page, self._session, self._gate, self._home = page, session, gate, gate.site.home
        self._activity = Activity(page, session, frame)
        self._documents = Documents(page, session, self._activity)
        self._traces = Traces(page, session, frame, gate)
        self._collected_at = 0  # how many documents it had shown by then
        self._start_afresh(frame)

    def _start_afresh(self, frame: str) -> None:
        self.visitor = self._gate.visitors[frame] = Visitor(frame)
        self.secrets: set[str] = set()  # masked in scenes
        self.used_scene = ""
        self._trail = Trail()
        self._storage: dict[str, Stored] = {}  # by origin
        self._snapshot: Snapshot | None = None
        self._arrivals = 0  # when the step began
        self._inherited = self._activity.arrivals  # until it moves, the document is not this visitor's

    async def prepare(self) -> None:
        self._page.on("dialog", _accept_dialog)
        self._page.on("response", self._note_response)
        self._session.on("Page.frameAttached", lambda event: self._gate.adopt(event["frameId"], self.visitor))
        await asyncio.gather(self._page.add_init_script(_SCRIPT), self._session.send("Page.enable"))

    async def close(self) -> None:
        with suppress(Error):
            await self._page.context.close()
        self._gate.forget(self.visitor)

    async def wipe(self) -> bool:
        """Ready it for another conversation. False where that is not safe."""
        is_worn = self._activity.arrivals > _MOST_PAGES
        if self._traces.can_be_wiped and self._snapshot and not (self.lost or is_worn):
            with suppress(Error, TimeoutError):
                self._begin()
                self.visitor.lesson = None
                await asyncio.wait_for(self._traces.wipe(), _WIPE_LIMIT_S)
                self._gate.forget(self.visitor)
                self._start_afresh(self.visitor.frame)
                return self._traces.can_be_wiped
        return False

    async def give_memory_back(self) -> None:
        """A tab keeps the pages that it has left until its next garbage collection."""
        if self._collected_at != self._activity.arrivals:
            self._collected_at = self._activity.arrivals
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._session.send("HeapProfiler.collectGarbage"), _WIPE_LIMIT_S)

    @property
    def lost(self) -> bool:
        return self._activity.lost

    @property
    def rules(self) -> SiteRules:
        return self.visitor.given.joined(self._gate.site.rules)

    @property
    def scene(self) -> str:
        return self._snapshot.scene(self.secrets) if self._snapshot else ""

    async def session(self, worker: str) -> Session:
        cookies = tuple(await storage.cookies_of(self._page.context))
        return Session(cookies=cookies, trail=self._trail.addresses, storage=self._storage, worker=worker)

    async def resume(self, session: Session) -> None:
        """Take up a stored session. Its page is loaded when first needed."""
        self._trail = Trail(tuple(filter(self._is_on_site, session.trail)))
        if session.cookies:
            await storage.put_cookies(self._page.context, session.cookies)
        self._storage = {origin: each for origin, each in session.storage.items() if self._is_on_site(origin)}
        for origin, stored in self._storage.items():
            self._gate.stills[self.visitor.frame] = ""  # a blank page there, without asking the site
            await self._page.goto(origin)
            await storage.put_storage(self._page, stored)

    async def observe(self) -> Page:
        self._begin()
        if (before := self._snapshot) is None:
            await self._reopen()
        now = await self._read()
        if before and only_ticked(before.page, now.page):
            now.page = replace(now.page, snapshot=before.page.snapshot)
        return now.page

    def sent(self) -> tuple[Sent, ...]:
        """In a lesson: the requests since the last call."""
        noted, self.visitor.lesson = self.visitor.lesson, None if self.visitor.lesson is None else []
        return tuple(noted or ())

    async def find(self, selector: Sequence[str], value: str) -> Found | None:
        return await locate(self._documents.frames, self._current(), selector, value)

    async def open(self, url: str) -> Page:
        self._begin()
        if not (fault := await self._go(resolve(self._home, url))):
            return (await self._read()).page
        return replace(await self.observe(), fault=fault)

    async def act(
        self, action: Action, permit: Permit | None = None, still_wanted: StillWanted | None = None
    ) -> Page:
        if action.verb == "home":
            return await self.open(self._home)
        if action.verb == "back":
            return await self._back()
        if action.secret:
            self.secrets.add(action.text)
        # A purchase is checked against the page as it is this instant.
        if self._snapshot is None or permit or action.snapshot != self._snapshot.page.snapshot:
            await self.observe()
        try:
            fault = await self._try(action, permit, still_wanted, despite_changes=bool(permit))
            if fault == "stale" and not permit:  # scripts touched the page, perhaps nothing that is read
                await self.observe()
                fault = await self._try(action, permit, still_wanted, despite_changes=True)
        except BrowserUnavailableError:
            if not await self._traffic.end():
                raise
            return unanswered(self._traffic.address or (self._home, *self._trail.addresses)[-1])
        finally:
            self._traffic.permit = None
        page, traffic = self._current().page, self._traffic
        if not await traffic.end():
            return replace(page, fault=fault)
        page = replace(page, issued=traffic.issued)
        if self._arrived:
            return replace(page, sent=True)
        if traffic.address:
            return unanswered(traffic.address)
        return replace(page, sent=True, status=page.status if 0 < traffic.status < 400 else traffic.status)

    @property
    def _traffic(self) -> Traffic:
        return self.visitor.traffic

    @property
    def _arrived(self) -> bool:
        """Whether a new document has replaced the old in this step."""
        return self._activity.arrivals > self._arrivals

    def _is_on_site(self, url: str) -> bool:
        return is_on_site(url, self._home, self.rules)

    def _current(self) -> Snapshot:
        assert self._snapshot is not None
        return self._snapshot

    def _begin(self, permit: Permit | None = None, still_wanted: StillWanted | None = None) -> None:
        self.visitor.traffic = Traffic(permit, still_wanted)
        self._activity.begin_step()
        self.used_scene, self._arrivals = "", self._activity.arrivals

    async def _try(
        self, action: Action, permit: Permit | None, still_wanted: StillWanted | None, despite_changes: bool
    ) -> Fault:
        before = self._current()
        self._begin()
        fault = refusal(before.page, action, self._home, self.rules)
        if fault and (fault != "blocked" or self.visitor.lesson is None):
            return fault
        self._begin(permit_for(before.page, action, permit), still_wanted)
        node = before.nodes[action.element]
        sends = action.verb == "type" and presses_enter(before.page, action.element)
        argument = dom.option_position(node, action.text) if action.verb == "select" else action.text
        frame, position = divmod(node.position, STRIDE)
        try:
            fault = await self._documents.call(
                self._documents.frames[frame],
                "act",
                *("enter" if sends else action.verb, position, argument, action.secret, despite_changes),
            )
        except Error:
            fault = "" if self._activity.navigating or self._arrived else "failed"
        if fault == "stale":
            return "stale"
        after = await self._read()
        stayed = not self._arrived and len(after.nodes) == len(before.nodes)
        self.used_scene = (after if stayed else before).scene(self.secrets, action.element)
        # What the page that follows tries to send is no fault of the action.
        moved_on = self._arrived or after.page.url != before.page.url
        return fault if moved_on else self._traffic.fault or fault

    async def _back(self) -> Page:
        earlier = self._trail.back()
        if not earlier.addresses:
            return replace(await self.observe(), fault="failed")
        now, self._trail = self._trail, Trail(earlier.addresses[:-1])
        try:
            return await self.open(earlier.addresses[-1])
        except BrowserUnavailableError:
            self._trail = now
            raise

    async def _reopen(self) -> None:
        for url in (*self._trail.addresses[-1:], self._home):
            if not await self._go(url):
                return
        raise BrowserUnavailableError(f"{self._home} leads away from the site: give the address it leads to")

    async def _go(self, url: str) -> Fault:
        if not self._is_on_site(url):
            return "blocked"
        try:
            if "#" in url:  # or else the document might stay, and only scroll
                self._snapshot = None
                await self._page.goto("about:blank")
            await self._page.goto(url, wait_until="commit")
        except Error as error:
            if self.lost:
                raise
            if any(sign in error.message for sign in ("ERR_ABORTED", "Download is", "invalid URL")):
                await self._activity.at_rest(0)
                if self._traffic.failure:
                    raise BrowserUnavailableError(self._traffic.failure) from None
                return self._traffic.fault or "failed"
        return ""  # any other error shows as a page without a status

    async def _read(self) -> Snapshot:
        self._snapshot = None
        traffic = self._traffic
        for reloads in range(_MAX_RELOADS + 1):
            documents = await self._documents.read(
                patient=bool(traffic.permit) or self.visitor.lesson is not None
            )
            if self._activity.arrivals == self._inherited:
                raise BrowserUnavailableError(traffic.failure or "the site does not answer")
            top = documents[0]
            posted = traffic.posted if self._arrived else self._trail.posted
            throttled = (traffic.throttled or top.status == 429) and not traffic.sent
            if not throttled or posted or traffic.prepared or traffic.failure or reloads == _MAX_RELOADS:
                break
            traffic.throttled = False
            await self._go(top.url)  # the gate holds it back for as long as the site asked
        if not top.status or (not traffic.sent and (traffic.failure or throttled or top.status >= 500)):
            answer = f"answered {429 if throttled else top.status}" if top.status else "does not answer"
            raise BrowserUnavailableError(traffic.failure or f"the site {answer}")
        self._trail = self._trail.arrive(top.url, posted)
        self._storage[origin_of(top.url)] = top.storage
        self._storage = {origin: each for origin, each in self._storage.items() if any(each.values())}
        self._snapshot = await asyncio.to_thread(Snapshot, documents)  # a long page must not stop the beat
        return self._snapshot

    def _note_response(self, response: Response) -> None:
        if response.status in (429, 503) and self._is_on_site(response.url):
            self._gate.site.pace.refused(response.status, response.headers.get("retry-after", ""))
            self._traffic.throttled |= response.status == 429 and response.request.resource_type != "other"


async def _accept_dialog(dialog: Dialog) -> None:
    """An "are you sure?" may be accepted: what it leads to still has to pass the gate."""
    with suppress(Error):
        await dialog.accept()
