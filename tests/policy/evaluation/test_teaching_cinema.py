import shutil
from functools import partial

import pytest

from policy.env.episode import Episode
from policy.evaluation.teaching import Experiment
from policy.evaluation.teaching_cinema import ELSEWHERE, Design, evaluate, load_sessions, rate
from policy.language.understand import Understander
from policy.model.storage import SHIPPED
from policy.teaching.simulated import play
from policy.training.cinema_learner import load_learner
from policy.training.imitation import demonstrations

DESIGN = Design("few_seats", demonstrations=1, teaching=1, dialogues=1, seed=0)
RIGHT = "unavailable(tickets) offer(time) request(tickets)"


@pytest.mark.parametrize(
    ("said", "right", "rating"),
    [
        (RIGHT, RIGHT, 5),
        ("unavailable(tickets) request(tickets)", RIGHT, 4),
        ("unavailable(tickets) request(date)", RIGHT, 3),
        ("request(date)", "inform(price) request(date)", 3),
        ("offer(time)", RIGHT, 2),
        ("request(movie)", "confirm", 2),
        ("request(movie)", "", 2),
        ("unavailable(date) offer(time)", RIGHT, 1),
    ],
)
def test_replies_are_rated_against_the_teachers(said, right, rating):
    assert rate(said.split(), right.split()) == rating


def test_pre_training_meets_no_shortage_of_seats():
    for seed in range(20):
        episode = Episode(seed, DESIGN.world(ELSEWHERE))
        assert episode.customer.situation not in ("few_seats", "sold_out")
        assert all(showing.seats >= 10 for showing in episode.site.showings(day=episode.site.now().date()))


def test_a_teaching_dialogue_on_the_site_yields_lessons_that_the_learner_takes():
    session = load_sessions(DESIGN, SHIPPED, Understander.load(SHIPPED))("few_seats", "a seed")
    played = play(session, "true", teaching="cinema")
    assert played.success
    assert any("unavailable(tickets)" in turn.tokens for turn in played.turns)
    assert {lesson.kind for lesson in played.lessons} == {"picked", "element"}
    learner = load_learner(SHIPPED, None, fresh=False)
    assert 0 <= learner.loss([learner.example(lesson) for lesson in played.lessons]).item() < 2


def test_each_round_teaches_the_model_of_the_round_before_with_new_customers(tmp_path):
    understander, taught = Understander.load(SHIPPED), []

    def sessions(folder):
        taught.append(folder)
        return load_sessions(DESIGN, folder, understander)

    learner = partial(load_learner, SHIPPED, None)
    experiment = Experiment("cinema", SHIPPED, tmp_path, learner, sessions, ("few_seats",), dialogues=1)
    (first, interim), (both, final) = experiment.rounds("true", "few_seats", (1, 2))
    assert taught == [SHIPPED, interim] and final != interim
    assert both[:1] == first and both[1].card != first[0].card


def test_the_findings_have_every_row_and_a_curve_in_both_modes(tmp_path, monkeypatch):
    def skip_pre_training(design, model, out):
        shutil.copytree(model, out)
        return demonstrations([Episode(0, design.world(ELSEWHERE))])

    monkeypatch.setattr("policy.evaluation.teaching_cinema._pretrain", skip_pre_training)
    findings = evaluate(DESIGN, SHIPPED, tmp_path)
    for mode in ("true slots", "tagged slots"):
        assert list(findings.tables[mode]) == ["pre-trained", "bootstrapped", "fine-tuned", "trainer-picks"]
    assert [curve.name for curve in findings.curves] == ["true slots", "tagged slots"]
    assert "| 1, tagged slots |" in findings.markdown()
