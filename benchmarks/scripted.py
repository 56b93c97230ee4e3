"""The browser benchmarks' baseline: plain Playwright, making the clicks that the policy made."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from policy.assistant import Assistant, Tools
from policy.env.episode import MemoryLedger
from worker import page as ours
from worker.chromium.instance import HEIGHT, WIDTH
from worker.direct import working_chromium

# The cheapest useful snapshot: one JSON string of the visible controls and texts.
_SNAPSHOT = """() => JSON.stringify([...document.body.querySelectorAll("*")]
  .filter((node) => node.matches("a, button, input, select") || !node.children.length)
  .filter((node) => node.checkVisibility())
  .map((node) => [node.localName, node.textContent, node.id, node.className, node.value, node.href]))"""


@dataclass(frozen=True)
class Move:
    action: ours.Action
    element: ours.Element | None
    seconds: float  # deciding included
    url: str  # where it led


def policy_moves(assistant: Assistant, browser: ours.Browser, sentence: str) -> list[Move]:
    """The steps that the policy takes from a sentence to its summary."""
    dialogue, _ = assistant.start()
    tools, page, moves = Tools(browser, MemoryLedger()), browser.observe(), []
    dialogue.hear(sentence)
    while True:
        started = time.perf_counter()
        step = dialogue.step(tools)
        seconds = time.perf_counter() - started
        if step.reply:
            if not any(act["act"] == "confirm" for act in step.reply.acts):
                raise RuntimeError(f"{sentence!r} led to no summary: {step.reply.text}")
            return moves
        if (action := step.choice.action) and step.page:
            element = page.elements[action.element] if action.element >= 0 else None
            moves.append(Move(action, element, seconds, step.page.url))
        page = step.page or page


@contextmanager
def plain_playwright() -> Iterator[Browser]:
    """The same Chromium as the workers', as Playwright launches it by default."""
    path, _ = working_chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def new_page(browser: Browser) -> Page:
    return browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})


def perform(page: Page, move: Move) -> None:
    if move.element is None:
        page.go_back() if move.action.verb == "back" else page.goto(move.url)
    elif move.action.verb == "type":
        _locate(page, move.element).fill(move.action.text)
        page.wait_for_function("!document.querySelector('[aria-busy=true]')")
    elif move.action.verb == "select":
        _locate(page, move.element).select_option(label=move.action.text)
    else:
        _locate(page, move.element).click()
        page.wait_for_load_state()


def snapshot(page: Page) -> Any:
    return json.loads(page.evaluate(_SNAPSHOT))


def _locate(page: Page, element: ours.Element) -> Locator:
    if element.href:
        href = urlsplit(element.href)._replace(scheme="", netloc="").geturl()
        return page.locator(f"a[href={json.dumps(href)}]").first
    if element.kind == "button":
        return page.get_by_role("button", name=element.label or element.text, exact=True).first
    return page.get_by_label(element.label).or_(page.get_by_placeholder(element.label)).first
