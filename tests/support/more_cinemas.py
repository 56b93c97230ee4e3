"""More sites for the in-process browser, each with a different way from its front page to a showtime."""

from datetime import date
from itertools import product

from tests.support.other_cinemas import DAYS, FILMS, HOUSES, PRICE, Cinema, hidden, link, twelve


def showtimes(film, house, day, write=str):
    return [link("/pick", write(t), film=film, house=house, day=day, time=t) for t in FILMS[film][2]]


def total(q):
    return PRICE * int(q["n"])


class DiaryCinema(Cinema):
    """A day first, then every film at every house; the count is one of several links."""

    frame = "<title>Eastern Lantern</title><h1>Eastern Lantern</h1>{}<hr><address>Est. 1974</address>"

    def home(self, _):
        days = "<br>".join(link("/diary", f"{day:%A, %B} {day.day}", day=day) for day in DAYS)
        return f"<p>Which evening suits you?</p>{days}"

    def diary(self, q):
        day = date.fromisoformat(q["day"])
        houses = "".join(
            f"<h3>{house} &mdash; {town}</h3><dl>"
            + "".join(
                f"<dt>{film}</dt><dd>{' / '.join(showtimes(film, house, day, twelve))}</dd>" for film in FILMS
            )
            + "</dl>"
            for house, town in HOUSES.items()
        )
        return f'<h2>{day:%A, %B} {day.day}</h2>{houses}<a href="/">Another day</a>'

    def pick(self, q):
        counts = " ".join(link("/check", n, **q, n=n) for n in range(1, 7))
        return (
            f"<h2>{q['film']}</h2><p>{q['house']} | {q['day']} | {twelve(q['time'])}</p>"
            f"<p>Seats wanted: {counts}</p>"
        )

    def check(self, q):
        return (
            f"<h2>One last look</h2><p><b>{q['n']}</b> seats to see <i>{q['film']}</i> at {q['house']}, "
            f"{q['day']} at {twelve(q['time'])}.</p><p>Amount owing: <b>${total(q)}</b></p>"
            f'<form method="post" action="/done">{hidden(q)}<button>Lock it in</button></form>'
        )

    def done(self, _):
        return (
            f"<h2>Wonderful.</h2><p>Tell the usher this: <code>lantern-{4400 + len(self.orders)}</code></p>"
        )


class BrochureCinema(Cinema):
    """Films' pages only describe them. The times are in one grid, behind a link with an odd name."""

    frame = (
        '<title>Wherry Arts</title><div id="top"><a href="/">Wherry Arts</a> '
        '<a href="/week">The week ahead</a> '
        '<a href="/friends">Friends</a> <a href="/broken">Archive</a> <a href="/logout">Log out</a> '
        '<a href="mailto:box@wherry.example">Write to us</a></div><div id="body">{}</div>'
    )

    def home(self, _):
        films = "".join(
            f"<p>{link('/about', film, film=film)} <em>{FILMS[film][1]}</em></p>" for film in FILMS
        )
        return f"<h2>Our June season</h2>{films}<h2>Quiz Night</h2><p>Every Thursday at 8pm in the bar.</p>"

    def friends(self, _):
        return "<h2>Friends of Wherry Arts</h2><p>Join for £25 a year and save £2 on every visit.</p>"

    def about(self, q):
        rating, genre, _ = FILMS[q["film"]]
        return (
            f"<h2>{q['film']}</h2><p>{genre} / {rating} / 104 min</p><p>Back by demand, in a new print.</p>"
        )

    def week(self, _):
        heads = "".join(f"<th>{day:%a %d/%m}</th>" for day in DAYS)
        return "<h2>The week ahead</h2>" + "".join(
            f"<table><caption>{house}</caption><tr><th></th>{heads}</tr>"
            + "".join(
                f"<tr><th>{film}</th>"
                + "".join(f"<td>{'<br>'.join(showtimes(film, house, day))}</td>" for day in DAYS)
                + "</tr>"
                for film in FILMS
            )
            + "</table>"
            for house in HOUSES
        )

    def _showing(self, q):
        day = date.fromisoformat(q["day"])
        return f"<h2>{q['film']}</h2><div>{day:%a %d/%m/%Y}, {q['time']}</div><div>{q['house']}</div>"

    def pick(self, q):
        return (
            f'{self._showing(q)}<form action="/check" method="post">{hidden(q)}<table><tr>'
            f"<td>Full price (£{PRICE})"
            '<td><input name="n" size="2" value="0"></table><input type="submit" value="Add"></form>'
        )

    def check(self, q):
        return (
            f"{self._showing(q)}<table><tr><th>Item<th>Qty<th>Cost<tr><td>Full price<td>{q['n']}"
            f"<td>£{total(q)}"
            f'<tr><td colspan="2">Total<td>£{total(q)}</table><form method="post" action="/done">{hidden(q)}'
            '<input type="submit" value="Send booking"></form>'
        )

    def done(self, q):
        return f"<p>We have your booking (ref WA/{2700 + len(self.orders)}).</p>{self._showing(q)}"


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
        options = "".join(f'<option value="{n}">{n} (£{PRICE * n})</option>' for n in range(1, 7))
        return (
            f'{self._showing(q)}<form action="/check">{hidden(q)}I would like '
            f'<select name="n">{options}</select>'
            " tickets <button>→</button></form>"
        )

    def check(self, q):
        return (
            f"{self._showing(q)}<p>{q['n']} tickets, £{total(q)} payable on the night.</p>"
            f'<form method="post" action="/done">{hidden(q)}<button>Put my name down</button></form>'
        )

    def done(self, _):
        return f"<h1>You're on the list</h1><dl><dt>Booking</dt><dd>#{310 + len(self.orders)}</dd></dl>"


class TownsCinema(Cinema):
    """A town, a house, a film, and then a day from a select."""

    frame = (
        '<title>Gable Theaters</title><nav><a href="/">Gable Theaters</a></nav>'
        '<div class="container">{}</div>'
    )

    def home(self, _):
        towns = "".join(f"<li>{link('/town', town, town=town)}</li>" for town in HOUSES.values())
        return f"<h1>Where do you watch?</h1><ul>{towns}</ul>"

    def town(self, q):
        houses = (house for house, town in HOUSES.items() if town == q["town"])
        cards = "".join(
            f"<h4>{link('/house', each, house=each)}</h4><p>18 Bridge St, {q['town']}</p>" for each in houses
        )
        return f"<h1>Theaters in {q['town']}</h1>{cards}"

    def house(self, q):
        rows = "".join(
            f"<tr><td>{film}<td>{facts[0]}<td>{link('/film', 'View times', film=film, **q)}"
            for film, facts in FILMS.items()
        )
        return f"<h1>{q['house']}</h1><table><tr><th>Movie<th>MPAA<th>{rows}</table>"

    def film(self, q):
        film, house, chosen = q["film"], q["house"], q.get("day", str(DAYS[0]))
        options = "".join(
            f'<option value="{d}"{" selected" * (str(d) == chosen)}>{d:%a %m/%d}</option>' for d in DAYS
        )
        buttons = "".join(
            f'<form action="/pick">{hidden({"film": film, "house": house, "day": chosen, "time": t})}'
            f"<button>{twelve(t)}</button></form>"
            for t in FILMS[film][2]
        )
        return (
            f'<h1>{film}</h1><p class="lead">Playing at {house}</p><form action="/film">'
            f'{hidden({"film": film, "house": house})}<select name="day">{options}</select>'
            f"<button>Refresh</button></form>{buttons}"
        )

    def _showing(self, q):
        day = date.fromisoformat(q["day"])
        pairs = {"Movie": q["film"], "Theater": q["house"], "Showtime": f"{day:%m/%d/%Y} {twelve(q['time'])}"}
        return "".join(
            f"<div><label>{name}</label> <span>{value}</span></div>" for name, value in pairs.items()
        )

    def pick(self, q):
        return (
            f'<h1>Get tickets</h1>{self._showing(q)}<form action="/check">{hidden(q)}<label>Adults (${PRICE})'
            '<input type="number" name="n" value="1"></label><label>Promo code <input name="promo"></label>'
            "<button>Continue</button></form>"
        )

    def check(self, q):
        return (
            f"<h1>Cart</h1>{self._showing(q)}<div><label>Adults</label> <span>{q['n']}</span></div>"
            "<div><label>Subtotal"
            f"</label> <span>${total(q)}</span></div><div><label>Total</label> <span>${total(q)}</span></div>"
            f'<form method="post" action="/done">{hidden(q)}<button>Check out</button></form>'
            '<a href="/">Keep browsing</a>'
        )

    def done(self, q):
        return (
            f"<div class='alert'>Purchase complete! Confirmation #: 7G4K{len(self.orders)}ZQ"
            f"</div>{self._showing(q)}"
        )


class BulletinCinema(Cinema):
    """Lines of text with no structure at all."""

    frame = (
        "<title>FLICKS</title><body><b>*** FLICKS IN THE STICKS ***</b><br><br>{}<br>"
        "<br>webmaster: Dot</body>"
    )

    def home(self, _):
        return "".join(
            f"<br><u>{day:%A %d %B}</u><br>".upper()
            + "".join(
                f"{twelve(t).lower()} - {film} - {house} - £{PRICE} "
                f"[{link('/pick', 'reserve', film=film, house=house, day=day, time=t)}]<br>"
                for (film, facts), house in product(FILMS.items(), HOUSES)
                for t in facts[2]
            )
            for day in DAYS[:3]
        )

    def pick(self, q):
        return (
            f"{q['film']}<br>{q['house']}<br>{q['day']} {q['time']}<form action=/check>{hidden(q)}"
            "no. in party: <input name=n> <input type=submit></form>"
        )

    def check(self, q):
        return (
            f"PLEASE CHECK<br>film: {q['film']}<br>hall: {q['house']}<br>when: {q['day']} {q['time']}"
            "<br>party of "
            f"{q['n']}<br>cost: £{total(q)}<form method=post action=/done>{hidden(q)}"
            "<input type=submit value=CORRECT></form>"
        )

    def done(self, _):
        return f"DONE. your number is F{90 + len(self.orders)}X. bring cash."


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
        options = "".join(f"<option>{n}</option>" for n in range(1, 11))
        return (
            f'<h2>Seats</h2><p>{self._showing(q)}</p><form action="/check">{hidden(q)}'
            f'<p>Admit <select name="n">{options}</select> at ${PRICE} each</p>'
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


class BoardCinema(Cinema):
    """A house's page is a departures board, time first, for one day at a time."""

    frame = (
        '<title>Kestrel</title><div class="navbar"><span class="navbar-brand">Kestrel</span>'
        '<a class="nav-link" href="/">Sites</a></div><div class="wrap">{}</div><div>Kestrel Leisure plc</div>'
    )

    def home(self, _):
        return "<h1>Pick your Kestrel</h1>" + "".join(
            f'<div class="panel"><div class="panel-title">{house}</div><div>{town}</div>'
            f"{link('/board', 'Today’s board', house=house)}</div>"
            for house, town in HOUSES.items()
        )

    def board(self, q):
        house, chosen = q["house"], date.fromisoformat(q.get("day", str(DAYS[0])))
        days = " ".join(
            f"<strong>{day:%a %d}</strong>"
            if day == chosen
            else link("/board", f"{day:%a %d}", house=house, day=day)
            for day in DAYS
        )
        rows = "".join(
            f"<tr><td>{t}</td><td>{film}</td><td>{FILMS[film][0]}</td><td>Screen {len(film) % 3 + 1}</td>"
            f"<td>{link('/pick', 'Buy', film=film, house=house, day=chosen, time=t)}</td></tr>"
            for t, film in sorted((t, film) for film in FILMS for t in FILMS[film][2])
        )
        return f"<h1>{house}</h1><div>{days}</div><table>{rows}</table>"

    def _showing(self, q):
        day = date.fromisoformat(q["day"])
        return f"<h3>{q['film']} <small>{q['time']}</small></h3><p>{day:%d.%m.%Y} · {q['house']}</p>"

    def pick(self, q):
        return (
            f'{self._showing(q)}<form method="post" action="/check">{hidden(q)}<fieldset>'
            "<legend>Party</legend>"
            '<input name="n" type="number" min="1" max="9" required></fieldset>'
            "<button>Price it up</button></form>"
        )

    def check(self, q):
        return (
            f"{self._showing(q)}<table><tr><td>Tickets</td><td>{q['n']}</td></tr>"
            f"<tr><td>Each</td><td>{PRICE} EUR</td></tr><tr><td>Payable</td>"
            f"<td>{total(q)} EUR</td></tr></table>"
            f'<form method="post" action="/done">{hidden(q)}'
            "<button>Order with obligation to pay</button></form>"
        )

    def done(self, q):
        return f"<h1>Order {240117 + len(self.orders)}</h1><p>Status: confirmed</p>{self._showing(q)}"


class OutlineCinema(Cinema):
    """The whole programme as nested lists: film, house, day."""

    frame = "<title>Programme</title>{}"

    def home(self, _):
        def days(film, house):
            return "".join(
                f"<li>{day:%B} {day.day}: {' '.join(showtimes(film, house, day, twelve))}</li>"
                for day in DAYS[:3]
            )

        def houses(film):
            return "".join(f"<li>{house}<ul>{days(film, house)}</ul></li>" for house in HOUSES)

        films = "".join(f"<li>{film}<ul>{houses(film)}</ul></li>" for film in FILMS)
        return f"<h1>Broadland Co-operative Cinema</h1><ul>{films}</ul>"

    def _showing(self, q):
        day = date.fromisoformat(q["day"])
        return f"<em>{q['film']}</em> at {q['house']}, {day:%B} {day.day}, {twelve(q['time'])}"

    def pick(self, q):
        return (
            f'<p>You picked {self._showing(q)}.</p><form action="/check">{hidden(q)}'
            '<input name="n" placeholder="How many of you?"><button>Tot it up</button></form>'
        )

    def check(self, q):
        return (
            f"<p>{self._showing(q)}: {q['n']} seats, total ${total(q)}.</p>"
            f'<form method="post" action="/done">{hidden(q)}<button>I agree, book</button></form>'
        )

    def done(self, _):
        return f"<p>Booked! Ticket stub <b>BCC-{len(self.orders):04}</b>.</p><a href='/'>Programme</a>"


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


SITES = (
    DiaryCinema,
    BrochureCinema,
    SingleScreenCinema,
    TownsCinema,
    BulletinCinema,
    ListedCinema,
    BoardCinema,
    OutlineCinema,
    FinderCinema,
)
