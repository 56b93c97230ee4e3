"""The `/chat` namespace. Handlers only store and enqueue; replies come through the feed."""

from typing import Any

from flask_socketio import SocketIO

from service.feed import Follower
from service.services import Services
from service.store.records import Conversation, Event, UnknownConversationError
from service.validation import RefusedError
from service.web.sockets import Doorkeeper, acknowledged, refusing, sid

NAMESPACE = "/chat"


class ChatChannel:
    def __init__(self, socketio: SocketIO, services: Services, doorkeeper: Doorkeeper) -> None:
        self._socketio, self._services, self._doorkeeper = socketio, services, doorkeeper
        self._followers: dict[str, Follower] = {}

    def install(self) -> None:
        self._socketio.on_event("connect", refusing(self._connect), NAMESPACE)
        self._socketio.on_event("disconnect", self._disconnect, NAMESPACE)
        self._socketio.on_event("say", acknowledged(self._say), NAMESPACE)
        self._socketio.on_event("rate", acknowledged(self._rate), NAMESPACE)
        self._socketio.on_event("finish", acknowledged(self._finish), NAMESPACE)
        self._socketio.server.on("*", _unknown, NAMESPACE)

    def _connect(self, auth: Any) -> None:
        self._doorkeeper.check_connection()
        token, after = _credentials(auth)
        conversation, token = (self._resumed(token), token) if token else self._begun()
        client = sid()

        def send(event: Event) -> None:
            self._socketio.emit("event", event.for_client(), to=client, namespace=NAMESPACE)

        opened = {"id": conversation.id, "token": token, "last_seq": conversation.last_seq}
        self._socketio.emit("conversation", opened, to=client, namespace=NAMESPACE)
        after = min(after, conversation.last_seq)
        self._followers[client] = self._services.feed.follow(conversation.id, after, send)

    def _begun(self) -> tuple[Conversation, str]:
        self._doorkeeper.check_new_conversation()
        return self._services.runner.create()

    def _resumed(self, token: str) -> Conversation:
        conversation = self._services.store.log.find(token)
        if conversation is None or conversation.assistant != self._services.settings.assistant:
            raise UnknownConversationError
        return conversation

    def _disconnect(self, reason: Any = None) -> None:
        if follower := self._followers.pop(sid(), None):
            self._services.feed.unfollow(follower)

    def _say(self, message: dict[str, Any]) -> None:
        seen = message.get("seen")
        if seen is not None and (type(seen) is not int or seen < 0):
            raise RefusedError("malformed", "seen must be the seq of an event.")
        conversation_id = self._followers[sid()].conversation_id
        self._services.runner.say(conversation_id, message.get("id"), message.get("text"), seen)

    def _rate(self, rating: dict[str, Any]) -> None:
        self._services.runner.rate(self._followers[sid()].conversation_id, rating.get("stars"))

    def _finish(self, _: dict[str, Any]) -> None:
        self._services.desk.end_wizard_chat(self._followers[sid()].conversation_id)


def _credentials(auth: Any) -> tuple[str, int]:
    if auth is None:
        return "", 0
    if isinstance(auth, dict):
        token, after = auth.get("token") or "", auth.get("after") or 0
        if isinstance(token, str) and type(after) is int and after >= 0:
            return token, after
    raise RefusedError("malformed", 'auth must be {} or {"token": string, "after": whole number}.')


def _unknown(*_: Any) -> dict[str, Any]:
    return {"ok": False, "error": "The events are `say`, `rate` and `finish`.", "reason": "malformed"}
