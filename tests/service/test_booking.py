"""The whole product: Chromium on the chat page, gunicorn, the trained policy, Redis, Celery, the site."""

import json
import re
from contextlib import closing

import requests
from playwright.sync_api import expect

from policy.assistant import Choice
from policy.dialogue.storage import load_state
from policy.teaching.lessons import Lesson
from service import order_news
from service.console import exports
from service.console.digests import Digester
from service.settings import Settings
from service.store import open_store
from tests.service.npm import serious_faults
from tests.support import listings
from tests.support.chat import Chat
from tests.support.waiting import wait_until


def test_a_customer_books_by_typing_into_the_chat_page(instance, page):
    page.goto(instance.url)
    page.get_by_label("Message", exact=True).fill(listings.WISH)
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_contain_text("Wed, Apr 7Time8:15 pmFormatStandardTickets2Total$23.00")
    expect(page.locator("#picture")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("button", name="Confirm", exact=True).click()
    code = page.locator(".ticket .code").inner_text()
    assert {**listings.ORDER, "code": code} in instance.orders()
    assert serious_faults(page) == []
    with page.expect_popup() as opened:
        page.get_by_role("link", name="View order").click()
    expect(opened.value.locator("body")).to_contain_text(code)


def test_the_greetings_example_leads_to_a_summary(instance, page):
    page.goto(instance.url)
    page.locator("#choices button").first.click()
    expect(page.locator(".summary")).to_be_visible()


def test_pictures_open_only_to_their_own_conversation(instance, chat):
    shown = next(event for event in chat.say(listings.WISH).events if event.get("used_frame"))
    with Chat(instance.url) as other:
        for path in (shown["frame"], shown["used_frame"]):

            def get(token, path=path):
                return requests.get(
                    instance.url + path, headers={"Authorization": f"Bearer {token}"}, timeout=60
                )

            assert wait_until(lambda: get(chat.token)).content.startswith(b"\xff\xd8")
            assert (get("").status_code, get(other.token).status_code) == (401, 404)


def test_no_address_in_an_export_leads_to_the_order(instance, chat):
    chat.say(listings.WISH)
    booked = chat.say("Confirm").act("booked")
    chat.say(f"thanks, I have saved {booked['url']}")
    chat.say("my name is Quillon Marsh")
    store = open_store(Settings(data_dir=instance.data_dir))
    steps = [event.seq for event in store.log.events(chat.id) if event.type == "decision"]
    states = [store.log.snapshot(chat.id, before=seq).dialogue for seq in steps]
    taught = [Lesson("cinema", "picked", state, Choice(("bye",))) for state in states]
    lessons = list(exports.lesson_lines(taught))
    Digester(store, None).catch_up()
    written = (*exports.json_lines(store.database, [chat.id]), *exports.csv_lines(store.database, [chat.id]))
    store.close()

    def opening(text):
        addresses = set(re.findall(re.escape(instance.site_url) + r'[^\s"\\]*', text))
        likely = {f"{instance.site_url}/orders/{word}" for word in re.findall("[0-9a-f]{32}", text)}
        pages = {address: requests.get(address, timeout=60).text for address in addresses | likely}
        return [address for address, page in pages.items() if booked["order"]["code"] in page]

    assert len(opening(json.dumps(states))) > 1  # the order's page, and the checkout's
    assert "Marsh" not in "".join(written)
    assert opening("".join([*written, *lessons])) == []
    assert all(load_state(json.loads(line)["state"]) for line in lessons)


def test_a_customer_hears_that_the_box_office_has_cancelled_their_order(instance, chat, monkeypatch):
    code, staff = listings.book(chat)["code"], requests.Session()

    def send(path, **fields):
        form = staff.get(f"{instance.site_url}/staff/login", timeout=60).text
        csrf = re.search(r'name="csrf" value="(\w+)"', form)[1]
        assert staff.post(f"{instance.site_url}/staff/{path}", {"csrf": csrf, **fields}, timeout=60).ok

    send("login", password=(instance.data_dir / "staff-password").read_text().strip())
    send(f"orders/{code}/cancel")
    monkeypatch.setattr(order_news, "RECHECK_SECONDS", 0)
    settings = Settings(data_dir=instance.data_dir, clock_offset=listings.clock_offset())
    with closing(open_store(settings)) as store:
        order_news.OrderNews(store, settings).check()  # sooner than the service would
    assert code in chat.wait_for(kind="order_cancelled")["text"]
