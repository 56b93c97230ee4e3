"""One conversation's tab: the Browser protocol, asynchronously."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files

from worker import dom
from worker.addresses import resolve
from worker.admission import is_on_site, permit_for
from worker.chromium.devtools import BrowserLostError, CommandError, Json, Target
from worker.chromium.gate import Gate, StillWanted, Traffic, Visitor
from worker.chromium.snapshot import Snapshot
from worker.page import Action, BrowserUnavailableError, Fault, Page, Permit, unanswered
from worker.rules import Trail, presses_enter, refusal
from worker.site_rules import SiteRules

_SCRIPT = files("worker.chromium").joinpath("tab.js").read_text(encoding="utf-8")
_START_LIMIT_S = 2  # for a requested navigation to begin; a `mailto:` one never does
_MAX_HOPS = 10  # documents that pass straight on to another
_COOKIE_FIELDS = ("name", "value", "domain", "path", "secure", "httpOnly", "sameSite")


class Tab:
    def __init__(self, target: Target, gate: Gate) -> None:
        self.target, self._gate, self._home = target, gate, gate.site.home
        self.trail = Trail()
        self.used_scene = ""
        self._snapshot: Snapshot | None = None
        self.visitor = gate.visitors[target.frame] = Visitor(target.frame)
        self._traffic = self.visitor.traffic
        self._navigations = 0
        self._started, self._stopped = asyncio.Event(), asyncio.Event()
        self._stopped.set()
        self._answering: asyncio.Task[None] | None = None
        target.on_event = self._on_event

    async def prepare(self) -> None:
        await self.target.send("Page.addScriptToEvaluateOnNewDocument", source=_SCRIPT)

    async def close(self) -> None:
        await self.target.close()
        self._gate.forget(self.visitor)

    @property
    def rules(self) -> SiteRules:
        return self.visitor.given.joined(self._gate.site.published)

    @property
    def scene(self) -> str:
        return self._snapshot.scene() if self._snapshot else ""

    async def cookies(self) -> list[Json]:
        answer = await self.target.devtools.send("Storage.getCookies", browserContextId=self.target.context)
        return [{name: each[name] for name in _COOKIE_FIELDS if name in each} for each in answer["cookies"]]

    async def resume(self, cookies: Sequence[Json], addresses: Sequence[str]) -> None:
        """Take up a stored session. Its page is loaded when first needed."""
        self.trail = Trail(tuple(url for url in addresses if is_on_site(url, self._home, self.rules)))
        if cookies:
            context = self.target.context
            await self.target.devtools.send("Storage.setCookies", cookies=cookies, browserContextId=context)

    async def observe(self) -> Page:
        self._begin()
        if self._snapshot is None:
            await self._reopen()
        return (await self._read()).page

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
        # A purchase is checked against the page as it is this instant.
        if self._snapshot is None or permit or action.snapshot != self._snapshot.page.snapshot:
            await self.observe()
        try:
            fault = await self._try(action, permit, still_wanted, despite_changes=bool(permit))
            if (
                fault == "stale" and not permit
            ):  # scripts touched the document, though perhaps nothing that is read
                await self.observe()
                fault = await self._try(action, permit, still_wanted, despite_changes=True)
        except BrowserUnavailableError:
            if not await self._end_permit():
                raise
            return unanswered(self._traffic.address or self.trail.addresses[-1])
        finally:
            self._traffic.permit = None
        page, traffic = self._current().page, self._traffic
        if not await self._end_permit():
            return replace(page, fault=fault)
        if traffic.arrived:
            return replace(page, sent=True)
        if traffic.address:
            return unanswered(traffic.address)
        return replace(page, sent=True, status=page.status if 0 < traffic.status < 400 else traffic.status)

    async def _end_permit(self) -> bool:
        """Whether its request left. After this it cannot."""
        self._traffic.permit = None
        async with self._traffic.sending:
            return self._traffic.sent

    def _current(self) -> Snapshot:
        assert self._snapshot is not None
        return self._snapshot

    def _begin(self, permit: Permit | None = None, still_wanted: StillWanted | None = None) -> None:
        self._traffic = self.visitor.traffic = Traffic(permit, still_wanted)
        self.used_scene = ""

    async def _try(
        self, action: Action, permit: Permit | None, still_wanted: StillWanted | None, despite_changes: bool
    ) -> Fault:
        before = self._current()
        self._begin()
        if fault := refusal(before.page, action, self._home, self.rules):
            return fault
        node = before.nodes[action.element]
        self._begin(permit_for(before.page, action, permit), still_wanted)
        verb = (
            "enter" if action.verb == "type" and presses_enter(before.page, action.element) else action.verb
        )
        argument = dom.option_position(node, action.text) if verb == "select" else action.text
        try:
            fault = await self.target.call("__usher.act", verb, node.position, argument, despite_changes)
        except CommandError:
            fault = "failed" if self._stopped.is_set() else ""
        if fault == "stale":
            return "stale"
        after = await self._read()
        traffic = self._traffic
        stayed = not traffic.arrived and len(after.nodes) == len(before.nodes)
        self.used_scene = (after if stayed else before).scene(action.element)
        # What a newly arrived document tries to send is no fault of the action.
        return "blocked" if traffic.blocked and not traffic.arrived else fault

    async def _back(self) -> Page:
        earlier = self.trail.back()
        if not earlier.addresses:
            return replace(await self.observe(), fault="failed")
        now, self.trail = self.trail, Trail(earlier.addresses[:-1])
        try:
            return await self.open(earlier.addresses[-1])
        except BrowserUnavailableError:
            self.trail = now
            raise

    async def _reopen(self) -> None:
        for url in (*self.trail.addresses[-1:], self._home):
            if not await self._go(url):
                return
        raise BrowserUnavailableError(f"{self._home} leads away from the site: give the address it leads to")

    async def _go(self, url: str) -> Fault:
        if not is_on_site(url, self._home, self.rules):
            return "blocked"
        try:
            answer = await self.target.send("Page.navigate", url=url.partition("#")[0])
        except CommandError:
            return "failed"
        error = answer.get("errorText", "")
        if error == "net::ERR_ABORTED":
            await self._loaded()
            return "blocked" if self._traffic.blocked else "failed"
        return ""  # any other error shows as a page without a status

    async def _read(self) -> Snapshot:
        """Wait until the tab is at rest, and read it."""
        self._snapshot = None
        for _ in range(_MAX_HOPS):
            await self._loaded()
            navigations = self._navigations
            try:
                text = await self.target.call("__usher.read")
            except CommandError:
                continue
            if navigations == self._navigations:
                return self._accept(Snapshot.parse(text))
        raise BrowserUnavailableError("the site's page does not come to rest")

    def _accept(self, snapshot: Snapshot) -> Snapshot:
        page = snapshot.page
        if not page.status or (not self._traffic.sent and (self._traffic.failure or page.status >= 500)):
            answer = f"answered {page.status}" if page.status else "does not answer"
            raise BrowserUnavailableError(self._traffic.failure or f"the site {answer}")
        posted = self._traffic.posted if self._traffic.arrived else self.trail.posted
        self.trail = self.trail.arrive(page.url, posted)
        self._snapshot = snapshot
        return snapshot

    async def _loaded(self) -> None:
        if not (self._stopped.is_set() or self._started.is_set()):
            try:
                await asyncio.wait_for(self._started.wait(), _START_LIMIT_S)
            except TimeoutError:
                self._stopped.set()
        await self._stopped.wait()

    def _on_event(self, name: str, details: Json) -> None:
        if name == "Page.javascriptDialogOpening":
            self._answering = asyncio.create_task(self._accept_dialog())
        elif name == "Inspector.targetCrashed":
            self._started.set()
            self._stopped.set()
        elif name == "Page.frameAttached":
            self._gate.visitors[details["frameId"]] = self.visitor
        elif name == "Page.frameNavigated" and details["frame"]["id"] == self.target.frame:
            self._traffic.arrived = True
        elif details.get("frameId") != self.target.frame:
            return
        elif name in ("Page.frameRequestedNavigation", "Page.frameStartedLoading"):
            self._navigations += 1
            self._stopped.clear()
            if name == "Page.frameStartedLoading":
                self._started.set()
        elif name == "Page.frameStoppedLoading":
            self._started.clear()
            self._stopped.set()

    async def _accept_dialog(self) -> None:
        """An "are you sure?" may be accepted: what it leads to still has to pass the gate."""
        with suppress(CommandError, BrowserLostError):
            await self.target.send("Page.handleJavaScriptDialog", accept=True)
