"""What an operator can do in a conversation."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from policy.assistant import Choice, Dialogue, Reply, Step
from policy.language.tagged import Tagged
from service.assistants import NotReadyError
from service.redaction import mask_cards
from service.runner import entries
from service.runner.abilities import open_dialogue
from service.runner.leased import InterruptedStepError, LeasedConversation, Resources
from service.runner.recovery import next_need
from service.runner.runner import Runner
from service.store.log import Edit
from service.store.records import Conversation, Entry, LeaseLostError, PendingMessage
from service.validation import RefusedError, checked_text
from worker.page import Action, BrowserUnavailableError

HOLD_SECONDS = 120.0
DESERTED_SECONDS = 15 * 60
WAIT_SECONDS = 20.0
POLL_SECONDS = 0.03


class DeskError(Exception):
    """It could not be done; the message tells the operator why."""


class Desk:
    def __init__(self, resources: Resources, runner: Runner) -> None:
        self._resources, self._runner, self._log = resources, runner, resources.store.log

    def hold(self, conversation_id: str, operator: str, replacing: str = "") -> bool:
        """Silence the bot. False if an operator holds the conversation who is not the one to replace."""
        with self._log.edit(conversation_id) as edit:
            conversation = edit.conversation
            if conversation.holder not in ("", operator, replacing):
                return False
            until = None if conversation.source == "teaching" else time.time() + HOLD_SECONDS
            edit.set(holder=operator, held_until=until)
            if conversation.bot_may_act:
                edit.set(helped=True)
                edit.append(entries.notice("joined"))
        return True

    def renew(self, operator: str) -> None:
        self._log.renew_holds(operator, time.time() + HOLD_SECONDS)

    def let_go(self, operator: str) -> None:
        """End their holds now, as if they had lapsed: a call for help stands again."""
        self._log.renew_holds(operator, time.time() - 1)
        self.release_lapsed()

    def release(self, conversation_id: str, operator: str) -> None:
        """Hand back. The bot speaks if a message or an action on the page still awaits its reply."""
        with self._log.edit(conversation_id) as edit:
            _check_holder(edit.conversation, operator)
            if edit.conversation.source != "wizard":
                edit.set(needs_help=next_need(edit.conversation.needs_help, ""))
            _hand_back(edit)
        self._runner.wake(conversation_id)

    def release_lapsed(self) -> None:
        for conversation_id in self._log.lapsed_holds():
            with self._log.edit(conversation_id) as edit:
                if (until := edit.conversation.held_until) and until < time.time():
                    _hand_back(edit)
            self._runner.wake(conversation_id)

    def end_wizard_chat(self, conversation_id: str) -> None:
        """For good, whoever holds it. Any other conversation is left as it is."""
        with self._log.edit(conversation_id) as edit:
            if edit.conversation.hides_goal:
                edit.set(needs_help="", holder="", held_until=None)
                edit.append(entries.notice("ended"))

    def end_deserted_wizard_chats(self) -> None:
        for conversation_id in self._log.awaiting_wizard_since(time.time() - DESERTED_SECONDS):
            self.end_wizard_chat(conversation_id)

    def say(self, conversation_id: str, operator: str, text: str) -> None:
        text = self._checked(text)
        with self._log.edit(conversation_id) as edit:
            _check_holder(edit.conversation, operator)
            edit.set(operator_spoke_last=True)
            if edit.conversation.source == "wizard":  # the participant must take the wizard for the bot
                edit.append(entries.bot(Reply(text)))
            else:
                edit.append(Entry("operator", {"name": operator, "text": text}))

    def perform(self, conversation_id: str, operator: str, choice: Choice | None) -> Step:
        """One step, through the purchase guard; with no choice, the policy's own."""
        with self._held(conversation_id, operator) as leased:
            step = leased.step(None, operator, choice)
            if step.bought and leased.conversation.source != "teaching":
                leased.step(None, operator)  # the ticket is owed now, whatever else is said
            return step

    def set_wish(self, conversation_id: str, operator: str, slot: str, text: str) -> None:
        """With no text, the wish is dropped."""
        text = text.strip() and self._checked(text)
        with self._held(conversation_id, operator) as leased:
            leased.set_wish(operator, slot, text)

    def open_site(self, conversation_id: str, operator: str) -> None:
        """Give a conversation that has no page yet one to act on."""
        with self._held(conversation_id, operator) as leased:
            leased.step(None, operator, Choice(action=Action("home")), aside=True)

    def hear(self, conversation_id: str, operator: str, message: str | Tagged) -> Tagged:
        """A trainer's message, in the customer's place."""
        text = self._checked(message if isinstance(message, str) else message.text)
        message_id = uuid.uuid4().hex
        with self._held(conversation_id, operator, teaching=True) as leased:
            with leased.edit() as edit:
                seq = edit.add_message(message_id, text)
                edit.append(Entry("idle", {"reply_to": message_id}))
            turn = PendingMessage(0, seq, time.time(), message_id, text, leased.snapshot.replies)
            return leased.hear(turn, text if isinstance(message, str) else _masked(message))

    def rehear(self, conversation_id: str, operator: str, labels: Tagged) -> Tagged:
        """Go back to just before the last message, and hear it with these labels."""
        with self._held(conversation_id, operator, teaching=True) as leased:
            heard = [event for event in self._log.events(conversation_id) if event.type == "heard"]
            if not (before := heard and self._log.snapshot(conversation_id, before=heard[-1].seq)):
                raise DeskError("There is no message to correct yet.")
            seq, message_id = leased.snapshot.heard_seq, heard[-1].payload["message_id"]
            turn = PendingMessage(0, seq, time.time(), message_id, labels.text, before.replies)
            return leased.hear(turn, _masked(labels), replacing=before)

    def dialogue(self, conversation_id: str) -> Dialogue:
        """A copy of the dialogue as it stands."""
        conversation = self._log.get(conversation_id)
        for _ in _patiently():
            if snapshot := self._log.snapshot(conversation_id):
                with _explained():
                    assistant = self._resources.assistants.get(conversation.model)
                    return open_dialogue(
                        assistant, snapshot.dialogue, self._log.details(conversation_id).current
                    )
        raise DeskError("This conversation has no state to go on from.")

    @contextmanager
    def _held(
        self, conversation_id: str, operator: str, teaching: bool = False
    ) -> Iterator[LeasedConversation]:
        """The lease, once the customer's messages have all been heard."""
        for _ in _patiently():
            conversation = self._log.get(conversation_id)
            _check_holder(conversation, operator)
            if teaching and conversation.source != "teaching":
                raise DeskError("Only in a teaching conversation can you speak for the customer.")
            if not self._log.turns(conversation_id):
                with _explained(), self._runner.leased(conversation_id) as leased:
                    if leased:
                        yield leased
                        return
        raise DeskError("The conversation is busy. Try again in a moment.")

    def _checked(self, text: str) -> str:
        try:
            return checked_text(text, self._resources.settings.max_message_length)
        except RefusedError as error:
            raise DeskError(str(error)) from error


def _check_holder(conversation: Conversation, operator: str) -> None:
    if conversation.holder != operator:
        holder = conversation.holder
        raise DeskError(
            f"{holder} holds this conversation." if holder else "Take the conversation over first."
        )


def _hand_back(edit: Edit) -> None:
    edit.set(holder="", held_until=None)
    if edit.conversation.source in ("customer", "study"):
        edit.enqueue(edit.append(entries.notice("left")))


def _masked(labels: Tagged) -> Tagged:
    return replace(labels, text=mask_cards(labels.text))


def _patiently() -> Iterator[None]:
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(POLL_SECONDS)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (BrowserUnavailableError, NotReadyError) as error:
        raise DeskError(f"That cannot be done right now: {error}") from error
    except (InterruptedStepError, LeaseLostError) as error:
        raise DeskError("The conversation has changed hands.") from error
