"""Serves the site over HTTP: `gunicorn "sitemirror.app:create_app()"`."""

import flask
from werkzeug import Response

from sitemirror.cinema import Cinema
from sitemirror.mail import Mailer
from sitemirror.posters import poster
from sitemirror.settings import SiteError, SiteSettings
from sitemirror.staff import add_staff_pages
from sitemirror.wsgi import current_request, flask_response

DAY = 86_400
LARGEST_FORM = 16_384
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # an order's address is its only key
    "X-Content-Type-Options": "nosniff",
}


def create_app(settings: SiteSettings | None = None) -> flask.Flask:
    cinema = Cinema(settings or SiteSettings.from_environment())
    # Commands that judge which orders are still to come must go by this clock.
    cinema.database.set_note("timezone", cinema.settings.timezone)
    cinema.database.set_note("clock_offset", str(cinema.settings.clock_offset))
    cinema.database.set_note("old_currency", cinema.layout.currency, replace=False)

    app = flask.Flask("sitemirror")
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_FORM, SEND_FILE_MAX_AGE_DEFAULT=DAY)
    app.extensions["cinema"] = cinema
    app.add_url_rule("/healthz", view_func=_health)
    app.add_url_rule("/posters/<id>.svg", view_func=_poster)
    for rule in ("/", "/<path:_path>"):
        app.add_url_rule(rule, view_func=_page, methods=["GET", "POST"])
    app.after_request(_secure)
    app.register_error_handler(SiteError, _store_down)
    if cinema.settings.staff_password:
        add_staff_pages(app, cinema)
    if cinema.settings.smtp_url:
        app.extensions["mailer"] = mailer = Mailer(cinema)
        mailer.start()
    return app


def _cinema() -> Cinema:
    cinema: Cinema = flask.current_app.extensions["cinema"]
    return cinema


def _page(_path: str = "") -> Response:
    return flask_response(_cinema().handle(current_request()))


def _poster(id: str) -> Response:
    film = next((film for film in _cinema().site().films if film.id == id), None) or flask.abort(404)
    return flask.Response(poster(film), mimetype="image/svg+xml", headers={"Cache-Control": f"max-age={DAY}"})


def _health() -> dict[str, str]:
    """Well whenever the store answers, whatever is on sale."""
    cinema = _cinema()
    warning = cinema.running_out(cinema.editions.live())
    return {"status": "ok", "warning": warning} if warning else {"status": "ok"}


def _store_down(error: SiteError) -> Response:
    flask.current_app.logger.error("%s", error)
    return flask.Response("The site is briefly unavailable. Please try again.", 503, mimetype="text/plain")


def _secure(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
