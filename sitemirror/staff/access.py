"""Staff access: a password, a stored sign-in that a cookie names, and a token in every form."""

import datetime as dt
import hmac
import secrets
import threading
import time
from collections import deque

import flask
from werkzeug import Response

from sitemirror.cinema import Cinema
from sitemirror.store.schema import sign_ins

SHIFT = dt.timedelta(hours=12)
MOST_FAILURES = 10
FAILURE_MEMORY = 60  # seconds


class Access:
    def __init__(self, app: flask.Flask, cinema: Cinema) -> None:
        self._database = cinema.database
        self._password = cinema.settings.staff_password.encode()
        self._failures: deque[float] = deque(maxlen=MOST_FAILURES)
        self._lock = threading.Lock()
        cinema.database.set_note("secret", secrets.token_hex(32), replace=False)
        # With the password mixed in, changing it signs everyone out.
        app.secret_key = hmac.digest(cinema.database.note("secret", "").encode(), self._password, "sha256")
        app.config.update(
            SESSION_COOKIE_NAME="marquee_staff",
            SESSION_COOKIE_PATH="/staff",
            SESSION_COOKIE_SAMESITE="Lax",
            PERMANENT_SESSION_LIFETIME=SHIFT,
        )

    def guard(self, largest_upload: int) -> Response | None:
        request, session = flask.request, flask.session
        flask.g.staff = self._is_signed_in()
        if flask.g.staff:
            request.max_content_length = largest_upload
        elif request.endpoint != "staff.login":
            return flask.redirect(flask.url_for("staff.login"), 303)
        token = session.setdefault("csrf", secrets.token_hex(16))
        if request.method == "POST" and not hmac.compare_digest(
            request.form.get("csrf", "").encode(), token.encode()
        ):
            flask.abort(403, "This form has expired. Go back, reload the page and try again.")
        return None

    def login(self) -> Response | tuple[str, int]:
        problem, status = "", 200
        if flask.request.method == "POST":
            problem, status = self._judge(flask.request.form.get("password", ""))
            if not problem:
                flask.session.update(sign_in=self._sign_in(), csrf=secrets.token_hex(16))
                return flask.redirect(flask.url_for("staff.listings"), 303)
        return flask.render_template("staff/login.html", problem=problem), status

    def logout(self) -> Response:
        with self._database.write() as connection:
            connection.execute(sign_ins.delete().filter_by(id=flask.session["sign_in"]))
        flask.session.clear()
        return flask.redirect(flask.url_for("staff.login"), 303)

    def _sign_in(self) -> str:
        id, now = secrets.token_hex(16), dt.datetime.now(dt.UTC)
        with self._database.write() as connection:
            connection.execute(sign_ins.delete().where(sign_ins.c.expires < now))
            connection.execute(sign_ins.insert().values(id=id, expires=now + SHIFT))
        return id

    def _is_signed_in(self) -> bool:
        mine = sign_ins.select().filter_by(id=flask.session.get("sign_in", ""))
        with self._database.read() as connection:
            return bool(connection.scalar(mine.where(sign_ins.c.expires > dt.datetime.now(dt.UTC))))

    def _judge(self, password: str) -> tuple[str, int]:
        with self._lock:
            now = time.monotonic()
            if len(self._failures) == MOST_FAILURES and now - self._failures[0] < FAILURE_MEMORY:
                return "Too many wrong passwords. Try again in a minute.", 429
            if hmac.compare_digest(password.encode(), self._password):
                return "", 200
            self._failures.append(now)
            return "That is not the staff password.", 401
