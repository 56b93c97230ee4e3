"""An old-fashioned cinema site unlike the mirror: tables, one script name, no idempotency key.

cinema = PlainCinema(lambda: datetime(2027, 4, 6, 10))
with policy.env.hosting.serving(cinema.app) as url: ...
cinema.orders
"""

from datetime import date, datetime, timedelta
from decimal import Decimal

from flask import Flask, abort, render_template_string, request

THEATRES = {"The Regal Kinema": "Whitby", "Pier Head Screen": "Filey"}
# title: certificate, minutes, genre, times
FILMS = {
    "Brief Encounter": ("PG", 86, "Romance", ("13:30", "18:00")),
    "The Third Man": ("PG", 104, "Thriller", ("15:45", "20:30")),
    "Local Hero": ("PG", 111, "Comedy", ("17:15", "19:40")),
}
PRICE = Decimal("7.50")
DAYS = 5

_FRAME = """<html><head><title>Coastal Picture Houses - {{ heading }}</title>
<style>.printonly { display: none }
body { font-family: Georgia, serif; background: #fffbe8 }</style></head>
<body><center><font size=5><b>Coastal Picture Houses</b></font><br>
<a href="/">Front page</a> | <a href="/box.cgi?do=programme">This week's programme</a> |
<a href="/box.cgi?do=visit" target=_blank>Finding us</a></center><hr>
<p class=printonly>Printed programmes are correct at time of going to press.</p>
<h1>{{ heading }}</h1>BODY<hr>
<small>Patrons are asked to take their seats in good time.</small></body></html>"""

_PAGES = {
    "front": """<p>Two family-run cinemas by the sea. Now on our screens:</p><ul>
{% for title in films %}
<li><a href="/box.cgi?do=film&f={{ loop.index0 }}">{{ title }}</a>{% endfor %}</ul>""",
    "programme": """<table border=1><tr><th>Film<th>Certificate<th>Running time
{% for title, facts in films.items() %}
<tr><td><a href="/box.cgi?do=film&f={{ loop.index0 }}">{{ title }}</a>
<td>{{ facts[0] }}<td>{{ facts[1] }} mins{% endfor %}</table>""",
    "visit": """{% for name, town in theatres.items() %}
<h2>{{ name }}</h2><p>On the front, {{ town }}</p>{% endfor %}""",
    "film": """<p>{{ facts[2] }}. Certificate {{ facts[0] }}. {{ facts[1] }} mins.</p>
{% for name, town in theatres.items() %}{% set house = loop.index0 %}<h2>{{ name }}, {{ town }}</h2>
<table border=1><tr><th>Day<th>Performances{% for day, starts in days %}<tr><td>{{ long(day) }}<td>
{% for start in starts %}<a href="/box.cgi?do=seats&f={{ f }}&h={{ house }}&at={{ start.isoformat() }}"
>{{ clock(start) }}</a> &nbsp; {% endfor %}{% endfor %}</table>{% endfor %}""",
    "seats": """<p><b>{{ title }}</b><br>{{ theatre }}, {{ theatres[theatre] }}<br>
{{ long(start) }} at {{ clock(start) }}</p><p>All seats ${{ price }}</p><form action="/box.cgi">
<input type=hidden name=do value=review>{{ carried|safe }}<label>How many seats?
<select name=n>{% for n in range(1, 9) %}<option>{{ n }}{% endfor %}</select></label>
<input type=submit value="Next"></form>""",
    "review": """TABLE<form method=post action="/box.cgi"><input type=hidden name=do value=reserve>
{{ carried|safe }}
<input type=hidden name=n value={{ count }}><input type=submit value="Book these seats"></form>""",
    "reserve": "<p>Your booking reference is <b>{{ code }}</b>. Please pay at the kiosk.</p>TABLE",
}
_TABLE = """<table><tr><td>Film:<td>{{ title }}<tr><td>Cinema:<td>{{ theatre }}, {{ theatres[theatre] }}
<tr><td>Date:<td>{{ long(start) }}<tr><td>Time:<td>{{ clock(start) }}<tr><td>Seats:<td>{{ count }}
<tr><td>Total:<td>${{ price * count }}</table>"""


class PlainCinema:
    def __init__(self, now=datetime.now):
        """`now` gives the local time, without a zone."""
        self.now, self.orders = now, []
        self.app = Flask(__name__)
        self.app.add_url_rule("/", view_func=self._front)
        self.app.add_url_rule("/box.cgi", view_func=self._box, methods=["GET", "POST"])

    def _front(self):
        return _render("front", "Welcome")

    def _box(self):
        try:
            match request.method, request.values["do"]:
                case "GET", "programme":
                    return _render("programme", "This week's programme")
                case "GET", "visit":
                    return _render("visit", "Finding us")
                case "GET", "film":
                    return self._film(int(request.args["f"]))
                case "GET", "seats":
                    return _render("seats", "Reserve your seats", **self._performance())
                case "GET", "review":
                    return _render(
                        "review", "Please check your booking", count=_count(), **self._performance()
                    )
                case "POST", "reserve":
                    return self._reserve(self._performance(), _count())
        except (LookupError, ValueError):
            abort(400)
        return abort(404)

    def _starts(self, title):
        today = self.now().date()
        for day in (today + timedelta(days) for days in range(DAYS)):
            starts = [datetime.fromisoformat(f"{day}T{time}") for time in FILMS[title][3]]
            if coming := [start for start in starts if start > self.now()]:
                yield day, coming

    def _film(self, number):
        title = list(FILMS)[number]
        return _render("film", title, f=number, facts=FILMS[title], days=list(self._starts(title)))

    def _performance(self):
        film, house = int(request.values["f"]), int(request.values["h"])
        title, start = list(FILMS)[film], datetime.fromisoformat(request.values["at"])
        if not any(start in starts for _, starts in self._starts(title)):
            abort(404)
        fields = {"f": film, "h": house, "at": start.isoformat()}
        carried = "".join(
            f'<input type=hidden name={name} value="{value}">' for name, value in fields.items()
        )
        return {"title": title, "theatre": list(THEATRES)[house], "start": start, "carried": carried}

    def _reserve(self, performance, count):
        code, start = f"CPH{4001 + len(self.orders)}", performance["start"]
        self.orders.append(
            {
                "code": code,
                "movie": performance["title"],
                "theatre": performance["theatre"],
                "city": THEATRES[performance["theatre"]],
                "date": f"{start:%Y-%m-%d}",
                "time": f"{start:%H:%M}",
                "format": "standard",
                "tickets": count,
                "total": str(PRICE * count),
            }
        )
        return _render("reserve", "Thank you", code=code, count=count, **performance)


def _count():
    if not 1 <= (count := int(request.values["n"])) <= 8:
        abort(400)
    return count


def _long(day: date):
    return f"{day:%A} {day.day} {day:%B}"


def _clock(start):
    return f"{start.hour % 12 or 12}.{start:%M}{'pm' if start.hour >= 12 else 'am'}"


def _render(page, heading, **values):
    template = _FRAME.replace("BODY", _PAGES[page].replace("TABLE", _TABLE))
    shared = {"films": FILMS, "theatres": THEATRES, "price": PRICE, "long": _long, "clock": _clock}
    return render_template_string(template, heading=heading, **shared, **values)
