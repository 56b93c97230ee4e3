"""What surrounds every page: the header, the search field, the footer and the distractions."""

from html import escape

from sitemirror import addresses
from sitemirror.house import House
from sitemirror.layouts.family.writer import NOTHING, Html, HtmlWriter, attribute, run
from sitemirror.layouts.words import Text
from sitemirror.pages import Visit

DEMO_NOTICE = "This is a demo site. It takes no payment."


def document(out: HtmlWriter, visit: Visit, title: str, content: Html, checkout: bool) -> str:
    layout = out.layout
    brand = visit.house.name or layout.brand or out.say("brand").words
    at_home = visit.address.path == "/"
    searchable = layout.search == "everywhere" or (
        layout.search == "home" and (at_home or visit.address.path == addresses.SEARCH.path)
    )
    promotions = [_promotion(out, words) for words in out.style.promotions]
    body = run(
        _header(out, brand, _search(out, visit) if searchable else NOTHING),
        out.landmark("main", "page", NOTHING if at_home else _crumbs(out), *promotions[1:], content),
        out.landmark("aside", "page", *promotions[:1]),
        _footer(out, visit.house),
    )
    if visit.ask_cookies and layout.cookies != "none":
        body = _with_cookie_banner(out, visit, body)
    head = f"<title>{escape(f'{title} | {brand}' if title else brand)}</title>"
    if layout.theme:
        sheet = "plain" if layout.classes == "none" else "site"
        head += f'<link rel="stylesheet" href="/static/{sheet}.css">'
    if searchable and layout.suggest:
        head += '<script src="/static/suggest.js" defer></script>'
    if checkout:
        head += '<script src="/static/checkout.js" defer></script>'
    own = "" if visit.house.demo else " data-cinema"
    theme = f' class="{layout.theme}"' if layout.theme and layout.classes == "styled" else ""
    return (
        f'<!doctype html><html lang="en"{own}><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,">{head}</head><body{theme}>{body}</body></html>'
    )


def _header(out: HtmlWriter, name: str, search: Html) -> Html:
    links = [*_list_links(out), *_other_links(out)[2:]] if out.layout.nav else []
    brand = out.link("brand", Text(name), addresses.HOME)
    return out.landmark("header", "top", brand, out.landmark("nav", "menu", *links), search)


def _list_links(out: HtmlWriter) -> list[Html]:
    links = []
    if out.layout.film_page != "none":
        links.append(out.link("", out.say("films", "film_list"), addresses.FILMS))
    if out.layout.theatre_page != "none":
        links.append(out.link("", out.say("theatres", "theatre_list"), addresses.THEATRES))
    return links


def _other_links(out: HtmlWriter) -> list[Html]:
    return [out.link("", Text(words), addresses.ABOUT) for words in out.style.links]


def _search(out: HtmlWriter, visit: Visit) -> Html:
    layout = out.layout
    extra = f' type="search" autocomplete="off"{attribute("value", visit.address.query.get("q", ""))}'
    suggestions = NOTHING
    if layout.suggest:
        extra += f' data-suggest="{addresses.SUGGEST}" data-suggest-into="found"'
        suggestions = Html(f'<div id="found"{out.style.class_of("suggestions")}></div>')
    field = out.field("q", out.say("search", "search"), extra, hinted=bool(layout.theme))
    button = out.button("", out.say("search_button", "apply")) if layout.search_button else NOTHING
    return out.block("finder", out.form("search", "get", addresses.SEARCH, field, button), suggestions)


def _crumbs(out: HtmlWriter) -> Html:
    if not out.layout.breadcrumbs:
        return NOTHING
    return out.block("crumbs", out.link("", out.say("home"), addresses.HOME), *_list_links(out)[:1])


def _promotion(out: HtmlWriter, words: str) -> Html:
    if len(words) % 3:
        return out.block("promo", out.link("", Text(words), addresses.ABOUT))
    return out.block("promo", out.line("", Text(words)), out.link("", out.say("open"), addresses.ABOUT))


def _footer(out: HtmlWriter, house: House) -> Html:
    newsletter = NOTHING
    if out.layout.newsletter:
        field = out.field("email", out.say("newsletter"), ' type="email"')
        newsletter = out.form(
            "filter", "post", addresses.NEWSLETTER, field, out.button("", out.say("subscribe"))
        )
    lines = (
        [*out.style.footer_lines, DEMO_NOTICE] if out.layout.theme and house.demo else out.style.footer_lines
    )
    topics = [out.link("", Text(title), addresses.info(topic)) for topic, title in house.topics]
    return out.landmark(
        "footer",
        "bottom",
        newsletter,
        out.block("menu", *topics, *_other_links(out)[:2]),
        *[out.line("", Text(words)) for words in lines],
    )


def _with_cookie_banner(out: HtmlWriter, visit: Visit, body: Html) -> Html:
    address, dismiss = addresses.COOKIES.but(back=visit.address), out.say("dismiss", "dismiss")
    if out.layout.cookie_method == "link":
        control = out.link("primary", dismiss, address)
    else:
        control = out.form("", "post", address, out.button("primary", dismiss))
    parts = [
        out.line("", out.say("cookies")),
        control,
        out.link("", out.say("policy"), addresses.ABOUT),
    ]
    if out.layout.cookies == "modal":
        dialog = out.box("dialog", "cookies", parts, ' open aria-label="Cookies"')
        return run(out.box("div", "", [body], " inert"), dialog)
    banner = out.block("cookies", *parts)
    return run(banner, body) if out.layout.cookies == "top" else run(body, banner)
