"""Usher is taught real pretix, and sells on it. Installing pretix takes minutes: run `pytest -m pretix`."""

from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.chat import Answer, Chat
from tests.support.instance import Instance
from tests.support.pretix import running_pretix
from tests.support.pretix_site import ZONE
from tests.support.waiting import wait_until

pytestmark = pytest.mark.pretix
STEPS = {
    "cart": "method=POST&path=cart/add",
    "details": "method=POST&path=checkout/questions",
    "payment": "method=POST&path=checkout/payment",
    "purchase": "method=POST&path=checkout/confirm",
    "receipt": "method=GET&path=/order/",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with running_pretix(tmp_path_factory.mktemp("pretix")) as running:
        yield running


@pytest.fixture(scope="module")
def up(shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("usher")
    cancelling = [
        {"type": "click", "selectors": [[each]]} for each in ("aria/Cancel order", "aria/Yes, cancel order")
    ]
    shop.teach(folder, shop.recording() + cancelling)
    assert [order["status"] for order in shop.ask("/orders")] == ["c"]
    with Instance(folder, "--site-url", shop.url, "--timezone", ZONE) as running:
        yield running


def wish(email):
    day = datetime.now(ZoneInfo(ZONE)) + timedelta(2)
    return f"Two tickets for Brief Encounter on {day:%A} at 8:45 pm. I'm at {email}, phone 020 7946 0321"


def outcome(chat, message):
    """On a busy machine the turn ends with "still on it", and the reply comes after that."""
    first = chat.wait_for(type="user", id=message)["seq"]

    def told():
        with suppress(TimeoutError):
            chat.wait_for(2, type="no such event")
        answer = Answer([event for event in chat.events if event["seq"] > first])
        return answer.acts and answer

    return wait_until(told, 180)


def orders_of(shop, email):
    return [order for order in shop.ask("/orders") if order["email"] == email]


def test_it_sells_another_film_and_cancels_the_order_when_asked(shop, up):
    with Chat(up.url) as chat:
        summary = chat.say(wish("kim@example.org")).act("confirm")["order"]
        assert (summary["total"], summary["currency"]) == ("19.00", "GBP")
        assert orders_of(shop, "kim@example.org") == []
        code = chat.say("Yes").act("booked")["order"]["code"]
        assert [(each["code"], each["total"]) for each in orders_of(shop, "kim@example.org")] == [
            (code, "19.00")
        ]
        chat.say("Please cancel my booking").act("confirm_cancel")
        chat.say("Yes").act("order_cancelled")
        assert [each["status"] for each in orders_of(shop, "kim@example.org")] == ["c"]


@pytest.mark.parametrize("role", ["worker", "service"])
@pytest.mark.parametrize("step", STEPS)
def test_a_kill_just_after_the_shop_took_a_step_leaves_one_order(shop, up, step, role):
    email, is_late = f"{step}.{role}@example.org", step in ("purchase", "receipt")
    up.wait_until_ready()
    with Chat(up.url) as chat:
        chat.wait_for(type="bot")
        if is_late:
            outcome(chat, chat.send(wish(email))).act("confirm")
        shop.ask(f"/hold?{STEPS[step]}")
        message = chat.send("Yes" if is_late else wish(email))
        wait_until(lambda: shop.ask("/reached"), 90)
        up.signal(role)
        shop.ask("/release")
        answer = outcome(chat, message)
        if not is_late:
            assert answer.act("confirm")["order"]["total"] == "19.00"
            answer = outcome(chat, chat.send("Yes"))
    (order,) = orders_of(shop, email)
    told = [act["order"]["code"] for act in answer.acts if act["act"] == "booked"]
    assert order["total"] == "19.00"
    assert told == [order["code"]] or (is_late and not told and answer.act("handoff"))
