import re
from dataclasses import replace
from importlib.resources import files
from urllib.parse import parse_qs, urlsplit

import pytest

from policy.pages.labels import Label
from sitemirror import addresses
from sitemirror.layouts import HELD_OUT, TRAINED, layout_named, random_layout
from sitemirror.layouts.words import DECOYS, FORMATS, PHRASES, Words
from sitemirror.simulation import draw_site
from tests.sitemirror.visitor import Visitor

NAMED = [*TRAINED, *HELD_OUT]
LAYOUTS = [*NAMED, *map(random_layout, range(40))]


def every(layouts):
    return pytest.mark.parametrize("layout", layouts, ids=lambda layout: layout.name)


def crawl(site):
    """Every page on the way to a showtime, and the showings that they offer."""
    waiting, seen, offered = ["/"], {"/"}, set()
    while waiting:
        visitor = Visitor(site).open(waiting.pop())
        assert visitor.status == 200, visitor.url
        yield visitor, offered
        for target in set(visitor.targets()) - seen:
            seen.add(target)
            if target.startswith(("/tickets", "/checkout")):
                offered.update(parse_qs(urlsplit(target).query)["showing"])
            elif not target.startswith("/cookies") and "city=" not in target:
                waiting.append(target)


def assert_true_roles(visitor, site):
    names = {
        "movie": [film.title for film in site.films],
        "theatre": [theatre.name for theatre in site.theatres],
        "city": [theatre.city for theatre in site.theatres],
    }
    for node in visitor.page.css("[data-role]"):
        roles, text = {Label(role) for role in node.attrs["data-role"].split()}, node.text()
        for role in roles & names.keys():
            assert any(name in (text or node.attrs["value"]) for name in names[role]), node.html


@every(LAYOUTS)
def test_browsing_offers_exactly_the_showings_on_sale_with_true_roles(layout):
    site = draw_site(len(layout.name) + layout.wording % 50, layout)
    pages = list(crawl(site))
    for visitor, _ in pages[::5]:
        assert_true_roles(visitor, site)
    assert pages[-1][1] == {showing.id for showing in site.showings() if showing.seats}


@every(LAYOUTS)
def test_checkout_and_order_pages_state_the_whole_order(layout):
    site = draw_site(3, layout, trouble=False)
    showing, words = site.showings()[-1], Words(layout)
    visitor = Visitor(site).open(addresses.tickets(showing))
    assert visitor.page.css("[data-role~=proceed]") and visitor.page.css("[data-role~=price]")
    stated = {
        "movie": showing.film.title,
        "theatre": showing.theatre.name,
        "city": showing.theatre.city,
        "date": words.date(showing.day),
        "time": words.time(showing.time),
        "tickets": "3",
        "total": words.money(showing.price * 3, layout.currency),
    }
    checkout = Visitor(site).checkout(showing, 3)
    order = Visitor(site).open(*checkout.form("/checkout"))
    for page, values in ((checkout, stated), (order, stated | {"code": site.orders()[0]["code"]})):
        for role, value in values.items():
            assert value in " ".join(page.texts(f"[data-role~={role}]")), role


@every(NAMED)
def test_a_served_page_has_no_roles_and_says_that_it_is_a_demo(layout):
    visitor = Visitor(draw_site(1, layout, annotate=False)).open("/")
    assert "data-role" not in visitor.html
    assert "demo site" in visitor.text


@every(LAYOUTS[:20])
def test_names_from_listings_stay_text(layout, cinema, sell):
    sell("<x-film>\"&amp;,<x-house>',<x-city>,2027-03-04,18:00,<x-format>,9,50,")
    served = cinema.site()
    site = type(served)(served.catalogue, served.ledger, layout, cinema.settings.now)
    pages = [visitor for visitor, _ in crawl(site)] + [Visitor(site).buy(site.showings()[0], 1)]
    pages.append(Visitor(site).open('/search?q="><x-query>'))
    assert all("<x-" not in visitor.html for visitor in pages)
    assert '<x-film>"&amp;' in pages[-2].text


def test_a_modal_cookie_banner_blocks_the_page_until_it_is_dismissed():
    visitor = Visitor(draw_site(1, "multiplex")).open("/theatres")
    assert visitor.page.css("dialog[open]") and visitor.page.css("[inert] main")
    visitor.open(*visitor.form("/cookies"))
    assert visitor.url == "/theatres"
    assert not visitor.page.css("dialog, [inert]")


def test_bare_layouts_have_no_classes_ids_for_style_aria_or_landmarks():
    layout = replace(random_layout(1), classes="none", landmarks=False, plain_current=True, cookies="none")
    for visitor, _ in crawl(draw_site(1, layout)):
        assert not re.search(r"class=|aria-|<(main|nav|header|footer|aside)", visitor.html)


@every(HELD_OUT)
def test_training_never_draws_a_held_out_wording_or_date_format(layout):
    date_formats = {*FORMATS["date"], *FORMATS["tab"]}
    date_formats |= {format for other in TRAINED for format in (other.date_format, other.tab_format)}
    assert not {layout.date_format, layout.tab_format} & date_formats
    assert layout not in TRAINED
    assert not any(other.own_templates for other in map(random_layout, range(200)))

    trained = {phrase.casefold() for phrases in (*PHRASES.values(), *DECOYS.values()) for phrase in phrases}
    source = "".join(
        file.read_text("utf-8") for file in (files("sitemirror.layouts.templated") / layout.name).iterdir()
    )
    own = {text.strip(" \n:").casefold() for text in re.findall(r'(?:>|value=")([^<>{}"]+)[<"]', source)} - {
        ""
    }
    assert len(own) > 20
    assert not own & trained


def test_an_unknown_layout_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match="classic, paper"):
        layout_named("baroque")
