"""Signing in and out, and the check that stands before every other console route."""

import hmac
import re
import secrets

from flask import Blueprint, abort, g, make_response, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from service.console.accounts import SESSION_SECONDS
from service.console.context import console
from service.console.errors import ConsoleError
from service.console.views.common import done, in_place
from service.web.security import same_origin

OPEN = ("console.static", "console.access.login", "console.access.setup")
FORM_COOKIE = "usher_console_form"  # the CSRF token of the forms that come before a session
MAX_UPLOAD_BYTES = 100 * 2**20
_OWN_PAGE = re.compile(r"/console/[!-~]{1,1000}")  # where a sign-in may lead on to

pages = Blueprint("access", __name__)


def check() -> Response | None:
    if request.endpoint in OPEN:
        expected = request.cookies.get(FORM_COOKIE, "")
    elif session := console().accounts.session(request.cookies.get(console().cookie, "")):
        g.session, expected = session, session.csrf
        if request.endpoint == "console.data.upload":
            request.max_content_length = MAX_UPLOAD_BYTES
    elif request.method == "GET" and not in_place():
        return redirect(url_for("console.access.login", next=_own_page(request.full_path.rstrip("?"))))
    else:
        abort(401, "Sign in first.")
    if request.method == "POST":
        sent = request.form.get("csrf", "").encode()
        ours = same_origin(request.environ, console().settings)
        if not (ours and expected and hmac.compare_digest(sent, expected.encode())):
            abort(403, "This form has expired. Reload the page and try again.")
    return None


@pages.route("/login", methods=["GET", "POST"])
def login() -> Response:
    if request.method != "POST":
        return _form("console/login.html")
    try:
        return _signed_in(request.form.get("name", ""))
    except ConsoleError as error:
        return _form("console/login.html", error)


@pages.route("/setup/<token>", methods=["GET", "POST"])
def setup(token: str) -> Response:
    accounts, form = console().accounts, request.form
    if not accounts.is_setup_token(token):
        abort(404, "This set-up link has been used, or never existed.")
    if request.method != "POST":
        return _form("console/setup.html")
    try:
        if form.get("password") != form.get("again"):
            raise ConsoleError("The two passwords differ.")
        return _signed_in(accounts.add(form.get("name", ""), form.get("password", ""), token))
    except ConsoleError as error:
        return _form("console/setup.html", error)


@pages.post("/logout")
def logout() -> Response:
    console().accounts.sign_out(g.session)
    if not console().accounts.anyone_present(g.session.operator):  # as on another device
        console().desk.let_go(g.session.operator)
    response = done(url_for("console.access.login"))
    response.delete_cookie(console().cookie)
    return response


def _signed_in(name: str) -> Response:
    token = console().accounts.sign_in(name, request.form.get("password", ""), request.remote_addr or "")
    wanted = _own_page(request.args.get("next", ""))
    return _with_cookie(done(wanted or url_for("console.watch.index")), console().cookie, token)


def _own_page(address: str) -> str | None:
    return address if _OWN_PAGE.fullmatch(address) else None


def _form(template: str, error: ConsoleError | None = None) -> Response:
    csrf = request.cookies.get(FORM_COOKIE) or secrets.token_urlsafe(24)
    page = render_template(template, csrf=csrf, error=error)
    return _with_cookie(make_response(page, error.status if error else 200), FORM_COOKIE, csrf)


def _with_cookie(response: Response, name: str, value: str) -> Response:
    secure = request.is_secure or console().settings.public_url.startswith("https:")
    response.set_cookie(name, value, SESSION_SECONDS, secure=secure, httponly=True, samesite="Lax")
    return response
