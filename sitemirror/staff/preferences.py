"""The page on which staff set how the site sells, and write its information pages."""

import flask
from werkzeug import Response

from sitemirror.cinema import Cinema
from sitemirror.house import TOPICS
from sitemirror.preferences import PreferenceError, Preferences

SWITCHES = [name for name, field in Preferences.model_fields.items() if field.annotation is bool]


class PreferencesPage:
    def __init__(self, cinema: Cinema) -> None:
        self.cinema = cinema

    def settings(self) -> Response | tuple[str, int]:
        values, form, refused = self.cinema.preferences().model_dump(), flask.request.form, None
        if flask.request.method == "POST":
            values |= {name: form[name].replace("\r\n", "\n") for name in values if name in form}
            values |= {name: name in form for name in SWITCHES} | {"booking_fee": values["booking_fee"] or 0}
            try:
                self.cinema.prefer(values)
            except PreferenceError as error:
                refused = error
            else:
                flask.flash("The settings are saved.")
                return flask.redirect(flask.url_for("staff.settings"), 303)
        page = flask.render_template("staff/settings.html", values=values, refused=refused, topics=TOPICS)
        return page, 400 if refused else 200
