"""Draws scenes as pictures, with no cookies and none of the site's scripts.

This takes a Chromium of its own, started when first needed, so that conversations need load no images.
"""

import asyncio
from base64 import b64decode
from importlib.resources import files
from urllib.parse import urlsplit

from playwright.async_api import Playwright

from worker.chromium.devtools import BrowserLostError, Json, Target
from worker.chromium.gate import Gate
from worker.chromium.instance import Chromium
from worker.chromium.snapshot import Scene
from worker.messages import Picture
from worker.site import Site

_SCRIPT = files("worker.chromium").joinpath("screenshots.js").read_text(encoding="utf-8")
_MAX_SIDE = 5000
_QUALITY = 72
_LIMIT_S = 8


class Screenshots:
    def __init__(self, playwright: Playwright, site: Site, recycle_after: int) -> None:
        self._playwright, self._site, self._recycle_after = playwright, site, recycle_after
        self._chromium: Chromium | None = None
        self._target: Target | None = None

    async def draw(self, scene: Scene, whole_page: bool) -> Picture:
        """One at a time."""
        if self._chromium and (not self._chromium.alive or self._chromium.uses >= self._recycle_after):
            await self.close()
        chromium = self._chromium = self._chromium or await Chromium.launch(
            self._playwright, self._site, images=True
        )
        chromium.uses += 1
        try:
            async with asyncio.timeout(_LIMIT_S):
                self._target = self._target or await chromium.devtools.new_target()
                return await _draw(self._target, chromium.gate, self._site.home, scene, whole_page)
        except (TimeoutError, BrowserLostError):
            await self.close()
            raise

    async def close(self) -> None:
        chromium, self._chromium, self._target = self._chromium, None, None
        if chromium:
            await chromium.close()


async def _draw(target: Target, gate: Gate, home: str, scene: Scene, whole_page: bool) -> Picture:
    gate.stills[target.frame] = scene.html
    # The site may have moved since, and its styles with it.
    site = urlsplit(home)
    await target.send(
        "Page.navigate", url=urlsplit(scene.url)._replace(scheme=site.scheme, netloc=site.netloc).geturl()
    )
    layout = await target.call(
        _SCRIPT, scene.controls, scene.positions, scene.highlighted, whole_page, _MAX_SIDE
    )
    area: Json = {}
    if whole_page:
        clip = {"x": 0, "y": 0, "width": layout["width"], "height": layout["height"], "scale": 1}
        area = {"clip": clip, "captureBeyondViewport": True}
    shot = await target.send(
        "Page.captureScreenshot", format="jpeg", quality=_QUALITY, optimizeForSpeed=True, **area
    )
    return Picture(jpeg=b64decode(shot["data"]), snapshot=scene.snapshot, **layout)
