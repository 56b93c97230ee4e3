"""The Socket.IO server, and the limits on what connects to it."""

import json
import socket
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial, wraps
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from engineio.async_drivers._websocket_wsgi import SimpleWebSocketWSGI
from flask import Flask, request
from flask_socketio import ConnectionRefusedError, SocketIO
from simple_websocket import ConnectionClosed
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.wrappers import Response

from service import metrics
from service.rate_limit import RateLimit
from service.settings import SPARE_SOCKETS, Settings
from service.store.records import UnknownConversationError
from service.validation import RefusedError
from service.web.security import is_direct_loopback, same_origin

MAX_PACKET_BYTES = 256 * 1024
PING_SECONDS = 20
BUSY = "The chat is full right now. Please try again in a minute."
_OVER_LIMIT = "usher.over_limit"


def create_socketio(app: Flask, settings: Settings) -> SocketIO:
    socketio = SocketIO(
        app,
        async_mode="threading",
        async_handlers=False,  # one client's messages keep their order
        manage_session=False,
        # Rasa's widgets begin by polling, which needs sticky routing.
        transports=["websocket", "polling"] if settings.rasa_origins else ["websocket"],
        cors_allowed_origins=lambda origin, environ: (
            origin in settings.rasa_origins or same_origin(environ, settings)
        ),
        max_http_buffer_size=MAX_PACKET_BYTES,
        ping_interval=PING_SECONDS,
        ping_timeout=PING_SECONDS,
    )
    engine = socketio.server.eio
    engine._async = {**engine._async, "websocket": _BoundedWebSocket}
    app.wsgi_app = Gate(app.wsgi_app, settings)  # type: ignore[method-assign]
    return socketio


class _BoundedWebSocket(SimpleWebSocketWSGI):  # type: ignore[misc]
    """The stock one buffers a message of any size, and waits for ever on a peer that has vanished."""

    def __init__(self, handler: Any, server: Any) -> None:
        super().__init__(handler, server, max_message_size=MAX_PACKET_BYTES)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Any:
        if connection := environ.get("gunicorn.socket"):
            connection.settimeout(3 * PING_SECONDS)
        return super().__call__(environ, start_response)

    def close(self) -> None:
        with suppress(OSError, ConnectionClosed):
            super().close()
            self.ws.sock.shutdown(socket.SHUT_RDWR)


class Gate:
    """Counts the socket requests in progress, each of which keeps a thread.

    A few past the limits are let in and marked, so that operators can still connect and customers
    can be told why they cannot. The rest get a 503.
    """

    def __init__(self, app: WSGIApplication, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._admitted: Counter[str] = Counter()
        self._spare = threading.Semaphore(SPARE_SOCKETS)
        self._lock = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not environ.get("PATH_INFO", "").startswith("/socket.io"):
            return self._app(environ, start_response)
        address = _address(environ)
        if not (refusal := self._admit(address)):
            leave: Callable[[], None] = partial(self._leave, address)
        elif self._spare.acquire(blocking=False):
            environ[_OVER_LIMIT], leave = refusal, self._spare.release
        else:
            metrics.REFUSALS.labels("busy").inc()
            body = json.dumps({"error": refusal})
            return Response(body, 503, {"Retry-After": "30"}, "application/json")(environ, start_response)
        try:
            with metrics.CONNECTIONS.track_inprogress():
                return self._app(environ, start_response)
        finally:
            leave()

    def _admit(self, address: str) -> str:
        with self._lock:
            if self._admitted.total() >= self._settings.max_connections:
                return BUSY
            if address and self._admitted[address] >= (most := self._settings.max_connections_per_address):
                return f"Too many chats are open from your address: the limit is {most}."
            self._admitted[address] += 1
            return ""

    def _leave(self, address: str) -> None:
        with self._lock:
            self._admitted[address] -= 1
            if not self._admitted[address]:
                del self._admitted[address]


class Doorkeeper:
    """The checks that every customers' channel makes."""

    def __init__(self, settings: Settings) -> None:
        self._most = settings.max_conversations_per_minute
        self._rate = RateLimit(self._most)

    def check_connection(self) -> None:
        if refusal := request.environ.get(_OVER_LIMIT):
            raise RefusedError("busy", refusal)

    def check_new_conversation(self) -> None:
        if (address := _address(request.environ)) and not self._rate.allows(address):
            message = f"Too many new chats from your address: the limit is {self._most} a minute."
            raise RefusedError("busy", message)


def _address(environ: WSGIEnvironment) -> str:
    """Empty for a client that the per-address limits leave alone."""
    return "" if is_direct_loopback(environ) else environ.get("REMOTE_ADDR") or "unknown"


def sid() -> str:
    return str(request.sid)  # type: ignore[attr-defined]


def _as_refusal(error: Exception) -> RefusedError:
    if isinstance(error, RefusedError):
        return error
    if isinstance(error, UnknownConversationError):
        return RefusedError("unknown_token", "This chat no longer exists. Please start a new one.")
    return RefusedError("unavailable", "The chat's database does not answer. Please try again.")


def refusing(connect: Callable[[Any], None]) -> Callable[..., None]:
    """A connect handler whose refusals reach the client as `connect_error`."""

    @wraps(connect)
    def handler(auth: Any = None) -> None:
        try:
            connect(auth)
        except (RefusedError, UnknownConversationError, SQLAlchemyError) as error:
            refusal = _as_refusal(error)
            raise ConnectionRefusedError(str(refusal), {"reason": refusal.reason}) from error

    return handler


def acknowledged(handle: Callable[[dict[str, Any]], None]) -> Callable[..., dict[str, Any]]:
    """An event handler that takes one object, and answers `{"ok": ...}` whatever it is sent."""

    @wraps(handle)
    def handler(*arguments: Any) -> dict[str, Any]:
        try:
            if len(arguments) != 1 or not isinstance(arguments[0], dict):
                raise RefusedError("malformed", "The payload must be one JSON object.")
            handle(arguments[0])
        except (RefusedError, UnknownConversationError, SQLAlchemyError) as error:
            refusal = _as_refusal(error)
            return {"ok": False, "error": str(refusal), "reason": refusal.reason}
        return {"ok": True}

    return handler


def hang_up(socketio: SocketIO) -> None:
    """Close every connection in a way that makes its client reconnect."""
    for connection in list(socketio.server.eio.sockets.values()):
        connection.close(wait=False, abort=True)
