"""Orders that staff change, told of in their chats."""

import threading

import pytest
from flask import Flask, request
from playwright.sync_api import expect
from werkzeug.serving import make_server

from policy.assistant import Reply
from service import order_news
from service.order_news import OrderNews
from tests.service.chat_page import open_chat, say
from tests.service.local import acts
from tests.service.scripted import ORDER

PLACED = ORDER | {"code": "K7Q2MX", "date": "2099-03-14"}


class Site:
    def __init__(self):
        self.answer, self.asked = {"state": "booked", "order": PLACED}, 0

    def respond(self):
        self.asked += 1
        assert request.headers["Accept"] == "application/json"
        return self.answer


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(order_news, "RECHECK_SECONDS", 0)
    app, site = Flask(__name__), Site()
    app.add_url_rule("/orders/secret", view_func=site.respond)
    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    site.url = f"http://127.0.0.1:{server.server_port}/orders/secret"
    yield site
    server.shutdown()


def selling(start, site, order=PLACED, **settings):
    service = start(**{"watch_orders": True, **settings})
    service.assistant.replies["buy"] = Reply("Booked.", ({"act": "booked", "order": order, "url": site.url},))
    service.assistant.replies["undo"] = Reply("Done.", ({"act": "order_cancelled", "order": order},))
    return service, OrderNews(service.services.store, service.services.settings).check


def test_each_change_is_told_once_and_is_no_question_to_say_yes_to(start, site, postgres_url):
    service, check = selling(start, site, database_url=postgres_url)
    chat = service.chat()
    chat.say("buy"), chat.say("book")
    for site.answer in (
        {"state": "booked", "order": PLACED},
        ("Busy", 503),
        {"state": "moved", "order": PLACED | {"time": "21:05", "email": "jo@example.org"}},
        {"state": "removed", "order": PLACED},
        {"state": "cancelled", "order": PLACED},
    ):
        check(), check()
    told = [event.payload for event in service.log.events(chat.id) if event.type == "notice"]
    assert [each["kind"] for each in told] == ["order_moved", "order_removed", "order_cancelled"]
    assert "Saturday, March 14 at 9:05 pm" in told[0]["text"] and "jo@" not in str(told)
    assert acts(chat.say("yes")) == ["confirm"]


@pytest.mark.parametrize("case", ["another site", "past", "cancelled in the chat"])
def test_the_site_is_not_asked_without_need(start, site, case):
    order = PLACED | {"date": "2020-01-01"} if case == "past" else PLACED
    service, check = selling(start, site, order, watch_orders=case != "another site")
    chat = service.chat()
    chat.say("buy")
    if case == "cancelled in the chat":
        chat.say("undo")
    asked = site.asked
    check()
    assert site.asked == asked


def test_a_moved_ticket_and_its_calendar_file_show_the_new_time(start, site, page):
    service, check = selling(start, site)
    open_chat(page, service.url)
    say(page, "buy")
    expect(page.locator(".ticket")).to_contain_text("7:15 pm")
    site.answer = {"state": "moved", "order": PLACED | {"time": "21:05"}}
    check()
    expect(page.locator(".ticket")).to_contain_text("9:05 pm")
    with page.expect_download() as download:
        page.get_by_role("link", name="Add to calendar").click()
    assert "20990314T210500" in download.value.path().read_text()
