"""The pages that a crawl means to visit, and how a browser gets to each."""

import re
from collections.abc import Collection, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from protego import Protego

from policy.pages.links import looks_like_buying
from policy.schema.showing import Place
from worker.addresses import origin_of
from worker.page import Action, Browser, BrowserUnavailableError, Element, Page, Verb

# A list of names, a link that the reader made nothing of, a film's or a theatre's page, one day,
# the rest of a list, or the days after those shown.
Purpose = Literal["list", "guess", "name", "day", "next", "later"]
ROBOT = "Usher"
_FILE = re.compile(r"(?i)\.(pdf|jpe?g|png|gif|svg|webp|ics|zip|mp[34]|csv|xml|rss)$|/ical/?$")


class Move(NamedTuple):
    """An action on a control that is found again by how it looks, since its index may shift."""

    verb: Verb
    looks: tuple[str, ...]
    nth: int
    text: str = ""

    @classmethod
    def on(cls, page: Page, index: int, verb: Verb = "click", text: str = "") -> "Move":
        looks = _looks(page.elements[index])
        return cls(verb, looks, sum(_looks(each) == looks for each in page.elements[:index]), text)

    def find(self, page: Page) -> int | None:
        alike = [index for index, each in enumerate(page.elements) if _looks(each) == self.looks]
        return alike[self.nth] if self.nth < len(alike) else None


def _looks(element: Element) -> tuple[str, ...]:
    return element.kind, element.text, element.label


class Way(NamedTuple):
    url: str
    moves: tuple[Move, ...] = ()  # made once the address is open


@dataclass(frozen=True, slots=True)
class Visit:
    purpose: Purpose
    way: Way
    key: Hashable  # equal for visits that would show the same
    place: Place = field(default_factory=Place)  # what the page should show
    after: str = ""  # among later days, the last day that was shown before
    depth: int = 0  # guesses in a row, or empty pages of later days in a row
    slot: Hashable = None  # equal for links that one line of a template wrote
    refusal: str = ""  # why it must not be made


def is_address(href: str, here: str) -> bool:
    """Whether a link has a page of its own, and is no script's button or jump within this page."""
    address, is_fragment, fragment = href.partition("#")
    is_jump = is_fragment and address == here.partition("#")[0] and not fragment.startswith(("/", "!"))
    return href.startswith(("http:", "https:")) and not is_jump


class NotVisitedError(Exception):
    """The message finishes the sentence "The page ...", in plain words."""


class Tab:
    """A browser that passes no permit, and keeps to what a crawl may touch."""

    def __init__(self, browser: Browser, budget: int) -> None:
        self._browser, self.budget, self.fetched = browser, budget, 1
        self.home = self._page = browser.act(Action("home"))
        self.rules = browser.rules()
        self._robots = Protego.parse(browser.robots())
        self._at: Way | None = Way(self.home.url)
        self._remembered: dict[Way, Page | NotVisitedError] | None = {}

    def dismiss(self, banner: int) -> None:
        """Close a notice that lies over the home page."""
        if not self.refusal(self.home, banner):
            self._browser.act(Action("click", self.home.snapshot, banner))
            self.home = self._page = self._browser.act(Action("home"))

    def stop_remembering(self) -> None:
        """Until now, a page that was asked for twice was fetched once."""
        self._remembered = None

    def is_page_of_site(self, url: str) -> bool:
        origins = map(origin_of, (self.home.url, *self.rules.origins))
        return origin_of(url) in origins and not _FILE.search(urlsplit(url).path)

    def refusal(self, page: Page, index: int, titles: Collection[str] = ()) -> str:
        """Why this control must be left alone, if so."""
        element = page.elements[index]
        action = page.forms[element.form].action if element.form >= 0 else ""
        if looks_like_buying(element, self.rules, action, titles):
            return "has a link or button that looks as if it buys, so it was left alone"
        return self._refusal_of(element.href if is_address(element.href, page.url) else action or page.url)

    def _refusal_of(self, url: str) -> str:
        if not self.is_page_of_site(url):
            return "is a file, or on another site"
        return "" if self._robots.can_fetch(url, ROBOT) else "is closed to Usher by robots.txt"

    def linked_from_home(self, index: int) -> Page | None:
        way = Way(self.home.elements[index].href)
        with suppress(NotVisitedError):
            return self.go(way) if self.can_reach(way) and not self.refusal(self.home, index) else None
        return None

    def can_reach(self, way: Way) -> bool:
        return self.fetched < self.budget or way == self._at or way in (self._remembered or ())

    def go(self, way: Way) -> Page:
        """Raises NotVisitedError, or BrowserUnavailableError if the whole site is down."""
        pages = {} if self._remembered is None else self._remembered
        if way not in pages:
            try:
                pages[way] = self._go(way)
            except NotVisitedError as error:
                pages[way] = error
        if isinstance(page := pages[way], NotVisitedError):
            raise page
        return page

    def _go(self, way: Way) -> Page:
        if refusal := self._refusal_of(way.url):
            raise NotVisitedError(refusal)
        at, self._at = self._at, None
        made = len(at.moves) if at and at == Way(way.url, way.moves[: len(at.moves)]) else None
        self.fetched += at != way
        try:
            if made is None:
                self._page = _checked(self._browser.open(way.url))
            for move in way.moves[made or 0 :]:
                self._page = self._make(move)
        except BrowserUnavailableError as error:
            self._browser.open(self.home.url)  # one broken page is no reason to stop
            raise NotVisitedError(f"could not be loaded ({error})") from error
        self._at = way
        return _checked(self._page)

    def _make(self, move: Move) -> Page:
        if (index := move.find(self._page)) is None:
            raise NotVisitedError("no longer has the control that leads on")
        return _checked(self._browser.act(Action(move.verb, self._page.snapshot, index, move.text)))


def _checked(page: Page) -> Page:
    if page.fault == "blocked":
        raise NotVisitedError("needs a request that the site's rules do not list as a read")
    if page.fault or page.status >= 400:
        raise NotVisitedError("could not be loaded" if page.fault else f"answered {page.status}")
    return page
