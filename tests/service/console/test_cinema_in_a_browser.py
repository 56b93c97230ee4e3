"""A customer's page and an operator's, open together on the whole stack and the shipped policy."""

import re

import pytest
from playwright.sync_api import expect

from service.console.accounts import Accounts
from service.settings import Settings
from service.store import open_store
from tests.service.console.staff import PASSWORD
from tests.service.console.tabs import (
    chat,
    fine_tune,
    finish_job,
    go,
    open_chat,
    pick_by_keyboard,
    press,
    promote,
    start_lesson,
    write,
)
from tests.service.npm import serious_faults
from tests.support import listings
from tests.support.chat import Chat
from tests.support.instance import usher

BUY = re.compile("^Click: .*(place|buy|purchase|pay|complete|confirm|reserve)", re.I)
MISSED_CALL = "bring out the big cheese"
IN_DIALECT = listings.WISH.replace("tomorrow", "on the morrow")


@pytest.fixture(scope="module")
def account(instance):
    store = open_store(Settings(data_dir=instance.data_dir))
    accounts = Accounts(store.database)
    yield accounts.add("ada", PASSWORD)
    accounts.disable("ada")
    store.close()


@pytest.fixture
def pair(tabs, instance, account):
    customer, operator = tabs
    operator.goto(f"{instance.url}/console/")
    operator.get_by_label("Name").fill(account)
    write(operator, "Password", PASSWORD)
    expect(operator.get_by_role("heading", name="Inbox")).to_be_visible()
    open_chat(customer, instance)
    return customer, operator


def watch(operator, words):
    write(operator, "Search", words)
    expect(operator.locator(".entry")).to_have_count(1)
    operator.locator(".entry").click()


def click_on_the_picture(operator, title):
    operator.locator("#page").get_by_title(title).first.click()


def test_watching_taking_over_and_handing_back(pair, instance):
    customer, operator = pair
    orders = len(instance.orders())
    chat(customer, listings.WISH, listings.ORDER["total"])
    write(customer, "Message", "I would rather talk to a person, says Quillon")
    expect(operator).to_have_title(re.compile(r"^\(\d+\) Needs help"))
    assert operator.evaluate("window.chimed")
    watch(operator, "quillon")
    expect(operator.locator("#wishes")).to_contain_text("Jaws")
    expect(operator.locator("#decision")).to_contain_text("%")

    press(operator, "Take over")
    write(operator, "Message to the customer", "Ada here. <b>How can I help?</b>")
    expect(customer.locator("#transcript")).to_contain_text("Ada here. <b>How can I help?</b>")
    replies = operator.locator(".message.bot").count()
    operator.get_by_label("Message to the customer").fill("a draft")
    write(customer, "Message", "make it 3 tickets")
    expect(operator.locator("#understood")).to_contain_text("tickets: 3")
    expect(operator.get_by_label("Message to the customer")).to_have_value("a draft")

    click_on_the_picture(operator, BUY)
    expect(operator.get_by_role("alert")).to_contain_text("purchase guard refused")
    assert len(instance.orders()) == orders
    expect(operator.locator(".move").last).to_contain_text("Refused")
    for picture in (operator.locator("#page img"), customer.locator("#picture")):
        expect(picture).not_to_have_js_property("naturalWidth", 0)
    assert serious_faults(operator) == serious_faults(customer) == []
    operator.get_by_label("Element on the page").select_option("home")
    press(operator, "Do it")
    expect(operator.locator(".move").last).to_contain_text("home page")
    click_on_the_picture(operator, re.compile("^Type: "))
    write(operator, "Text to type or option to select", "Jaws")
    expect(operator.locator(".move").last).to_contain_text(re.compile("ada: .*Jaws"))
    expect(operator.locator(".message.bot")).to_have_count(replies)

    press(operator, "Hand back to the bot")
    expect(customer.locator("#transcript")).to_contain_text("34.50")
    write(customer, "Message", "yes")
    expect(operator.locator("#heading")).to_contain_text("Booked")
    assert [order["tickets"] for order in instance.orders()[orders:]] == [3]

    operator.get_by_role("link", name="Replay step by step").click()
    expect(operator.get_by_text(re.compile("^Step 1 of"))).to_be_visible()
    operator.wait_for_load_state()
    operator.keyboard.press("ArrowRight")
    expect(operator.get_by_text(re.compile("^Step 2 of"))).to_be_visible()
    operator.wait_for_function("() => document.querySelector('#page img').naturalWidth > 0")
    press(operator, "Teach from this step")
    expect(operator.get_by_text("What should the bot do on the page?")).to_be_visible()
    press(operator, "Rate 4")
    expect(operator.locator(".move")).to_contain_text("ada: ")

    other = operator.url
    press(operator, "Sign out")
    expect(operator.get_by_role("heading", name="Sign in")).to_be_visible()
    operator.goto(other)
    assert serious_faults(operator) == [] and "/console/login?" in operator.url


def test_an_operator_summarises_the_page_they_reached_and_buys_after_a_yes_and_thanks(pair, instance):
    customer, operator = pair
    chat(customer, listings.WISH, listings.ORDER["total"])
    chat(customer, "I would rather talk to a person, says Ottoline", "member of staff")
    watch(operator, "ottoline")
    press(operator, "Take over")
    operator.get_by_label("Wish to change").select_option("movie")
    write(operator, "Its new value, or nothing to drop it", "Toy Story")
    expect(operator.locator("#wishes")).to_contain_text("Toy Story")
    operator.get_by_label("Element on the page").select_option("home")
    press(operator, "Do it")
    for words in ("Casablanca", "5:30", "Continue"):  # none of which the customer asked for
        click_on_the_picture(operator, re.compile(f"^Click: .*{words}"))
        expect(operator.locator(".move").last).to_contain_text(words)
    operator.get_by_text("Reply in the bot's words").click()
    operator.get_by_text("Compose another reply").click()
    operator.get_by_role("checkbox", name=re.compile("Casablanca.*5:30.*\\$")).first.check()
    press(operator, "Send this reply")
    expect(customer.locator(".summary").last).to_contain_text("Casablanca")
    for text in ("yes", "thanks"):
        write(customer, "Message", text)
        expect(operator.locator("#understood")).to_contain_text(text)
    click_on_the_picture(operator, BUY)
    expect(customer.locator(".ticket .code")).to_be_visible()
    assert customer.locator(".ticket .code").inner_text() in [order["code"] for order in instance.orders()]
    expect(operator.locator("#heading")).to_contain_text("Booked")
    press(operator, "Hand back to the bot")


def correct_a_missed_call_for_staff(operator, instance):
    with Chat(instance.url) as customer:
        customer.say(MISSED_CALL)
    operator.goto(f"{instance.url}/console/conversations/{customer.id}")
    operator.get_by_role("link", name="Correct", exact=True).click()
    operator.get_by_label("Intent 1").select_option("human")
    for other in operator.locator("[name=intent], #corrector [name=slot]").all()[1:]:
        other.select_option("")
    assert serious_faults(operator) == []
    press(operator, "Keep as a lesson")
    expect(operator.locator("#corrector summary")).to_contain_text("Corrected")


def accept_a_suggested_wording(operator, instance):
    with Chat(instance.url) as customer:
        customer.say(IN_DIALECT)
        customer.say("tomorrow")
        assert customer.say("Confirm").act("booked")
    go(operator, "Suggestions")
    press(operator, "Look through the logs")
    finish_job(operator)
    suggested = operator.locator("#open li.row", has_text="morrow” means tomorrow")
    expect(suggested).to_contain_text("1 customer")
    assert serious_faults(operator) == []
    suggested.get_by_role("button", name="Accept").click()
    expect(operator.locator("#decided")).to_contain_text("Accepted by ada")


def test_a_lesson_fine_tuning_promotion_and_roll_back(pair, instance):
    customer, operator = pair
    start_lesson(operator, "Choose each action on the page too")
    write(
        operator,
        "Your message as the customer",
        "Casablanca in Salem at Elm Street Cinema tomorrow at 2pm, 1 ticket",
    )
    operator.get_by_text("Correct the labels").click()
    operator.get_by_label("Slot 2").select_option("")
    press(operator, "Hear it again with these labels")
    expect(operator.locator(".message.user mark")).to_contain_text(
        ["Casablancamovie", "theatre", "date", "time"]
    )
    expect(operator.locator(".message.user mark")).to_have_count(5)
    press(operator, "Rate 5")
    expect(operator.locator(".move")).to_have_count(1)
    click_on_the_picture(operator, re.compile("^Click: .*Continue"))
    expect(operator.locator(".move").last).to_contain_text("Continue")
    assert serious_faults(operator) == []

    press(operator, "Finish")
    go(operator, "Teach")
    operator.get_by_label("Choose each action on the page too").uncheck()
    press(operator, "Start")
    write(operator, "Your message as the customer", "Toy Story tomorrow")
    picked = pick_by_keyboard(operator, "a", 5)
    expect(operator.locator(".message.bot").last).to_contain_text(picked)

    correct_a_missed_call_for_staff(operator, instance)
    accept_a_suggested_wording(operator, instance)
    fine_tune(operator)
    operator.get_by_role("link", name="lessons took").click()
    for words in (MISSED_CALL, "the morrow"):
        expect(operator.locator("#result li", has_text=words)).to_contain_text("Took")
    assert serious_faults(operator) == []
    go(operator, "Models")
    try:
        changes = promote(operator, "v1")
        assert MISSED_CALL in changes and IN_DIALECT in changes
        with Chat(instance.url) as later:
            assert later.say(IN_DIALECT).act("confirm")["order"] == listings.ORDER
            assert later.say(MISSED_CALL).act("handoff")
        chat(customer, "Toy Story, says Marisol", "Toy Story")
        press(operator, "Roll back")
        expect(operator.get_by_role("row", name=re.compile("^default"))).to_contain_text("Live")
    except BaseException:
        usher("models", "rollback", "--data-dir", instance.data_dir)
        raise
    for section in ("Models", "Teach", "Evaluate", "Studies", "Data", "Inbox"):
        go(operator, section)
        assert serious_faults(operator) == [], section
    for words, model in ((later.id, "v1"), ("marisol", "default")):
        watch(operator, words)
        expect(operator.locator("#heading")).to_contain_text(f"model {model}")


def test_a_study_participants_booking_sells_no_seats(pair, instance):
    customer, operator = pair
    orders = instance.orders()
    go(operator, "Studies")
    write(operator, "Name", "Autumn study")
    customer.goto(
        operator.get_by_role("row", name="Autumn study").locator("a:has(code)").get_attribute("href")
    )
    press(customer, "Start")
    press(customer, "I'm done")
    expect(customer.get_by_text("How was this chat?")).to_be_visible()
    chat(customer, listings.WISH, listings.ORDER["total"])
    press(customer, "Confirm")
    expect(customer.locator(".ticket")).to_contain_text("no seats were sold")
    assert instance.orders() == orders
    press(customer, "New chat")
    expect(customer.get_by_text("It books real seats")).to_be_visible()


def test_a_wizard_answers_a_participant_with_a_hidden_goal(pair):
    customer, operator = pair
    go(operator, "Studies")
    operator.get_by_label("A wizard answers").check()
    write(operator, "Name", "Spring study")
    customer.goto(
        operator.get_by_role("row", name="Spring study").locator("a:has(code)").get_attribute("href")
    )
    assert serious_faults(customer) == []
    press(customer, "Start")
    expect(customer.locator("#goal")).to_contain_text(re.compile("|".join(listings.FILMS)))
    go(operator, "Inbox")
    operator.locator(".entry", has_text="Waiting for a wizard").click()
    write(customer, "Message", "Toy Story, please")
    expect(operator.locator("#wishes")).to_contain_text("Toy Story")
    press(operator, "Be the wizard")
    click_on_the_picture(operator, re.compile("Toy Story"))
    expect(operator.locator(".move").last).to_contain_text("Toy Story")
    operator.get_by_text("Compose another reply").click()
    operator.get_by_role("checkbox", name=re.compile("how many", re.I)).first.check()
    expect(operator.locator(".preview")).to_contain_text(re.compile("how many", re.I))
    press(operator, "Send this reply")
    expect(customer.locator("#transcript")).to_contain_text(re.compile("how many", re.I))
    expect(operator.locator("#goal")).to_be_hidden()
    press(operator, "Finish")
    expect(operator.locator("#goal")).to_contain_text("Goal card")
    expect(customer.get_by_text("How was this chat?")).to_be_visible()
    expect(customer.get_by_label("Message", exact=True)).to_be_disabled()
