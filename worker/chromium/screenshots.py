"""Draws scenes as pictures, with no cookies and none of the site's scripts.

This takes a Chromium of its own, started when first needed, so that conversations need load no images.
"""

import asyncio
import json
from urllib.parse import urlsplit

from playwright.async_api import Error, FloatRect, Page, Playwright, ViewportSize

from worker.addresses import looks_private
from worker.admission import is_on_site
from worker.chromium import script
from worker.chromium.gate import Gate
from worker.chromium.instance import HEIGHT, WIDTH, Chromium
from worker.chromium.snapshot import STRIDE, Scene
from worker.messages import Picture
from worker.site import Site

_SCRIPT = f"(details) => {{{script('elements', 'picture')} return dress(JSON.parse(details))}}"
_PHONE, _DESKTOP = ViewportSize(width=390, height=780), ViewportSize(width=WIDTH, height=HEIGHT)
_MAX_SIDE = 5000
_QUALITY = 72
_LIMIT_S = 8


class Screenshots:
    def __init__(self, playwright: Playwright, site: Site, recycle_after: int) -> None:
        self._playwright, self._site, self._recycle_after = playwright, site, recycle_after
        self._chromium: Chromium | None = None
        self._canvas: tuple[Page, str] | None = None  # and its frame's id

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
                if not self._canvas:
                    page, _, frame = await chromium.new_page()
                    self._canvas = page, frame
                return await _draw(*self._canvas, chromium.gate, scene, whole_page)
        except (TimeoutError, Error):
            await self.close()
            raise

    async def close(self) -> None:
        chromium, self._chromium, self._canvas = self._chromium, None, None
        if chromium:
            await chromium.close()


async def _draw(page: Page, frame: str, gate: Gate, scene: Scene, whole_page: bool) -> Picture:
    """At a phone's width, which the chat has room for, unless that folds away what an operator must see."""
    # The site may have moved since, and its styles with it.
    url, site = urlsplit(scene.url)._replace(fragment=""), urlsplit(gate.site.home)
    if looks_private(scene.url) and not is_on_site(scene.url, gate.site.home, gate.site.rules):
        url = url._replace(scheme=site.scheme, netloc=site.netloc)
    details: dict[str, object] = {
        "controls": scene.controls,
        "frames": scene.frames,
        "positions": scene.positions,
    }
    details |= {
        "highlighted": scene.highlighted,
        "wholePage": whole_page,
        "maxSide": _MAX_SIDE,
        "stride": STRIDE,
    }
    for window in (_PHONE, _DESKTOP):
        if page.viewport_size != window:
            await page.set_viewport_size(window)
        gate.stills[frame] = scene.html
        await page.goto(url.geturl())
        layout = await page.evaluate(_SCRIPT, json.dumps(details))
        if not (layout.pop("folded") and whole_page):
            break
    clip = FloatRect(x=0, y=0, width=layout["width"], height=layout["height"])
    jpeg = await page.screenshot(
        type="jpeg", quality=_QUALITY, clip=clip, full_page=whole_page, caret="initial"
    )
    return Picture(jpeg=jpeg, snapshot=scene.snapshot, **layout)
