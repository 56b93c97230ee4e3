"""An order's lines, seats, fees and total."""

from sitemirror.carts import Bill, Contact
from sitemirror.layouts.family import facts
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, run
from sitemirror.layouts.words import Text


def bill(out: HtmlWriter, content: Bill, currency: str, final: bool = True) -> Html:
    """One that is not final stops at the subtotal."""
    words = out.words
    sums = (
        [("subtotal", content.subtotal)]
        if not final or (content.fees and out.layout.checkout.wording % 2)
        else []
    )
    if final:
        sums += [("fee", content.fees)] * bool(content.fees) + [("total", content.total)]
    foot = [
        (facts.caption(out, role), Text(words.money(amount, currency), role.replace("subtotal", "")))
        for role, amount in sums
    ]
    seats = words.seats(content.seats)
    if out.layout.checkout.bill == "table":
        return run(
            facts.facts(out, out.layout.summary, [Text(seats, "seat_list")]),
            _table(out, content, currency, foot),
        )
    lines = [
        [
            out.span(
                "",
                out.say(
                    "line", count=one.tickets, ticket_type=one.name, price=words.money(one.price, currency)
                ),
            ),
            out.span("cost", Text(words.money(one.price * one.tickets, currency))),
        ]
        for one in content.lines
    ]
    placed = out.line("", out.say("seat_list", seat_list=seats)) if seats else NOTHING
    if out.layout.checkout.bill == "items":
        lines += [[out.span("", caption), out.text("strong", "cost", amount)] for caption, amount in foot]
        return run(placed, out.box(out.style.items, "bill", [out.box("li", "", line) for line in lines]))
    return out.block(
        "bill",
        *[out.box("div", "", line) for line in lines],
        placed,
        *[
            out.line(
                "total" if amount.roles == "total" else "",
                Text(f"{caption.words}: {amount.words}", amount.roles),
            )
            for caption, amount in foot
        ],
    )


def contact(out: HtmlWriter, given: Contact) -> Html:
    lines = [Text(f"{out.say(name).words}: {value}") for name, value in given._asdict().items() if value]
    return out.block("lines", *[out.line("hint", line) for line in lines])


def _table(out: HtmlWriter, content: Bill, currency: str, foot: list[tuple[Text, Text]]) -> Html:
    head = [out.text("th", "", facts.caption(out, role)) for role in ("type", "tickets", "price", "amount")]
    rows = [
        [
            Text(line.name, "ticket_type"),
            Text(str(line.tickets), "tickets"),
            Text(out.words.money(line.price, currency), "price"),
            Text(out.words.money(line.price * line.tickets, currency)),
        ]
        for line in content.lines
    ]
    sums = [
        [out.text("th", "", caption, ' colspan="3"'), out.text("td", "", amount)] for caption, amount in foot
    ]
    return out.box(
        "table",
        "charges",
        [
            out.box("thead", "", [out.box("tr", "", head)]),
            out.box(
                "tbody", "", [out.box("tr", "", [out.text("td", "", cell) for cell in row]) for row in rows]
            ),
            out.box("tfoot", "", [out.box("tr", "", row) for row in sums]),
        ],
    )
