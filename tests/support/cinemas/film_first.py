"""Sites on which a film is chosen first."""

from datetime import date
from itertools import product
from urllib.parse import urlencode

from tests.support.cinemas.base import (
    DAYS,
    FILMS,
    HOUSES,
    PRICE,
    Cinema,
    hidden,
    link,
    options,
    showtimes,
    total,
    twelve,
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
        return (
            f'<h1>Select tickets</h1>{self._showing(q)}<form action="/check" method="get">{hidden(q)}'
            f'<label for="n">Adult £{PRICE}</label><select id="n" name="n">{options(range(1, 9))}</select>'
            '<button class="btn">Go to basket</button></form>'
        )

    def check(self, q):
        return (
            f"<h1>Your basket</h1>{self._showing(q)}<p>{q['n']} × Adult</p>"
            f'<p class="sum">Basket total <b>£{total(q)}</b></p>'
            f'<form method="post" action="/done">{hidden(q)}'
            '<button class="btn">Make it official</button></form>'
        )

    def done(self, q):
        return f"<h1>All set!</h1><p>Booking no. OC{51230 + len(self.orders)}</p>{self._showing(q)}"


class SingleScreenCinema(Cinema):
    """One house, named only in the masthead; a film's showtimes are one more click away."""

    HOUSE = "The Corn Exchange"
    frame = (
        f'<title>{HOUSE}</title><header><h2><a href="/">{HOUSE}</a></h2>'
        "<small>Ely's own picture palace</small>"
        "</header><main>{}</main><footer>Market Street. Telephone 01353 555012.</footer>"
    )

    def home(self, _):
        return "".join(
            f'<article><a href="/film?film={film}"><h3>{film}</h3>'
            f"<p>{facts[1]} · {facts[0]}</p></a></article>"
            for film, facts in FILMS.items()
        )

    def film(self, q):
        return (
            f"<h1>{q['film']}</h1><p>Nobody who saw it the first time has forgotten the ending.</p>"
            f"<p>{link('/times', 'Dates and times', **q)}</p>"
        )

    def times(self, q):
        items = "".join(
            "<li>" + link("/pick", f"{day:%a %d %b}, {twelve(t)}", **q, house=self.HOUSE, day=day, time=t)
            for day, t in product(DAYS, FILMS[q["film"]][2])
        )
        return f"<h1>{q['film']}</h1><ul>{items}</ul>"

    def _showing(self, q):
        day = date.fromisoformat(q["day"])
        return f"<h1>{q['film']}</h1><h3>{day:%A} {day.day} {day:%B}, {twelve(q['time'])}</h3>"

    def pick(self, q):
        choices = "".join(f'<option value="{n}">{n} (£{PRICE * n})</option>' for n in range(1, 7))
        return (
            f'{self._showing(q)}<form action="/check">{hidden(q)}I would like '
            f'<select name="n">{choices}</select>'
            " tickets <button>→</button></form>"
        )

    def check(self, q):
        return (
            f"{self._showing(q)}<p>{q['n']} tickets, £{total(q)} payable on the night.</p>"
            f'<form method="post" action="/done">{hidden(q)}<button>Put my name down</button></form>'
        )

    def done(self, _):
        return f"<h1>You're on the list</h1><dl><dt>Booking</dt><dd>#{310 + len(self.orders)}</dd></dl>"


class ListedCinema(Cinema):
    """Films and houses both listed on the front page; a film's page has one line a showing."""

    frame = (
        "<!doctype html><title>Northgate Pictures</title><h1>Northgate Pictures</h1>"
        '<p><a href="/">Home</a> · <a href="/info">Visitor information</a></p>{}'
    )

    def home(self, _):
        films = "".join(f"<li>{link('/film', film, film=film)}</li>" for film in FILMS)
        houses = "".join(f"<li>{house}, {town}</li>" for house, town in HOUSES.items())
        return f"<h2>On the bill</h2><ul>{films}</ul><h2>Our two houses</h2><ul>{houses}</ul>"

    def info(self, _):
        return "<h2>Visitor information</h2><p>Doors at 10:30. Tickets £9.50, booking advised.</p>"

    def film(self, q):
        lines = "".join(
            f"<li>{day:%a %d %b %Y}, {t}, {house} ({town}), 2D &ndash; "
            f"{link('/pick', 'Get seats', **q, house=house, day=day, time=t)}</li>"
            for day, (house, town), t in product(DAYS, HOUSES.items(), FILMS[q["film"]][2])
        )
        return f"<h2>{q['film']}</h2><ul>{lines}</ul>"

    def _showing(self, q):
        day = date.fromisoformat(q["day"])
        return f"{q['film']} — {q['house']}, {HOUSES[q['house']]} — {day:%a %d %b %Y} {q['time']} — 2D"

    def pick(self, q):
        return (
            f'<h2>Seats</h2><p>{self._showing(q)}</p><form action="/check">{hidden(q)}'
            f'<p>Admit <select name="n">{options(range(1, 11))}</select> at ${PRICE} each</p>'
            "<button>See my bill</button></form>"
        )

    def check(self, q):
        return (
            f"<h2>Your bill</h2><p>{self._showing(q)}</p><p>{q['n']} tickets</p><p>Total: ${total(q)}</p>"
            f'<form method="post" action="/done">{hidden(q)}<button>Issue tickets</button></form>'
        )

    def done(self, q):
        return (
            f"<h2>Tickets issued</h2><p>Collection code: NG{len(self.orders)}K7Q</p><p>{self._showing(q)}</p>"
        )


class FinderCinema(Cinema):
    """The front page is a form: a film and a day, each from a select."""

    frame = '<title>ReelTime</title><header><h1><a href="/">ReelTime</a></h1></header><section>{}</section>'

    def home(self, q):
        films = "".join(f"<option{' selected' * (film == q.get('film'))}>{film}</option>" for film in FILMS)
        days = "".join(
            f'<option value="{day}"{" selected" * (str(day) == q.get("day"))}>{day:%A %d %B}</option>'
            for day in DAYS
        )
        return (
            '<form action="/results"><label>I want to see <select name="film">'
            '<option value="">-- film --</option>'
            f'{films}</select></label> <label>on <select name="day">{days}</select></label> '
            "<button>Look</button></form>"
        )

    def results(self, q):
        if q.get("film") not in FILMS:
            return self.home(q)
        houses = "".join(
            f"<div><h3>{house}</h3><i>{town}</i>"
            f"<p>{' '.join(showtimes(q['film'], house, q['day'], twelve))}</p></div>"
            for house, town in HOUSES.items()
        )
        return f"{self.home(q)}<h2>{q['film']}</h2>{houses}"

    def _showing(self, q):
        pairs = {"Showing": q["film"], "Venue": q["house"], "When": f"{q['day']} {twelve(q['time'])}"}
        return "<dl>" + "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in pairs.items()) + "</dl>"

    def pick(self, q):
        radios = "".join(
            f'<input type="radio" id="n{n}" name="n" value="{n}"{" checked" * (n == 2)}>'
            f'<label for="n{n}">{n}</label>'
            for n in range(1, 6)
        )
        return (
            f'{self._showing(q)}<form action="/check">{hidden(q)}<p>Tickets</p>{radios}'
            "<button>Next</button></form>"
        )

    def check(self, q):
        return (
            f"<h2>Summary</h2>{self._showing(q)}<p>Admissions: {q['n']}</p><p>Grand total ${total(q)}</p>"
            f'<form method="post" action="/done">{hidden(q)}<button>Finish</button></form>'
        )

    def done(self, _):
        return f"<h2>Enjoy!</h2><p>Pickup PIN</p><p class='big'>{5150 + len(self.orders)}</p>"


SITES = (ChainCinema, SingleScreenCinema, ListedCinema, FinderCinema)
