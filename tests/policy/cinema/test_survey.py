from functools import partial

import pytest

from policy.cinema.survey import survey
from policy.env.browser import InProcessBrowser
from policy.env.mix import TRAINED_LAYOUTS
from policy.env.pages import true_labels
from policy.pages import crawl
from policy.pages.labels import Label
from sitemirror.simulation import draw_site
from tests.support.cinemas.base import NOW
from tests.support.marked import Pages, marked, showtime
from worker.page import BrowserUnavailableError


def surveyed(site):
    """With the labels that the pages carry, right or wrong."""
    browser = InProcessBrowser(site)
    return survey(browser, lambda page, _: true_labels(browser, page), NOW)


def film_page(title, roles="movie"):
    return marked(title, roles, "h1") + marked("Roxy", "theatre", "h2") + showtime("19:30")


@pytest.mark.parametrize("layout", TRAINED_LAYOUTS)
def test_the_shipped_reader_finds_every_name_on_the_mirror(layout, shipped):
    site = draw_site(7, layout, unseen_films=True, annotate=False)
    directory = survey(InProcessBrowser(site), shipped[0].reader.label, site.now())
    assert set(directory.films) == {film.title for film in site.films}
    cities = {name: directory.city_of(name) for name in directory.theatres}
    assert cities == {theatre.name: theatre.city for theatre in site.theatres}
    assert directory.samples
    assert not site.orders()


def test_a_link_is_judged_by_the_page_that_it_leads_to():
    roles = {"Heat": "movie", "Chicago": "theatre", "Us": "", "Gifts": "movie"}
    home = "".join(marked(title, own, href=f"/{title}") for title, own in roles.items())
    pages = {f"/{title}": film_page(title) for title in ("Heat", "Chicago")}
    pages |= {"/Us": film_page("Us", ""), "/Gifts": marked("Gifts", tag="h1")}
    directory = surveyed(Pages({"/": marked("Coastal Pictures", "movie", "h1") + home, **pages}))
    assert (set(directory.films), set(directory.theatres)) == ({"Heat", "Chicago", "Us"}, {"Roxy"})
    assert set(directory.decoys) == {"Coastal Pictures", "Gifts"}


def test_a_link_with_unknown_words_becomes_a_signpost():
    listing = marked("Heat", "movie", href="/heat")
    directory = surveyed(
        Pages({"/": marked("The bill", href="/bill"), "/bill": listing, "/heat": film_page("Heat")})
    )
    assert directory.signposts == {"http://cinema.test/bill": Label.FILM_LIST}


def test_it_only_fetches_and_leaves_risky_links_and_files_alone():
    paths = ("/logout", "/order/1/cancel", "/menu.pdf", "http://elsewhere.test/away", "/broken", "/about")
    home = (
        "".join(marked("Here", href=path) for path in paths)
        + '<form method="post"><button>Join</button></form>'
    )
    site = Pages({"/": home, "/broken": 500})
    assert not surveyed(site).films
    assert set(site.requests) == {("GET", "/"), ("GET", "/broken"), ("GET", "/about")}


def test_an_endless_list_is_left_after_a_bounded_number_of_pages():
    page = partial(marked, "More", "next")
    site = Pages({f"/{number or ''}": page(href=f"/{number + 1}") for number in range(1000)})
    surveyed(site)
    assert crawl.MOST_LIST_PAGES <= len(site.requests) <= crawl.MOST_PAGES + 1


def test_a_site_that_is_down_is_reported():
    with pytest.raises(BrowserUnavailableError):
        surveyed(Pages({"/": 503}))


def test_it_never_posts_a_form_that_picks_a_showtime(shipped):
    picker = "<select><option>Wed 9 June, 19:30<option>Thu 10 June, 19:30</select><button>Submit</button>"
    site = Pages({"/": f"<h1>Now showing</h1><h2>Heat</h2><form method=post>{picker}</form>"})
    directory = survey(InProcessBrowser(site), shipped[0].reader.label, NOW)
    assert directory.samples
    assert {method for method, _ in site.requests} == {"GET"}


def test_a_chains_theatre_keeps_the_full_name_that_its_own_page_gives():
    masthead, towns = marked("Roxy Cinemas", href="/"), ("Salem", "Bend")
    films = marked("Heat", "movie", "h2") + showtime("19:30")
    pages = {f"/{town}": masthead + marked(f"Roxy {town}", "theatre", "h1") + films for town in towns}
    home = masthead + "".join(marked(town, "theatre", href=f"/{town}") for town in towns)
    assert set(surveyed(Pages({"/": home, **pages})).theatres) == {"Roxy Salem", "Roxy Bend"}


@pytest.mark.parametrize(
    ("names", "are_theatres"),
    [(("Michael Mann", "Pete Docter", "Jordan Peele"), False), (("The Roxy", "Tivoli", "Dock Cinema"), True)],
)
def test_a_person_who_is_named_beside_one_film_only_is_no_theatre(names, are_theatres):
    rows = (
        f"<div>{marked(film, 'movie')}{marked(name, 'theatre')}{showtime('19:30')}</div>"
        for film, name in zip(("Heat", "Up", "Us"), names, strict=True)
    )
    decoys = surveyed(Pages({"/": "".join(rows)})).decoys
    assert set(decoys) == (set() if are_theatres else set(names))
