"""One showing on a schedule: its time, what is said beside it, and the control that books it."""

from collections.abc import Sequence
from typing import Literal

from sitemirror import addresses
from sitemirror.catalogue import STANDARD, Showing
from sitemirror.layouts.family import facts
from sitemirror.layouts.family.writer import Html, HtmlWriter, run
from sitemirror.layouts.words import Text, join

Axis = Literal["movie", "theatre", "date", "format"]
FEW_SEATS = 20


def value_on(out: HtmlWriter, axis: Axis, showing: Showing) -> Text:
    match axis:
        case "movie":
            return Text(showing.film.title, "movie")
        case "theatre":
            return facts.theatre_name(out, showing.theatre)
        case "date":
            return Text(out.words.date(showing.day), "date")
        case "format":
            hidden = out.layout.hide_standard and showing.format == STANDARD
            return Text("" if hidden else out.words.format(showing.format), "format")


def showtime(out: HtmlWriter, showing: Showing, stated: Sequence[Axis] = ()) -> list[Html]:
    """Its elements. `stated` is what no heading says of it."""
    layout = out.layout
    before = [value_on(out, axis, showing) for axis in stated]
    time, after = _time(out, showing), _extras(out, showing)
    if layout.join_showing:
        before, time, after = [], join(layout.separator, [*before, time, *after]), []
    first, last = (
        [out.span("note", text) for text in before],
        [out.span("note", text) for text in after],
    )
    if layout.showtime.startswith("book"):
        return [*first, out.span("when", time), *last, _book(out, showing)]
    return [*first, _time_control(out, showing, time), *last]


def chips(out: HtmlWriter, showings: Sequence[Showing]) -> list[Html]:
    """Showtimes side by side; one of several elements is wrapped, to keep them together."""
    parts = [[part for part in showtime(out, showing) if part] for showing in showings]
    wrapper = "div" if out.layout.showtime == "button" else "span"
    return [one[0] if len(one) == 1 else out.box(wrapper, "slot", one) for one in parts]


def table_of(out: HtmlWriter, showings: Sequence[Showing], stated: Sequence[Axis]) -> Html:
    """One showing a row, one value a column."""
    layout = out.layout
    booked_apart = layout.showtime.startswith("book")
    with_city = "theatre" in stated and layout.place in ("beside", "heading")
    extras = ["format"] * (layout.formats == "beside") + ["price"] * layout.prices + ["seats"] * layout.seats
    noted = any(map(out.words.notes, showings))
    rows = []
    for showing in showings:
        time = _time(out, showing)
        rows.append(
            [
                *[out.text("td", "", value_on(out, axis, showing)) for axis in stated],
                *[out.text("td", "", Text(showing.theatre.city, "city"))] * with_city,
                out.text("td", "", time) if booked_apart else out.cell(_time_control(out, showing, time)),
                *[out.text("td", "", _cell(out, showing, role)) for role in extras],
                *[out.text("td", "", Text(out.words.notes(showing)))] * noted,
                *([out.cell(_book(out, showing))] if booked_apart else []),
            ]
        )
    roles = [*stated, *["city"] * with_city, "time", *extras, *["notes"] * noted, *["book"] * booked_apart]
    return out.table([facts.caption(out, role) for role in roles], rows)


def picker(out: HtmlWriter, showings: Sequence[Showing], stated: Sequence[Axis]) -> Html:
    """One form for all these showings. Those that are sold out are left out."""
    layout = out.layout
    axes: list[Axis] = [*stated] if layout.formats == "heading" else [*stated, "format"]
    options = []
    for showing in (each for each in showings if each.seats):
        values = [value_on(out, axis, showing) for axis in axes]
        values.insert("date" in axes, Text(out.words.time(showing.time)))
        options.append((showing.id, join(layout.separator, [*values, Text(out.words.notes(showing))]).words))
    if not options:
        return out.line("empty", out.say("no_showtimes"))
    label = Text(facts.caption(out, "time").words, "time book")
    if layout.picker == "select":
        controls = [out.select("showing", label, options, "")]
    else:
        controls = [out.radio("showing", Text(words, label.roles), value) for value, words in options]
    if layout.picker_count:
        controls.append(out.field("count", Text(out.say("count").words), ' type="number" value="1"'))
    target = (addresses.checkout if layout.picker_count else addresses.tickets)(showings[0]).but(showing=None)
    return out.form("slot", "get", target, *controls, out.button("", out.say("book", "apply")))


def _cell(out: HtmlWriter, showing: Showing, role: str) -> Text:
    if role == "format":
        return value_on(out, "format", showing)
    return Text(
        out.words.money(showing.price, showing.currency) if role == "price" else str(showing.seats), role
    )


def _time(out: HtmlWriter, showing: Showing) -> Text:
    time = Text(out.words.time(showing.time), "time")
    if out.layout.formats != "text":
        return time
    format = value_on(out, "format", showing)
    if format.words and out.layout.wording % 2:
        format = Text(f"({format.words})", "format")
    return join(" ", [time, format])


def _extras(out: HtmlWriter, showing: Showing) -> list[Text]:
    extras = []
    if out.layout.formats == "beside" or (out.layout.formats == "heading" and out.layout.dates == "grid"):
        extras.append(value_on(out, "format", showing))
    if out.layout.prices:
        extras.append(Text(out.words.money(showing.price, showing.currency), "price"))
    if out.layout.seats and 0 < showing.seats <= FEW_SEATS:
        extras.append(out.say("seats", seats=showing.seats))
    return [*extras, Text(out.words.notes(showing))]


def _time_control(out: HtmlWriter, showing: Showing, time: Text) -> Html:
    if showing.seats:
        return _control(out, showing, time.also("book"))
    sold_out = out.say("sold_out", "sold_out")
    if out.layout.sold_out == "beside":
        return out.box("span", "slot", [run(out.text("s", "time gone", time), out.span("note", sold_out))])
    marked = join(" " if sold_out.words.startswith("(") else out.layout.separator, [time, sold_out])
    if out.layout.sold_out == "disabled":
        return out.button("time gone", marked, disabled=True)
    return out.span("time gone", marked)


def _book(out: HtmlWriter, showing: Showing) -> Html:
    if showing.seats:
        return _control(out, showing, out.say("book", "book"))
    sold_out = out.say("sold_out", "sold_out")
    if out.layout.sold_out == "disabled":
        return out.button("time gone", sold_out, disabled=True)
    return out.span("time gone", sold_out)


def _control(out: HtmlWriter, showing: Showing, text: Text) -> Html:
    address = addresses.tickets(showing)
    if out.layout.showtime.endswith("link"):
        return out.link("time", text, address)
    return out.form("slot", "get", address, out.button("time", text))
