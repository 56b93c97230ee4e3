"""What the reader is told beside the file, and what it makes of it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from sitemirror.catalogue import Film, Theatre
from sitemirror.listings.faults import Fault

ACCESS = ("wheelchair", "captions", "audio description")


@dataclass(frozen=True, slots=True)
class Given:
    """What a cinema's own sheet leaves unsaid."""

    theatre: str = ""  # stands in for a missing column, like `city`
    city: str = ""
    today: dt.date = field(default_factory=dt.date.today)  # for dates without a year
    timezone: str = "UTC"  # IANA; of theatres that name none


class Listing(NamedTuple):
    """One showing. No two share their film, theatre, day, time, format and screen."""

    film: Film
    theatre: Theatre
    day: dt.date  # on the theatre's own clock, like `time`
    time: dt.time
    format: str
    price: Decimal
    seats: int
    screen: str = ""  # "2", not "Screen 2"
    child_price: Decimal | None = None
    senior_price: Decimal | None = None
    student_price: Decimal | None = None
    access: tuple[str, ...] = ()  # of ACCESS, in that order
    currency: str = "USD"  # ISO 4217; the same throughout a theatre


@dataclass(frozen=True, slots=True)
class Listings:
    films: Sequence[Film]  # by title
    theatres: Sequence[Theatre]  # by city and name
    showings: Sequence[Listing]  # in the file's order
    warnings: Sequence[Fault]
