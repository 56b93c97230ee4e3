"""Corrections, suggestions and replays, on the shipped cinema policy's conversations."""

import copy
import io
import json
import uuid
from dataclasses import asdict

import pytest
from sqlalchemy import func, select

from policy.cinema.weighing import FrozenNetwork
from policy.language.glossary import Entry, Glossary
from policy.language.understand import Understander
from policy.model.storage import SHIPPED
from service.console.imports import import_logs
from service.console.suggesting import look_through
from service.console.tables import findings, suggestions
from tests.service.console.staff import model_folder, run_jobs_here
from tests.service.console.test_commands import run
from tests.support.desk import SMALL, SMALL_HEADER, Desk, Visit

MORROW = "2 for Alien at The Majestic at 8pm on the morrow"
BOOKING = (MORROW, "tomorrow", "Confirm")
JOINED = ("notice", {"kind": "joined", "text": "A person has joined the chat."})
PAGE = "/console/suggestions"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    shipped = FrozenNetwork.load(SHIPPED), Understander.load(SHIPPED)
    desk = Desk(tmp_path_factory.mktemp("desk"), shipped, rows=SMALL, header=SMALL_HEADER)
    yield desk
    desk.cinema.close()


def log(office, desk, *steps):
    """Plays the messages, and imports them with the other events. Returns the conversation's page."""
    visit, events = Visit(desk.assistant, desk), []
    for step in steps:
        if not isinstance(step, str):
            events.append({"type": step[0], "payload": step[1]})
            continue
        before, key = {"dialogue": visit.dialogue.dump(), "replies": 0}, str(len(events))
        heard, answer = asdict(visit.dialogue.hear(step)), visit.finish_turn()
        events += [
            {"type": "user", "payload": {"id": key, "text": heard["text"]}},
            {"type": "heard", "payload": heard | {"message_id": key, "wishes": {}}, "before": before},
            {"type": "bot", "payload": {"text": answer.text, "acts": answer.acts, "reply_to": key}},
        ]
    record = {"format": "usher-conversation", "format_version": 1, "id": uuid.uuid4().hex, "channel": "chat"}
    record |= {"source": "customer", "assistant": "cinema", "model": "default", "stage": "", "wishes": {}}
    record |= {"created_at": 4e9, "updated_at": 4e9, "goal": None, "achieved": None, "rating": None}
    record |= {"booked": "Confirm" in steps, "helped": JOINED in steps}
    record["events"] = [event | {"seq": seq, "at": 4e9} for seq, event in enumerate(events, start=1)]
    file = io.BytesIO(json.dumps(record).encode())
    assert import_logs(office.console.database, office.console.digester, file).added == 1
    return f"/console/conversations/{record['id']}"


def claims(staff, part="#open"):
    return [" ".join(each.text().split()) for each in staff.page(PAGE).css(f"{part} [id^=claim]")]


def first_form(staff, part="#open"):
    return staff.page(PAGE).css_first(f"{part} form").attributes["action"]


def rows(office, table):
    with office.console.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_a_logged_message_is_corrected_in_intents_spans_and_meaning(office, desk, monkeypatch):
    monkeypatch.setattr(office.services.assistants, "get", lambda name=None: desk.assistant)
    ada, path = office.staff(), log(office, desk, "is the gaffer in on the morrow")
    assert "step=2&correct=1" in ada.page(path).css(".message.user a")[-1].attributes["href"]
    form = {"step": 2, "intent": ["human", ""], "words": "on the morrow", "slot": "date"}
    for change, cause in (
        ({}, "say what they mean"),
        ({"means": "whenever pigs fly"}, "cannot read the meaning"),
        ({"means": "tomorrow", "slot": ""}, "choose their slot"),
        ({"means": "tomorrow", "intent": "dance"}, "no intent named dance"),
        ({"slot": "", "intent": "agree", "step": 3}, "no message"),
    ):
        assert cause in ada.refused(f"{path}/correct", **form | change)
    assert list(office.console.lessons) == []
    for means in ("Friday", "tomorrow"):
        ada.do(f"{path}/correct", **form, means=means)
    (lesson,) = office.console.lessons
    assert (lesson.message.acts, lesson.message.glosses[0].means) == (("human",), "tomorrow")
    assert ada.page(path, step=1).css_first("[name=means]").attributes["value"] == "tomorrow"


def test_orders_and_take_overs_suggest_lessons_that_only_an_operator_makes(any_office, desk, monkeypatch):
    office, ada = any_office, any_office.staff()
    run_jobs_here(office, monkeypatch)
    first, second = (log(office, desk, *BOOKING) for _ in range(2))
    log(office, desk, "order a taxi to the <b>airport</b>", JOINED)
    log(office, desk, "book a taxi for Zebulon Quackenbush", JOINED)
    log(office, desk, MORROW)  # which settled nothing
    ada.do(f"{PAGE}/find")
    wording = "“the morrow” means tomorrow"
    assert claims(ada) == [
        f"{wording} 2 customers",
        "“order a taxi to the <b>airport</b>” asks for a person 1 customer",
    ]
    assert list(office.console.lessons) == []

    ada.do(accepted := first_form(ada), verdict="accepted")
    assert "has changed" in ada.refused(accepted, verdict="rejected")
    assert "accepted or rejected" in ada.refused(first_form(ada), verdict="maybe")
    ada.do(first_form(ada), verdict="rejected")
    ada.do(f"{PAGE}/find")
    assert claims(ada) == [] and len(claims(ada, "#decided")) == 2
    assert [(each.message.text, each.trainer) for each in office.console.lessons] == [("the morrow", "ada")]
    assert "accepted suggestions 1 1" in ada.text("/console/models", "#lessons")
    assert office.console.registry.live() == "default"

    ada.do(f"{first}/erase")
    assert [each.dialogue for each in office.console.lessons] == [second.rpartition("/")[2]]
    ada.do(accepted, verdict="")
    assert claims(ada) == [f"{wording} 1 customer"] and list(office.console.lessons) == []
    ada.do(f"{second}/erase")
    assert "morrow" not in ada.text(PAGE) and rows(office, suggestions) == 1


def test_a_wish_that_an_operator_set_explains_the_words_before_it(office, desk):
    log(office, desk, MORROW, JOINED, ("wish", {"by": "ada", "slot": "date", "text": "tomorrow"}))
    look_through(office.services.store, lambda *_: None)
    assert claims(office.staff()) == ["“the morrow” means tomorrow 1 customer"]


def test_a_conversation_that_is_erased_during_the_search_leaves_no_suggestion(office, desk):
    ada, paths = office.staff(), [log(office, desk, *BOOKING) for _ in range(2)]
    look_through(office.services.store, lambda *_: None)
    (stored,) = office.console.suggestions.all()
    ada.do(f"{paths[0]}/erase")
    said = {(each.conversation, each.seq): text for each, text in stored.said.items()}
    assert office.console.suggestions.renew([stored.suggestion], said) == rows(office, suggestions) == 1


def test_a_promotion_shows_what_would_change_until_that_is_erased(office, desk, monkeypatch, tmp_path):
    taught = copy.copy(desk.assistant)
    taught.understander = copy.copy(taught.understander)
    taught.understander.glossary = Glossary({"on the morrow": Entry("date", "tomorrow")})
    run_jobs_here(office, monkeypatch, lambda name, folder, _: taught if folder else desk.assistant)
    office.console.registry.add(model_folder(tmp_path / "new", "Noted:"), "", "ada")
    ada, path = office.staff(), log(office, desk, *BOOKING)
    shown = ada.text(page := ada.do("/console/models/replay", model="v1"), "#result")
    assert "1 of 3 steps would change" in shown and MORROW in shown and "date: " in shown
    assert MORROW in run(office, "models", "promote", "v1", stream="stderr")
    assert office.console.registry.live() == "v1"
    ada.do(f"{path}/erase")
    assert "morrow" not in ada.text(page) and rows(office, findings) == 0
