"""What a customer does on the chat page."""

from playwright.sync_api import expect


def say(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")


def open_chat(page, url):
    page.goto(url)
    expect(page.locator(".bot .bubble")).to_have_count(1)


def conversation_of(service, page):
    return service.log.find(page.evaluate("JSON.parse(localStorage['usher.token'])"))
