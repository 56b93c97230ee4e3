"""The manager's pages: the week on sale, new listings and their preview, and one showing."""

import io
import re
from collections.abc import Sequence
from typing import Literal

import flask
from werkzeug import Response

from sitemirror.catalogue import Showing, showing_in
from sitemirror.cinema import Cinema
from sitemirror.editing import NO_LISTINGS, cells_of, edited
from sitemirror.listings import TOO_LARGE, ListingsError, read_stream, template
from sitemirror.settings import SiteError
from sitemirror.staff.week import week_of
from sitemirror.store.catalogue import Edition

Answer = Response | tuple[str, int]
REMOVED = "removed"  # a match's value in a form, where the empty one is no answer
MOST_UNCHANGED = 200  # booked showings that a preview offers to correct, beyond those that change
GONE = "This preview was already published or discarded, or has expired. Upload the file again."


class Programme:
    def __init__(self, cinema: Cinema) -> None:
        self.cinema = cinema

    def listings(self, faults: Sequence[str] = (), status: int = 200) -> Answer:
        week = week_of(self.cinema.site().catalogue, None, flask.request.args, self.cinema.today())
        sold = self.cinema.ledger.sold([showing.id for showing in week.showings] if week else [])
        return flask.render_template("staff/listings.html", week=week, sold=sold, faults=faults), status

    def template(self, kind: Literal["xlsx", "csv"]) -> Response:
        file = io.BytesIO(template(kind, self.cinema.today()))
        return flask.send_file(file, as_attachment=True, download_name=f"listings.{kind}", max_age=0)

    def upload(self) -> Answer:
        file, form = flask.request.files.get("file"), flask.request.form
        if not file:
            return self.listings(["Choose a file."], 400)
        try:
            read = read_stream(file.stream, self.cinema.given(form.get("theatre", ""), form.get("city", "")))
            edition = self.cinema.stage(read, file.filename or "", add=form.get("mode") == "add")
        except ListingsError as error:
            return self.listings([str(fault) for fault in error.faults], 400)
        return _see("staff.preview", id=edition.id)

    def too_large(self, _error: Exception) -> Answer:
        return self.listings([TOO_LARGE], 413) if flask.g.get("staff") else ("The form is too large.", 413)

    def preview(self, id: int, problem: str = "") -> Answer:
        cinema, edition = self.cinema, self.cinema.editions.staged(id)
        if not edition:
            return self._gone(id)
        review = cinema.reviewer(edition)
        changes = review.changes(_corrections())
        unchanged = [change for change in changes if not change.description]
        page = flask.render_template(
            "staff/preview.html",
            edition=edition,
            problem=problem or cinema.outdated(edition),
            warnings=cinema.warnings(edition),
            differences=cinema.differences(edition),
            week=week_of(
                review.new, review.old if edition.base else None, flask.request.args, cinema.today()
            ),
            changed=[change for change in changes if change.description],
            unchanged=unchanged[:MOST_UNCHANGED],
            candidates=review.candidates,
        )
        return page, 409 if problem else 200

    def publish(self, id: int) -> Answer:
        edition, corrections = self.cinema.editions.staged(id), _corrections()
        if not edition:
            return self._gone(id)
        try:
            changes = self.cinema.publish(edition, corrections, ask=True)
        except SiteError as error:
            return self.preview(id, str(error))
        flask.flash("The new listings are on sale." + _affected(sum(len(one.orders) for one in changes)))
        return _see("staff.listings")

    def discard(self, id: int) -> Response:
        if edition := self.cinema.editions.staged(id):
            self.cinema.editions.discard(edition)
        return _see("staff.listings")

    def showing(self, faults: Sequence[str] = (), status: int = 200) -> Answer:
        site, showing = self.cinema.site(), self._asked()
        if not showing:
            return self.listings(["That showing is no longer listed."], 404)
        orders = self.cinema.counter.of_showing(showing.id)
        standing = [order for order in orders if order.stands]
        page = flask.render_template(
            "staff/showing.html",
            showing=showing,
            orders=orders,
            standing=standing,
            plan=site.selling.plan_for(showing),
            seated={seat: order for order in standing for seat in order.seats},
            held=self.cinema.ledger.taken(showing.id, self.cinema.settings.now()),
            cells=cells_of(showing) | (flask.request.form.to_dict() if status == 400 else {}),
            faults=faults,
        )
        return page, status

    def edit(self) -> Answer:
        """Saves the showing as the form has it, or a copy of it, or cancels it."""
        cinema, form, showing = self.cinema, flask.request.form, self._asked()
        live, action = cinema.editions.live(), form.get("action", "save")
        if not (live and showing and form.get("edition") == str(live.id)):
            return self.showing(["The programme has changed since this page was opened."], 409)
        try:
            read = NO_LISTINGS if action == "cancel" else edited(showing, form, cinema.given())
            new = next(map(Showing._make, read.showings), None)
            if fault := self._clash(new, showing.id if action == "save" else ""):
                return self.showing([fault], 400)
            edition = cinema.stage_beside(live, read, _edited(live), "" if action == "copy" else showing.id)
            changes = cinema.publish(edition, {} if action == "copy" else {showing.id: new.id if new else ""})
        except ListingsError as error:
            return self.showing([fault.message for fault in error.faults], 400)
        except SiteError as error:
            return self.showing([str(error)], 409)
        done = {"cancel": "cancelled", "copy": "added"}.get(action, "saved")
        flask.flash(f"The showing is {done}." + _affected(sum(len(one.orders) for one in changes)))
        return _see("staff.showing", id=new.id) if new else _see("staff.listings")

    def _asked(self) -> Showing | None:
        return showing_in(flask.request.args.get("id", ""), self.cinema.site().catalogue)

    def _clash(self, new: Showing | None, replaces: str) -> str:
        now = self.cinema.settings.now()
        if not new or new.id == replaces:
            return ""
        if showing_in(new.id, self.cinema.site().catalogue):
            return "That showing is already listed."
        return "That time has passed." if new.starts(now) <= now else ""

    def _gone(self, id: int) -> Answer:
        live = self.cinema.editions.live()
        if not live or live.id != id:
            return self.listings([GONE], 409)
        flask.flash("These listings are on sale.")
        return _see("staff.listings")


def _corrections() -> dict[str, str]:
    answers = {
        name: value for name, value in flask.request.form.items() if name.startswith("match:") and value
    }
    return {name.removeprefix("match:"): "" if value == REMOVED else value for name, value in answers.items()}


def _edited(edition: Edition) -> str:
    return re.sub(r"(?:, edited)?$", ", edited", edition.source, count=1)


def _affected(orders: int) -> str:
    return f" Orders affected: {orders}." if orders else ""


def _see(endpoint: str, id: int | str | None = None) -> Response:
    return flask.redirect(flask.url_for(endpoint, id=id), 303)
