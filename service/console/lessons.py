"""The lessons and ratings that trainers, operators and wizards have given."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select

from policy.assistant import Json
from policy.language.tagged import Tagged
from policy.teaching.lessons import Lesson
from service.console.suggestions import ASSISTANT, Suggestions
from service.console.tables import lessons, turn_ratings
from service.store import Store
from service.store.records import pack, unpack

KINDS = {
    "picked": "Picked replies",
    "composed": "Composed replies",
    "element": "Picked elements",
    "demonstration": "Operators' and wizards' steps",
    "tags": "Corrected labels",
    "suggested": "Wordings from accepted suggestions",
}


@dataclass(frozen=True, slots=True)
class Tally:
    given: int = 0
    kept: int = 0


def lesson_row(conversation_id: str, seq: int, lesson: Lesson) -> Json:
    return {
        "conversation_id": conversation_id,
        "seq": seq,
        "assistant": lesson.assistant,
        "kind": lesson.kind,
        "kept": lesson.teaches_policy or lesson.kind == "tags",
        "lesson": pack(lesson.dump()),
    }


class Lessons:
    def __init__(self, store: Store, assistant: str) -> None:
        self._store, self._assistant = store, assistant

    def add(self, seq: int, lesson: Lesson) -> None:
        """One about the same event is replaced."""
        with self._store.log.edit(lesson.dialogue) as edit:
            edit.connection.execute(delete(lessons).filter_by(conversation_id=lesson.dialogue, seq=seq))
            edit.connection.execute(insert(lessons), lesson_row(lesson.dialogue, seq, lesson))
            if lesson.rating is not None and lesson.choice and lesson.choice.tokens:
                _rate(edit.connection, lesson.dialogue, seq, lesson.rating)

    def rate(self, conversation_id: str, seq: int, rating: int) -> None:
        with self._store.log.edit(conversation_id) as edit:
            _rate(edit.connection, conversation_id, seq, rating)

    def ratings(self, conversation_id: str) -> dict[int, int]:
        query = select(turn_ratings.c.seq, turn_ratings.c.rating).filter_by(conversation_id=conversation_id)
        with self._store.database.read() as connection:
            return dict(connection.execute(query).all())

    def correction(self, conversation_id: str, seq: int) -> Tagged | None:
        query = select(lessons.c.lesson).filter_by(conversation_id=conversation_id, seq=seq, kind="tags")
        with self._store.database.read() as connection:
            packed = connection.scalar(query)
        return Lesson.load(unpack(packed)).message if packed else None

    def numbered(self) -> Iterator[tuple[int, Lesson]]:
        """Each with the number of its event. What a person wrote comes last, and so outranks a suggestion."""
        if self._assistant == ASSISTANT:
            yield from Suggestions(self._store).lessons()
        query = select(lessons.c.seq, lessons.c.lesson).filter_by(assistant=self._assistant)
        for row in self._store.database.scan(query.order_by(*lessons.primary_key)):
            yield row.seq, Lesson.load(unpack(row.lesson))

    def __iter__(self) -> Iterator[Lesson]:
        return (lesson for _, lesson in self.numbered())

    def tallies(self) -> dict[str, Tally]:
        groups = (lessons.c.kind, lessons.c.kept)
        query = select(*groups, func.count()).filter_by(assistant=self._assistant).group_by(*groups)
        with self._store.database.read() as connection:
            counts = {(kind, kept): count for kind, kept, count in connection.execute(query)}
        if self._assistant == ASSISTANT:
            counts["suggested", True] = len(Suggestions(self._store).accepted())
        return {
            kind: Tally(
                counts.get((kind, False), 0) + counts.get((kind, True), 0), counts.get((kind, True), 0)
            )
            for kind in KINDS
        }


def _rate(connection: Connection, conversation_id: str, seq: int, rating: int) -> None:
    turn = {"conversation_id": conversation_id, "seq": seq}
    connection.execute(delete(turn_ratings).filter_by(**turn))
    connection.execute(insert(turn_ratings), {**turn, "rating": rating})
