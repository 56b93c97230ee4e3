"""Lessons that the logs suggest, and operators' verdicts on them.

A suggestion is stored only as the messages that back it, so erasing a conversation takes its words along.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from sqlalchemy import delete, select, update

from policy.language.names import fold
from policy.teaching.lessons import Lesson
from policy.teaching.suggesting.logs import Evidence, Suggestion
from service.console.erasure import insert_unless_erased
from service.console.errors import ConsoleError
from service.console.labels import TAGGED
from service.console.tables import suggestions
from service.store import Store

Verdict = Literal["", "accepted", "rejected"]
ASSISTANT = "cinema"  # the only one whose logs can be read in this way


@dataclass(frozen=True, slots=True)
class Stored:
    id: str
    suggestion: Suggestion
    said: dict[Evidence, str]  # each whole message
    verdict: Verdict
    decided_by: str


class Suggestions:
    def __init__(self, store: Store) -> None:
        self._store, self._database = store, store.database

    def all(self) -> list[Stored]:
        """Those that would have helped the most customers come first."""
        groups: dict[str, list[Any]] = defaultdict(list)
        with self._database.read() as connection:
            for row in connection.execute(select(suggestions).order_by(*suggestions.primary_key)):
                groups[row.id].append(row)
        stored = [_stored(rows) for rows in groups.values()]
        return sorted(stored, key=lambda each: (-each.suggestion.customers, min(each.suggestion.wordings)))

    def renew(self, found: Sequence[Suggestion], said: dict[tuple[str, int], str]) -> int:
        """These replace those that are still open, but for wordings that have a verdict. Returns how many."""
        decided = {
            (each.suggestion.kind, each.suggestion.means, fold(wording))
            for each in self.all()
            if each.verdict
            for wording in each.suggestion.wordings
        }
        rows = [
            {"id": key, "conversation_id": conversation, "seq": seq, "kind": each.kind, "means": each.means}
            | {"lesson": asdict(lesson), "said": said[conversation, seq]}
            for key, each in ((uuid.uuid4().hex, each) for each in found)
            for conversation, seq, lesson in each.evidence
            if (each.kind, each.means, fold(lesson.text)) not in decided
        ]
        with self._database.write() as connection:
            connection.execute(delete(suggestions).filter_by(verdict=""))
            return len({row["id"] for row in insert_unless_erased(connection, suggestions, rows)})

    def decide(self, key: str, verdict: Verdict, by: str) -> None:
        """With no verdict, it is open again."""
        undecided = suggestions.c.verdict == ""
        change = update(suggestions).where(suggestions.c.id == key, undecided if verdict else ~undecided)
        with self._database.write() as connection:
            if not connection.execute(change.values(verdict=verdict, decided_by=by)).rowcount:
                raise ConsoleError("That suggestion has changed since this page was shown.")

    def accepted(self) -> list[tuple[Evidence, str]]:
        """One message for each wording, with who accepted it."""
        stored = (each for each in self.all() if each.verdict == "accepted")
        return [(uses[0], each.decided_by) for each in stored for uses in each.suggestion.wordings.values()]

    def lessons(self) -> Iterator[tuple[int, Lesson]]:
        """Each with the number of the event that it is about."""
        for (conversation, seq, message), by in self.accepted():
            if before := self._store.log.snapshot(conversation, before=seq):
                lesson = Lesson(ASSISTANT, "tags", before.dialogue, message=message)
                yield seq, replace(lesson, trainer=by, dialogue=conversation)


def _stored(rows: Sequence[Any]) -> Stored:
    said = {
        Evidence(row.conversation_id, row.seq, TAGGED.validate_python(row.lesson)): row.said for row in rows
    }
    first = rows[0]
    return Stored(
        first.id, Suggestion(first.kind, first.means, tuple(said)), said, first.verdict, first.decided_by
    )
