"""Questions and browsing, with the shipped tagger and policy."""

import pytest

from policy.env.browser import InProcessBrowser
from policy.pages.labels import Label
from policy.schema.showing import Place
from tests.support.desk import FILMS, Desk, Visit

WISH = "two tickets for Barbie at Orpheum 8 on Friday at 7pm"


def test_lists_six_films_and_then_the_rest(visit):
    first = visit.say("what's on?").values("movie")
    rest = visit.say("what else?").values("movie")
    assert len(first) == 6
    assert sorted(first + rest) == sorted(FILMS)


def test_browses_by_genre_day_theatre_and_novelty(desk):
    def offered(message):
        return Visit(desk.assistant, desk).say(message).values("movie")

    assert sorted(offered("anything scary on?")) == ["Alien", "Nope"]
    assert offered("any horror films tomorrow?") == ["Alien"]
    assert offered("what dramas are playing at the Majestic?") == ["Whiplash"]
    assert offered("what's new?")[:2] == ["Barbie", "Nope"]


def test_with_no_day_it_shows_today_and_a_pick_means_today(visit):
    answer = visit.say("when is Alien on at Lakeside?")
    assert answer.values("time") == ["16:45", "19:00", "22:00"]
    assert "today" in answer.text
    order = visit.say("the last one", "just me").order
    assert (order["date"], order["time"], order["tickets"]) == ("2027-09-14", "22:00", 1)


def test_near_me_asks_for_the_city_once(visit):
    assert visit.say("is Barbie playing near me?").names == ["offer(city)"]
    assert sorted(visit.say("Salem, Oregon").values("theatre")) == ["Lakeside Cinema", "Orpheum 8"]
    assert "offer(city)" not in visit.say("is Alien playing near me?").names


def test_near_me_takes_the_city_from_the_setting(tmp_path, shipped):
    desk = Desk(tmp_path, shipped, city="Eugene")
    answer = Visit(desk.assistant, desk).say("is Barbie playing near me?")
    desk.cinema.close()
    assert "The Majestic" in answer.text
    assert answer.names[-1] == "offer(time)"


@pytest.mark.parametrize(
    ("question", "slot", "words"),
    [
        ("what's it rated?", "rating", "PG-13"),
        ("who directed it", "director", "Greta Gerwig"),
        ("how long is Alien?", "runtime", "1 hr 57"),
        ("who's in it?", "cast", "couldn't find"),
        ("how much is one ticket?", "price", "$11.00"),
        ("what's the address?", "address", "12 Front Street"),
        ("is there wifi?", "other", "doesn't say"),
        ("did my order go through?", "code", "Nothing has been booked"),
        ("is Whiplash playing on Friday?", "playing", "The Majestic"),
        ("is it also playing on Saturday?", "playing", "September 18"),
        ("can you order me a pizza?", "scope", "can't"),
    ],
)
def test_a_question_at_the_summary_is_answered_and_the_order_stands(visit, question, slot, words):
    order = visit.say(WISH).order
    answer = visit.say(question)
    assert answer.names == [f"inform({slot})", "confirm"]
    assert words in answer.text
    assert answer.order == order


def test_what_about_repeats_the_question_and_it_follows_the_topic(visit):
    assert visit.say("what is Alien rated?").acts[0]["value"] == "R"
    assert visit.say("what about Up?").acts[0]["value"] == "PG"
    assert visit.say("who directed it?").acts[0]["value"] == "Pete Docter"
    visit.say("great, let's see that")
    assert visit.dialogue.wishes()["movie"] == "Up"


def test_a_fact_with_no_film_waits_for_one(visit):
    assert visit.say("who is the director?").names == ["request(movie)"]
    assert visit.say("Gravity").acts[0]["value"] == "Alfonso Cuarón"


def test_the_film_asked_about_can_replace_the_one_ordered(visit):
    assert visit.say(WISH, "what is Gravity rated?", "let's see that one instead").order["movie"] == "Gravity"


@pytest.mark.parametrize(
    ("message", "act"),
    [("hello", "greet"), ("what can you do?", "inform(help)"), ("bye", "bye"), ("get me a human", "handoff")],
)
def test_courtesies(visit, message, act):
    assert visit.say(message).names[0] == act


def test_a_film_added_after_the_crawl_is_found_by_searching(own_desk):
    own_desk.sell(["Ghost Harbour,Orpheum 8,Salem,12 Front Street,2027-09-15,20:00,,9.00,50,,,,,"])
    answer = Visit(own_desk.assistant, own_desk).say("2 tickets for Ghost Harbour tomorrow at 8pm")
    assert (answer.order["movie"], answer.order["total"]) == ("Ghost Harbour", "18.00")


@pytest.mark.parametrize(
    ("message", "closing"),
    [
        ("is Alien playing tomorrow?", "offer(theatre)"),
        ("where is Alien showing in Salem?", "offer(theatre)"),
        ("I want to see Alien tomorrow in Salem", "offer(theatre)"),
        ("I want to see Alien tomorrow", "offer(city)"),
    ],
)
def test_among_very_many_theatres_only_an_order_with_no_city_asks_for_one(own_desk, message, closing):
    cities = ["Salem"] * 20 + ["Eugene"] * 3
    own_desk.sell(
        f"Alien,Palace {number},{city},,2027-09-{day},20:00,,9.00,50,,,,,"
        for number, city in enumerate(cities, 1)
        for day in (14, 15)
    )
    own_desk.assistant.survey(InProcessBrowser(own_desk))
    assert Visit(own_desk.assistant, own_desk).say(message).names == [closing]


def test_an_unknown_theatre_gets_no_yes(visit):
    answer = visit.say("is Barbie playing at the Grand Pavilion?")
    assert "unavailable(theatre)" in answer.names
    assert "Yes," not in answer.text


def test_a_changed_film_is_named_when_the_day_is_asked_again(visit):
    assert "Alien" in visit.say("two tickets for Barbie", "actually make it Alien").text


def test_an_unknown_film_asked_for_beside_an_answer_is_not_dropped(visit):
    answer = visit.say("Barbie at Orpheum 8 on Friday", "I want to see Velvet Harbor at 7pm")
    assert "unavailable(movie)" in answer.names


def test_a_search_for_a_day_answers_or_name_another_day(visit):
    assert "Or name another day" in visit.say("Whiplash please").text
    answer = visit.say("look for films in Eugene on Thursday")
    assert "Whiplash is playing at The Majestic on Thursday" in answer.text


def test_which_one_is_a_comedy_narrows_the_list(visit):
    assert visit.say("what's on?", "which one is a comedy?").names == ["offer(movie)"]


def test_nope_to_a_list_is_a_no_though_a_film_is_called_that(visit):
    assert "Nope" not in visit.say("any family films?").values("movie")
    visit.say("nope")
    assert "movie" not in visit.dialogue.wishes()


def test_a_theatre_named_when_a_film_was_asked_for_is_the_theatre(visit):
    visit.say("I'd like tickets", "Lakeside")
    assert visit.dialogue.wishes() == {"theatre": "Lakeside Cinema"}


@pytest.mark.parametrize(
    ("messages", "films"),
    [
        (["have you got anything rated PG?"], {"Paddington", "Paddington 2", "Up"}),
        (["what would suit a 5 year old? anything?"], {"Paddington", "Paddington 2", "Up"}),
        (["films that are pg13 or lower"], {"Barbie", "Gravity", "Paddington", "Paddington 2", "Up"}),
        (["nothing R-rated please", "any sci-fi?"], {"Gravity"}),
        (["show me comedies", "only pg-13 ones"], {"Barbie"}),
        (["anything under PG-13?"], {"Paddington", "Paddington 2", "Up"}),
        (["films, but nothing over PG"], {"Paddington", "Paddington 2", "Up"}),
        (["nothing rated R", "no PG-13 films either"], {"Paddington", "Paddington 2", "Up"}),
        (["something for my 6 year old", "what's playing tomorrow?"], {"Paddington", "Paddington 2", "Up"}),
        (["PG movies", "any rating is fine", "got any horror?"], {"Alien", "Nope"}),
        (["a comedy that isn't rated R"], {"Barbie"}),
        (["PG movies", "what about pg-13"], {"Barbie", "Gravity"}),
    ],
)
def test_films_are_found_by_age_rating(visit, messages, films):
    assert set(visit.say(*messages).values("movie")) == films


def test_a_second_barred_rating_keeps_the_genre_and_each_is_named_once(visit):
    answer = visit.say("nothing rated R", "show me comedies", "no PG-13 films either")
    assert "omedy films not rated PG-13, R or NC-17" in answer.text


def test_the_age_rating_outlasts_a_title_that_names_no_film(visit):
    answer = visit.say("anything under PG-13?", "tickets for Quibblestone")
    assert answer.names[0] == "unavailable(movie)"
    assert set(answer.values("movie")) == {"Paddington", "Paddington 2", "Up"}
    assert visit.say("2 for Barbie at the Majestic on Friday at 7pm").order["movie"] == "Barbie"


def test_a_theatres_list_of_titles_does_not_put_them_all_at_the_wished_time(visit):
    visit.dialogue.conversation.state.notebook.add_menu(Place(), Label.MOVIE, list(FILMS), complete=True)
    offered = visit.say("what's on at the Majestic tomorrow at 4:45 pm?").values("movie")
    showings = visit.assistant.programme.within(Place(theatre="The Majestic", date="2027-09-15"))
    assert set(offered) <= {each.movie for each in showings if each.time == "16:45"} < set(FILMS)


def test_a_genre_is_not_denied_while_a_films_is_unknown(small_desk):
    rows = [
        f"{film},Roxy,Bath,2027-09-15,19:00,9.00,{genre}"
        for film, genre in (("Up", "Animation"), ("Nope", ""))
    ]
    desk = small_desk(rows=rows, header="movie,theatre,city,date,time,price,genre")
    answer = Visit(desk.assistant, desk).say("got any horror?")
    assert "unavailable(genre)" not in answer.names
    assert "there may be one" in answer.text


def test_the_age_rating_outlasts_a_genre_that_has_no_such_film(visit):
    answer = visit.say("no R rated films", "got any horror?")
    assert answer.names[0] == "unavailable(genre)"
    assert {"Alien", "Nope", "Whiplash"}.isdisjoint(answer.values("movie"))


@pytest.mark.parametrize(
    "question", ["is Alien PG-13?", "is it ok for my 9 year old?", "is the movie rated R?"]
)
def test_a_rating_in_a_question_about_one_film_is_no_search(visit, question):
    assert "Alien is rated R" in visit.say("tickets for Alien", question).text


def test_a_matinee_is_before_five(visit):
    answer = visit.say("is there a matinee of Barbie at the Majestic on Friday")
    assert answer.values("time") == ["10:00", "13:30", "16:45"]


def test_a_no_to_the_summary_stands_though_it_names_a_rating(visit):
    answer = visit.say("2 for Barbie at the Majestic on Friday at 7pm", "no, my son can't see PG-13 movies")
    assert answer.names[-1] == "request(change)"


def test_titles_that_differ_by_a_suffix_are_two_films(own_desk):
    row = "{},Orpheum 8,Salem,,2027-09-15,{},standard,11.00,80,Action,PG-13,162,,2009"
    titles = {"Avatar": "16:45", "Avatar (3D)": "19:00", "Ted": "13:00", "Ted 2": "21:00"}
    own_desk.sell([row.format(*each) for each in titles.items()])
    own_desk.assistant.survey(InProcessBrowser(own_desk))
    assert set(own_desk.assistant.directory.films) == set(titles)
    answer = Visit(own_desk.assistant, own_desk).say("2 tickets for Avatar (3D) tomorrow at 7pm")
    assert answer.order["movie"] == "Avatar (3D)"
