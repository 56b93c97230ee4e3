"""The box office: finding an order, admitting it, and telling those whose showing has changed."""

import re
from itertools import groupby

import flask
from werkzeug import Response

from sitemirror.carts import Contact
from sitemirror.cinema import Cinema
from sitemirror.orders import Order
from sitemirror.staff.week import day_in

MOST_ORDERS = 200  # on a page
ACTIONS = ("admit", "paid", "unpaid", "cancel", "told", "mail")
_is_staff_page = re.compile(r"/staff[!-~]*").fullmatch


class Orders:
    def __init__(self, cinema: Cinema) -> None:
        self.cinema = cinema

    def orders(self) -> str:
        asked = flask.request.args
        query = asked.get("code") or asked.get("q", "")
        found = self.cinema.counter.find(query, day_in(asked.get("date", "")), self.cinema.today())
        return flask.render_template("staff/orders.html", query=query, **_by_showing(found))

    def to_tell(self) -> str:
        return flask.render_template("staff/to_tell.html", **_by_showing(self.cinema.counter.to_tell()))

    def act(self, code: str, action: str) -> Response:
        order = (code.isalnum() and self.cinema.counter.with_code(code)) or flask.abort(404)
        if refusal := self._do(order, action):
            flask.flash(f"{order.code}: {refusal}", "alert")
        else:
            done = {
                "admit": "admitted",
                "cancel": "cancelled",
                "told": "ticked off",
                "mail": "being e-mailed",
            }
            flask.flash(f"{order.code} is {done.get(action, f'marked {action}')}.")
        back = flask.request.form.get("back", "")
        return flask.redirect(back if _is_staff_page(back) else flask.url_for("staff.orders", q=code), 303)

    def _do(self, order: Order, action: str) -> str:
        """Why it was not done, if it was not."""
        counter, form = self.cinema.counter, flask.request.form
        match action:
            case "admit" if not counter.admit(order, self.cinema.settings.now()):
                order = counter.with_code(order.code) or order
                if order.admitted and order.stands:
                    return f"already admitted, at {self.cinema.local(order.admitted):%H:%M on %Y-%m-%d}."
                return f"not admitted, because it is {order.state}."
            case "paid" | "unpaid" if not counter.mark_paid(order, action == "paid"):
                return "not marked paid, because it no longer stands."
            case "cancel":
                self.cinema.ledger.cancel(order.token)
            case "told" if form.get("news") != order.news_id or not counter.tick_off(order):
                return "it has changed again, so it stays on the list."
            case "mail":
                address = form.get("email", "").strip()
                if not (self.cinema.settings.smtp_url and Contact(email=address).is_valid("email")):
                    return "not e-mailed. It needs a valid address, and the site a mail server."
                counter.mail(order, address)
        return ""


def _by_showing(orders: list[Order]) -> dict[str, object]:
    orders.sort(key=lambda order: (order.starts, order.showing))
    showings = [list(group) for _, group in groupby(orders[:MOST_ORDERS], lambda order: order.showing)]
    return {"showings": showings, "more": len(orders[MOST_ORDERS:])}
