"""One running Chromium, confined to one site."""

from playwright.async_api import Browser, CDPSession, Page, Playwright, ViewportSize

from worker.addresses import origin_of
from worker.chromium import finding
from worker.chromium.gate import Gate
from worker.chromium.tab import Tab
from worker.http import user_agent
from worker.site import Site

WIDTH, HEIGHT = 1280, 800


class Chromium:
    def __init__(self, browser: Browser, session: CDPSession, site: Site) -> None:
        self._browser, self._session = browser, session
        self.gate = Gate(session, site)
        self.uses = 0

    @classmethod
    async def launch(cls, playwright: Playwright, site: Site, images: bool = False) -> "Chromium":
        settings = f"--blink-settings=lazyLoadEnabled=false,imagesEnabled={str(images).lower()}"
        browser, _ = await finding.launch(playwright, [*finding.confinement(origin_of(site.home)), settings])
        chromium = cls(browser, await browser.new_browser_cdp_session(), site)
        await chromium.gate.install()
        return chromium

    @property
    def alive(self) -> bool:
        return self._browser.is_connected()

    async def ping(self) -> None:
        await self._session.send("Browser.getVersion")

    async def new_page(self) -> tuple[Page, CDPSession, str]:
        """In a context of its own, with a DevTools session and the id by which the gate knows its frame."""
        context = await self._browser.new_context(
            viewport=ViewportSize(width=WIDTH, height=HEIGHT),
            user_agent=user_agent(self._browser.version),
            accept_downloads=False,
        )
        context.set_default_timeout(0)  # a step has its own limit
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        return page, session, (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    async def new_tab(self) -> Tab:
        self.uses += 1
        tab = Tab(*await self.new_page(), self.gate)
        await tab.prepare()
        return tab

    async def close(self) -> None:
        await self._browser.close()
