"""Facts about films, theatres and orders, with captions or without."""

from collections.abc import Sequence

from sitemirror import addresses
from sitemirror.catalogue import FILM_FACTS, Film, Theatre
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, attribute, run
from sitemirror.layouts.layout import FactStyle
from sitemirror.layouts.words import Text, join

# Without its caption, a reader could not tell what one of these is.
NEED_CAPTIONS = frozenset({"director", "cast", "score", "tickets", "price", "total", "code", "seat_list"})


def caption(out: HtmlWriter, role: str) -> Text:
    return out.say(f"{role}_caption")


def facts(out: HtmlWriter, style: FactStyle, values: Sequence[Text]) -> Html:
    """Each value has one role, which names its caption."""
    values = [value for value in values if value.words]
    if style == "definitions":
        pairs = [run(out.text("dt", "", caption(out, one.roles)), out.text("dd", "", one)) for one in values]
        return out.box("dl", "facts", pairs)
    if style == "table":
        rows = [(out.text("th", "", caption(out, one.roles)), out.text("td", "", one)) for one in values]
        return out.box("table", "facts", [out.box("tbody", "", [out.box("tr", "", row) for row in rows])])
    if style == "captioned":
        return out.block("lines", *[_after_caption(out, value) for value in values])
    if style == "inline":
        return out.block("lines", *[out.line("", _with_caption(out, value)) for value in values])
    plain = [value for value in values if value.roles not in NEED_CAPTIONS]
    captioned = [_with_caption(out, value) for value in values if value.roles in NEED_CAPTIONS]
    if style == "joined":
        plain = [join(out.layout.separator, plain)]
    return out.block("lines", *[out.line("", value) for value in plain + captioned])


def film_values(out: HtmlWriter, film: Film, names: Sequence[str]) -> list[Text]:
    return [Text(out.words.fact(film, name), name) for name in names]


def film_details(out: HtmlWriter, film: Film) -> Html:
    *short, synopsis = film_values(out, film, FILM_FACTS)
    if out.layout.details in ("table", "captioned"):
        return facts(out, out.layout.details, [*short, synopsis])
    return run(out.line("synopsis", synopsis), facts(out, out.layout.details, short))


def theatre_name(out: HtmlWriter, theatre: Theatre) -> Text:
    if out.layout.place == "bracket":
        return Text(f"{theatre.name} ({theatre.city})", "theatre city")
    if out.layout.place == "comma":
        return Text(f"{theatre.name}, {theatre.city}", "theatre city")
    return Text(theatre.name, "theatre")


def theatre_values(out: HtmlWriter, theatre: Theatre, with_address: bool) -> list[Text]:
    """What goes beside its name."""
    address = [Text(theatre.postal_address, "address")] if with_address else []
    return address if out.layout.place in ("bracket", "comma") else [*address, Text(theatre.city, "city")]


def beside(out: HtmlWriter, values: Sequence[Text], tag: str = "") -> Html:
    """A few short facts next to a name."""
    tag = tag or out.style.line
    if not out.layout.join_facts:
        return out.box(tag, "meta", [out.span("", value) for value in values])
    joined = join(out.layout.separator, values)
    return out.text(tag, "meta", joined) if joined.words else NOTHING


def poster(out: HtmlWriter, film: Film) -> Html:
    if not out.layout.posters:
        return NOTHING
    return Html(
        f'<img class="poster"{attribute("src", addresses.poster(film))} alt="" width="200" height="300">'
    )


def _with_caption(out: HtmlWriter, value: Text) -> Text:
    return Text(f"{caption(out, value.roles).words}: {value.words}", value.roles)


def _after_caption(out: HtmlWriter, value: Text) -> Html:
    lead = out.text("strong", "", Text(caption(out, value.roles).words + ":"))
    return out.text(out.style.line, "", value, lead=Html(lead + " "))
