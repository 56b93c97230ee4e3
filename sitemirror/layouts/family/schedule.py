"""Showtimes, grouped by film, theatre, day and format, under the controls that choose a day."""

from collections.abc import Sequence

from sitemirror import addresses
from sitemirror.addresses import Address
from sitemirror.catalogue import STANDARD, Showing
from sitemirror.layouts.family import facts, lists
from sitemirror.layouts.family.showtimes import Axis, chips, picker, showtime, table_of, value_on
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, run
from sitemirror.layouts.words import Text
from sitemirror.pages import Calendar, Schedule


def schedule(out: HtmlWriter, content: Schedule, open_axes: Sequence[Axis], depth: int) -> Html:
    """`open_axes` are those of film and theatre that the page's title does not settle."""
    calendar, layout = content.calendar, out.layout
    heading = NOTHING
    if calendar.chosen and layout.day_heading:
        heading = out.heading(depth, out.say("day", date=out.words.date(calendar.chosen)), part="day")
        depth += 1
    body = NOTHING
    if content.showings:
        body = _showings(out, content, content.showings, open_axes, depth)
    elif content.showings is not None:
        body = out.line("empty", out.say("no_showtimes"))
    return run(
        lists.city_filter(out, content.cities),
        _calendar(out, calendar),
        heading,
        body,
        lists.pager(out, content.pager),
    )


def _calendar(out: HtmlWriter, calendar: Calendar) -> Html:
    earlier = out.link("shift", out.say("earlier"), calendar.earlier) if calendar.earlier else NOTHING
    later = out.link("shift", out.say("later", "next"), calendar.later) if calendar.later else NOTHING
    if out.layout.shows_all_days or not calendar.days:
        return out.block("pager", earlier, later)
    if out.layout.dates == "pages" and calendar.chosen:
        return out.block("crumbs", out.link("", out.say("back"), calendar.address))
    days = [(day, out.words.tab(day, out.today)) for day in calendar.days]
    if out.layout.dates == "select":
        options = [(str(day), words) for day, words in days]
        select = out.select("date", out.say("choose_date", "date"), options, str(calendar.chosen))
        apply = out.button("", out.say("apply", "apply"))
        return out.form("filter", "get", calendar.address, select, apply, earlier, later)
    tabs = [
        out.tab(Text(words, "date"), calendar.address.but(date=day), day == calendar.chosen)
        for day, words in days
    ]
    if out.layout.dates == "pages" or out.layout.schedule == "lists":
        items = [out.box("li", "", [tab]) for tab in [earlier, *tabs, later]]
        return out.box(out.style.items, "days", items)
    return out.block("dates", earlier, *tabs, later)


def _showings(
    out: HtmlWriter, content: Schedule, showings: Sequence[Showing], open_axes: Sequence[Axis], depth: int
) -> Html:
    layout, axes = out.layout, list(open_axes)
    if layout.dates == "grid":
        return _Groups(out, axes[-1:], content.calendar).nest(showings, axes[:-1], depth)
    if layout.dates == "all":
        axes.insert(0 if layout.date_first else len(axes), "date")
    inlined = layout.inlined if layout.rows else min(layout.inlined, 1)
    split = max(len(axes) - inlined, 0)
    headed, stated = axes[:split], axes[split:]
    if layout.formats == "heading":
        (stated if stated else headed).append("format")
    return _Groups(out, stated, content.calendar).nest(showings, headed, depth)


class _Groups:
    """Nests showings under headings; the innermost group states the remaining axes itself."""

    def __init__(self, out: HtmlWriter, stated: Sequence[Axis], calendar: Calendar) -> None:
        self.out = out
        self.stated = stated
        self.calendar = calendar

    def nest(self, showings: Sequence[Showing], axes: Sequence[Axis], depth: int) -> Html:
        if not axes:
            return self._innermost(showings)
        out, axis = self.out, axes[0]
        style = out.layout.schedule
        if style == "definitions" and len(axes) > 1:
            style = "cards"
        parts = []
        for group in _split(showings, axis):
            title, inner = value_on(out, axis, group[0]), self.nest(group, axes[1:], depth + 1)
            address, meta = self._address(axis, group[0]), self._meta(axis, group[0])
            if style == "definitions":
                term = out.holding("dt", "title", title, address) if title.words else NOTHING
                parts.append(run(term, out.box("dd", "", [meta, inner])))
                continue
            part = "format" if axis == "format" else "title"
            body = run(out.heading(depth, title, address, part) if title.words else NOTHING, meta, inner)
            if style == "lists":
                body = out.box("li", "", [body])
            elif style == "cards":
                body = out.block("subgroup" if axis == "format" else "group", body)
            parts.append(body)
        if style in ("lists", "definitions"):
            return out.box("dl" if style == "definitions" else out.style.items, "groups", parts)
        return run(*parts)

    def _innermost(self, showings: Sequence[Showing]) -> Html:
        out, layout = self.out, self.out.layout
        if layout.dates == "grid":
            return self._grid(showings)
        if layout.picker != "none":
            return picker(out, showings, self.stated)
        if layout.rows:
            if self.stated and self.stated[0] == "date":
                showings = sorted(showings, key=lambda showing: showing.day)
            if layout.schedule == "table":
                return table_of(out, showings, self.stated)
            rows = [showtime(out, showing, self.stated) for showing in showings]
            if layout.schedule == "cards":
                return out.block("rows", *[out.box("div", "row", row) for row in rows])
            return out.box(out.style.items, "rows", [out.box("li", "row", row) for row in rows])
        if self.stated:
            return self._table_of_chips(showings)
        times = chips(out, showings)
        if layout.schedule == "lists":
            return out.box(out.style.items, "times", [out.box("li", "", [time]) for time in times])
        return run(*times) if layout.schedule == "flat" else out.box("div", "times", times)

    def _table_of_chips(self, showings: Sequence[Showing]) -> Html:
        groups = [showings]
        for axis in self.stated:
            groups = [smaller for group in groups for smaller in _split(group, axis)]
        rows = [[*self._row_titles(group[0]), self.out.cell(*chips(self.out, group))] for group in groups]
        return self.out.table([facts.caption(self.out, role) for role in [*self.stated, "time"]], rows)

    def _grid(self, showings: Sequence[Showing]) -> Html:
        out, days = self.out, self.calendar.days
        rows = [
            [
                *self._row_titles(group[0]),
                *[out.cell(*chips(out, [one for one in group if one.day == day])) for day in days],
            ]
            for group in (_split(showings, self.stated[0]) if self.stated else [showings])
        ]
        captions = [facts.caption(out, axis) for axis in self.stated]
        return out.table(captions + [Text(out.words.tab(day, out.today), "date") for day in days], rows)

    def _row_titles(self, showing: Showing) -> list[Html]:
        out = self.out
        tag = "th" if out.layout.headings else "td"
        cells = []
        for axis in self.stated:
            title, address = value_on(out, axis, showing), self._address(axis, showing)
            if axis == "theatre" and "city" not in title.roles:
                name = out.holding("div", "", title, address)
                cells.append(out.box(tag, "", [name, out.span("meta", Text(showing.theatre.city, "city"))]))
            else:
                cells.append(out.holding(tag, "", title, address))
        return cells

    def _address(self, axis: Axis, showing: Showing) -> Address | None:
        layout = self.out.layout
        if axis == "movie" and layout.linked_headings and layout.film_page != "none":
            return addresses.film(showing.film)
        if axis == "theatre" and layout.linked_headings and layout.theatre_page != "none":
            return addresses.theatre(showing.theatre)
        return None

    def _meta(self, axis: Axis, showing: Showing) -> Html:
        out = self.out
        if axis == "movie":
            return facts.beside(out, facts.film_values(out, showing.film, out.layout.film_facts))
        if axis == "theatre":
            return facts.beside(out, facts.theatre_values(out, showing.theatre, out.layout.addresses))
        return NOTHING


def _split(showings: Sequence[Showing], axis: Axis) -> list[Sequence[Showing]]:
    groups: dict[str, list[Showing]] = {}
    for showing in showings:
        groups.setdefault(_key(showing, axis), []).append(showing)
    return [groups[key] for key in (sorted(groups) if axis in ("date", "format") else groups)]


def _key(showing: Showing, axis: Axis) -> str:
    match axis:
        case "movie":
            return showing.film.id
        case "theatre":
            return showing.theatre.id
        case "date":
            return str(showing.day)
        case "format":  # Standard sorts first, so that without a heading it falls under no other's.
            return "" if showing.format == STANDARD else showing.format
