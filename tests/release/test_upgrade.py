"""`usher up` on the data folder of a release that was cut off with conversations at every stage.

Its site and its worker also serve an assistant that was written for that release.
"""

import re
import socket
import sqlite3
import time
from contextlib import closing, suppress

import pytest
import requests

from service.console.accounts import Accounts
from tests.release import released_assistant
from tests.service.console.staff import PASSWORD, Staff
from tests.service.local import LocalService
from tests.support import listings
from tests.support.chat import Chat
from tests.support.instance import Instance
from tests.support.waiting import wait_until


def is_free(port):
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True


@pytest.fixture(scope="module")
def upgraded(unpack, facts):
    data = unpack("data")
    with closing(sqlite3.connect(data / "usher.db")) as database, database:  # the cut was just now
        database.execute("UPDATE turns SET at = ?", [time.time()])
        database.execute("UPDATE leases SET expires_at = 0")
    wait_until(lambda: is_free(facts["site_port"]), 300, "the port that the stored pages name")
    flags = ("--site-port", facts["site_port"], "--now", "2027-04-06T10:05", "--timezone", "UTC")
    with Instance(data.parent, *flags, USHER_RETENTION_DAYS=0) as up:
        yield up


@pytest.fixture
def resume(upgraded, facts):
    """A stored conversation's chat, and the order that it was about."""
    chats = []

    def resume(name):
        known = facts["conversations"][name]
        chats.append(Chat(upgraded.url, known["token"]).connect())
        assert chats[-1].id == known["id"]
        order = listings.ORDER | {"tickets": known["tickets"], "total": f"{11.5 * known['tickets']:.2f}"}
        return chats[-1], order

    yield resume
    for chat in chats:
        chat.close()


def codes(up, order):
    return [sold["code"] for sold in up.orders() if order.items() <= sold.items()]


def final_act(chat, name):
    """A turn that waited long has had its `idle` already, so this looks past it."""

    def found():
        with suppress(TimeoutError):
            chat.wait_for(1, type="never")
        return [act for event in chat.events for act in event.get("acts", ()) if act["act"] == name]

    return wait_until(found, 120, f"a {name}")[-1]


def test_a_finished_booking_keeps_its_log_and_its_order_page(upgraded, resume, facts):
    chat, order = resume("booked")
    code = final_act(chat, "booked")["order"]["code"]
    assert codes(upgraded, order) == [code]
    assert code in requests.get(facts["conversations"]["booked"]["url"], timeout=60).text
    assert code in chat.say("What is my confirmation code?").text
    frame = upgraded.url + chat.wait_for(type="page")["frame"]
    headers = {"Authorization": f"Bearer {chat.token}"}
    assert wait_until(lambda: requests.get(frame, headers=headers, timeout=60)).content[:2] == b"\xff\xd8"


def test_a_summary_can_still_be_confirmed(upgraded, resume):
    chat, order = resume("at_summary")
    assert codes(upgraded, order) == []
    code = chat.say("Confirm").act("booked")["order"]["code"]
    assert codes(upgraded, order) == [code]


def test_an_unfinished_turn_goes_on_to_a_booking(upgraded, resume):
    chat, order = resume("in_a_turn")
    assert order.items() <= final_act(chat, "confirm")["order"].items()
    code = chat.say("Confirm").act("booked")["order"]["code"]
    assert codes(upgraded, order) == [code]


@pytest.mark.parametrize("name", ["sent", "not_sent"])
def test_a_purchase_left_submitting_ends_as_one_order(upgraded, resume, name):
    chat, order = resume(name)
    code = final_act(chat, "booked")["order"]["code"]
    assert codes(upgraded, order) == [code]


def test_an_operator_signs_in_and_reads_the_conversations(upgraded, facts):
    http, console = requests.Session(), f"{upgraded.url}/console"
    csrf = re.search(r'name="csrf" value="([^"]*)"', http.get(f"{console}/login").text)[1]
    http.post(f"{console}/login", {"csrf": csrf, "name": "ada", "password": facts["password"]})
    for known in facts["conversations"].values():
        assert (
            f"{known['tickets']} tickets for Jaws" in http.get(f"{console}/conversations/{known['id']}").text
        )


def test_an_assistant_with_only_the_released_methods_is_served(upgraded, tmp_path):
    addresses = {"redis_url": upgraded.redis_url, "site_url": upgraded.site_url}
    local = LocalService(released_assistant.load, data_dir=tmp_path, assistant="kiosk", **addresses)
    with closing(local), Chat(local.url) as chat:
        assert "Box Office" in chat.wait_for(type="bot")["text"]
        assert chat.say("Confirm").text == "Say tickets."
        assert chat.say("tickets").act("confirm")["order"] == released_assistant.ORDER
        code = chat.say("Confirm").act("booked")["order"]["code"]
        assert code in codes(upgraded, {"movie": "Jaws"})
        assert local.http.get("/readyz").status_code == 200

        Accounts(local.services.store.database).add("ada", PASSWORD)
        ada = Staff(local).sign_in("ada")
        for path in ("/console/", f"/console/conversations/{chat.id}", "/console/teach", "/console/models"):
            assert ada.text(path, "body")
        ada.do(f"/console/conversations/{chat.id}/hold")
        assert "Say tickets." in ada.text(f"/console/conversations/{chat.id}", "body")
