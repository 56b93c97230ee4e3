"""The chat page, the embed and Rasa's own widget, in Chromium."""

import threading
from pathlib import Path

import pytest
from flask import Flask, Response
from playwright.sync_api import expect
from werkzeug.serving import make_server

from policy.assistant import GoalCard
from tests.service.chat_page import conversation_of, open_chat, say
from tests.service.npm import npm_file, serious_faults


@pytest.fixture
def cinema_page():
    """Another origin, which serves whatever the test puts in `files`."""
    app, files = Flask(__name__), {}
    app.add_url_rule("/<name>", "file", lambda name: Response(files.get(name, ""), mimetype="text/html"))
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}", files
    server.shutdown()


def test_a_booking_by_keyboard_survives_a_reload(service, page):
    open_chat(page, service.url)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_contain_text("Sun, Mar 14Time7:15 pmFormatIMAXTickets2Total$25.00")
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("button", name="Confirm")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#announcer")).to_contain_text("Booked")
    page.get_by_role("button", name="4 out of 5").click()
    expect(page.get_by_text("Thanks for your rating")).to_be_visible()
    expect(page.get_by_text("Add to calendar")).to_be_visible()
    before = page.locator("#transcript").inner_text()

    page.reload()
    expect(page.get_by_text("Thanks for your rating")).to_be_visible()
    expect(page.get_by_text("Add to calendar")).to_be_visible()
    assert page.locator("#transcript").inner_text() == before
    expect(page.locator("#announcer")).to_be_empty()
    expect(page.locator(".ticket .code")).to_have_text("K7Q2MX")
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)
    expect(page.get_by_alt_text("QR code")).not_to_have_js_property("naturalWidth", 0)
    with page.expect_download() as download:
        page.get_by_role("link", name="Add to calendar").click()
    assert "SUMMARY:Heat" in Path(download.value.path()).read_text()
    assert conversation_of(service, page).rating == 4


def test_a_message_typed_while_cut_off_is_sent_once_even_after_a_reload(service, page):
    open_chat(page, service.url)
    page.context.set_offline(True)
    service.hang_up()
    expect(page.locator("#status")).to_have_text("Reconnecting…")
    say(page, "typed offline")
    expect(page.locator(".unsent")).to_have_count(1)
    page.goto("about:blank")
    page.context.set_offline(False)
    page.goto(service.url)
    expect(page.get_by_text("You said typed offline").first).to_be_visible()
    service.hang_up()
    say(page, "and after a drop")
    expect(page.locator(".bot .bubble")).to_have_count(3)
    expect(page.locator(".user .bubble")).to_have_text(["typed offline", "and after a drop"])


def test_typing_shows_until_the_turn_ends(start, page):
    service = start()
    open_chat(page, service.url)
    service.assistant.gate.clear()
    say(page, "slow")
    expect(page.locator("#typing")).to_be_visible()
    service.assistant.gate.set()
    expect(page.locator("#typing")).to_be_hidden()


def test_text_stays_text_and_only_web_addresses_become_links(service, page):
    open_chat(page, service.url)
    conversation = conversation_of(service, page).id
    say(page, "<img src=x onerror=alert(1)>")
    expect(page.locator(".bot .bubble").last).to_have_text("You said <img src=x onerror=alert(1)>")
    service.desk.hold(conversation, "<i>ana</i>")
    service.desk.say(conversation, "<i>ana</i>", "See https://cinema.example/help. Not javascript:alert(1)")
    expect(page.locator(".notice")).to_have_text("A person has joined the chat.")
    expect(page.locator("#transcript a")).to_have_attribute("href", "https://cinema.example/help")
    expect(page.locator("#transcript :is(img, i)")).to_have_count(0)


def test_a_message_that_is_too_long_is_kept_for_editing(service, page):
    open_chat(page, service.url)
    say(page, "x" * 1001)
    expect(page.get_by_role("alert")).to_contain_text("1000 characters")
    expect(page.get_by_label("Message", exact=True)).to_have_value("x" * 1001)


def test_a_new_chat_begins_on_request_and_after_erasure(service, page):
    open_chat(page, service.url)
    say(page, "hello")
    expect(page.locator(".bot .bubble")).to_have_count(2)
    seen = [conversation_of(service, page).id]
    page.get_by_role("button", name="New chat", exact=True).click()
    with page.expect_navigation():
        page.get_by_role("button", name="Start a new chat").click()
    expect(page.locator(".bubble")).to_have_count(1)
    seen.append(conversation_of(service, page).id)
    service.log.erase(seen[-1])
    open_chat(page, service.url)
    assert len({*seen, conversation_of(service, page).id}) == 3


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (340, "dark")])
def test_a_study_participants_page_fits_and_passes_axe(service, page, width, scheme):
    page.set_viewport_size({"width": width, "height": 1500})
    page.emulate_media(color_scheme=scheme)
    conversation, token = service.services.runner.create("study", GoalCard(("See Heat with a friend.",)))
    open_chat(page, f"{service.url}/#token={token}")
    assert token not in page.url
    expect(page.locator("#goal")).to_contain_text("See Heat with a friend.")
    for count, text in enumerate(("book", "yes", "book"), 2):
        say(page, text)
        expect(page.locator(".bot .bubble")).to_have_count(count)
    assert service.log.get(conversation.id).achieved
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert serious_faults(page) == []


def test_one_line_embeds_the_chat_in_a_cinemas_page(start, page, cinema_page):
    origin, files = cinema_page
    service = start(embed_origins=origin)
    files["home"] = f'<h1>The Roxy</h1><script src="{service.url}/embed.js" async></script>'
    page.goto(f"{origin}/home")
    page.get_by_role("button", name="Book by chat").click()
    chat = page.frame_locator("iframe")
    chat.get_by_role("button", name="book", exact=True).click()
    expect(chat.locator(".summary")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Book by chat")).to_be_focused()


def test_the_rasa_webchat_widget_books_a_ticket(start, page, cinema_page):
    origin, files = cinema_page
    service = start(rasa_origins=origin)
    files["widget.js"] = npm_file("rasa-webchat", "1.0.1", "lib/index.js")
    files["home"] = f"""<meta charset="utf-8"><body><script src="/widget.js"></script><script>
        WebChat.default(
            {{socketUrl: "{service.url}", initPayload: "/get_started", customMessageDelay: () => 0}}, null)
    </script>"""
    # The widget asks a font host for its typeface, and nothing may leave this machine.
    page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
    page.goto(f"{origin}/home")
    page.locator(".rw-launcher").click()
    expect(page.get_by_text("You said Hello")).to_be_visible()
    page.locator(".rw-new-message").fill("book")
    page.keyboard.press("Enter")
    page.locator(".rw-reply", has_text="Confirm").click()
    expect(page.get_by_text("Booked: K7Q2MX.")).to_be_visible()
