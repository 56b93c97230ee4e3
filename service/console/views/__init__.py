"""The console's pages. Every blueprint under /console is behind `access.check`."""

from functools import partial

from flask import Blueprint, Flask
from flask_socketio import SocketIO

from service.background import repeat
from service.console import erasure
from service.console.context import Console
from service.console.live import LiveUpdates
from service.console.views import (
    access,
    choosing,
    common,
    data,
    evaluate,
    models,
    operators,
    site,
    site_lesson,
    studies,
    suggestions,
    teach,
    watch,
)
from service.services import Services

DIGEST_SECONDS = 20
SWEEP_SECONDS = 3600


def install_views(app: Flask, socketio: SocketIO, services: Services) -> None:
    console = app.extensions["usher.console"] = Console(services)
    services.assistants.source = console.registry
    services.anyone_there = console.accounts.anyone_present

    root = Blueprint(
        "console", "service.console", "static", template_folder="templates", url_prefix="/console"
    )
    root.before_request(access.check)
    for module in (
        access,
        watch,
        choosing,
        site,
        site_lesson,
        teach,
        suggestions,
        models,
        evaluate,
        studies,
        data,
        operators,
    ):
        root.register_blueprint(module.pages)
    participants = Blueprint("study", "service.console", url_prefix="/study")
    participants.register_blueprint(studies.public)
    for blueprint in (root, participants):
        common.prepare(blueprint)
        app.register_blueprint(blueprint)
    app.jinja_env.filters.update(common.FILTERS)

    LiveUpdates(socketio, console).install()
    repeat("digests", console.digester.catch_up, DIGEST_SECONDS, services.stopped)
    sweep = partial(erasure.sweep, services.store, services.settings.retention_days)
    repeat("retention", sweep, SWEEP_SECONDS, services.stopped)
