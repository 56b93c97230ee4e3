"""Titles that no list holds, so that the tagger knows a title by its place in the sentence."""

import random
from collections.abc import Sequence
from functools import cache

from policy.language.grammar import sections, template
from policy.language.words import listed

_SMALL_WORDS = listed("the the a of of in on to and for with my you your we i at by from is all no not")
_OPENERS = listed(
    "nearly just only never always still ever once twice very too so not more most less again before after "
    "about barely simply truly maybe really quite where who why what when how where's who's let's"
)
_SHORT_TITLES = listed(
    "us up her them go me you him saw run men one out big elf ted rio she now they we that this"
)
_SEQUELS = (" 2", " 3", " 4", "2", "3", " II", " III", " Two", " two", " Three")
_INSTALMENTS = ("Part", "Chapter", "Volume", "Vol.", "Episode", "Book")
_NUMBERS = ("One", "Two", "Two", "Three", "1", "2", "3", "II", "IV")


def own_words() -> list[str]:
    """For a build that has no encoder to lend its vocabulary."""
    return sorted({word.lower() for title in _known_titles() for word in title.split() if word.isalpha()})


def unheard_title(words: Sequence[str], rng: random.Random) -> str:
    shape = rng.choices((_plain, _coined, _opened, _long, _sequel), (30, 15, 15, 18, 22))[0]
    return shape(words, rng)


@cache
def _known_titles() -> tuple[str, ...]:
    return sections("titles")["title"]


def _capitalised(*words: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in words)


def _plain(words: Sequence[str], rng: random.Random) -> str:
    return _capitalised(*["the"] * (rng.random() < 0.15), *rng.sample(words, rng.choice((1, 1, 2, 2, 3))))


def _coined(words: Sequence[str], rng: random.Random) -> str:
    first, second = rng.sample(words, 2)
    coined = first[: rng.randint(2, 4)] + second[-rng.randint(2, 4) :]
    return _capitalised(coined, *rng.sample(words, rng.random() < 0.3))


def _opened(words: Sequence[str], rng: random.Random) -> str:
    """It starts with a word that could as well belong to the sentence."""
    return _capitalised(rng.choice(_OPENERS), *rng.sample(words, rng.choice((1, 1, 2))))


def _long(words: Sequence[str], rng: random.Random) -> str:
    parts = [_capitalised(rng.choice(_OPENERS if rng.random() < 0.3 else words))]
    for _ in range(rng.choice((1, 1, 2))):
        link = " ".join(rng.sample(_SMALL_WORDS, rng.choice((1, 1, 2))))
        parts += [_capitalised(link) if rng.random() < 0.3 else link, _capitalised(rng.choice(words))]
    endings = (f", {_capitalised(rng.choice(words))}", f" in {_city(rng)}", "")
    return " ".join(parts) + rng.choices(endings, (1, 1, 6))[0]


def _city(rng: random.Random) -> str:
    return template(rng.choice(sections("names")["city"])).sample(rng)


def _sequel(words: Sequence[str], rng: random.Random) -> str:
    stem = rng.choice(_SHORT_TITLES if rng.random() < 0.5 else words)
    stem = stem.upper() if len(stem) < 5 and rng.random() < 0.4 else _capitalised(stem)
    if rng.random() < 0.6:
        return stem + rng.choice(_SEQUELS)
    return f"{stem}{rng.choice(('', '', ':'))} {rng.choice(_INSTALMENTS)} {rng.choice(_NUMBERS)}"
