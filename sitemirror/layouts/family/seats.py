"""The seat map."""

from sitemirror.layouts.family.tickets import edit_button
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, attribute, hidden, run
from sitemirror.layouts.words import Text
from sitemirror.pages import StepPage
from sitemirror.seating import Seat, SeatPlan

SIGNS = {"wheelchair": "♿", "companion": "C"}


def seat_map(out: HtmlWriter, page: StepPage, plan: SeatPlan) -> Html:
    style, chosen = out.layout.checkout, page.cart.seats
    rows = []
    for row in plan.rows:
        name = Text(next(seat.row for seat in row if seat))
        places = [_seat(out, page, seat) if seat else NOTHING for seat in row]
        if style.seat_table:
            rows.append(out.box("tr", "", [out.text("th", "", name), *map(out.cell, places)]))
        else:
            gap = Html(f"<span{out.style.class_of('gap')}></span>")
            rows.append(out.box("div", "seats", [out.span("letter", name), *[one or gap for one in places]]))
    grid = out.box("table", "", [out.box("tbody", "", rows)]) if style.seat_table else run(*rows)
    group = ' role="group"' + attribute("aria-label", out.say("seats_title").words)
    hall = out.box("div", "hall", [out.line("screen", out.say("screen")), grid])
    kinds = {seat.kind for seat in plan.seats.values()}
    key = ", ".join(f"{sign} {out.say(kind).words}" for kind, sign in SIGNS.items() if kind in kinds)
    counted = "tickets" in page.steps[0] and page.step
    toggles = style.seat_control == "toggle"
    return run(
        out.line("", out.say("seats_wanted", wanted=page.cart.tickets)) if counted else NOTHING,
        out.box("div", "map", [hall], " data-seats" + group * out.layout.landmarks),
        out.line("hint", Text(key and f"{out.say('key').words}: {key}")),
        *[hidden(f"seat-{name}", "on") for name in chosen if toggles],
        # Checkboxes change with no new page, so a list beside them would go stale.
        out.line("", out.say("seat_list", seat_list=out.words.seats(chosen)))
        if toggles and chosen
        else NOTHING,
    )


def _seat(out: HtmlWriter, page: StepPage, seat: Seat) -> Html:
    style = out.layout.checkout
    taken, chosen = seat.name in page.taken, seat.name in page.cart.seats
    notes = [
        out.say("seat", row=seat.row, number=seat.number).words,
        seat.kind != "seat" and out.say(seat.kind).words,
        seat.aisle and style.names_aisles and out.say("aisle").words,
        taken and out.say("taken").words,
    ]
    name, face = ", ".join(note for note in notes if note), SIGNS.get(seat.kind, str(seat.number))
    part = "seat" if seat.kind == "seat" else f"seat {seat.kind}"
    extra = ("" if style.seat_labels else attribute("aria-label", name)) + " disabled" * taken
    if style.seat_control == "toggle":
        text = Text(name if style.seat_labels else face, "seat")
        return edit_button(
            out, page, part, text, f"toggle-{seat.name}", f'{extra} aria-pressed="{str(chosen).lower()}"'
        )
    label = Text(name if style.seat_labels else "", "seat")
    return out.checkbox(part, f"seat-{seat.name}", label, chosen, f'{extra} data-face="{face}"')
