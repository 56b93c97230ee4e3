"""What all views share: reading a form, answering it, and showing errors and times."""

import time
from collections.abc import Callable
from datetime import date, datetime
from typing import Any, TypeVar

from flask import Blueprint, g, make_response, redirect, render_template, request
from pydantic import TypeAdapter, ValidationError
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.wrappers import Response

from policy.assistant import InvalidChoiceError
from service.assistants import NotReadyError
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.figures import Selection
from service.console.records import first_fault
from service.runner.desk import DeskError
from service.store.records import UnknownConversationError
from service.validation import RefusedError

Value = TypeVar("Value")
SOURCES = ("customer", "study", "teaching", "wizard")
MAX_NUMBER = 2**31 - 1


def operator() -> str:
    return str(g.session.operator)


def in_place() -> bool:
    """Whether the console's script sent this request, and will show the answer without leaving the page."""
    return request.headers.get("X-Requested-With") == "fetch"


def done(then: str = "", message: str = "") -> Response:
    """The answer to a form that worked."""
    if not in_place():
        return redirect(then or "/console/", 303)
    return Response(message, headers={"Location": then} if then else {}, mimetype="text/plain")


def number(name: str, low: int = 0, high: int = MAX_NUMBER, default: int | None = None) -> int:
    value = request.values.get(name, type=int) if request.values.get(name) else default
    if value is None or not low <= value <= high:
        raise ConsoleError(f"The {name} must be a whole number from {low} to {high}.")
    return value


def parsed(shape: TypeAdapter[Value], text: str) -> Value:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        raise ConsoleError(f"The form is malformed ({first_fault(error)}).") from None


def selection() -> Selection:
    given = request.args
    try:
        since, until = (
            date.fromisoformat(day) if (day := given.get(name)) else None for name in ("since", "until")
        )
    except ValueError:
        raise ConsoleError("Dates are written like 2027-03-14.") from None
    return Selection(given.get("source", ""), given.get("model", ""), since, until, given.get("study", ""))


def prepare(blueprint: Blueprint) -> None:
    blueprint.before_request(_refuse_nul)
    blueprint.after_request(_keep_private)
    blueprint.context_processor(_shared)
    for error in (ConsoleError, DeskError, InvalidChoiceError, NotReadyError, RefusedError, HTTPException):
        blueprint.register_error_handler(error, _explain)
    missing = NotFound("There is no such conversation. It may have been erased.")
    blueprint.register_error_handler(UnknownConversationError, lambda error: _explain(missing))


def _refuse_nul() -> None:
    """PostgreSQL cannot hold or look up such text."""
    if any("\0" in text for text in (request.path, *request.values.values())):
        raise ConsoleError("The request holds a NUL character.")


def _keep_private(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _shared() -> dict[str, Any]:
    fault = console().services.surveyor.profile.profile.checkout.fault
    return {
        "signed_in": g.get("session"),
        "sources": SOURCES,
        "settings": console().settings,
        "checkout_fault": fault,
    }


def _explain(error: Exception) -> Response:
    status, message = ConsoleError.status, str(error)
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or error.name
    if in_place():
        return Response(message, status, mimetype="text/plain")
    return make_response(render_template("console/error.html", message=message), status)


def _age(moment: float) -> str:
    seconds = max(time.time() - moment, 0)
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f} {unit}"
    return "now"


def _clock(moment: float, shape: str = "%d %b %Y, %H:%M") -> str:
    return datetime.fromtimestamp(moment, console().settings.timezone).strftime(shape)


FILTERS: dict[str, Callable[..., str]] = {"age": _age, "clock": _clock, "formatted": format}
