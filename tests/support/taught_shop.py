"""A small shop to be taught: plain listings, and a single-page checkout with seats over one JSON address."""

import secrets
from datetime import datetime
from pathlib import Path

import flask

from policy.pages.directory import Directory
from policy.pages.programme import Programme
from policy.schema.showing import Showing
from policy.teaching.site.demonstration import Booked
from worker.recording import RecordedStep

NOW = datetime(2027, 6, 7, 12)
SHOWINGS = [("Heat", "2027-06-09", "19:30"), ("Local Hero", "2027-06-10", "18:00")]
BOOKED = Booked.model_validate(
    {"movie": "Heat", "date": "2027-06-09", "time": "19:30", "types": {"Full": 2, "Junior": 1}}
    | {"email": "pat@example.org", "name": "Pat Quimby"}
)
_APP = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")


class Shop:
    def __init__(self):
        self.prices, self.onward, self.orders, self.holds = {"Full": 9, "Junior": 5}, "Next", [], []
        self.password = ""  # with one, only members can book
        self.app = flask.Flask(__name__)
        self.app.get("/")(self._listing)
        self.app.get("/films/<slug>/<int:number>")(self._checkout)
        self.app.post("/api/v1/<slug>")(self._api)
        self.app.route("/door", methods=["GET", "POST"])(self._door)
        self.app.get("/quick")(self._quick)
        self.app.post("/quick/<int:seat>")(self._book_at_once)

    def _listing(self):
        starts = [datetime.fromisoformat(f"{day}T{time}") for _, day, time in SHOWINGS]
        films = (
            f"<article><h2>{SHOWINGS[n][0]}</h2><p>{at:%A %-d %B %Y}</p>"
            f'<a href="{_path(n)}">{at:%-I:%M} pm</a></article>'
            for n, at in enumerate(starts)
        )
        return f"<title>Lantern</title><h1>Lantern</h1>{''.join(films)}"

    def _checkout(self, slug, number):
        if self.password and "member" not in flask.request.cookies:
            return flask.redirect(f"/door?next={flask.request.path}")
        title, day, time = SHOWINGS[number]
        values = {"title": title, "day": day, "time": time, "prices": self.prices, "onward": self.onward}
        return flask.render_template_string(_APP, slug=slug, **values)

    def _door(self):
        if flask.request.form.get("word") != self.password:
            fields = '<input name="who" placeholder="Member"><input name="word" type="password">'
            return f'<form method="post">{fields}<button>Come in</button></form>'
        answer = flask.redirect(flask.request.args["next"], 303)
        answer.set_cookie("member", secrets.token_hex(4))
        return answer

    def _api(self, slug):
        body = flask.request.get_json(force=True)
        if body["action"] == "hold":
            self.holds.append(body["seats"])
            return {}
        self.orders.append(body | {"film": slug, "code": f"L7{secrets.token_hex(3).upper()}"})
        return {"code": self.orders[-1]["code"]}

    def _quick(self):
        forms = (f'<form method="post" action="/quick/{n}"><button>{n}</button></form>' for n in range(1, 13))
        return "".join(forms) + ("<p>Yours, under booking Q7X2-1</p>" if self.orders else "")

    def _book_at_once(self, seat):
        self.orders.append(seat)
        return flask.redirect("/quick", 303)


def _path(number):
    return f"/films/{SHOWINGS[number][0].lower().replace(' ', '-')}/{number}"


def programme(url):
    showings = (
        Showing(title, "Lantern", "", day, time, url=url.rstrip("/") + _path(number))
        for number, (title, day, time) in enumerate(SHOWINGS)
    )
    return Programme(
        Directory({each[0]: {} for each in SHOWINGS}, {"Lantern": {}}), tuple(showings), finished=True
    )


def clicks(*selectors):
    return [RecordedStep(type="click", selectors=[each]) for each in selectors]


def recording(url):
    typed = {
        "#given": "Pat",
        "xpath///*[@id='family']": "Quimby",
        "aria/Where to write": BOOKED.email,
        "#pay": "door",
    }
    return [
        RecordedStep(type="navigate", url=url),
        *clicks(
            'aria/7:30 pm[role="link"]',
            "#more-Full",
            "pierce/#more-Full",
            "#more-Junior",
            "text/Choose seats",
        ),
        *clicks("aria/B2", "aria/B3", "aria/B4", "button.go"),
        *(RecordedStep(type="change", selectors=[each], value=value) for each, value in typed.items()),
        *clicks("button.go"),
    ]
