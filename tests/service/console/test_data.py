import csv
import io
import json
import re
import time
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select, update

from service.console import erasure, exports, imports
from service.console.differences import applied
from service.console.masking import mask_json
from service.console.records import StateRecord
from service.store import primers
from service.store.records import Snapshot
from service.store.schema import conversations, metadata
from tests.service.console.staff import at
from tests.support.waiting import wait_until

EXPORT = "/console/data/conversations"


def upload(staff, content, **fields):
    return staff.send("/console/data/import", file=(io.BytesIO(content), "logs.jsonl"), **fields)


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
    assert upload(ada, exported).text.endswith("Left out 2 that had been erased here.") and not ada.listed()
    resaved = exported.decode().replace("\n", "\r\n\r\n").encode("utf-16")
    assert "Imported 2" in upload(ada, resaved, restore="on").text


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


def test_a_faulty_line_is_named_with_its_cause_and_the_rest_is_imported(office, monkeypatch):
    monkeypatch.setattr(imports, "MAX_LINE_LENGTH", 2**20)
    ada, chat = office.staff(), office.customer("hello")
    good = ada.http.get(EXPORT).text
    record = json.loads(good)
    message = {"seq": 1, "type": "user", "at": 1, "payload": {"id": "a", "text": "b"}}
    unfitting = {"differences": [[["page", "url"], "", None]], "replies": 0}
    faults = {
        "format version 3": json.dumps(record | {"format_version": 3}),
        "longer than 1 MB": "x" * 3 * 2**20,
        "not Unicode": good.strip().replace("hello", "h\udce9llo"),
        "earlier parts": json.dumps(record | {"format_version": 2, "part": 1}),
        "not an exported conversation": "[1]",
        "one whole JSON object": good[:50],
        "rating: ": json.dumps(record | {"rating": 9}),
        "NaN": json.dumps(record | {"created_at": float("nan")}),
        "user event, text": json.dumps(record | {"events": [message | {"payload": {"id": "a"}}]}),
        "seq must rise": json.dumps(record | {"events": [message, message]}),
        "do not fit": json.dumps(record | {"events": [message | {"before": unfitting}]}),
        "not a lesson": json.dumps(record | {"events": [message | {"lesson": {"kind": "picked"}}]}),
    }
    for number, (cause, line) in enumerate(faults.items()):
        lines = f"{good}{line}\n{json.dumps(record | {'id': str(number)})}"
        answer = upload(ada, lines.encode(errors="surrogateescape"))
        assert answer.status_code == 422 and cause in answer.text
        assert answer.text.startswith(
            "Imported 1 conversations; 1 were already here. Left out 1 faulty lines. Line 2: "
        )
    assert "not Unicode" in upload(ada, b"\x1f\x8b\x08\xff").text
    assert "no conversations" in upload(ada, b"\n").text
    assert {chat.id, *map(str, range(len(faults)))} == set(ada.listed())


def test_a_long_chat_goes_out_in_parts_and_comes_back_whole(office, open_office, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "PART_LENGTH", 1000)
    monkeypatch.setattr(imports, "MAX_LINE_LENGTH", 3000)
    ada, _ = office.staff(), office.customer(*(f"Heat {n} 415-555-0199" for n in range(12)))
    exported = ada.http.get(EXPORT).data
    parts = exported.splitlines(keepends=True)
    assert len(parts) > 5 and b'"differences"' in parts[-2] and b"555-0199" not in exported
    bob = open_office(data_dir=tmp_path / "elsewhere").staff("bob")
    for damaged in (parts[:-1], parts[1:], parts[:2] + parts[3:], [*parts[:2], b"{\n", *parts[3:]]):
        assert "missing" in upload(bob, b"".join(damaged)).text and not bob.listed()
    assert upload(bob, exported).text == "Imported 1 conversations; 0 were already here."
    monkeypatch.setattr(exports, "PART_LENGTH", 10**6)
    assert bob.http.get(EXPORT).data == ada.http.get(EXPORT).data


VALUES = st.recursive(
    st.sampled_from([None, 0, False, 1, 1.0, "", "a", "jo@example.org", "4155550199"]),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["a", "id", "text", "4155550199"]), inner)
    ),
    max_leaves=8,
)


@settings(deadline=None, max_examples=200)
@given(VALUES, VALUES)
def test_masked_differences_lead_to_the_masked_state(old, new):
    old, new = {"text": old, "page": {"id": old}}, {"text": new, "page": {"id": new}}
    written = json.dumps(exports._state(Snapshot(new), old, []))
    rebuilt = applied(mask_json(old, []), StateRecord.model_validate_json(written).differences)
    assert json.dumps(rebuilt) == json.dumps(mask_json(new, []))


def test_erased_words_are_in_none_of_sqlites_files(office):
    def files_with(words):
        files = office.services.settings.data_dir.glob("usher.db*")
        return [file.name for file in files if words in file.read_bytes()]

    ada, chat = office.staff(), office.customer("my name is quillon")
    office.console.database.wipe_deleted()  # as when SQLite moves its WAL into the main file
    chat.say("yes, quillon")
    assert ada.listed(words="quillon") and len(files_with(b"quillon")) == 2
    with office.console.database.read() as connection:  # packed, so that no search for a word finds them
        query = "SELECT payload FROM events UNION SELECT before FROM events UNION SELECT snapshot FROM leases"
        packed = [record[-24:] for record in connection.exec_driver_sql(query).scalars() if record]
    assert len(packed) > 10 and all(map(files_with, packed))
    assert ada.send(f"{at(chat)}/erase").text == "Erased 1 conversation."
    assert files_with(b"quillon") == [] and not any(map(files_with, packed))


def test_erasure_leaves_nothing_in_any_table(any_office):
    ada, chat = busy_day(any_office)
    assert len(ada.listed()) == 2
    ada.do(f"{at(chat)}/erase")
    with any_office.console.database.read() as connection:
        for table in metadata.tables.values():
            if table is conversations or "conversation_id" in table.c:
                assert not connection.execute(select(table)).all(), table.name


def test_a_shared_primer_holds_nothing_of_the_chat_that_began_it(any_office, monkeypatch):
    monkeypatch.setattr(primers, "MOST_DIFFERENCE", 40)
    services, ada = any_office.services, any_office.staff()
    with monkeypatch.context() as held_up:  # so that the message is stored before the greeting is made
        held_up.setattr(services.runner, "_accepting", False)
        first = services.runner.create()[0].id
        services.runner.say(first, "1", "quillon wants Heat")
    services.runner.wake(first)
    wait_until(lambda: not services.store.log.turns(first))
    second = any_office.customer("hello")
    state = services.store.log.snapshot(second.id)
    ada.do(f"/console/conversations/{first}/erase")
    with any_office.console.database.read() as connection:
        (primer,) = connection.scalars(select(metadata.tables["primers"].c.text))
    assert not re.search(b"quillon|Heat", zlib.decompress(primer))
    assert ada.listed() == [second.id] and services.store.log.snapshot(second.id) == state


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
    assert "erased here" in upload(ada, branch).text
    upload(ada, branch, restore="on")
    assert erasure.sweep(office.services.store, 30) == 0
    with office.console.database.write() as connection:
        connection.execute(update(conversations).values(updated_at=time.time() - 40 * erasure.DAY))
    assert erasure.sweep(office.services.store, 30) == 1
