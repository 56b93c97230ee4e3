"""The operators' accounts."""

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response

from service.console.context import console
from service.console.errors import ConsoleError
from service.console.views.common import done, operator

pages = Blueprint("operators", __name__, url_prefix="/operators")


@pages.get("")
def index() -> str:
    return render_template("console/operators.html", operators=console().accounts.all())


@pages.post("")
def add() -> Response:
    name = console().accounts.add(request.form.get("name", ""), request.form.get("password", ""))
    return done(message=f"Added {name}.")


@pages.post("/reset")
def reset() -> Response:
    console().accounts.reset(name := request.form.get("name", ""), request.form.get("password", ""))
    return done(message=f"{name} has a new password, and was signed out.")


@pages.post("/disable")
def disable() -> Response:
    if (name := request.form.get("name", "").strip().lower()) == operator():
        raise ConsoleError("Only a colleague can disable your account.")
    console().accounts.disable(name)
    return done(message=f"Disabled {name}.")
