"""Sites that list every film together, as a schedule."""

from datetime import date
from itertools import product

from tests.support.cinemas.base import (
    DAYS,
    FILMS,
    HOUSES,
    PRICE,
    Cinema,
    hidden,
    link,
    showtimes,
    total,
    twelve,
)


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
            f'<li>To pay: £{total(q)}</li></ul><form method="post" action="/done">{hidden(q)}'
            "<button>Yes, hold my seats</button></form>"
        )

    def done(self, _):
        return (
            f"<h1>See you there</h1><p>Quote <strong>FFS-{700 + len(self.orders)}</strong> at the door.</p>"
        )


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


SITES = (OnePageCinema, DiaryCinema, BrochureCinema, BulletinCinema, OutlineCinema)
