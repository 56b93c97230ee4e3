"""A release's databases, export, lessons and taught model, opened by today's code."""

import json
import shutil
from dataclasses import asdict

import pytest
from click.testing import CliRunner

from policy.assistant import Surroundings
from policy.domains import load_assistant
from policy.language.tagger import Tagger
from policy.model.storage import SHIPPED
from policy.teaching.lessons import read_lessons
from tests.support.desk import NOW
from usher.cli import main


def usher(*arguments):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def transcripts(export):
    return {
        record["id"]: [
            (event["seq"], event["type"], event["payload"].get("text")) for event in record["events"]
        ]
        for record in records(export)
    }


@pytest.fixture(scope="module")
def lines(unpack):
    return unpack("lines")


@pytest.fixture(scope="module")
def taught(unpack):
    """The taught model with today's taggers, as its own is too small to hold a conversation."""
    model = unpack("model")
    for path in SHIPPED.glob("tagger*"):
        shutil.copy(path, model)
    return model


def test_orders_are_listed_before_any_migration(unpack, facts):
    listed = json.loads(usher("orders", "--data-dir", unpack("data"), "--json"))
    assert len(listed) == len(facts["orders"]) == 2
    assert all(then.items() <= now.items() for then, now in zip(facts["orders"], listed, strict=True))


@pytest.mark.parametrize("source", ["database", "export"])
def test_every_event_and_lesson_survives(unpack, lines, tmp_path, source):
    export, data = lines / "export.jsonl", unpack("data") if source == "database" else tmp_path
    if source == "export":
        assert "Imported 6 conversations" in usher("logs", "import", export, "--data-dir", data)
    assert transcripts(usher("logs", "export", "-", "--data-dir", data)) == transcripts(export.read_text())
    usher("logs", "lessons", tmp_path / "lessons.jsonl", "--data-dir", data)
    assert sorted(lesson.kind for lesson in read_lessons(tmp_path / "lessons.jsonl")) == ["composed", "tags"]


def test_every_stored_state_opens(lines):
    assistant = load_assistant("cinema", None, Surroundings(lambda: NOW))
    events = [event for record in records((lines / "export.jsonl").read_text()) for event in record["events"]]
    dialogues = [assistant.open(event["before"]["dialogue"]) for event in events if event.get("before")]
    assert {"greeted", "tickets", "summary", "booked"} <= {dialogue.stage() for dialogue in dialogues}
    assert {dialogue.wishes().get("movie") for dialogue in dialogues} == {None, "Jaws", "Casablanca"}
    assert all(dialogue.replies(1) or dialogue.actions(1) for dialogue in dialogues[::5])


def test_the_lessons_train_a_model_further(lines, unpack, tmp_path, monkeypatch):
    monkeypatch.setattr("policy.training.lessons.MOST_EPOCHS", 2)
    places = ("--model", unpack("model"), "--out", tmp_path)
    counts = json.loads(usher("train", "lessons", lines / "lessons.jsonl", *places, "--json"))
    assert (counts["policy"], counts["tagger"], counts["left_out"]) == (5, 1, 0)
    assert load_assistant("cinema", tmp_path, Surroundings(lambda: NOW)).name == "cinema"


def best_choices(model, cases):
    assistant = load_assistant("cinema", model, Surroundings(lambda: NOW))
    for case in cases:
        dialogue = assistant.open(case["state"])
        choice = (dialogue.replies if dialogue.wants_to_speak() else dialogue.actions)(1)[0].choice
        yield summed_up(asdict(choice))


def summed_up(choice):
    action = choice["action"]
    return (action["verb"], action["element"], action["text"]) if action else tuple(choice["tokens"])


def test_a_taught_model_makes_the_same_choices(lines, taught):
    cases = records((lines / "choices.jsonl").read_text())
    expected = [summed_up(case["choice"]) for case in cases]
    assert list(best_choices(taught, cases)) == expected
    assert list(best_choices(None, cases)) != expected, "the shipped model would pass this test too"


def test_a_taught_tagger_keeps_its_correction(unpack, facts):
    tagged = Tagger.load(unpack("model")).tag(facts["corrected"]["text"])
    assert [asdict(span) for span in tagged.spans] == facts["corrected"]["spans"]
