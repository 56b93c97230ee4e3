"""Time an import of 500,000 showings against one of 50,000, and the pages that each leaves.

python -m benchmarks.listings_import [--showings 500000] [--repeats 3]
"""

import csv
import datetime as dt
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from operator import attrgetter
from pathlib import Path

import click

from sitemirror import addresses
from sitemirror.app import create_app
from sitemirror.cinema import prepare
from sitemirror.pools import film_pool, theatre_pool
from sitemirror.settings import SiteSettings

FACTS = ("genre", "rating", "runtime", "director")
HEADER = ("movie", "theatre", "city", "date", "time", "price", "seats", *FACTS)
TIMES = ("11:30", "14:00", "16:45", "19:15", "21:50")
FILMS_A_THEATRE = 12


def write_listings(path: Path, count: int) -> None:
    """A chain of 300 theatres with 60 films, for as many days as it takes."""
    films = film_pool(unseen=False)[:60]
    theatres = [theatre for city in theatre_pool().values() for theatre in city]
    facts = attrgetter(*FACTS)
    days = (dt.date.today() + dt.timedelta(ahead) for ahead in range(1, 10_000))
    rows = (
        (film.title, theatre.name, theatre.city, day, start, f"{9 + slot}.50", 120, *facts(film))
        for day in days
        for number, theatre in enumerate(theatres)
        for film in films[number % 5 :: 5][:FILMS_A_THEATRE]
        for slot, start in enumerate(TIMES)
    )
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *islice(rows, count)])


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def time_pages(settings: SiteSettings) -> dict[str, float]:
    app = create_app(settings)
    site, client = app.extensions["cinema"].site(), app.test_client()
    showing = site.showings(site.films[0].title, day=dt.date.today() + dt.timedelta(1))[0]
    pages = {
        "home": addresses.HOME,
        "search": addresses.SUGGEST.but(q="the d"),
        "film": addresses.film(showing.film),
        "theatre": addresses.theatre(showing.theatre),
        "tickets": addresses.tickets(showing),
    }
    return {
        name: statistics.median(seconds(client.get, str(address)) for _ in range(50))
        for name, address in pages.items()
    }


def measure(count: int, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "listings.csv"
        write_listings(path, count)
        stores = [{"USHER_DATA_DIR": f"{folder}/{repeat}"} for repeat in range(repeats)]
        for store in stores:
            prepare(store)  # so that making the tables is not counted
        taken = statistics.median(seconds(prepare, store, path) for store in stores)
        pages = time_pages(SiteSettings.from_environment(stores[0]))
    timings = ", ".join(f"{name} {value * 1000:.1f} ms" for name, value in pages.items())
    click.echo(f"{count:>9,} showings: import {taken:.2f} s; pages: {timings}")
    return taken


@click.command()
@click.option("--showings", default=500_000, show_default=True, type=click.IntRange(min=10))
@click.option("--repeats", default=3, show_default=True, type=click.IntRange(min=1))
def main(showings: int, repeats: int) -> None:
    baseline = measure(showings // 10, repeats)
    click.echo(
        f"ten times the showings take {measure(showings, repeats) / baseline:.1f}× the time (target: 12×)"
    )


if __name__ == "__main__":
    main()
