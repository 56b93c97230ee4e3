from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemirror.cinema import Cinema
from sitemirror.simulation import draw_site
from sitemirror.site import Site
from tests.sitemirror.visitor import EVENING, Visitor, all_at_once, on_both_stores


def seats_left(cinema):
    return cinema.site().showings("Amélie", "Roxy")[0].seats


@on_both_stores
def test_an_order_outlives_the_process(cinema, evening):
    page = Visitor(cinema.site()).buy(evening, 3)
    again = Cinema(cinema.settings)
    [order] = again.site().orders()
    assert order.pop("code") in page.text
    assert order == {
        **{"movie": "Amélie", "theatre": "Roxy", "city": "Salem", "date": "2027-03-03", "time": "19:15"},
        **{"format": "standard", "tickets": 3, "total": "37.50"},
    }
    assert seats_left(again) == 2
    again.close()


def test_a_checkout_reopens_with_its_key_and_then_leads_to_its_order(cinema, sell, evening):
    visitor = Visitor(cinema.site()).checkout(evening, 5)
    address, form = visitor.url, visitor.form("/checkout")
    assert visitor.open(address).form("/checkout") == form
    order = visitor.open(*form).url
    assert visitor.open(address).url == order
    sell("Up,Roxy,Salem,2027-03-06,10:00,,9,9,")
    assert Visitor(cinema.site()).open(address).url == order


@on_both_stores
def test_one_form_posted_many_times_at_once_makes_one_order(cinema, evening):
    form = Visitor(cinema.site()).checkout(evening, 5).form("/checkout")
    pages = all_at_once(cinema.site(), [form] * 8)
    [order] = cinema.ledger.orders()
    assert {page.url for page in pages} == {f"/orders/{order.token}"}


@on_both_stores
def test_a_race_for_the_last_seats_oversells_none(cinema, evening):
    forms = [Visitor(cinema.site()).checkout(evening, 2).form("/checkout") for _ in range(8)]
    pages = all_at_once(cinema.site(), forms)
    assert sorted(page.status for page in pages) == [200] * 2 + [409] * 6
    assert all("only 1 left" in page.text for page in pages if page.status == 409)
    assert (len(cinema.ledger.orders()), seats_left(cinema)) == (2, 1)


def test_a_changed_price_gets_a_new_summary(cinema, sell, evening):
    form = Visitor(cinema.site()).checkout(evening, 2).form("/checkout")
    sell(EVENING.replace("12.50", "14.00"))
    visitor = Visitor(cinema.site()).open(*form)
    assert (visitor.status, cinema.ledger.orders()) == (409, [])
    assert "price has changed" in visitor.text and "$28.00" in visitor.text
    visitor.open(*visitor.form("/checkout"))
    assert [order["total"] for order in cinema.site().orders()] == ["28.00"]


@pytest.mark.parametrize(
    ("count", "reason"),
    [("0", "Choose how many"), ("two", "Choose how many"), ("11", "at most 10"), ("6", "only 5 left")],
)
def test_a_bad_count_is_refused_with_its_reason(cinema, evening, count, reason):
    action, fields = Visitor(cinema.site()).checkout(evening, 1).form("/checkout")
    assert reason in Visitor(cinema.site()).checkout(evening, count).text
    assert reason in Visitor(cinema.site()).open(action, fields | {"count": count}).text
    assert not cinema.ledger.orders()


@on_both_stores
def test_cancelling_frees_the_seats_once(cinema, evening):
    Visitor(cinema.site()).buy(evening, 1)
    form = Visitor(cinema.site()).buy(evening, 3).cancellation()
    assert all("is cancelled" in page.text for page in all_at_once(cinema.site(), [form] * 4))
    assert seats_left(cinema) == 4
    assert [order.get("cancelled") for order in cinema.site().orders()] == [None, True]


def test_after_the_start_nothing_is_sold_or_cancelled(cinema, evening):
    cancel = Visitor(cinema.site()).buy(evening, 1).cancellation()
    purchase = Visitor(cinema.site()).checkout(evening, 1).form("/checkout")
    later = Cinema(replace(cinema.settings, clock_offset=cinema.settings.clock_offset + 7 * 3600))
    assert "no longer on sale" in Visitor(later.site()).open(*purchase).text
    assert "Cancel" not in Visitor(later.site()).open(*cancel).text
    assert [order.cancelled for order in later.ledger.orders()] == [False]


def test_the_code_does_not_open_the_order_page(cinema, evening):
    Visitor(cinema.site()).buy(evening, 1)
    [order] = cinema.ledger.orders()
    assert [Visitor(cinema.site()).open(f"/orders/{guess}").status for guess in (order.code, order.key)] == [
        404
    ] * 2


def test_a_code_that_is_taken_is_drawn_again(cinema, evening):
    action, fields = Visitor(cinema.site()).checkout(evening, 1).form("/checkout")
    for key in ("a" * 32, "b" * 32):
        site = Site(
            cinema.site().catalogue, cinema.ledger, cinema.layout, cinema.settings.now, chance=Random(1)
        )
        Visitor(site).open(action, fields | {"key": key})
    assert len({order.code for order in cinema.ledger.orders()}) == 2


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 3), st.booleans()), max_size=12))
def test_seats_left_and_seats_in_standing_orders_always_add_up(steps):
    site = draw_site(2, "classic")
    showing = next(showing for showing in site.showings() if 3 <= showing.seats <= 4)
    for key, count, cancel in steps:
        fields = {
            "showing": showing.id,
            "count": str(count),
            "key": str(key) * 32,
            "price": str(showing.price),
        }
        visitor = Visitor(site).open("/checkout", fields)
        if cancel and visitor.url.startswith("/orders"):
            visitor.open(f"{visitor.url}/cancel", {})
        [left] = [
            one.seats for one in site.showings(showing.film.title, day=showing.day) if one.id == showing.id
        ]
        assert (
            left + sum(order.tickets for order in site.ledger.orders() if not order.cancelled)
            == showing.seats
        )
