"""A customer's Socket.IO client that reconnects and resends, as the chat page does."""

import json
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import websocket

_LOST = (OSError, websocket.WebSocketException)


@dataclass
class Answer:
    events: list

    @property
    def text(self):
        return " ".join(event["text"] for event in self.events if event["type"] == "bot")

    @property
    def acts(self):
        return [act for event in self.events if event["type"] == "bot" for act in event["acts"]]

    def act(self, name):
        found = [act for act in self.acts if act["act"] == name]
        assert found, f"no {name} in {self.text!r}: {self.acts}"
        return found[-1]


class Chat:
    """Speaks the wire format itself, without threads, so that events keep their order.

    It reads only while it waits; `events` holds all that has arrived. Options go to `websocket`.
    """

    def __init__(self, url, token=None, **options):
        self.url, self.token, self.options = url, token, options
        self.id, self.events = None, []
        self._socket, self._acks, self._numbers = None, {}, count(1)

    def __enter__(self):
        return self.connect()

    def __exit__(self, *_):
        self.close()

    def connect(self):
        address = f"{self.url.replace('http', 'ws', 1)}/socket.io/?EIO=4&transport=websocket"
        self._socket = websocket.create_connection(address, timeout=30, **self.options)
        self._socket.recv()
        after = self.events[-1]["seq"] if self.events else 0
        self._socket.send(
            "40/chat," + json.dumps({"token": self.token, "after": after} if self.token else {})
        )
        while self._receive() != "conversation":
            pass
        return self

    def close(self):
        if self._socket:
            self._socket.close(timeout=0)
        self._socket = None

    def emit(self, name, *arguments):
        """Send an event and return its ack."""
        number = next(self._numbers)
        self._socket.send(f"42/chat,{number}{json.dumps([name, *arguments])}")
        self._socket.settimeout(30)
        while number not in self._acks:
            self._receive()
        return self._acks.pop(number)

    def send(self, text, timeout=90):
        """Have a message stored, and return its id."""
        message = {"id": uuid.uuid4().hex, "text": text}
        ack = self._persist(lambda: self.emit("say", message), timeout)
        assert ack["ok"], ack
        return message["id"]

    def wait_for(self, timeout=90, **fields):
        """The first event with these fields."""

        def look():
            for event in self.events:
                if fields.items() <= event.items():
                    return event
            self._socket.settimeout(1)
            with suppress(websocket.WebSocketTimeoutException):
                self._receive()
            return None

        return self._persist(look, timeout)

    def turn(self, message_id, timeout=90):
        """The events from that message to the end of its turn."""
        last = self.wait_for(timeout, type="idle", reply_to=message_id)["seq"]
        first = self.wait_for(timeout, type="user", id=message_id)["seq"]
        return Answer([event for event in self.events if first < event["seq"] < last])

    def say(self, text):
        return self.turn(self.send(text))

    def _persist(self, attempt, timeout):
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            try:
                if not self._socket:
                    self.connect()
                if result := attempt():
                    return result
            except _LOST:
                self.close()
                time.sleep(0.1)
        raise TimeoutError(f"nothing in {timeout} s; the last events were {self.events[-3:]}")

    def _receive(self):
        packet = self._socket.recv()
        kind, _, body = packet.partition("/chat,")
        if kind == "2":
            self._socket.send("3")
        elif kind == "42":
            name, data = json.loads(body)
            if name == "conversation":
                self.id, self.token = data["id"], data["token"]
            elif name == "event":
                self.events.append(data)
            return name
        elif kind == "43":
            number, _, rest = body.partition("[")
            self._acks[int(number)] = next(iter(json.loads("[" + rest)), None)
        elif kind != "40":
            raise ConnectionError(f"the server hung up: {packet}")
        return None
