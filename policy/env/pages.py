"""The true labels of a simulated site's pages."""

from functools import lru_cache
from weakref import WeakKeyDictionary

from policy.env.browser import InProcessBrowser
from policy.pages.labels import Label
from policy.pages.reading import Labels
from worker.page import Page

_LABELLED: WeakKeyDictionary[InProcessBrowser, dict[str, Labels]] = WeakKeyDictionary()


@lru_cache(maxsize=4096)
def _as_labels(roles: frozenset[str]) -> frozenset[Label]:
    return frozenset(map(Label, roles))


def true_labels(browser: InProcessBrowser, page: Page) -> Labels:
    """Of the page that the browser is on, or of one that was labelled before: the crawl reads pages twice."""
    known = _LABELLED.setdefault(browser, {})
    if page.snapshot not in known:
        known[page.snapshot] = tuple(map(_as_labels, browser.roles(page)))
    return known[page.snapshot]
