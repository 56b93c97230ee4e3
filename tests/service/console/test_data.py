import csv
import io
import json
import time

import pytest
from sqlalchemy import select, update

from service.console import erasure
from service.store.schema import conversations, metadata
from tests.service.console.staff import at

EXPORT = "/console/data/conversations"


def upload(staff, content):
    return staff.send("/console/data/import", file=(io.BytesIO(content), "logs.jsonl"))


def busy_day(office):
    ada = office.staff()
    chat = office.customer("=cmd() Heat 🎬 jo@example.org 415-555-0199 4111 1111 1111 1111", "book", "yes")
    path = ada.do(f"{at(chat)}/branch", step=ada.step(at(chat)))
    ada.do(f"{path}/pick", choice='{"tokens": ["bye"]}', rating=4, step=ada.step(path))
    ada.do(f"{path}/say", text="write to jo@example.org")
    ada.pick(path, "bye", 5)
    return ada, chat


def test_an_export_is_masked_and_imports_unchanged(any_office, open_office, tmp_path):
    ada, chat = busy_day(any_office)
    exported = ada.http.get(EXPORT).data
    for address in (EXPORT, f"{EXPORT}?format=csv", "/console/data/lessons"):
        text = ada.http.get(address).text
        assert "*" * 14 in text
        assert not any(secret in text for secret in ("jo@", "555-0199", "4111 1111", chat.token))
    elsewhere = open_office(data_dir=tmp_path / "elsewhere")
    bob = elsewhere.staff("bob")
    assert upload(bob, exported).text == "Imported 2 conversations; 0 were already here."
    assert upload(bob, exported).text == "Imported 0 conversations; 2 were already here."
    assert bob.http.get(EXPORT).data == exported
    assert [lesson.rating for lesson in elsewhere.console.lessons] == [4, 5]
    assert bob.text("/console/evaluate") == ada.text("/console/evaluate")
    assert bob.text(at(chat), "mark") == "Heat movie"
    assert "cannot be taken over" in bob.refused(f"{at(chat)}/hold")
    assert bob.page(bob.do(f"{at(chat)}/branch", step=bob.step(at(chat)))).css(".candidate")
    ada.do(f"{at(chat)}/erase")
    assert "Imported 2" in upload(ada, exported.decode().replace("\n", "\r\n\r\n").encode("utf-16")).text


def test_a_branch_with_no_message_of_its_own_is_exported_with_its_lesson(office):
    ada, chat = office.staff(), office.customer("hello")
    ada.pick(ada.do(f"{at(chat)}/branch", step=ada.step(at(chat))), "bye", 5)
    records = [json.loads(line) for line in ada.http.get(f"{EXPORT}?source=teaching").text.splitlines()]
    assert [
        event["turn_rating"] for record in records for event in record["events"] if "lesson" in event
    ] == [5]
    assert "5.00" in ada.text("/console/evaluate")


def test_the_csv_has_a_row_a_conversation(office):
    ada, chat = office.staff(), office.customer("a;=1+1", "book")
    (row,) = csv.DictReader(io.StringIO(ada.http.get(f"{EXPORT}?format=csv").data.decode("utf-8-sig")))
    assert (row["id"], row["turns"], row["booked"], row["wishes"]) == (chat.id, "2", "0", "movie: Heat")
    assert "user: a;'=1+1" in row["transcript"]


def test_a_faulty_file_is_refused_whole_with_its_line_and_cause(office):
    ada, chat = office.staff(), office.customer("hello")
    good = ada.http.get(EXPORT).text
    ada.do(f"{at(chat)}/erase")
    record = json.loads(good)
    message = {"seq": 1, "type": "user", "at": 1, "payload": {"id": "a", "text": "b"}}
    faults = {
        "format version 2": json.dumps(record | {"format_version": 2}),
        "not an exported conversation": "[1]",
        "one whole JSON object": good[:50],
        "rating: ": json.dumps(record | {"rating": 9}),
        "NaN": json.dumps(record | {"created_at": float("nan")}),
        "user event, text": json.dumps(record | {"events": [message | {"payload": {"id": "a"}}]}),
        "seq must rise": json.dumps(record | {"events": [message, message]}),
        "not a lesson": json.dumps(record | {"events": [message | {"lesson": {"kind": "picked"}}]}),
    }
    for cause, line in faults.items():
        answer = upload(ada, (good + line).encode()).text
        assert answer.startswith("Line 2: ") and cause in answer
    assert "not Unicode" in upload(ada, b"\x1f\x8b\x08\xff").text
    assert "no conversations" in upload(ada, b"\n").text
    assert ada.listed() == []


def test_erasure_leaves_nothing_in_any_table(any_office):
    ada, chat = busy_day(any_office)
    assert len(ada.listed()) == 2
    ada.do(f"{at(chat)}/erase")
    with any_office.console.database.read() as connection:
        for table in metadata.tables.values():
            if table is conversations or "conversation_id" in table.c:
                assert not connection.execute(select(table)).all(), table.name


@pytest.mark.parametrize(("days", "erased"), [(30, 2), (60, 1), (0, 1)])
def test_retention_takes_old_and_empty_chats_but_not_trainers_own(office, days, erased):
    ada = office.staff()
    office.customer("old"), office.customer()
    ada.do(f"{ada.teach()}/say", text="mine")
    with office.console.database.write() as connection:
        connection.execute(update(conversations).values(updated_at=time.time() - 40 * erasure.DAY))
    office.customer("new"), office.customer()
    assert erasure.sweep(office.services.store, days) == erased


def test_retention_takes_a_branch_whose_origin_is_elsewhere(office):
    ada, chat = busy_day(office)
    branch = ada.http.get(f"{EXPORT}?source=teaching").data
    ada.do(f"{at(chat)}/erase")
    upload(ada, branch)
    assert erasure.sweep(office.services.store, 30) == 0
    with office.console.database.write() as connection:
        connection.execute(update(conversations).values(updated_at=time.time() - 40 * erasure.DAY))
    assert erasure.sweep(office.services.store, 30) == 1
