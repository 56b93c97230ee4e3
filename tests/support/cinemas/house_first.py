"""Sites on which a house is chosen first."""

from datetime import date

from tests.support.cinemas.base import (
    DAYS,
    FILMS,
    HOUSES,
    PRICE,
    Cinema,
    hidden,
    link,
    total,
    twelve,
)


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
            f'<p>That comes to £{total(q)} in total.</p><form method="post" action="/done">'
            f'{hidden(q)}<input type="submit" value="Reserve them"></form>'
        )

    def done(self, _):
        return f"<h1>Thanks</h1><p>Your confirmation number is {88410 + len(self.orders)}.</p>"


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
        choices = "".join(
            f'<option value="{d}"{" selected" * (str(d) == chosen)}>{d:%a %m/%d}</option>' for d in DAYS
        )
        buttons = "".join(
            f'<form action="/pick">{hidden({"film": film, "house": house, "day": chosen, "time": t})}'
            f"<button>{twelve(t)}</button></form>"
            for t in FILMS[film][2]
        )
        return (
            f'<h1>{film}</h1><p class="lead">Playing at {house}</p><form action="/film">'
            f'{hidden({"film": film, "house": house})}<select name="day">{choices}</select>'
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


SITES = (VillageCinema, TownsCinema, BoardCinema)
