from policy.assistant import Candidate, Choice, GoalCard, Reply, Step
from policy.language.tagged import Tagged
from policy.teaching.simulated import play

RATINGS = {"wrong": 1, "fair": 4, "fine": 4, "poor": 3, "bad": 2, "best": 5}


class Parrot:
    """A third domain, as small as can be: it is its own dialogue, and always ranks its replies the same."""

    tools, card = None, GoalCard(("Get a fair reply.",))

    def __init__(self):
        self.dialogue, self.heard, self.said = self, [], []

    def message(self):
        return Tagged("hello") if len(self.heard) < 3 else None

    def rate(self, choice):
        return RATINGS[choice.tokens[0]]

    def see(self, step):
        self.said.append(step.reply.text)

    def succeeded(self):
        return "fair" in self.said

    def wrong_orders(self):
        return 0

    def hear(self, message):
        self.heard.append(message)

    def wants_to_speak(self):
        return True

    def replies(self, count):
        return [Candidate(Choice((word,)), word, 0.1) for word in RATINGS][:count]

    def dump(self):
        return {"replies": len(self.said)}

    def step(self, tools, choice):
        return Step(choice, Reply(choice.tokens[0]))


def test_the_trainer_picks_the_first_of_the_best_among_five():
    session = Parrot()
    played = play(session, "true", teaching="parrot")
    assert session.said == ["fair"] * 3
    assert session.heard == [Tagged("hello")] * 3
    assert played.success
    assert [(lesson.state["replies"], lesson.rating) for lesson in played.lessons] == [(0, 4), (1, 4), (2, 4)]


def test_evaluation_takes_the_top_reply_and_gives_up_on_its_second_failure():
    session = Parrot()
    played = play(session, "tagged")
    assert session.said == ["wrong", "wrong"]
    assert session.heard == ["hello", "hello"]
    assert played.gave_up
    assert not played.success
    assert not played.lessons
