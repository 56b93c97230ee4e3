"""Ordering, changing and agreeing, with the shipped tagger and policy."""

import pytest

from tests.support.desk import Visit

WISH = "two tickets for Barbie at Orpheum 8 on Friday at 7pm"
ORDER = {
    "movie": "Barbie",
    "theatre": "Orpheum 8",
    "city": "Salem",
    "date": "2027-09-17",
    "time": "19:00",
    "format": "standard",
    "tickets": 2,
    "total": "22.00",
}


def test_one_sentence_leads_to_a_summary_that_states_everything(visit):
    answer = visit.say(WISH)
    assert answer.names == ["confirm"]
    assert answer.order == ORDER
    for value in (
        "2 tickets",
        "Barbie",
        "standard",
        "Orpheum 8",
        "Salem",
        "September 17",
        "7:00 pm",
        "$22.00",
    ):
        assert value in answer.text


def test_the_greetings_example_works(visit):
    assert visit.say(visit.greeting.choices[0]).names == ["confirm"]


def test_a_yes_books_exactly_the_summary_once(own_desk):
    visit = Visit(own_desk.assistant, own_desk)
    booked = visit.say(WISH, "sure, go for it").order
    visit.say("yes")
    assert own_desk.orders() == [booked] == [ORDER | {"code": booked["code"]}]


def test_asks_for_each_missing_wish_once(visit):
    asked = [
        visit.say(text).names[-1] for text in ("I'd like tickets", "Barbie", "friday", "orpheum", "7", "2")
    ]
    assert asked[0] in ("request(movie)", "offer(movie)")
    assert asked[1:] == ["request(date)", "offer(theatre)", "offer(time)", "request(tickets)", "confirm"]


def test_asks_how_many_from_the_programme_without_opening_a_page(visit):
    assert visit.say("Barbie at Orpheum 8 on Friday at 7pm").names[-1] == "request(tickets)"
    assert not any(step.choice.action for step in visit.steps)
    assert visit.say("two").order == ORDER


def test_never_asks_for_the_only_theatre(visit):
    assert visit.say("3 for Whiplash tomorrow at 4:45").order["theatre"] == "The Majestic"


def test_never_guesses_among_theatres_unless_any_will_do(visit):
    assert len(visit.say("2 tickets for Barbie tomorrow at 7pm").values("theatre")) == 3
    assert visit.say("any is fine").names == ["confirm"]


def test_an_hour_that_fits_twice_is_asked_about(visit):
    assert visit.say("Barbie at the Majestic on Friday at 10").values("time") == ["10:00", "22:00"]


def test_any_time_gets_an_offer_and_earliest_gets_a_pick(visit):
    offered = visit.say("2 tickets for Barbie at the Majestic on Friday, any time").values("time")
    assert offered == ["10:00", "13:30", "16:45", "19:00", "22:00"]
    assert visit.say("the earliest").order["time"] == "10:00"


def test_a_format_is_asked_for_only_where_there_are_two(visit):
    assert visit.say("2 for Gravity at Orpheum 8 tomorrow 7pm").values("format") == ["standard", "imax"]
    assert visit.say("the second one").order["total"] == "36.00"


def test_a_partial_title_gets_a_question(visit):
    assert visit.say("tickets for kill bill").values("movie") == [
        "Kill Bill: Volume 1",
        "Kill Bill: Volume 2",
    ]


@pytest.mark.parametrize(
    ("message", "change"),
    [
        ("make it 4", {"tickets": 4, "total": "44.00"}),
        ("one more please", {"tickets": 3, "total": "33.00"}),
        ("yes but on Saturday", {"date": "2027-09-18"}),
        ("no, 10pm", {"time": "22:00"}),
        ("can we go to the Majestic instead", {"theatre": "The Majestic", "city": "Eugene"}),
        ("actually let's see Gravity", {"movie": "Gravity"}),
        ("what about 4:45?", {"time": "16:45"}),
    ],
)
def test_a_change_keeps_the_other_wishes(visit, message, change):
    answer = visit.say(WISH, message)
    assert (answer.names, answer.order) == (["confirm"], ORDER | change)


@pytest.mark.parametrize(
    ("message", "slot"),
    [("make it 3pm", "time"), ("25 tickets", "tickets"), ("change the film to Ghost Harbour", "movie")],
)
def test_an_impossible_change_loses_nothing(visit, message, slot):
    assert visit.say(WISH, message).names[0] == f"unavailable({slot})"
    assert visit.say("never mind, keep it as it was").order == ORDER


def test_a_film_that_the_theatre_lacks_keeps_the_theatre_for_going_back(visit):
    assert visit.say(WISH, "switch to Whiplash").values("theatre") == ["The Majestic"]
    assert visit.say("no, Barbie then").order == ORDER


@pytest.mark.parametrize(
    ("wish", "slot", "reason", "offer"),
    [
        ("2 for Alien at Orpheum 8 tomorrow at 7pm", "time", "sold_out", "time"),
        ("4 for Alien at Orpheum 8 on Thursday at 7pm", "tickets", "seats", "time"),
        ("2 for Alien at Orpheum 8 today at 1:30pm", "time", "started", "time"),
        ("2 for Nope at Orpheum 8 tomorrow at 7pm", "date", "not_showing", "date"),
        ("2 for Whiplash at Orpheum 8 tomorrow at 7pm", "theatre", "not_showing", "theatre"),
        ("2 for Barbie in IMAX at Orpheum 8 tomorrow at 7pm", "format", "not_showing", "format"),
        ("2 for Barbie at Orpheum 8 on October 30 at 7pm", "date", "not_showing", "date"),
        ("2 tickets for Ghost Harbour", "movie", "unknown", "movie"),
    ],
)
def test_says_what_stands_in_the_way_and_offers_something_real(visit, wish, slot, reason, offer):
    answer = visit.say(wish)
    assert answer.acts[0] == {"act": "unavailable", "slot": slot, "reason": reason}
    assert answer.values(offer)


@pytest.mark.parametrize(
    "message",
    [
        "hmm",
        "no",
        "yes?",
        "ok wait",
        "yes if it's subtitled",
        "how long is it?",
        "thanks",
        "Change",
        "yes 3 tickets",
    ],
)
def test_only_a_plain_yes_buys(desk, visit, message):
    before = len(desk.orders())
    answer = visit.say(WISH, message)
    assert len(desk.orders()) == before
    assert answer.acts[-1]["act"] in ("confirm", "request", "offer")


def test_a_yes_typed_before_the_summary_is_no_consent(visit):
    visit.say(WISH)
    assert visit.say("yes", replies_seen=1).names == ["confirm"]


def test_cancel_drops_the_order_and_a_yes_cannot_bring_it_back(visit):
    assert visit.say(WISH, "cancel that").names[0] == "cancelled"
    assert "booked" not in visit.say("yes").names
    assert visit.dialogue.wishes() == {}


def test_a_second_booking_leaves_the_first_though_its_cancellation_was_offered(own_desk):
    visit = Visit(own_desk.assistant, own_desk)
    first = visit.say(WISH, "yes")
    assert visit.say("what's my order code?").acts[0]["value"] == first.order["code"]
    assert visit.say("I need to cancel my order").names == ["confirm_cancel"]
    visit.say("1 ticket for Up at Lakeside tomorrow at 10am", "Confirm")
    assert sorted(order["movie"] for order in own_desk.orders() if not order.get("cancelled")) == [
        "Barbie",
        "Up",
    ]


def test_a_question_is_never_put_the_same_way_three_times(visit):
    answers = [visit.say(text) for text in ("Barbie at Orpheum 8 on Friday at 7pm", "blorp", "zzz qqq")]
    assert [answer.names for answer in answers] == [
        ["request(tickets)"],
        ["not_understood", "offer(tickets)"],
        ["handoff", "offer(tickets)"],
    ]
    assert visit.steps[-1].needs_help == "stuck"
