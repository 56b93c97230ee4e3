"""New listings made from those on sale: with a file added, or with one showing changed."""

import csv
import datetime as dt
import io
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TypeVar

from sitemirror.bulk import without_collections
from sitemirror.catalogue import Catalogue, Film, Showing, Theatre
from sitemirror.listings import Given, Listing, Listings, read_stream
from sitemirror.listings.faults import MOST_SHOWINGS, refusal

Subject = TypeVar("Subject", Film, Theatre)
NO_LISTINGS = Listings((), (), (), ())
EDITABLE = (
    *("movie", "date", "time", "screen", "format", "seats"),
    *("price", "child price", "senior price", "student price", "access"),
)


@without_collections()
def merged(catalogue: Catalogue, added: Listings, since: dt.date, without: str = "") -> Listings:
    """The catalogue from that day on, less the showing of that id. What `added` says of the rest wins."""
    programme = catalogue.programme(since)
    films, theatres = _updated(programme.films, added.films), _updated(programme.theatres, added.theatres)
    old = catalogue.showings([*programme.films.values()], [*programme.theatres.values()], since, dt.date.max)
    currencies = {showing.theatre.id: showing.currency for showing in old}
    showings = {id: showing for showing in old if (id := showing.id) != without}
    for showing in map(Showing._make, added.showings):
        if (currency := currencies.get(showing.theatre.id, showing.currency)) != showing.currency:
            raise refusal(
                f"{showing.theatre.name} sells in {currency}, and these prices are in {showing.currency}. "
                "Give the file a currency column."
            )
        showings[showing.id] = showing
    if len(showings) > MOST_SHOWINGS:
        raise refusal(f"Together there would be more than {MOST_SHOWINGS:,} showings.")
    listed = [
        Listing._make((films[one.film.id], theatres[one.theatre.id], *one[2:])) for one in showings.values()
    ]
    return Listings(
        sorted(_among(films, (one.film.id for one in listed)), key=lambda film: film.title.casefold()),
        sorted(_among(theatres, (one.theatre.id for one in listed)), key=lambda one: (one.city, one.name)),
        listed,
        added.warnings,
    )


def cells_of(showing: Showing) -> dict[str, str]:
    prices = (showing.price, showing.child_price, showing.senior_price, showing.student_price)
    values = (
        *(
            showing.film.title,
            showing.day,
            f"{showing.time:%H:%M}",
            showing.screen,
            showing.format,
            showing.seats,
        ),
        *("" if price is None else price for price in prices),
        ", ".join(showing.access),
    )
    return dict(zip(EDITABLE, map(str, values), strict=True))


def edited(showing: Showing, changes: Mapping[str, str], given: Given) -> Listings:
    """Read as a file of one row, so that a form is checked just as a file is."""
    theatre = showing.theatre
    cells = {name: changes.get(name, value) for name, value in cells_of(showing).items()}
    cells |= {"theatre": theatre.name, "city": theatre.city, "timezone": theatre.timezone}
    cells["currency"] = showing.currency
    if not (cells["price"].strip() and cells["seats"].strip()):
        raise refusal("A showing needs a price and a number of seats.")
    with suppress(ValueError):  # a form's 07:30 is in the morning, though a sheet's might not be
        time = dt.time.fromisoformat(cells["time"])
        cells["time"] = f"{time.hour % 12 or 12}:{time.minute:02} {'pm' if time.hour >= 12 else 'am'}"
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([cells, cells.values()])
    read = read_stream(io.BytesIO(text.getvalue().encode("utf-8-sig")), given)
    if len(read.showings) != 1:
        raise refusal("Give one date and one time.")
    return read


def _updated(old: Mapping[str, Subject], new: Iterable[Subject]) -> dict[str, Subject]:
    subjects = dict(old)
    for one in new:
        facts = {name: value for name, value in asdict(one).items() if value}
        subjects[one.id] = replace(old.get(one.id, one), **facts)
    return subjects


def _among(subjects: Mapping[str, Subject], ids: Iterable[str]) -> list[Subject]:
    return [subjects[id] for id in set(ids)]
