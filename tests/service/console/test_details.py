"""Personal details reach their own customer, and nothing else."""

import logging
import re
import zlib

from sqlalchemy import select

from policy.assistant import Reply
from policy.language.tagged import Tagged
from service.logs import JsonFormatter
from service.store.schema import metadata
from tests.service.console.staff import PlainAssistant, PlainDialogue, at
from tests.service.scripted import ORDER

SECRETS = ("quillon@", "ottoline@", "Marsh")
SUMMARY = Reply("For {name}, to {email}?", ({"act": "confirm", "order": ORDER | {"email": "{email}"}},))


class PrivateDialogue(PlainDialogue):
    def __init__(self, assistant, state, details):
        super().__init__(assistant, state)
        self.known = dict(details)

    def details(self):
        return self.known

    def hear(self, message, replies_seen=None):
        if isinstance(message, str) and (found := re.fullmatch(r"I am (.+), (\S+@\S+)", message)):
            self.known |= {"name": found[1], "email": found[2].lower()}
            message = Tagged("I am {name}, {email}")
        labels = super().hear(message, replies_seen)
        self.state["text"] = labels.text.partition(",")[0]  # like a policy, it keeps no stray words
        return labels

    def step(self, tools, choice=None):
        if self.state["text"] == "fail":
            raise ValueError(f"cannot type {self.known}")
        return self._say("confirm", SUMMARY) if self.known and not choice else super().step(tools, choice)


def everything_but_the_details(store):
    log = store.log

    def opened(row, name):
        if not isinstance(cell := row[name], bytes):
            return cell
        if name in ("before", "snapshot"):
            return log.snapshot(row["conversation_id"], row.get("seq")).text()
        return log.scenes(row["conversation_id"], row["seq"]) if name == "scenes" else zlib.decompress(cell)

    with store.database.read() as connection:
        tables = [table for name, table in metadata.tables.items() if name not in ("details", "write_checks")]
        rows = [row for table in tables for row in connection.execute(select(table)).mappings()]
    return str([opened(row, name) for row in rows for name in row])


def test_details_are_stored_apart_and_filled_in_for_their_customer_alone(any_office, monkeypatch, caplog):
    monkeypatch.setattr(
        PlainAssistant, "open", lambda self, state, known=(): PrivateDialogue(self, state, known)
    )
    caplog.handler.setFormatter(JsonFormatter())
    caplog.set_level(logging.INFO)
    ada, chat = any_office.staff(), any_office.customer()
    first = chat.say("I am Jo Marsh, Quillon@example.org")
    assert first.text == "For Jo Marsh, to quillon@example.org?"
    assert first.act("confirm")["order"]["email"] == "quillon@example.org"
    chat.say("I am Jo Marsh, ottoline@example.org"), chat.say("fail")
    assert chat.say("thanks, says jo marsh").text == "For Jo Marsh, to ottoline@example.org?"
    assert any_office.customer().say("{email}").text == "You said {email}"
    resumed = any_office.customer(token=chat.token)
    resumed.wait_for(seq=chat.events[-1]["seq"])
    assert resumed.events == chat.events

    ada.do(f"{at(chat)}/hold")
    ada.do(f"{at(chat)}/step", choice='{"tokens": ["bye"]}', step=ada.step(at(chat)))
    assert "I am {name}, {email}" in ada.text(at(chat)) and "cannot type" in caplog.text
    seen = {path: ada.http.get(path).text for path in (at(chat), "/console/data/conversations")}
    seen |= {"log": caplog.text, "store": everything_but_the_details(any_office.services.store)}
    for place, text in seen.items():
        assert not [secret for secret in SECRETS if secret.lower() in text.lower()], place
    ada.do(f"{at(chat)}/erase")
    assert not any_office.log.details(chat.id).every_value
