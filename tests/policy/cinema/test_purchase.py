"""The guard and the recovery from a crash between consent and the order page."""

import random

import pytest

from policy.assistant import Choice, Tools
from policy.dialogue.replies.compose import TOKENS
from policy.env.browser import InProcessBrowser
from policy.env.episode import Episode, World
from policy.env.teacher import teach
from policy.pages.labels import Label
from tests.support.desk import Visit, listings
from worker.page import Action, BrowserUnavailableError

WISH = "two tickets for Barbie at Orpheum 8 on Friday at 7pm"


def purchase_click(conversation):
    reading = conversation.view.reading
    return Choice(action=Action("click", reading.page.snapshot, reading.usable(Label.PURCHASE)[0]))


def act_at_random(episode, rng):
    reading = episode.conversation.view.reading
    if reading and reading.usable(Label.PURCHASE) and rng.random() < 0.4:
        return purchase_click(episode.conversation)
    if rng.random() < 0.3:
        return Choice(tuple(rng.choice((["confirm"], rng.sample(TOKENS, 1), ["request(change)"]))))
    return episode.random_action()


def test_a_random_policy_never_buys_without_consent():
    refused = orders = 0
    for seed in range(160):
        episode, rng = Episode(seed, World()), random.Random(seed)
        while seed % 2 and not episode.done and not episode.conversation.view.checkout:
            episode.apply(teach(episode.conversation))
        for _ in range(25):
            if not episode.done:
                step, _ = episode.apply(act_at_random(episode, rng))
                refused += bool(step and step.refusal)
        orders += len(episode.site.orders())
        assert episode.wrong_orders == 0, episode.transcript
    assert refused >= 100
    assert orders > 0, "some random episodes should buy, with consent"


def test_the_guard_does_not_rest_on_the_labels(own_desk):
    visit = Visit(own_desk.assistant, own_desk)
    visit.say(WISH)
    click = purchase_click(visit.dialogue.conversation)
    state = visit.dialogue.dump()
    state["labels"] = [[] for _ in state["labels"]]
    step = own_desk.assistant.open(state).step(visit.tools, click)
    assert "not agreed" in step.refusal
    assert own_desk.orders() == []


def test_consent_is_to_one_order_and_not_to_whatever_is_on_the_page(own_desk):
    visit = Visit(own_desk.assistant, own_desk)
    visit.say("3 tickets for Paddington 2 at Orpheum 8 on Friday at 7pm")
    sequel = visit.dialogue.dump()
    visit.say("Paddington, the first one, 2 tickets")
    visit.dialogue.hear("yes")
    swapped = own_desk.assistant.open(
        visit.dialogue.dump() | {name: sequel[name] for name in ("page", "labels")}
    )
    refusal = swapped.step(visit.tools, purchase_click(swapped.conversation)).refusal
    assert refusal == "the page does not show the agreed movie, tickets, total"


def test_a_later_message_withdraws_the_consent(own_desk):
    visit = Visit(own_desk.assistant, own_desk)
    visit.say(WISH)
    visit.tools.ledger.submit = lambda key, checkout: False
    assert visit.say("yes").names == ["confirm"]
    assert own_desk.orders() == []


def test_a_new_price_gets_a_new_summary(own_desk):
    visit = Visit(own_desk.assistant, own_desk)
    visit.say(WISH)
    own_desk.sell(listings(price="13.00"))
    answer = visit.say("yes")
    assert (answer.names, answer.order["total"], own_desk.orders()) == (["confirm"], "26.00", [])
    assert "price has changed" in answer.text
    assert visit.say("yes").order["total"] == "26.00"


def test_the_loser_of_a_race_for_the_last_seats_is_told_so(own_desk):
    first, second = Visit(own_desk.assistant, own_desk), Visit(own_desk.assistant, own_desk)
    for visit in (first, second):
        visit.say("2 for Alien at Orpheum 8 on Thursday at 7pm")
    assert first.say("yes").names == ["booked"]
    answer = second.say("yes")
    assert ([act["act"] for act in answer.acts], answer.acts[0]["reason"]) == (
        ["unavailable", "offer"],
        "sold_out",
    )
    assert len(own_desk.orders()) == 1


class Crashing(InProcessBrowser):
    def __init__(self, site, after_sending):
        super().__init__(site)
        self.after_sending = after_sending

    def act(self, action, permit=None):
        if permit is None:
            return super().act(action)
        if self.after_sending:
            super().act(action, permit)
        raise BrowserUnavailableError


@pytest.mark.parametrize("after_sending", [False, True])
def test_a_crash_around_the_click_ends_in_exactly_one_order(own_desk, after_sending):
    visit = Visit(own_desk.assistant, own_desk)
    ledger = visit.tools.ledger
    visit.tools = Tools(Crashing(own_desk, after_sending), ledger)
    visit.say(WISH)
    visit.dialogue.hear("yes")
    stored = visit.dialogue.dump()
    with pytest.raises(BrowserUnavailableError):
        visit.finish_turn()
    visit.dialogue, visit.tools = own_desk.assistant.open(stored), Tools(InProcessBrowser(own_desk), ledger)
    assert [visit.finish_turn().order] == own_desk.orders()


@pytest.mark.parametrize("title", ["9", "Friday", "2"])
def test_a_title_that_looks_like_part_of_the_summary_hides_none_of_it(own_desk, title):
    own_desk.sell([f"{title},Orpheum 8,Salem,12 Front Street,2027-09-17,21:15,,9.00,50,,,,,"])
    own_desk.assistant.survey(InProcessBrowser(own_desk))
    visit = Visit(own_desk.assistant, own_desk)
    booked = visit.say("I want tickets", title, "September 17", "9:15 pm", "2 tickets", "Confirm").order
    assert (booked["movie"], booked["total"]) == (title, "18.00")
    assert own_desk.orders() == [booked]


def test_a_count_that_a_crash_wiped_from_the_form_is_chosen_again(visit, desk):
    visit.dialogue.hear(WISH)
    while not (step := visit.dialogue.step(visit.tools)).did.startswith("Chose “2"):
        assert not step.reply
    restored = InProcessBrowser(desk)
    restored.open(step.page.url)
    visit.tools = Tools(restored, visit.tools.ledger)
    assert visit.finish_turn().order["tickets"] == 2
