"""What a trainer teaches, and the JSON Lines file that carries it to the fine-tuner."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from policy.assistant import Choice, Json
from policy.language.tagged import Tagged
from policy.language.words import overlap

FORMAT_VERSION = 2  # a lesson whose message has no glosses is still written as version 1
RATINGS = range(1, 6)
LOWEST_GOOD_RATING = 4

# picked: one of the best replies. composed: a reply built from single acts. element: an action on the
# page. demonstration: a step of an operator or a wizard. tags: a message with corrected labels.
Kind = Literal["picked", "composed", "element", "demonstration", "tags"]


class LessonError(ValueError):
    """Lessons cannot be read or learnt from; the message says why."""


@dataclass(frozen=True, slots=True)
class Lesson:
    """A `tags` lesson needs a `message`. Every other kind needs a `state` and a `choice`."""

    assistant: str
    kind: Kind
    state: Json = field(default_factory=dict)  # `Dialogue.dump()` just before the decision
    choice: Choice | None = None
    rating: int | None = None
    message: Tagged | None = None  # as corrected; beside a choice, the last one as it was heard
    trainer: str = ""
    dialogue: str = ""

    def __post_init__(self) -> None:
        if self.rating is not None and self.rating not in RATINGS:
            raise LessonError(f"a rating is from 1 to 5, not {self.rating}")
        if self.kind == "tags" or self.message:
            _check_message(self.message)
        if self.kind != "tags" and not (
            self.state and self.choice and (self.choice.tokens or self.choice.action)
        ):
            raise LessonError(f"a {self.kind} lesson needs a state and a choice")

    @property
    def teaches_policy(self) -> bool:
        """A rating above 3 counts. So does a step that a person made up themselves and did not rate."""
        if self.kind == "tags":
            return False
        return self.kind != "picked" if self.rating is None else self.rating >= LOWEST_GOOD_RATING

    def dump(self) -> Json:
        has_glosses = bool(self.message and self.message.glosses)
        left_out = {"unsure"} if has_glosses else {"unsure", "glosses"}
        stored = _SHAPE.dump_python(self, mode="json", exclude={"message": left_out})
        return {"format_version": FORMAT_VERSION if has_glosses else 1, **stored}

    @staticmethod
    def load(stored: object) -> "Lesson":
        if not isinstance(stored, dict) or "format_version" not in stored:
            raise LessonError("this is not a lesson: it has no format_version")
        if (version := stored["format_version"]) not in (1, FORMAT_VERSION):
            raise LessonError(
                f"the lesson has format version {version!r}; this Usher reads up to {FORMAT_VERSION}"
            )
        try:
            return _SHAPE.validate_python(stored)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            cause = first["msg"].removeprefix("Value error, ")
            raise LessonError(f"{place}: {cause}" if place else cause) from error


@dataclass(frozen=True, slots=True)
class Outcome:
    """Whether training left the model doing what a lesson says. The note quotes none of its words."""

    taken: bool
    note: str = ""


_SHAPE = TypeAdapter(Lesson)


def _check_message(message: Tagged | None) -> None:
    if message is None:
        raise LessonError("a tags lesson needs a message")
    for span in message.spans:
        if not 0 <= span.start < span.end <= len(message.text):
            raise LessonError(f"the {span.slot} span {span.start}-{span.end} lies outside its message")
    done = 0
    for gloss in message.glosses:
        if gloss.span not in message.spans or gloss.span.start < done or not gloss.means.strip():
            raise LessonError("each gloss needs a meaning and a span of the message, from left to right")
        if any(span != gloss.span and overlap(span, gloss.span) for span in message.spans):
            raise LessonError(f"the glossed {gloss.span.slot} span overlaps another")
        done = gloss.span.end


def write_lessons(path: Path, lessons: Iterable[Lesson]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(lesson.dump()) + "\n" for lesson in lessons)


def read_lessons(path: Path) -> list[Lesson]:
    try:
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
    except OSError as error:
        raise LessonError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise LessonError(f"{path} is not Unicode text: save it as UTF-8") from error
    lessons = []
    # `str.splitlines` would also split at separators that JSON allows inside a string.
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), start=1):
        try:
            if line.strip():
                lessons.append(Lesson.load(json.loads(line)))
        except json.JSONDecodeError as error:
            raise LessonError(f"{path}, line {number}: not one JSON object a line ({error.msg})") from error
        except LessonError as error:
            raise LessonError(f"{path}, line {number}: {error}") from error
    return lessons
