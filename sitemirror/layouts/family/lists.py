"""Lists of films and theatres, and the controls that page and filter them."""

from collections.abc import Sequence
from typing import NamedTuple

from sitemirror.addresses import Address
from sitemirror.catalogue import Film, Theatre
from sitemirror.layouts.family import facts
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, attribute, run
from sitemirror.layouts.words import Text
from sitemirror.pages import CityFilter, Directory, Pager

MOST_CITY_LINKS = 12


class Entry(NamedTuple):
    name: Text
    values: list[Text]
    address: Address
    picture: Html = NOTHING


def directory(out: HtmlWriter, content: Directory, depth: int) -> Html:
    """Its headings start at `depth`."""
    titled = bool(content.films and content.theatres)
    return run(
        city_filter(out, content.cities),
        out.heading(depth, out.say("films_title")) if titled else NOTHING,
        _films(out, content.films, depth + titled),
        pager(out, content.pager) if titled else NOTHING,
        out.heading(depth, out.say("theatres_title")) if titled else NOTHING,
        _theatres(out, content.theatres, depth + titled),
        NOTHING if titled else pager(out, content.pager),
    )


def suggestions(out: HtmlWriter, content: Directory) -> Html:
    items = [[out.link("", Text(film.title, "movie"), address)] for film, address in content.films]
    for theatre, address in content.theatres:
        values = facts.theatre_values(out, theatre, with_address=False)
        link = out.link("", facts.theatre_name(out, theatre), address)
        items.append([link, *[out.span("meta", value) for value in values]])
    found = out.box("ul", "", [out.box("li", "", item) for item in items])
    return found or out.line("empty", out.say("no_results"))


def city_filter(out: HtmlWriter, cities: CityFilter | None) -> Html:
    if not cities:
        return NOTHING
    everywhere = out.say("all_cities")
    if out.layout.city_filter == "select" or len(cities.cities) > MOST_CITY_LINKS:
        options = [("", everywhere.words), *[(city, city) for city in cities.cities]]
        select = out.select("city", out.say("city_caption", "city"), options, cities.chosen)
        return out.form("filter", "get", cities.address, select, out.button("", out.say("apply", "apply")))
    tabs = [
        out.tab(Text(city, "city"), cities.address.but(city=city), city == cities.chosen)
        for city in cities.cities
    ]
    return out.block("cities", out.tab(everywhere, cities.address, not cities.chosen), *tabs)


def pager(out: HtmlWriter, paging: Pager) -> Html:
    if paging.pages == 1:
        return NOTHING
    return out.block(
        "pager",
        out.link("", out.say("previous"), paging.earlier) if paging.earlier else NOTHING,
        out.span("", out.say("page", page=paging.number, pages=paging.pages)),
        out.link("", out.say("next", "next"), paging.later) if paging.later else NOTHING,
    )


def _films(out: HtmlWriter, films: Sequence[tuple[Film, Address]], depth: int) -> Html:
    entries = [
        Entry(
            Text(film.title, "movie"),
            facts.film_values(out, film, out.layout.film_facts),
            address,
            facts.poster(out, film),
        )
        for film, address in films
    ]
    return _entries(out, "films", entries, depth)


def _theatres(out: HtmlWriter, theatres: Sequence[tuple[Theatre, Address]], depth: int) -> Html:
    by_city = out.layout.place == "heading"
    groups: dict[str, list[Entry]] = {}
    for theatre, address in theatres:
        values = facts.theatre_values(out, theatre, out.layout.addresses)
        entry = Entry(facts.theatre_name(out, theatre), values[:-1] if by_city else values, address)
        groups.setdefault(theatre.city if by_city else "", []).append(entry)
    return run(
        *[
            run(
                out.text(f"h{out.style.top_level + depth}", "title", Text(city, "city")) if city else NOTHING,
                _entries(out, "theatres", entries, depth + by_city),
            )
            for city, entries in groups.items()
        ]
    )


def _entries(out: HtmlWriter, part: str, entries: Sequence[Entry], depth: int) -> Html:
    if not entries:
        return NOTHING
    match out.layout.lists:
        case "table":
            return _table(out, entries)
        case "items":
            return out.box(out.style.items, "items", [_item(out, entry) for entry in entries])
        case "flat":
            return run(*[_card(out, entry, depth) for entry in entries])
        case "cards":
            return out.block(part, *[out.block("card", _card(out, entry, depth)) for entry in entries])


def _card(out: HtmlWriter, entry: Entry, depth: int) -> Html:
    meta = facts.beside(out, entry.values)
    if out.layout.names == "card":
        title = out.text(f"h{min(out.style.top_level + depth, 6)}", "title", entry.name)
        return out.box("a", "whole", [entry.picture, title, meta], attribute("href", entry.address))
    address = entry.address if out.layout.names == "link" else None
    return run(entry.picture, out.heading(depth, entry.name, address), meta, _opener(out, entry))


def _item(out: HtmlWriter, entry: Entry) -> Html:
    opener = _opener(out, entry)
    name = out.text("strong", "name", entry.name) if opener else out.link("name", entry.name, entry.address)
    return out.box("li", "", [name, facts.beside(out, entry.values, out.style.inline), opener])


def _table(out: HtmlWriter, entries: Sequence[Entry]) -> Html:
    details = out.layout.names == "details"
    roles = [entries[0].name.roles.split()[0], *[value.roles for value in entries[0].values]]
    rows = [
        [
            out.holding("td", "", entry.name, None if details else entry.address),
            *[out.text("td", "", value) for value in entry.values],
            out.cell(_opener(out, entry)) if details else NOTHING,
        ]
        for entry in entries
    ]
    return out.table([facts.caption(out, role) for role in roles] + [Text("")] * details, rows)


def _opener(out: HtmlWriter, entry: Entry) -> Html:
    if out.layout.names != "details":
        return NOTHING
    return out.link("more", out.say("open", "open"), entry.address)
