"""Pages with their true labels, from walks over drawn sites: what the reader learns from."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from policy.env.browser import InProcessBrowser
from policy.env.mix import TRAINED_LAYOUTS, TRAINING_WORLD
from policy.env.pages import true_labels
from policy.env.variation import VariedSite
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reading import Labels
from sitemirror.layouts import Layout, layout_named, random_layout
from sitemirror.simulation import draw_site
from worker.page import Action, Page, Permit

Labelled = tuple[Page, Labels, Directory]
STEPS_A_WALK = 12
FEW_STEPS = 4  # enough to reach showtimes
TEMPLATED = tuple(name for name in TRAINED_LAYOUTS if layout_named(name).own_templates)
_PARTIES = (1, 2, 2, 3, 4, 5)
_STEP_OF_AN_ENTRY = 0.4
_DETAILS = {Label.NAME: "Ada Byron", Label.EMAIL: "ada@example.org", Label.PHONE: "+44 20 7946 0018"}
# How strongly a walk is drawn to each kind of control, so that the rare last pages are reached.
_PULL = {
    Label.PURCHASE: 60,
    Label.CANCEL: 20,
    Label.PROCEED: 60,
    Label.BOOK: 16,
    Label.DISMISS: 6,
    Label.COUNT: 5,
    Label.PLUS: 6,
}


def walk(
    seed: int,
    layout: str | Layout = "random",
    unseen_films: bool = False,
    checkout: Literal["plain", "random", "unseen"] = "plain",
    varied: bool = False,
    steps: float = STEPS_A_WALK,
) -> Iterator[Labelled]:
    """Distinct pages of one site, each with the site's names."""
    site, rng = draw_site(seed, layout, unseen_films=unseen_films, checkout=checkout), random.Random(seed)
    theatres = {each.name: {"city": each.city} for each in site.theatres}
    variation = VariedSite(site, seed) if varied else None
    directory = (
        variation.directory if variation else Directory({film.title: {} for film in site.films}, theatres)
    )
    browser, seen = InProcessBrowser(variation or site), set()
    page = browser.observe()
    tickets = 1 if checkout == "plain" else rng.choice(_PARTIES)
    while steps > 0:
        labels = true_labels(browser, page)
        if page.snapshot not in seen:
            seen.add(page.snapshot)
            yield page, labels, directory
        entry = _fill_in(page, labels, tickets, rng)
        action = entry or _wander(page, labels, [*directory.films, *directory.theatres], rng)
        steps -= _STEP_OF_AN_ENTRY if entry and tickets > 1 else 1
        form = page.elements[action.element].form if action.verb == "click" else -1
        cancels = form >= 0 and Label.CANCEL in labels[action.element]
        permit = Permit("cancellation" if cancels else "purchase", page.forms[form]) if form >= 0 else None
        page = browser.act(action, permit)


def training_pages(seed: int, steps: int = STEPS_A_WALK) -> Iterator[Labelled]:
    """One of each kind from a site, since a walk passes many that differ only in a number or a name."""
    rng = random.Random(f"training pages {seed}")
    layout: str | Layout = rng.choice((*TRAINING_WORLD.layouts, *TEMPLATED * 2))
    if layout == "random" and rng.random() < 0.5:  # a showing a row, as on many real sites
        layout = replace(random_layout(seed), rows=True, inlined=rng.randint(1, 3), picker="none")
        layout = replace(layout, dates="all") if rng.random() < 0.5 else layout
    has_a_cart = layout not in TEMPLATED and rng.random() < 0.6
    steps += 8 * (has_a_cart and steps > FEW_STEPS)
    pages = walk(seed, layout, False, "random" if has_a_cart else "plain", rng.random() < 0.7, steps)
    kinds = {(frozenset(labels), len(labels) // 12): (page, labels, names) for page, labels, names in pages}
    return ((page, labels, partly_known(names, page, rng)) for page, labels, names in kinds.values())


def partly_known(directory: Directory, page: Page, rng: random.Random) -> Directory:
    """What a crawl may know: nothing yet, or the names with a few missing and now and then a false one."""
    luck = rng.random()
    if luck < 0.75:
        return Directory() if luck < 0.45 else directory
    kept = rng.choice((0, 0.5, 0.9)), rng.choice((0, 0.5, 0.9))
    films = {title: facts for title, facts in directory.films.items() if rng.random() < kept[0]}
    theatres = {name: facts for name, facts in directory.theatres.items() if rng.random() < kept[1]}
    if page.elements and (echo := rng.choice(page.elements).text):
        rng.choice((films, films, theatres)).setdefault(echo, {})
    return Directory(films, theatres)


def _fill_in(page: Page, labels: Labels, tickets: int, rng: random.Random) -> Action | None:
    """Mostly what a step of the checkout still lacks; now and then nothing, to be refused."""
    usable = [(i, each) for i, each in enumerate(page.elements) if each.kind != "text" and not each.disabled]
    if rng.random() < 0.1 / tickets:
        return None
    for index, element in usable:
        if typed := next((_DETAILS[label] for label in labels[index] if label in _DETAILS), ""):
            if not element.value:
                return Action("type", page.snapshot, index, typed)
        elif Label.TERMS in labels[index] and not element.current:
            return Action("click", page.snapshot, index)
    free = [index for index, each in usable if Label.SEAT in labels[index] and not each.current]
    if free and sum(each.current for i, each in usable if Label.SEAT in labels[i]) < tickets:
        return Action("click", page.snapshot, rng.choice(free))
    counts = {
        index: int(text)
        for index, each in enumerate(page.elements)
        if labels[index] in ({Label.COUNT}, {Label.TICKETS}) and (text := each.text or each.value).isdecimal()
    }
    controls = [(i, each) for i, each in usable if Label.PLUS in labels[i] or i in counts]
    if controls and (lacking := tickets - sum(counts.values())) > 0:
        index, element = rng.choice(controls)
        more = str(counts.get(index, 0) + rng.randint(1, lacking))
        if Label.PLUS in labels[index]:
            return Action("click", page.snapshot, index)
        if element.kind == "field" or more in element.options:
            return Action("select" if element.options else "type", page.snapshot, index, more)
    return None


def _wander(page: Page, labels: Labels, names: list[str], rng: random.Random) -> Action:
    by_kind: dict[frozenset[Label], list[int]] = {}
    for index, element in enumerate(page.elements):
        is_filled_in = not labels[index].isdisjoint((*_DETAILS, Label.TERMS, Label.TERMS_LINK, Label.SEAT))
        if labels[index] and element.kind != "text" and not (element.disabled or is_filled_in):
            by_kind.setdefault(labels[index], []).append(index)
    if not by_kind or (
        any(Label.CODE in each for each in labels) and frozenset({Label.CANCEL}) not in by_kind
    ):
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
