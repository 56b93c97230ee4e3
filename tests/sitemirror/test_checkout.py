"""The served checkout with a cart."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemirror import addresses
from sitemirror.cinema import Cinema, prepare
from sitemirror.layouts import HELD_OUT, TRAINED
from sitemirror.preferences import PreferenceError
from sitemirror.seating import laid_out, read_plans
from sitemirror.settings import SiteError
from sitemirror.simulation import draw_site
from sitemirror.site import Site
from tests.sitemirror.visitor import Visitor, all_at_once, csv_of, later, on_both_stores, read

HEADER = "movie,theatre,city,date,time,price,child price,seats,screen,access,postcode"
ROWS = [f"Up,Roxy,Leeds,2027-03-04,{hour}:00,£9,£5.50,40,2,captions,LS1 4AP" for hour in (14, 17, 20)]
ONWARD = "form.buy .primary"
CONTACT = {"name": "Ann Lee", "email": "ann@example.org", "phone": "0113 496 0000"}


def put_on_sale(cinema, rows=ROWS):
    cinema.publish(cinema.editions.stage(read(csv_of(*rows, header=HEADER)), "types.csv"))
    return cinema.site().showings()


@pytest.fixture
def showing(cinema):
    cinema.prefer({"ticket_types": True, "reserved_seats": "on"})
    return put_on_sale(cinema)[0]


def at_seats(cinema, showing, adults=1, children=0):
    visitor = Visitor(cinema.site()).open(addresses.tickets(showing))
    return visitor.press(ONWARD, {"count-adult": str(adults), "count-child": str(children)})


def only(visitor, *seats):
    ticked = {box.attrs["name"]: None for box in visitor.page.css("[checked]")}
    return ticked | {f"seat-{seat}": "on" for seat in seats}


def seated(cinema, showing, *seats):
    visitor = at_seats(cinema, showing, len(seats))
    return visitor.press(ONWARD, only(visitor, *seats))


@on_both_stores
def test_an_order_keeps_its_types_seats_fee_and_contact(cinema, showing):
    asks = {f"ask_{name}": True for name in CONTACT}
    cinema.prefer({**asks, "terms": "No <b>talking.", "booking_fee": "0.50", "fee_per_ticket": True})
    assert "Child (12 and under) £5.50" in Visitor(cinema.site()).open(addresses.tickets(showing)).text
    visitor = at_seats(cinema, showing, 1, 2).press(ONWARD)
    for name, bad in (("name", "7"), ("email", "ann@"), ("phone", "12"), ("name", "\0")):
        assert visitor.press(ONWARD, CONTACT | {name: bad}).status == 400
    assert "accept the terms" in visitor.press(ONWARD, CONTACT).press(ONWARD).texts(".alert")[0]
    assert not cinema.ledger.orders()
    assert "Screen 2" in visitor.press(ONWARD, {"terms": "on"}).text
    [order] = later(cinema, 0).site().orders()
    assert (
        order.items() >= {**CONTACT, "types": {"Adult": 1, "Child": 2}, "seats": ["C3", "C4", "C5"]}.items()
    )
    assert (order["tickets"], order["fees"], order["total"]) == (3, "1.50", "21.50")
    assert "No <b>talking." in visitor.open("/info/terms").text


def test_the_plain_checkouts_address_cannot_skip_the_seats(cinema, showing):
    fields = {"showing": showing.id, "count": "2", "key": "a" * 32, "price": "9.00"}
    visitor = Visitor(cinema.site()).open("/checkout", fields)
    assert visitor.texts("[name=count-adult] [selected]") == ["2"]
    assert not cinema.ledger.orders()


@on_both_stores
def test_buyers_who_race_for_a_seat_never_share_it(cinema, showing):
    visitors = [at_seats(cinema, showing, 2) for _ in range(8)]
    wishes = [("E1", "E2"), ("E2", "E3")] * 4
    forms = [one.filled(ONWARD, only(one, *seats)) for one, seats in zip(visitors, wishes, strict=True)]
    pages = all_at_once(cinema.site(), forms, visitors)
    assert sorted(page.status for page in pages) == [200] + [409] * 7
    assert all("just taken" in page.text for page in pages if page.status == 409)
    [winner] = [page for page in pages if page.status == 200]
    twins = [Visitor(cinema.site(), winner.cookies) for _ in range(6)]
    pages = all_at_once(cinema.site(), [winner.filled(ONWARD)] * 6, twins)
    [order] = cinema.ledger.orders()
    assert {page.url for page in pages} == {f"/orders/{order.token}"}
    assert at_seats(cinema, showing).page.css("[name=seat-E2][disabled]")


@on_both_stores
def test_an_expired_hold_frees_its_seat_and_buys_nothing(cinema, showing):
    slow = seated(cinema, showing, "E1")
    assert seated(later(cinema, 14), showing, "E1").status == 409
    purchase, after = slow.filled(ONWARD), later(cinema, 16)
    assert seated(after, showing, "E1").press(ONWARD).url.startswith("/orders/")
    # A process whose clock is behind still takes the hold for live.
    assert "just taken" in slow.open(*purchase).text
    slow.site = after.site()
    assert "expired" in slow.open(*purchase).text and slow.status == 409
    slow.press(ONWARD).press(ONWARD).press(ONWARD)
    assert [order.seats for order in cinema.ledger.orders()] == [("E1",), ("C5",)]


@on_both_stores
def test_a_visitor_holds_seats_at_two_showings_and_can_give_them_back(cinema, showing):
    visitor, showings = Visitor(cinema.site()), cinema.site().showings()
    for one in showings:
        visitor.open(addresses.tickets(one)).press(ONWARD, {"count-adult": "10"})
    assert [len(cinema.site().free_seats(one)) for one in showings] == [40, 30, 30]
    visitor.press(".undo button")
    assert [len(cinema.site().free_seats(one)) for one in showings] == [40, 30, 40]
    assert "at most 10" in visitor.press(ONWARD, {"count-adult": "10", "count-child": "1"}).text


def test_only_the_order_that_was_shown_is_sold(cinema, showing):
    visitor = seated(cinema, showing, "E1")
    address, purchase = visitor.url, visitor.filled(ONWARD)
    assert Visitor(cinema.site()).open(*purchase).status == 409
    visitor.open(addresses.cart(showing, 2)).press(ONWARD, only(visitor, "E2"))
    assert "order has changed" in visitor.open(*purchase).text
    purchase = visitor.filled(ONWARD)
    put_on_sale(cinema, [ROWS[0].replace("£9", "£11")])
    visitor.site = cinema.site()
    assert "price has changed" in visitor.open(*purchase).text and not cinema.ledger.orders()
    assert visitor.press(ONWARD).url == visitor.open(address).url
    assert [(order["seats"], order["total"]) for order in cinema.site().orders()] == [(["E2"], "11.00")]


def test_staff_draw_their_own_plan(cinema, showing):
    cinema.prefer({"seat_plans": "[roxy / Screen 2]\nA wc_o\nB _ooo"})
    names = [box.attrs["aria-label"] for box in at_seats(cinema, showing).page.css(".seat")]
    assert names[:2] == ["Row A, seat 1, wheelchair space, aisle", "Row A, seat 2, companion seat, aisle"]
    assert len(names) == 6 and "only 5 left" in at_seats(cinema, showing, 6).text
    with pytest.raises(PreferenceError, match="line 3 repeats row A"):
        cinema.prefer({"seat_plans": "[Roxy]\nA oo\nA oo"})


def test_variables_switch_features_on_and_a_bad_one_is_named(tmp_path):
    with pytest.raises(SiteError, match="USHER_BOOKING_FEE"):
        prepare({"USHER_DATA_DIR": str(tmp_path), "USHER_BOOKING_FEE": "-1"})
    assert prepare({"USHER_DATA_DIR": str(tmp_path), "USHER_RESERVED_SEATS": "true"}) == []


def test_house_pages_are_linked_once_they_have_text(settings):
    cinema = Cinema(settings)
    assert "four hours" in Visitor(cinema.site()).open("/info/parking").text
    [showing, *_] = put_on_sale(cinema)
    assert "/info/" not in Visitor(cinema.site()).open("/").html
    assert Visitor(cinema.site()).open("/info/parking").status == 404
    cinema.prefer({"page_food": "Ices only."})
    page = Visitor(cinema.site()).open(addresses.theatre(showing.theatre))
    assert page.texts("footer a") == ["Food and drink"]


def test_every_layout_shows_the_postcode_screen_and_access(cinema):
    [showing, *_] = put_on_sale(cinema)
    for layout in (*TRAINED, *HELD_OUT):
        site = Site(cinema.site().catalogue, cinema.ledger, layout, cinema.settings.now)
        film, theatre = showing.film, showing.theatre
        pages = (addresses.film(film), addresses.theatre(theatre), addresses.film_at(film, theatre))
        text = " ".join(Visitor(site).open(page.but(date=showing.day)).text for page in pages)
        assert "Screen 2, Captions" in text, layout.name
        assert "LS1 4AP" in text or layout.name == "plain"  # which gives no address


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 300), st.integers(0, 2), st.booleans(), st.integers(1, 10), st.randoms())
def test_a_laid_out_plan_has_its_seats_and_the_best_are_free(size, aisles, back, count, dice):
    plan = laid_out(size, aisles, back)
    taken = dice.sample(list(plan.seats), size // 3)
    best = plan.best(count, taken)
    assert len(plan.seats) == size and len(best) == min(count, size - len(taken))
    assert not set(best) & set(taken)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("[]/AB owc_", max_size=8)))
def test_a_plan_is_read_or_refused_by_line(lines):
    try:
        assert all(plan.seats for plan in read_plans("\n".join(["[x]", *lines])).values())
    except ValueError as error:
        assert str(error).startswith("line ")


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 40), st.randoms(use_true_random=False))
def test_buyers_who_press_anything_never_share_or_oversell_a_seat(seed, dice):
    site = draw_site(seed, checkout="random")
    showing = min((one for one in site.showings(site.films[0].title) if one.seats), key=lambda one: one.seats)
    visitors = [Visitor(site).open(addresses.tickets(showing)) for _ in range(3)]
    for visitor in dice.choices(visitors, k=30):
        site.wait(dice.choice((0, 0, 0, 0, 9)))
        free = visitor.page.css("input[data-role=seat]")[:4]
        values = {box.attrs["name"]: dice.choice(("on", None)) for box in free if "checked" not in box.attrs}
        values |= {"count-adult": "2", "terms": "on", "email-again": CONTACT["email"], **CONTACT}
        roles = [
            role
            for role in ("purchase", "proceed", "seat")
            if visitor.page.css(f"[data-role~={role}]:enabled")
        ]
        if roles:
            visitor.press(f"[data-role~={dice.choice(roles)}]:enabled", values)
        else:
            visitor.open(addresses.tickets(showing))
        sold = [seat for order in site.ledger.orders() for seat in order.seats]
        assert len(sold) == len(set(sold)) and not set(sold) & set(site.free_seats(showing))
        assert sum(order.tickets for order in site.ledger.orders()) <= showing.seats
