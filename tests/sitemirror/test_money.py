from dataclasses import replace

import pytest
import sqlalchemy as sa
from alembic import command, config

from sitemirror.app import create_app
from sitemirror.cinema import Cinema
from sitemirror.layouts import HELD_OUT, TRAINED
from sitemirror.simulation import draw_site
from sitemirror.store.database import MIGRATIONS, Database
from tests.sitemirror.visitor import Visitor, csv_of, on_both_stores, read

PRICED = "movie,theatre,city,date,time,price,currency"
SHOWING = "up-1.roxy-1.2027-03-04.1800.standard"
RELEASED_ROWS = (
    "site_editions VALUES (1, 'a.csv', '2027-03-01 10:00:00', 1, 1, 1, '2027-03-04', '2027-03-04', true, 1)",
    "site_films VALUES (1, 0, 'up-1', 'Up', '', '', '', '', '', '', '', 0, 740044)",
    "site_theatres VALUES (1, 0, 'roxy-1', 'Roxy', 'Leeds', '', '', 740044)",
    "site_runs VALUES (1, 0, 0, 740044)",
    "site_showings VALUES (1, 0, 740044, 0, 1080, 'standard', 850, 9)",
    f"site_sales VALUES ('{SHOWING}', 2)",
    f"site_orders VALUES (9, 'AB2CDEF', '{'a' * 32}', '{'b' * 32}', '{SHOWING}', 'Up', 'Roxy', 'Leeds', "
    "'standard', '2027-03-04', '18:00:00', 2, 850, '2027-03-02 10:00:00', '2027-03-05 00:00:00', false)",
)


def priced(cinema, price, currency):
    row = f"Up,Roxy,Salem,2027-03-04,18:00,{price},{currency}"
    cinema.publish(cinema.editions.stage(read(csv_of(row, header=PRICED)), "priced.csv"))
    return cinema.site().showings()[0]


@pytest.mark.parametrize(
    ("price", "currency", "written", "total"),
    [("8.50", "GBP", "£17.00", "17.00"), ("9", "CAD", "CA$18.00", "18.00"), ("900", "JPY", "¥1,800", "1800")],
)
def test_every_layout_sells_in_the_showings_currency(cinema, price, currency, written, total):
    showing = priced(cinema, price, currency)
    for layout in (*TRAINED, *HELD_OUT):
        site = Cinema(replace(cinema.settings, layout=layout.name)).site()
        checkout = Visitor(site).checkout(showing, 2)
        assert written in checkout.text
        assert written in checkout.open(*checkout.form("/checkout")).text
    assert {(order["total"], order["currency"]) for order in site.orders()} == {(total, currency)}


def test_dollars_stay_dollars_under_a_british_layout(cinema, evening):
    site = Cinema(replace(cinema.settings, layout="arthouse")).site()
    assert "$25.00" in Visitor(site).buy(evening, 2).text
    assert "currency" not in site.orders()[0]


def test_the_same_figure_in_another_currency_is_a_changed_price(cinema):
    showing = priced(cinema, "9", "USD")
    form = Visitor(cinema.site()).checkout(showing, 1).form("/checkout")
    priced(cinema, "9", "GBP")
    assert Visitor(cinema.site()).open(*form).status == 409


def test_made_up_showings_take_the_layouts_currency(settings):
    assert {one.currency for one in draw_site(1, "meridian").showings()} == {"EUR"}
    assert {one.currency for one in Cinema(replace(settings, layout="arthouse")).site().showings()} == {"GBP"}


def released(settings, *more):
    alembic = config.Config()
    alembic.set_main_option("script_location", str(MIGRATIONS))
    with Database(settings.database_url).write() as connection:
        alembic.attributes["connection"] = connection
        command.upgrade(alembic, "0001")
        for row in (*RELEASED_ROWS, *more):
            connection.execute(sa.text("INSERT INTO " + row.replace(":", r"\:")))


@on_both_stores
def test_released_orders_that_had_moved_or_gone_say_so(settings):
    order = RELEASED_ROWS[-1]
    moved = (
        order.replace("(9", "(7")
        .replace("AB2", "MM2")
        .replace("a" * 32, "c" * 32)
        .replace("b" * 32, "d" * 32)
    )
    gone = (
        order.replace("(9", "(8")
        .replace("AB2", "GG2")
        .replace("a" * 32, "e" * 32)
        .replace("b" * 32, "f" * 32)
    )
    released(
        settings,
        moved.replace("18:00:00", "17:00:00"),
        gone.replace("18:00:00", "20:00:00").replace(".1800.", ".2000."),
        f"site_notes VALUES ('clock_offset', '{settings.clock_offset}')",
    )
    orders = Cinema(settings).ledger.orders()
    assert [(one.state, one.time.hour, one.to_tell) for one in orders] == [
        ("moved", 18, True),
        ("removed", 20, True),
        ("booked", 18, False),
    ]
    assert orders[0].state_json()["was"]["time"] == "17:00"


@on_both_stores
@pytest.mark.parametrize(
    ("layout", "total", "currency"), [("classic", "$17.00", None), ("arthouse", "£17.00", "GBP")]
)
def test_a_released_database_opens_in_the_currency_that_it_sold_in(settings, layout, total, currency):
    released(settings)
    create_app(replace(settings, layout=layout))

    site = Cinema(replace(settings, layout="meridian")).site()
    [order], [showing] = site.orders(), site.showings()
    assert (order["total"], order.get("currency")) == ("17.00", currency)
    assert total in Visitor(site).open("/orders/" + "a" * 32).text
    assert (showing.id, showing.seats, showing.currency) == (SHOWING, 7, currency or "USD")
