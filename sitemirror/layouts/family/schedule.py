"""Showtimes, grouped by film, theatre, day and format, under the controls that choose a day."""

from collections.abc import Sequence

from sitemirror import addresses
from sitemirror.addresses import Address
from sitemirror.catalogue import STANDARD, Showing
from sitemirror.layouts.family import facts, lists
from sitemirror.layouts.family.showtimes import Axis, chips, picker, showtime, table_of, value_on
from sitemirror.layouts.family.writer import NOTHING, Html, Pen, run
from sitemirror.layouts.words import Text
from sitemirror.pages import Calendar, Schedule


def schedule(pen: Pen, content: Schedule, open_axes: Sequence[Axis], depth: int) -> Html:
    """`open_axes` are those of film and theatre that the page's title does not settle."""
    calendar, layout = content.calendar, pen.layout
    heading = NOTHING
    if calendar.chosen and layout.day_heading:
        heading = pen.heading(depth, pen.say("day", date=pen.words.date(calendar.chosen)), part="day")
        depth += 1
    body = NOTHING
    if content.showings:
        body = _showings(pen, content, content.showings, open_axes, depth)
    elif content.showings is not None:
        body = pen.line("empty", pen.say("no_showtimes"))
    return run(
        lists.city_filter(pen, content.cities),
        _calendar(pen, calendar),
        heading,
        body,
        lists.pager(pen, content.pager),
    )


def _calendar(pen: Pen, calendar: Calendar) -> Html:
    earlier = pen.link("shift", pen.say("earlier"), calendar.earlier) if calendar.earlier else NOTHING
    later = pen.link("shift", pen.say("later", "next"), calendar.later) if calendar.later else NOTHING
    if pen.layout.shows_all_days or not calendar.days:
        return pen.block("pager", earlier, later)
    if pen.layout.dates == "pages" and calendar.chosen:
        return pen.block("crumbs", pen.link("", pen.say("back"), calendar.address))
    days = [(day, pen.words.tab(day, pen.today)) for day in calendar.days]
    if pen.layout.dates == "select":
        options = [(str(day), words) for day, words in days]
        select = pen.select("date", pen.say("choose_date", "date"), options, str(calendar.chosen))
        apply = pen.button("", pen.say("apply", "apply"))
        return pen.form("filter", "get", calendar.address, select, apply, earlier, later)
    tabs = [
        pen.tab(Text(words, "date"), calendar.address.but(date=day), day == calendar.chosen)
        for day, words in days
    ]
    if pen.layout.dates == "pages" or pen.layout.schedule == "lists":
        items = [pen.box("li", "", [tab]) for tab in [earlier, *tabs, later]]
        return pen.box(pen.style.items, "days", items)
    return pen.block("dates", earlier, *tabs, later)


def _showings(
    pen: Pen, content: Schedule, showings: Sequence[Showing], open_axes: Sequence[Axis], depth: int
) -> Html:
    layout, axes = pen.layout, list(open_axes)
    if layout.dates == "grid":
        return _Groups(pen, axes[-1:], content.calendar).nest(showings, axes[:-1], depth)
    if layout.dates == "all":
        axes.insert(0 if layout.date_first else len(axes), "date")
    inlined = layout.inlined if layout.rows else min(layout.inlined, 1)
    split = max(len(axes) - inlined, 0)
    headed, stated = axes[:split], axes[split:]
    if layout.formats == "heading":
        (stated if stated else headed).append("format")
    return _Groups(pen, stated, content.calendar).nest(showings, headed, depth)


class _Groups:
    """Nests showings under headings; the innermost group states the remaining axes itself."""

    def __init__(self, pen: Pen, stated: Sequence[Axis], calendar: Calendar) -> None:
        self.pen = pen
        self.stated = stated
        self.calendar = calendar

    def nest(self, showings: Sequence[Showing], axes: Sequence[Axis], depth: int) -> Html:
        if not axes:
            return self._innermost(showings)
        pen, axis = self.pen, axes[0]
        style = pen.layout.schedule
        if style == "definitions" and len(axes) > 1:
            style = "cards"
        parts = []
        for group in _split(showings, axis):
            title, inner = value_on(pen, axis, group[0]), self.nest(group, axes[1:], depth + 1)
            address, meta = self._address(axis, group[0]), self._meta(axis, group[0])
            if style == "definitions":
                term = pen.holding("dt", "title", title, address) if title.words else NOTHING
                parts.append(run(term, pen.box("dd", "", [meta, inner])))
                continue
            part = "format" if axis == "format" else "title"
            body = run(pen.heading(depth, title, address, part) if title.words else NOTHING, meta, inner)
            if style == "lists":
                body = pen.box("li", "", [body])
            elif style == "cards":
                body = pen.block("subgroup" if axis == "format" else "group", body)
            parts.append(body)
        if style in ("lists", "definitions"):
            return pen.box("dl" if style == "definitions" else pen.style.items, "groups", parts)
        return run(*parts)

    def _innermost(self, showings: Sequence[Showing]) -> Html:
        pen, layout = self.pen, self.pen.layout
        if layout.dates == "grid":
            return self._grid(showings)
        if layout.picker != "none":
            return picker(pen, showings, self.stated)
        if layout.rows:
            if self.stated and self.stated[0] == "date":
                showings = sorted(showings, key=lambda showing: showing.day)
            if layout.schedule == "table":
                return table_of(pen, showings, self.stated)
            rows = [showtime(pen, showing, self.stated) for showing in showings]
            if layout.schedule == "cards":
                return pen.block("rows", *[pen.box("div", "row", row) for row in rows])
            return pen.box(pen.style.items, "rows", [pen.box("li", "row", row) for row in rows])
        if self.stated:
            return self._table_of_chips(showings)
        times = chips(pen, showings)
        if layout.schedule == "lists":
            return pen.box(pen.style.items, "times", [pen.box("li", "", [time]) for time in times])
        return run(*times) if layout.schedule == "flat" else pen.box("div", "times", times)

    def _table_of_chips(self, showings: Sequence[Showing]) -> Html:
        groups = [showings]
        for axis in self.stated:
            groups = [smaller for group in groups for smaller in _split(group, axis)]
        rows = [[*self._row_titles(group[0]), self.pen.cell(*chips(self.pen, group))] for group in groups]
        return self.pen.table([facts.caption(self.pen, role) for role in [*self.stated, "time"]], rows)

    def _grid(self, showings: Sequence[Showing]) -> Html:
        pen, days = self.pen, self.calendar.days
        rows = [
            [
                *self._row_titles(group[0]),
                *[pen.cell(*chips(pen, [one for one in group if one.day == day])) for day in days],
            ]
            for group in (_split(showings, self.stated[0]) if self.stated else [showings])
        ]
        captions = [facts.caption(pen, axis) for axis in self.stated]
        return pen.table(captions + [Text(pen.words.tab(day, pen.today), "date") for day in days], rows)

    def _row_titles(self, showing: Showing) -> list[Html]:
        pen = self.pen
        tag = "th" if pen.layout.headings else "td"
        cells = []
        for axis in self.stated:
            title, address = value_on(pen, axis, showing), self._address(axis, showing)
            if axis == "theatre" and "city" not in title.roles:
                name = pen.holding("div", "", title, address)
                cells.append(pen.box(tag, "", [name, pen.span("meta", Text(showing.theatre.city, "city"))]))
            else:
                cells.append(pen.holding(tag, "", title, address))
        return cells

    def _address(self, axis: Axis, showing: Showing) -> Address | None:
        layout = self.pen.layout
        if axis == "movie" and layout.linked_headings and layout.film_page != "none":
            return addresses.film(showing.film)
        if axis == "theatre" and layout.linked_headings and layout.theatre_page != "none":
            return addresses.theatre(showing.theatre)
        return None

    def _meta(self, axis: Axis, showing: Showing) -> Html:
        pen = self.pen
        if axis == "movie":
            return facts.beside(pen, facts.film_values(pen, showing.film, pen.layout.film_facts))
        if axis == "theatre":
            return facts.beside(pen, facts.theatre_values(pen, showing.theatre, pen.layout.addresses))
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
