"""Draws a small site from a seed, afresh for each training episode."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from sitemirror.catalogue import (
    FILM_FACTS,
    STANDARD,
    Film,
    GeneratedCatalogue,
    Programme,
    Showing,
    Theatre,
)
from sitemirror.layouts import Layout, layout_named, random_layout
from sitemirror.layouts.named import PAPER
from sitemirror.ledger import MemoryLedger
from sitemirror.money import from_cents
from sitemirror.pools import THEATRES_A_CITY, film_pool, series, theatre_pool
from sitemirror.simulated_checkouts import DrawnCheckout, draw_checkout
from sitemirror.site import Site

EPOCH = dt.datetime(2024, 1, 1, tzinfo=dt.UTC)
YEARS = 8
FORMAT_SETS = (*[(), ("imax",), ("imax", "3d")] * 3, ("3d",), ("3d", "dolby"), ("imax", "4dx"), ("70mm",))
SURCHARGES = {STANDARD: 0, "3d": 250, "imax": 500, "dolby": 400, "4dx": 700, "70mm": 350}  # cents


@dataclass(frozen=True, slots=True)
class Size:
    films: int
    theatres: int
    days: int
    times: int  # the most showtimes of a film at a theatre in a day
    widest_run: int = 7  # about the most theatres that a film plays at
    plain: bool = False  # one format, and no facts about films


def draw_site(
    seed: int,
    layout: str | Layout = "random",
    *,
    unseen_films: bool = False,
    annotate: bool = True,
    trouble: bool = True,
    crowded: bool = False,
    checkout: Literal["plain", "random", "unseen"] = "plain",
    size: Size | None = None,
) -> "DrawnSite":
    """With `trouble`, some showings are sold out or nearly so. The site's clock stands still.

    A `crowded` site has a few films, each at more theatres than a reply can name.
    A `checkout` that is not plain has a cart; "unseen" has combinations and wordings that "random" never has.
    """
    if isinstance(layout, str):
        layout = random_layout(seed) if layout == "random" else layout_named(layout)
    dice = Random(f"site {seed}")
    hour = dice.randrange(24) if dice.random() < 0.3 else dice.randrange(8, 20)
    now = EPOCH + dt.timedelta(days=dice.randrange(365 * YEARS), hours=hour, minutes=dice.randrange(60))
    size = size or _draw_size(dice, layout)
    if crowded:
        size = Size(dice.randint(3, 6), dice.randint(12, 24), size.days, times=3, widest_run=24)
    programme = Programme(_draw_films(dice, size, unseen_films), _draw_theatres(dice, size.theatres))
    drawn = None if checkout == "plain" else draw_checkout(seed, layout, checkout == "unseen")
    layout = drawn.layout if drawn else layout
    catalogue = DrawnCatalogue(programme, dice, now.date(), size, trouble, layout.currency, drawn)
    selling = drawn.selling if drawn else None
    return DrawnSite(
        catalogue, MemoryLedger(), layout, lambda: now, annotate=annotate, chance=dice, selling=selling
    )


class DrawnSite(Site):
    def wait(self, minutes: int) -> None:
        """Put the clock forward, so that holds can expire."""
        later = self._clock() + dt.timedelta(minutes=minutes)
        self._clock = lambda: later

    def sell_out(self, movie: str, theatre: str, day: dt.date, time: str) -> None:
        """As if other customers had bought every seat."""
        assert isinstance(self.catalogue, DrawnCatalogue)
        for showing in self.showings(movie=movie, theatre=theatre, day=day):
            if f"{showing.time:%H:%M}" == time:
                timetable = self.catalogue.timetable(showing.film, showing.theatre, day)
                timetable[:] = [
                    each._replace(seats=0) if each.time == showing.time else each for each in timetable
                ]


def _draw_size(dice: Random, layout: Layout) -> Size:
    """Layouts that put more on a page get smaller catalogues, as they would in life."""
    if layout == PAPER:  # whose network reads every element of a page, twice a step
        return Size(dice.randint(3, 8), dice.randint(2, 3), dice.randint(5, 7), times=4, plain=True)
    films = dice.randint(3, dice.choice((8, 14, 30)) if layout.list_size else 10)
    theatres = dice.randint(1, dice.choice((3, 6, 14)) if layout.list_size else 5)
    days, times = dice.randint(5, 14), dice.choice((3, 4, 5, 6, 10))
    if layout.film_page == layout.theatre_page == "drill" and not layout.shows_all_days:
        return Size(films, theatres, days, times)
    if layout.rows:
        times = min(times, 3)
    if layout.shows_all_days or layout.home == "schedule":
        films, theatres, times = min(films, dice.randint(3, 6)), min(theatres, 3), min(times, 3)
    if layout.shows_all_days:
        days, times = dice.randint(5, 8), 2 if layout.rows else times
    if layout.shows_all_days and layout.home == "schedule":
        films, theatres, days = 3, min(theatres, 2), 5
    return Size(films, theatres, days, times)


def _draw_films(dice: Random, size: Size, unseen: bool) -> list[Film]:
    alike = dice.choice(series(unseen)) if dice.random() < 0.35 else ()
    drawn = [*dice.sample(alike, min(len(alike), 3)), *dice.sample(film_pool(unseen), size.films)]
    films = list({film.id: film for film in drawn}.values())[: size.films]
    dice.shuffle(films)
    if dice.random() < 0.4:
        films.sort(key=lambda film: film.title)
    if size.plain:
        return [Film(film.id, film.title) for film in films]
    known = dice.choice([FILM_FACTS] * 6 + [("genre", "rating"), (), dice.sample(FILM_FACTS, 4)])
    as_score = dice.choice(("{0}/10", "{0}/10", "{0}", "{1}%")).format
    scored = [replace(film, score=as_score(film.score, film.score.replace(".", ""))) for film in films]
    return [Film(film.id, film.title, **{fact: getattr(film, fact) for fact in known}) for film in scored]


def _draw_theatres(dice: Random, count: int) -> list[Theatre]:
    pool = theatre_pool()
    fewest = -(-count // THEATRES_A_CITY)
    cities = dice.sample(list(pool), fewest if dice.random() < 0.3 else dice.randint(fewest, min(count, 6)))
    theatres = dice.sample([theatre for city in cities for theatre in pool[city]], count)
    theatres.sort(key=lambda theatre: (theatre.city, theatre.name))
    return theatres if dice.random() < 0.75 else [replace(theatre, address="") for theatre in theatres]


class DrawnCatalogue(GeneratedCatalogue):
    def __init__(
        self,
        programme: Programme,
        dice: Random,
        today: dt.date,
        size: Size,
        trouble: bool,
        currency: str,
        checkout: DrawnCheckout | None,
    ) -> None:
        super().__init__(programme)
        self._seed = dice.getrandbits(64)
        self._days = [today + dt.timedelta(ahead) for ahead in range(size.days)]
        self._currency = currency
        self._checkout = checkout
        self._most_times = size.times
        self._trouble = dice.choice((0.05, 0.1, 0.2)) if trouble else 0
        self._formats = () if size.plain else dice.choice(FORMAT_SETS)
        self._prices = {theatre: dice.randrange(600, 1800, 25) for theatre in programme.theatres}
        self._runs = self._draw_runs(dice, list(programme.films), list(programme.theatres), size.widest_run)
        self._timetables: dict[tuple[str, str, dt.date], list[Showing]] = {}

    def calendar(self) -> Sequence[dt.date]:
        return self._days

    def plays(self, film: Film, theatre: Theatre, day: dt.date) -> bool:
        return bool(self._runs.get((film.id, theatre.id), 0) >> (day - self._days[0]).days & 1)

    def timetable(self, film: Film, theatre: Theatre, day: dt.date) -> list[Showing]:
        key = (film.id, theatre.id, day)
        if key not in self._timetables:
            self._timetables[key] = self._draw_day(film, theatre, day)
        return self._timetables[key]

    def _draw_runs(
        self, dice: Random, films: list[str], theatres: list[str], widest: int
    ) -> dict[tuple[str, str], int]:
        """For each film at each theatre that has it, one bit a day. Every film and theatre gets a run."""
        density = min(dice.uniform(0.4, 0.95), widest / max(len(films), len(theatres)))
        pairs = [(film, theatre) for film in films for theatre in theatres if dice.random() < density]
        pairs += [(film, dice.choice(theatres)) for film in films]
        pairs += [(dice.choice(films), theatre) for theatre in theatres]
        days, gaps = len(self._days), dice.choice((1, 2, 3, 4))
        runs = {}
        for pair in pairs:
            dark = dice.getrandbits(days)
            for _ in range(gaps - 1):
                dark &= dice.getrandbits(days)
            runs[pair] = ~dark | 1 << dice.randrange(1, days)  # some day after today, for certain
        return runs

    def _draw_day(self, film: Film, theatre: Theatre, day: dt.date) -> list[Showing]:
        draw = Random(f"{self._seed} {film.id} {theatre.id} {day}").random
        formats = [format for format in self._formats if draw() < 0.4]
        slots: dict[tuple[int, str], None] = {}
        for _ in range(1 + int(draw() * self._most_times)):
            step = 15 if draw() < 0.7 else 5
            minute = 9 * 60 + int(draw() * 15 * 60) // step * step
            special = formats[int(draw() * len(formats))] if formats and draw() < 0.5 else STANDARD
            slots[minute, special] = None
            if special != STANDARD and draw() < 0.35:
                slots[minute, STANDARD] = None
        showings = []
        for minute, format in list(slots)[: self._most_times]:
            cents = self._prices[theatre.id] + SURCHARGES[format] - (200 if minute < 16 * 60 else 0)
            luck = draw()
            seats = 0 if luck < self._trouble / 2 else 1 + int(draw() * 4)
            seats = seats if luck < self._trouble else 30 + int(draw() * 200)
            start = dt.time(*divmod(minute, 60))
            showings.append(
                Showing(film, theatre, day, start, format, from_cents(cents), seats, currency=self._currency)
            )
        return list(map(self._checkout.priced, showings)) if self._checkout else showings
