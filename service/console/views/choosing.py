"""Choosing a reply or an action in the bot's place, as operators, wizards and trainers all do."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from flask import Blueprint, render_template, request
from pydantic import TypeAdapter
from werkzeug.wrappers import Response

from policy.assistant import Candidate, Choice, Dialogue, InvalidChoiceError
from service.console import transcript
from service.console.comparison import CHOICE
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.views.common import done, number, operator, parsed
from service.runner.abilities import TakesWishes
from service.runner.desk import DeskError
from service.validation import checked_text
from worker.page import Element, page_from_json

TOKENS = TypeAdapter(tuple[str, ...])
VERBS = {"field": "type", "select": "select"}

pages = Blueprint("choosing", __name__)


@dataclass(frozen=True, slots=True)
class Options:
    replies: Sequence[tuple[str, Candidate]] = ()  # each with its value in the form
    actions: Sequence[tuple[str, Candidate]] = ()
    parts: Mapping[str, str] | None = None  # each single act in words, by its value in the form
    speaks: bool = True  # the policy would rather reply than act
    slots: Sequence[str] = ()  # of the wishes that can be edited
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Screen:
    seq: int
    title: str
    snapshot: str = ""  # empty where the page was not kept, as in an imported conversation
    controls: Sequence[tuple[int, str, Element]] = ()  # each with its index and its verb
    has_used: bool = False


def options(conversation_id: str) -> Options:
    try:
        dialogue = console().desk.dialogue(conversation_id)
    except DeskError as error:
        return Options(problem=str(error))
    replies, actions = (
        [(json.dumps(asdict(candidate.choice)), candidate) for candidate in candidates]
        for candidates in (dialogue.replies(5), dialogue.actions(5))
    )
    parts = {
        json.dumps(tokens): _in_words(dialogue, name, tokens) for name, tokens in dialogue.sayable().items()
    }
    # The page says which reply is selected. It stays on offer while it can be said, among the best or not.
    if (selected := request.headers.get("X-Selected")) and selected not in dict(replies):
        with suppress(ConsoleError, InvalidChoiceError):
            if (choice := parsed(CHOICE, selected)).tokens:
                replies.append((selected, Candidate(choice, dialogue.preview(choice.tokens).text, 0)))
    assistant = console().services.assistants.get(console().log.get(conversation_id).model)
    slots = assistant.slots if isinstance(dialogue, TakesWishes) else ()
    return Options(replies, actions, parts, dialogue.wants_to_speak() or not actions, slots)


def _in_words(dialogue: Dialogue, name: str, tokens: Sequence[str]) -> str:
    """What the act says or, if it cannot be said alone, its name as words."""
    try:
        return dialogue.preview(tokens).text
    except InvalidChoiceError:
        return " ".join(re.findall(r"[^\W_]+", name)).capitalize()


def screen(conversation_id: str, moment: transcript.Moment) -> Screen | None:
    if moment.page is None:
        return None
    if (scenes := console().log.scenes(conversation_id, moment.page.seq)) is None:
        return Screen(moment.page.seq, moment.page.payload["title"])
    page = page_from_json(scenes.page)
    controls = [
        (index, VERBS.get(element.kind, "click"), element)
        for index, element in enumerate(page.elements)
        if element.kind != "text" and not element.disabled
    ]
    just_used = bool(scenes.used and moment.decision and moment.decision.seq < moment.page.seq)
    return Screen(moment.page.seq, page.title, page.snapshot, controls, just_used)


def chosen(conversation_id: str) -> Choice:
    """What the form asks for, provided that the conversation is still where the form showed it."""
    if number("step") != transcript.moment(console().log.events(conversation_id)).seq:
        raise ConsoleError("The conversation has moved on. Look again, then choose.")
    if "element" in request.form:
        return parsed(CHOICE, json.dumps({"action": _action()}))
    value = request.form.get("choice", "")
    choice = Choice(_composed()) if value == "composed" else parsed(CHOICE, value or "{}")
    if not (choice.tokens or choice.action):
        raise ConsoleError("Choose a reply first.")
    return choice


def _action() -> dict[str, Any]:
    form = request.form
    verb, _, index = form["element"].partition(":")
    if not verb:
        raise ConsoleError("Choose something on the page first.")
    if verb in ("back", "home"):
        return {"verb": verb}
    text = form.get("text", "") if verb != "click" else ""
    text = text and checked_text(text, console().settings.max_message_length)
    return {"verb": verb, "snapshot": form.get("snapshot", ""), "element": index, "text": text}


def _composed() -> tuple[str, ...]:
    return tuple(token for part in request.values.getlist("part") for token in parsed(TOKENS, part))


@pages.post("/conversations/<conversation_id>/step")
def demonstrate(conversation_id: str) -> Response:
    if console().log.get(conversation_id).source == "teaching":
        raise ConsoleError("A teaching dialogue goes on from its own page.")
    console().classroom.choose(conversation_id, operator(), chosen(conversation_id), "demonstration")
    return done()


@pages.get("/conversations/<conversation_id>/preview")
def preview(conversation_id: str) -> str:
    try:
        text = console().desk.dialogue(conversation_id).preview(_composed()).text
    except InvalidChoiceError as error:
        text = f"This cannot be said: {error}"
    return render_template("console/preview.html", text=text)
