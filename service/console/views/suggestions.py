"""Accepting and rejecting the lessons that the logs suggest."""

from typing import get_args

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response

from service.console.context import console
from service.console.errors import ConsoleError
from service.console.suggestions import ASSISTANT, Stored, Verdict
from service.console.views.common import done, operator
from service.console.views.models import launch

pages = Blueprint("suggestions", __name__, url_prefix="/suggestions")


@pages.get("")
def index() -> str:
    stored = console().suggestions.all()
    groups: dict[str, list[Stored]] = {}
    for each in stored:
        if not each.verdict:
            groups.setdefault(each.suggestion.kind, []).append(each)
    return render_template(
        "console/suggestions.html",
        groups=groups,
        decided=[each for each in stored if each.verdict],
        job=next(iter(console().jobs.recent(1, kind="suggest")), None),
        supported=console().settings.assistant == ASSISTANT,
    )


@pages.post("/find")
def find() -> Response:
    if console().settings.assistant != ASSISTANT:
        raise ConsoleError("Only the cinema assistant's logs suggest lessons.")
    launch("suggest", {})
    return done()


@pages.post("/<key>")
def decide(key: str) -> Response:
    verdict = next((each for each in get_args(Verdict) if each == request.form.get("verdict")), None)
    if verdict is None:
        raise ConsoleError("A suggestion is accepted or rejected.")
    console().suggestions.decide(key, verdict, operator())
    return done(message="Accepted. The next training learns it." if verdict == "accepted" else "")
