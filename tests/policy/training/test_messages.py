"""Lessons on what a cinema customer's message means, and the trials that measure them."""

import json

import pytest
from click.testing import CliRunner

from policy.evaluation.dialect import Visit, cinemas, played
from policy.evaluation.teaching_harm import HAND_OFF
from policy.evaluation.teaching_trials import load, trained
from policy.language.glossary import Glossary
from policy.language.tagged import Gloss, Span, Tagged
from policy.model.storage import SHIPPED, ModelError
from policy.teaching.lessons import Lesson, LessonError
from policy.teaching.replay import as_it_was, respond
from policy.training import cinema_messages
from usher.cli import main

MORROW = Span("date", 0, 13)


@pytest.fixture(scope="module")
def base():
    return load(SHIPPED)


@pytest.fixture(scope="module")
def opening(base):
    (visit,) = played(base.policy, [Visit(0, cinemas(), base.understander, False, keeps_states=True)])
    return visit.states[0]


@pytest.fixture(autouse=True)
def short_rehearsal(monkeypatch):
    monkeypatch.setattr(cinema_messages, "REHEARSED", 200)


def labelled(state, *parts, **named):
    return Lesson("cinema", "tags", state, message=Tagged(*parts, **named))


def hand_off(base, state, text, keeps_message=True):
    dialogue = as_it_was(base, state).open(state)
    heard = dialogue.hear(text)
    return Lesson("cinema", "composed", dialogue.dump(), HAND_OFF, 5, heard if keeps_message else None)


def test_a_hand_off_is_learnt_for_its_words_and_not_for_all_that_is_unclear(base, opening, tmp_path):
    call = "bring out the big cheese"
    assert "handoff" not in respond(base, opening, call).tokens
    assert trained([hand_off(base, opening, call)], SHIPPED, tmp_path, 0).outcomes[1].taken
    taught = load(tmp_path)
    assert "handoff" in respond(taught, opening, f"Hi, {call}").tokens
    for other in ("is it going to snow", "could you order me a pizza", "what's on tonight"):
        assert not respond(taught, opening, other).differs_from(respond(base, opening, other))


def test_a_hand_off_with_no_message_to_pin_it_on_is_refused(base, opening, tmp_path):
    lesson = hand_off(base, opening, "what is the weather like", keeps_message=False)
    with pytest.raises(LessonError, match="every unclear message"):
        trained([lesson], SHIPPED, tmp_path, 0)


def test_unreadable_words_take_only_with_their_meaning(base, opening, tmp_path):
    bare = labelled(opening, "on the morrow", (MORROW,))
    glossed = labelled(opening, "on the morrow", (MORROW,), glosses=(Gloss(MORROW, "tomorrow"),))
    assert [each.dump()["format_version"] for each in (bare, glossed)] == [1, 2]
    assert Lesson.load(glossed.dump()) == glossed
    outcomes = trained([bare, glossed], SHIPPED, tmp_path, 0).outcomes
    assert not outcomes[1].taken and "say what they mean" in outcomes[1].note
    assert outcomes[2].taken
    wishes = respond(load(tmp_path), opening, "3 seats On the Morrow").wishes
    assert wishes == respond(base, opening, "3 seats tomorrow").wishes and "date" in wishes


def test_a_damaged_glossary_is_named(tmp_path):
    (tmp_path / "glossary.json").write_text('{"format_version": 1, "entries": {"morrow": "tomorrow"}}')
    with pytest.raises(ModelError, match=r"glossary\.json needs"):
        Glossary.load(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "figure"),
    [
        (["lesson", "--messages=4"], "hands off, guarded"),
        (["suggestions", "--logged=25", "--customers=2"], "suggestions that were right"),
    ],
)
def test_a_trial_runs_as_one_command(arguments, figure):
    result = CliRunner().invoke(main, ["evaluate", *arguments, "--seeds=1", "--json"], catch_exceptions=False)
    assert json.loads(result.stdout)[figure]["value"] > 0.5
