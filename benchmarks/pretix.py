"""From one full sentence to the summary on real pretix, beside a plain Playwright script that does the same.

    python -m benchmarks.pretix [--runs 10]

The script knows every address and selector, and stops once it has read the review page's total.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.scripted import new_page, plain_playwright
from tests.support.chat import Chat
from tests.support.instance import Instance
from tests.support.pretix import running_pretix
from tests.support.pretix_site import ZONE

EMAIL, PHONE, TOTAL = "kim@example.org", "020 7946 0321", "19.00"
SENTENCE = f"Two tickets for Brief Encounter tomorrow at 8:45 pm. I'm at {EMAIL}, phone {PHONE}"


def by_chat(url: str) -> float:
    with Chat(url) as chat:
        chat.wait_for(type="bot")
        started = time.perf_counter()
        assert chat.say(SENTENCE).act("confirm")["order"]["total"] == TOTAL
        return time.perf_counter() - started


def by_script(browser: Browser, url: str) -> float:
    page = new_page(browser)
    started = time.perf_counter()
    page.goto(f"{url}brief/4/")
    page.locator("input.input-item-count").first.fill("2")
    page.get_by_role("button", name="Add to cart").click()
    page.get_by_role("button", name="Proceed with checkout").click()
    page.locator("#id_email").fill(EMAIL)
    page.locator("#id_phone_1").fill(PHONE)
    for step in ("payment", "confirm"):
        page.get_by_role("button", name="Continue").click()
        page.wait_for_url(f"**/{step}/")
    assert TOTAL in page.locator(".cart-row.total").inner_text()
    seconds = time.perf_counter() - started
    page.context.close()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as name, running_pretix(Path(name) / "pretix") as shop:
        shop.teach(Path(name))
        with Instance(name, "--site-url", shop.url, "--timezone", ZONE) as up, plain_playwright() as browser:
            pairs = [(by_chat(up.url), by_script(browser, shop.url)) for _ in range(runs + 1)][1:]
    usher, script = (statistics.median(each) for each in zip(*pairs, strict=True))
    figures = {"usher_s": usher, "playwright_s": script, "ratio": usher / script}
    print(json.dumps({"runs": runs} | {key: round(value, 2) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
