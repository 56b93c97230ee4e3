"""What the console uses: candidates, composed replies, a person's actions, goal cards."""

import random
from dataclasses import replace

import pytest

from policy.assistant import Choice, InvalidChoiceError
from policy.cinema.assistant import CinemaAssistant
from policy.cinema.weighing import FrozenNetwork
from policy.model.storage import SHIPPED
from policy.teaching.lessons import Lesson
from policy.training.cinema_learner import load_learner
from policy.training.lessons import Recipe, teach
from tests.support.desk import Visit
from worker.page import Action


def until_it_would_speak(visit, message):
    visit.dialogue.hear(message)
    while not visit.dialogue.wants_to_speak():
        visit.dialogue.step(visit.tools)
    return visit.dialogue


def test_five_valid_replies_best_first_and_nothing_changes(visit):
    dialogue = until_it_would_speak(visit, "Barbie at the Majestic on Friday")
    before, replies = dialogue.dump(), dialogue.replies()
    assert len({reply.choice for reply in replies}) == 5
    assert replies[0].choice.tokens == ("offer(time)",)
    assert [reply.probability for reply in replies] == sorted(
        (each.probability for each in replies), reverse=True
    )
    assert all(dialogue.preview(reply.choice.tokens).text == reply.text for reply in replies)
    assert dialogue.dump() == before


@pytest.mark.parametrize(
    ("tokens", "cause"),
    [
        (("confirm",), "nothing to say"),
        (("booked", "request(time)"), "nothing to say"),
        (("unavailable(time)", "offer(time)"), "nothing to say"),
        (("greet",), "ends with a request"),
        (("sing",), "nothing to say"),
        ((), "1 to 8 acts"),
    ],
)
def test_a_reply_that_is_untrue_or_a_dead_end_cannot_be_composed(visit, tokens, cause):
    dialogue = until_it_would_speak(visit, "Barbie at the Majestic on Friday")
    with pytest.raises(InvalidChoiceError, match=cause):
        dialogue.step(visit.tools, Choice(tokens))


def test_the_five_best_hold_no_answer_that_nobody_asked_for(visit):
    dialogue = until_it_would_speak(visit, "Barbie at the Majestic on Friday")
    offered = {token for reply in dialogue.replies() for token in reply.choice.tokens}
    assert all(token.startswith(("request", "offer", "handoff")) for token in offered)
    assert offered.isdisjoint({"request(movie)", "request(theatre)", "request(city)", "request(date)"})
    assert "PG-13" in dialogue.preview(("inform(rating)", "request(date)")).text


def test_a_showing_that_is_short_of_seats_cannot_be_said_not_to_be_on(visit):
    dialogue = until_it_would_speak(visit, "5 for Alien at Orpheum 8 on Thursday at 7pm")
    assert [act for act in dialogue.sayable() if act.startswith("unavailable")] == ["unavailable(tickets)"]


def test_a_refusal_names_the_format_where_only_that_makes_it_true(visit):
    dialogue = until_it_would_speak(visit, "Gravity in IMAX at Orpheum 8 tomorrow at 4:45pm")
    text = dialogue.preview(("unavailable(time)", "offer(time)")).text
    assert text.startswith("Gravity isn't showing in IMAX at Orpheum 8 tomorrow at 4:45 pm.")


def test_a_practice_booking_meets_its_goal_and_sells_nothing(own_desk):
    card = own_desk.assistant.goal_card(random.Random(3))
    visit = Visit(own_desk.assistant, own_desk)
    visit.tools = replace(visit.tools, practice=True)
    answer = visit.say(own_desk.assistant.templated_messages("", card)[0], "Confirm")
    assert answer.names == ["booked"] and answer.acts[0]["practice"]
    assert visit.dialogue.achieved(card)
    for message in ("did that go through?", "how do I pay?", "cancel my order"):
        assert "no seats were sold" in visit.say(message).text
    assert own_desk.orders() == []


@pytest.mark.parametrize("message", ["yes", "is there parking?", "get me a human", "blorp"])
def test_after_a_person_has_answered_the_bot_only_takes_up_the_order(own_desk, message):
    visit = Visit(own_desk.assistant, own_desk)
    visit.say("2 for Barbie at the Majestic on Friday at 7pm")
    visit.dialogue.hear(message)
    visit.dialogue.mark_answered()
    assert visit.finish_turn().names == ["confirm"]
    assert own_desk.orders() == []


def test_a_refusal_outlasts_a_persons_answer(visit):
    visit.say("2 for Barbie at the Majestic on Friday at 7pm")
    visit.dialogue.hear("no, don't book that")
    visit.dialogue.mark_answered()
    assert visit.finish_turn().names == ["request(change)"]


def test_a_yes_to_the_person_is_no_consent_to_the_summary_that_follows(own_desk):
    visit = Visit(own_desk.assistant, own_desk)
    visit.say("2 for Barbie at the Majestic on Friday at 7pm")
    visit.dialogue.hear("is there parking?")
    visit.dialogue.mark_answered()
    visit.finish_turn()
    assert visit.say("yes", replies_seen=2).names[-1] == "confirm"
    assert visit.say("yes", replies_seen=4).names == ["booked"]


def test_the_wishes_of_a_message_that_a_person_answered_stand(visit):
    visit.dialogue.hear("2 tickets for Barbie at the Majestic on Friday at 7pm, and how long is it?")
    visit.dialogue.mark_answered()
    assert visit.finish_turn().names == ["confirm"]


def test_the_bot_goes_on_from_wherever_a_person_clicked(visit):
    dialogue = until_it_would_speak(visit, "Barbie at the Majestic on Friday")
    page = dialogue.step(visit.tools, Choice(action=Action("home"))).page
    other_film = next(index for index, element in enumerate(page.elements) if element.text == "Alien")
    assert (
        "Alien" in dialogue.step(visit.tools, Choice(action=Action("click", page.snapshot, other_film))).did
    )
    assert visit.say("two at 7pm").order["movie"] == "Barbie"


def test_templated_messages_fulfil_a_goal_card(own_desk):
    assistant = own_desk.assistant
    card = assistant.goal_card(random.Random(3))
    visit = Visit(assistant, own_desk)
    assert not visit.dialogue.achieved(card)
    visit.say(assistant.templated_messages("", card)[0], "Confirm")
    assert visit.dialogue.achieved(card)
    assert visit.dialogue.stage() == "booked"


def test_a_policy_that_was_taught_to_volunteer_the_price_lists_that_first(visit, shipped, tmp_path):
    volunteering = Choice(("inform(price)", "offer(time)"))
    state = until_it_would_speak(visit, "Barbie at the Majestic on Friday").dump()
    lessons = [Lesson("cinema", "composed", state, volunteering, 5)]
    teach(load_learner(SHIPPED, None, fresh=False), lessons, SHIPPED, tmp_path, Recipe(), seed=0)
    taught = CinemaAssistant(FrozenNetwork.load(tmp_path), shipped[1], visit.assistant.surroundings)
    assert taught.open(state).replies()[0].choice == volunteering
