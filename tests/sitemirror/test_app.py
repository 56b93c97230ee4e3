import io
import threading
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser
from werkzeug.serving import make_server

from sitemirror import addresses
from sitemirror.app import create_app
from tests.sitemirror.visitor import EVENING, ROWS, Visitor, csv_of


@pytest.fixture
def app(cinema):
    return create_app(cinema.settings)


@pytest.fixture
def client(app):
    return app.test_client()


def post(client, path, **fields):
    page = LexborHTMLParser(client.get("/staff", follow_redirects=True).text)
    return client.post(path, data={"csrf": page.css_first("[name=csrf]").attrs["value"], **fields})


@pytest.fixture
def staff(client):
    assert post(client, "/staff/login", password="open sesame").status_code == 303
    return client


@pytest.fixture
def code(cinema, evening):
    Visitor(cinema.site()).buy(evening, 2)
    return cinema.ledger.orders()[0].code


def upload(staff, *rows):
    return post(staff, "/staff/listings", file=(io.BytesIO(csv_of(*rows)), "<april>.csv"))


def test_every_answer_carries_the_content_security_policy(client, evening):
    statuses = {
        "/": 200,
        "/healthz": 200,
        str(addresses.poster(evening.film)): 200,
        "/posters/x.svg": 404,
        "/x": 404,
    }
    for path, status in statuses.items():
        response = client.get(path)
        assert response.status_code == status
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_an_oversized_form_is_refused(client):
    for path in ("/checkout", "/staff/login"):
        assert client.post(path, data={"count": "1" * 20_000}).status_code == 413


def test_without_a_password_there_are_no_staff_pages(cinema):
    client = create_app(replace(cinema.settings, staff_password="")).test_client()
    assert client.get("/staff").status_code == client.post("/staff/login").status_code == 404


def test_every_staff_route_needs_the_password_and_every_form_its_token(app, staff):
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint.startswith("staff.")]
    assert len(rules) == 8
    for rule in rules:
        path = rule.build({"id": 1}, append_unknown=False)[1]
        method = "POST" if "POST" in rule.methods else "GET"
        if rule.endpoint != "staff.login":
            assert app.test_client().open(path, method=method).location == "/staff/login"
        if method == "POST":
            assert staff.post(path, data={"csrf": "é"}).status_code == 403


def test_guessing_is_slowed_and_signing_out_works(staff):
    post(staff, "/staff/logout")
    assert [post(staff, "/staff/login", password="ü").status_code for _ in range(11)] == [401] * 10 + [429]
    assert staff.get("/staff/orders").status_code == 303


def test_a_preview_names_affected_orders_and_changes_nothing_until_published(staff, cinema, code):
    preview = upload(staff, EVENING.replace("19:15", "20:00"), *ROWS[1:3])
    assert code in preview.text and "moved to 20:00" in preview.text and "&lt;april&gt;" in preview.text
    assert len(cinema.site().films) == 2
    action = LexborHTMLParser(preview.text).css_first("form[action$=publish]").attrs["action"]
    assert "The listings end today" in post(staff, action).text
    assert len(cinema.site().films) == 1
    assert "end today" in staff.get("/healthz").json["warning"]
    assert post(staff, action).status_code == 409


def test_a_bad_upload_is_refused_and_the_old_listings_stay(staff, cinema):
    response = upload(staff, EVENING.replace("2027-03-03", "04/03/2027"))
    assert response.status_code == 400 and "line 2: The date “04/03/2027” is ambiguous" in response.text
    assert cinema.editions.live().source == "march.csv"


def test_orders_are_found_by_code_or_showing(staff, code):
    def finds(**query):
        return f">{code}<" in staff.get("/staff/orders", query_string=query).text

    assert finds() and finds(code=f" {code.lower()} ") and finds(date="2027-03-03", q="amelie 19:15")
    assert not (finds(code="\0") or finds(date="2027-03-04") or finds(q="bijou"))


def test_a_visitor_books_by_search_in_chromium_under_the_policy(app, cinema, chromium):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    complaints = []
    try:
        with chromium.new_context(viewport={"width": 360, "height": 740}) as context:
            page = context.new_page()
            page.on("console", lambda message: complaints.append(message.text))
            page.goto(f"http://127.0.0.1:{server.port}/")
            page.get_by_role("searchbox").fill("ameli")
            page.locator("#found").get_by_role("link", name="Amélie").click()
            page.wait_for_url("**/movies/*")
            assert page.evaluate("document.documentElement.scrollWidth") == 360
            page.get_by_role("link", name="7:15 pm").click()
            page.get_by_label("Number of tickets").select_option("4")
            page.get_by_role("button", name="Continue").click()
            page.get_by_role("button", name="Place order").click()
            assert page.locator(".stub dd").inner_text() == cinema.ledger.orders()[0].code
    finally:
        server.shutdown()
    assert not complaints
