"""The staff pages, under /staff."""

from functools import partial

import flask

from sitemirror.cinema import Cinema
from sitemirror.listings import MOST_BYTES
from sitemirror.staff.access import Access
from sitemirror.staff.views import Views

FORM_OVERHEAD = 65_536
EDITION = "/listings/<int(max=2147483647):id>"


def add_staff_pages(app: flask.Flask, cinema: Cinema) -> None:
    access, views = Access(app, cinema), Views(cinema)
    staff = flask.Blueprint("staff", __name__, url_prefix="/staff", template_folder="templates")
    staff.before_request(partial(access.guard, MOST_BYTES + FORM_OVERHEAD))
    staff.context_processor(views.context)
    staff.register_error_handler(413, views.too_large)
    staff.route("/login", methods=["GET", "POST"])(access.login)
    staff.post("/logout")(access.logout)
    staff.get("")(views.listings)
    staff.get("/")(views.listings)
    staff.post("/listings")(views.preview)
    staff.post(f"{EDITION}/publish")(views.publish)
    staff.post(f"{EDITION}/discard")(views.discard)
    staff.get("/orders")(views.orders)
    app.register_blueprint(staff)
