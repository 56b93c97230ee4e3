"""Help to choose, and questions about the house."""

import pytest

from tests.support.desk import SMALL, SMALL_HEADER, Desk, Visit

PARKING = "There is free parking behind the building after six."


@pytest.fixture(scope="module")
def desk(tmp_path_factory, shipped):
    desk = Desk(
        tmp_path_factory.mktemp("desk"), shipped, rows=SMALL, header=SMALL_HEADER, page_parking=PARKING
    )
    yield desk
    desk.cinema.close()


@pytest.mark.parametrize(
    ("message", "titles"),
    [
        ("which film has the best reviews?", ["Alien", "Up", "Nope"]),
        ("what's your shortest film?", ["Up", "Alien", "Nope"]),
        ("anything directed by Jordan Peele?", ["Nope"]),
        ("what can I take my 7 year old to?", ["Up"]),
        ("any horror tomorrow?", ["Alien", "Nope"]),
    ],
)
def test_films_are_ranked_and_filtered_with_no_page_loaded(visit, message, titles):
    assert visit.say(message).values("movie") == titles
    assert len(visit.steps) == 1


def test_the_nearest_theatre_comes_with_its_reason(visit):
    answer = visit.say("2 for Up tomorrow at 8pm, at the theatre nearest to 97402")
    assert answer.order["theatre"] == "The Majestic"
    assert "nearest to 97402" in answer.text


def test_a_cheaper_showing_is_named_and_the_order_stands(visit):
    answer = visit.say("2 for Up at Orpheum 8 tomorrow at 8pm", "is there a cheaper showing?")
    assert "2:00 pm is $8.00" in answer.text
    assert answer.order["time"] == "20:00"


@pytest.mark.parametrize("wish", ["it must finish by 9pm", "with captions"])
def test_an_ending_time_or_captions_narrow_the_showtimes(visit, wish):
    assert visit.say(f"2 for Alien at Orpheum 8 tomorrow, {wish}").values("time") == ["14:00"]


def test_the_house_is_quoted_or_not_known(visit):
    parking = visit.say("where can we park?")
    assert PARKING in parking.text and parking.acts[0]["url"] in parking.text
    assert "I don't know" in visit.say("do you serve food?").text


def test_after_a_call_for_staff_nothing_is_sold_until_they_ask(visit):
    assert visit.say("2 for Up at Orpheum 8 tomorrow at 8pm", "I want to talk to a person").names == [
        "handoff"
    ]
    assert visit.say("ok").acts == ({"act": "handoff", "reason": "message"},)
    assert visit.say("please book the tickets").names == ["confirm"]


def test_no_reply_is_said_twice_in_a_row(visit):
    texts = [visit.say("how long is Up?").text for _ in range(3)]
    assert texts[0] != texts[1] != texts[2]


def test_each_question_beside_an_order_is_answered(visit):
    answer = visit.say(
        "Alien for 2 at The Majestic tomorrow at 8pm. What is it rated, and who is the director?"
    )
    assert answer.names == ["inform(director)", "inform(rating)", "confirm"]
    assert visit.say("make that 4, and what's the address?").order["tickets"] == 4


def test_the_winner_of_a_comparison_is_that_one(visit):
    visit.say("which is shorter, Alien or Up?")
    assert visit.say("that one then, 2 for tomorrow at 8pm at Orpheum 8").order["movie"] == "Up"


@pytest.mark.parametrize(
    ("layout", "said"), [("arthouse", "Alien ($8.00 at 2:00 pm)"), ("classic", "doesn't let me tell")]
)
def test_the_cheapest_film_is_named_where_the_listings_have_prices(small_desk, layout, said):
    desk = small_desk(layout=layout)
    assert said in Visit(desk.assistant, desk).say("what's the cheapest film tomorrow?").text


def test_what_is_said_of_both_orders_holds_for_the_first(visit):
    answer = visit.say("2 for Up tomorrow at 2pm and 3 for Nope on Thursday at 8pm, both at The Majestic")
    assert (answer.order["movie"], answer.order["theatre"]) == ("Up", "The Majestic")


@pytest.mark.parametrize("title", ["Glass Rivers of Oslo", "dune"])
def test_a_whole_order_for_an_unknown_film_is_not_taken_for_the_last_one(visit, title):
    answer = visit.say("2 for Alien tomorrow", f"book one ticket for {title} at Orpheum 8 at 8pm")
    assert title in answer.text
    assert "confirm" not in answer.names
