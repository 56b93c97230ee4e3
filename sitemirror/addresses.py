"""The site's addresses."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote_plus

from sitemirror.catalogue import Film, Showing, Theatre

_is_plain = re.compile(r"[\w.-]*", re.ASCII).fullmatch


class Address(NamedTuple):
    """A link's target, or a form's action and hidden fields."""

    path: str
    query: Mapping[str, str] = {}

    def but(self, **changes: object) -> "Address":
        """The same with other parameters; `None` removes one."""
        merged = {**self.query, **changes}
        return Address(self.path, {name: str(value) for name, value in merged.items() if value is not None})

    def __str__(self) -> str:
        if not self.query:
            return self.path
        pairs = [f"{_encode(name)}={_encode(value)}" for name, value in self.query.items()]
        return f"{self.path}?{'&'.join(pairs)}"


def _encode(text: str) -> str:
    return text if _is_plain(text) else quote_plus(text)


HOME = Address("/")
FILMS = Address("/movies")
THEATRES = Address("/theatres")
SEARCH = Address("/search")
SUGGEST = Address("/suggest")
COOKIES = Address("/cookies")
NEWSLETTER = Address("/newsletter")
ABOUT = Address("/about")


def film(film: Film) -> Address:
    return Address(f"/movies/{film.id}")


def theatre(theatre: Theatre) -> Address:
    return Address(f"/theatres/{theatre.id}")


def film_at(film: Film, theatre: Theatre) -> Address:
    return Address(f"/movies/{film.id}/{theatre.id}")


def tickets(showing: Showing) -> Address:
    return Address("/tickets", {"showing": showing.id})


def checkout(showing: Showing) -> Address:
    return Address("/checkout", {"showing": showing.id})


def cart(showing: Showing, step: int) -> Address:
    return Address("/cart", {"showing": showing.id, "step": str(step)})


def release(showing: Showing) -> Address:
    return Address("/cart/release", {"showing": showing.id})


def info(topic: str) -> Address:
    return Address(f"/info/{topic}")


def order(token: str) -> Address:
    return Address(f"/orders/{token}")


def cancel(token: str) -> Address:
    return Address(f"/orders/{token}/cancel")


def poster(film: Film) -> Address:
    return Address(f"/posters/{film.id}.svg")
