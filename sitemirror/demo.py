"""The catalogue on sale until listings are imported: well-known films, always two weeks ahead."""

import datetime as dt
import tomllib
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from importlib.resources import files

from sitemirror.catalogue import (
    STANDARD,
    Film,
    GeneratedCatalogue,
    Programme,
    Showing,
    Theatre,
    fold,
    identify,
)
from sitemirror.money import DOLLARS

DAYS = 14
SPECTACLES = frozenset({"Action", "Science Fiction", "Adventure"})
SURCHARGES = {STANDARD: 0, "3d": 3, "imax": 5}
MATINEE_ENDS = 16 * 60
LAST_START = 22 * 60 + 45
LATE_SHOW = 23 * 60 + 45  # of the first film at the first theatre, as in the first paper's example


class DemoCatalogue(GeneratedCatalogue):
    """Its theatres keep the site's own time zone, so that today's example works wherever it runs."""

    def __init__(self, today: Callable[[], dt.date], currency: str = DOLLARS) -> None:
        data = tomllib.loads((files("sitemirror") / "data" / "demo.toml").read_text("utf-8"))
        films = [Film(identify(film["title"]), **film) for film in data["films"]]
        theatres = [
            Theatre(identify(fold(one["name"]), fold(one["city"])), **one) for one in data["theatres"]
        ]
        programme = Programme(films, theatres)
        super().__init__(programme)
        self.pages: dict[str, str] = data["pages"]
        self._today = today
        self._currency = currency
        self._rank = {
            id: rank for ids in (programme.films, programme.theatres) for rank, id in enumerate(ids)
        }

    def calendar(self) -> Sequence[dt.date]:
        today = self._today()
        return [today + dt.timedelta(ahead) for ahead in range(DAYS)]

    def plays(self, film: Film, theatre: Theatre, day: dt.date) -> bool:
        """The films at the top of the bill play at every third theatre, the rest at every fourth."""
        billing, house = self._rank[film.id], self._rank[theatre.id]
        return (billing + house) % (3 if billing < 15 else 4) == 0

    def formats(self, since: dt.date) -> Mapping[str, set[str]]:
        films, theatres = self._programme.films.values(), [*self._programme.theatres.values()]
        return {
            film.id: {one.format for one in self.showings([film], theatres, since, since)} for film in films
        }

    def timetable(self, film: Film, theatre: Theatre, day: dt.date) -> list[Showing]:
        billing, house = self._rank[film.id], self._rank[theatre.id]
        first = 11 * 60 + 30 + (billing * 7 + house * 3) % 8 * 15
        gap = -(-(film.runtime + 45) // 15) * 15
        slots = [(minute, STANDARD) for minute in range(first, LAST_START + 1, max(gap, 165))]
        if house % 2 == 0 and film.genre in SPECTACLES:
            slots += [(first + 4 * 60 + 30, "imax"), (first + 8 * 60 + 15, "imax")]
        if film.genre == "Animation":
            slots.append((first + 75, "3d"))
        if billing == house == 0:
            slots.append((LATE_SHOW, STANDARD))
        base = Decimal("12.50") + house % 3
        return [
            Showing(
                film,
                theatre,
                day,
                dt.time(*divmod(minute, 60)),
                format,
                price := base + SURCHARGES[format] - (2 if minute < MATINEE_ENDS else 0),
                seats=240 if house % 2 == 0 else 90,
                child_price=price - 4,
                senior_price=price - 3,
                student_price=price - 2,
                currency=self._currency,
            )
            for minute, format in slots
        ]
