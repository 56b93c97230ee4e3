"""The page of figures from the logs."""

from contextlib import suppress

from flask import Blueprint, render_template, request

from service.assistants import NotReadyError
from service.console import charts, figures
from service.console.context import console
from service.console.tables import ERRORS
from service.console.views.common import selection

PLOTTED = ("booked", "success", "latency", "rating")
MAX_PERIODS = 31

pages = Blueprint("evaluate", __name__)


@pages.get("/evaluate")
def index() -> str:
    chosen, assistants = selection(), console().services.assistants
    period: figures.Period = next(
        (each for each in figures.PERIODS if each == request.args.get("period")), "day"
    )
    order: tuple[str, ...] = ()
    if not assistants.problem:
        with suppress(NotReadyError):
            order = assistants.get().stages
    console().digester.catch_up()
    found = figures.measure(console().database, chosen, period, order)
    periods = dict(list(found.by_period.items())[-MAX_PERIODS:])
    return render_template(
        "console/evaluate.html",
        selection=chosen,
        period=period,
        periods=periods,
        figures=found,
        measures=figures.MEASURES,
        errors=ERRORS,
        models=[version.name for version in console().registry.versions()],
        studies=console().studies.all(),
        trends={
            name: charts.plot({day: getattr(each, name) for day, each in periods.items()}) for name in PLOTTED
        },
        drop_off=charts.plot(found.drop_off),
    )
