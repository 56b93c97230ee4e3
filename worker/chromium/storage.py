"""What a site keeps in a tab: cookies, and local and session storage. It moves with the conversation."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

from playwright.async_api import BrowserContext, Error, Page

from worker.chromium.snapshot import loads_whole
from worker.messages import Stored

_COOKIE_FIELDS = ("name", "value", "domain", "path", "secure", "httpOnly", "sameSite")
_FILL = """(stored) => {
  for (const [key, value] of Object.entries(stored.local ?? {})) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(stored.session ?? {})) sessionStorage.setItem(key, value);
}"""


async def cookies_of(context: BrowserContext) -> list[dict[str, Any]]:
    cookies: list[dict[str, Any]] = loads_whole(json.dumps(await context.cookies(), ensure_ascii=False))
    return [{name: each[name] for name in _COOKIE_FIELDS if name in each} for each in cookies]


async def put_cookies(context: BrowserContext, cookies: Sequence[Mapping[str, Any]]) -> None:
    """Chromium takes some cookies from a site that it refuses from us. Only those are lost."""
    try:
        await context.add_cookies(cast(Any, list(cookies)))
    except Error:
        for cookie in cookies:
            with suppress(Error):
                await context.add_cookies(cast(Any, [cookie]))


async def put_storage(page: Page, stored: Stored) -> None:
    """Into the origin that the page is on."""
    await page.evaluate(_FILL, stored)
