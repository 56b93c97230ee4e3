"""Plays a recording in Usher's own browser, by the same actions that the policy has."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace

from policy.language.names import fold
from policy.teaching.site.demonstration import LessonError, Move
from worker.addresses import origin_of
from worker.lesson import Found, LessonBrowser
from worker.page import Action, BrowserUnavailableError, Page, Verb
from worker.recording import RecordedStep

PATIENCE_S = 12.0  # for an element to appear
LIMIT_S = 300
_ROLE = re.compile(r"""\[role=["']?(\w+)["']?\]""")
_FAULTS = {
    "stale": "the page keeps changing",
    "failed": "the element cannot be used so, or its form is incomplete",
}


def replay(steps: Sequence[RecordedStep], browser: LessonBrowser, home: str) -> tuple[Move, ...]:
    """This really books."""
    first = next((step.url for step in steps if step.type == "navigate"), home)
    if origin_of(first) != origin_of(home):
        raise LessonError(f"the recording begins at {first:.100}, which is not on {home}")
    player, deadline = _Player(browser), time.monotonic() + LIMIT_S
    for number, (step, following) in enumerate(zip(steps, [*steps[1:], None], strict=True), 1):
        only_focuses = step.type == "click" and following and following.type == "change"
        try:
            if time.monotonic() > deadline:
                raise LessonError(f"the recording has taken more than {LIMIT_S} s")
            player.play(number, step, bool(only_focuses))
        except (LessonError, BrowserUnavailableError) as error:
            raise LessonError(f"step {number} ({step.type}) failed: {error}") from None
    player.look_again()
    return tuple(player.moves)


class _Player:
    def __init__(self, browser: LessonBrowser) -> None:
        self._browser = browser
        self._page = Page("", "", "", ())
        self.moves: list[Move] = []

    def play(self, number: int, step: RecordedStep, only_focuses: bool) -> None:
        if step.type == "navigate":
            self._note(number, Action("open"), self._browser.open(step.url))
        elif step.type == "keyDown" and step.key == "Enter":
            self._press_enter(number)
        elif step.type in ("click", "doubleClick", "change"):
            for _ in range(1 + (step.type == "doubleClick")):
                self._use(number, step, only_focuses)

    def look_again(self) -> None:
        """What has happened since still belongs to the last move."""
        self._page, late = self._browser.observe(), self._browser.sent()
        if self.moves:
            self.moves[-1] = replace(
                self.moves[-1], after=self._page, requests=(*self.moves[-1].requests, *late)
            )

    def _use(self, number: int, step: RecordedStep, only_focuses: bool) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            found = self._find(step)
            if found and found.element < 0:  # a script may have drawn it since the page was read
                self.look_again()
                found = self._find(step)
            is_late = time.monotonic() > deadline
            if found is None and is_late:
                raise LessonError(f"nothing on {self._page.url} matches {step.selectors[0][-1]!r:.100}")
            if found and (is_late or found.element < 0 or not self._page.elements[found.element].disabled):
                action = self._action(step, found, only_focuses)
                if action is None or self._do(number, action, may_retry=not is_late):
                    return
            time.sleep(0.3)
            self.look_again()

    def _action(self, step: RecordedStep, found: Found, only_focuses: bool) -> Action | None:
        kind = self._page.elements[found.element].kind if found.element >= 0 else ""
        verb: Verb = "click"
        if step.type != "change":
            if not kind or kind == "select" or (kind == "field" and only_focuses):
                return None  # a click beside all controls, or one that only gives the focus
        elif kind == "choice":
            return None  # the click before has ticked it
        elif kind == "select" and not found.option:
            raise LessonError("the list has no such option")
        elif kind in ("field", "select"):
            verb = "type" if kind == "field" else "select"
        else:
            raise LessonError("that is no field that Usher can type in")
        return Action(
            verb, self._page.snapshot, found.element, found.option or step.value, secret=verb == "type"
        )

    def _do(self, number: int, action: Action, may_retry: bool = False) -> bool:
        page = self._browser.act(action)
        if page.fault == "stale" and may_retry:
            return False
        if page.fault:
            raise LessonError(_FAULTS.get(page.fault, "it leads to no web page"))
        self._note(number, action, page)
        return True

    def _note(self, number: int, action: Action, page: Page) -> None:
        if page.fault or page.status >= 400:
            raise LessonError(
                f"the site answered {page.status}" if page.status >= 400 else "it cannot be opened"
            )
        self.moves.append(Move(number, self._page, action, page, self._browser.sent()))
        self._page = page

    def _press_enter(self, number: int) -> None:
        """In a field, it presses the first button of the form."""
        last = self.moves[-1] if self.moves else None
        if last and last.element and last.element.kind == "field" and last.before.url == self._page.url:
            for index, each in enumerate(self._page.elements):
                if each.form == last.element.form >= 0 and each.input_type == "submit":
                    self._do(number, Action("click", self._page.snapshot, index))
                    return

    def _find(self, step: RecordedStep) -> Found | None:
        """Names come first, as they outlast a change of layout; a select is also needed in the document."""
        named = [self._named(each[-1]) for each in step.selectors if each[-1].startswith(("aria/", "text/"))]
        unique = [Found(indexes[0]) for indexes in named if len(indexes) == 1]
        if unique and self._page.elements[unique[0].element].kind != "select":
            return unique[0]
        located = (each for each in step.selectors if not each[-1].startswith(("aria/", "text/")))
        found = [each for selector in located if (each := self._browser.find(selector, step.value))]
        return next((each for each in found if each.element >= 0), next(iter((*unique, *found)), None))

    def _named(self, selector: str) -> list[int]:
        kind, _, words = selector.partition("/")
        wanted = fold(_ROLE.sub("", words))
        return [
            index
            for index, each in enumerate(self._page.elements)
            if wanted
            and each.kind != "text"
            and wanted in (fold(each.text), fold(each.label) * (kind == "aria"))
        ]
