import json
from dataclasses import replace

import pytest

from policy.assistant import Choice
from policy.language.tagged import Span, Tagged
from policy.teaching.lessons import Lesson, LessonError, read_lessons, write_lessons
from worker.page import Action

PICKED = Lesson("cinema", "picked", {"version": 1}, Choice(("offer", "time")), 5, trainer="ana", dialogue="7")
CLICKED = Lesson("cinema", "demonstration", {"version": 1}, Choice(action=Action("click", "abc", 3)))
TAGS = Lesson("cinema", "tags", message=Tagged("Amélie\u2028please", (Span("movie", 0, 6),), ("book",)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_lessons_survive_the_file_however_an_editor_saves_it(tmp_path, encoding, newline):
    path = tmp_path / "lessons.jsonl"
    write_lessons(path, [PICKED, CLICKED, TAGS])
    path.write_bytes(path.read_text().replace("\\u2028", "\u2028").replace("\n", newline).encode(encoding))
    assert read_lessons(path) == [PICKED, CLICKED, TAGS]


def test_only_good_ratings_and_peoples_own_steps_teach_the_policy():
    assert [replace(PICKED, rating=rating).teaches_policy for rating in (None, 3, 4)] == [False, False, True]
    assert CLICKED.teaches_policy
    assert not replace(CLICKED, rating=2).teaches_policy
    assert not TAGS.teaches_policy


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not one JSON object a line"),
        ("[]", "no format_version"),
        (json.dumps(PICKED.dump() | {"format_version": 3}), "format version 3"),
        (json.dumps(PICKED.dump() | {"rating": 9}), "from 1 to 5"),
        (json.dumps(PICKED.dump() | {"kind": "guess"}), "kind"),
        (json.dumps(PICKED.dump() | {"choice": None}), "needs a state and a choice"),
        (json.dumps(TAGS.dump()).replace('"end": 6', '"end": 60'), "outside its message"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    path = tmp_path / "lessons.jsonl"
    path.write_text(json.dumps(PICKED.dump()) + "\n" + line)
    with pytest.raises(LessonError, match=f"line 2: .*{cause}"):
        read_lessons(path)
