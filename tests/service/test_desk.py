"""Operators and trainers in the bot's place."""

import pytest

from policy.assistant import CONFIRM, Choice, GoalCard, InvalidChoiceError
from policy.language.tagged import Span, Tagged
from service.client import ChatClient
from service.runner import desk
from service.runner.desk import DeskError
from tests.service.local import acts, of_type


def test_the_bot_is_silent_while_held_and_goes_on_afterwards(service):
    chat = service.chat()
    assert service.desk.hold(chat.id, "ana") and not service.desk.hold(chat.id, "ben")
    assert chat.say("book") == []
    service.desk.say(chat.id, "ana", "One moment.")
    with pytest.raises(DeskError, match="ana holds"):
        service.desk.release(chat.id, "ben")
    service.desk.release(chat.id, "ana")
    assert chat.wait_for(lambda event: event.get("choices") == [CONFIRM, "Change"])["reply_to"] is None
    assert [event["kind"] for event in of_type(chat, "notice")] == ["joined", "left"]
    assert of_type(chat, "operator")[0]["text"] == "One moment."
    assert acts(chat.say("yes")) == ["booked"] and service.log.get(chat.id).helped


def test_a_turn_under_way_stops_at_once(start):
    service = start()
    chat = service.chat()
    service.assistant.gate.clear()
    message = chat.send("slow")
    assert service.assistant.paused.wait(30)
    service.desk.hold(chat.id, "ana")
    service.assistant.gate.set()
    assert chat.replies_to(message) == []


def test_the_bot_says_nothing_on_hand_back_when_nothing_is_owed(service):
    chat = service.chat()
    service.desk.hold(chat.id, "ana")
    service.desk.release(chat.id, "ana")
    chat.say("hello")
    assert len(of_type(chat, "bot")) == 2


@pytest.mark.parametrize(("answer", "outcome"), [("yes", "confirm"), (CONFIRM, "booked")])
def test_a_yes_to_an_operators_words_is_no_consent_but_the_button_is(service, answer, outcome):
    chat = service.chat()
    chat.say("book")
    service.desk.hold(chat.id, "ana")
    service.desk.say(chat.id, "ana", "Are you still there?")
    chat.say(answer)
    assert service.desk.perform(chat.id, "ana", None).choice.tokens == (outcome,)


@pytest.mark.parametrize(("writes", "outcome"), [(True, "confirm"), (False, "booked")])
def test_a_yes_that_an_operator_has_answered_buys_nothing_on_hand_back(service, writes, outcome):
    chat = service.chat()
    chat.say("book")
    service.desk.hold(chat.id, "ana")
    chat.say("yes")
    if writes:
        service.desk.say(chat.id, "ana", "Wait, I won't book it yet.")
    service.desk.release(chat.id, "ana")
    left = chat.wait_for(lambda event: event.get("kind") == "left")["seq"]
    assert acts([chat.wait_for(lambda event: event["type"] == "bot" and event["seq"] > left)]) == [outcome]


def test_a_call_for_help_ends_with_a_hand_back_but_not_with_a_lapse(service, monkeypatch):
    chat = service.chat()
    chat.say("human")
    service.desk.hold(chat.id, "ana")
    with monkeypatch.context() as patch:
        patch.setattr(desk, "HOLD_SECONDS", -1)
        service.desk.renew("ana")
    chat.wait_for(lambda event: event.get("kind") == "left")
    assert service.log.get(chat.id).needs_help == "asked"
    service.desk.hold(chat.id, "ana")
    service.desk.release(chat.id, "ana")
    assert not service.log.get(chat.id).needs_help


def test_an_unknown_outcome_outlasts_a_hand_back(service):
    chat = service.chat()
    service.desk.hold(chat.id, "ana")
    with service.log.edit(chat.id) as edit:
        edit.set(needs_help="unknown_outcome")
    service.desk.release(chat.id, "ana")
    assert service.log.get(chat.id).needs_help == "unknown_outcome"


def test_the_bot_never_hears_an_email_address(service):
    assert service.chat().say("I am jo@example.org")[0]["text"] == "You said I am **************"


def test_an_operator_cannot_speak_for_a_customer(service):
    chat = service.chat()
    service.desk.hold(chat.id, "ana")
    with pytest.raises(DeskError, match="teaching"):
        service.desk.hear(chat.id, "ana", "yes")


def test_a_hold_lapses_unless_it_is_renewed(service, monkeypatch):
    chat = service.chat()
    service.desk.hold(chat.id, "ana")
    service.desk.release_lapsed()
    assert service.log.get(chat.id).holder == "ana"
    monkeypatch.setattr(desk, "HOLD_SECONDS", -1)
    service.desk.renew("ana")
    chat.wait_for(lambda event: event.get("kind") == "left")
    assert chat.say("hello")


def test_a_wizard_passes_for_the_bot_which_itself_never_answers(service):
    conversation, token = service.services.runner.create("wizard", GoalCard(("See Heat.",)))
    chat = service.chat(token)
    assert chat.events[0]["lines"] == ["See Heat."] and chat.say("hello") == []
    service.desk.hold(conversation.id, "ana")
    service.desk.say(conversation.id, "ana", "Which film?")
    assert chat.wait_for(lambda event: event.get("text") == "Which film?")["type"] == "bot"
    assert not of_type(chat, "notice")


def test_a_lesson_is_heard_corrected_answered_and_forked(service):
    runner, log = service.services.runner, service.log
    lesson = runner.create("teaching", GoalCard(("See Heat.",)), holder="ana")[0].id
    service.desk.hear(lesson, "ana", "Heat")
    labels = Tagged("Heat", (Span("movie", 0, 4),))
    assert service.desk.rehear(lesson, "ana", labels) == labels
    assert service.desk.dialogue(lesson).dump()["heard"] == 1
    with pytest.raises(InvalidChoiceError):
        service.desk.perform(lesson, "ana", Choice(("shrug",)))
    service.desk.perform(lesson, "ana", Choice(("confirm",)))
    service.desk.hear(lesson, "ana", "yes")
    service.desk.perform(lesson, "ana", None)
    assert log.get(lesson).achieved and log.get(lesson).booked

    decision, policys_own = (event for event in log.events(lesson) if event.type == "decision")
    assert (decision.payload["by"], policys_own.payload["by"]) == ("ana", "")
    fork = runner.create("teaching", holder="ben", snapshot=log.snapshot(lesson, before=decision.seq))[0]
    assert service.desk.perform(fork.id, "ben", None).reply.text == "You said Heat"


def test_a_fork_does_not_inherit_consent_and_hears_its_own_first_message(service):
    chat = service.chat()
    chat.say("book")
    chat.say("yes")
    purchase = [event for event in service.log.events(chat.id) if event.type == "decision"][-1]
    snapshot = service.log.snapshot(chat.id, before=purchase.seq)
    lesson = service.services.runner.create("teaching", holder="ana", snapshot=snapshot)[0]
    assert service.desk.perform(lesson.id, "ana", None).choice.tokens == ("confirm",)
    with ChatClient(service.url, service.services.runner.create(snapshot=snapshot)[1]) as fork:
        assert fork.say("hello")[0]["text"] == "You said hello"


def test_a_wizards_chat_that_was_left_waiting_ends(service, monkeypatch):
    conversation, token = service.services.runner.create("wizard", GoalCard(("See Heat.",)))
    chat = service.chat(token)
    with service.log.edit(conversation.id) as edit:
        edit.set(needs_help="wizard")
    service.desk.end_deserted_wizard_chats()
    assert service.log.get(conversation.id).hides_goal
    monkeypatch.setattr(desk, "DESERTED_SECONDS", -1)
    service.desk.end_deserted_wizard_chats()
    chat.wait_for(lambda event: event.get("kind") == "ended")
    assert not service.log.get(conversation.id).needs_help
