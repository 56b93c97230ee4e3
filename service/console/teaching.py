"""Teaching dialogues, and the steps that people choose in any conversation, which become lessons."""

import random
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import insert, select, update

from policy.assistant import Choice, GoalCard, Step
from policy.language.tagged import Tagged
from policy.teaching.lessons import Kind, Lesson
from service.console import labels, transcript
from service.console.errors import ConsoleError
from service.console.labels import Correction
from service.console.lessons import Lessons
from service.console.masking import mask_contacts
from service.console.tables import teachings
from service.services import Services
from service.store.records import Conversation, Entry, Event, Snapshot
from service.store.schema import conversations

Mode = Literal["teach", "evaluate"]
MAX_STEPS_A_TURN = 60


@dataclass(frozen=True, slots=True)
class Teaching:
    trainer: str
    mode: Mode = "teach"
    templated: bool = False  # messages are chosen from templates, with true labels
    reviews_actions: bool = False  # the trainer chooses each action on the page too
    origin: str = ""
    origin_seq: int = 0
    finished: bool = False


class Classroom:
    def __init__(self, services: Services, lessons: Lessons) -> None:
        self._services, self._lessons = services, lessons
        self._log, self._database, self._desk = services.store.log, services.store.database, services.desk

    def get(self, conversation_id: str) -> Teaching | None:
        query = select(*(teachings.c[name] for name in Teaching.__slots__))
        with self._database.read() as connection:
            row = connection.execute(query.filter_by(conversation_id=conversation_id)).first()
        return Teaching(*row) if row else None

    def recent(self, trainer: str, count: int = 10) -> list[tuple[Conversation, Mode, bool]]:
        """Each with its mode and whether it is finished."""
        query = select(conversations, teachings.c.mode, teachings.c.finished).join(teachings)
        query = query.where(conversations.c.source == "teaching", teachings.c.trainer == trainer)
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(conversations.c.updated_at.desc()).limit(count))
            return [(Conversation.from_row(row), row.mode, row.finished) for row in rows]

    def start(self, teaching: Teaching, model: str) -> str:
        card = self._services.assistants.get(model).goal_card(random.Random())
        return self._open(teaching, model, card, None)

    def branch(self, origin: Conversation, seq: int, trainer: str, model: str) -> str:
        """A teaching dialogue that goes on from just before one step of a logged conversation."""
        before = self._log.snapshot(origin.id, before=seq)
        if before is None or origin.assistant != self._services.settings.assistant:
            raise ConsoleError("This step has no state that can be taught from here.")
        step = self._log.events(origin.id, after=seq - 1)[0]
        # Without the customer's cookies, nothing done here can touch their visit to the site.
        session = {"trail": before.session["trail"]} if "trail" in before.session else {}
        snapshot = replace(before, session=session, heard_seq=0, owes_reply=step.type == "decision")
        teaching = Teaching(trainer, reviews_actions=True, origin=origin.id, origin_seq=seq)
        conversation_id = self._open(teaching, model, origin.goal, snapshot)
        self._show_earlier_page(conversation_id, origin.id, seq)
        if step.type == "heard":
            self._desk.hear(conversation_id, trainer, step.payload["text"])
        return conversation_id

    def _open(self, teaching: Teaching, model: str, card: GoalCard | None, snapshot: Snapshot | None) -> str:
        conversation, _ = self._services.runner.create("teaching", card, model, teaching.trainer, snapshot)
        row = {name: getattr(teaching, name) for name in Teaching.__slots__}
        with self._database.write() as connection:
            connection.execute(insert(teachings), {"conversation_id": conversation.id, **row})
        return conversation.id

    def _show_earlier_page(self, conversation_id: str, source_id: str, before: int) -> None:
        """A dialogue that is put back in time can act only on the page that it had then."""
        pages = [
            event for event in self._log.events(source_id) if event.type == "page" and event.seq < before
        ]
        if pages and (scenes := self._log.scenes(source_id, pages[-1].seq)):
            with self._log.edit(conversation_id) as edit:
                edit.add_scenes(edit.append(Entry("page", pages[-1].payload)), scenes)

    def earlier_events(self, teaching: Teaching) -> list[Event]:
        """What was said in the logged conversation before this one branched off."""
        log = self._log.events(teaching.origin) if teaching.origin else []
        heard_later = {
            e.payload["message_id"] for e in log if e.type == "heard" and e.seq >= teaching.origin_seq
        }
        return [e for e in log if e.seq < teaching.origin_seq and e.payload.get("id", "") not in heard_later]

    def owes_reply(self, conversation_id: str) -> bool:
        snapshot = self._log.snapshot(conversation_id)
        return bool(snapshot and snapshot.owes_reply)

    def say(self, conversation_id: str, teaching: Teaching, message: str | Tagged) -> None:
        if self.owes_reply(conversation_id):
            raise ConsoleError("The last message has no reply yet.")
        self._desk.hear(conversation_id, teaching.trainer, message)
        self.advance(conversation_id, teaching)

    def advance(self, conversation_id: str, teaching: Teaching) -> None:
        """Let the policy take the steps that are not the trainer's to choose."""
        for _ in range(MAX_STEPS_A_TURN):
            if not self.owes_reply(conversation_id):
                return
            if teaching.mode == "teach" and (
                teaching.reviews_actions or self._desk.dialogue(conversation_id).wants_to_speak()
            ):
                return
            self._desk.perform(conversation_id, teaching.trainer, None)

    def choose(
        self, conversation_id: str, by: str, choice: Choice, kind: Kind, rating: int | None = None
    ) -> Step:
        """Perform a person's choice and keep it as a lesson, unless it came to nothing."""
        conversation = self._log.get(conversation_id)
        step = self._desk.perform(conversation_id, by, choice)
        if step.refusal:
            raise ConsoleError(f"The purchase guard refused: {step.refusal}")
        if (step.page and step.page.fault) or step.choice.action != choice.action:
            raise ConsoleError("That could not be done. The page is shown as it now stands.")
        logged = self._log.events(conversation_id, after=conversation.last_seq)
        seq = next(event.seq for event in logged if event.type == "decision" and event.payload["by"] == by)
        if before := self._log.snapshot(conversation_id, before=seq):
            # With the message, training can tell a misheard one from a wrong reply.
            heard = transcript.moment(self._log.events(conversation_id), seq).heard
            message = _masked(labels.as_heard(heard)) if heard else None
            lesson = Lesson(conversation.assistant, kind, before.dialogue, step.choice, rating, message)
            self._lessons.add(seq, replace(lesson, trainer=by, dialogue=conversation_id))
        return step

    def correct(self, conversation: Conversation, seq: int, correction: Correction, by: str) -> Tagged:
        """Keep as a lesson how the message of that `heard` event should have been heard."""
        log = self._log.events(conversation.id)
        heard = next((event for event in log if (event.seq, event.type) == (seq, "heard")), None)
        before = heard and self._log.snapshot(conversation.id, before=seq)
        if not (heard and before) or conversation.assistant != self._services.settings.assistant:
            raise ConsoleError("This step has no message that can be corrected here.")
        assistant = self._services.assistants.get()
        message = labels.corrected(labels.as_heard(heard), correction, assistant)
        labels.check_readable(message, assistant, before.dialogue)
        # Under the message's own number, so that a second correction replaces the first.
        seq = transcript.typed_at(log, heard)
        lesson = Lesson(conversation.assistant, "tags", before.dialogue, message=_masked(message))
        self._lessons.add(seq, replace(lesson, trainer=by, dialogue=conversation.id))
        return message

    def rehear(self, conversation: Conversation, teaching: Teaching, correction: Correction) -> None:
        """Correct the last message of a teaching dialogue, and start its turn again."""
        heard = transcript.moment(self._log.events(conversation.id)).heard
        if heard is None or not self.owes_reply(conversation.id):
            raise ConsoleError("Labels can be corrected only before the reply is chosen.")
        message = self.correct(conversation, heard.seq, correction, teaching.trainer)
        self._desk.rehear(conversation.id, teaching.trainer, message)
        self._show_earlier_page(conversation.id, conversation.id, heard.seq)
        self.advance(conversation.id, teaching)

    def finish(self, conversation_id: str) -> None:
        with self._log.edit(conversation_id) as edit:
            edit.connection.execute(
                update(teachings).filter_by(conversation_id=conversation_id).values(finished=True)
            )
            edit.set(holder="")


def _masked(message: Tagged) -> Tagged:
    return replace(message, text=mask_contacts(message.text))
