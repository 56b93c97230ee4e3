"""An operator teaches a shop in the console, and the whole stack sells on it until it is redesigned."""

import pytest
from playwright.sync_api import expect

from policy.env.hosting import serving
from tests.service.console.tabs import go, press, set_up
from tests.service.npm import serious_faults
from tests.support.chat import Chat
from tests.support.instance import Instance
from tests.support.taught_shop import BOOKED, NOW, Shop

WISH = "2 tickets for Local Hero on Thursday at 6 pm. My name is Jo Reyes, jo@example.org"
MOVES = [
    *("Click: 7:30 pm", "Click: +", "Click: Choose seats", "Click: B3", "Click: Next"),
    *(("Type: First name", "Pat"), ("Type: Last name", "Quimby"), ("Type: Where to write", BOOKED.email)),
    *(("Select: pay", "At the door"), "Click: Next"),
]


@pytest.fixture
def shop():
    shop = Shop()
    with serving(shop.app) as shop.url:
        yield shop


def test_one_booking_in_the_console_teaches_a_shop_and_a_redesign_brings_links(tabs, shop, tmp_path):
    _, operator = tabs
    with Instance(tmp_path, "--site-url", shop.url, "--now", f"{NOW:%FT%R}") as up:
        set_up(operator, up)
        go(operator, "Site")
        operator.get_by_role("link", name="Teach the checkout").click()
        press(operator, "Open the site")
        for number, move in enumerate(MOVES, 1):
            label, text = (move, "") if isinstance(move, str) else move
            expect(operator.locator("figcaption")).to_contain_text(f"Step {number}:")
            operator.get_by_label("Element on the page").select_option(label=label)
            operator.get_by_label("Text to type").fill(text)
            press(operator, "Do it")
        expect(operator.locator("figcaption")).to_contain_text(f"Step {len(MOVES) + 1}:")
        said = {"Film": "Heat", "Tickets": "1 Full", "E-mail typed": BOOKED.email, "Name typed": BOOKED.name}
        for label, text in said.items():
            operator.get_by_label(label, exact=True).fill(text)
        press(operator, "Show what Usher learned")
        expect(operator.locator("#learned")).to_contain_text("picks seats")
        expect(operator.get_by_role("radio").last).to_be_checked()
        assert serious_faults(operator) == []
        press(operator, "Confirm and rehearse")
        expect(operator.locator("#checkout")).to_contain_text("The last rehearsal passed", timeout=120_000)
        assert len(shop.orders) == 1

        with Chat(up.url) as chat:
            assert chat.say(WISH).act("confirm")["order"]["total"] == "18.00"
            assert chat.say("Yes").act("booked")["order"]["code"] == shop.orders[1]["code"]

        shop.onward = "Upgrade to gold"
        press(operator, "Rehearse now")
        expect(operator.locator("#checkout")).to_contain_text("at step 2 of the checkout", timeout=120_000)
        with Chat(up.url) as chat:
            assert chat.say(WISH).act("link")["url"].endswith("/films/local-hero/1")
        assert len(shop.orders) == 2
