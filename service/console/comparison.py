"""Asks models what they would have done at logged decisions."""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, select

from policy.assistant import Assistant, Choice, Json
from policy.teaching.lessons import Lesson
from service.console.tables import lessons
from service.store import Store
from service.store.records import unpack
from service.store.schema import conversations, events

MAX_EPISODES = 5000
MAX_CASES = 300  # of each group
GROUPS = {
    "taught": "Steps of trainers, operators and wizards",
    "good": "The bot's steps in chats that went well",
    "other": "The bot's steps in other chats",
}
CHOICE = TypeAdapter(Choice)


@dataclass(frozen=True, slots=True)
class Case:
    group: str
    conversation_id: str
    seq: int
    state: Json
    choice: Choice


def logged_cases(store: Store, assistant: str) -> list[Case]:
    """The latest of each group. A chat went well if rated 4 or 5 or, unrated, if it met its end."""
    chat = conversations.c
    met = chat.achieved.is_(True) | (chat.achieved.is_(None) & chat.booked)
    good = (chat.rating.is_not(None) & (chat.rating >= 4)) | (chat.rating.is_(None) & met)
    return [
        *_taught(store, assistant),
        *_served(store, assistant, "good", good),
        *_served(store, assistant, "other", ~good),
    ]


def _taught(store: Store, assistant: str) -> Iterator[Case]:
    query = (
        select(lessons.c.conversation_id, lessons.c.seq, lessons.c.lesson)
        .join(conversations)
        .where(lessons.c.assistant == assistant, lessons.c.kept, lessons.c.kind != "tags")
        .order_by(conversations.c.updated_at.desc())
    )
    with store.database.read() as connection:
        for conversation_id, seq, packed in connection.execute(query.limit(MAX_CASES)):
            lesson = Lesson.load(unpack(packed))
            yield Case("taught", conversation_id, seq, lesson.state, lesson.choice or Choice())


def _served(store: Store, assistant: str, group: str, outcome: ColumnElement[bool]) -> Iterator[Case]:
    chat = conversations.c
    chats = (
        select(chat.id)
        .where(outcome, chat.assistant == assistant, chat.source.in_(("customer", "study")))
        .where(chat.messages > 0, ~chat.helped)
        .order_by(chat.updated_at.desc())
        .limit(MAX_CASES)
    )
    query = (
        select(events.c.conversation_id, events.c.seq, events.c.payload)
        .where(events.c.conversation_id.in_(chats), events.c.type == "decision", events.c.before.is_not(None))
        .order_by(events.c.at.desc())
    )
    with store.database.read() as connection:
        rows = connection.execute(query.limit(MAX_CASES)).all()
    for conversation_id, seq, decision in rows:
        if before := store.log.snapshot(conversation_id, before=seq):
            yield Case(
                group, conversation_id, seq, before.dialogue, CHOICE.validate_python(decision["choice"])
            )


def answer(assistant: Assistant, case: Case) -> tuple[bool, str]:
    """Whether the model's top choice is the logged one, and that choice in words."""
    dialogue = assistant.open(case.state)
    best = dialogue.replies(1) if dialogue.wants_to_speak() else dialogue.actions(1)
    return (best[0].choice == case.choice, best[0].text) if best else (False, "")
