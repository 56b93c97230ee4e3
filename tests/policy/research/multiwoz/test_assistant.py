import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.assistant import Choice, InvalidChoiceError
from policy.research.multiwoz.goals import draw_tasks, tasks_of
from policy.research.multiwoz.templates import written_messages
from tests.policy.research.multiwoz.small_corpus import BOOKS_BOTH


def test_typed_messages_book_a_hotel_and_a_table_across_restarts(assistant):
    dialogue, _ = assistant.start()
    orders = []
    for text in BOOKS_BOTH:
        dialogue = assistant.open(json.loads(json.dumps(dialogue.dump())))
        dialogue.hear(text)
        orders += [act["order"] for act in dialogue.step(None).reply.acts if act["act"] == "booked"]
    assert len({order.pop("code") for order in orders}) == 2
    assert orders == [
        {"hotel": "Alder House", "day": "Friday", "people": "2", "stay": "3"},
        {"restaurant": "Luna Rossa", "day": "Friday", "people": "2", "time": "6:30 pm"},
    ]
    assert dialogue.stage() == "booked"
    assert dialogue.wishes()["restaurant time"] == "6:30 pm"


def test_five_distinct_replies_are_offered_and_nothing_changes(assistant):
    dialogue, greeting = assistant.start()
    dialogue.hear(greeting.choices[0])
    before, candidates = dialogue.dump(), dialogue.replies()
    assert len({candidate.text for candidate in candidates}) == 5
    assert candidates == sorted(candidates, key=lambda candidate: -candidate.probability)
    assert [dialogue.preview(each.choice.tokens).text for each in candidates] == [c.text for c in candidates]
    assert dialogue.dump() == before


def test_a_reply_is_composed_from_single_acts_in_any_order(assistant):
    dialogue, _ = assistant.start()
    dialogue.hear(BOOKS_BOTH[0])
    parts = dialogue.sayable()
    step = dialogue.step(None, Choice(parts["hotel request stars"] + parts["hotel inform choice"]))
    assert step.choice.tokens == ("hotel", "inform", "choice", "request", "stars")
    with pytest.raises(InvalidChoiceError, match="booking book is not possible"):
        dialogue.step(None, Choice(("booking", "book")))


@pytest.mark.parametrize(("replies_seen", "books"), [(1, False), (2, True)])
def test_a_yes_typed_before_the_offer_books_nothing(assistant, replies_seen, books):
    dialogue, _ = assistant.start()
    dialogue.hear("a cheap hotel in the north, 2 people on Friday for 3 nights")
    dialogue.step(None, Choice(("booking", "inform", "name")))
    dialogue.hear("yes please", replies_seen)
    assert ("booking book" in dialogue.sayable()) is books


def test_a_newer_state_is_refused(assistant):
    with pytest.raises(ValueError, match="format version 2"):
        assistant.open(assistant.start()[0].dump() | {"format_version": 2})


def test_goals_can_be_met_and_first_choices_cannot(database):
    tasks = [task for seed in range(100) for task in draw_tasks(random.Random(seed), database, "both")]
    assert all(database.find(task.domain, task.wishes) for task in tasks)
    fallbacks = [task for task in tasks if task.first_choice]
    assert len(fallbacks) > 20
    assert not any(database.find(task.domain, task.wishes | task.first_choice) for task in fallbacks)


def test_templated_messages_hold_the_cards_values(assistant):
    cards = (assistant.goal_card(random.Random(seed)) for seed in range(20))
    card = next(card for card in cards if len(tasks_of(card)) == 1 and tasks_of(card)[0].details)
    best = assistant.templated_messages("people", card)[0]
    assert {span.slot: best.words(span) for span in best.spans}["people"] == tasks_of(card)[0].details[
        "people"
    ]
    assert not assistant.start()[0].achieved(card)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(messages=st.lists(st.sampled_from(written_messages()) | st.text(), max_size=8), rng=st.randoms())
def test_any_chat_gets_replies_whatever_a_trainer_composes(assistant, messages, rng):
    dialogue, _ = assistant.start()
    for message in messages:
        dialogue.hear(message)
        assert all(candidate.text for candidate in dialogue.replies())
        singles = list(dialogue.sayable().values())
        assert all(dialogue.preview(tokens).text for tokens in singles)
        assert dialogue.step(None, Choice(rng.choice(singles) + rng.choice(singles))).reply.text
