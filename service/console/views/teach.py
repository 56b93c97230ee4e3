"""Teaching: a trainer plays the customer, then picks and rates what the bot should do."""

import json
from dataclasses import asdict
from itertools import zip_longest

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from policy.assistant import GoalCard, Json
from policy.language.tagged import Tagged
from policy.teaching.lessons import Kind
from service.console import transcript
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.labels import TAGGED, Correction, Label, as_heard, intents_of, labels_of
from service.console.teaching import Teaching
from service.console.views import choosing
from service.console.views.common import done, number, operator, parsed
from service.store.records import Conversation, Event

MAX_QUERY_LENGTH = 200
ONE = "/teach/<conversation_id>"

pages = Blueprint("teach", __name__)


@pages.get("/teach")
def index() -> str:
    registry, recent = console().registry, console().classroom.recent(operator())
    last = console().classroom.get(recent[0][0].id) if recent else None
    return render_template(
        "console/teach.html",
        versions=registry.versions(),
        live=registry.live(),
        recent=recent,
        last=last or Teaching(operator()),
        browsing=console().services.assistants.uses_browser,
    )


@pages.post("/teach")
def start() -> Response:
    form = request.form
    teaching = Teaching(
        operator(),
        mode="evaluate" if form.get("mode") == "evaluate" else "teach",
        templated=form.get("input") == "templated",
        reviews_actions="reviews_actions" in form,
    )
    conversation_id = console().classroom.start(teaching, console().registry.require(form.get("model", "")))
    return done(url_for(".show", conversation_id=conversation_id))


@pages.post("/conversations/<conversation_id>/branch")
def branch(conversation_id: str) -> Response:
    origin = console().log.get(conversation_id)
    if origin.hides_goal:
        raise ConsoleError("Finish the wizard's conversation first: teaching would show its goal.")
    branched = console().classroom.branch(origin, number("step", 1), operator(), console().registry.live())
    return done(url_for(".show", conversation_id=branched))


@pages.get(ONE)
def show(conversation_id: str) -> Response | str:
    conversation, classroom = console().log.get(conversation_id), console().classroom
    teaching = classroom.get(conversation_id)
    if teaching is None or teaching.trainer != operator():
        return redirect(url_for("console.watch.show", conversation_id=conversation_id))
    log = console().log.events(conversation_id)
    moment, ratings = transcript.moment(log), console().lessons.ratings(conversation_id)
    owes_reply = not teaching.finished and classroom.owes_reply(conversation_id)
    may_write = not (owes_reply or teaching.finished)
    unrated = teaching.mode == "evaluate" and moment.decision and moment.seq not in ratings
    return render_template(
        "console/lesson.html",
        conversation=conversation,
        teaching=teaching,
        earlier=transcript.lines(classroom.earlier_events(teaching)),
        lines=transcript.lines(log),
        moment=moment,
        ratings=ratings,
        owes_reply=owes_reply,
        unrated=unrated,
        screen=choosing.screen(conversation_id, moment),
        options=choosing.options(conversation_id) if owes_reply and teaching.mode == "teach" else None,
        labelling=labelling(moment.heard) if owes_reply else None,
        messages=_messages(conversation) if teaching.templated and may_write else (),
    )


@pages.get(f"{ONE}/messages")
def messages(conversation_id: str) -> str:
    return render_template("console/messages.html", messages=_messages(_mine(conversation_id)[0]))


def _messages(conversation: Conversation) -> list[tuple[str, str]]:
    """Each as its value in the form, and its text."""
    query = request.args.get("query", "")[:MAX_QUERY_LENGTH]
    assistant = console().services.assistants.get(conversation.model)
    found = assistant.templated_messages(query, conversation.goal or GoalCard(()))
    return [(json.dumps(asdict(message)), message.text) for message in found]


def _mine(conversation_id: str) -> tuple[Conversation, Teaching]:
    conversation, teaching = console().log.get(conversation_id), console().classroom.get(conversation_id)
    if teaching is None or teaching.trainer != operator():
        abort(403, "This is not one of your teaching dialogues.")
    if teaching.finished:
        raise ConsoleError("This dialogue is finished.")
    return conversation, teaching


@pages.post(f"{ONE}/say")
def say(conversation_id: str) -> Response:
    _, teaching = _mine(conversation_id)
    form = request.form
    message = parsed(TAGGED, form.get("message", "")) if teaching.templated else form.get("text", "")
    console().classroom.say(conversation_id, teaching, message)
    return done()


@pages.post(f"{ONE}/pick")
def pick(conversation_id: str) -> Response:
    _, teaching = _mine(conversation_id)
    if teaching.mode != "teach":
        raise ConsoleError("In an evaluation, the model chooses alone.")
    choice, rating = choosing.chosen(conversation_id), number("rating", 1, 5)
    kind: Kind = (
        "element" if choice.action else "composed" if request.form["choice"] == "composed" else "picked"
    )
    console().classroom.choose(conversation_id, operator(), choice, kind, rating)
    console().classroom.advance(conversation_id, teaching)
    return done()


@pages.post(f"{ONE}/resume")
def resume(conversation_id: str) -> Response:
    """For a turn that was cut short, as by a browser that did not answer."""
    console().classroom.advance(conversation_id, _mine(conversation_id)[1])
    return done()


@pages.post(f"{ONE}/rate")
def rate(conversation_id: str) -> Response:
    _, teaching = _mine(conversation_id)
    moment = transcript.moment(console().log.events(conversation_id))
    if teaching.mode != "evaluate" or not moment.decision or number("step") != moment.seq:
        raise ConsoleError("Only the latest reply of an evaluation can be rated.")
    console().lessons.rate(conversation_id, moment.seq, number("rating", 1, 5))
    return done()


@pages.post(f"{ONE}/correct")
def correct(conversation_id: str) -> Response:
    conversation, teaching = _mine(conversation_id)
    if teaching.mode != "teach":
        raise ConsoleError("In an evaluation, the tagger's labels stand.")
    console().classroom.rehear(conversation, teaching, _correction())
    return done(message="The labels are corrected.")


@pages.post("/conversations/<conversation_id>/correct")
def correct_logged(conversation_id: str) -> Response:
    console().classroom.correct(
        console().log.get(conversation_id), number("step", 1), _correction(), operator()
    )
    return done(message="Kept as a lesson for the next training. This conversation stays as it was.")


def _correction() -> Correction:
    rows = zip_longest(*map(request.form.getlist, Label._fields), fillvalue="")
    labels = [Label(slot, words.strip(), means.strip()) for slot, words, means in rows]
    if unplaced := [each for each in labels if each.means and not (each.slot and each.words)]:
        raise ConsoleError(f"Say which words mean “{unplaced[0].means}”, and choose their slot.")
    intents = [each for each in request.form.getlist("intent") if each]
    return Correction([each for each in labels if each.slot and each.words], intents)


def labelling(heard: Event | None, taught: Tagged | None = None) -> Json | None:
    """What the form for correcting a message shows: its labels as last taught, or else as heard."""
    if heard is None:
        return None
    assistant, message = console().services.assistants.get(), taught or as_heard(heard)
    known = {"slots": assistant.slots, "intents": intents_of(assistant)}
    return known | {"labels": labels_of(message), "acts": list(message.acts), "taught": bool(taught)}


@pages.post(f"{ONE}/finish")
def finish(conversation_id: str) -> Response:
    _mine(conversation_id)
    console().classroom.finish(conversation_id)
    return done()
