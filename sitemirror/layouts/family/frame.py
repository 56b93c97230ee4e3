"""What surrounds every page: the header, the search field, the footer and the distractions."""

from html import escape

from sitemirror import addresses
from sitemirror.layouts.family.writer import NOTHING, Html, Pen, attribute, run
from sitemirror.layouts.words import Text
from sitemirror.pages import Visit

DEMO_NOTICE = "This is a demo site. It takes no payment."


def document(pen: Pen, visit: Visit, title: str, content: Html) -> str:
    layout = pen.layout
    at_home = visit.address.path == "/"
    searchable = layout.search == "everywhere" or (
        layout.search == "home" and (at_home or visit.address.path == addresses.SEARCH.path)
    )
    promotions = [_promotion(pen, words) for words in pen.style.promotions]
    body = run(
        _header(pen, _search(pen, visit) if searchable else NOTHING),
        pen.landmark("main", "page", NOTHING if at_home else _crumbs(pen), *promotions[1:], content),
        pen.landmark("aside", "page", *promotions[:1]),
        _footer(pen),
    )
    if visit.ask_cookies and layout.cookies != "none":
        body = _with_cookie_banner(pen, visit, body)
    brand = pen.say("brand").words
    head = f"<title>{escape(f'{title} | {brand}' if title else brand)}</title>"
    if layout.theme:
        sheet = "plain" if layout.classes == "none" else "site"
        head += f'<link rel="stylesheet" href="/static/{sheet}.css">'
    if searchable and layout.suggest:
        head += '<script src="/static/suggest.js" defer></script>'
    theme = f' class="{layout.theme}"' if layout.theme and layout.classes == "styled" else ""
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,">{head}</head><body{theme}>{body}</body></html>'
    )


def _header(pen: Pen, search: Html) -> Html:
    links = [*_list_links(pen), *_other_links(pen)[2:]] if pen.layout.nav else []
    brand = pen.link("brand", pen.say("brand"), addresses.HOME)
    return pen.landmark("header", "top", brand, pen.landmark("nav", "menu", *links), search)


def _list_links(pen: Pen) -> list[Html]:
    links = []
    if pen.layout.film_page != "none":
        links.append(pen.link("", pen.say("films", "film_list"), addresses.FILMS))
    if pen.layout.theatre_page != "none":
        links.append(pen.link("", pen.say("theatres", "theatre_list"), addresses.THEATRES))
    return links


def _other_links(pen: Pen) -> list[Html]:
    return [pen.link("", Text(words), addresses.ABOUT) for words in pen.style.links]


def _search(pen: Pen, visit: Visit) -> Html:
    layout = pen.layout
    extra = f' type="search" autocomplete="off"{attribute("value", visit.address.query.get("q", ""))}'
    suggestions = NOTHING
    if layout.suggest:
        extra += f' data-suggest="{addresses.SUGGEST}" data-suggest-into="found"'
        suggestions = Html(f'<div id="found"{pen.style.class_of("suggestions")}></div>')
    field = pen.field("q", pen.say("search", "search"), extra, hinted=bool(layout.theme))
    button = pen.button("", pen.say("search_button", "apply")) if layout.search_button else NOTHING
    return pen.block("finder", pen.form("search", "get", addresses.SEARCH, field, button), suggestions)


def _crumbs(pen: Pen) -> Html:
    if not pen.layout.breadcrumbs:
        return NOTHING
    return pen.block("crumbs", pen.link("", pen.say("home"), addresses.HOME), *_list_links(pen)[:1])


def _promotion(pen: Pen, words: str) -> Html:
    if len(words) % 3:
        return pen.block("promo", pen.link("", Text(words), addresses.ABOUT))
    return pen.block("promo", pen.line("", Text(words)), pen.link("", pen.say("open"), addresses.ABOUT))


def _footer(pen: Pen) -> Html:
    newsletter = NOTHING
    if pen.layout.newsletter:
        field = pen.field("email", pen.say("newsletter"), ' type="email"')
        newsletter = pen.form(
            "filter", "post", addresses.NEWSLETTER, field, pen.button("", pen.say("subscribe"))
        )
    lines = [*pen.style.footer_lines, DEMO_NOTICE] if pen.layout.theme else pen.style.footer_lines
    return pen.landmark(
        "footer",
        "bottom",
        newsletter,
        pen.block("menu", *_other_links(pen)[:2]),
        *[pen.line("", Text(words)) for words in lines],
    )


def _with_cookie_banner(pen: Pen, visit: Visit, body: Html) -> Html:
    address, dismiss = addresses.COOKIES.but(back=visit.address), pen.say("dismiss", "dismiss")
    if pen.layout.cookie_method == "link":
        control = pen.link("primary", dismiss, address)
    else:
        control = pen.form("", "post", address, pen.button("primary", dismiss))
    parts = [pen.line("", pen.say("cookies")), control, pen.link("", pen.say("policy"), addresses.ABOUT)]
    if pen.layout.cookies == "modal":
        dialog = pen.box("dialog", "cookies", parts, ' open aria-label="Cookies"')
        return run(pen.box("div", "", [body], " inert"), dialog)
    banner = pen.block("cookies", *parts)
    return run(banner, body) if pen.layout.cookies == "top" else run(body, banner)
