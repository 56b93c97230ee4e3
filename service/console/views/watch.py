"""The inbox: watching a conversation, replaying it, and taking it over."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from flask import Blueprint, abort, jsonify, render_template, request, url_for
from werkzeug.wrappers import Response

from policy.assistant import Json
from service.assistants import NotReadyError
from service.console import erasure, inbox, transcript
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.views import choosing, teach
from service.console.views.common import done, number, operator
from service.runner.desk import DeskError
from service.store.records import Conversation, Event
from service.web.pages import SEQ
from worker.messages import Picture

ONE = "/conversations/<conversation_id>"

pages = Blueprint("watch", __name__)


@pages.get("/")
def index() -> str:
    return render_template("console/inbox.html", **_listing())


@pages.get(ONE)
def show(conversation_id: str) -> str:
    conversation, log = console().log.get(conversation_id), console().log.events(conversation_id)
    step = number("step", default=0) or None
    moment = transcript.moment(log, step)
    mine = conversation.holder == operator() and conversation.source != "teaching"
    return render_template(
        "console/conversation.html",
        conversation=conversation,
        lines=transcript.lines(log),
        moment=moment,
        replaying=step is not None,
        mine=mine,
        can_hold=_can_hold(conversation_id),
        goal=None if conversation.hides_goal else conversation.goal,
        ratings=console().lessons.ratings(conversation_id),
        labelling=_labelling(conversation, log, moment.heard) if step else None,
        screen=choosing.screen(conversation_id, moment),
        options=choosing.options(conversation_id) if mine and step is None else None,
        **_listing(),
    )


def _labelling(conversation: Conversation, log: Sequence[Event], heard: Event | None) -> Json | None:
    if heard is None or conversation.assistant != console().settings.assistant:
        return None
    taught = console().lessons.correction(conversation.id, transcript.typed_at(log, heard))
    with suppress(NotReadyError):  # the log can still be read while the site is down
        return teach.labelling(heard, taught)
    return None


def _listing() -> dict[str, Any]:
    given = {name: value for name in inbox.Search.__slots__ if (value := request.args.get(name))}
    search = inbox.Search(**given)
    console().digester.catch_up()
    return {
        "search": search,
        "query": given,
        "listing": inbox.find(console().database, search, operator()),
        "models": [version.name for version in console().registry.versions()],
        "inbox": inbox,
    }


def _can_hold(conversation_id: str) -> bool:
    conversation = console().log.get(conversation_id)
    if conversation.source == "wizard":
        return bool(conversation.needs_help)
    # An imported conversation has no state, and no customer at the other end.
    return conversation.source != "teaching" and console().log.snapshot(conversation_id) is not None


@pages.post(f"{ONE}/hold")
def hold(conversation_id: str) -> Response:
    if not _can_hold(conversation_id):
        raise ConsoleError("This conversation cannot be taken over.")
    if not console().desk.hold(conversation_id, operator(), request.form.get("from", "")):
        raise ConsoleError(f"{console().log.get(conversation_id).holder} already holds this conversation.")
    has_page = any(event.type == "page" for event in console().log.events(conversation_id))
    if console().services.assistants.uses_browser and not has_page:
        # The hold stands even if this fails: an operator is needed most when the site is down.
        with suppress(DeskError):
            console().desk.open_site(conversation_id, operator())
    return done()


@pages.post(f"{ONE}/release")
def release(conversation_id: str) -> Response:
    console().desk.release(conversation_id, operator())
    return done()


@pages.post(f"{ONE}/resolve")
def resolve(conversation_id: str) -> Response:
    """Clears the call for help, which also ends a wizard's conversation."""
    with console().log.edit(conversation_id) as edit:
        if edit.conversation.holder not in ("", operator()):
            raise ConsoleError(f"{edit.conversation.holder} holds this conversation.")
        if edit.conversation.source != "wizard":
            edit.set(needs_help="")
    console().desk.end_wizard_chat(conversation_id)
    return done()


@pages.post(f"{ONE}/say")
def say(conversation_id: str) -> Response:
    console().desk.say(conversation_id, operator(), request.form.get("text", ""))
    return done()


@pages.post(f"{ONE}/wish")
def wish(conversation_id: str) -> Response:
    form = request.form
    console().desk.set_wish(conversation_id, operator(), form.get("slot", ""), form.get("text", ""))
    return done()


@pages.post(f"{ONE}/erase")
def erase(conversation_id: str) -> Response:
    console().log.get(conversation_id)
    return done(url_for(".index"), erasure.erase_on_request(console().store, [conversation_id]))


@pages.get(f"{ONE}/frames/{SEQ}.jpg")
def frame(conversation_id: str, seq: int) -> Response:
    return Response(_picture(conversation_id, seq).jpeg, mimetype="image/jpeg")


@pages.get(f"{ONE}/frames/{SEQ}.json")
def boxes(conversation_id: str, seq: int) -> Response:
    return jsonify(_picture(conversation_id, seq).model_dump(include={"width", "height", "boxes"}))


def _picture(conversation_id: str, seq: int) -> Picture:
    scenes, used = console().log.scenes(conversation_id, seq), "used" in request.args
    if not (scene := scenes and (scenes.used if used else scenes.after)):
        abort(404, "That event has no picture.")
    picture = console().services.browsers.picture(scene, whole_page=not used)
    return picture or abort(503, "No browser is free to draw the picture. Try again in a moment.")
