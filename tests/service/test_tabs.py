"""What the chat page keeps across tabs, reloads and failures, and how it fits a phone."""

from playwright.sync_api import expect

from service.store.records import Entry
from tests.service.chat_page import conversation_of, open_chat, say


def second_tab(page, url):
    tab = page.context.new_page()
    open_chat(tab, url)
    return tab


def reconnect(service, tab, text):
    expect(tab.locator("#status")).to_have_text("Online")
    service.hang_up()
    say(tab, text)
    expect(tab.locator(".bot .bubble").last).to_have_text(f"You said {text}")


def test_an_old_tab_never_costs_the_newer_chat(service, page):
    open_chat(page, service.url)
    old, newer = conversation_of(service, page), second_tab(page, service.url)
    with newer.expect_navigation():
        newer.get_by_role("button", name="New chat", exact=True).click()
    reconnect(service, newer, "the newer chat")
    newer.close()
    reconnect(service, page, "the old chat")
    assert conversation_of(service, page).id != old.id
    service.log.erase(old.id)
    service.hang_up()
    expect(page.locator(".user .bubble")).to_have_text(["the newer chat"])


def test_a_queued_message_outlasts_another_tabs_reconnection_and_a_draft_a_reload(service, page):
    open_chat(page, service.url)
    cut_off = page.context.new_page()
    cut_off.route_web_socket("**/socket.io/**", lambda socket: socket.close())
    cut_off.goto(service.url)
    say(cut_off, "typed offline")
    expect(cut_off.locator(".unsent")).to_have_count(1)
    cut_off.close()
    reconnect(service, page, "hello")
    field = page.get_by_label("Message", exact=True)
    field.fill("half a thought")
    page.reload()
    expect(page.locator(".bot .bubble").last).to_have_text("You said typed offline")
    expect(field).to_have_value("half a thought")
    field.press("Enter")
    page.reload()
    expect(field).to_have_value("")


def test_a_tickets_files_are_fetched_again_after_a_failure(service, page):
    open_chat(page, service.url)
    page.route("**/tickets/*", lambda route: route.abort(), times=2)
    say(page, "book")
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_alt_text("QR code")).to_be_visible()
    expect(page.get_by_role("link", name="Add to calendar")).to_be_visible()


def test_on_a_small_phone_the_header_fits_and_the_picture_is_wide_and_makes_way(service, page):
    page.set_viewport_size({"width": 320, "height": 640})
    screen = '<svg xmlns="http://www.w3.org/2000/svg" width="390" height="844"/>'
    page.route("**/frames/*", lambda route: route.fulfill(body=screen, content_type="image/svg+xml"))
    open_chat(page, service.url)
    assert page.locator("h1").evaluate("heading => heading.scrollWidth <= heading.clientWidth")
    page.get_by_role("button", name="Live page").click()
    with service.log.edit(conversation_of(service, page).id) as edit:
        edit.append(Entry("page", {"url": "http://site.test/", "action": "", "frame": "/frames/1"}))
    picture = page.locator("#picture")
    expect(picture).to_have_js_property("naturalWidth", 390)
    box = picture.bounding_box()
    assert min(box["width"], box["height"] * 390 / 844) > 270
    say(page, "book")
    expect(page.locator(".summary .film")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Confirm")).to_be_in_viewport()
