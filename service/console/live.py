"""The console's socket. It carries only news of what changed; pages fetch the content over HTTP."""

import hmac
import threading
import time
from typing import Any

from flask import request
from flask_socketio import SocketIO

from service.background import repeat
from service.console import inbox
from service.console.accounts import Session
from service.console.context import Console
from service.web.security import same_origin
from service.web.sockets import sid

NAMESPACE = "/console"
TICK_SECONDS = 0.2
BEAT_SECONDS = 10.0


class LiveUpdates:
    def __init__(self, socketio: SocketIO, console: Console) -> None:
        self._socketio, self._console = socketio, console
        self._sessions: dict[str, Session] = {}  # by socket
        self._changed: set[str] = set()
        self._next_beat = 0.0
        self._lock = threading.Lock()

    def install(self) -> None:
        self._socketio.on_event("connect", self._connect, NAMESPACE)
        self._socketio.on_event("disconnect", self._disconnect, NAMESPACE)
        services = self._console.services
        services.changes.subscribe(self._note)
        repeat("console-updates", self._tick, TICK_SECONDS, services.stopped)

    def _connect(self, auth: Any = None) -> bool:
        session = self._console.accounts.session(request.cookies.get(self._console.cookie, ""))
        csrf = auth.get("csrf") if isinstance(auth, dict) else None
        if not (session and isinstance(csrf, str) and same_origin(request.environ, self._console.settings)):
            return False
        if not hmac.compare_digest(csrf.encode(errors="replace"), session.csrf.encode()):
            return False
        with self._lock:
            self._sessions[sid()], self._next_beat = session, 0.0
        return True

    def _disconnect(self, reason: Any = None) -> None:
        if session := self._sessions.pop(sid(), None):
            self._console.desk.renew(session.operator)  # their two minutes start now

    def _note(self, conversation_id: str) -> None:
        with self._lock:
            self._changed.add(conversation_id)

    def _tick(self) -> None:
        with self._lock:
            changed, self._changed = self._changed, set()
            if due := time.monotonic() >= self._next_beat:
                self._next_beat = time.monotonic() + BEAT_SECONDS
        if not (sessions := self._signed_in()):
            return
        if due:
            # Here and not in the page, as browsers slow down the timers of a background tab.
            for session in set(sessions.values()):
                self._console.accounts.mark_present(session)
                self._console.desk.renew(session.operator)
        if changed or due:
            news = {"conversations": sorted(changed), "calling": inbox.calling(self._console.database)}
            self._socketio.emit("changed", news, to=list(sessions), namespace=NAMESPACE)

    def _signed_in(self) -> dict[str, Session]:
        """By socket. It closes the others, whose sessions may have been ended by any instance or command."""
        if not (sessions := dict(self._sessions)):
            return {}
        live = self._console.accounts.live_sessions([session.token_hash for session in sessions.values()])
        for socket, session in sessions.items():
            if session not in live:
                self._sessions.pop(socket, None)
                self._socketio.server.disconnect(socket, namespace=NAMESPACE)
        return {socket: session for socket, session in sessions.items() if session in live}
