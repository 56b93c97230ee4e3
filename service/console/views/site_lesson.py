"""An operator books once in Usher's own browser, sees what was learned, and confirms the purchase."""

import json
import re
from typing import Any

from flask import Blueprint, abort, jsonify, render_template, request, url_for
from werkzeug.wrappers import Response

from policy.teaching.site.demonstration import Booked, Demonstration, LessonError
from policy.teaching.site.learning import learn
from policy.teaching.site.summary import requests_in_words, steps_in_words
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.views.common import done, number, operator
from worker.messages import Picture
from worker.page import Action, Verb

VERBS: dict[str, Verb] = {"field": "type", "select": "select"}
_LINE = re.compile(r"\s*(\d\d?)\s*(?:[x×]\s)?\s*(\S.*?)\s*")

pages = Blueprint("site_lesson", __name__, url_prefix="/site/lesson")


@pages.get("")
def index() -> str:
    lesson = console().site_lessons.current()
    shown = lesson and console().site_lessons.demonstration(lesson)
    return render_template(
        "console/site_lesson.html", lesson=lesson, verbs=VERBS, **(_findings(shown) if shown else {})
    )


def _findings(shown: Demonstration) -> dict[str, Any]:
    changes = list(shown.changes())
    try:
        learned = learn(shown)
    except LessonError as error:
        return {"changes": changes, "doubt": str(error)}
    words = [*steps_in_words(learned.checkout), *requests_in_words(learned.requests)]
    return {"changes": changes, "learned": learned, "words": words}


@pages.get("/page.jpg")
def picture() -> Response:
    return Response(_picture().jpeg, mimetype="image/jpeg")


@pages.get("/page.json")
def boxes() -> Response:
    return jsonify(_picture().model_dump(include={"width", "height", "boxes"}))


def _picture() -> Picture:
    lesson = console().site_lessons.current() or abort(404, "No lesson is under way.")
    drawn = console().services.browsers.picture(lesson.scene, whole_page=True)
    return drawn or abort(503, "No browser is free to draw the picture. Try again in a moment.")


@pages.post("/start")
def start() -> Response:
    if not console().settings.site_url:
        raise ConsoleError("This assistant uses no site.")
    console().site_lessons.start()
    return done(url_for(".index"))


@pages.post("/act")
def act() -> Response:
    lessons, form = console().site_lessons, request.form
    lesson, snapshot, chosen = lessons.current(), form.get("snapshot", ""), form.get("element", "")
    elements = lesson.page.elements if lesson else ()
    index = next((at for at in range(len(elements)) if chosen.endswith(f":{at}")), None)
    if chosen == "look":
        lessons.look_again()
    elif chosen in ("back", "home"):
        lessons.act(Action("back" if chosen == "back" else "home"))
    elif index is None:
        raise ConsoleError("Choose something on the page first.")
    elif "sold_out" in form:
        lessons.mark_sold_out(snapshot, index)
        return done(message="Usher will take those words for sold out.")
    else:
        verb = VERBS.get(elements[index].kind, "click")
        lessons.act(
            Action(verb, snapshot, index, form.get("text", "") * (verb != "click"), secret=verb == "type")
        )
    return done()


@pages.post("/order")
def describe() -> Response:
    lines = [_LINE.fullmatch(part) for part in request.form.get("types", "").split(",")]
    if not all(lines):
        raise ConsoleError("Write the tickets as the site names them, like this: 2 Adult, 1 Child")
    order = {name: request.form.get(name, "").strip() or None for name in ("movie", "email", "name", "phone")}
    types = {line[2]: int(line[1]) for line in lines if line}
    try:
        console().site_lessons.describe(Booked.read(json.dumps(order | {"types": types}).encode()))
    except LessonError as error:
        raise ConsoleError(str(error)) from error
    return done()


@pages.post("/confirm")
def confirm() -> Response:
    learned = console().site_lessons.confirm(number("purchase"), operator())
    message = f"Stored. Usher sells once its rehearsal passes. The lesson's own order is {learned.code}."
    return done(url_for("console.site.index"), message)


@pages.post("/discard")
def discard() -> Response:
    console().site_lessons.discard()
    return done(url_for("console.site.index"), "The lesson was dropped. Any order that it made stands.")
