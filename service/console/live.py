"""The console's socket. It carries only news of what changed; pages fetch the content over HTTP."""

import hmac
import threading
from typing import Any

from flask import request
from flask_socketio import SocketIO

from policy.assistant import Json
from service.background import repeat
from service.console import inbox
from service.console.accounts import Session
from service.console.context import Console
from service.web.security import same_origin
from service.web.sockets import sid

NAMESPACE = "/console"
TICK_SECONDS = 0.2


class LiveUpdates:
    def __init__(self, socketio: SocketIO, console: Console) -> None:
        self._socketio, self._console = socketio, console
        self._sessions: dict[str, Session] = {}  # by socket
        self._changed: set[str] = set()
        self._lock = threading.Lock()

    def install(self) -> None:
        self._socketio.on_event("connect", self._connect, NAMESPACE)
        self._socketio.on_event("disconnect", self._disconnect, NAMESPACE)
        self._socketio.on_event("heartbeat", self._heartbeat, NAMESPACE)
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
        self._sessions[sid()] = session
        return True

    def _disconnect(self, reason: Any = None) -> None:
        self._sessions.pop(sid(), None)

    def _heartbeat(self, *ignored: Any) -> Json:
        """It shows that the operator is there, and so keeps their conversations theirs."""
        session = self._sessions.get(sid())
        if not (session and self._console.accounts.mark_present(session)):
            return {"ok": False, "error": "Sign in first."}
        self._console.desk.renew(session.operator)
        return {"ok": True, "calling": inbox.calling(self._console.database)}

    def _note(self, conversation_id: str) -> None:
        with self._lock:
            self._changed.add(conversation_id)

    def _tick(self) -> None:
        with self._lock:
            changed, self._changed = self._changed, set()
        if (sockets := self._signed_in_sockets()) and changed:
            news = {"conversations": sorted(changed), "calling": inbox.calling(self._console.database)}
            self._socketio.emit("changed", news, to=sockets, namespace=NAMESPACE)

    def _signed_in_sockets(self) -> list[str]:
        """Closes the others: a session may have ended on any instance, or from the command line."""
        if not (sessions := dict(self._sessions)):
            return []
        live = self._console.accounts.live_sessions([session.token_hash for session in sessions.values()])
        for socket, session in sessions.items():
            if session not in live:
                self._sessions.pop(socket, None)
                self._socketio.server.disconnect(socket, namespace=NAMESPACE)
        return [socket for socket, session in sessions.items() if session in live]
