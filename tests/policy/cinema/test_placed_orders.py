"""Cancelling, moving and asking about an order that was placed."""

import pytest

from policy.assistant import Tools
from policy.env.browser import InProcessBrowser
from policy.language.tagged import Span, Tagged
from sitemirror.http import Request
from tests.support.desk import Visit
from worker.page import BrowserUnavailableError

UP = "two tickets for Up at Orpheum 8 tomorrow at 8pm"


@pytest.fixture
def booked(small_desk):
    desk = small_desk()
    visit = Visit(desk.assistant, desk)
    return desk, visit, visit.say(UP, "yes").acts[0]


def live(desk):
    return [
        (each["movie"], each["time"], each["tickets"]) for each in desk.orders() if not each.get("cancelled")
    ]


def test_a_cancellation_has_its_own_summary_and_consent(booked):
    desk, visit, act = booked
    asked = visit.say("please cancel my booking")
    assert (asked.names, asked.order["code"]) == (["confirm_cancel"], act["order"]["code"])
    assert visit.say("No, keep it").names == ["inform(kept)"]
    visit.say("yes")
    assert live(desk) == [("Up", "20:00", 2)]
    assert visit.say("cancel my tickets", "yes, cancel them").names == ["order_cancelled"]
    assert live(desk) == []


def test_book_it_is_no_consent_to_a_cancellation(booked):
    desk, visit, _ = booked
    visit.say("cancel my order", "book it")
    assert live(desk) == [("Up", "20:00", 2)]


def test_of_two_orders_the_one_that_was_named_goes(booked):
    desk, visit, _ = booked
    visit.say("1 ticket for Alien at The Majestic tomorrow at 2pm", "yes")
    assert visit.say("I want to cancel an order").names == ["offer(order)"]
    visit.say("the first one", "yes")
    assert live(desk) == [("Alien", "14:00", 1)]


def test_an_open_offer_has_no_say_in_which_order_is_cancelled(booked):
    _, visit, act = booked
    assert visit.say("what times is Alien on at The Majestic tomorrow?").names == ["offer(time)"]
    spans = (Span("ordinal", 0, 5), Span("movie", 18, 20))
    asked = visit.say(Tagged("First off, cancel Up", spans, ("cancel",)))
    assert (asked.names, asked.order["code"]) == (["confirm_cancel"], act["order"]["code"])


def test_a_move_books_the_new_order_before_it_cancels_the_old(booked):
    desk, visit, act = booked
    asked = visit.say("can you change my booking to 2pm").acts[-1]
    assert (asked["act"], asked["replaces"], asked["order"]["total"]) == (
        "confirm_change",
        act["order"]["code"],
        "16.00",
    )
    assert visit.say("yes, move them").names == ["booked", "order_cancelled"]
    assert live(desk) == [("Up", "14:00", 2)]


@pytest.mark.parametrize("effect", ["purchase", "cancellation"])
def test_a_crash_in_either_half_of_a_move_leaves_only_the_new_order(booked, effect):
    desk, visit, _ = booked

    class Crashing(InProcessBrowser):
        def act(self, action, permit=None):
            page = super().act(action, permit)
            if page.sent and permit.effect == effect:
                raise BrowserUnavailableError
            return page

    ledger = visit.tools.ledger
    visit.tools = Tools(Crashing(desk), ledger)
    visit.say("change my booking to 3 tickets")
    visit.dialogue.hear("yes")
    with pytest.raises(BrowserUnavailableError):
        while True:
            stored = visit.dialogue.dump()
            assert not visit.dialogue.step(visit.tools).reply
    visit.dialogue, visit.tools = desk.assistant.open(stored), Tools(InProcessBrowser(desk), ledger)
    assert visit.finish_turn().names == ["booked", "order_cancelled"]
    assert live(desk) == [("Up", "20:00", 3)]


def test_an_orders_state_is_read_from_the_site(booked):
    desk, visit, act = booked
    desk.handle(Request("POST", "/orders/" + act["url"].rpartition("/")[2] + "/cancel"))
    assert "is cancelled" in visit.say("did my order go through?").text


def test_a_code_alone_opens_nobodys_order(booked):
    desk, _, act = booked
    stranger = Visit(desk.assistant, desk)
    answer = stranger.say(f"cancel order {act['order']['code']}")
    assert answer.names == ["inform(order_page)"]
    assert act["url"] not in answer.text
    stranger.say("yes")
    assert live(desk) == [("Up", "20:00", 2)]
