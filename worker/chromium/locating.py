"""Finds the element of a reading that a recorded selector names."""

from collections.abc import Sequence
from contextlib import suppress

from playwright.async_api import Error, Frame

from worker import dom
from worker.chromium import script
from worker.chromium.snapshot import STRIDE, Snapshot
from worker.lesson import Found

_SCRIPT = script("locating")
_LIMIT_MS = 2000


async def locate(
    frames: Sequence[Frame], snapshot: Snapshot, selector: Sequence[str], value: str
) -> Found | None:
    """Each part of the selector is looked for within the one before, as the Recorder enters shadow trees."""
    for number, frame in enumerate(frames):
        places = [
            (node.position % STRIDE if node.position // STRIDE == number else -1, element.kind != "text")
            for node, element in zip(snapshot.nodes, snapshot.page.elements, strict=True)
        ]
        with suppress(Error):  # a selector that is none, or a page that is being replaced
            locator = frame.locator(_for_playwright(selector[0]))
            for part in selector[1:]:
                locator = locator.locator(_for_playwright(part))
            if await locator.count():
                index, option = await locator.first.evaluate(_SCRIPT, [places, value], timeout=_LIMIT_MS)
                return Found(index, dom.options_of(snapshot.nodes[index])[option].text if option >= 0 else "")
    return None


def _for_playwright(part: str) -> str:
    if part.startswith("xpath/"):
        return f"xpath={part.removeprefix('xpath/')}"
    return f"css={part.removeprefix('pierce/')}"
