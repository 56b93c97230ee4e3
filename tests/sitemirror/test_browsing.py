import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemirror import addresses
from sitemirror.http import Request
from sitemirror.simulation import draw_site
from sitemirror.site import KEPT_PARAMETERS
from tests.sitemirror.visitor import Visitor, on_both_stores


def film_page(cinema, **query):
    site = cinema.site()
    return Visitor(site).open(addresses.film(site.films[0]).but(**query))


@on_both_stores
def test_started_showings_vanish_and_sold_out_ones_cannot_be_clicked(cinema):
    visitor = film_page(cinema)
    assert visitor.texts("a.time") == ["7:15 pm"]
    assert visitor.texts(".gone") == ["9:00 pm · Sold out"]
    assert visitor.texts(".dates a") == ["Wed Mar 3", "Thu Mar 4"]


def test_the_city_filter_holds_across_days(cinema):
    visitor = film_page(cinema, city="Dallas", date="2027-03-03")
    assert "No showtimes" in visitor.text
    visitor.open(visitor.page.css(".dates a")[1].attrs["href"])
    assert visitor.texts("[aria-current]") == ["Dallas", "Thu Mar 4"]
    assert visitor.texts("a.time") == ["6:00 pm"]


def test_each_theatre_goes_by_its_own_clock(cinema, sell):
    zones = {"East": "America/New_York", "Home": "", "West": "America/Los_Angeles"}
    sell(
        *[
            f"Up,{name},Salem,2027-03-03,{time},,9,9,{zone}"
            for name, zone in zones.items()
            for time in ("12:00", "14:00")
        ]
    )
    coming = {(showing.theatre.name, showing.time.hour) for showing in cinema.site().showings()}
    assert coming == {("Home", 14), ("West", 12), ("West", 14)}


def test_the_first_day_shown_is_one_with_something_left(cinema, sell):
    sell("Up,Roxy,Salem,2027-03-03,10:00,,9,9,", "Up,Roxy,Salem,2027-03-06,10:00,,9,9,")
    assert film_page(cinema).texts("[aria-current]") == ["Sat Mar 6"]


def test_a_film_leaves_the_list_after_its_last_day(cinema, sell):
    sell("Gone,Roxy,Salem,2027-03-02,20:00,,9,9,", "Up,Roxy,Salem,2027-03-06,10:00,,9,9,")
    assert Visitor(cinema.site()).open("/").texts(".card .title") == ["Up"]


@on_both_stores
def test_later_dates_lead_to_the_end_of_long_listings(cinema, sell):
    days = [dt.date(2027, 3, 4) + dt.timedelta(3 * step) for step in range(40)]
    sell(*[f"Up,Roxy,Salem,{day},20:00,,9,9," for day in days])
    visitor = film_page(cinema)
    tabs = visitor.texts(".dates .tab")
    while later := [link for link in visitor.page.css(".shift") if link.text() == "Later dates"]:
        tabs += visitor.open(later[0].attrs["href"]).texts(".dates .tab")
    assert tabs == [f"{day:%a %b} {day.day}" for day in days]
    assert film_page(cinema, date=days[-1]).texts("[aria-current]") == tabs[-1:]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("AMELIE", ["Amélie"]),
        ("fog nig", ["Night & Fog"]),
        ("night and fog!", ["Night & Fog"]),
        ("nigth and fog", ["Night & Fog"]),
        ("rox", ["Roxy"]),
        ("dallas", ["Bijou"]),
        ("zebra", []),
    ],
)
def test_search_is_forgiving(cinema, query, found):
    assert Visitor(cinema.site()).open(addresses.SUGGEST.but(q=query)).texts("a") == found
    assert Visitor(cinema.site()).open(addresses.SEARCH.but(q=query)).texts(".card a") == found


@pytest.mark.parametrize("back", ["//example.invalid", "/\\example.invalid", "http://example.invalid", "/\n"])
def test_the_cookie_form_returns_only_to_this_site(back):
    assert draw_site(1).handle(Request("POST", "/cookies", form={"back": back})).location == "/"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 30), st.data())
def test_no_request_raises_or_buys(seed, data):
    site = draw_site(seed)
    film, theatre = site.films[0], site.theatres[0]
    paths = ["/", "/movies", "/theatres", "/search", "/tickets", "/checkout", "/orders/x", "/orders/x/cancel"]
    paths += [
        str(addresses.film(film)),
        str(addresses.theatre(theatre)),
        str(addresses.film_at(film, theatre)),
    ]
    odd = ["0", "-1", "²", "9" * 5000, "0001-01-01", "8999-12-31", "9999-12-31", str(site.now().date())]
    values = st.text(max_size=8) | st.sampled_from([*odd, site.showings(film.title)[0].id, "a" * 32])
    fields = data.draw(st.dictionaries(st.sampled_from(KEPT_PARAMETERS), values))
    method, path = data.draw(st.sampled_from(["GET", "POST"])), data.draw(st.sampled_from(paths) | st.text())
    assert site.handle(Request(method, path, fields, fields)).status in (200, 303, 400, 404, 409)
    assert not site.orders()
