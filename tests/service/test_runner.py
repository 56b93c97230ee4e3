"""Turns that meet trouble, and turns that move between instances."""

from pathlib import Path

import pytest

from service.runner import answering, runner
from tests.service.local import acts, of_type
from tests.support.waiting import wait_until
from worker.client import BrowsersBusyError
from worker.page import BrowserUnavailableError


def stall(service, chat, text, outage=None):
    """Send a message whose step waits at the gate, or keeps failing."""
    assistant = service.assistant
    assistant.outage = outage
    assistant.paused.clear()
    if outage is None:
        assistant.gate.clear()
    message = chat.send(text)
    assert assistant.paused.wait(30)
    return message


def test_a_turn_waits_out_an_outage_and_is_heard_once(start):
    service = start()
    chat = service.chat()
    message = stall(service, chat, "slow", BrowserUnavailableError("no worker"))
    service.assistant.outage = None
    assert [reply["text"] for reply in chat.replies_to(message)] == ["You said slow"]
    assert service.log.snapshot(chat.id).dialogue["heard"] == 1


def test_a_late_purchase_gets_its_idle_and_is_reported_afterwards(start, monkeypatch):
    service = start()
    chat = service.chat()
    chat.say("book")
    consent = stall(service, chat, "yes", BrowserUnavailableError("no site"))
    question = chat.send("hello?")
    monkeypatch.setattr(runner, "POSTPONE_SECONDS", 0)
    assert all("still on it" in chat.replies_to(message)[0]["text"] for message in (consent, question))
    service.assistant.outage = None
    chat.wait_for(lambda event: event.get("text") == "You said hello?")
    assert acts(of_type(chat, "bot")).count("booked") == 1
    assert [event["reply_to"] for event in of_type(chat, "idle")][1:] == [consent, question]


def test_late_work_gives_way_to_a_newer_message(start, monkeypatch):
    service = start()
    chat = service.chat()
    with monkeypatch.context() as patch:
        patch.setattr(runner, "POSTPONE_SECONDS", 0)
        chat.replies_to(stall(service, chat, "slow", BrowserUnavailableError("no site")))
    assert acts(chat.say("human")) == ["handoff"]


@pytest.mark.parametrize(
    ("text", "reason"), [("slow", "stuck"), ("yes", "unknown_outcome"), ("cancel", "unknown_outcome")]
)
def test_an_outage_that_never_ends_calls_for_help(start, monkeypatch, text, reason):
    monkeypatch.setattr(answering, "GIVE_UP_SECONDS", 0)
    service = start()
    chat = service.chat()
    chat.say("book")
    (reply,) = chat.replies_to(stall(service, chat, text, BrowserUnavailableError("no site")))
    assert ("can't tell whether" in reply["text"]) == (reason == "unknown_outcome")
    assert ("cancelled" in reply["text"]) == (text == "cancel")
    assert service.log.get(chat.id).needs_help == reason


def test_a_purchase_that_was_given_up_on_is_reported_before_the_next_message(start, monkeypatch):
    monkeypatch.setattr(answering, "GIVE_UP_SECONDS", 0)
    service = start()
    chat = service.chat()
    chat.say("book")
    chat.replies_to(stall(service, chat, "yes", BrowserUnavailableError("no site")))
    service.assistant.outage = None
    chat.say("book")
    assert acts(of_type(chat, "bot"))[-2:] == ["booked", "confirm"]


def test_a_fault_in_the_assistant_costs_one_turn(service):
    chat = service.chat()
    assert "something went wrong" in chat.say("crash")[0]["text"]
    assert acts(chat.say("book")) == ["confirm"]


def test_customers_queue_for_a_browser_and_are_told_once(start):
    service = start()
    chats, messages = [service.chat(), service.chat()], []
    for place, chat in enumerate(chats, 1):
        messages.append(stall(service, chat, "slow", BrowsersBusyError()))
        assert f"number {place}" in chat.wait_for(lambda event: event.get("kind") == "queued")["text"]
    assert service.chat().say("no browser needed")
    service.assistant.outage = None
    for chat, message in zip(chats, messages, strict=True):
        assert chat.replies_to(message) and len(of_type(chat, "notice")) == 1


def test_a_yes_typed_before_the_summary_arrived_is_no_consent(service):
    chat = service.chat()
    greeting = chat.events[0]["seq"]
    chat.say("book")
    chat.call("say", {"id": "early", "text": "yes", "seen": greeting})
    assert acts(chat.replies_to("early")) == ["confirm"]
    chat.call("say", {"id": "in time", "text": "yes", "seen": chat.events[-1]["seq"]})
    assert acts(chat.replies_to("in time")) == ["booked"]


def test_a_yes_stored_before_the_summary_is_no_consent(start):
    service = start()
    chat = service.chat()
    stall(service, chat, "slow")
    chat.send("book")
    early = chat.send("yes")
    service.assistant.gate.set()
    assert acts(chat.replies_to(early)) == ["confirm"]


def test_asking_for_a_person_when_none_is_there_gives_the_contact(start):
    service = start(contact="555-0142")
    chat = service.chat()
    assert chat.say("human")[0]["text"].endswith("You can reach us here: 555-0142")
    assert service.log.get(chat.id).needs_help == "asked"
    service.services.anyone_there = lambda: True
    assert "555-0142" not in chat.say("human")[0]["text"]


def test_another_instance_finishes_the_turn_of_one_that_hangs(start):
    first = start()
    chat = first.chat()
    message = stall(first, chat, "slow")
    first.services.stop(0)
    moved = start().chat(chat.token)
    assert len(moved.replies_to(message)) == 1
    first.assistant.gate.set()  # its late step must not be stored
    moved.say("next")
    assert [event["text"] for event in of_type(moved, "bot")[1:]] == ["You said slow", "You said next"]


@pytest.mark.parametrize("redis", ["redis_url", "dead_redis_url"])
def test_events_cross_instances_with_or_without_redis(start, request, redis):
    first, second = (start(redis_url=request.getfixturevalue(redis)) for _ in range(2))
    chat = first.chat()
    watcher = second.chat(chat.token)
    message = chat.send("hello")
    assert watcher.replies_to(message) == chat.replies_to(message)
    assert watcher.events == chat.events


def test_a_conversation_keeps_its_model_when_another_goes_live(start):
    class Source:
        name = "one"

        def live(self):
            return self.name

        def folder(self, name):
            return Path(name)

    service = start()
    source = service.services.assistants.source = Source()
    old = service.chat()
    for source.name in ("two", "three", "four", "five", "six"):
        assert service.chat().say("hi")[0]["text"] == f"{source.name} hi"
    assert old.say("hi")[0]["text"] == "one hi"


def test_a_model_that_cannot_load_is_named_by_readiness(start):
    def load(*_):
        raise RuntimeError("weights.json is missing")

    http = start(load=load).http
    assert wait_until(lambda: "weights.json is missing" in http.get("/readyz").json["problems"])
