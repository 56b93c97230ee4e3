"""Sites for the in-process browser on which forms, not links, lead to a showtime."""

from itertools import product

from tests.support.cinemas.base import (
    DAYS,
    FILMS,
    HOUSES,
    Cinema,
    hidden,
    link,
    options,
    total,
    twelve,
)

KEYS = ("film", "house", "day", "time")


SEATS = f'<label>Seats <select name="n">{options(range(1, 7))}</select></label>'


def unpacked(q):
    return dict(zip(KEYS, q["show"].split("|"), strict=True)) | {"n": q.get("n", "1")}


class FormCinema(Cinema):
    def check(self, q):
        q = unpacked(q)
        return (
            f"<h1>Check your booking</h1><pre>Film: {q['film']}\nCinema: {q['house']}\nDate: {q['day']}\n"
            f"Time: {q['time']}\nTickets: {q['n']}\nTotal: £{total(q)}</pre>"
            f'<form method="post" action="/done">{hidden(q)}<button>Confirm booking</button></form>'
        )

    def done(self, _):
        return f"<h1>Splendid</h1><p>Jot down your booking number, K{5100 + len(self.orders)}.</p>"


class RadioCinema(FormCinema):
    """A film's showtimes are radios, in one form with the count."""

    def home(self, _):
        return "<h1>Now showing</h1>" + "".join(
            f"<h2>{link('/film', film, film=film)}</h2>" for film in FILMS
        )

    def film(self, q):
        film = q["film"]
        groups = "".join(
            f"<fieldset><legend>{house}</legend>"
            + "".join(
                f'<label><input type="radio" name="show" value="{film}|{house}|{day}|{time}"> '
                f"{day:%a %d %b}, {twelve(time)}</label>"
                for day, time in product(DAYS[:3], FILMS[film][2])
            )
            + "</fieldset>"
            for house in HOUSES
        )
        buttons = '<button>Next</button><input type="reset">'
        return f'<h1>{film}</h1><form action="/check">{groups}{SEATS}{buttons}</form>'


class GateCinema(FormCinema):
    """A select chooses the cinema, another the showtime, and the count is set at the checkout."""

    def home(self, _):
        return (
            f'<h1>Welcome</h1><form action="/house"><label>Cinema <select name="house">{options(HOUSES)}'
            "</select></label><button>Go</button></form>"
        )

    def house(self, q):
        def days(film):
            return "".join(
                f'<optgroup label="{day:%A %d %B}">'
                + "".join(
                    f'<option value="{film}|{q["house"]}|{day}|{time}">{time}</option>'
                    for time in FILMS[film][2]
                )
                + "</optgroup>"
                for day in DAYS[:3]
            )

        return f"<h1>{q['house']}</h1>" + "".join(
            f'<h2>{film}</h2><form action="/check"><select name="show">{days(film)}</select>'
            "<button>Book</button></form>"
            for film in FILMS
        )

    def check(self, q):
        recount = (
            f'<form action="/check">{hidden({"show": q["show"]})}<label>Tickets <input type="number" '
            f'name="n" value="{q.get("n", 1)}"></label><button>Update</button></form>'
        )
        q = unpacked(q)
        return (
            f"<h1>Your booking</h1><p>{q['film']} at {q['house']}, {q['day']}, {q['time']}</p>{recount}"
            f'<p>Total: £{total(q)}</p><form method="post" action="/done">{hidden(q)}'
            "<button>Buy now</button></form>"
        )


class SnackCinema(RadioCinema):
    """A page that offers snacks stands before the checkout."""

    def check(self, q):
        if "fed" in q:
            return super().check(q)
        return f"<h1>Peckish?</h1><p>Nachos are £4.00.</p>{link('/check', 'No thanks', **q, fed=0)}"


class ButtonCinema(RadioCinema):
    """One count for the page, and a button for each showtime that sends it."""

    def film(self, q):
        def buttons(house, day):
            shows = ((f"{q['film']}|{house}|{day}|{time}", time) for time in FILMS[q["film"]][2])
            return "".join(
                f'<button name="show" value="{show}">{twelve(time)}</button>' for show, time in shows
            )

        days = "".join(
            f"<h2>{house}</h2>" + "".join(f"<h3>{day:%A %d %B}</h3>{buttons(house, day)}" for day in DAYS[:3])
            for house in HOUSES
        )
        return f'<h1>{q["film"]}</h1><form action="/check">{SEATS}{days}</form>'


class PartyCinema(RadioCinema):
    """The count is a second set of radios."""

    def film(self, q):
        party = "".join(
            f'<label><input type="radio" name="n" value="{n}"{" checked" * (n == 2)}> {n}</label>'
            for n in range(1, 7)
        )
        return super().film(q).replace(SEATS, f"<fieldset><legend>People</legend>{party}</fieldset>")


class RowCinema(FormCinema):
    """One day at a time, with a count and a button on every line."""

    def home(self, q):
        ahead = int(q.get("ahead", 0))
        day = DAYS[ahead]
        rows = "".join(
            f"<h2>{house}</h2><ul>"
            + "".join(
                f'<li><b>{film}</b> <time>{time}</time><form action="/check">{SEATS}'
                f"{hidden({'show': f'{film}|{house}|{day}|{time}'})}<button>Take these</button></form></li>"
                for film in FILMS
                for time in FILMS[film][2]
                if ahead or film != "2046"
            )
            + "</ul>"
            for house in HOUSES
        )
        return f"<h1>{day:%A %d %B}</h1>{rows}{link('/', 'Next day', ahead=ahead + 1) * (ahead < 2)}"


class OneListCinema(RadioCinema):
    """A house's every showing in one select, grouped by film."""

    def home(self, _):
        return "<h1>Our cinemas</h1>" + "".join(
            f"<h2>{link('/house', each, house=each)}</h2>" for each in HOUSES
        )

    def house(self, q):
        groups = "".join(
            f'<optgroup label="{film}">'
            + "".join(
                f'<option value="{film}|{q["house"]}|{day}|{time}">{day:%a %d %b}, {time}</option>'
                for day, time in product(DAYS[:3], FILMS[film][2])
            )
            + "</optgroup>"
            for film in FILMS
        )
        films = "".join(
            f"<h3>{film}</h3><p>{facts[1]}, rated {facts[0]}</p>" for film, facts in FILMS.items()
        )
        return (
            f'<h1>{q["house"]}</h1><form action="/check"><select name="show">{groups}</select>{SEATS}'
            f"<button>Next</button></form><h2>Now showing</h2>{films}"
        )


SITES = (RadioCinema, GateCinema, SnackCinema, ButtonCinema, PartyCinema, RowCinema, OneListCinema)
