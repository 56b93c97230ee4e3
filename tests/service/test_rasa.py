"""Rasa's channels, as its clients use them."""

import pytest
import socketio

ORIGIN = "https://cinema.example"
WEBHOOK = "/webhooks/rest/webhook"


@pytest.fixture
def rasa(start):
    return start(rasa_origins=ORIGIN, rasa_token="s3cret")


def test_both_channels_are_off_until_configured(service):
    assert service.http.post(WEBHOOK, json={"sender": "a", "message": "hi"}).status_code == 404
    with socketio.SimpleClient() as client, pytest.raises(socketio.exceptions.ConnectionError):
        client.connect(service.url, transports=["websocket"])


def test_a_socket_session_gets_exactly_rasas_payloads_and_can_be_resumed(rasa):
    with socketio.SimpleClient() as client:
        client.connect(rasa.url, wait_timeout=30)
        client.emit("session_request", {"session_id": None})
        name, session = client.receive(30)
        assert name == "session_confirm" and isinstance(session, str)
        client.emit("user_uttered", {"message": "book", "session_id": session})
        replies = [{"content_type": "text", "title": text, "payload": text} for text in ("Confirm", "Change")]
        assert client.receive(30) == [
            "bot_uttered",
            {"text": "Heat, 2 tickets, $25.00?", "quick_replies": replies},
        ]
    with socketio.SimpleClient() as client:
        client.connect(rasa.url, transports=["websocket"], wait_timeout=30)
        client.emit("session_request", {"session_id": session})
        assert client.receive(30) == ["session_confirm", session]
        client.emit("user_uttered", {"message": "Confirm", "session_id": session})
        assert client.receive(30) == ["bot_uttered", {"text": "Booked: K7Q2MX."}]
        assert client.call("user_uttered", "hi", timeout=30)["ok"] is False
        client.emit("user_uttered", {"message": "x" * 2000, "session_id": session})
        assert "too long" in client.receive(30)[1]["text"]


def test_rest_keeps_a_conversation_for_each_sender(rasa):
    def post(sender, message):
        return rasa.http.post(f"{WEBHOOK}?token=s3cret", json={"sender": sender, "message": message}).json

    buttons = [{"title": text, "payload": text} for text in ("Confirm", "Change")]
    assert post("ann", "book") == [
        {"recipient_id": "ann", "text": "Heat, 2 tickets, $25.00?", "buttons": buttons}
    ]
    assert "Booked" not in post("bob", "yes")[0]["text"]
    assert post("ann", "yes") == [{"recipient_id": "ann", "text": "Booked: K7Q2MX."}]


def test_a_chat_token_opens_nothing_on_another_channel(rasa):
    chat = rasa.chat()
    rasa.http.post(f"{WEBHOOK}?token=s3cret", json={"sender": chat.token, "message": "hi"})
    assert rasa.log.get(chat.id).messages == 0


@pytest.mark.parametrize(
    ("token", "body", "status"),
    [
        ("", '{"sender": "a", "message": "hi"}', 401),
        ("wrong", '{"sender": "a", "message": "hi"}', 401),
        ("s3cret", "{", 400),
        ("s3cret", '{"message": "hi"}', 400),
        ("s3cret", '{"sender": "a"}', 400),
        ("s3cret", '{"sender": "a", "message": "%s"}' % ("x" * 1001), 413),
        ("s3cret", " " * 70_000, 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_rest_refusals_say_why(rasa, token, body, status):
    response = rasa.http.post(WEBHOOK, data=body, headers={"Authorization": f"Bearer {token}"})
    assert response.status_code == status and response.json["error"]
