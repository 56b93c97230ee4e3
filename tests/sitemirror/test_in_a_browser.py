"""Buyers and staff in Chromium, on a phone, with axe-core on every page that they reach."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from policy.env.hosting import serving
from sitemirror import addresses, mail
from sitemirror.app import create_app
from tests.service.npm import serious_faults
from tests.sitemirror.visitor import EVENING, ROWS, Visitor, csv_of
from tests.support.waiting import wait_until

WIDTH = 360


@pytest.fixture
def page(chromium):
    with chromium.new_context(viewport={"width": WIDTH, "height": 740}) as context:
        page = context.new_page()
        complaints = []
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and complaints.append(said.text))
        yield page
        assert not complaints


def check(page):
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH, page.url
    assert serious_faults(page) == [], page.url


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.click()


def test_a_buyer_picks_seats_by_keyboard_buys_and_cancels(settings, page):
    asks = {
        "ticket_types": True,
        "reserved_seats": "on",
        "ask_email": True,
        "terms": "Be kind.",
        "booking_fee": 1,
    }
    app = create_app(replace(settings, preferences=settings.preferences.but(asks)))
    site = app.extensions["cinema"].site()
    with serving(app) as url:
        page.goto(f"{url}{addresses.tickets(site.showings(theatre='Orchard Lane Cinema')[-1])}")
        page.get_by_label("Child tickets").select_option("1")
        check(page)
        press(page, "Continue")
        check(page)
        page.get_by_role("searchbox").focus()
        for key in (
            "Tab",
            "Tab",
            "Space",
            "ArrowRight",
            "Space",
            *["ArrowUp"] * 9,
            *["ArrowLeft"] * 12,
            "Space",
        ):
            page.keyboard.press(key)
        expect(page.get_by_label("Row A, seat 1, wheelchair space")).to_be_checked()
        for key in ("ArrowRight", "Space", "Tab"):
            page.keyboard.press(key)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.get_by_label("E-mail").fill("ann@example.org")
        check(page)
        press(page, "Continue")
        page.get_by_label("I accept").check()
        check(page)
        press(page, "Place order")
        check(page)
        press(page, "Cancel this order")
        check(page)
        assert not site.ledger.orders()[0].cancelled
        press(page, "Yes, cancel it")
    [order] = site.orders()
    assert (order["types"], order["seats"], order["cancelled"]) == (
        {"Adult": 1, "Child": 1},
        ["A1", "A2"],
        True,
    )


@pytest.mark.parametrize(
    ("layout", "sent_as"), [("multiplex", "application/json"), ("stepwise", "multipart/form-data")]
)
def test_a_checkout_by_fetch_shows_a_refusal_and_then_sells(cinema, evening, page, layout, sent_as):
    cinema.prefer({"reserved_seats": "on"})
    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent))
    with serving(create_app(replace(cinema.settings, layout=layout))) as url:
        page.context.add_cookies([{"name": "marquee_cookies", "value": "seen", "url": url}])
        page.goto(f"{url}{addresses.tickets(evening).but(count=1)}")
        assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH
        onward = page.locator("form.buy .primary")
        with page.expect_navigation():
            onward.click()
        page.wait_for_load_state()
        onward.click()
        expect(page.get_by_role("alert")).to_be_visible()
        page.locator(".seat").last.click()
        expect(page.locator(".seat:checked, .seat[aria-pressed=true]")).to_have_count(1)
        check(page)
        while "/orders/" not in page.url:
            with page.expect_navigation():
                onward.click()
    assert [order.seats for order in cinema.ledger.orders()] == [("B1",)]
    assert {(sent.resource_type, sent.headers["content-type"].split(";")[0]) for sent in posts} == {
        ("fetch", sent_as)
    }


def test_staff_move_a_showing_tell_its_buyer_and_admit_them(cinema, evening, page, inbox, monkeypatch):
    monkeypatch.setattr(mail, "POLL", 0.1)
    Visitor(cinema.site()).buy(evening, 2)
    [order] = cinema.ledger.orders()
    app = create_app(replace(cinema.settings, smtp_url=inbox.url, mail_from="desk@roxy.example"))
    with serving(app) as url:
        page.goto(f"{url}/staff")
        page.get_by_label("Staff password").fill("open sesame")
        press(page, "Sign in")
        page.get_by_role("link", name="Settings").click()
        page.get_by_label("Reserved seats").select_option("on")
        press(page, "Save")
        check(page)

        page.get_by_role("link", name="Listings").click()
        check(page)
        moved = csv_of(EVENING.replace("19:15", "19:30"), EVENING.replace("19:15", "22:00"), *ROWS[3:])
        page.set_input_files("#file", {"name": "april.csv", "mimeType": "text/csv", "buffer": moved})
        press(page, "Preview")
        page.get_by_label("becomes").select_option(label="Wed 3 Mar, 10:00 pm: Amélie")
        check(page)
        press(page, "Put on sale")
        page.reload()
        expect(page.get_by_text("Nothing was changed")).to_have_count(0)

        page.get_by_role("link", name="To tell 1").click()
        page.get_by_text("More").click()
        page.get_by_label("E-mail address").fill("ann@example.org")
        check(page)
        press(page, "E-mail the ticket")
        assert "moved to 10:00 pm" in wait_until(lambda: inbox)[0].get_body().get_content()
        app.extensions["mailer"].stopping.set()
        press(page, "Told")

        page.get_by_role("link", name="Orders").click()
        page.get_by_role("searchbox").fill(order.code[-4:])
        press(page, "Find")
        press(page, "Admit")
        expect(page.get_by_text("Moved", exact=True)).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("button", name="Admit")).to_have_count(0)
        check(page)

        page.get_by_role("link", name="Sales and seats").click()
        page.get_by_label("Price (USD)", exact=True).fill("8")
        press(page, "Save")
        check(page)
    assert [(one.price, one.seats) for one in cinema.site().showings("Amélie", "Roxy")] == [(12.5, 5), (8, 3)]
