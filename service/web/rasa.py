"""Rasa's Socket.IO and REST channels, for widgets and connectors that were made for it.

On these, whoever knows a conversation's id can speak in it, so each is off until it is configured.
"""

import queue
import time
import uuid
from contextlib import suppress
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from flask_socketio import SocketIO

from policy.assistant import Json
from service.feed import Follower
from service.services import Services
from service.store.records import Conversation, Event
from service.validation import RefusedError, checked_id
from service.web.security import presents
from service.web.sockets import Doorkeeper, acknowledged, refusing, sid

SPOKEN = ("bot", "operator", "notice")
TURN_SECONDS = 60


def _as_typed(message: Any) -> Any:
    """Widgets open with an intent such as `/get_started`, which here is a greeting."""
    return "Hello" if message in ("/get_started", "/greet", "/start", "/session_start") else message


class RasaSocket:
    def __init__(self, socketio: SocketIO, services: Services, doorkeeper: Doorkeeper) -> None:
        self._socketio, self._services, self._doorkeeper = socketio, services, doorkeeper
        self._sessions: dict[str, str] = {}
        self._followers: dict[str, Follower] = {}

    def install(self) -> None:
        self._socketio.on_event("connect", refusing(self._connect))
        self._socketio.on_event("disconnect", self._disconnect)
        self._socketio.on_event("session_request", self._session_request)
        self._socketio.on_event("user_uttered", acknowledged(self._user_uttered))

    def _connect(self, auth: Any) -> None:
        if not self._services.settings.rasa_origins:
            raise RefusedError("off", "The Rasa channel is off. Set USHER_RASA_ORIGINS to turn it on.")
        self._doorkeeper.check_connection()

    def _disconnect(self, reason: Any = None) -> None:
        self._sessions.pop(sid(), None)
        self._unfollow()

    def _session_request(self, payload: Any = None, *more: Any) -> Json:
        return acknowledged(self._confirm_session)({} if payload is None else payload, *more)

    def _confirm_session(self, payload: Json) -> None:
        session = self._sessions[sid()] = checked_id(
            payload.get("session_id") or uuid.uuid4().hex, "session_id"
        )
        self._socketio.emit("session_confirm", session, to=sid())
        if conversation := self._services.store.log.find(session, "rasa"):
            self._follow(conversation)

    def _user_uttered(self, payload: Json) -> None:
        session = checked_id(payload.get("session_id") or self._sessions.get(sid(), sid()), "session_id")
        try:
            if not (conversation := self._services.store.log.find(session, "rasa")):
                self._doorkeeper.check_new_conversation()
                conversation = self._services.runner.join("rasa", session)
            self._follow(conversation)
            self._services.runner.say(conversation.id, uuid.uuid4().hex, _as_typed(payload.get("message")))
        except RefusedError as refusal:
            if refusal.reason != "malformed":  # widgets ignore acks
                self._socketio.emit("bot_uttered", {"text": str(refusal)}, to=sid())
            raise

    def _follow(self, conversation: Conversation) -> None:
        client = sid()
        if client in self._followers and self._followers[client].conversation_id == conversation.id:
            return

        def send(event: Event) -> None:
            if _is_spoken(event):
                self._socketio.emit("bot_uttered", _utterance(event.payload), to=client)

        self._unfollow()
        self._followers[client] = self._services.feed.follow(conversation.id, conversation.last_seq, send)

    def _unfollow(self) -> None:
        if follower := self._followers.pop(sid(), None):
            self._services.feed.unfollow(follower)


def _is_spoken(event: Event) -> bool:
    """A Rasa bot speaks only when spoken to, so the opening greeting is left out."""
    opening = event.payload.get("reply_to") is None and {"act": "greet"} in event.payload.get("acts", ())
    return event.type in SPOKEN and not opening


def _utterance(said: Json) -> Json:
    replies = [{"content_type": "text", "title": text, "payload": text} for text in said.get("choices", ())]
    return {"text": said["text"], "quick_replies": replies} if replies else {"text": said["text"]}


class RasaRest:
    def __init__(self, services: Services) -> None:
        self._services = services

    def install(self, app: Flask) -> None:
        app.add_url_rule("/webhooks/rest/webhook", "rasa_rest", self._webhook, methods=["POST"])

    def _webhook(self) -> Response:
        if not (token := self._services.settings.rasa_token):
            abort(404, "The Rasa REST channel is off. Set USHER_RASA_TOKEN to turn it on.")
        if not presents(token):
            abort(401, "Send the token as `Authorization: Bearer TOKEN` or as `?token=TOKEN`.")
        body = request.get_json(force=True, silent=True)
        if not isinstance(body, dict):
            raise RefusedError("malformed", 'The body must be JSON: {"sender": string, "message": string}.')
        sender = body.get("sender")
        sender = checked_id(str(sender) if type(sender) is int else sender, "sender")
        conversation, message_id = self._services.runner.join("rest", sender), uuid.uuid4().hex
        self._services.runner.say(conversation.id, message_id, _as_typed(body.get("message")))
        return jsonify([_rest_message(sender, said) for said in self._replies(conversation.id, message_id)])

    def _replies(self, conversation_id: str, message_id: str) -> list[Json]:
        """All that was said since the turn before, so that an operator's words arrive too."""
        arrived: queue.SimpleQueue[Event] = queue.SimpleQueue()
        follower = self._services.feed.follow(conversation_id, 0, arrived.put)
        deadline = time.monotonic() + TURN_SECONDS
        said: list[Json] = []
        try:
            with suppress(queue.Empty):
                while event := arrived.get(timeout=max(deadline - time.monotonic(), 0)):
                    if _is_spoken(event):
                        said.append(event.payload)
                    elif event.type == "idle" and event.payload["reply_to"] == message_id:
                        break
                    elif event.type == "idle":
                        said.clear()
        finally:
            self._services.feed.unfollow(follower)
        return said


def _rest_message(sender: str, said: Json) -> Json:
    buttons = [{"title": text, "payload": text} for text in said.get("choices", ())]
    return {"recipient_id": sender, "text": said["text"]} | ({"buttons": buttons} if buttons else {})
