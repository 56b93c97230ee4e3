"""A site over real HTTP on loopback, for Chromium: with JSON bodies, sockets and dropped connections."""

import json
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from hashlib import sha1
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from urllib.parse import parse_qsl, unquote, urlsplit

from sitemirror.http import Request, Response
from worker.direct import chromium_for
from worker.page import BrowserUnavailableError

SOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # on a connection that it reuses, Chromium resends a request that drops

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if key := self.headers.get("Sec-WebSocket-Key"):
            self.close_connection = True
            with suppress(OSError, ValueError, BrowserUnavailableError):
                self._answer(self._first_message(key))
            return
        try:
            response = self._answer(body.decode())
        except BrowserUnavailableError:
            self.close_connection = True
            return
        content = response.html.encode()
        self.send_response(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Content-Length", str(len(content)))
        if response.location:
            self.send_header("Location", response.location)
        for name, value in response.cookies.items():
            self.send_header("Set-Cookie", f"{name}={value}; Path=/")
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def _answer(self, body):
        parts = urlsplit(self.path)
        if self.server.site is None or parts.path.startswith(("/static/", "/favicon")):
            return Response(404)
        form = json.loads(body) if body.startswith("{") else dict(parse_qsl(body, keep_blank_values=True))
        cookies = {name: each.value for name, each in SimpleCookie(self.headers.get("Cookie", "")).items()}
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        with self.server.lock:
            return self.server.site.handle(Request(self.command, unquote(parts.path), query, form, cookies))

    def _first_message(self, key):
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header(
            "Sec-WebSocket-Accept", b64encode(sha1((key + SOCKET_GUID).encode()).digest()).decode()
        )
        self.end_headers()
        kind, length, *mask = self.rfile.read(6)
        if kind != 0x81:
            raise ValueError("not a text message")
        return bytes(a ^ b for a, b in zip(self.rfile.read(length & 127), cycle(mask))).decode()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    site, lock = None, threading.Lock()

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):  # a closed tab
            raise


@contextmanager
def in_chromium():
    """Yields what `episode.run` takes as `open_browser`."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            with chromium_for(f"http://127.0.0.1:{server.server_port}/") as chromium:

                @contextmanager
                def open_browser(site):
                    server.site = site
                    with chromium.browser() as browser:
                        yield browser

                yield open_browser
        finally:
            server.shutdown()
