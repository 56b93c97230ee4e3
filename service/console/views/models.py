"""Training, comparing, promoting and rolling back."""

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response

from policy.assistant import Json
from service.console.comparison import GROUPS, MAX_EPISODES
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.jobs import Kind
from service.console.lessons import KINDS
from service.console.views.common import done, number, operator
from service.web.pages import SEQ

pages = Blueprint("models", __name__, url_prefix="/models")


@pages.get("")
def index() -> str:
    registry, jobs = console().registry, console().jobs
    if any(job.running for job in jobs.recent(1)):
        jobs.fail_silent()
    return render_template(
        "console/models.html",
        versions=registry.versions(),
        live=registry.live(),
        releases=registry.history(),
        jobs=jobs.recent(),
        tallies=console().lessons.tallies(),
        kinds=KINDS,
        groups=GROUPS,
    )


@pages.post("/train")
def train() -> Response:
    if not any(tally.kept for tally in console().lessons.tallies().values()):
        raise ConsoleError("There is nothing to learn from yet. Teach a turn, and rate it 4 or 5.")
    base, method = console().registry.require(request.form.get("base", "")), request.form.get("method")
    return _launch(
        "train", {"base": base, "bootstrap": method == "bootstrap", "rehearse": method == "rehearse"}
    )


@pages.post("/compare")
def compare() -> Response:
    episodes = number("episodes", 1, MAX_EPISODES)
    return _launch(
        "compare", console().registry.rivals(request.form.get("model", "")) | {"episodes": episodes}
    )


def _launch(kind: Kind, options: Json) -> Response:
    jobs = console().jobs
    jobs.launch(jobs.create(kind, options, operator()), console().settings)
    return done()


@pages.post(f"/jobs/{SEQ}/stop")
def stop(seq: int) -> Response:
    console().jobs.finish(seq, error=f"Stopped by {operator()}.")
    return done()


@pages.post("/promote")
def promote() -> Response:
    name = console().registry.require(request.form.get("model", ""))
    try:
        console().services.assistants.get(name)
    except (ValueError, OSError) as error:
        raise ConsoleError(f"{name} cannot be loaded, so it was not promoted: {error}") from error
    console().registry.promote(name, operator())
    return done(message=f"New conversations now get {name}.")


@pages.post("/rollback")
def roll_back() -> Response:
    live = console().registry.roll_back(operator(), expected=request.form.get("model", ""))
    return done(message=f"New conversations now get {live}.")
