"""The chat page's cards for each act, in Chromium."""

import pytest
from playwright.sync_api import expect

from policy.assistant import Reply
from tests.service.chat_page import open_chat, say
from tests.service.npm import serious_faults
from tests.service.scripted import ORDER

FULL = ORDER | {
    "currency": "GBP",
    "types": {"Adult": 1, "Child": 1},
    "seats": ["B3", "B4"],
    "fees": "1.50",
    "name": "<b>Jo</b> Marsh",
    "email": "jo@example.org",
}
PLACED = FULL | {"code": "A1B2C3"}
SHOWING = {"timezone": "Asia/Tokyo", "minutes": 170, "terms": "https://site.test/terms"}
SEAT_MAP = [
    {
        "row": row,
        "seats": [
            {"name": f"{row}{n}", "free": n not in (3, 4, 7), "kind": kinds.get(n, "")} for n in range(1, 17)
        ],
    }
    for row, kinds in (("A", {1: "wheelchair", 2: "companion"}), ("B", {}), ("C", {}))
]


@pytest.fixture
def answer(service, page):
    """Has the bot reply with these acts, and gives that reply's place on the page."""
    open_chat(page, service.url)

    def answer(*acts):
        count = page.locator("li.bot").count()
        service.assistant.replies["show me"] = Reply("Here you are.", acts, ("Confirm",))
        say(page, "show me")
        expect(page.locator("li.bot")).to_have_count(count + 1)
        return page.locator("li.bot").nth(count)

    return answer


def test_a_summary_shows_the_whole_order_and_seats_are_chosen_by_tap_or_keyboard(page, answer):
    page.set_viewport_size({"width": 320, "height": 1200})
    summary = {"act": "confirm", "order": FULL, "seat_map": SEAT_MAP, **SHOWING}
    card = answer(summary)
    for words in ("170 min", "Japan", "1 × Adult, 1 × Child", "B3, B4", FULL["name"], "Fees£1.50Total£25.00"):
        expect(card).to_contain_text(words)
    expect(card.get_by_role("link", name="Terms")).to_have_attribute("href", SHOWING["terms"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert serious_faults(page) == []
    card.get_by_role("button", name="A7, taken").click(force=True)
    for name in ("C9", "C9", "A2, companion seat", "A1, wheelchair space"):
        card.get_by_role("button", name=name, exact=True).click()
    expect(page.locator(".bot .bubble").last).to_have_text("You said Seats A1 and A2")
    expect(page.locator(".seat-map")).to_have_count(0)

    answer(summary)
    for key in ["Shift+Tab"] * 3 + ["ArrowRight", "Enter", "ArrowRight", "ArrowDown", "Space"]:
        page.keyboard.press(key)
    expect(page.locator(".user .bubble").last).to_have_text("Seats B4 and C5")


def test_a_change_and_a_cancellation_are_confirmed_and_strike_the_old_ticket(page, answer):
    ticket = answer({"act": "booked", "order": PLACED, "url": "http://site.test/o/1", **SHOWING})
    expect(ticket).to_contain_text("£25.00")
    for act, words in (
        ({"act": "confirm_change", "order": ORDER, "replaces": "A1B2C3"}, "replaces order A1B2C3"),
        ({"act": "confirm_cancel", "order": PLACED}, "Cancel this order?"),
    ):
        expect(answer(act)).to_contain_text(words)
        page.get_by_role("button", name="Confirm").click()
        expect(page.locator(".bot .bubble").last).to_contain_text("Heat, 2 tickets")
    assert page.locator(".user .bubble").all_inner_texts().count("Confirm") == 2
    answer({"act": "booked", "order": ORDER | {"code": "N3W"}}, {"act": "order_cancelled", "order": PLACED})
    page.reload()
    expect(page.locator(".ticket h2")).to_have_text(["Cancelled", "Your ticket"])
    expect(ticket.locator("img, .actions")).to_have_count(0)
    assert serious_faults(page) == []


def test_a_link_card_opens_web_addresses_only(page, answer):
    showing = {name: ORDER[name] for name in ("movie", "date", "time")}
    card = answer({"act": "link", "order": showing, "url": "https://other.test/buy?id=7"}).locator(".card")
    expect(card).to_contain_text(
        "HeatDateSun, Mar 14Time7:15 pmNothing is booked yet. This opens other.test."
    )
    expect(card.get_by_role("link")).to_have_attribute("href", "https://other.test/buy?id=7")
    expect(
        answer({"act": "link", "order": showing, "url": "javascript:alert(1)"}).locator("a")
    ).to_have_count(0)
