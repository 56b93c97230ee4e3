"""One step of the checkout with a cart."""

from collections.abc import Sequence

from sitemirror import addresses
from sitemirror.carts import LONGEST_DETAIL
from sitemirror.layouts.family import purchase
from sitemirror.layouts.family.bill import bill, contact
from sitemirror.layouts.family.seats import seat_map
from sitemirror.layouts.family.showtimes import FEW_SEATS
from sitemirror.layouts.family.tickets import counts
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, attribute, run
from sitemirror.layouts.words import Text
from sitemirror.pages import StepPage
from sitemirror.selling import CHOICES, Part

TITLES = {"tickets": "count_title", "review": "checkout_title"}
FIELD_TYPES = {"name": ("text", "name"), "email": ("email", "email"), "phone": ("tel", "tel")}


def title(out: HtmlWriter, page: StepPage) -> Text:
    part = "review" if page.for_sale else page.parts[0]
    return out.say(TITLES.get(part, f"{part}_title"))


def step_page(out: HtmlWriter, page: StepPage) -> Html:
    showing = page.offer.showing
    progress = out.say("step", step=page.step + 1, steps=len(page.steps))
    seats_wanted = len(page.cart.seats) if page.problem == "ticket_count" else page.cart.tickets
    release = out.button("", out.say("release", "release"))
    return out.block(
        "sheet wide" if "seats" in page.parts else "sheet",
        out.line("hint", progress) if out.layout.checkout.progress and len(page.steps) > 1 else NOTHING,
        out.heading(0, title(out, page)),
        purchase.refusal(out, page.problem, page.left, seats_wanted),
        purchase.summary(out, out.words.showing(showing), out.words.notes(showing)),
        _choosing(out, page) if page.left else NOTHING,
        _buying(out, page) if page.for_sale and page.left else NOTHING,
        out.line("hint", out.say("hold", minutes=page.minutes)) if page.minutes else NOTHING,
        _ways_back(out, page) if page.step else purchase.way_back(out, showing),
        out.form("undo", "post", addresses.release(showing), release, extra=_sending(out))
        if page.minutes
        and (out.layout.checkout.release_at_review or not (page.step and "review" in page.parts))
        else NOTHING,
    )


def _choosing(out: HtmlWriter, page: StepPage) -> Html:
    """The form that fills the cart. On the last step, the purchase form asks for the rest."""
    last = "review" in page.parts
    parts = [part for part in page.parts if not last or part in CHOICES]
    if not parts:
        return NOTHING
    if page.for_sale:
        button = out.button("", out.say("update", "apply"))
    else:
        adds = last or ("cart" in page.steps[page.step + 1] and parts[-1] in CHOICES)
        button = out.button("primary", out.say("add" if adds else "proceed", "proceed"))
    address = addresses.cart(page.offer.showing, page.step + 1)
    form = out.form(
        "buy", "post", address, _parts(out, page, parts), button, action=str(address), extra=_sending(out)
    )
    if page.step:
        return form
    scarce = out.line("scarce", out.say("seats", seats=page.left)) if page.left <= FEW_SEATS else NOTHING
    return run(scarce, form, out.line("hint", out.say("limit", limit=out.layout.limit)))


def _buying(out: HtmlWriter, page: StepPage) -> Html:
    showing, content = page.offer.showing, page.cart.bill(page.offer)
    address = addresses.checkout(showing).but(key=page.cart.key)
    fields = address.but(total=f"{content.total:.2f}", bill=content.digest(showing.currency))
    button = out.say("purchase", "purchase", total=out.words.money(content.total, showing.currency))
    asked = _parts(out, page, [part for part in page.parts if part in ("details", "terms")])
    return run(
        bill(out, content, showing.currency),
        NOTHING if "details" in page.parts else contact(out, page.cart.contact),
        out.form(
            "buy",
            "post",
            fields,
            asked,
            out.button("primary", button),
            action=str(address),
            extra=_sending(out),
        ),
    )


def _parts(out: HtmlWriter, page: StepPage, parts: Sequence[Part]) -> Html:
    written = []
    for part in parts:
        if part != page.parts[0] and part in ("seats", "details"):
            written.append(out.heading(1, out.say(f"{part}_title")))
        match part:
            case "tickets":
                written.append(counts(out, page))
            case "seats" if page.offer.plan:
                written.append(seat_map(out, page, page.offer.plan))
            case "cart":
                written.append(
                    bill(out, page.cart.bill(page.offer), page.offer.showing.currency, final=False)
                )
            case "details":
                written += _details(out, page)
            case "terms":
                box = out.checkbox("", "terms", out.say("terms", "terms"), page.cart.accepted, " required")
                link = out.link("", out.say("terms_link", "terms_link"), addresses.info("terms"))
                written.append(out.block("agree", box, link))
    return run(*written)


def _details(out: HtmlWriter, page: StepPage) -> list[Html]:
    fields = []
    for detail in page.offer.selling.details:
        value, (type, autocomplete) = getattr(page.cart.contact, detail), FIELD_TYPES[detail]
        extra = f' type="{type}" autocomplete="{autocomplete}" maxlength="{LONGEST_DETAIL}" required'
        fields.append(out.field(detail, out.say(detail, detail), extra + attribute("value", value)))
        if detail == "email" and out.layout.checkout.email_twice:
            again = "" if page.problem == "email_differs" else value
            fields.append(
                out.field("email-again", out.say("email_again", detail), extra + attribute("value", again))
            )
    return fields


def _ways_back(out: HtmlWriter, page: StepPage) -> Html:
    phrases = {page.step - 1: "earlier_step"}
    for step, parts in enumerate(page.steps[: page.step]):
        if parts[0] in CHOICES:
            phrases[step] = f"edit_{parts[0]}"
    links = [
        out.link("", out.say(phrases[step]), addresses.cart(page.offer.showing, step + 1))
        for step in sorted(phrases)
    ]
    return out.block("crumbs", *links)


def _sending(out: HtmlWriter) -> str:
    style = out.layout.checkout
    return ("" if style.sends == "form" else f' data-fetch="{style.sends}"') + " novalidate" * (
        not style.validates
    )
