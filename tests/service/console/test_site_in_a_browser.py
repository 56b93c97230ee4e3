"""The Site page, on the whole stack."""

import json
from contextlib import closing

from playwright.sync_api import expect

from service.console.accounts import Accounts
from service.settings import Settings
from service.store import open_store
from tests.service.console.staff import PASSWORD
from tests.service.console.tabs import go, press, write
from tests.service.npm import serious_faults
from tests.support.instance import usher

WHOLE = "Read 90 showings of 3 films: the whole programme."


def test_an_operator_sees_the_programme_corrects_a_template_and_undoes_it(tabs, instance):
    _, operator = tabs
    with closing(open_store(Settings(data_dir=instance.data_dir))) as store:
        Accounts(store.database).add("ines", PASSWORD)
    operator.goto(f"{instance.url}/console/")
    operator.get_by_label("Name").fill("ines")
    write(operator, "Password", PASSWORD)
    go(operator, "Site")
    reading, here = operator.locator("#reading"), operator.locator("#read-here")
    expect(reading).to_contain_text(WHOLE, timeout=60_000)
    expect(reading.get_by_text("Complete", exact=True)).to_have_count(5)

    operator.reload()
    pages = operator.get_by_role("combobox", name="Page", exact=True)
    pages.select_option(
        pages.locator("option[value*=theatres]", has_text="(9 showings").first.get_attribute("value")
    )
    press(operator, "Show")
    expect(here.locator("td", has_text="Jaws")).to_have_count(3)
    operator.locator("page-picture").get_by_title("Jaws", exact=True).click()
    expect(operator.get_by_label("a film's title")).to_be_checked()
    assert serious_faults(operator) == []

    operator.get_by_label("a film's title").uncheck()
    press(operator, "Correct all like it")
    try:
        expect(operator.get_by_role("alert")).to_contain_text("3 on this page")
        expect(here).to_contain_text("Some times here gave no showing")
        expect(here).not_to_contain_text("Casablanca")
        profile = json.loads(usher("site", "profile", "export", "--data-dir", instance.data_dir).stdout)
        assert [example["labels"] for example in profile["examples"]] == [[]]
    finally:
        press(operator, "Undo the last change")
    expect(here).to_contain_text("Casablanca")
    expect(reading).to_contain_text(WHOLE, timeout=60_000)

    operator.goto(f"{instance.url}/console/site?page={instance.url}/unread")
    expect(operator.locator("#page")).to_contain_text("not one of the pages that Usher read")
