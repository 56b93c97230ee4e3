"""Expands the phrases of variations.toml, and makes up words and names."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from random import Random

_WORDS = tomllib.loads((files(__package__) / "variations.toml").read_text("utf-8"))
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"\{(\w+)\}")


@cache
def phrases(section: str, key: str) -> tuple[str, ...]:
    """Empty where the section has no such key."""
    return tuple(filter(None, map(str.strip, re.split(r"[;\n]", _WORDS[section].get(key, "")))))


def made_up(rng: Random) -> str:
    syllables = (rng.choice("bcdfghklmnprstvwz") + rng.choice("aeiou") for _ in range(rng.randint(2, 3)))
    return "".join(syllables) + rng.choice("lmnrstx")


def settle(phrase: str, rng: Random) -> str:
    """Make the phrase's choices and make up its words, leaving its slots open."""
    while "[" in phrase:
        phrase = _CHOICE.sub(lambda found: rng.choice(found[1].split("|")), phrase)
    is_prose = bool(re.search(r"(?<![{\w'])[a-z]{4}|^\W*[a-z]", _SLOT.sub("", phrase)))

    def word(found: re.Match[str]) -> str:
        return made_up(rng) if is_prose and found.start() and rng.random() < 0.7 else made_up(rng).title()

    return re.sub("~", word, phrase)


def fill(phrase: str, value: Callable[[str], str]) -> str:
    return _SLOT.sub(lambda found: value(found[1]), phrase)


def name(kind: str, rng: Random) -> str:
    """A made-up film, theatre, city, address, genre or the like."""
    if kind == "number":
        return str(rng.randint(1, rng.choice((99, 999))))
    if kind == "movie" and rng.random() < 0.15:
        kind = "look_alike"
    return fill(settle(rng.choice(phrases("names", kind)), rng), lambda part: name(part, rng))
