"""One showing of a film."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Showing:
    movie: str
    theatre: str
    city: str
    date: str
    time: str
    format: str = "standard"
    price: str = ""  # of one ticket, with the site's currency sign
    sold_out: bool = False
    seats: int | None = None  # how many are left, where the site says

    @property
    def key(self) -> tuple[str, ...]:
        return self.date, self.time, self.theatre, self.format, self.movie, self.city
