"""The count, checkout and order pages."""

from sitemirror import addresses
from sitemirror.catalogue import Showing
from sitemirror.layouts.family import facts
from sitemirror.layouts.family.showtimes import FEW_SEATS
from sitemirror.layouts.family.writer import NOTHING, Html, Pen, run
from sitemirror.layouts.words import Text, join
from sitemirror.pages import CheckoutPage, CountPage, OrderPage, Problem

SHOWING_ROLES = ("movie", "theatre", "city", "date", "time", "format")


def count_page(pen: Pen, page: CountPage) -> Html:
    showing, layout = page.showing, pen.layout
    values = pen.words.showing(showing)
    few = 0 < showing.seats <= FEW_SEATS or (layout.seats and showing.seats)
    return pen.block(
        "sheet",
        pen.heading(0, pen.say("count_title")),
        _problem(pen, page.problem, showing),
        _summary(pen, values),
        pen.line("price", pen.say("price", **values)),
        pen.line("scarce", pen.say("seats", seats=showing.seats)) if few else NOTHING,
        _count_form(pen, page) if page.most else NOTHING,
        pen.line("hint", pen.say("limit", limit=layout.limit)),
        _way_back(pen, showing),
    )


def checkout_page(pen: Pen, page: CheckoutPage) -> Html:
    values = pen.words.showing(page.showing) | pen.words.amounts(page.showing.price, page.count)
    button = pen.button("primary", pen.say("purchase", "purchase", **values))
    fields = page.address.but(price=f"{page.showing.price:.2f}")
    return pen.block(
        "sheet",
        pen.heading(0, pen.say("checkout_title")),
        _problem(pen, page.problem, page.showing),
        _summary(pen, values),
        _recount(pen, page) if pen.layout.recount else NOTHING,
        # Posting to the checkout's own address keeps a refusal's page fit to reload.
        pen.form("buy", "post", fields, button, action=str(page.address)),
        _way_back(pen, page.showing),
    )


def order_page(pen: Pen, page: OrderPage) -> Html:
    order = page.order
    if pen.layout.sentences == "none":
        code = facts.facts(pen, pen.layout.summary, [Text(order.code, "code")])
    else:
        code = pen.line("", pen.say("code", code=order.code))
    cancel = pen.form("undo", "post", addresses.cancel(order.token), pen.button("", pen.say("cancel")))
    return pen.block(
        "sheet",
        pen.heading(0, pen.say("cancelled" if order.cancelled else "order_title")),
        pen.line("alert", Text(pen.words.change(page))),
        pen.block("stub void" if order.cancelled else "stub", code),
        _summary(pen, pen.words.order(order)),
        NOTHING if order.cancelled else pen.line("hint", pen.say("collect")),
        cancel if page.can_cancel else NOTHING,
    )


def _summary(pen: Pen, values: dict[str, str]) -> Html:
    """The showing, and the count and total if `values` has them."""
    layout, counted = pen.layout, "total" in values
    if layout.sentences == "none":
        texts = [Text(values[role], role) for role in SHOWING_ROLES]
        if counted:
            count = Text(values["tickets" if layout.count_units else "count"], "tickets")
            texts += [count, Text(values["price"], "price"), Text(values["total"], "total")]
        return facts.facts(pen, layout.summary, texts)
    if layout.sentences == "all":
        lines = [pen.say("order" if counted else "showing", **values)]
    else:
        when = join(layout.separator, [pen.say("when", **values), Text(values["format"], "format")])
        lines = [pen.say("what", **values), when, *([pen.say("times", **values)] if counted else [])]
    total = pen.line("total", pen.say("total", **values)) if counted else NOTHING
    return pen.block("lines", *[pen.line("", line) for line in lines], total)


def _problem(pen: Pen, problem: Problem | None, showing: Showing) -> Html:
    if not problem:
        return NOTHING
    text = pen.say(problem, "error", seats=showing.seats, limit=pen.layout.limit)
    if problem == "no_seats":
        text = text.also("sold_out")
    return pen.text(pen.style.line, "alert", text, ' role="alert"' if pen.layout.landmarks else "")


def _count_form(pen: Pen, page: CountPage) -> Html:
    layout = pen.layout
    target = (addresses.tickets if layout.count_method == "post" else addresses.checkout)(page.showing)
    proceed = pen.button("primary", pen.say("proceed", "proceed"))
    label = pen.say("count", "count")
    if layout.count == "select":
        options = [(str(count), _count(pen, count)) for count in range(1, page.most + 1)]
        prompt = [] if page.count else [("", pen.say("choose").words)]
        control = pen.select("count", label, prompt + options, str(page.count))
    elif layout.count == "typed":
        bounds = f' min="1" max="{page.most}"' if pen.style.number_type == "number" else ""
        control = pen.field(
            "count", label, f' type="{pen.style.number_type}" value="{page.count or ""}"{bounds}'
        )
    else:
        form = pen.form("buy", layout.count_method, target.but(count=page.count), proceed)
        return run(_stepper(pen, page), form)
    return pen.form("buy", layout.count_method, target, control, proceed)


def _recount(pen: Pen, page: CheckoutPage) -> Html:
    field = pen.field("count", pen.say("count", "count"), f' type="number" value="{page.count}"')
    apply = pen.button("", pen.say("apply", "apply"))
    return pen.form("filter", "get", addresses.checkout(page.showing), field, apply)


def _stepper(pen: Pen, page: CountPage) -> Html:
    return pen.box(
        "div",
        "stepper",
        [
            pen.span("caption", pen.say("count")),
            _step(pen, page, "minus", page.count - 1),
            pen.span("number", Text(_count(pen, page.count), "tickets")),
            _step(pen, page, "plus", page.count + 1),
        ],
    )


def _step(pen: Pen, page: CountPage, role: str, count: int) -> Html:
    possible, text = 1 <= count <= page.most, pen.say(role, role)
    address = addresses.tickets(page.showing).but(count=count)
    if pen.layout.count == "stepper":
        return pen.form("", "get", address, pen.button("step", text, disabled=not possible))
    return pen.link("step", text, address) if possible else NOTHING


def _count(pen: Pen, count: int) -> str:
    return pen.words.tickets(count) if pen.layout.count_units else str(count)


def _way_back(pen: Pen, showing: Showing) -> Html:
    if pen.layout.film_page == "none":
        return NOTHING
    address = addresses.film_at(showing.film, showing.theatre)
    day = None if pen.layout.shows_all_days else showing.day
    return pen.block("crumbs", pen.link("", pen.say("back"), address.but(date=day)))
