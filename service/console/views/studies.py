"""Study links: the operators' page, and the participants' way in."""

import random

from flask import Blueprint, abort, redirect, render_template, request
from werkzeug.wrappers import Response

from service.console.context import console
from service.console.studies import MAX_PLACES, Study, StudySource
from service.console.views.common import done, number
from service.rate_limit import RateLimit
from service.web.security import is_direct_loopback

CLOSED = "This study is closed, or the link is wrong."
STARTS_PER_MINUTE = 10

pages = Blueprint("studies", __name__, url_prefix="/studies")
public = Blueprint("public", __name__)
_starts = RateLimit(STARTS_PER_MINUTE)


@pages.get("")
def index() -> str:
    console().digester.catch_up()
    address = console().settings.public_url or request.host_url.rstrip("/")
    return render_template("console/studies.html", studies=console().studies.results(), address=address)


@pages.post("")
def create() -> Response:
    source: StudySource = "wizard" if request.form.get("source") == "wizard" else "study"
    console().studies.create(request.form.get("name", ""), source, number("places", 1, MAX_PLACES))
    return done()


@pages.post("/<code>/close")
def close(code: str) -> Response:
    console().studies.close(code)
    return done()


@public.get("/<code>")
def invite(code: str) -> str:
    """Opening the link takes no place, as mail and chat programs open links to preview them."""
    _open_study(code)
    return render_template("console/invite.html")


@public.post("/<code>")
def join(code: str) -> Response:
    study, services = _open_study(code), console().services
    if not (is_direct_loopback(request.environ) or _starts.allows(request.remote_addr or "")):
        abort(429, f"Too many new chats from your address: the limit is {STARTS_PER_MINUTE} a minute.")
    if study.source == "wizard" and not services.anyone_there():
        abort(503, "This study is not running just now. Please try the link again later.")
    card = services.assistants.get().goal_card(random.Random())
    if not console().studies.take_place(code):
        abort(404, CLOSED)
    conversation, token = services.runner.create(study.source, card)
    console().studies.enrol(code, conversation.id)
    if study.source == "wizard":
        with console().log.edit(conversation.id) as edit:
            edit.set(needs_help="wizard")
    return redirect(f"/#token={token}", 303)


def _open_study(code: str) -> Study:
    study = console().studies.get(code)
    return study if study and study.is_open else abort(404, CLOSED)
