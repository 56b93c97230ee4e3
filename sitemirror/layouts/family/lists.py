"""Lists of films and theatres, and the controls that page and filter them."""

from collections.abc import Sequence
from typing import NamedTuple

from sitemirror.addresses import Address
from sitemirror.catalogue import Film, Theatre
from sitemirror.layouts.family import facts
from sitemirror.layouts.family.writer import NOTHING, Html, Pen, attribute, run
from sitemirror.layouts.words import Text
from sitemirror.pages import CityFilter, Directory, Pager

MOST_CITY_LINKS = 12


class Entry(NamedTuple):
    name: Text
    values: list[Text]
    address: Address
    picture: Html = NOTHING


def directory(pen: Pen, content: Directory, depth: int) -> Html:
    """Its headings start at `depth`."""
    titled = bool(content.films and content.theatres)
    return run(
        city_filter(pen, content.cities),
        pen.heading(depth, pen.say("films_title")) if titled else NOTHING,
        _films(pen, content.films, depth + titled),
        pager(pen, content.pager) if titled else NOTHING,
        pen.heading(depth, pen.say("theatres_title")) if titled else NOTHING,
        _theatres(pen, content.theatres, depth + titled),
        NOTHING if titled else pager(pen, content.pager),
    )


def suggestions(pen: Pen, content: Directory) -> Html:
    items = [[pen.link("", Text(film.title, "movie"), address)] for film, address in content.films]
    for theatre, address in content.theatres:
        values = facts.theatre_values(pen, theatre, with_address=False)
        link = pen.link("", facts.theatre_name(pen, theatre), address)
        items.append([link, *[pen.span("meta", value) for value in values]])
    found = pen.box("ul", "", [pen.box("li", "", item) for item in items])
    return found or pen.line("empty", pen.say("no_results"))


def city_filter(pen: Pen, cities: CityFilter | None) -> Html:
    if not cities:
        return NOTHING
    everywhere = pen.say("all_cities")
    if pen.layout.city_filter == "select" or len(cities.cities) > MOST_CITY_LINKS:
        options = [("", everywhere.words), *[(city, city) for city in cities.cities]]
        select = pen.select("city", pen.say("city_caption", "city"), options, cities.chosen)
        return pen.form("filter", "get", cities.address, select, pen.button("", pen.say("apply", "apply")))
    tabs = [
        pen.tab(Text(city, "city"), cities.address.but(city=city), city == cities.chosen)
        for city in cities.cities
    ]
    return pen.block("cities", pen.tab(everywhere, cities.address, not cities.chosen), *tabs)


def pager(pen: Pen, paging: Pager) -> Html:
    if paging.pages == 1:
        return NOTHING
    return pen.block(
        "pager",
        pen.link("", pen.say("previous"), paging.earlier) if paging.earlier else NOTHING,
        pen.span("", pen.say("page", page=paging.number, pages=paging.pages)),
        pen.link("", pen.say("next", "next"), paging.later) if paging.later else NOTHING,
    )


def _films(pen: Pen, films: Sequence[tuple[Film, Address]], depth: int) -> Html:
    entries = [
        Entry(
            Text(film.title, "movie"),
            facts.film_values(pen, film, pen.layout.film_facts),
            address,
            facts.poster(pen, film),
        )
        for film, address in films
    ]
    return _entries(pen, "films", entries, depth)


def _theatres(pen: Pen, theatres: Sequence[tuple[Theatre, Address]], depth: int) -> Html:
    by_city = pen.layout.place == "heading"
    groups: dict[str, list[Entry]] = {}
    for theatre, address in theatres:
        values = facts.theatre_values(pen, theatre, pen.layout.addresses)
        entry = Entry(facts.theatre_name(pen, theatre), values[:-1] if by_city else values, address)
        groups.setdefault(theatre.city if by_city else "", []).append(entry)
    return run(
        *[
            run(
                pen.text(f"h{pen.style.top_level + depth}", "title", Text(city, "city")) if city else NOTHING,
                _entries(pen, "theatres", entries, depth + by_city),
            )
            for city, entries in groups.items()
        ]
    )


def _entries(pen: Pen, part: str, entries: Sequence[Entry], depth: int) -> Html:
    if not entries:
        return NOTHING
    match pen.layout.lists:
        case "table":
            return _table(pen, entries)
        case "items":
            return pen.box(pen.style.items, "items", [_item(pen, entry) for entry in entries])
        case "flat":
            return run(*[_card(pen, entry, depth) for entry in entries])
        case "cards":
            return pen.block(part, *[pen.block("card", _card(pen, entry, depth)) for entry in entries])


def _card(pen: Pen, entry: Entry, depth: int) -> Html:
    meta = facts.beside(pen, entry.values)
    if pen.layout.names == "card":
        title = pen.text(f"h{min(pen.style.top_level + depth, 6)}", "title", entry.name)
        return pen.box("a", "whole", [entry.picture, title, meta], attribute("href", entry.address))
    address = entry.address if pen.layout.names == "link" else None
    return run(entry.picture, pen.heading(depth, entry.name, address), meta, _opener(pen, entry))


def _item(pen: Pen, entry: Entry) -> Html:
    opener = _opener(pen, entry)
    name = pen.text("strong", "name", entry.name) if opener else pen.link("name", entry.name, entry.address)
    return pen.box("li", "", [name, facts.beside(pen, entry.values, pen.style.inline), opener])


def _table(pen: Pen, entries: Sequence[Entry]) -> Html:
    details = pen.layout.names == "details"
    roles = [entries[0].name.roles.split()[0], *[value.roles for value in entries[0].values]]
    rows = [
        [
            pen.holding("td", "", entry.name, None if details else entry.address),
            *[pen.text("td", "", value) for value in entry.values],
            pen.cell(_opener(pen, entry)) if details else NOTHING,
        ]
        for entry in entries
    ]
    return pen.table([facts.caption(pen, role) for role in roles] + [Text("")] * details, rows)


def _opener(pen: Pen, entry: Entry) -> Html:
    if pen.layout.names != "details":
        return NOTHING
    return pen.link("more", pen.say("open", "open"), entry.address)
