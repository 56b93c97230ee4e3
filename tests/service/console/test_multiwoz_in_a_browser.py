import re

from playwright.sync_api import expect

from tests.policy.research.multiwoz.small_corpus import BOOKS_BOTH, small_model
from tests.service.console.tabs import (
    chat,
    fine_tune,
    finish_job,
    go,
    open_chat,
    pick_by_keyboard,
    press,
    set_up,
    start_lesson,
    write,
)
from tests.support.instance import Instance

BOTH_BOOKED = re.compile("alder house.*reference.*luna rossa.*reference", re.I | re.S)


def test_a_hotel_and_a_table_in_one_chat_then_a_lesson(tabs, tmp_path, tmp_path_factory):
    customer, operator = tabs
    corpus, model = small_model(tmp_path_factory)
    with Instance(tmp_path, "--assistant", "multiwoz", "--corpus", corpus, "--model", model) as up:
        set_up(operator, up)
        open_chat(customer, up)
        for text in BOOKS_BOTH:
            chat(customer, text, text)
            expect(customer.locator("#typing")).to_be_hidden()
        expect(customer.locator("#transcript")).to_contain_text(BOTH_BOOKED)

        operator.locator(".entry", has_text="Booked").click()
        expect(operator.locator("#wishes")).to_contain_text("north")
        expect(operator.locator("#wishes")).to_contain_text("centre")
        expect(operator.locator("#page")).to_be_hidden()

        start_lesson(operator, "Templates")
        write(operator, "Search the messages", "")
        picked = pick_by_keyboard(operator, "b", 5)
        expect(operator.locator(".message.bot").last).to_contain_text(picked)

        fine_tune(operator, guarded=False)
        operator.get_by_label("Simulated dialogues for v1").fill("5")
        press(operator, "Compare")
        finish_job(operator)
        expect(operator.get_by_role("row", name="simulated customers")).to_contain_text("n=5")
        expect(operator.get_by_role("row", name="went well")).to_contain_text("100.0%")
        go(operator, "Evaluate")
        expect(operator.get_by_role("row", name=re.compile("^customer"))).to_contain_text("100%")
