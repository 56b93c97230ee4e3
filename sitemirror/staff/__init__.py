"""The staff pages, under /staff."""

import datetime as dt
from functools import partial

import flask

from sitemirror.cinema import Cinema
from sitemirror.layouts import Layout
from sitemirror.layouts.words import Words
from sitemirror.listings import MOST_BYTES
from sitemirror.staff.access import Access
from sitemirror.staff.orders import ACTIONS, Orders
from sitemirror.staff.preferences import PreferencesPage
from sitemirror.staff.programme import Programme

FORM_OVERHEAD = 65_536
EDITION = "/listings/<int(max=2147483647):id>"
WORDS = Words(Layout(date_format="{wd} {d} {mon}", time_format="{h}:{mm} {pm}"))


def add_staff_pages(app: flask.Flask, cinema: Cinema) -> None:
    access, programme, orders = Access(app, cinema), Programme(cinema), Orders(cinema)
    # For the macros, which see no request's context.
    app.jinja_env.globals.update(words=WORDS, local=cinema.local, mails=bool(cinema.settings.smtp_url))
    app.jinja_env.globals.update(timedelta=dt.timedelta, today=cinema.today)
    staff = flask.Blueprint("staff", __name__, url_prefix="/staff", template_folder="templates")
    staff.before_request(partial(access.guard, MOST_BYTES + FORM_OVERHEAD))
    staff.context_processor(partial(_context, cinema))
    staff.register_error_handler(413, programme.too_large)
    staff.route("/login", methods=["GET", "POST"])(access.login)
    staff.post("/logout")(access.logout)
    for path in ("", "/"):
        staff.get(path)(programme.listings)
    staff.get("/listings.<any(xlsx, csv):kind>")(programme.template)
    staff.post("/listings")(programme.upload)
    staff.get(EDITION)(programme.preview)
    staff.post(f"{EDITION}/publish")(programme.publish)
    staff.post(f"{EDITION}/discard")(programme.discard)
    staff.get("/showing")(programme.showing)
    staff.post("/showing")(programme.edit)
    staff.get("/orders")(orders.orders)
    staff.post(f"/orders/<code>/<any({', '.join(ACTIONS)}):action>")(orders.act)
    staff.get("/to-tell")(orders.to_tell)
    staff.route("/settings", methods=["GET", "POST"])(PreferencesPage(cinema).settings)
    app.register_blueprint(staff)


def _context(cinema: Cinema) -> dict[str, object]:
    live = cinema.editions.live()
    return {
        "live": live,
        "running_out": cinema.running_out(live),
        "house": cinema.site().house,
        "untold": cinema.counter.count_to_tell(),
    }
