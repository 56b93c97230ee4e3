"""The `/chat` namespace and the routes that go with it."""

import json
from contextlib import suppress

import pytest
import socketio
import websocket

from service.client import ChatClient, ChatError
from tests.service.local import acts, of_type
from tests.support.waiting import wait_until


def raw_connect(service, auth, **options):
    """The socket, and the first Socket.IO packet that answers."""
    address = service.url.replace("http", "ws") + "/socket.io/?EIO=4&transport=websocket"
    socket = websocket.create_connection(address, 30, **options)
    socket.recv()
    socket.send("40/chat," + json.dumps(auth))
    return socket, socket.recv()


def test_a_turn_is_user_then_bot_then_idle(service):
    chat = service.chat()
    assert chat.events[0]["reply_to"] is None and acts(chat.events) == ["greet"]
    message = chat.send("hello <b>")
    assert [reply["text"] for reply in chat.replies_to(message)] == ["You said hello <b>"]
    assert [event["type"] for event in chat.events] == ["bot", "user", "bot", "idle"]
    stored = [event.type for event in service.log.events(chat.id)]
    assert stored == ["bot", "user", "heard", "decision", "bot", "idle"]


def test_the_stock_client_is_served(service):
    with socketio.SimpleClient() as client:
        client.connect(service.url, namespace="/chat", transports=["websocket"], wait_timeout=30)
        assert client.call("say", {"id": "1", "text": "hi"}, timeout=30) == {"ok": True}
        assert {client.receive(30)[0] for _ in range(5)} == {"conversation", "event"}


def test_twenty_messages_in_a_row_are_answered_in_order(service):
    chat = service.chat()
    sent = [chat.send(f"number {number}") for number in range(20)]
    chat.replies_to(sent[-1])
    assert [event["reply_to"] for event in of_type(chat, "bot")[1:]] == sent
    assert [event["reply_to"] for event in of_type(chat, "idle")] == sent
    numbers = [event["seq"] for event in chat.events]
    assert numbers == sorted(set(numbers))


def test_a_resent_message_is_acknowledged_and_nothing_more(service):
    chat = service.chat()
    for text in ("first", "changed"):
        assert chat.call("say", {"id": "same", "text": text}) == {"ok": True}
    chat.say("last")
    assert [event["text"] for event in of_type(chat, "user")] == ["first", "last"]


def test_a_client_resumes_with_nothing_lost_or_doubled(service):
    chat = service.chat()
    for number in range(3):
        message = chat.send(f"number {number}")
        service.hang_up()
        chat.replies_to(message)
    again = service.chat(chat.token)
    again.replies_to(message)
    assert again.id == chat.id and again.events == chat.events and len(chat.events) == 10


@pytest.mark.parametrize(
    ("auth", "reason"),
    [
        ({"token": "guess"}, "unknown_token"),
        ({"token": 5}, "malformed"),
        ({"token": "a", "after": "1"}, "malformed"),
        ([1], "malformed"),
    ],
)
def test_bad_credentials_are_refused(service, auth, reason):
    socket, answer = raw_connect(service, auth)
    socket.close()
    assert answer.startswith("44/chat") and reason in answer


def test_malformed_payloads_get_an_error_and_store_nothing(service):
    chat = service.chat()
    payloads = [None, "hi", [], {}, {"id": "1"}, {"id": 1, "text": "hi"}, {"id": "x" * 129, "text": "hi"}]
    payloads += [{"id": "1", "text": text} for text in (5, " \0 ", ["hi"], "x" * 1001)]
    for payload in [*payloads, {"id": "1", "text": "hi", "seen": "3"}]:
        ack = chat.call("say", payload)
        assert ack["ok"] is False and ack["error"]
    assert chat.call("shout", {})["reason"] == "malformed"
    assert service.log.get(chat.id).messages == 0
    assert chat.say("odd \0\ud800 text")[0]["text"] == "You said odd    text"


def test_an_oversized_packet_ends_only_its_own_connection(service):
    chat = service.chat()
    socket, _ = raw_connect(service, {})
    with suppress(ConnectionError, websocket.WebSocketConnectionClosedException):
        socket.send("42/chat," + json.dumps(["say", {"id": "1", "text": "x" * 400_000}]))
        while socket.recv():  # until the server closes it
            pass
    assert chat.say("still here")


def test_card_numbers_never_reach_the_store(start, tmp_path):
    chat = start().chat()
    assert chat.say("use 4111 1111 1111 1111")[0]["text"] == "You said use •••• •••• •••• ••••"
    assert all(b"4111 1111" not in file.read_bytes() for file in tmp_path.glob("usher.db*"))


@pytest.mark.parametrize("limit", ["max_messages_per_minute", "max_messages"])
def test_message_limits_are_stated(start, limit):
    chat = start(**{limit: 2}).chat()
    first = chat.send("one")
    chat.send("two")
    with pytest.raises(ChatError, match="2 messages"):
        chat.send("three")
    assert chat.call("say", {"id": first, "text": "one"}) == {"ok": True}


def test_a_full_instance_says_so_and_still_answers_http(start):
    service = start(max_connections=2)
    first, _ = service.chat(), service.chat()
    with pytest.raises(ChatError, match="full right now"):
        service.chat()
    assert service.http.get("/healthz").status_code == 200
    first.close()

    def admitted():
        try:
            return service.chat()
        except ChatError:
            return None

    assert wait_until(admitted)


@pytest.mark.parametrize("limit", ["max_connections_per_address", "max_conversations_per_minute"])
def test_address_limits_bind_clients_behind_a_proxy_but_not_loopback(start, limit):
    service = start(trusted_proxies=1, **{limit: 1})
    addresses = ("192.0.2.1", "192.0.2.1", "192.0.2.2")
    tries = [raw_connect(service, {}, header={"X-Forwarded-For": address}) for address in addresses]
    assert ["your address" in answer for _, answer in tries] == [False, True, False]
    assert service.chat().id != service.chat().id
    for socket, _ in tries:
        socket.close()


def test_another_sites_page_cannot_connect(service):
    with pytest.raises(websocket.WebSocketBadStatusException):
        raw_connect(service, {}, origin="https://elsewhere.example")


def test_a_rating_is_checked_and_stored(service):
    chat = service.chat()
    assert [chat.call("rate", {"stars": stars})["ok"] for stars in (0, True, "5", 4)] == [False] * 3 + [True]
    assert service.log.get(chat.id).rating == 4


def test_a_ticket_has_files_that_only_its_own_token_opens(start):
    service = start(site_public_url="https://tickets.example")
    chat, other = service.chat(), service.chat()
    chat.say("book")
    (reply,) = chat.say("yes")
    assert reply["acts"][0]["url"] == "https://tickets.example/orders/K7Q2MX"

    def get(path, token):
        return service.http.get(
            f"/conversations/{chat.id}/{path}", headers={"Authorization": f"Bearer {token}"}
        )

    calendar, code = (f"tickets/{reply['seq']}.{extension}" for extension in ("ics", "svg"))
    assert "DTSTART:20270314T191500\r\n" in get(calendar, chat.token).text
    assert get(code, chat.token).mimetype == "image/svg+xml"
    assert get("tickets/1.ics", chat.token).status_code == 404
    for path in (calendar, code):
        assert (get(path, "").status_code, get(path, other.token).status_code) == (401, 404)


def test_an_erased_conversation_cannot_be_continued(service):
    chat = service.chat()
    service.log.erase(chat.id)
    with pytest.raises(ChatError, match="no longer exists"):
        chat.say("hello")
    with pytest.raises(ChatError, match="no longer exists"):
        ChatClient(service.url, chat.token)


def test_readiness_names_what_is_missing(service):
    service.chat()
    response = service.http.get("/readyz")
    assert (response.status_code, response.json["problems"]) == (503, ["no worker is running"])


def test_metrics_are_for_loopback_or_the_token(service, start):
    service.chat().say("hello")
    assert "usher_turn_seconds_count" in service.http.get("/metrics").text
    assert service.http.get("/metrics", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 401
    guarded = start(metrics_token="s3cret").http
    assert guarded.get("/metrics").status_code == 401
    assert guarded.get("/metrics", headers={"Authorization": "Bearer s3cret"}).status_code == 200


def test_only_named_origins_may_frame_the_chat(service, start):
    assert "frame-ancestors 'none'" in service.http.get("/").headers["Content-Security-Policy"]
    http = start(embed_origins="https://cinema.example").http
    assert http.get("/").headers["Content-Security-Policy"].endswith("frame-ancestors https://cinema.example")
    assert "frame-ancestors 'none'" in http.get("/console/").headers["Content-Security-Policy"]
