"""The small catalogue of the shared instance, and one booking on it."""

import csv
from datetime import UTC, date, datetime, timedelta
from itertools import product

NOW = "2027-04-06T10:00"  # a Tuesday
FILMS = {"Jaws": "thriller", "Toy Story": "animation", "Casablanca": "romance"}
THEATRES = {"Harbour Picturehouse": "Portland", "Elm Street Cinema": "Salem"}
TIMES = ("14:00", "17:30", "20:15")

WISH = "2 tickets for Jaws at Harbour Picturehouse tomorrow at 8:15 pm"
ORDER = {
    "movie": "Jaws",
    "theatre": "Harbour Picturehouse",
    "city": "Portland",
    "date": "2027-04-07",
    "time": "20:15",
    "format": "standard",
    "tickets": 2,
    "total": "23.00",
}


def write_listings(path, seats=5000, price="11.50"):
    days = [date.fromisoformat(NOW[:10]) + timedelta(days) for days in range(5)]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["movie", "genre", "theatre", "city", "date", "time", "price", "seats"])
        for film, theatre, day, time in product(FILMS.items(), THEATRES.items(), days, TIMES):
            writer.writerow([*film, *theatre, day, time, price, seats])
    return path


def book(chat):
    """Wish and agree; returns the order."""
    assert chat.say(WISH).act("confirm")["order"] == ORDER
    return chat.say("Confirm").act("booked")["order"]


def clock_offset():
    """For USHER_CLOCK_OFFSET: the seconds from now to NOW in UTC."""
    return (datetime.fromisoformat(NOW).replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds()
