"""Between Flask's request and response and the site's own."""

import flask

from sitemirror.http import Request, Response

YEAR = 365 * 86_400


def current_request() -> Request:
    """A form's fields may also come as a JSON object of strings."""
    asked = flask.request
    try:
        sent = asked.get_json(silent=True)
    except RecursionError:
        flask.abort(400, "The JSON is nested too deeply.")
    fields = sent.items() if isinstance(sent, dict) else asked.form.items()
    form = {name: value for name, value in fields if isinstance(value, str)}
    accepted = asked.accept_mimetypes.best_match(["text/html", "application/json"])
    return Request(
        asked.method, asked.path, asked.args, form, asked.cookies, wants_json=accepted == "application/json"
    )


def flask_response(answer: Response) -> flask.Response:
    # JSON can carry half a surrogate pair, which a page may echo and UTF-8 cannot hold.
    body = answer.html.encode(errors="replace")
    response = flask.Response(body, answer.status, content_type=answer.content_type)
    if answer.location:
        response.location = answer.location
    for name, value in answer.cookies.items():
        response.set_cookie(name, value, max_age=YEAR, httponly=True, samesite="Lax")
    return response
