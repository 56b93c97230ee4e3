"""Exporting and importing logs."""

from collections.abc import Iterable

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response

from service.console import exports
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.imports import import_logs
from service.console.views.common import done, selection

pages = Blueprint("data", __name__, url_prefix="/data")


@pages.get("")
def index() -> str:
    models = [version.name for version in console().registry.versions()]
    return render_template(
        "console/data.html", models=models, studies=console().studies.all(), selection=selection()
    )


@pages.get("/conversations")
def conversations() -> Response:
    console().digester.catch_up()
    database = console().database
    ids = request.args.getlist("id") or exports.selected(database, selection())
    if request.args.get("format") == "csv":
        return _download(exports.csv_lines(database, ids), "conversations.csv", "text/csv")
    return _download(exports.json_lines(database, ids), "conversations.jsonl", "application/jsonl")


@pages.get("/lessons")
def lessons() -> Response:
    return _download(exports.lesson_lines(console().lessons), "lessons.jsonl", "application/jsonl")


@pages.post("/import")
def upload() -> Response:
    if not (file := request.files.get("file")):
        raise ConsoleError("Choose a file first.")
    result = import_logs(console().database, console().digester, file.stream, "restore" in request.form)
    if result.faulty:
        raise ConsoleError(str(result))
    return done(message=str(result))


def _download(lines: Iterable[str], name: str, mimetype: str) -> Response:
    return Response(
        lines, mimetype=mimetype, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
