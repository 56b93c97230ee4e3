"""What the site's facts say of a film: whether it meets the wishes, and how it ranks."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rapidfuzz import fuzz

from policy.dialogue.wishes import Wish, Wishes
from policy.language.age_ratings import apart, ratings_named
from policy.language.meaning import Intent
from policy.language.names import fold
from policy.pages.directory import Facts

_YOUNGEST = {
    "G": 0,
    "U": 0,
    "PG": 0,
    "12A": 12,
    "12": 12,
    "PG-13": 13,
    "15": 15,
    "R": 17,
    "NC-17": 18,
    "18": 18,
}
_LIKE_A_NAME = 85


def meets(facts: Facts, wishes: Wishes) -> bool:
    """Where a fact matters, a film without it is left out."""
    return (
        _is_of_kind(facts, wishes["genre"])
        and _suits(facts, wishes["age"])
        and _features(facts, wishes["person"])
    )


def is_undecided(facts: Facts, wishes: Wishes) -> bool:
    """Whether a fact that the wishes turn on is unknown."""
    genres, ratings = apart(wishes["genre"].values)
    needs = {
        "genre": bool(genres),
        "rating": bool(ratings or wishes["age"].values),
        "director cast": bool(wishes["person"].values),
    }
    return any(is_needed and facts.keys().isdisjoint(names.split()) for names, is_needed in needs.items())


def _is_of_kind(facts: Facts, wish: Wish) -> bool:
    """A romantic comedy is a comedy."""
    if not (wish.values or wish.excluded):
        return True
    genre, rating = facts.get("genre", "").lower(), next(iter(ratings_named(facts.get("rating", ""))), "")
    (genres, ratings), (unwanted, barred) = apart(wish.values), apart(wish.excluded)
    return (
        (not genres or any(each in genre for each in genres))
        and not any(each in genre for each in unwanted)
        and (not ratings or rating in ratings)
        and (not barred or rating not in ("", *barred))
    )


def _suits(facts: Facts, age: Wish) -> bool:
    if not age.values:
        return True
    rating = facts.get("rating", "").upper().removeprefix("RATED ")
    return _YOUNGEST.get(next(iter(ratings_named(rating)), rating), max(_YOUNGEST.values())) <= min(
        map(int, age.values)
    )


def _features(facts: Facts, wish: Wish) -> bool:
    if not (wish.values or wish.excluded):
        return True
    people = [fold(name) for fact in ("director", "cast") for name in facts.get(fact, "").split(",")]

    def has(person: str) -> bool:
        typed = fold(person)
        return any(f" {typed} " in f" {name} " or fuzz.ratio(typed, name) >= _LIKE_A_NAME for name in people)

    return (not wish.values or any(map(has, wish.values))) and not any(map(has, wish.excluded))


def runtime_of(facts: Facts) -> int | None:
    """In minutes."""
    hours, minutes = (
        re.search(each, facts.get("runtime", "")) for each in (r"(\d+) ?h", r"(\d+)(?: ?m|\s*$)")
    )
    return 60 * int(hours[1] if hours else 0) + int(minutes[1] if minutes else 0) or None


def _score_of(facts: Facts) -> float | None:
    """As a share of the best possible."""
    found = re.search(r"(\d+(?:\.\d+)?)\s*(?:(?:/|out of) ?([1-9]\d*))?", facts.get("score", ""))
    return found and float(found[1]) / float(found[2] or (10 if float(found[1]) <= 10 else 100))


def _year_of(facts: Facts) -> int | None:
    found = re.search(r"\d{4}", facts.get("released", ""))
    return found and int(found[0])


class Ranking(NamedTuple):
    fact: str
    measure: Callable[[Facts], float | None]
    highest_first: bool
    word: str  # "the best rated"

    def order(self, titles: list[str], films: dict[str, Facts]) -> list[str]:
        """Those that have the fact, best first."""
        values = {
            title: value for title in titles if (value := self.measure(films.get(title, {}))) is not None
        }
        return sorted(values, key=values.__getitem__, reverse=self.highest_first)


RANKINGS = {
    Intent.BEST: Ranking("score", _score_of, True, "best rated"),
    Intent.SHORTEST: Ranking("runtime", runtime_of, False, "shortest"),
    Intent.LONGEST: Ranking("runtime", runtime_of, True, "longest"),
    Intent.NEWEST: Ranking("released", _year_of, True, "newest"),
    Intent.SURPRISE: Ranking("score", _score_of, True, "best rated"),
}
