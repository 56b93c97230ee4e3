"""A `/chat` client that reconnects and resends, so that no message or event is lost or doubled."""

import json
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlsplit

import websocket
from socketio.packet import ACK, CONNECT, CONNECT_ERROR, EVENT, Packet

from policy.assistant import Json

NAMESPACE = "/chat"
RECONNECT_SECONDS = 0.25
SILENCE_SECONDS = 60  # the server pings more often than this
_PING, _PONG, _MESSAGE = "2", "3", "4"


class ChatError(Exception):
    """The service refused, or did not answer in time."""


class ChatClient:
    """One thread reads the socket: python-socketio's client has one a packet, which loses their order."""

    def __init__(
        self, url: str, token: str = "", on_event: Callable[[Json], None] | None = None, timeout: float = 70
    ) -> None:
        self.url, self.token, self.id = url.rstrip("/"), token, ""
        self.events: list[Json] = []
        self._on_event, self._timeout = on_event, timeout
        self._unacknowledged: dict[int, tuple[str, Json]] = {}
        self._acks: dict[int, Json] = {}
        self._calls = 0
        self._refusal = ""
        self._closed = False
        self._news = threading.Condition()
        if urlsplit(self.url).scheme not in ("http", "https"):
            raise ChatError(f"{url} is not an address such as http://127.0.0.1:8000")
        try:
            self._socket = self._connect()
        except (OSError, ValueError, websocket.WebSocketException) as error:
            raise ChatError(f"No Usher answers at {url} ({error}). Start one with `usher up`.") from error
        threading.Thread(target=self._read, name="chat", daemon=True).start()
        self._wait(lambda: self.id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):
            self._socket.abort()

    def say(self, text: str) -> list[Json]:
        """Send a message, and return the bot's replies once its turn is over."""
        return self.replies_to(self.send(text))

    def send(self, text: str) -> str:
        """Returns the message's id once it is stored."""
        message_id = uuid.uuid4().hex
        if not (ack := self.call("say", {"id": message_id, "text": text}))["ok"]:
            raise ChatError(ack["error"])
        return message_id

    def replies_to(self, message_id: str) -> list[Json]:
        self.wait_for(lambda event: event["type"] == "idle" and event["reply_to"] == message_id)
        return [event for event in self.events if event["type"] == "bot" and event["reply_to"] == message_id]

    def call(self, name: str, payload: Any) -> Json:
        """Emit an event, again after each reconnection, until it is acknowledged."""
        with self._news:
            number = self._calls = self._calls + 1
            self._unacknowledged[number] = (name, payload)
            with suppress(OSError, websocket.WebSocketException):
                self._emit(number)
        self._wait(lambda: number in self._acks)
        return self._acks.pop(number)

    def wait_for(self, matches: Callable[[Json], object]) -> Json:
        self._wait(lambda: any(map(matches, reversed(self.events))))
        return next(filter(matches, self.events))

    def _wait(self, done: Callable[[], object]) -> None:
        with self._news:
            self._news.wait_for(lambda: done() or self._refusal, self._timeout)
            if not done():
                raise ChatError(self._refusal or f"{self.url} did not answer within {self._timeout:g} s.")

    def _connect(self) -> websocket.WebSocket:
        address = f"ws{self.url.removeprefix('http')}/socket.io/?EIO=4&transport=websocket"
        socket = websocket.create_connection(address, SILENCE_SECONDS, skip_utf8_validation=True)
        socket.recv()  # Engine.IO's opening packet
        after = self.events[-1]["seq"] if self.events else 0
        auth = {"token": self.token, "after": after} if self.token else {}
        socket.send(_MESSAGE + Packet(CONNECT, auth, NAMESPACE).encode())
        return socket

    def _emit(self, number: int) -> None:
        self._socket.send(f"{_MESSAGE}{EVENT}{NAMESPACE},{number}{json.dumps(self._unacknowledged[number])}")

    def _read(self) -> None:
        while not self._closed:
            with suppress(OSError, websocket.WebSocketException):
                while text := str(self._socket.recv()):
                    if text == _PING:
                        self._socket.send(_PONG)
                    elif text.startswith(_MESSAGE):
                        self._handle(Packet(encoded_packet=text[1:]))
            self._socket.shutdown()
            time.sleep(RECONNECT_SECONDS)
            with suppress(OSError, websocket.WebSocketException):
                if not self._closed:
                    self._socket = self._connect()
        self._socket.shutdown()

    def _handle(self, packet: Packet) -> None:
        with self._news:
            if packet.packet_type == CONNECT:
                for number in self._unacknowledged:
                    self._emit(number)
            elif packet.packet_type == CONNECT_ERROR:
                self._refusal, self._closed = packet.data["message"], True
            elif packet.packet_type == ACK and self._unacknowledged.pop(packet.id, None):
                self._acks[packet.id] = packet.data[0]
            elif packet.packet_type == EVENT and packet.data[0] == "conversation":
                self.id, self.token = packet.data[1]["id"], packet.data[1]["token"]
            elif packet.packet_type == EVENT and packet.data[0] == "event":
                self.events.append(packet.data[1])
                if self._on_event:
                    self._on_event(packet.data[1])
            self._news.notify_all()
