"""Replacing the listings, and looking orders up."""

import datetime as dt
import re
from itertools import groupby

import flask
from werkzeug import Response

from sitemirror.catalogue import fold
from sitemirror.cinema import Cinema
from sitemirror.listings import TOO_LARGE, ListingsError, read_stream
from sitemirror.money import write_money
from sitemirror.orders import Order
from sitemirror.settings import SiteError
from sitemirror.store.catalogue import Edition

MOST_ORDERS = 500  # on a page


class Views:
    def __init__(self, cinema: Cinema) -> None:
        self.cinema = cinema

    def context(self) -> dict[str, object]:
        live = self.cinema.editions.live()
        return {"live": live, "running_out": self.cinema.running_out(live), "money": write_money}

    def listings(self) -> str:
        return flask.render_template("staff/listings.html")

    def preview(self) -> str | tuple[str, int]:
        file = flask.request.files.get("file")
        if not file:
            return _refused(["Choose a file."], 400)
        try:
            listings = read_stream(file.stream)
        except ListingsError as error:
            return _refused([str(fault) for fault in error.faults], 400)
        edition = self.cinema.editions.stage(listings, file.filename or "")
        return flask.render_template(
            "staff/preview.html",
            edition=edition,
            warnings=[*listings.warnings, *filter(None, [self.cinema.running_out(edition)])],
            changes=self.cinema.review(edition),
        )

    def too_large(self, _error: Exception) -> tuple[str, int]:
        return _refused([TOO_LARGE], 413) if flask.session.get("staff") else ("The form is too large.", 413)

    def publish(self, id: int) -> Response | tuple[str, int]:
        try:
            changes = self.cinema.publish(self._staged(id))
        except SiteError as error:
            return _refused([str(error)], 409)
        # Orders may have come in since the preview, so the final list is shown too.
        return flask.render_template("staff/listings.html", published=True, changes=changes), 200

    def discard(self, id: int) -> Response:
        if edition := self.cinema.editions.staged(id):
            self.cinema.editions.discard(edition)
        return flask.redirect(flask.url_for("staff.listings"), 303)

    def orders(self) -> str:
        asked = flask.request.args
        code = re.sub("[^A-Z0-9]", "", asked.get("code", "").upper())
        try:
            day = dt.date.fromisoformat(asked.get("date", ""))
        except ValueError:
            day = self.cinema.settings.now().date()
        if asked.get("code"):
            found = self.cinema.ledger.with_code(code)
        else:
            found = [order for order in self.cinema.ledger.on_day(day) if _matches(order, asked.get("q", ""))]
        found.sort(key=lambda order: (order.time, order.showing))
        showings = [list(group) for _, group in groupby(found[:MOST_ORDERS], lambda order: order.showing)]
        return flask.render_template(
            "staff/orders.html", showings=showings, day=day, more=found[MOST_ORDERS:]
        )

    def _staged(self, id: int) -> Edition:
        if edition := self.cinema.editions.staged(id):
            return edition
        raise SiteError(
            "This preview was already published or discarded, or has expired. Upload the file again."
        )


def _matches(order: Order, query: str) -> bool:
    showing = fold(f"{order.movie} {order.theatre} {order.city} {order.format}") + f" {order.time:%H:%M}"
    return all((word if re.fullmatch(r"\d+:\d+", word) else fold(word)) in showing for word in query.split())


def _refused(faults: list[str], status: int) -> tuple[str, int]:
    return flask.render_template("staff/listings.html", faults=faults), status
