"""What counts as agreeing to a summary, and what never buys twice."""

import pytest

from policy.env.browser import InProcessBrowser
from sitemirror.http import Response
from tests.support.desk import Visit

WISH = "two tickets for Barbie at Orpheum 8 on Friday at 7pm"
SMALL_WISH = "two tickets for Up at Orpheum 8 tomorrow at 8pm"


@pytest.mark.parametrize(
    "messages",
    [
        ("hold on, I need to ask my flatmate", "ok thanks"),
        ("who directed it?", "alright"),
        ("who directed it?", "ok", "ok"),
        ("get me a human", "👍"),
        ("yes and one more for my cousin",),
    ],
)
def test_an_acknowledgement_or_a_changed_yes_buys_nothing(desk, visit, messages):
    before = len(desk.orders())
    assert "booked" not in visit.say(WISH, *messages).names
    assert len(desk.orders()) == before


@pytest.mark.parametrize(
    "messages",
    [
        ("ok",),
        ("hold on a second", "ok", "yes, book it"),
        ("how long is it?", "make it three", "ok"),
        ("yes please, and thanks for finding that",),
    ],
)
def test_a_yes_or_an_ok_to_a_bare_summary_buys(visit, messages):
    assert visit.say(WISH, *messages).names == ["booked"]


def test_the_same_order_is_summarised_again_only_when_they_ask_for_more(small_desk):
    desk = small_desk()
    visit = Visit(desk.assistant, desk)
    code = visit.say(SMALL_WISH, "yes").order["code"]
    again = visit.say(SMALL_WISH)
    assert (again.names, again.acts[0]["value"]) == (["inform(code)"], code)
    assert "confirm" not in visit.say("yes").names
    assert len(desk.orders()) == 1
    assert visit.say(SMALL_WISH, again.choices[0]).names == ["confirm"]


def test_thanks_leave_a_consent_standing_for_the_operator(visit):
    visit.say(WISH)
    visit.dialogue.hear("yes")
    visit.dialogue.hear("thanks")
    assert visit.dialogue.conversation.view.may_buy
    visit.dialogue.hear("wait")
    assert not visit.dialogue.conversation.view.may_buy


class Failing:
    """The order's page fails a number of times after the purchase has gone through."""

    def __init__(self, site, status, times):
        self.site, self.status, self.times = site, status, times

    def handle(self, request):
        if request.path.startswith("/orders/") and self.times:
            self.times -= 1
            return Response(self.status, "<p>Sorry, that is not available.</p>")
        return self.site.handle(request)


@pytest.mark.parametrize("status", [403, 404, 429])
def test_a_receipt_that_fails_once_is_fetched_again(small_desk, status):
    desk = small_desk()
    visit = Visit(desk.assistant, Failing(desk, status, times=1))
    assert [visit.say(SMALL_WISH, "yes").order] == desk.orders()


def test_nothing_is_offered_while_an_outcome_is_unknown(small_desk):
    desk = small_desk()
    site = Failing(desk, 404, times=99)
    visit = Visit(desk.assistant, site)
    assert visit.say(SMALL_WISH, "yes").acts == ({"act": "handoff", "reason": "unknown_outcome"},)
    for message in (SMALL_WISH, "yes", "1 for Alien at Orpheum 8 tomorrow at 2pm"):
        assert {"confirm", "link", "booked"}.isdisjoint(visit.say(message).names)
    site.times = 0
    assert [visit.say("did it work?").order] == desk.orders()


def test_a_site_without_rules_gets_a_link_where_a_step_would_post(small_desk):
    class WithoutRules:
        posted = False

        def handle(self, request):
            self.posted |= request.method == "POST"
            return Response(404) if "well-known" in request.path else desk.handle(request)

    desk, site = small_desk(ticket_types=True), WithoutRules()
    desk.assistant.survey(InProcessBrowser(site))
    visit = Visit(desk.assistant, site)
    link = visit.say(SMALL_WISH).acts[-1]
    assert (link["act"], link["order"]["movie"], link["order"]["time"]) == ("link", "Up", "20:00")
    assert "8:00" in InProcessBrowser(desk).open(link["url"]).text
    assert not site.posted


def test_an_unreadable_site_is_said_to_be_so_and_denies_nothing(small_desk):
    class Blank:
        def handle(self, request):
            return Response(200, "<h1>Welcome</h1><p>Our programme is in the foyer.</p>")

    assistant = small_desk().assistant
    assistant.survey(InProcessBrowser(Blank()))
    answer = Visit(assistant, Blank()).say(SMALL_WISH)
    assert "handoff" in answer.names
    assert not any(name.startswith("unavailable") for name in answer.names)
    assert "can't read" in answer.text
