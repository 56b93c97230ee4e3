"""Small cinema sites in styles that the mirror does not have, as handlers for the in-process browser."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import product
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


class OnePageCinema(Cinema):
    """Every showing in one table on the front page."""

    def home(self, _):
        rows = "".join(
            f"<tr><td>{film}</td><td>{house}</td><td>{day}</td><td>{time}</td><td>£{PRICE}</td>"
            f"<td>{link('/pick', 'Seats', film=film, house=house, day=day, time=time)}</td></tr>"
            for day, (film, facts), house in product(DAYS[:2], FILMS.items(), HOUSES)
            for time in facts[2]
        )
        heads = "".join(f"<th>{head}</th>" for head in ("Picture", "House", "Date", "Starts", "Price", ""))
        return f"<h1>Fenland Film Society</h1><p>All are welcome.</p><table><tr>{heads}</tr>{rows}</table>"

    def pick(self, q):
        return (
            f"<h1>Your seats</h1><p>{q['film']}, {q['house']}, {q['day']}, {q['time']}</p>"
            f'<form action="/check">{hidden(q)}<label>Number of people <input name="n" type="number" min="1" '
            'max="10" value="1"></label> <button>Carry on</button></form>'
        )

    def check(self, q):
        return (
            f"<h1>Is this right?</h1><ul><li>Film: {q['film']}</li><li>House: {q['house']}</li>"
            f"<li>Date: {q['day']}</li><li>Starts: {q['time']}</li><li>Tickets: {q['n']}</li>"
            f'<li>To pay: £{PRICE * int(q["n"])}</li></ul><form method="post" action="/done">{hidden(q)}'
            "<button>Yes, hold my seats</button></form>"
        )

    def done(self, _):
        return (
            f"<h1>See you there</h1><p>Quote <strong>FFS-{700 + len(self.orders)}</strong> at the door.</p>"
        )


class ChainCinema(Cinema):
    """Divs with class names, a film page with day tabs, and a count page."""

    frame = (
        '<html><head><title>Orbit Cinemas</title></head><body><header><a href="/" class="logo">ORBIT</a><nav>'
        '<a href="/">Out now</a><a href="/venues">Find us</a><a href="/gifts">Gift cards</a></nav></header>'
        "<main>{}</main><footer><p>© 2027 Orbit Cinemas Ltd. Box office open 10:00 to 22:00.</p>"
        "</footer></body></html>"
    )

    def home(self, _):
        cards = "".join(
            f'<div class="tile"><h3>{link("/film", film, film=film)}</h3><span class="cert">{facts[0]}</span>'
            f'<span class="kind">{facts[1]}</span></div>'
            for film, facts in FILMS.items()
        )
        return f'<div class="hero"><h2>Summer at Orbit</h2><p>Kids go for £3 on Saturdays!</p></div>{cards}'

    def gifts(self, _):
        return "<h1>Gift cards</h1><p>Ask at the counter.</p>"

    def venues(self, _):
        items = (
            f"<li><strong>{house}</strong><br>1 High Street, {town}</li>" for house, town in HOUSES.items()
        )
        return f"<h1>Find us</h1><ul>{''.join(items)}</ul>"

    def film(self, q):
        film, chosen = q["film"], date.fromisoformat(q.get("day", str(DAYS[0])))
        tabs = "".join(
            f'<li><a class="day{" active" * (day == chosen)}"'
            f' href="/film?{urlencode({"film": film, "day": day})}">'
            f"{day:%a} {day.day} {day:%b}</a></li>"
            for day in DAYS
        )
        venues = "".join(
            f'<section class="venue"><h2>{house}</h2><div class="slots">'
            + "".join(
                link("/pick", twelve(t), film=film, house=house, day=chosen, time=t) for t in FILMS[film][2]
            )
            + "</div></section>"
            for house in HOUSES
        )
        about = (
            f"<p>Rated {FILMS[film][0]}</p><p>A story that you will want to see twice on the big screen.</p>"
        )
        return f'<h1>{film}</h1>{about}<ul class="days">{tabs}</ul>{venues}'

    def _showing(self, q):
        day = date.fromisoformat(q["day"])
        return f"<h2>{q['film']}</h2><p>{q['house']}</p><p>{day:%A, %B} {day.day} at {twelve(q['time'])}</p>"

    def pick(self, q):
        options = "".join(f"<option>{n}</option>" for n in range(1, 9))
        return (
            f'<h1>Select tickets</h1>{self._showing(q)}<form action="/check" method="get">{hidden(q)}'
            f'<label for="n">Adult £{PRICE}</label><select id="n" name="n">{options}</select>'
            '<button class="btn">Go to basket</button></form>'
        )

    def check(self, q):
        return (
            f"<h1>Your basket</h1>{self._showing(q)}<p>{q['n']} × Adult</p>"
            f'<p class="sum">Basket total <b>£{PRICE * int(q["n"])}</b></p>'
            f'<form method="post" action="/done">{hidden(q)}'
            '<button class="btn">Make it official</button></form>'
        )

    def done(self, q):
        return f"<h1>All set!</h1><p>Booking no. OC{51230 + len(self.orders)}</p>{self._showing(q)}"


class VillageCinema(Cinema):
    """A house, then a day, then a list of lines; the count is asked with radio buttons."""

    def home(self, _):
        items = "".join(
            f"<li>{link('/house', house, house=house)} ({town})</li>" for house, town in HOUSES.items()
        )
        return f"<h1>Village Screens</h1><p>Where would you like to go?</p><ul>{items}</ul>"

    def house(self, q):
        days = "".join(
            f"<h3>{day:%A} {day.day} {day:%B} {day.year}</h3><ul>"
            + "".join(
                f"<li><b>{film}</b> ({facts[0]}): "
                + ", ".join(link("/pick", t, film=film, house=q["house"], day=day, time=t) for t in facts[2])
                + "</li>"
                for film, facts in FILMS.items()
            )
            + "</ul>"
            for day in DAYS
        )
        return (
            f'<p><a href="/">All screens</a></p><h1>{q["house"]}</h1>'
            f"<p>Doors open half an hour early.</p>{days}"
        )

    def _showing(self, q):
        day = date.fromisoformat(q["day"])
        return f"{q['film']} at {q['house']} on {day:%A} {day.day} {day:%B} at {q['time']}"

    def pick(self, q):
        radios = "".join(f'<label><input type="radio" name="n" value="{n}"> {n}</label>' for n in range(1, 7))
        return (
            f'<h1>How many?</h1><p>{self._showing(q)}</p><p>£{PRICE} a head.</p><form action="/check">'
            f'{hidden(q)}{radios}<input type="submit" value="Onwards"></form>'
        )

    def check(self, q):
        return (
            f"<h1>Nearly there</h1><p>{q['n']} tickets for {self._showing(q)}.</p>"
            f'<p>That comes to £{PRICE * int(q["n"])} in total.</p><form method="post" action="/done">'
            f'{hidden(q)}<input type="submit" value="Reserve them"></form>'
        )

    def done(self, _):
        return f"<h1>Thanks</h1><p>Your confirmation number is {88410 + len(self.orders)}.</p>"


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


SITES = (OnePageCinema, ChainCinema, VillageCinema)
