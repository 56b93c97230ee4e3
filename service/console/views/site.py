"""The programme as Usher read it, and corrections to how it reads the site's templates."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, jsonify, render_template, request
from werkzeug.wrappers import Response

from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.listing import read_listing
from policy.pages.profile import ProfileError
from policy.pages.programme import Programme
from policy.pages.reading import Reading
from policy.pages.template import template_slots
from policy.pages.visits import Visit, Way
from policy.schema.showing import Place
from policy.teaching.site.summary import steps_in_words
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.views.common import done, number, operator
from worker.messages import Picture
from worker.page import Page

MOST_DAYS = 31
MOST_ROWS = 300
KINDS = {
    Label.MOVIE: "a film's title",
    Label.DATE: "a date",
    Label.TIME: "a start time",
    Label.THEATRE: "a theatre",
    Label.FORMAT: "a format",
    Label.SOLD_OUT: "sold out",
}

pages = Blueprint("site", __name__, url_prefix="/site")


@pages.get("")
def index() -> str:
    surveyor, url = console().services.surveyor, request.args.get("page", "")
    programme = surveyor.programme or Programme()
    days = programme.days(Place())[:MOST_DAYS]
    day = request.args.get("day") or next(iter(days), "")
    return render_template(
        "console/site.html",
        has_site=bool(console().settings.site_url and console().services.assistants.uses_browser),
        surveyor=surveyor,
        programme=programme,
        days=[
            (each, len(programme.within(Place(date=each))), programme.covers(Place(date=each)))
            for each in days
        ],
        day=day,
        showings=programme.within(Place(date=day)),
        most_rows=MOST_ROWS,
        url=url,
        kinds=KINDS,
        checkout_in_words=steps_in_words(surveyor.profile.profile.checkout),
        versions=surveyor.profiles.history(8),
        **_page_as_read(url, programme),
    )


def _page_as_read(url: str, programme: Programme) -> dict[str, Any]:
    services = console().services
    if not (reader := services.assistants.reader):
        return {"trouble": "The model is still loading."}
    try:
        page = console().site_pages.get(url).page
    except ConsoleError as error:
        return {"trouble": str(error)}
    examples = services.surveyor.profiles.current().profile.labels_by_slot
    known = replace(programme.directory if programme.showings else Directory(), examples=examples)
    reading = Reading(page, reader.label(page, known), known, reader.now().date())
    texts = [
        (index, element.text, " ".join(sorted(reading.labels[index].intersection(KINDS))))
        for index, element in enumerate(page.elements)
        if element.text
    ]
    listing = read_listing(reading, Visit("guess", Way(page.url), None))
    return {"page": page, "texts": texts, "listing": listing}


@pages.get("/page.jpg")
def picture() -> Response:
    return Response(_picture().jpeg, mimetype="image/jpeg")


@pages.get("/page.json")
def boxes() -> Response:
    return jsonify(_picture().model_dump(include={"width", "height", "boxes"}))


def _picture() -> Picture:
    scene = console().site_pages.get(request.args.get("page", "")).scene
    drawn = console().services.browsers.picture(scene, whole_page=True)
    return drawn or abort(503, "No browser is free to draw the picture. Try again in a moment.")


@pages.post("/correct")
def correct() -> Response:
    page = console().site_pages.get(request.form.get("page", "")).page
    index = _chosen_element(page)
    labels = tuple(label for label in KINDS if label in request.form.getlist("shows"))
    words = " and ".join(KINDS[label] for label in labels) or "none of these"
    if Label.TIME in labels and page.elements[index].kind in ("link", "button"):
        labels += (Label.BOOK,)
    slots = template_slots(page)
    note = f"Texts like “{page.elements[index].text[:60]}” show {words}"
    surveyor = console().services.surveyor
    surveyor.profiles.change(lambda profile: profile.corrected(slots[index], labels), operator(), note)
    surveyor.sync()
    return done(message=f"{note}: {slots.count(slots[index])} on this page. The site is being read again.")


def _chosen_element(page: Page) -> int:
    if request.form.get("snapshot") != page.snapshot:
        raise ConsoleError("The page has changed since you saw it. Reload, and choose again.")
    choices = {f"text:{index}": index for index, element in enumerate(page.elements) if element.text}
    if (index := choices.get(request.form.get("element", ""))) is None:
        raise ConsoleError("Choose a text on the page first.")
    return index


@pages.post("/rollback")
def roll_back() -> Response:
    surveyor = console().services.surveyor
    if number("version") != surveyor.profiles.current().version:
        raise ConsoleError("The profile has changed since you saw it.")
    try:
        saved = surveyor.profiles.roll_back(operator())
    except ProfileError as error:
        raise ConsoleError(f"Nothing was undone: {error}.") from error
    surveyor.sync()
    return done(message=f"{saved.note}.")


@pages.post("/read")
def read_again() -> Response:
    console().site_pages.forget(request.form.get("page", ""))
    console().services.surveyor.ask_again()
    return done(message="The site is being read again.")


@pages.post("/rehearse")
def rehearse() -> Response:
    console().services.rehearsals.ask()
    return done(message="Usher rehearses as soon as the site has been read.")
