"""An operator's own jobs in Chromium, beside the scripted assistant."""

import pytest
from playwright.sync_api import expect

from tests.service.chat_page import say
from tests.service.console.staff import PASSWORD, Staff, at
from tests.service.console.tabs import go, press, write
from tests.service.npm import serious_faults
from tests.support.waiting import wait_until


@pytest.fixture
def desk(office, tabs):
    """Ada's tab, signed in."""
    name, value = office.staff().cookie.split("=")
    tabs[1].context.add_cookies([{"name": name, "value": value, "url": office.url}])
    return tabs[1]


def take_over(desk, office, chat):
    desk.goto(office.url + at(chat))
    press(desk, "Take over")
    expect(desk.get_by_role("button", name="Hand back")).to_be_visible()


def test_a_chosen_reply_outlasts_a_new_message_and_a_toast_covers_nothing(office, desk):
    chat = office.customer("human")
    take_over(desk, office, chat)
    desk.get_by_text("Reply in the bot's words").click()
    goodbye = desk.get_by_role("radio", name="Goodbye!").first
    goodbye.check()
    office.assistant.offers = 2  # it is no longer among the best
    chat.say("hello?")
    expect(desk.locator("#understood")).to_contain_text("hello?")
    expect(goodbye).to_be_checked()
    press(desk, "Send this reply")
    chat.wait_for(text="Goodbye!")
    expect(desk.locator("#picker :checked")).to_have_count(0)

    desk.get_by_text("Compose another reply").click()
    desk.get_by_role("checkbox", name="I'll fetch a person.").check()
    chat.say("anyone?")
    expect(desk.locator("#understood")).to_contain_text("anyone?")
    expect(desk.locator(".preview")).to_have_text("I'll fetch a person.")
    desk.get_by_role("checkbox", name="Goodbye!").check()
    desk.set_viewport_size({"width": 900, "height": 700})
    press(desk, "Send this reply")
    expect(desk.get_by_role("alert")).to_contain_text("cannot be said")
    toast, case = (desk.locator(name).bounding_box() for name in (".toast", ".case"))
    assert toast["y"] >= case["y"] + case["height"]
    assert serious_faults(desk) == []

    press(desk, "Erase")
    expect(desk.get_by_role("alert")).to_have_text("Erased 1 conversation.")
    expect(desk.get_by_role("heading", name="Choose a conversation")).to_be_visible()


def test_an_operator_edits_a_wish_and_is_told_of_one_that_makes_no_sense(office, desk):
    chat = office.customer("human")
    assert "Take the conversation over" in office.staff().refused(
        f"{at(chat)}/wish", slot="movie", text="Heat"
    )
    take_over(desk, office, chat)
    write(desk, "Its new value, or nothing to drop it", "Hat")
    expect(desk.get_by_role("alert")).to_have_text("there is no movie called Hat")
    write(desk, "Its new value, or nothing to drop it", "Alien")
    expect(desk.locator("#wishes")).to_contain_text("Alien")
    expect(desk.locator(".remark").last).to_have_text("ada set the movie to “Alien”.")


def test_a_colleague_is_added_takes_a_held_chat_and_frees_it_by_signing_out(office, desk):
    desk.goto(f"{office.url}/console/")
    go(desk, "Operators")
    desk.get_by_label("Name").fill("Bob")
    desk.get_by_label("Password", exact=True).fill(PASSWORD)
    press(desk, "Add")
    expect(desk.get_by_role("row", name="bob")).to_be_visible()
    assert serious_faults(desk) == []
    bob, chat = Staff(office).sign_in("bob"), office.customer("human")
    bob.do(f"{at(chat)}/hold")
    desk.goto(office.url + at(chat))
    press(desk, "Take over from bob")
    expect(desk.get_by_role("button", name="Hand back")).to_be_visible()
    assert "ada holds" in bob.refused(f"{at(chat)}/say", text="hi")
    press(desk, "Sign out")
    expect(desk.get_by_role("heading", name="Sign in")).to_be_visible()
    left = office.log.get(chat.id)
    assert (left.holder, left.needs_help) == ("", "asked")


def test_a_participant_ends_a_wizards_chat_and_its_study_is_measured_and_exported(office, desk, page):
    office.customer("no part of the study")
    desk.goto(f"{office.url}/console/studies")
    code = office.console.studies.create("Spring", "wizard", 5)
    wait_until(office.services.anyone_there)
    page.goto(f"{office.url}/study/{code}")
    press(page, "Start")
    expect(page.locator(".bot .bubble")).to_have_count(1)
    say(page, "anyone?")
    expect(page.locator(".unsent")).to_have_count(0)
    expect(desk.locator("#calls")).to_be_visible()
    press(page, "I'm done")
    expect(desk.locator("#calls")).to_be_hidden()

    desk.get_by_role("row", name="Spring").get_by_role("link", name="Figures").click()
    expect(desk.locator("header")).to_contain_text("1 conversations")
    desk.goto(f"{office.url}/console/studies")
    desk.get_by_role("link", name="Export").click()
    for button, words in (("Download JSON Lines", "anyone?"), ("Download CSV", "Spring")):
        with desk.expect_download() as download:
            press(desk, button)
        exported = download.value.path().read_text()
        assert words in exported and "no part" not in exported
