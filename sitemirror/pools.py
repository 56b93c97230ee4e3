"""The films and theatres from which simulated sites are drawn."""

import csv
import tomllib
import zlib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from random import Random

from sitemirror.catalogue import Film, Theatre, fold, identify

DATA = files("sitemirror") / "data"
NAMES: Mapping[str, list[str]] = tomllib.loads((DATA / "names.toml").read_text("utf-8"))
THEATRES_A_CITY = 5
UNSEEN_ONE_IN = 5


@cache
def film_pool(unseen: bool) -> tuple[Film, ...]:
    """A fixed fifth of the films is kept for measuring. Cast, year, score and plot are made up."""
    rows = csv.DictReader((DATA / "films.csv").read_text("utf-8").splitlines())
    return tuple(
        _film(row) for row in rows if (zlib.crc32(row["movie"].encode()) % UNSEEN_ONE_IN == 0) == unseen
    )


@cache
def series(unseen: bool) -> tuple[tuple[Film, ...], ...]:
    """Sets of films whose titles start alike, sequels among them."""
    groups: dict[str, list[Film]] = {}
    for film in film_pool(unseen):
        groups.setdefault(fold(film.title).removeprefix("the ").split()[0], []).append(film)
    return tuple(tuple(group) for group in groups.values() if len(group) > 1)


@cache
def theatre_pool() -> Mapping[str, tuple[Theatre, ...]]:
    """Made-up theatres by city, no two with one name."""
    dice = Random(0)
    names: set[str] = set()
    pool: dict[str, list[Theatre]] = {city: [] for city in NAMES["cities"]}
    for city, theatres in pool.items():
        while len(theatres) < THEATRES_A_CITY:
            parts = {part: dice.choice(NAMES[f"{part}s"]) for part in ("chain", "place", "house", "kind")}
            name = dice.choice(NAMES["theatre_patterns"]).format(
                city=city, screens=dice.randint(2, 24), **parts
            )
            if name not in names:
                names.add(name)
                address = f"{dice.randint(1, 2999)} {dice.choice(NAMES['streets'])}"
                theatres.append(Theatre(identify(name, city), name, city, address))
    return {city: tuple(theatres) for city, theatres in pool.items()}


def _film(row: Mapping[str, str]) -> Film:
    dice = Random(row["movie"])
    actors = [f"{dice.choice(NAMES['first_names'])} {dice.choice(NAMES['last_names'])}" for _ in range(3)]
    return Film(
        id=identify(row["movie"]),
        title=row["movie"],
        genre=row["genre"],
        rating=row["rating"],
        runtime=int(row["runtime"]),
        director=row["director"],
        cast=", ".join(actors[: dice.randint(2, 3)]),
        released=str(dice.randint(1985, 2026)),
        score=str(dice.randint(40, 95) / 10),
        synopsis=" ".join(dice.choice(NAMES[part]) for part in ("heroes", "quests", "twists")),
    )
