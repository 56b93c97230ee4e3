"""Puts the web application together."""

from functools import partial
from pathlib import Path

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from policy.assistant import Assistant, Surroundings
from service import console
from service.assistants import Loader
from service.services import Services
from service.settings import Settings
from service.validation import RefusedError
from service.web import health, pages, security
from service.web.chat import ChatChannel
from service.web.rasa import RasaRest, RasaSocket
from service.web.sockets import Doorkeeper, create_socketio

MAX_BODY_BYTES = 64 * 1024
REFUSAL_STATUS = {"too_long": 413, "too_fast": 429, "too_many": 429}


def _load(name: str, folder: Path | None, surroundings: Surroundings, corpus: Path | None) -> Assistant:
    # Importing a domain can take seconds, in which messages can already be stored.
    from policy.domains import load_assistant

    return load_assistant(name, folder, surroundings, corpus)


def create_app(settings: Settings | None = None, load: Loader = _load) -> Flask:
    """The application, with its background threads running. `app.extensions["usher"]` is its Services."""
    settings = settings or Settings.from_environment()
    services = Services(settings, load)
    app = Flask("service")
    app.config.update(SECRET_KEY=services.store.secret("flask"), MAX_CONTENT_LENGTH=MAX_BODY_BYTES)
    app.extensions["usher"] = services
    app.after_request(partial(security.add_headers, settings=settings))
    app.register_error_handler(RefusedError, _refused)
    app.register_error_handler(HTTPException, _failed)
    app.register_blueprint(pages.blueprint(services))
    app.register_blueprint(health.blueprint(services))

    socketio, doorkeeper = create_socketio(app, settings), Doorkeeper(settings)
    ChatChannel(socketio, services, doorkeeper).install()
    RasaSocket(socketio, services, doorkeeper).install()
    RasaRest(services).install(app)
    console.install(app, socketio, services)
    if hops := settings.trusted_proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=hops, x_proto=1, x_host=1)  # type: ignore[method-assign]
    services.start()
    return app


def _refused(refusal: RefusedError) -> tuple[Response, int]:
    return jsonify(error=str(refusal), reason=refusal.reason), REFUSAL_STATUS.get(refusal.reason, 400)


def _failed(error: HTTPException) -> tuple[Response, int] | HTTPException:
    """A page for a browser's address bar, and JSON for a program."""
    if request.accept_mimetypes.best == "text/html":
        return error
    return jsonify(error=error.description), error.code or 500
