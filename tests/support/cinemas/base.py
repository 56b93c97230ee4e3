"""The programme that every such site sells, and the parts that they are written with."""

from datetime import datetime, timedelta
from decimal import Decimal
from urllib.parse import urlencode

from sitemirror.http import Response

NOW = datetime(2027, 6, 8, 9, 30)
FILMS = {
    "Paddington 2": ("PG", "Family", ("11:30", "14:15")),
    "Alien": ("R", "Horror", ("18:45", "21:20")),
    "Before Sunrise": ("R", "Romance", ("16:00", "19:30")),
    "2046": ("R", "Drama", ("17:10", "20:05")),
}
HOUSES = {"Fenwick Road": "Norwich", "The Corn Exchange": "Ely"}
DAYS = [NOW.date() + timedelta(ahead) for ahead in range(4)]
PRICE = Decimal("9.50")


def twelve(time):
    return f"{int(time[:2]) % 12 or 12}:{time[3:]} {'PM' if time >= '12' else 'AM'}"


def link(path, text, **query):
    return f'<a href="{path}?{urlencode(query)}">{text}</a>'


def hidden(query):
    return "".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in query.items())


def options(values):
    return "".join(f"<option>{value}</option>" for value in values)


def showtimes(film, house, day, write=str):
    return [link("/pick", write(t), film=film, house=house, day=day, time=t) for t in FILMS[film][2]]


def total(q):
    return PRICE * int(q["n"])


class Cinema:
    """Subclasses give one method a page; each gets the request's values and returns the body."""

    frame = "<html><head><title>Cinema</title></head><body>{}</body></html>"

    def __init__(self):
        self.orders = []

    def handle(self, request):
        page = getattr(self, request.path.strip("/") or "home", None)
        values = {**request.query, **request.form}
        if request.path == "/done" and request.method == "POST":
            self.orders.append({name: values[name] for name in ("film", "house", "day", "time", "n")})
        return Response(200, self.frame.format(page(values))) if page else Response(404, "Not found")


class WsgiCinema:
    """Any Flask application as such a handler."""

    def __init__(self, app):
        self.client = app.test_client(use_cookies=True)

    def handle(self, request):
        answer = self.client.open(
            request.path,
            method=request.method,
            query_string=dict(request.query),
            data=dict(request.form) or None,
        )
        return Response(answer.status_code, answer.text, answer.headers.get("Location", ""))
