"""A worker's tabs: who has which, which are kept warm, and when one is taken back."""

import asyncio
import logging
import time
from dataclasses import dataclass, field

from playwright.async_api import Playwright

from worker.chromium.instance import Chromium
from worker.chromium.tab import Tab
from worker.settings import WorkerSettings
from worker.site import Site

logger = logging.getLogger(__name__)

_WARM_TABS = 1
_SPARES_KEPT_S = 20  # more than those are kept while newcomers keep coming
_LULL_S = 0.3  # without a step, before a tab is warmed: doing so in mid-turn would slow the turn
_REST_S = 1.0  # without a step, before the tabs give memory back
# A tab may be in the middle of a turn for this long after a step, and is not taken for a newcomer.
_TURN_PAUSE_S = 3


class NoRoomError(Exception):
    pass


@dataclass(slots=True)
class TabSlot:
    """One conversation's place on this worker."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    tab: Tab | None = None
    chromium: Chromium | None = None
    steps_under_way: int = 0
    used_at: float = field(default_factory=time.monotonic)
    last_reply: tuple[str, str] = ("", "")  # a step's id and its result

    def idle_for(self, seconds: float) -> bool:
        return not self.steps_under_way and time.monotonic() - self.used_at >= seconds


class Tabs:
    def __init__(self, playwright: Playwright, settings: WorkerSettings, site: Site) -> None:
        self._playwright, self._settings, self.site = playwright, settings, site
        self.slots: dict[str, TabSlot] = {}
        self._instances: list[Chromium] = []  # new tabs open in the last; the others are emptying
        self._warm: list[tuple[Chromium, Tab]] = []
        self._unwanted: list[Tab] = []
        self._returned: list[tuple[Chromium, Tab]] = []
        self._taken_at = 0.0
        self._launching, self._wiping = asyncio.Lock(), asyncio.Lock()

    def slot(self, conversation: str) -> TabSlot:
        """Its slot, at the cost of the longest idle conversation's if need be."""
        if conversation not in self.slots and len(self.slots) >= self._settings.max_contexts:
            idle = [name for name, slot in self.slots.items() if slot.idle_for(_TURN_PAUSE_S)]
            if not idle:
                raise NoRoomError
            self.release(min(idle, key=lambda name: self.slots[name].used_at))
        return self.slots.setdefault(conversation, TabSlot())

    def release(self, conversation: str) -> None:
        if (slot := self.slots.get(conversation)) and not slot.steps_under_way:
            del self.slots[conversation]
            if slot.chromium and slot.tab:
                self._returned.append((slot.chromium, slot.tab))

    def discard_tab(self, slot: TabSlot) -> None:
        if slot.tab:
            self._unwanted.append(slot.tab)
        slot.tab = slot.chromium = None

    async def fresh_tab(self, slot: TabSlot) -> Tab:
        self.discard_tab(slot)
        self._taken_at = time.monotonic()
        await self._take_back()
        while self._warm:
            chromium, tab = self._warm.pop()
            if not tab.lost:
                break
            self._unwanted.append(tab)
        else:
            slot.chromium = chromium = await self.chromium()
            tab = await chromium.new_tab()
        slot.chromium, slot.tab = chromium, tab
        return tab

    async def chromium(self) -> Chromium:
        async with self._launching:
            if not self._instances or not self._instances[-1].alive:
                await self._launch()
            return self._instances[-1]

    async def tidy(self) -> None:
        """Call it often. It does what no step should wait for."""
        for conversation in [
            name for name, slot in self.slots.items() if slot.idle_for(self._settings.context_idle_seconds)
        ]:
            self.release(conversation)
        await self._take_back()
        if time.monotonic() - self._taken_at > _SPARES_KEPT_S:
            self._unwanted += [tab for _, tab in self._warm[_WARM_TABS:]]
            del self._warm[_WARM_TABS:]
        while self._unwanted:
            await self._unwanted.pop().close()
        await self._recycle()
        while len(self._warm) < _WARM_TABS and all(slot.idle_for(_LULL_S) for slot in self.slots.values()):
            chromium = await self.chromium()
            self._warm.append((chromium, await chromium.new_tab()))
        for tab in [*(slot.tab for slot in self.slots.values()), *(tab for _, tab in self._warm)]:
            if tab and all(slot.idle_for(_REST_S) for slot in self.slots.values()):
                await tab.give_memory_back()

    @property
    def busy(self) -> bool:
        return any(slot.steps_under_way for slot in self.slots.values())

    async def close(self) -> None:
        await asyncio.gather(*(chromium.close() for chromium in self._instances))

    async def _take_back(self) -> None:
        async with self._wiping:  # a newcomer waits for the tab that is being wiped
            while self._returned:
                chromium, tab = self._returned.pop()
                if chromium is self._instances[-1] and await tab.wipe():
                    chromium.uses += 1
                    self._warm.append((chromium, tab))
                else:
                    self._unwanted.append(tab)

    async def _launch(self) -> None:
        self._instances.append(await Chromium.launch(self._playwright, self.site))
        logger.info("Chromium started")

    async def _recycle(self) -> None:
        """Chromium grows with use, so a worn one is left to empty and then closed."""
        in_use = {slot.chromium for slot in self.slots.values()} | {chromium for chromium, _ in self._warm}
        for chromium in self._instances[:-1]:
            if chromium not in in_use or not chromium.alive:
                self._instances.remove(chromium)
                await chromium.close()
        if (await self.chromium()).uses >= self._settings.recycle_after:
            await self._launch()
            self._unwanted += [tab for _, tab in self._warm]
            self._warm.clear()
