import pytest

from policy.assistant import Choice
from policy.research.multiwoz.trainer import MultiwozSession
from policy.teaching.simulated import play


def best_composed_reply(session):
    """Adds single acts for as long as the rating rises."""
    singles, tokens, rating = list(session.dialogue.sayable().values()), (), 0
    facts = sum((single for single in singles if single[1] == "inform" and single[0] != "booking"), ())
    while True:
        best = max(
            (tokens + single for single in (*singles, facts) if single), key=lambda t: session.rate(Choice(t))
        )
        if session.rate(Choice(best)) <= rating:
            return Choice(tokens)
        tokens, rating = best, session.rate(Choice(best))


@pytest.mark.parametrize("seed", range(6))
def test_the_replies_that_the_trainer_rates_best_meet_the_goal(assistant, seed):
    session = MultiwozSession(assistant, "both", str(seed))
    while message := session.message():
        session.dialogue.hear(message)
        session.see(session.dialogue.step(None, best_composed_reply(session)))
    assert session.succeeded()
    assert session.wrong_orders() == 0


def test_a_bot_that_never_helps_fails_and_the_customer_leaves(assistant):
    session, useless = MultiwozSession(assistant, "hotel", "1"), Choice(("general", "bye"))
    ratings = []
    while message := session.message():
        session.dialogue.hear(message)
        ratings.append(session.rate(useless))
        session.see(session.dialogue.step(None, useless))
    assert max(ratings) <= 2
    assert not session.succeeded()


def test_a_seed_fixes_the_dialogue(assistant):
    first, second = (play(MultiwozSession(assistant, "both", "7"), "tagged") for _ in range(2))
    assert first.turns
    assert first == second
