from dataclasses import replace

import numpy as np
import pytest

from policy.language.tagged import Span, Tagged
from policy.language.tagger import Tagger
from policy.language.tagging import Cues
from policy.training.run import Run
from policy.training.tagger import Example, TaggerSettings, f1, fine_tune_tagger, train_tagger

SETTINGS = TaggerSettings(epochs=6, batch=8, hidden=16, layers=1, learning_rate=0.02)
FOODS = ("thai", "north indian", "greek", "dim sum", "pizza", "sea food")


def order(food):
    return Tagged(f"some {food} please", (Span("food", 5, 5 + len(food)),), ("inform",))


def answer(slot):
    return Example(Tagged("3", (Span(slot, 0, 1),)), Cues(message=(f"asked:{slot}",)))


EXAMPLES = [*map(order, FOODS), Tagged("bye now", (), ("bye",)), answer("people"), answer("nights")] * 8


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    train_tagger(EXAMPLES, Run(folder, "tagger", 0), SETTINGS).save(folder)
    return folder


def test_it_learns_another_domain_and_unseen_values(folder):
    tagger = Tagger.load(folder)
    assert tagger.tag("some korean please") == order("korean")
    assert tagger.tag("bye now").acts == ("bye",)


def test_cues_decide_what_the_words_cannot(folder):
    for example in (answer("people"), answer("nights")):
        assert Tagger.load(folder).tag("3", example.cues) == example.tagged


def test_a_finished_run_resumes_without_training_again(folder, capsys):
    resumed = train_tagger(EXAMPLES, Run(folder, "tagger", 0), SETTINGS)
    assert capsys.readouterr().err == ""
    assert resumed.tag("some greek please") == order("greek")


def test_fine_tuning_takes_in_a_correction_and_refuses_a_new_slot(folder, tmp_path):
    tagger, run = Tagger.load(folder), Run(tmp_path, "lessons", 0)
    correction = Tagged("some time please", (), ())
    assert tagger.tag(correction.text).spans
    fine_tune_tagger(tagger, [correction] * 400, run)
    assert not tagger.tag(correction.text).spans
    with pytest.raises(ValueError, match="no slot named colour"):
        fine_tune_tagger(tagger, [Tagged("red", (Span("colour", 0, 3),))], run)


def test_training_goes_on_from_a_tagger_with_fewer_labels(folder, tmp_path):
    old = Tagger.load(folder)
    colours = [Tagged("red", (Span("colour", 0, 3),), ("choose",))] * 8
    idle = replace(SETTINGS, epochs=1, learning_rate=0.0)
    grown = train_tagger(colours, Run(tmp_path, "tagger", 0), idle, start=old)
    assert (grown.config.slots[-1], grown.config.acts[-1]) == ("colour", "choose")
    (tags, acts), (old_tags, old_acts) = (each.score("some greek please", Cues()) for each in (grown, old))
    assert np.allclose(tags[:, :-2], old_tags, atol=1e-5)
    assert np.allclose(acts[:-1], old_acts, atol=1e-5)


def test_f1_is_micro_averaged():
    assert f1([("ab", "a"), ("c", "cd")]) == pytest.approx(2 / 3)
