"""One running Chromium, confined to one site."""

from playwright.async_api import Browser, Playwright

from worker.addresses import origin_of
from worker.chromium import finding
from worker.chromium.devtools import DevTools
from worker.chromium.gate import Gate
from worker.chromium.tab import Tab
from worker.site import Site


class Chromium:
    def __init__(self, browser: Browser, devtools: DevTools, site: Site) -> None:
        self._browser, self.devtools = browser, devtools
        self.gate = Gate(devtools, site)
        self.uses = 0

    @classmethod
    async def launch(cls, playwright: Playwright, site: Site, images: bool = False) -> "Chromium":
        flags = [
            *finding.confinement(origin_of(site.home)),
            *([] if images else ["--blink-settings=imagesEnabled=false"]),
        ]
        browser, _ = await finding.launch(playwright, flags)
        chromium = cls(browser, DevTools(browser, await browser.new_browser_cdp_session()), site)
        await chromium.gate.install()
        return chromium

    @property
    def alive(self) -> bool:
        return self._browser.is_connected()

    async def ping(self) -> None:
        await self.devtools.send("Browser.getVersion")

    async def new_tab(self) -> Tab:
        self.uses += 1
        tab = Tab(await self.devtools.new_target(), self.gate)
        await tab.prepare()
        return tab

    async def close(self) -> None:
        await self._browser.close()
