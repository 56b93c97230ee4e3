"""The columns of a listings file, and the other names that they go by."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from sitemirror.catalogue import FILM_FACTS, fold
from sitemirror.listings.prices import CONCESSIONS, kinds_in

Row = dict[str, str]  # cells by column

FILM = ("movie", *FILM_FACTS)
THEATRE = ("theatre", "city", "address", "timezone", "postcode")
# No file has the last two, nor a `period`: they are read off its header and headings.
TERMS = (
    *("format", "price", "seats", "screen"),
    *CONCESSIONS,
    "concession",
    "access",
    "currency",
    "sign",
    "kinds",
)
MOMENT = ("date", "until", "days", "time", "period")
FIELDS = (*FILM, *THEATRE, *TERMS, *MOMENT)

# A name counts only where none before a bar is there. Columns choose in this order.
OTHER_NAMES = {
    "movie": "film, title, movie title, film title, movie name | film name, films, movies, feature | event",
    "theatre": "theater, cinema, venue, theatre name, "
    "theater name, cinema name | venue name, site | location",
    "city": "town | town city, city town | location",
    "time": "times | showtime, show time, start time | showtimes, show times, start times "
    "| start, starts "
    "| showings, screenings, performances, sessions, shows | when, showing, screening, performance, session",
    "date": "dates | show date | start date, first date, first day, from date, date from, from, opens, "
    "week commencing, week beginning, week starting, week of, w c, wc | day, days | start, starts, run, week",
    "until": "end date, last date, last day, to date, date to, to, through, closes | end, ends",
    "days": "day, weekday, day of week, days of week",
    "format": "| 2d 3d",
    "price": "ticket price",
    **dict.fromkeys((*CONCESSIONS, "concession", "currency", "genre", "director", "score", "address"), ""),
    "seats": "capacity | seats available",
    "screen": "screens, screen no, screen number, scr, auditorium, aud | room, hall",
    "access": "accessibility",
    "rating": "certificate, age rating | cert, bbfc, mpaa, rated, classification",
    "runtime": "run time, running time, duration, length | mins, minutes",
    "cast": "starring",
    "released": "year, release year, release date",
    "synopsis": "plot, description",
    "postcode": "post code, postal code, zip, zip code",
    "timezone": "time zone",
}
RANKS = {
    column: {
        name.strip(): rank
        for rank, names in enumerate(f"{column}|{others}".split("|"))
        for name in names.split(",")
    }
    for column, others in OTHER_NAMES.items()
}
FURTHER_TIME = re.compile(
    r"(?:time|show|showtime|show time|showing|screening|performance|perf|session|start) ?\d\d?"
    r"|(?:1st|2nd|3rd|\dth|first|second|third|fourth|last) (?:time|show|showing|screening|performance)"
    r"|(?:morning|matinee|afternoon|evening|early|late)(?: (?:time|show|showing))?"
)
TIME_WORDS = frozenset({"time", "times", "showtime", "datetime", "starts", "begins"})
DATE_WORDS = frozenset({"date", "dates"})
SHOWING_WORDS = frozenset(
    {"show", "showing", "screening", "performance", "session", "film", "movie", "feature"}
)
LINKING_WORDS = frozenset({"start", "starting", "day", "and", "at", "of", "local"})
LONGEST_NAME = 100
LAST_RANK = 9


@lru_cache(maxsize=4096)
def meanings(cell: str) -> Mapping[str, int]:
    """The columns that a header cell may name, each with its rank: the lower, the surer."""
    name = fold(re.sub(r"\(.*?\)|\[.*?]", "", cell[:LONGEST_NAME]))
    found = {column: ranks[name] for column, ranks in RANKS.items() if name and name in ranks}
    if FURTHER_TIME.fullmatch(name):
        return {"time": LAST_RANK}
    words = set(name.split())
    if not found and words <= TIME_WORDS | DATE_WORDS | SHOWING_WORDS | LINKING_WORDS:  # "Film start time"
        if words & TIME_WORDS:
            return {"time": RANKS["time"]["showtimes" if words.isdisjoint(DATE_WORDS) else "start"]}
        if words & DATE_WORDS:
            return {"date": RANKS["date"]["show date"]}
    if (kinds := kinds_in(cell[:LONGEST_NAME])) and (kinds[0] not in found and found.keys() <= {"price"}):
        return dict.fromkeys(("price",) if "price" in kinds else kinds, LAST_RANK)
    return found


def columns_in(row: Sequence[str], skipped: Collection[int] = ()) -> dict[str, list[int]]:
    """Where a header row has each column."""
    named = {
        place: found for place, cell in enumerate(row) if place not in skipped and (found := meanings(cell))
    }
    columns: dict[str, list[int]] = {}
    taken: set[int] = set()
    for column in OTHER_NAMES if named else ():
        ranks = {
            place: found[column] for place, found in named.items() if column in found and place not in taken
        }
        if ranks:
            columns[column] = [place for place, rank in ranks.items() if rank == min(ranks.values())]
            taken.update(() if column in CONCESSIONS else columns[column])  # "Senior / Student" is both
    return columns
