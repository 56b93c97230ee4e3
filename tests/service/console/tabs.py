"""What people do in the chat and the console, in a real browser."""

import re

from playwright.sync_api import expect

from tests.service.console.staff import PASSWORD
from tests.service.npm import serious_faults

JOB_MS = 600_000


def set_up(tab, instance):
    """Make the first operator from the link that `usher up` printed."""
    tab.goto(re.search(r"http\S+/console/setup/\S+", instance.output)[0])
    tab.get_by_label("Name").fill("ada")
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_label("The same again").fill(PASSWORD)
    press(tab, "Create account")
    expect(tab.get_by_role("heading", name="Inbox")).to_be_visible()


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def go(tab, section):
    tab.get_by_role("navigation", name="Console").get_by_role("link", name=section).click()
    expect(tab.get_by_role("heading", name=section, level=1)).to_be_visible()


def write(tab, label, text):
    field = tab.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def open_chat(tab, instance):
    tab.goto(instance.url)
    expect(tab.locator("#transcript li")).not_to_have_count(0)


def chat(tab, text, answer):
    write(tab, "Message", text)
    expect(tab.locator("#transcript")).to_contain_text(answer)


def start_lesson(tab, *options):
    go(tab, "Teach")
    for option in options:
        tab.get_by_label(option).check()
    press(tab, "Start")
    expect(tab.locator("#goal")).to_contain_text("Goal card")


def pick_by_keyboard(tab, key, rating):
    """Returns the reply that was picked."""
    expect(tab.get_by_text("What should the bot say?")).to_be_visible()
    expect(tab.locator("[data-key=a]")).to_be_focused()
    text = tab.locator(f".candidate:has([data-key={key}]) .grow").inner_text()
    tab.keyboard.press(key)
    tab.keyboard.press(str(rating))
    expect(tab.locator(".message.bot").last).to_contain_text(f"rated {rating}")
    return text


def fine_tune(tab, guarded=True):
    go(tab, "Models")
    expect(tab.get_by_label("guarded against forgetting")).to_be_checked()
    if not guarded:
        tab.get_by_label("Fine-tune on the lessons alone").check()
    press(tab, "Train")
    expect(tab.get_by_role("progressbar", name="Progress")).to_be_visible()
    finish_job(tab)
    expect(tab.locator("#jobs")).to_contain_text("Made v1")


def finish_job(tab):
    expect(tab.locator("[data-polls]")).to_be_visible()
    expect(tab.locator("[data-polls]")).to_be_hidden(timeout=JOB_MS)


def promote(tab, name):
    """Returns what the replay showed."""
    tab.get_by_role("row", name=re.compile(f"^{name}")).get_by_role("button", name="Promote…").click()
    expect(tab.locator("#result")).to_contain_text("would change", timeout=JOB_MS)
    shown = tab.locator("#result").inner_text()
    assert serious_faults(tab) == []
    press(tab, f"Give {name} to new conversations")
    expect(tab.get_by_role("row", name=re.compile(f"^{name}"))).to_contain_text("Live")
    return shown
