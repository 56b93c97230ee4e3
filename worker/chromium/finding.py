"""Finds a Chromium that launches, and says how it is to be run."""

import os
from collections.abc import Sequence
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright

from worker.programs import find_program

# The headless shell opens a context in a sixth of the full browser's time.
_NAMES = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
# Playwright passes the flags that stop background networking, but a second list of features replaces its own.
_FEATURES_OFF = (
    "AimEnabled,AutofillServerCommunication,BackForwardCache,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,Translate,"
    "ProactivelySwapBrowsingInstance,RenderDocument,SpareRendererForSitePerProcess,"
    "IsolateSandboxedIframes,Prerender2"
)
_FLAGS = (
    f"--disable-features={_FEATURES_OFF}",
    "--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface",
    "--disable-gpu",
    "--in-process-gpu",
    "--no-unsandboxed-zygote",  # only a separate GPU process would come from it
    "--disable-quic",
    "--disable-site-isolation-trials",  # one process for a tab and its frames; contexts stay apart
    "--block-new-web-contents",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


class NoChromiumError(Exception):
    """The message says what was tried and what to install."""


def confinement(origin: str) -> list[str]:
    """Flags that send all but this origin to a proxy whose name never resolves."""
    return [
        "--proxy-server=http://nowhere.invalid:1",
        f"--proxy-bypass-list=<-loopback>;{origin}",
        "--host-resolver-rules=MAP nowhere.invalid ~NOTFOUND",
    ]


def candidates() -> list[Path | None]:
    """USHER_CHROMIUM, then those on PATH, then Playwright's own, for which None stands."""
    names = (os.environ.get("USHER_CHROMIUM", ""), *_NAMES)
    return [*dict.fromkeys(Path(path) for name in names if (path := find_program(name))), None]


async def launch(playwright: Playwright, flags: Sequence[str] = ()) -> tuple[Browser, Path | None]:
    """The first candidate that really starts, and which one that was."""
    failures = []
    for path in candidates():
        try:
            browser = await playwright.chromium.launch(
                executable_path=path,
                args=[*_FLAGS, *flags],
                timeout=60_000,
                handle_sigint=False,
                handle_sigterm=False,
            )
        except Error as error:
            failures.append(f"{path or 'the one of Playwright'}: {error.message.splitlines()[0]}")
        else:
            return browser, path
    raise NoChromiumError(
        "no Chromium launches. Run `python -m playwright install --with-deps --only-shell chromium`, "
        "or name one in USHER_CHROMIUM. Tried " + "; ".join(failures)
    )
