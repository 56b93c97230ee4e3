"""Facts about films, theatres and orders, with captions or without."""

from collections.abc import Sequence

from sitemirror import addresses
from sitemirror.catalogue import FILM_FACTS, Film, Theatre
from sitemirror.layouts.family.writer import NOTHING, Html, Pen, attribute, run
from sitemirror.layouts.layout import FactStyle
from sitemirror.layouts.words import Text, join

# Without its caption, a reader could not tell what one of these is.
NEED_CAPTIONS = frozenset({"director", "cast", "score", "tickets", "price", "total", "code"})


def caption(pen: Pen, role: str) -> Text:
    return pen.say(f"{role}_caption")


def facts(pen: Pen, style: FactStyle, values: Sequence[Text]) -> Html:
    """Each value has one role, which names its caption."""
    values = [value for value in values if value.words]
    if style == "definitions":
        pairs = [run(pen.text("dt", "", caption(pen, one.roles)), pen.text("dd", "", one)) for one in values]
        return pen.box("dl", "facts", pairs)
    if style == "table":
        rows = [(pen.text("th", "", caption(pen, one.roles)), pen.text("td", "", one)) for one in values]
        return pen.box("table", "facts", [pen.box("tbody", "", [pen.box("tr", "", row) for row in rows])])
    if style == "captioned":
        return pen.block("lines", *[_after_caption(pen, value) for value in values])
    if style == "inline":
        return pen.block("lines", *[pen.line("", _with_caption(pen, value)) for value in values])
    plain = [value for value in values if value.roles not in NEED_CAPTIONS]
    captioned = [_with_caption(pen, value) for value in values if value.roles in NEED_CAPTIONS]
    if style == "joined":
        plain = [join(pen.layout.separator, plain)]
    return pen.block("lines", *[pen.line("", value) for value in plain + captioned])


def film_values(pen: Pen, film: Film, names: Sequence[str]) -> list[Text]:
    return [Text(pen.words.fact(film, name), name) for name in names]


def film_details(pen: Pen, film: Film) -> Html:
    *short, synopsis = film_values(pen, film, FILM_FACTS)
    if pen.layout.details in ("table", "captioned"):
        return facts(pen, pen.layout.details, [*short, synopsis])
    return run(pen.line("synopsis", synopsis), facts(pen, pen.layout.details, short))


def theatre_name(pen: Pen, theatre: Theatre) -> Text:
    if pen.layout.place == "bracket":
        return Text(f"{theatre.name} ({theatre.city})", "theatre city")
    if pen.layout.place == "comma":
        return Text(f"{theatre.name}, {theatre.city}", "theatre city")
    return Text(theatre.name, "theatre")


def theatre_values(pen: Pen, theatre: Theatre, with_address: bool) -> list[Text]:
    """What goes beside its name."""
    address = [Text(theatre.address, "address")] if with_address else []
    return address if pen.layout.place in ("bracket", "comma") else [*address, Text(theatre.city, "city")]


def beside(pen: Pen, values: Sequence[Text], tag: str = "") -> Html:
    """A few short facts next to a name."""
    tag = tag or pen.style.line
    if not pen.layout.join_facts:
        return pen.box(tag, "meta", [pen.span("", value) for value in values])
    joined = join(pen.layout.separator, values)
    return pen.text(tag, "meta", joined) if joined.words else NOTHING


def poster(pen: Pen, film: Film) -> Html:
    if not pen.layout.posters:
        return NOTHING
    return Html(
        f'<img class="poster"{attribute("src", addresses.poster(film))} alt="" width="200" height="300">'
    )


def _with_caption(pen: Pen, value: Text) -> Text:
    return Text(f"{caption(pen, value.roles).words}: {value.words}", value.roles)


def _after_caption(pen: Pen, value: Text) -> Html:
    lead = pen.text("strong", "", Text(caption(pen, value.roles).words + ":"))
    return pen.text(pen.style.line, "", value, lead=Html(lead + " "))
