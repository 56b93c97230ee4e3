"""Serves a simulated site on a loopback port, so that Chromium can visit it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import flask
from werkzeug.serving import WSGIRequestHandler, make_server

import sitemirror
from policy.env.browser import Site
from sitemirror.wsgi import current_request, flask_response


class Host:
    """One address for many episodes: set `site` before each, and visit it from a fresh context."""

    def __init__(self, site: Site | None) -> None:
        self.site = site
        self.url = ""
        self._one_at_a_time = threading.Lock()

    def answer(self, path: str) -> flask.Response:
        if self.site is None:
            flask.abort(503)
        request = current_request()
        with self._one_at_a_time:
            return flask_response(self.site.handle(request))


class _Unlogged(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        pass


@contextmanager
def hosted(site: Site | None = None) -> Iterator[Host]:
    host = Host(site)
    app = flask.Flask(__name__, static_folder=Path(sitemirror.__file__).parent / "static")
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 3600
    app.add_url_rule("/", view_func=host.answer, methods=["GET", "POST"], defaults={"path": ""})
    app.add_url_rule("/<path:path>", "page", host.answer, methods=["GET", "POST"])
    with serving(app) as url:
        host.url = url + "/"
        yield host


@contextmanager
def serving(app: flask.Flask, port: int = 0) -> Iterator[str]:
    """Yields the application's address."""
    server = make_server("127.0.0.1", port, app, threaded=True, request_handler=_Unlogged)
    thread = threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()
