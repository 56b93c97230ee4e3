"""Training, comparing, promoting and rolling back."""

from flask import Blueprint, abort, render_template, request, url_for
from werkzeug.wrappers import Response

from policy.assistant import Json
from service.console.comparison import GROUPS, MAX_EPISODES
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.jobs import MAX_FINDINGS, Kind
from service.console.lessons import KINDS
from service.console.views.common import done, number, operator
from service.web.pages import SEQ

pages = Blueprint("models", __name__, url_prefix="/models")


@pages.get("")
def index() -> str:
    registry, jobs = console().registry, console().jobs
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
        raise ConsoleError("There is nothing to learn from yet. Correct a message, or teach a turn.")
    base, method = console().registry.require(request.form.get("base", "")), request.form.get("method")
    guarded = method not in ("bootstrap", "lessons")
    launch("train", {"base": base, "bootstrap": method == "bootstrap", "rehearse": guarded})
    return done()


@pages.post("/compare")
def compare() -> Response:
    episodes = number("episodes", 1, MAX_EPISODES)
    launch("compare", console().registry.rivals(request.form.get("model", "")) | {"episodes": episodes})
    return done()


def launch(kind: Kind, options: Json) -> int:
    jobs = console().jobs
    job_id = jobs.create(kind, options, operator())
    jobs.launch(job_id, console().settings)
    return job_id


@pages.get(f"/jobs/{SEQ}")
def job(seq: int) -> str:
    jobs = console().jobs
    jobs.recent(1)  # which ends one that has gone silent
    shown = jobs.get(seq)
    if shown.kind not in ("train", "replay") or (shown.result and not {"lessons", "steps"} & {*shown.result}):
        abort(404, "That job has no page of its own.")
    return render_template(
        "console/job.html",
        job=shown,
        findings=jobs.findings(seq),
        live=console().registry.live(),
        most=MAX_FINDINGS,
    )


@pages.post(f"/jobs/{SEQ}/stop")
def stop(seq: int) -> Response:
    console().jobs.finish(seq, error=f"Stopped by {operator()}.")
    return done()


@pages.post("/replay")
def replay() -> Response:
    """The first half of a promotion."""
    rivals = console().registry.rivals(request.form.get("model", ""))
    _check_loads(rivals["candidate"])
    return done(url_for(".job", seq=launch("replay", rivals)))


@pages.post("/promote")
def promote() -> Response:
    replayed = console().jobs.get(number("replay", 1))
    if replayed.kind != "replay" or replayed.result is None:
        raise ConsoleError("A promotion needs a finished replay of past conversations.")
    _check_loads(name := replayed.options["candidate"])
    console().registry.promote(name, operator(), replacing=replayed.options["live"])
    return done(url_for(".index"), f"New conversations now get {name}.")


def _check_loads(name: str) -> None:
    try:
        console().services.assistants.get(name)
    except (ValueError, OSError) as error:
        raise ConsoleError(f"{name} cannot be loaded, so it was not promoted: {error}") from error


@pages.post("/rollback")
def roll_back() -> Response:
    live = console().registry.roll_back(operator(), expected=request.form.get("model", ""))
    return done(message=f"New conversations now get {live}.")
