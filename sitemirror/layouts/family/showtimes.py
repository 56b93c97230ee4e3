"""One showing on a schedule: its time, what is said beside it, and the control that books it."""

from collections.abc import Sequence
from typing import Literal

from sitemirror import addresses
from sitemirror.catalogue import STANDARD, Showing
from sitemirror.layouts.family import facts
from sitemirror.layouts.family.writer import Html, Pen, run
from sitemirror.layouts.words import Text, join

Axis = Literal["movie", "theatre", "date", "format"]
FEW_SEATS = 20


def value_on(pen: Pen, axis: Axis, showing: Showing) -> Text:
    match axis:
        case "movie":
            return Text(showing.film.title, "movie")
        case "theatre":
            return facts.theatre_name(pen, showing.theatre)
        case "date":
            return Text(pen.words.date(showing.day), "date")
        case "format":
            hidden = pen.layout.hide_standard and showing.format == STANDARD
            return Text("" if hidden else pen.words.format(showing.format), "format")


def showtime(pen: Pen, showing: Showing, stated: Sequence[Axis] = ()) -> list[Html]:
    """Its elements. `stated` is what no heading says of it."""
    layout = pen.layout
    before = [value_on(pen, axis, showing) for axis in stated]
    time, after = _time(pen, showing), _extras(pen, showing)
    if layout.join_showing:
        before, time, after = [], join(layout.separator, [*before, time, *after]), []
    first, last = [pen.span("note", text) for text in before], [pen.span("note", text) for text in after]
    if layout.showtime.startswith("book"):
        return [*first, pen.span("when", time), *last, _book(pen, showing)]
    return [*first, _time_control(pen, showing, time), *last]


def chips(pen: Pen, showings: Sequence[Showing]) -> list[Html]:
    """Showtimes side by side; one of several elements is wrapped, to keep them together."""
    parts = [[part for part in showtime(pen, showing) if part] for showing in showings]
    wrapper = "div" if pen.layout.showtime == "button" else "span"
    return [one[0] if len(one) == 1 else pen.box(wrapper, "slot", one) for one in parts]


def table_of(pen: Pen, showings: Sequence[Showing], stated: Sequence[Axis]) -> Html:
    """One showing a row, one value a column."""
    layout = pen.layout
    booked_apart = layout.showtime.startswith("book")
    with_city = "theatre" in stated and layout.place in ("beside", "heading")
    extras = ["format"] * (layout.formats == "beside") + ["price"] * layout.prices + ["seats"] * layout.seats
    rows = []
    for showing in showings:
        time = _time(pen, showing)
        rows.append(
            [
                *[pen.text("td", "", value_on(pen, axis, showing)) for axis in stated],
                *[pen.text("td", "", Text(showing.theatre.city, "city"))] * with_city,
                pen.text("td", "", time) if booked_apart else pen.cell(_time_control(pen, showing, time)),
                *[pen.text("td", "", _cell(pen, showing, role)) for role in extras],
                *([pen.cell(_book(pen, showing))] if booked_apart else []),
            ]
        )
    roles = [*stated, *["city"] * with_city, "time", *extras, *["book"] * booked_apart]
    return pen.table([facts.caption(pen, role) for role in roles], rows)


def picker(pen: Pen, showings: Sequence[Showing], stated: Sequence[Axis]) -> Html:
    """One form for all these showings. Those that are sold out are left out."""
    layout = pen.layout
    axes: list[Axis] = [*stated] if layout.formats == "heading" else [*stated, "format"]
    options = []
    for showing in (each for each in showings if each.seats):
        values = [value_on(pen, axis, showing) for axis in axes]
        values.insert("date" in axes, Text(pen.words.time(showing.time)))
        options.append((showing.id, join(layout.separator, values).words))
    if not options:
        return pen.line("empty", pen.say("no_showtimes"))
    label = Text(facts.caption(pen, "time").words, "time book")
    if layout.picker == "select":
        controls = [pen.select("showing", label, options, "")]
    else:
        controls = [pen.radio("showing", Text(words, label.roles), value) for value, words in options]
    if layout.picker_count:
        controls.append(pen.field("count", Text(pen.say("count").words), ' type="number" value="1"'))
    target = (addresses.checkout if layout.picker_count else addresses.tickets)(showings[0]).but(showing=None)
    return pen.form("slot", "get", target, *controls, pen.button("", pen.say("book", "apply")))


def _cell(pen: Pen, showing: Showing, role: str) -> Text:
    if role == "format":
        return value_on(pen, "format", showing)
    return Text(pen.words.money(showing.price) if role == "price" else str(showing.seats), role)


def _time(pen: Pen, showing: Showing) -> Text:
    time = Text(pen.words.time(showing.time), "time")
    if pen.layout.formats != "text":
        return time
    format = value_on(pen, "format", showing)
    if format.words and pen.layout.wording % 2:
        format = Text(f"({format.words})", "format")
    return join(" ", [time, format])


def _extras(pen: Pen, showing: Showing) -> list[Text]:
    extras = []
    if pen.layout.formats == "beside" or (pen.layout.formats == "heading" and pen.layout.dates == "grid"):
        extras.append(value_on(pen, "format", showing))
    if pen.layout.prices:
        extras.append(Text(pen.words.money(showing.price), "price"))
    if pen.layout.seats and 0 < showing.seats <= FEW_SEATS:
        extras.append(pen.say("seats", seats=showing.seats))
    return extras


def _time_control(pen: Pen, showing: Showing, time: Text) -> Html:
    if showing.seats:
        return _control(pen, showing, time.also("book"))
    sold_out = pen.say("sold_out", "sold_out")
    if pen.layout.sold_out == "beside":
        return pen.box("span", "slot", [run(pen.text("s", "time gone", time), pen.span("note", sold_out))])
    marked = join(" " if sold_out.words.startswith("(") else pen.layout.separator, [time, sold_out])
    if pen.layout.sold_out == "disabled":
        return pen.button("time gone", marked, disabled=True)
    return pen.span("time gone", marked)


def _book(pen: Pen, showing: Showing) -> Html:
    if showing.seats:
        return _control(pen, showing, pen.say("book", "book"))
    sold_out = pen.say("sold_out", "sold_out")
    if pen.layout.sold_out == "disabled":
        return pen.button("time gone", sold_out, disabled=True)
    return pen.span("time gone", sold_out)


def _control(pen: Pen, showing: Showing, text: Text) -> Html:
    address = addresses.tickets(showing)
    if pen.layout.showtime.endswith("link"):
        return pen.link("time", text, address)
    return pen.form("slot", "get", address, pen.button("time", text))
