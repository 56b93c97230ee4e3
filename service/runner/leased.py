"""Advances one conversation while this instance holds its lease."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from policy.assistant import Choice, Dialogue, InvalidChoiceError, Reply, Step, Tools
from policy.checkout.account import signed_in
from policy.language.tagged import Tagged
from service import logs, metrics
from service.assistants import Assistants
from service.order_news import note_orders
from service.redaction import mask_emails, mask_values
from service.runner import entries
from service.runner.abilities import KeepsDetails, TakesWishes, open_dialogue
from service.runner.recovery import Recovery, next_need
from service.settings import Settings
from service.store import Store
from service.store.deltas import Link
from service.store.details import Details
from service.store.ledger import SqlLedger
from service.store.log import Edit
from service.store.records import Entry, Lease, PendingMessage, Scenes, Snapshot
from worker.client import BrowserPool, RemoteBrowser
from worker.page import Browser, Page, page_to_json


@dataclass(frozen=True)
class Resources:
    """What advancing any conversation needs."""

    settings: Settings
    store: Store
    assistants: Assistants
    browsers: BrowserPool
    anyone_there: Callable[[], bool]


class InterruptedStepError(Exception):
    """The conversation changed hands during a step, which was therefore dropped."""


class LeasedConversation:
    """Each method stores the new state and its events in one transaction, or else changes nothing."""

    def __init__(self, resources: Resources, lease: Lease) -> None:
        self._resources, self._lease, self._log = resources, lease, resources.store.log
        self.id = lease.conversation_id
        self.conversation, self._state, self._details = self._log.standing(self.id)
        self.snapshot = _snapshot_of(self._state)
        self._last_seq = self.conversation.last_seq
        self._turns: list[PendingMessage] | None = None  # None once someone else may have changed them
        self._has_just_edited = False
        self._dialogue: Dialogue | None = None
        self._tab: RemoteBrowser | None = None
        self.before_browsing: Callable[[], None] = lambda: None

    @property
    def greeted(self) -> bool:
        return self._state is not None

    @property
    def bot_is_due(self) -> bool:
        return self.conversation.bot_may_act and self.snapshot.owes_reply

    @property
    def recovery(self) -> Recovery:
        return Recovery(self.ledger(), self.snapshot, self.conversation.bot_may_act)

    def refresh(self) -> None:
        self.conversation, self._turns = self._log.get(self.id), None

    def turns(self) -> list[PendingMessage]:
        """Straight after a transaction that found nobody else's events, they need not be read again."""
        if self._turns is None or not self._has_just_edited:
            self._turns = self._log.turns(self.id)
        self._has_just_edited = False
        return self._turns

    def ledger(self, operator: str = "") -> SqlLedger:
        database = self._resources.store.database
        return SqlLedger(database, self._log, self._lease, self.snapshot.heard_seq, operator)

    @contextmanager
    def edit(self, primer: str | None = None) -> Iterator[Edit]:
        """A transaction that stands only if the lease still does."""
        with self._log.edit(self.id) as edit:
            self.conversation = edit.conversation
            yield edit
            edit.save(self._lease, self._state, primer)
        if self._turns is not None and edit.conversation.last_seq == self._last_seq:
            self._turns = [turn for turn in self._turns if turn.id not in edit.finished]
        else:
            self._turns = None
        self._last_seq, self._has_just_edited = edit.last_seq, True

    def greet(self, turn: PendingMessage) -> None:
        with self._advancing():
            self._dialogue, greeting = self._resources.assistants.get(self.conversation.model).start()
            self.snapshot = replace(self.snapshot, dialogue=self._dialogue.dump(), replies=1)
            primer, self._state = self._log.primers.prime(self.snapshot.text())
            with self.edit(primer) as edit:
                self._describe(edit)
                edit.set(replies_seen=1)
                self._say(edit, greeting, None if turn.text else turn)

    def hear(self, turn: PendingMessage, message: str | Tagged, replacing: Snapshot | None = None) -> Tagged:
        """`replacing` is an earlier state to go back to first."""
        with self._advancing():
            if replacing:
                self._dialogue = None
                self._amend(replacing)
            dialogue = self._open()
            if isinstance(message, str) and not isinstance(dialogue, KeepsDetails):
                # Or parts of an address would be taken for names, and outlast the masking of exports.
                message = mask_emails(message)
            labels = dialogue.hear(message, turn.replies_seen)
            before = self._move_on(heard_seq=turn.seq, owes_reply=True)
            with self.edit() as edit:
                self._describe(edit)
                if isinstance(dialogue, KeepsDetails):
                    labels = entries.without_values(labels, self._details.every_value)
                    if labels.text != turn.text:
                        edit.mask_message(turn, labels.text)
                        self._keep(edit, self._details.with_message(turn.seq, turn.text))
                edit.append(entries.heard(turn.message_id, labels, dialogue.wishes(), before))
                if replacing:
                    edit.set(replies_seen=replacing.replies)
        return labels

    def step(
        self,
        turn: PendingMessage | None,
        operator: str = "",
        choice: Choice | None = None,
        aside: bool = False,
    ) -> Step:
        """One step of the bot's turn, or one by the operator who holds the conversation.

        An `aside` is nobody's choice, and calls for no reply.
        """
        reply_to, by = turn.message_id if turn else None, operator if choice and not aside else ""
        with self._advancing():
            if turn and self._operator_has_answered():
                self._open().mark_answered()
                self._amend(self._captured())
            dialogue, tab = self._open(), self._open_tab()
            if tab:
                tab.secrets.update(self._details.every_value)
            practice = self.conversation.source != "customer"
            step = dialogue.step(
                Tools(self._signed_in(tab), self.ledger(operator), practice) if tab else None, choice
            )
            spoke = step.reply is not None
            owes = self.snapshot.owes_reply if aside else not spoke
            before = self._move_on(replies=self.snapshot.replies + spoke, owes_reply=owes)
            reply = step.reply and self._with_staff_news(step.reply, operator)
            # A refused or a practice purchase does not reach the browser, and has no picture of its own.
            stayed = tab and step.page and (step.refusal or not tab.scene)
            already_shown = stayed and step.page and step.page.snapshot == self._log.last_page(self.id)
            with self.edit() as edit:
                # What was done on the page cannot be taken back, so it is kept whoever holds the chat.
                if edit.conversation.holder != operator and step.page is None:
                    raise InterruptedStepError
                self._describe(edit)
                edit.append(entries.decision(step, by, reply_to, dialogue, before))
                if tab and step.page and not already_shown:
                    self._show(edit, tab, step.page, step.did)
                if step.bought:
                    edit.set(booked=True)
                if step.needs_help:
                    self._call_for_help(edit, step.needs_help)
                if reply:
                    edit.set(replies_seen=self.snapshot.replies, operator_spoke_last=False)
                    self._say(edit, reply, turn)
        if reply and tab and tab.scene and not operator and self.conversation.stage == "booked":
            tab.release()
        _count(step)
        return step

    def set_wish(self, operator: str, slot: str, text: str) -> None:
        with self._advancing():
            if not isinstance(dialogue := self._open(), TakesWishes):
                raise InvalidChoiceError("This assistant's wishes cannot be edited.")
            dialogue.set_wish(slot, text)
            self._amend(self._captured())
            with self.edit() as edit:
                if edit.conversation.holder != operator:
                    raise InterruptedStepError
                self._describe(edit)
                edit.append(Entry("wish", {"by": operator, "slot": slot, "text": text}))

    def apologise(self, turn: PendingMessage) -> None:
        """End a turn that cannot be finished."""
        apology, reason = self.recovery.apology()
        reply = self._with_staff_news(apology, "")
        with self.edit() as edit:
            self._call_for_help(edit, reason)
            self._say(edit, reply, turn)
        metrics.FAILED_TURNS.inc()

    def _operator_has_answered(self) -> bool:
        """Whether one wrote after the last message."""
        if not self.conversation.operator_spoke_last or self.recovery.must_go_on():
            return False
        return any(event.type == "operator" for event in self._log.events(self.id, self.snapshot.heard_seq))

    def _call_for_help(self, edit: Edit, reason: str) -> None:
        edit.set(needs_help=next_need(edit.conversation.needs_help, reason))
        metrics.HELP_CALLS.labels(reason).inc()

    @contextmanager
    def _advancing(self) -> Iterator[None]:
        """After any failure, the next call starts again from what is stored."""
        state, details = self._state, self._details
        try:
            yield
        except BaseException:
            self._state, self._details, self._dialogue, self._tab = state, details, None, None
            self.snapshot = _snapshot_of(state)
            raise

    def _open(self) -> Dialogue:
        if self._dialogue is None:
            assistant = self._resources.assistants.get(self.conversation.model)
            logs.hide(self._details.every_value)
            self._dialogue = open_dialogue(assistant, self.snapshot.dialogue, self._details.current)
        return self._dialogue

    def _signed_in(self, tab: RemoteBrowser) -> Browser:
        surveyor = self._resources.assistants.surveyor
        if account := surveyor.account:
            tab.secrets.add(account.user)
        return signed_in(tab, surveyor.profile.profile.checkout, account)

    def _open_tab(self) -> RemoteBrowser | None:
        if self._tab is None and self._resources.assistants.get(self.conversation.model).uses_browser:
            rules = self._resources.assistants.surveyor.profile.profile.rules
            self._tab = self._resources.browsers.browser(
                self.id, self._lease.epoch, self.snapshot.session, rules
            )
            self._tab.before_step = self.before_browsing
        return self._tab

    def _captured(self) -> Snapshot:
        session = self._tab.session if self._tab else self.snapshot.session
        return replace(self.snapshot, dialogue=self._open().dump(), session=session)

    def _move_on(self, **changes: Any) -> bytes:
        """Returns the state before, which must be stored with an event: the new one is a delta from it."""
        assert self._state
        before, self.snapshot = self._state, replace(self._captured(), **changes)
        self._state = before.followed_by(self.snapshot.text())
        return before.packed

    def _amend(self, snapshot: Snapshot) -> None:
        """Change the state, and keep nothing of what it was."""
        assert self._state
        self.snapshot, self._state = snapshot, self._state.replaced_by(snapshot.text())

    def _describe(self, edit: Edit) -> None:
        dialogue = self._open()
        if isinstance(dialogue, KeepsDetails):
            self._keep(edit, self._details.with_values(edit.last_seq + 1, dialogue.details()))
        edit.set(stage=dialogue.stage(), wishes=dict(dialogue.wishes()))
        if goal := edit.conversation.goal:
            edit.set(achieved=dialogue.achieved(goal))

    def _keep(self, edit: Edit, details: Details) -> None:
        if details != self._details:
            details.write(edit.connection, self.id)
            self._details = details
            logs.hide(details.every_value)

    def _say(self, edit: Edit, reply: Reply, ending: PendingMessage | None) -> None:
        acts = tuple(entries.public_act(act, self._resources.settings) for act in reply.acts)
        said = entries.bot(replace(reply, acts=acts))
        if ending:
            edit.finish(ending, said)
        else:
            edit.append(said)
        if self._resources.settings.watch_orders:
            note_orders(edit, reply.acts)
        if any(act["act"] == "booked" for act in acts):
            edit.set(booked=True)
            metrics.BOOKINGS.inc(self.conversation.source == "customer")

    def _show(self, edit: Edit, tab: RemoteBrowser, page: Page, action: str) -> None:
        page = replace(page, url=mask_values(page.url, self._details.every_value))  # as after a GET form
        frame = f"/conversations/{self.id}/frames/{edit.last_seq + 1}"
        seq = edit.append(entries.page(page, action, frame, bool(tab.used_scene), self._resources.settings))
        edit.add_scenes(seq, Scenes(page_to_json(page), tab.scene, tab.used_scene))

    def _with_staff_news(self, reply: Reply, operator: str) -> Reply:
        calls = any(act["act"] == "handoff" and act.get("reason") != "message" for act in reply.acts)
        if operator or not calls or self._resources.anyone_there():
            return reply
        return replace(reply, text=f"{reply.text} {entries.nobody_there(self._resources.settings.contact)}")


def _snapshot_of(state: Link | None) -> Snapshot:
    return Snapshot.from_text(state.text) if state else Snapshot({})


def _count(step: Step) -> None:
    metrics.STEPS.labels("reply" if step.reply else "action").inc()
    metrics.OVERRIDES.inc(step.overridden)
    metrics.GUARD_REFUSALS.inc(bool(step.refusal))
