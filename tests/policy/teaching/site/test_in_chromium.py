"""A single-page shop is taught once in real Chromium, and then rehearsed and bought from."""

import re
from dataclasses import replace
from functools import partial

import pytest

from policy.assistant import Tools
from policy.checkout.account import Account
from policy.checkout.details import PrivateBrowser
from policy.cinema.conversation import Conversation
from policy.dialogue.state import State
from policy.env.episode import MemoryLedger
from policy.env.hosting import serving
from policy.env.teacher import teach
from policy.language.meaning import Guest, Intent, Meaning, Mention
from policy.pages.labels import Label
from policy.pages.profile import SiteProfile
from policy.teaching.site.demonstration import Demonstration, LessonError
from policy.teaching.site.learning import learn
from policy.teaching.site.rehearsal import Rehearser, fault_in
from policy.teaching.site.replay import replay
from tests.support.taught_shop import BOOKED, NOW, Shop, clicks, programme, recording
from worker.direct import chromium_for
from worker.recording import RecordedStep

pytestmark = pytest.mark.slow


def misread(page, directory):
    """A reader that takes every control for the purchase, and every text for a total."""
    return tuple(
        frozenset({Label.TOTAL if each.kind == "text" else Label.PURCHASE}) for each in page.elements
    )


@pytest.fixture(scope="module")
def served():
    shop = Shop()
    with serving(shop.app) as shop.url, chromium_for(shop.url, rate=1000) as shop.chromium:
        yield shop


@pytest.fixture(scope="module")
def profile(served):
    served.orders.clear()
    learned = lesson(served, recording(served.url))
    assert [order["code"] for order in served.orders] == [learned.code]
    return SiteProfile.loads(learned.added_to(SiteProfile()).dumps())


@pytest.fixture
def shop(served, profile):
    served.prices, served.onward = {"Standard": 11, "Student": 8, "Under fives": 2}, "Next"
    served.password = ""
    served.orders.clear()
    served.holds.clear()
    return served


def lesson(shop, steps):
    with shop.chromium.browser(lesson=True) as browser:
        return learn(Demonstration(shop.url, BOOKED, replay(steps, browser, shop.url)))


def rehearse(shop, profile, account=None):
    taught = programme(shop.url).with_checkout(profile.checkout)
    taught = replace(taught, showings=taught.showings[1:])
    return Rehearser(
        taught, misread, teach, partial(shop.chromium.browser, profile.rules), NOW, account
    ).rehearse()


def buy(shop, profile):
    """The acts of the last reply to a customer who gives everything and agrees."""
    taught = programme(shop.url).with_checkout(profile.checkout)
    wishes = {"movie": "Local Hero", "date": "2027-06-10", "time": "18:00", "tickets": "3"}
    wishes |= {"email": "{email}", "name": "{name}"}
    order = Meaning(
        tuple(Mention(slot, values=(value,)) for slot, value in wishes.items()),
        frozenset({Intent.BOOK}),
        party=(Guest(1, "student"),),
    )
    with shop.chromium.browser(profile.rules) as browser:
        conversation = Conversation(State(NOW, taught.directory, rules=profile.rules), misread, taught)
        conversation.greet()
        private = PrivateBrowser(browser, {"email": "jo@example.org", "name": "Jo Ann Reyes"})
        tools = Tools(private, MemoryLedger())
        for meaning in (order, Meaning(intents=frozenset({Intent.AFFIRM}), agrees=True)):
            assert not shop.orders
            conversation.hear(meaning)
            reply = next(filter(None, (conversation.do(teach(conversation), tools).reply for _ in range(40))))
    return {act["act"]: act for act in reply.acts}


def test_a_preparation_at_the_purchases_address_is_told_apart_by_its_fields(profile):
    effect = partial(profile.rules.effect_of, "POST", "http://shop.example/api/v1/another-film")
    assert effect(["action", "action=hold", "seats"]) == "preparation"
    assert effect(["action", "action=buy", "seats"]) == effect(["action", "action=hold", "who"]) == "purchase"
    assert effect(None) == "purchase"
    assert effect(["action", "action=refund", "seats"]) is None


def test_the_profile_holds_nothing_of_the_operator_or_the_film(profile):
    words = set("".join(each if each.isalpha() else " " for each in profile.dumps().lower()).split())
    assert words.isdisjoint({"pat", "quimby", "example", "heat"})


def test_it_sells_another_film_with_other_types_whatever_the_reader_guesses(shop, profile):
    acts = buy(shop, profile.rehearsed(""))
    (order,) = shop.orders
    assert (order["film"], order["counts"]) == ("local-hero", {"Standard": 2, "Student": 1})
    assert order["who"] == {"name": "Jo Ann|Reyes", "mail": "jo@example.org", "pay": "door"}
    told = acts["booked"]["order"]
    assert (told["code"], told["total"], told["seats"]) == (order["code"], "30.00", order["seats"])


def test_until_a_rehearsal_has_passed_customers_get_the_link(shop, profile):
    assert buy(shop, profile)["link"]["url"].endswith("/films/local-hero/1")
    assert shop.orders == shop.holds == []


def test_a_rehearsal_stops_at_the_purchase_and_names_the_step_that_a_redesign_broke(shop, profile):
    assert fault_in(rehearse(shop, profile)) == ""
    assert (len(shop.holds), shop.orders) == (1, [])
    shop.onward = "Upgrade to gold"
    assert "Local Hero on 2027-06-10 at 18:00, at step 2 of the checkout" in fault_in(rehearse(shop, profile))
    assert (len(shop.holds), shop.orders) == (1, [])


def test_a_showing_that_is_not_on_sale_fails_a_rehearsal_only_if_no_other_is(shop, profile):
    taught = programme(shop.url).with_checkout(profile.checkout)
    closed = replace(taught.showings[0], url=shop.url.rstrip("/") + "/door")

    def rehearsed(*showings):
        opening = partial(shop.chromium.browser, profile.rules)
        return Rehearser(replace(taught, showings=showings), misread, teach, opening, NOW).rehearse()

    assert [(each.showing.movie, each.fault) for each in rehearsed(closed, taught.showings[1])] == [
        ("Local Hero", "")
    ]
    assert fault_in(rehearsed(closed))


def test_seat_buttons_that_book_at_once_are_never_preparations(shop):
    opening = RecordedStep(type="navigate", url=shop.url.rstrip("/") + "/quick")
    with pytest.raises(LessonError, match=r"step 2 .* and step 3 .* more than one request"):
        lesson(shop, [opening, *clicks("aria/3", "aria/4")])
    shop.orders.clear()
    changes = [rule for rule in lesson(shop, [opening, *clicks("aria/3")]).requests if rule.method == "POST"]
    assert [(rule.path, rule.effect) for rule in changes] == [("/quick/*", "purchase")]


def test_a_recording_that_no_longer_fits_fails_at_its_step(shop, monkeypatch):
    monkeypatch.setattr("policy.teaching.site.replay.PATIENCE_S", 0)
    with pytest.raises(LessonError, match=r"step 3 \(click\) failed: nothing on .* matches '#more-Full'"):
        lesson(shop, recording(shop.url))
    with pytest.raises(LessonError, match="nothing was booked"):
        lesson(shop, recording(shop.url)[:2])
    with pytest.raises(LessonError, match="which is not on"):
        lesson(shop, recording("http://127.0.0.1:1/"))


def test_an_account_is_kept_out_of_the_profile_and_each_session_signs_in(shop):
    shop.prices, shop.password = {"Full": 9, "Junior": 5}, "sesame-seed"
    typed = {"aria/Member": "robot7", "[type=password]": shop.password}
    signing = [RecordedStep(type="change", selectors=[each], value=value) for each, value in typed.items()]
    steps = recording(shop.url)
    learned = lesson(shop, [*steps[:2], *signing, RecordedStep(type="keyDown", key="Enter"), *steps[2:]])
    profile = learned.added_to(SiteProfile())
    assert learned.account == Account("robot7", "sesame-seed")
    assert not re.search("sesame|robot", f"{profile.dumps()} {learned}")
    assert fault_in(rehearse(shop, profile, learned.account)) == ""
    assert "step 1" in fault_in(rehearse(shop, profile, Account("robot7", "forgotten")))
