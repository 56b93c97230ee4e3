import threading
from dataclasses import replace

import pytest
from werkzeug.serving import make_server

from sitemirror import addresses
from sitemirror.app import create_app
from tests.sitemirror.visitor import EVENING


@pytest.fixture
def client(app):
    return app.test_client()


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


def test_odd_json_is_a_client_error(client, cinema, evening):
    cinema.prefer({"ask_name": True})
    fields = {"showing": evening.id, "count-adult": "1"}
    assert client.post("/cart", json=fields).status_code == 303
    assert client.post("/cart", json=fields | {"step": "2", "name": "\ud800"}).status_code == 400
    assert client.post("/cart", json=[fields]).status_code == 404
    assert client.post("/cart", data="[" * 15_000, content_type="application/json").status_code == 400


def test_without_a_password_there_are_no_staff_pages(cinema):
    client = create_app(replace(cinema.settings, staff_password="")).test_client()
    assert client.get("/staff").status_code == client.post("/staff/login").status_code == 404


def test_every_staff_route_needs_the_password_and_every_form_its_token(app, staff):
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint.startswith("staff.")]
    assert len(rules) == 15
    for rule in rules:
        path = rule.build({"id": 1, "kind": "csv", "code": "A", "action": "admit"}, append_unknown=False)[1]
        method = "POST" if "POST" in rule.methods else "GET"
        if rule.endpoint != "staff.login":
            assert app.test_client().open(path, method=method).location == "/staff/login"
        if method == "POST":
            assert staff.post(path, csrf="é").status == 403


def test_guessing_is_slowed_and_signing_out_ends_every_copy_of_the_cookie(client, staff):
    client.set_cookie("marquee_staff", staff.client.get_cookie("marquee_staff", path="/staff").value)
    assert client.get("/staff/orders").status_code == 200
    staff.post("/staff/logout")
    assert client.get("/staff/orders").status_code == 303
    assert [staff.post("/staff/login", password="ü").status for _ in range(11)] == [401] * 10 + [429]


def test_a_bad_upload_is_refused_and_the_old_listings_stay(staff, cinema):
    staff.upload(EVENING.replace("2027-03-03", "04/03/2027"))
    assert staff.status == 400 and "line 2: The date “04/03/2027” is ambiguous" in staff.text
    assert cinema.editions.live().source == "march.csv"


def test_health_warns_before_the_listings_end(client, sell):
    sell(EVENING)
    assert "end today" in client.get("/healthz").json["warning"]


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
