"""Gives the mirror's pages the names, formats and gaps that imported listings can have."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from policy.env.homemade.phrases import name
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reading import Labels
from worker.page import Element, Page

Labelled = tuple[Page, Labels, Directory]
_KINDS = {Label.MOVIE: "movie", Label.THEATRE: "theatre", Label.CITY: "city", Label.FORMAT: "odd_format"}
_FORMATS = ("IMAX", "3D", "Dolby", "4DX", "70mm")


def disguised(pages: Sequence[Labelled], rng: Random) -> Iterator[Labelled]:
    """The pages of one site, with some or all of its names replaced."""
    directory = pages[0][2]
    old = {
        Label.MOVIE: list(directory.films),
        Label.THEATRE: list(directory.theatres),
        Label.CITY: list(directory.cities),
        Label.FORMAT: list(_FORMATS),
    }
    # A film can be called what any button, caption or theatre is called.
    echoes = [each.text for page, _, _ in pages for each in page.elements if 0 < len(each.text) < 20]
    share = rng.choice((0, 0.3, 0.6, 1))

    def new_name(label: Label) -> str:
        luck = rng.random()
        if label in (Label.MOVIE, Label.THEATRE) and luck < 0.08:
            return rng.choice(echoes)
        if label is Label.THEATRE and luck < 0.25:
            return rng.choice((name("movie", rng), name("city", rng), rng.choice(old[Label.CITY])))
        return name(_KINDS[label], rng)

    new = {
        label: {each: new_name(label) if rng.random() < share else each for each in names}
        for label, names in old.items()
    }
    pattern = re.compile("|".join(map(re.escape, sorted(set().union(*old.values()), key=len, reverse=True))))

    def renamed(text: str, labels: frozenset[Label]) -> str:
        swaps = [new[label] for label in _KINDS if label in labels]
        return (
            pattern.sub(lambda m: next((s[m[0]] for s in swaps if m[0] in s), m[0]), text) if swaps else text
        )

    def changed(element: Element, labels: frozenset[Label]) -> Element:
        if element.kind == "select":
            options = tuple(renamed(option, labels) for option in element.options)
            return element._replace(options=options, value=renamed(element.value, labels))
        return element._replace(text=renamed(element.text, labels)) if labels else element

    names = Directory(
        {title: {} for title in new[Label.MOVIE].values()},
        {
            theatre: {"city": new[Label.CITY][directory.city_of(was)]}
            for was, theatre in new[Label.THEATRE].items()
        },
    )
    for page, labels, _ in pages:
        elements = tuple(map(changed, page.elements, labels))
        title = renamed(page.title, frozenset({Label.MOVIE, Label.THEATRE}))
        yield replace(page, title=title, elements=elements), labels, names


def partly_known(directory: Directory, page: Page, rng: Random) -> Directory:
    """What a crawl may know: nothing yet, or the names with a few missing and now and then a false one."""
    luck = rng.random()
    if luck < 0.4:
        return Directory()
    if luck < 0.7:
        return directory
    if luck < 0.76:
        return Directory(directory.films)
    if luck < 0.8:
        return Directory({}, directory.theatres)
    kept = rng.choice((0.5, 0.8, 0.9))
    films = {title: facts for title, facts in directory.films.items() if rng.random() < kept}
    theatres = {
        each: facts if rng.random() < 0.5 else {}
        for each, facts in directory.theatres.items()
        if rng.random() < kept
    }
    if echo := rng.choice(page.elements).text:
        # It may be the name of something that is not on this page.
        rng.choice((films, films, theatres)).setdefault(echo, {})
    return Directory(films, theatres)
