"""A showing of a film, and the parts of a programme that showings lie in."""

from dataclasses import dataclass

from policy.schema.money import Money


@dataclass(frozen=True, slots=True)
class Showing:
    movie: str
    theatre: str
    city: str
    date: str
    time: str
    format: str = "standard"
    price: Money | None = None  # of one ordinary ticket
    sold_out: bool = False
    seats: int | None = None  # how many are left, where the site says
    url: str = ""  # its own booking link, absolute
    listed_at: str = ""  # the address of a page that lists it
    access: tuple[str, ...] = ()  # such as "captions", where the listing says

    @property
    def key(self) -> tuple[str, ...]:
        return self.date, self.time, self.theatre, self.format, self.movie, self.city


@dataclass(frozen=True, slots=True)
class Place:
    """A part of the listings, such as one film on one day. An empty field means all."""

    movie: str = ""
    theatre: str = ""
    city: str = ""
    date: str = ""

    @classmethod
    def of(cls, showing: Showing) -> "Place":
        return cls(showing.movie, showing.theatre, showing.city, showing.date)

    def holds(self, other: "Place | Showing") -> bool:
        return (
            self.movie in ("", other.movie)
            and self.theatre in ("", other.theatre)
            and self.city in ("", other.city)
            and self.date in ("", other.date)
        )

    def get(self, slot: str) -> str:
        value: str = getattr(self, slot)
        return value
