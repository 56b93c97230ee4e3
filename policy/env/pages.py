"""Pages with their true labels, from walks over drawn sites: what the reader learns from."""

import random
from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary

from policy.env.browser import InProcessBrowser
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reading import Labels
from sitemirror.simulation import draw_site
from worker.page import Action, Page, Permit

STEPS_A_WALK = 16
# How strongly a walk is drawn to each kind of control, so that the rare last pages are reached.
_PULL = {
    Label.PURCHASE: 30,
    Label.PROCEED: 20,
    Label.BOOK: 8,
    Label.DISMISS: 6,
    Label.COUNT: 8,
    Label.PLUS: 6,
}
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


def walk(
    seed: int, layout: str = "random", unseen_films: bool = False
) -> Iterator[tuple[Page, Labels, Directory]]:
    """Distinct pages of one site, each with the site's names."""
    site, rng = draw_site(seed, layout, unseen_films=unseen_films), random.Random(seed)
    theatres = {each.name: {"city": each.city} for each in site.theatres}
    directory = Directory({film.title: {} for film in site.films}, theatres)
    browser, seen = InProcessBrowser(site), set()
    page = browser.observe()
    for _ in range(STEPS_A_WALK):
        labels = true_labels(browser, page)
        if page.snapshot not in seen:
            seen.add(page.snapshot)
            yield page, labels, directory
        action = _wander(page, labels, [*directory.films, *directory.theatres], rng)
        form = page.elements[action.element].form if action.verb == "click" else -1
        page = browser.act(action, Permit("purchase", page.forms[form]) if form >= 0 else None)


def _wander(page: Page, labels: Labels, names: list[str], rng: random.Random) -> Action:
    by_kind: dict[frozenset[Label], list[int]] = {}
    for index, element in enumerate(page.elements):
        if labels[index] and element.kind != "text" and not element.disabled:
            by_kind.setdefault(labels[index], []).append(index)
    if not by_kind or any(Label.CODE in each for each in labels):
        return Action("home")
    unsent = {each.form for each in page.elements if each.value != each.served}
    pulls = [
        8 if Label.APPLY in kind and unsent else max(_PULL.get(label, 1) for label in kind)
        for kind in by_kind
    ]
    index = rng.choice(rng.choices(list(by_kind.values()), pulls)[0])
    element = page.elements[index]
    if element.kind == "select" and element.options:
        return Action("select", page.snapshot, index, rng.choice(element.options))
    if element.kind == "field":
        name = rng.choice(names)
        query = rng.choice((name, name[: rng.randint(2, 6)], name[::-1]))
        return Action(
            "type", page.snapshot, index, str(rng.randint(0, 11)) if Label.COUNT in labels[index] else query
        )
    return Action("click", page.snapshot, index)
