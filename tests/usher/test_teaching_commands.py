import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from policy.assistant import Choice
from policy.language.tagged import Span, Tagged
from policy.research.multiwoz import evaluation as experiments
from policy.research.multiwoz import training, transfer
from policy.research.multiwoz.assistant import load
from policy.teaching.lessons import Lesson, write_lessons
from tests.policy.research.multiwoz.small_corpus import BOOKS_BOTH, small_model
from usher.cli import main
from usher.commands.multiwoz import ensure_model

ASK_STARS = Choice(("hotel", "request", "stars"))


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return small_model(tmp_path_factory)


@pytest.fixture
def pretrained(folders, monkeypatch):
    """Stands the shared small model in for another pre-training run."""
    corpus, model = folders
    for module in (training, experiments):
        monkeypatch.setattr(module, "pretrain", lambda *_: load(model, corpus))


def usher(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def asked_for_a_hotel(model, corpus):
    dialogue, _ = load(model, corpus).start()
    dialogue.hear(BOOKS_BOTH[0])
    return dialogue


@pytest.fixture
def lesson(folders):
    corpus, model = folders
    return Lesson("multiwoz", "composed", asked_for_a_hotel(model, corpus).dump(), ASK_STARS, 5)


@pytest.fixture
def fine_tune(folders, tmp_path):
    def fine_tune(lessons, *flags):
        corpus, model = folders
        write_lessons(tmp_path / "lessons.jsonl", lessons)
        places = ("--out", tmp_path / "new", "--model", model, "--corpus", corpus)
        return usher("train", "lessons", tmp_path / "lessons.jsonl", *places, "--json", *flags)

    return fine_tune


@pytest.mark.parametrize("flags", [(), ("--bootstrap",)])
def test_well_rated_lessons_are_learnt_and_the_rest_left_out(fine_tune, lesson, folders, tmp_path, flags):
    corpus, model = folders
    poor = replace(lesson, choice=Choice(("general", "bye")), rating=3)
    foreign = replace(lesson, state={"format_version": 9})
    result = fine_tune([lesson, poor, poor, foreign], *flags)
    assert json.loads(result.stdout).items() >= {"policy": 1, "tagger": 0, "left_out": 3}.items()
    assert "Left out lesson 4: the dialogue has format version 9" in result.stderr
    assert asked_for_a_hotel(model, corpus).replies()[0].choice != ASK_STARS
    assert asked_for_a_hotel(tmp_path / "new", corpus).replies()[0].choice == ASK_STARS


def test_rehearsal_keeps_what_the_corpus_taught(fine_tune, lesson, folders, tmp_path):
    assert fine_tune([lesson] * 8, "--rehearse").exit_code == 0
    dialogue, _ = load(tmp_path / "new", folders[0]).start()
    for text in BOOKS_BOTH[3:]:
        dialogue.hear(text)
        dialogue.step(None)
    assert dialogue.stage() == "booked"


def test_corrected_spans_teach_the_tagger(fine_tune, folders, tmp_path):
    corpus, model = folders
    message = Tagged("we fancy zorblat", (Span("food", 9, 16),))
    assert load(model, corpus).tagger.tag(message.text).spans != message.spans
    assert fine_tune([Lesson("multiwoz", "tags", message=message)]).exit_code == 0
    assert load(tmp_path / "new", corpus).tagger.tag(message.text).spans == message.spans


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"rating": 2}, "nothing to learn from"), ({"assistant": "cinema"}, "name a cinema model")],
)
def test_useless_lessons_are_refused_and_leave_no_model(fine_tune, lesson, tmp_path, change, cause):
    result = fine_tune([replace(lesson, **change)])
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not (tmp_path / "new" / "policy.json").exists()


def test_a_missing_corpus_says_what_to_get(tmp_path):
    result = usher("train", "multiwoz", "--corpus", tmp_path / "none", "--out", tmp_path / "model")
    assert result.exit_code == 1
    assert "Get MultiWOZ 2.1" in result.stderr


def test_the_first_start_trains_a_model_and_later_ones_reuse_it(
    folders, pretrained, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(training, "TEACHING_DIALOGUES", 2)
    monkeypatch.setattr(training, "TEACHING_ROUNDS", 1)
    model = ensure_model(folders[0], tmp_path)
    assert "fine-tuning-1 30/30" in capsys.readouterr().err
    assert experiments.simulate(model, folders[0], 3, 0)["episodes"] == 3
    assert ensure_model(folders[0], tmp_path) == model
    assert not capsys.readouterr().err


def test_one_command_makes_every_table(folders, pretrained, tmp_path, monkeypatch):
    monkeypatch.setattr("policy.training.lessons.MOST_EPOCHS", 3)
    sizes = ("--teaching", 2, "--dialogues", 2)
    result = usher("evaluate", "multiwoz", "--corpus", folders[0], *sizes, "--report", tmp_path, "--json")
    *tables, scores = json.loads(result.stdout).values()
    assert [list(table) for table in tables] == [
        ["pre-trained", "bootstrapped", "fine-tuned", "trainer-picks", "gain"]
    ] * 3
    assert {cells["both"]["task_success"]["count"] for cells in list(tables[0].values())[:4]} == {2}
    assert scores["acts, pre-trained"]["low"] > scores["acts, most frequent response"]["high"]
    assert "Task success, tagged slots" in (tmp_path / "index.html").read_text()


def test_the_transfer_experiment_pools_its_seeds(folders, monkeypatch):
    monkeypatch.setattr("policy.training.lessons.MOST_EPOCHS", 1)
    monkeypatch.setattr(transfer, "pretrain_policy", lambda *_: load(folders[1], folders[0]).policy)
    command = (
        "evaluate",
        "multiwoz",
        "--corpus",
        folders[0],
        "--teaching",
        2,
        "--dialogues",
        2,
        "--seeds",
        2,
    )
    assert "--seeds needs --transfer" in usher(*command).stderr
    *tables, by_seed = json.loads(usher(*command, "--transfer", "--json").stdout).values()
    assert [table["gain"]["hotel"]["count"] for table in tables] == [4, 4]
    assert by_seed["with earlier data, hotel, seed 1"]["count"] == 2
