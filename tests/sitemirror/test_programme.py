"""The manager changes the programme, and orders follow their showings."""

import io
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sitemirror import addresses
from sitemirror.cinema import Cinema
from sitemirror.http import Request
from sitemirror.listings import read_stream
from tests.sitemirror.visitor import EVENING, HEADER, ROWS, Visitor, later, on_both_stores

LATE = "Amélie,Roxy,Salem,2027-03-03,22:30,,12.50,5,"


@pytest.fixture
def order(cinema, evening):
    Visitor(cinema.site()).buy(evening, 3)
    return cinema.ledger.orders()[0]


def state(app, order):
    return app.test_client().get(f"/orders/{order.token}", headers={"Accept": "application/json"}).json


def on_sale(cinema):
    return {f"{one.day:%d} {one.time:%H:%M}": one.seats for one in cinema.site().showings(theatre="Roxy")}


def edit(staff, showing, **changes):
    return staff.open("/staff/showing", id=showing).submit("form.buy", **changes)


@on_both_stores
def test_the_preview_shows_the_week_with_prices_and_what_changes(staff, cinema):
    staff.upload(EVENING.replace("12.50", "14"), "Up,Roxy,Salem,2027-03-05,2:30 am,,9,50,", ROWS[1])
    assert "1 new, 3 dropped, 1 with other prices" in staff.text and "&lt;april&gt;" in staff.html
    assert "in the morning: 1. Up, 2027-03-05 at 2:30 am" in staff.text
    assert staff.texts(".slot") == [
        "11:00 am $12.50",
        "7:15 pm changed $14.00 was $12.50",
        "9:00 pm dropped $15.00 IMAX",
        "2:30 am new at night $9.00",
    ]
    assert cinema.editions.live().source == "march.csv"


def test_a_file_adds_to_the_programme_in_its_currency(staff, cinema, order):
    header = "movie,date,time,price"
    place = {"theatre": "Roxy", "city": "Salem", "mode": "add", "header": header}
    assert "Roxy sells in USD" in staff.upload("Up,2027-03-05,18:00,£9", **place).text
    staff.upload("Up,2027-03-05,18:00,9", **place).publish()
    assert on_sale(cinema) == {"03 19:15": 2, "03 21:00": 0, "05 18:00": 100, "20 20:00": 50}


def test_moving_one_showing_and_dropping_another_resells_no_seat(app, staff, cinema, sell, order):
    sell(EVENING, LATE)
    assert state(app, order)["state"] == "booked"
    staff.upload(EVENING.replace("19:15", "19:45")).publish()
    assert on_sale(cinema) == {"03 19:45": 2}
    told = state(app, order)
    assert (told["state"], told["order"], told["was"]) == (
        "moved",
        cinema.site().orders()[0],
        order.as_json(),
    )
    assert told["order"]["time"] == "19:45"


def test_a_renamed_film_keeps_its_orders(app, cinema, sell, order):
    [change] = sell(EVENING.replace("Amélie", "Amelie (25th anniversary)"))
    assert change.description == "now Amelie (25th anniversary)"
    assert (state(app, order)["state"], on_sale(cinema)) == ("booked", {"03 19:15": 2})
    assert not cinema.counter.to_tell()


def test_a_match_in_doubt_is_put_to_the_manager(app, staff, cinema, order):
    staff.upload("Le Fabuleux Destin,Roxy,Salem,2027-03-03,19:15,,9,5,")
    assert "Say what Amélie on 2027-03-03 at 19:15 becomes" in staff.publish().text
    assert staff.publish({order.showing: "no such showing"}).status == 409
    staff.publish({order.showing: staff.page.css(".matches option")[-1].attrs["value"]})
    assert (state(app, order)["state"], on_sale(cinema)) == ("moved", {"03 19:15": 2})


def test_the_manager_corrects_a_showing_that_seems_unchanged(app, staff, cinema, sell, order):
    staff.upload(EVENING, LATE).publish({order.showing: order.showing.replace("1915", "2230")})
    assert on_sale(cinema) == {"03 19:15": 5, "03 22:30": 2}
    staff.upload(EVENING, LATE).publish({order.showing.replace("1915", "2230"): "removed"})
    assert sell(EVENING, LATE) == [] and state(app, order)["state"] == "removed"


def test_a_moved_order_is_followed_after_its_old_time(cinema, sell, order):
    sell(LATE)
    evening = later(cinema, 7 * 60)
    edition = evening.editions.stage(read_stream(io.BytesIO(f"{HEADER}\n{ROWS[4]}".encode())), "new.csv")
    assert [change.description for change in evening.review(edition)] == ["removed"]


def test_a_reload_is_harmless_and_an_old_preview_overwrites_nothing(staff, cinema):
    old = staff.upload(*ROWS).page.css_first("[action$=publish]").attrs["action"]
    new = staff.upload(EVENING).page.css_first("[action$=publish]").attrs["action"]
    assert "The listings end today" in staff.post(new).text
    assert "are on sale" in staff.post(new).text and "Nothing was changed" not in staff.text
    assert "have changed since this preview" in staff.post(old).text and staff.status == 409
    assert len(cinema.site().showings()) == 1


@on_both_stores
def test_one_showing_is_edited_moved_and_cancelled_without_a_file(app, staff, cinema, order):
    assert "price “lots”" in edit(staff, order.showing, price="lots").text
    assert "already listed" in edit(staff, order.showing, time="21:00", format="IMAX").text
    assert "has passed" in edit(staff, order.showing, time="07:30").text
    stale = staff.page.css_first("[name=edition]").attrs["value"]
    edit(staff, order.showing, price="15", seats="9")
    assert edit(staff, order.showing, edition=stale, seats="1").status == 409
    assert (on_sale(cinema)["03 19:15"], state(app, order)["state"]) == (6, "booked")

    edit(staff, order.showing, date="2027-03-09", time="07:30")
    assert on_sale(cinema) == {"03 21:00": 0, "09 07:30": 6, "20 20:00": 50}
    assert state(app, order)["order"] == order.as_json() | {"date": "2027-03-09", "time": "07:30"}
    staff.submit("form.buy", action="copy", time="09:00")
    edit(staff, cinema.ledger.orders()[0].showing, action="cancel")
    assert on_sale(cinema) == {"03 21:00": 0, "09 09:00": 9, "20 20:00": 50}
    assert state(app, order)["state"] == "removed"


def test_the_only_showing_can_be_cancelled(staff, cinema, sell, evening):
    sell(EVENING)
    assert "No showing is listed" in edit(staff, evening.id, action="cancel").text
    assert Visitor(cinema.site()).open("/").status == 200 and sell(*ROWS) == sell(*ROWS) == []


@on_both_stores
def test_a_purchase_that_crosses_a_move_buys_nothing(cinema, sell, evening, monkeypatch):
    before = cinema.site()
    _, fields = Visitor(before).checkout(evening, 2).form("/checkout")
    sell(LATE)
    sites = iter([before, cinema.site()])
    monkeypatch.setattr(cinema, "site", lambda: next(sites))
    assert cinema.handle(Request("POST", "/checkout", form=fields)).status == 404
    assert not cinema.ledger.orders()


@settings(derandomize=True, max_examples=6, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.permutations([18, 19, 20, 21, None, 18]), min_size=1, max_size=3))
def test_however_showings_are_matched_no_seat_has_two_owners(staff, cinema, sell, shuffles):
    rows = [f"Up,Roxy,Salem,2027-03-04,{hour}:00,,9,400," for hour in (18, 19, 20, 21)]
    sell(*rows)
    cinema.prefer({"reserved_seats": "on"})
    showings = {one.time.hour: one for one in cinema.site().showings()}
    for showing in showings.values():
        visitor = Visitor(cinema.site()).open(addresses.tickets(showing))
        for _ in range(3):
            visitor.press("form.buy .primary")
    for hours in shuffles:
        matches = {
            old.id: showings[hour].id if hour else "removed"
            for old, hour in zip(showings.values(), hours, strict=False)
        }
        assert staff.upload(*rows).publish(matches).status == 200
        standing = [order for order in cinema.ledger.orders() if order.stands]
        assert len({(order.showing, *order.seats) for order in standing}) == len(standing)
        assert sum(400 - one.seats for one in cinema.site().showings()) == len(standing)


def test_the_template_is_linked_and_is_a_listings_file(staff):
    links = [link.attrs["href"] for link in staff.open("/staff").page.css(".hint a")]
    assert [bool(read_stream(io.BytesIO(staff.client.get(link).data)).showings) for link in links] == [
        True
    ] * 2


@pytest.mark.parametrize("layout", ["classic", "multiplex", "lantern", "harbour"])
def test_a_cinemas_own_programme_is_no_demo(cinema, staff, layout):
    staff.open("/staff/settings").submit("main form", cinema_name="Odeum <3", page_ages="Any.")
    page = Visitor(Cinema(replace(cinema.settings, layout=layout)).site()).open("/")
    assert "Odeum <3" in page.texts("title")[0] and "Age rules" in page.text
    assert "demo" not in page.text and "Marquee" not in page.html and "data-cinema" in page.html


def test_a_bad_setting_is_named_and_the_typing_kept(staff, cinema):
    staff.open("/staff/settings").submit("main form", hold_minutes="0", terms="Be nice.")
    assert "Hold minutes: Input should be greater" in staff.text and "Be nice." in staff.text
    assert cinema.preferences() == cinema.settings.preferences


def test_search_finds_directors_genres_and_formats(staff, cinema):
    header = f"{HEADER},director,genre"
    rows = [f"{ROWS[2]},Jean-Pierre Jeunet,Comedy", f"{ROWS[4]},Alain Resnais,Documentary"]
    staff.upload(*rows, header=header).publish()
    wanted = {"jeunet": ["Amélie"], "IMAX": ["Amélie"], "documentary": ["Night & Fog"], "3d": []}
    for query, titles in wanted.items():
        assert Visitor(cinema.site()).open(f"/search?q={query}").texts(".films .title") == titles
