"""The count, checkout and order pages."""

from sitemirror import addresses
from sitemirror.catalogue import Showing
from sitemirror.layouts.family import facts
from sitemirror.layouts.family.bill import bill, contact
from sitemirror.layouts.family.showtimes import FEW_SEATS
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, run
from sitemirror.layouts.words import Text, join
from sitemirror.orders import Order
from sitemirror.pages import CancelPage, CheckoutPage, CountPage, OrderPage, Problem

CHANGED_TITLES = {"moved": "Your showing has changed", "removed": "Your showing is off"}
SHOWING_ROLES = ("movie", "theatre", "city", "date", "time", "format")


def count_page(out: HtmlWriter, page: CountPage) -> Html:
    showing, layout = page.showing, out.layout
    values = out.words.showing(showing)
    few = 0 < showing.seats <= FEW_SEATS or (layout.seats and showing.seats)
    return out.block(
        "sheet",
        out.heading(0, out.say("count_title")),
        refusal(out, page.problem, showing.seats),
        summary(out, values, out.words.notes(showing)),
        out.line("price", out.say("price", **values)),
        out.line("scarce", out.say("seats", seats=showing.seats)) if few else NOTHING,
        _count_form(out, page) if page.most else NOTHING,
        out.line("hint", out.say("limit", limit=layout.limit)),
        way_back(out, showing),
    )


def checkout_page(out: HtmlWriter, page: CheckoutPage) -> Html:
    values = out.words.showing(page.showing) | out.words.amounts(page.showing, page.count)
    button = out.button("primary", out.say("purchase", "purchase", **values))
    return out.block(
        "sheet",
        out.heading(0, out.say("checkout_title")),
        refusal(out, page.problem, page.showing.seats),
        summary(out, values, out.words.notes(page.showing)),
        _recount(out, page) if out.layout.recount else NOTHING,
        # Posting to the checkout's own address keeps a refusal's page fit to reload.
        out.form("buy", "post", page.fields, button, action=str(page.address)),
        way_back(out, page.showing),
    )


def order_title(out: HtmlWriter, order: Order) -> Text:
    if order.cancelled:
        return out.say("cancelled", "cancelled")
    return Text(CHANGED_TITLES[order.state]) if order.state in CHANGED_TITLES else out.say("order_title")


def order_page(out: HtmlWriter, page: OrderPage) -> Html:
    order = page.order
    address, words = addresses.cancel(order.token), out.say("cancel", "cancel")
    if out.layout.checkout.cancel_link:
        cancel = out.block("crumbs", out.link("", words, address))
    else:
        cancel = out.form("undo", "get", address, out.button("", words))
    return out.block(
        "sheet",
        out.heading(0, order_title(out, order)),
        out.line("alert", Text(out.words.change(page), "error" * page.refused)),
        _receipt(out, order),
        out.line("hint", out.say("collect")) if order.stands and not order.paid else NOTHING,
        cancel if page.can_cancel else NOTHING,
    )


def cancel_page(out: HtmlWriter, page: CancelPage) -> Html:
    token = page.order.token
    return out.block(
        "sheet",
        out.heading(0, out.say("cancel_title")),
        out.line("", out.say("cancel_warning")),
        _receipt(out, page.order),
        out.form(
            "buy", "post", addresses.cancel(token), out.button("primary", out.say("cancel_yes", "cancel"))
        ),
        out.block("crumbs", out.link("", out.say("cancel_no"), addresses.order(token))),
    )


def _receipt(out: HtmlWriter, order: Order) -> Html:
    if out.layout.sentences == "none":
        code = facts.facts(out, out.layout.summary, [Text(order.code, "code")])
    else:
        code = out.line("", out.say("code", code=order.code))
    values = out.words.order(order)
    if order.bill:
        values = {role: values[role] for role in SHOWING_ROLES}
    return run(
        out.block("stub void" if order.cancelled else "stub", code),
        summary(out, values, out.words.notes(order)),
        bill(out, order.bill, order.currency) if order.bill else NOTHING,
        contact(out, order.contact),
    )


def summary(out: HtmlWriter, values: dict[str, str], notes: str) -> Html:
    """The showing, and the count and total if `values` has them."""
    layout, counted = out.layout, "total" in values
    if layout.sentences == "none":
        texts = [Text(values[role], role) for role in SHOWING_ROLES]
        if counted:
            count = Text(values["tickets" if layout.count_units else "count"], "tickets")
            texts += [count, Text(values["price"], "price"), Text(values["total"], "total")]
        return run(facts.facts(out, layout.summary, texts), out.line("hint", Text(notes)))
    if layout.sentences == "all":
        lines = [out.say("order" if counted else "showing", **values)]
    else:
        when = join(layout.separator, [out.say("when", **values), Text(values["format"], "format")])
        lines = [out.say("what", **values), when, *([out.say("times", **values)] if counted else [])]
    total = out.line("total", out.say("total", **values)) if counted else NOTHING
    return out.block("lines", *[out.line("", line) for line in lines], out.line("hint", Text(notes)), total)


def refusal(out: HtmlWriter, problem: Problem | None, left: int, wanted: int = 0) -> Html:
    if not problem:
        return NOTHING
    text = out.say(problem, "error", seats=left, limit=out.layout.limit, wanted=wanted)
    if problem == "no_seats":
        text = text.also("sold_out")
    return out.text(out.style.line, "alert", text, ' role="alert"' if out.layout.landmarks else "")


def _count_form(out: HtmlWriter, page: CountPage) -> Html:
    layout = out.layout
    target = (addresses.tickets if layout.count_method == "post" else addresses.checkout)(page.showing)
    proceed = out.button("primary", out.say("proceed", "proceed"))
    label = out.say("count", "count")
    if layout.count == "select":
        options = [(str(count), _count(out, count)) for count in range(1, page.most + 1)]
        prompt = [] if page.count else [("", out.say("choose").words)]
        control = out.select("count", label, prompt + options, str(page.count))
    elif layout.count == "typed":
        bounds = f' min="1" max="{page.most}"' if out.style.number_type == "number" else ""
        control = out.field(
            "count", label, f' type="{out.style.number_type}" value="{page.count or ""}"{bounds}'
        )
    else:
        form = out.form("buy", layout.count_method, target.but(count=page.count), proceed)
        return run(_stepper(out, page), form)
    return out.form("buy", layout.count_method, target, control, proceed)


def _recount(out: HtmlWriter, page: CheckoutPage) -> Html:
    field = out.field("count", out.say("count", "count"), f' type="number" value="{page.count}"')
    apply = out.button("", out.say("apply", "apply"))
    return out.form("filter", "get", addresses.checkout(page.showing), field, apply)


def _stepper(out: HtmlWriter, page: CountPage) -> Html:
    return out.box(
        "div",
        "stepper",
        [
            out.span("caption", out.say("count")),
            _step(out, page, "minus", page.count - 1),
            out.span("number", Text(_count(out, page.count), "tickets")),
            _step(out, page, "plus", page.count + 1),
        ],
    )


def _step(out: HtmlWriter, page: CountPage, role: str, count: int) -> Html:
    possible, text = 1 <= count <= page.most, out.say(role, role)
    address = addresses.tickets(page.showing).but(count=count)
    if out.layout.count == "stepper":
        return out.form("", "get", address, out.button("step", text, disabled=not possible))
    return out.link("step", text, address) if possible else NOTHING


def _count(out: HtmlWriter, count: int) -> str:
    return out.words.tickets(count) if out.layout.count_units else str(count)


def way_back(out: HtmlWriter, showing: Showing) -> Html:
    if out.layout.film_page == "none":
        return NOTHING
    address = addresses.film_at(showing.film, showing.theatre)
    day = None if out.layout.shows_all_days else showing.day
    return out.block("crumbs", out.link("", out.say("back"), address.but(date=day)))
