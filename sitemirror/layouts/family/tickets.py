"""A count for each type of ticket."""

from decimal import Decimal

from sitemirror.layouts.family import facts
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, attribute, hidden, run
from sitemirror.layouts.words import Text, join
from sitemirror.pages import StepPage
from sitemirror.selling import TicketType


def counts(out: HtmlWriter, page: StepPage) -> Html:
    style, offer = out.layout.checkout, page.offer
    rows = [
        (_about(out, page, type, price), _control(out, page, type)) for type, price in offer.prices.items()
    ]
    if style.type_rows == "table":
        roles = ["type", *["price"] * (not style.price_in_name), "tickets"]
        cells = [[*map(out.cell, about), out.cell(control)] for about, control in rows]
        listed = out.table([facts.caption(out, role) for role in roles], cells)
    else:
        outer, inner = (out.style.items, "li") if style.type_rows == "items" else (out.style.block, "div")
        listed = out.box(
            outer, "types", [out.box(inner, "type", [*about, control]) for about, control in rows]
        )
    fee = out.say(
        "fee_per_ticket" if offer.selling.fee_per_ticket else "fee_per_order",
        fee=out.words.money(offer.fee, offer.showing.currency),
    )
    return run(listed, out.line("hint", fee) if offer.fee and style.fee_upfront else NOTHING)


def _about(out: HtmlWriter, page: StepPage, type: TicketType, price: Decimal) -> list[Html]:
    style, ages = out.layout.checkout, _ages(out, type)
    name = Text(type.name if style.ages_apart or not ages else f"{type.name} ({ages})", "ticket_type")
    cost = Text(out.words.money(price, page.offer.showing.currency), "price")
    note = out.span("note", Text(ages)) if style.ages_apart else NOTHING
    if style.price_in_name:
        return [run(out.text("strong", "name", join(out.layout.separator, [name, cost])), note)]
    return [run(out.text("strong", "name", name), note), out.span("cost", cost)]


def _ages(out: HtmlWriter, type: TicketType) -> str:
    age = type.oldest or type.youngest
    if not age or any(letter.isdigit() for letter in type.name):
        return ""
    return out.say("up_to_age" if type.oldest else "from_age", age=age, next=age + 1).words


def _control(out: HtmlWriter, page: StepPage, type: TicketType) -> Html:
    most, field = min(page.left, out.layout.limit), f"count-{type.kind}"
    count = page.cart.counts.get(type.kind, 0)
    named = out.layout.checkout.named_controls
    label = Text(
        (out.say("type_count", type=type.name) if named else facts.caption(out, "tickets")).words, "count"
    )
    if out.layout.count == "select":
        options = [(str(number), str(number)) for number in range(most + 1)]
        return out.select(field, label, options, str(min(count, most)), unlabelled=True)
    if out.layout.count == "typed":
        bounds = f' min="0" max="{most}"' if out.style.number_type == "number" else ' inputmode="numeric"'
        return out.field(
            field, label, f' type="{out.style.number_type}" value="{count}"{bounds}', unlabelled=True
        )
    return out.box(
        "div",
        "stepper",
        [
            hidden(field, str(count)),
            _step(out, page, type, "minus", f"fewer-{type.kind}", count > 0),
            out.span("number", Text(str(count), "tickets")),
            _step(out, page, type, "plus", f"more-{type.kind}", page.cart.tickets < most),
        ],
    )


def _step(out: HtmlWriter, page: StepPage, type: TicketType, role: str, name: str, possible: bool) -> Html:
    named = out.layout.checkout.named_controls
    label = attribute("aria-label", out.say(f"type_{role}", type=type.name).words) if named else ""
    return edit_button(out, page, "step", out.say(role, role), name, label + " disabled" * (not possible))


def edit_button(out: HtmlWriter, page: StepPage, part: str, text: Text, name: str, extra: str) -> Html:
    """It changes the cart and comes back to this step, where it has the focus again."""
    focus = " autofocus" * (page.focus == name)
    return out.text(
        "button", part, text, f' type="submit" name="{name}" value="1" formnovalidate{focus}{extra}'
    )
