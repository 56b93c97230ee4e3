"""What the console uses: candidates, composed replies, a person's actions, goal cards."""

import random

import pytest

from policy.assistant import Choice, InvalidChoiceError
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
