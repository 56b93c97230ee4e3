"""Staff find, admit, cancel and e-mail orders."""

import datetime as dt
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from sitemirror import addresses
from sitemirror.cinema import Cinema
from sitemirror.mail import Mailer
from sitemirror.settings import SiteError
from tests.sitemirror.visitor import EVENING, ROWS, Visitor, later, on_both_stores
from usher.launcher.network import free_port


@pytest.fixture
def order(cinema, evening):
    cinema.prefer({"ask_name": True, "ask_email": True, "reserved_seats": "on"})
    visitor = Visitor(cinema.site()).open(addresses.tickets(evening))
    for values in ({"count-adult": "2"}, {}, {"name": "Zoë <i>Ngata", "email": "zoe@example.org"}, {}):
        visitor.press("form.buy .primary", values)
    return cinema.ledger.orders()[0]


def mailer(cinema, url):
    mail = {"smtp_url": url, "mail_from": "Roxy <desk@roxy.example>", "public_url": "https://roxy.example"}
    return Mailer(Cinema(replace(cinema.settings, **mail)))


def in_minutes(minutes):
    return dt.datetime.now(dt.UTC) + dt.timedelta(minutes=minutes)


@on_both_stores
def test_an_order_is_found_by_code_ticket_name_or_time(staff, order):
    def finds(**query):
        return staff.open("/staff/orders", **query).texts(".code") == [order.code]

    scanned = f"https://roxy.example/orders/{order.token}"
    for query in ("", order.code[2:6].lower(), scanned, "zoe ngata", "7:15", "amelie 7.15 PM", "19:15"):
        assert finds(q=query), query
    assert finds(code=f" {order.code.lower()} ") and "<i>" not in staff.html
    assert not any(finds(q=query) for query in ("\0", "%", "bijou", "7:15 am", "99:99"))
    assert not finds(date="2027-03-04")


@on_both_stores
def test_an_order_is_admitted_once(staff, cinema, order):
    now = cinema.settings.now()
    with ThreadPoolExecutor(6) as doors:
        assert sum(doors.map(lambda _: cinema.counter.admit(order, now), range(6))) == 1
    assert "already admitted, at 13:1" in staff.post(f"/staff/orders/{order.code}/admit").text
    late = Visitor(cinema.site()).open(addresses.cancel(order.token), {})
    assert (late.status, "have been used" in late.text) == (409, True)


def test_a_showing_has_its_sales_and_seat_map(staff, cinema, order):
    staff.open("/staff/showing", id=order.showing).submit("[action$=paid]")
    assert staff.texts("dd") == ["2 of 5", "0", "0", "$25.00, of which $25.00 paid"]
    assert len(staff.page.css(".seat.sold")) == 2
    staff.submit("[action$=cancel]")
    assert staff.texts("dd")[0] == "0 of 5" and cinema.site().orders()[0]["cancelled"]
    assert "because it is cancelled" in staff.post(f"/staff/orders/{order.code}/admit").text


def test_a_changed_order_is_listed_until_it_is_ticked_off(staff, sell, order):
    sell(EVENING.replace("19:15", "20:00"))
    staff.open("/staff/orders")
    assert "8:00 pm" in staff.texts("h2")[0] and "Moved" in staff.text and "Was 7:15 pm" in staff.text
    staff.open("/staff/to-tell")
    sell(ROWS[4])
    assert "changed again" in staff.submit("[action$=told]").text and "Removed" in staff.text
    assert "nobody to tell" in staff.submit("[action$=told]").text


def test_a_late_cancellation_says_why_it_failed(cinema, order):
    late = Visitor(later(cinema, 7 * 60).site()).open(addresses.cancel(order.token), {})
    assert late.status == 409 and "the showing has started" in late.text


def test_only_its_secret_address_gives_an_orders_state(app, order):
    asked = [
        app.test_client().get(f"/orders/{key}", headers={"Accept": "application/json"})
        for key in (order.token, order.code)
    ]
    assert [answer.status_code for answer in asked] == [200, 404]
    assert app.test_client().get(f"/orders/{order.token}", headers={"Accept": "*/*"}).mimetype == "text/html"


@on_both_stores
def test_the_ticket_and_each_change_are_mailed_once(cinema, sell, order, inbox):
    mailers = [mailer(cinema, inbox.url) for _ in range(2)]
    steps = [
        lambda: None,
        lambda: sell(EVENING.replace("19:15", "20:00")),
        lambda: sell(ROWS[4]),
        lambda: cinema.ledger.cancel(order.token),
    ]
    for step in steps:
        step()
        with ThreadPoolExecutor(2) as processes:
            list(processes.map(lambda one: one.send_due(in_minutes(0)), mailers))
    mailers[0].send_due(in_minutes(60))
    assert [message["Subject"].split()[-2] for message in inbox] == ["Amélie", "changed", "off", "cancelled"]
    ticket, moved = (message.get_body().get_content() for message in inbox[:2])
    assert f"https://roxy.example/orders/{order.token}" in ticket and "Seats: A2, A3" in ticket
    assert "moved to 8:00 pm" in moved and inbox[0]["To"] == "zoe@example.org"
    assert next(inbox[0].iter_attachments()).get_content().startswith(b"\x89PNG")


def test_mail_waits_out_a_failure_and_logs_no_address(cinema, order, inbox, caplog):
    mailer(cinema, f"smtp://127.0.0.1:{free_port()}").send_due(in_minutes(0))
    mailer(cinema, inbox.url.replace("//", "//ann:secret@")).send_due(in_minutes(6))  # which has no TLS
    inbox.refusal = "451 zoe@example.org is busy"
    mailer(cinema, inbox.url).send_due(in_minutes(12))
    assert not inbox and caplog.text.count("was not e-mailed") == 3
    assert "zoe@" not in "".join(
        record.message for record in caplog.records if record.name == "sitemirror.mail"
    )
    inbox.refusal = ""
    mailer(cinema, inbox.url).send_due(in_minutes(18))
    assert len(inbox) == 1


def test_a_password_goes_over_starttls_and_only_to_a_verified_server(
    cinema, order, starttls_inbox, monkeypatch, caplog
):
    inbox = starttls_inbox
    sender = mailer(cinema, inbox.url.replace("//", "//ann%40roxy:p%2Fss@"))
    sender.send_due(in_minutes(0))
    assert "certificate verify failed" in caplog.text and not inbox and not inbox.sign_ins
    monkeypatch.setenv("SSL_CERT_FILE", str(inbox.certificate))
    sender.send_due(in_minutes(6))
    assert inbox.sign_ins == [(b"ann@roxy", b"p/ss")]
    assert [message["To"] for message in inbox] == ["zoe@example.org"]


@pytest.mark.parametrize(
    ("url", "cause"), [("http://host", "smtp://HOST"), ("smtp://host", "USHER_MAIL_FROM")]
)
def test_a_bad_mail_setting_is_named(settings, url, cause):
    with pytest.raises(SiteError, match=cause):
        replace(settings, smtp_url=url)
