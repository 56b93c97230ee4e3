"""Ticket types, seats, details, fees and terms; money and clocks."""

import json
from datetime import UTC, datetime

import pytest

from policy.cinema.decide import Policy
from policy.env.customer import Habits
from policy.env.episode import Episode, World
from policy.language.meaning import Meaning, Mention
from tests.support.desk import Visit

SHOWING = "Up at Orpheum 8 tomorrow at 8pm"


def test_a_full_checkout_is_filled_in_and_keeps_the_details_out_of_the_state(small_desk):
    desk = small_desk(
        ticket_types=True,
        reserved_seats="on",
        ask_email=True,
        ask_name=True,
        terms="No latecomers.",
        booking_fee="1.50",
    )
    visit = Visit(desk.assistant, desk)
    asked = visit.say(f"2 adults and a 6 year old for {SHOWING}").names
    answers = {"request(name)": "Imogen Achebe", "request(email)": "imogen.a@example.com"}
    while asked != ["confirm"]:
        summary = visit.say(answers.pop(asked[0]))
        asked = summary.names
    assert not answers
    order = summary.order
    assert (order["types"], order["fees"], order["total"]) == ({"Adult": 2, "Child": 1}, "1.50", "31.50")
    assert order["terms"] in summary.text
    visit.say("yes")
    (placed,) = desk.orders()
    assert (placed["name"], placed["email"]) == ("Imogen Achebe", "imogen.a@example.com")
    assert (placed["types"], placed["seats"]) == (order["types"], order["seats"])
    assert "imogen" not in (json.dumps(visit.dialogue.dump()) + repr(visit.steps)).lower()


def test_the_sites_own_ticket_types_are_known_before_any_page_is_opened(small_desk):
    desk = small_desk(ticket_types=True)
    assert "Child" in Visit(desk.assistant, desk).dialogue.conversation.context().lexicon.ticket_types


def test_seats_can_be_named_and_a_dropped_order_gives_them_back(small_desk):
    desk = small_desk(reserved_seats="on")
    first, second = Visit(desk.assistant, desk), Visit(desk.assistant, desk)
    suggested = first.say(f"2 tickets for {SHOWING}").acts[-1]
    free = [
        seat["name"]
        for row in suggested["seat_map"]
        for seat in row["seats"]
        if seat["free"] and not seat["kind"]
    ]
    named = f"Seats {free[0]} and {free[1]}"
    assert first.say(named).order["seats"] == free[:2]
    assert "couldn't get" in second.say(f"2 tickets for {SHOWING}", named).text
    first.say("cancel that")
    assert second.say("make it 3", "make it 2").order["seats"] == free[:2]


@pytest.mark.parametrize(
    ("seats", "words"), [("on", "is a wheelchair space"), ("off", "can't reserve a wheelchair")]
)
def test_a_wheelchair_place_is_given_or_said_not_to_be(small_desk, seats, words):
    desk = small_desk(reserved_seats=seats)
    assert (
        words
        in Visit(desk.assistant, desk).say(f"2 tickets for {SHOWING}", "we need a wheelchair space").text
    )


def test_pounds_and_the_theatres_own_night(small_desk):
    rows = [
        f"Heat,Echo Hall,Portland,2027-09-{day},{time},£8.50,America/Los_Angeles"
        for day in (14, 15, 16)
        for time in ("00:30", "21:00")
    ]
    now = datetime(2027, 9, 15, 2, 0, tzinfo=UTC)  # 7 pm on the 14th there
    desk = small_desk(rows=rows, header="movie,theatre,city,date,time,price,timezone", now=now)
    visit = Visit(desk.assistant, desk)
    assert visit.say("2 for Heat tonight").values("time") == ["21:00", "00:30"]
    late = visit.say("12:30 am")
    assert (late.order["date"], late.order["currency"], late.order["total"]) == ("2027-09-15", "GBP", "17.00")
    assert "£17.00" in late.text
    assert late.acts[-1]["timezone"] == "America/Los_Angeles"
    assert visit.say("make it 9pm tonight").order["date"] == "2027-09-14"


def test_a_kind_of_guest_without_a_number_stands_for_the_whole_party(small_desk):
    desk = small_desk(ticket_types=True)
    summary = Visit(desk.assistant, desk).say(f"3 tickets for {SHOWING}", "they are all children")
    assert summary.order["types"] == {"Child": 3}


def test_an_order_dropped_at_its_summary_is_given_back_from_an_earlier_page(shipped):
    habits = Habits(detour=0, digression=0, cancelling=0, cold_feet=1)
    policy, world, dropped = Policy(shipped[0].decider), World(habits=habits, checkouts=("random",)), 0
    for episode in (Episode(seed, world) for seed in range(24)):
        conversation, is_elsewhere = episode.conversation, not episode.site.layout.checkout.release_at_review
        while is_elsewhere and not (episode.done or conversation.view.cart_is_stale):
            episode.apply(policy.decide([conversation])[0].choice)
        if conversation.view.subgoal and conversation.view.subgoal.releases:
            assert episode.site.ledger.carts
            while conversation.state.cart:
                episode.apply(policy.decide([conversation])[0].choice)
            assert not episode.site.ledger.carts
            dropped += 1
    assert dropped >= 3


def test_a_kind_of_ticket_that_the_site_lacks_is_asked_about(small_desk):
    desk = small_desk(ticket_types=True)
    visit = Visit(desk.assistant, desk)
    assert visit.say(f"One adult and one veteran for {SHOWING}").values("types") == ["Adult", "Child"]
    assert visit.say("2 adults").order["tickets"] == 2


def test_an_unknown_title_at_the_summary_leaves_the_order_standing(small_desk):
    desk = small_desk()
    visit = Visit(desk.assistant, desk)
    summary = visit.say(f"2 tickets for {SHOWING}").order
    conversation = visit.dialogue.conversation
    conversation.hear(Meaning((Mention("movie", "sore thumb"),)))
    answer = visit.finish_turn()
    assert "sore thumb" in answer.text
    assert answer.order == summary


def test_after_a_sale_the_film_just_bought_is_not_offered_again(small_desk):
    desk = small_desk()
    answer = Visit(desk.assistant, desk).say(f"2 tickets for {SHOWING}", "yes", "how long is Up?")
    assert "tickets for Up" not in answer.text


def test_undo_with_no_change_to_take_back_keeps_the_order(small_desk):
    desk = small_desk()
    visit = Visit(desk.assistant, desk)
    summary = visit.say(f"2 tickets for {SHOWING}").order
    assert visit.say("undo").order == summary


def test_a_childs_price_with_no_film_yet_names_the_types_on_sale(small_desk):
    desk = small_desk(ticket_types=True)
    assert "Adult and Child tickets" in Visit(desk.assistant, desk).say("how much are child tickets?").text
