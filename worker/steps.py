"""Carries out what the tasks ask for, on the browser's loop, and replies through Redis."""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial

from playwright.async_api import Error
from redis import RedisError
from redis.asyncio import Redis

from worker import messages
from worker.chromium.screenshots import Screenshots
from worker.chromium.snapshot import Scene
from worker.chromium.tab import Tab
from worker.masking import masker
from worker.messages import PictureOrder, RobotsOrder, Step, StepResult
from worker.page import BrowserUnavailableError, Page, PageTooLargeError, page_to_json
from worker.site_rules import NO_RULES, SiteRules
from worker.tabs import NoRoomError, Tabs, TabSlot

logger = logging.getLogger(__name__)

_STEP_LIMIT_S = 25
_REPLY_KEPT_S = 60
_PICTURE_DEFERRAL_S = 0.4
_MAX_PICTURES_WAITING = 12
# Taking a step marks it, so that a message delivered twice is carried out once.
_TAKE = """
if redis.call('hget', KEYS[1], 'step') ~= ARGV[1] then return 0 end
redis.call('hset', KEYS[1], 'step', ARGV[2])
return 1
"""


class Steps:
    def __init__(self, name: str, redis: Redis, tabs: Tabs, screenshots: Screenshots) -> None:
        self._name, self._redis, self._tabs, self._screenshots = name, redis, tabs, screenshots
        self._take = redis.register_script(_TAKE)
        self._drawing = asyncio.Lock()
        self._pictures_waiting = 0

    async def step(self, step: Step) -> None:
        try:
            slot = self._tabs.slot(step.conversation)
        except NoRoomError:
            await self._reply(step.id, StepResult(problem="busy").model_dump_json())
            return
        slot.steps_under_way += 1
        try:
            async with slot.lock:
                if await self._advance_claim(step, step.id, f"{step.id} taken"):
                    if slot.last_reply[0] != step.id:
                        result = await self._attempt(slot, step)
                        slot.last_reply = ("" if result.problem else step.id, result.model_dump_json())
                    await self._reply(step.id, slot.last_reply[1])
                elif slot.last_reply[0] != step.id:
                    await self._reply(
                        step.id,
                        StepResult(problem="withdrawn", detail="the step was withdrawn").model_dump_json(),
                    )
        finally:
            slot.steps_under_way -= 1
            slot.used_at = time.monotonic()

    async def release(self, conversation: str) -> None:
        self._tabs.release(conversation)

    async def robots(self, order: RobotsOrder) -> None:
        await self._reply(order.id, await self._tabs.site.robots())

    async def picture(self, order: PictureOrder) -> None:
        drawn = ""
        if self._pictures_waiting < _MAX_PICTURES_WAITING:
            self._pictures_waiting += 1
            try:
                drawn = await self._draw(order)
            except (ValueError, Error, TimeoutError) as error:
                logger.warning("no picture: %r", error)
            finally:
                self._pictures_waiting -= 1
        await self._reply(order.id, drawn)

    async def _draw(self, order: PictureOrder) -> str:
        scene = Scene.unpack(order.scene)
        deadline = time.monotonic() + _PICTURE_DEFERRAL_S
        async with self._drawing:
            while self._tabs.busy and time.monotonic() < deadline:  # customers' turns come first
                await asyncio.sleep(0.02)
            picture = await self._screenshots.draw(scene, order.whole_page)
        return picture.model_dump_json()

    async def _attempt(self, slot: TabSlot, step: Step) -> StepResult:
        context = {"fields": {"conversation": step.conversation}}
        mask = masker(step.secrets)
        try:
            async with asyncio.timeout(_STEP_LIMIT_S):
                if not self._tabs.site.up:  # it may be back, and with rules
                    await self._tabs.site.refresh()
                tab = await self._tab_for(slot, step)
                page = await self._perform(tab, step)
                session = await tab.session(self._name)
            return StepResult(
                page=page_to_json(page),
                session=session,
                scene=tab.scene,
                used_scene=tab.used_scene,
                sent=tab.sent(),
            )
        except BrowserUnavailableError as error:
            detail = mask(str(error))
            logger.warning("%s", detail, extra=context)
            return StepResult(
                problem="size" if isinstance(error, PageTooLargeError) else "site", detail=detail
            )
        except TimeoutError:
            result = StepResult(problem="site", detail=f"the page did not load within {_STEP_LIMIT_S} s")
            logger.warning("%s", result.detail, extra=context)
        except Exception as error:  # whatever broke, the caller is waiting, and a new tab may do better
            result = StepResult(
                problem="browser", detail=mask(f"the browser failed: {error}".splitlines()[0])
            )
            logger.warning(
                "%s", result.detail, extra=context, exc_info=not (isinstance(error, Error) or step.secrets)
            )
        self._tabs.discard_tab(slot)
        return result

    async def _tab_for(self, slot: TabSlot, step: Step) -> Tab:
        """The conversation's tab here, unless it has been on another worker since."""
        kept = slot.tab if slot.tab and not slot.tab.lost and step.session.worker == self._name else None
        tab = kept or await self._tabs.fresh_tab(slot)
        tab.visitor.given = SiteRules.loads(step.rules) if step.rules else NO_RULES
        tab.visitor.lesson = (tab.visitor.lesson or []) if step.lesson else None
        tab.secrets.update(step.secrets)
        if not kept:
            await tab.resume(step.session)
        return tab

    async def _perform(self, tab: Tab, step: Step) -> Page:
        if step.action:
            return await tab.act(step.action, step.permit, partial(self._note_sending, step))
        return await (tab.open(step.url) if step.url else tab.observe())

    async def _note_sending(self, step: Step) -> bool:
        """Whether the step may still change the site. From here on, nobody repeats it."""
        sent = f"{step.id} sent"
        return await self._advance_claim(step, f"{step.id} taken", sent) or await self._advance_claim(
            step, sent, sent
        )

    async def _advance_claim(self, step: Step, expected: str, following: str) -> bool:
        try:
            return bool(await self._take([messages.claim_key(step.conversation)], [expected, following]))
        except RedisError:
            return False

    async def _reply(self, request: str, body: str) -> None:
        key = messages.reply_key(self._name, request)
        with suppress(RedisError):  # the caller has lost Redis too, and knows
            commands = self._redis.pipeline(transaction=False)
            commands.rpush(key, body)
            commands.expire(key, _REPLY_KEPT_S)
            await commands.execute()
