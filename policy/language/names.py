"""Resolves what a customer typed to the films, theatres and cities that a site shows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from policy.language.kinds import format_named, formats_for, genres_for
from policy.language.meaning import Lexicon
from policy.language.places import split_state
from policy.language.tagged import Span
from policy.language.tokens import Token, plain, tokenize
from policy.language.words import NUMBERS, listed

__all__ = [
    "NAME_SLOTS",
    "exact_matches",
    "fold",
    "format_named",
    "known_words",
    "names_in",
    "nearest",
    "resolve",
    "spelled_as",
]

NAME_SLOTS = ("movie", "theatre", "city")
_LONGEST_NAME = 16  # words
_SAME = {
    **NUMBERS,
    **{numeral: str(value) for value, numeral in enumerate(listed("ii iii iv v vi vii viii ix"), 2)},
    **dict.fromkeys(listed("theater theaters theatres"), "theatre"),
    **{"cinemas": "cinema", "centre": "center", "doctor": "dr", "mister": "mr", "versus": "vs", "n": "and"},
    **{"street": "st", "saint": "st", "avenue": "ave", "square": "sq", "volume": "vol", "pt": "part"},
}
_SMALL = frozenset(listed("the a an of and in at on to for with from part vol chapter episode"))
_VENUE = frozenset(listed("theatre cinema movie movies cineplex multiplex location"))
_VAGUE = frozenset(listed("it us me you i we her him up out no yes is be my this that go do one new movie"))
_AROUND_TITLE = re.compile(r"^(?:the |that |a )?(?:(?:new|latest|newest|movie|film) )*| (?:movie|film|one)$")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {
    key: (row, column + row / 2) for row, keys in enumerate(_KEY_ROWS) for column, key in enumerate(keys)
}


def _words(text: str) -> list[Token]:
    """Plain words and numbers, with "Ocean's" as one."""
    words: list[Token] = []
    previous = ""
    for token in tokenize(text):
        word = "and" if token.text == "&" else plain(token.text)
        if previous == "'" and words and word in ("s", "t", "d", "m", "ll", "re", "ve"):
            stem = words.pop()
            words.append(Token(stem.text + word, stem.start, token.end))
        elif word.isalnum():
            words.append(Token(word, token.start, token.end))
        previous = word
    return words


@lru_cache(maxsize=16384)
def fold(text: str) -> str:
    """Without case, accents or punctuation."""
    return " ".join(word.text for word in _words(text))


@dataclass(frozen=True, slots=True)
class _Name:
    text: str
    folded: str
    key: str  # the same for every ordinary spelling
    terms: tuple[str, ...]  # the words that tell it from others


@lru_cache(maxsize=16384)
def _name(text: str) -> _Name:
    undated = re.sub(r"(?<=.)\s*\((?:19|20)\d\d\)$", "", text)
    inverted = re.sub(r"^(.*), (The|An?)$", r"\2 \1", undated)
    words = [_SAME.get(word, word) for word in fold(inverted).split()]
    body = words[1:] if len(words) > 1 and words[0] in ("the", "a", "an") else words
    key = "".join(f"{word}." if word.isdigit() else word for word in body)
    return _Name(text, fold(text), key, tuple(word for word in words if word not in _SMALL))


def names_in(slot: str, lexicon: Lexicon) -> tuple[str, ...]:
    if slot == "city":
        return tuple(dict.fromkeys(city for city in lexicon.theatres.values() if city))
    return tuple(lexicon.movies if slot == "movie" else lexicon.theatres)


@dataclass(frozen=True)
class _Index:
    names: tuple[_Name, ...]
    spellings: frozenset[str]
    terms: tuple[str, ...]
    by_folded: Mapping[str, str]
    keys: tuple[str, ...]  # of `names`, in their order
    held: tuple[str, ...]  # the keys of `holders`
    holders: Mapping[str, Sequence[int]]  # the names with each term, pair of terms run together, or initials


@lru_cache(maxsize=1024)
def _index(slot: str, lexicon: Lexicon) -> _Index:
    names = tuple(map(_name, names_in(slot, lexicon)))
    whole = {name.folded for name in names} | {
        fold(re.split(r",| \(", name.text)[0]) for name in names if slot == "city"
    }
    spellings = whole | {folded.removeprefix("the ") for folded in whole}
    terms = sorted({term for name in names for term in name.terms if not term.isdigit()} - _VAGUE - _VENUE)
    holders = defaultdict(list)
    for number, name in enumerate(names):
        initials = map(_initials, (name.text, name.text.split(":")[0]))
        city = _name(lexicon.theatres[name.text]).terms if slot == "theatre" else ()
        for term in {*name.terms, *city, *map("".join, pairwise(name.terms)), *initials}:
            holders[term].append(number)
    by_folded = {name.folded: name.text for name in reversed(names)}
    keys = tuple(name.key for name in names)
    return _Index(names, frozenset(spellings), tuple(terms), by_folded, keys, tuple(holders), dict(holders))


def spelled_as(slot: str, text: str, lexicon: Lexicon) -> str:
    """The name that the text is, but for case and marks."""
    return _index(slot, lexicon).by_folded.get(fold(text), "") if fold(text) else ""


def exact_matches(text: str, lexicon: Lexicon) -> list[Span]:
    """Where the text spells a whole name: for each slot, the longest from left to right."""
    words = _words(text)
    spans = []
    for slot in NAME_SLOTS:
        spellings = _index(slot, lexicon).spellings
        reached = 0
        for first in range(len(words) if spellings else 0):
            spelled, longest = "", None
            for word in words[first : first + _LONGEST_NAME]:
                spelled = f"{spelled} {word.text}".lstrip()
                longest = word if spelled in spellings else longest
            if longest and longest.end > reached:
                spans.append(Span(slot, words[first].start, longest.end))
                reached = longest.end
    return spans


def known_words(text: str, lexicon: Lexicon) -> Iterator[Span]:
    """The words that occur in some name, give or take a slip."""
    for word in _words(text):
        term = _SAME.get(word.text, word.text)
        for slot in NAME_SLOTS:
            if _is_known(slot, term, lexicon):
                yield Span(slot, word.start, word.end)


@lru_cache(maxsize=16384)
def _is_known(slot: str, term: str, lexicon: Lexicon) -> bool:
    terms = _index(slot, lexicon).terms
    return bool(process.extractOne(term, terms, scorer=OSA.distance, score_cutoff=int(len(term) > 4)))


def _candidates(typed: _Name, index: _Index, in_order: bool) -> list[_Name]:
    """The names that could fit at all, so that a large site costs little more than a small one."""
    found: set[int] = set()
    for each in {typed, _bare(typed)}:
        near = process.extract(each.key, index.keys, scorer=OSA.distance, score_cutoff=2, limit=None)
        found.update(number for _, _, number in near)
        for term in (*each.terms[-1:], *map("".join, pairwise(each.terms)), each.key):
            found.update(index.holders.get(term, ()))
        for first in each.terms[:1] if in_order else set(each.terms) - _VENUE:
            slips = 1 if len(first) < 9 else 2
            like = process.extract(first, index.held, scorer=OSA.distance, score_cutoff=slips, limit=None)
            found.update(number for term, _, _ in like for number in index.holders[term])
    return [index.names[number] for number in sorted(found)]


def _bare(typed: _Name) -> _Name:
    return _name(_AROUND_TITLE.sub("", typed.folded) or typed.folded)


@lru_cache(maxsize=4096)
def resolve(slot: str, text: str, lexicon: Lexicon) -> tuple[str, ...]:
    """Every name that fits equally well, as the site spells it. A closer kind of fit shuts out the rest."""
    if slot == "format":
        return formats_for(text, lexicon)
    if slot == "genre":
        return genres_for(text, lexicon)
    typed, index = _name(text), _index(slot, lexicon)
    names = index.names if slot == "city" else _candidates(typed, index, slot == "movie")
    fits = {"movie": _title_fits, "theatre": _theatre_fits, "city": _city_fits}[slot]
    tests: list[Callable[[_Name], object]] = [lambda name: name.text.casefold() == text.strip().casefold()]
    if typed.folded and len(typed.terms) <= _LONGEST_NAME:
        tests += [lambda name: name.folded == typed.folded, *fits(typed, lexicon)]
    return next(filter(None, (tuple(name.text for name in names if test(name)) for test in tests)), ())


def nearest(text: str, offered: Sequence[str]) -> tuple[str, ...]:
    """The one offered name that the text loosely misquotes. Among so few, the bar can be low."""
    typed = _name(text)

    def likeness(name: _Name) -> float:
        if {term for term in typed.terms[1:] if term.isdigit()} - set(
            name.terms
        ) or typed.key == name.key + "s":
            return 0
        shared = sum(any(_slip_in_company(term, own) for own in name.terms) for term in typed.terms)
        return max(
            shared / len(typed.terms) if shared > 1 else 0, fuzz.ratio(typed.key, name.key) / 100 - 0.15
        )

    begun = [name for name in offered if re.match(rf"{re.escape(text)}\b", name, re.IGNORECASE)]
    if len(begun) == 1 and len(text) > 3:
        return (begun[0],)
    scores = sorted(((likeness(_name(name)), name) for name in offered if typed.terms), reverse=True)
    clear = scores and scores[0][0] >= 0.6 and (len(scores) == 1 or scores[0][0] > scores[1][0])
    return (scores[0][1],) if clear else ()


def _title_fits(typed: _Name, _: Lexicon) -> Iterator[Callable[[_Name], object]]:
    bare = _bare(typed)
    yield lambda name: name.key == typed.key
    yield lambda name: name.key == bare.key and bare.folded == name.folded
    if _telling(typed.terms):
        yield lambda name: _within(typed.terms, name.terms, str.__eq__)
    # "The new Dune" may be any of the series, so the exact title comes only after the longer ones.
    if _telling(bare.terms):
        yield lambda name: _within(bare.terms, name.terms, str.__eq__)
    yield lambda name: bare.key in (name.key, name.key + "1.")
    yield lambda name: _slip(bare.key, name.key) and bare.key != name.key + "s"
    if len(bare.terms) > 1 or len(bare.key) > 5:
        like = _slip_in_company if len(bare.terms) > 1 else _slip
        yield lambda name: len(name.terms) == len(bare.terms) > 1 and _within(bare.terms, name.terms, like)
        yield lambda name: len(name.terms) > 1 and _within(bare.terms, name.terms, like)
    if len(words := bare.folded.split()) == 2 and (number := _SAME.get(words[1], words[1])).isdigit():
        yield lambda name: name.folded.startswith(f"{words[0]} ") and number in name.terms[-1:]
    if len(bare.key) > 2:
        yield lambda name: bare.key in map(_initials, (name.text, name.text.split(":")[0]))


def _theatre_fits(typed: _Name, lexicon: Lexicon) -> Iterator[Callable[[_Name], object]]:
    spoken = _name(typed.folded.removesuffix(" one")).terms
    terms = tuple(term for term in spoken if term not in _VENUE)
    yield lambda name: name.key == typed.key
    if not terms:
        return

    def holds(
        name: _Name, wanted: Sequence[str], like: Callable[[str, str], bool], city: bool = False
    ) -> bool:
        own = name.terms + (_name(lexicon.theatres[name.text]).terms if city else ())
        return _within(wanted, own, like) or all(any(like(term, each) for each in own) for term in wanted)

    if len(terms) > 1:
        yield lambda name: terms == tuple(term for term in name.terms if term not in _VENUE)
        yield lambda name: sorted(terms) == sorted(term for term in name.terms if term not in _VENUE)
    if "theatre" not in spoken:
        yield lambda name: holds(name, spoken, str.__eq__)
    yield lambda name: holds(name, terms, str.__eq__)
    yield lambda name: holds(name, terms, str.__eq__, city=True)
    yield lambda name: _slip(typed.key, name.key)
    like = _slip_in_company if len(terms) > 1 else _slip
    sound = [term for term in terms if not _slip(term, "theatre") and not _slip(term, "theater")]
    sound = [term for term in sound if not _slip(term, "cinemas") and not _slip(term, "cinema")] or [*terms]
    yield lambda name: holds(name, sound, like, city=True)
    # A number of screens or a pair of initials that the site leaves out.
    longer = [term for term in terms if len(term) > 2]
    if len(longer) > 1:
        numbered = any(map(str.isdigit, terms))
        yield lambda name: holds(name, longer, like) and not (numbered and any(map(str.isdigit, name.terms)))


def _city_fits(typed: _Name, _: Lexicon) -> Iterator[Callable[[_Name], object]]:
    city, state = split_state(typed.folded)

    def fits(name: _Name, like: Callable[[str, str], bool]) -> bool:
        own_city, own_state = split_state(name.folded)
        return like(city, own_city) and (not state or own_state in ("", state))

    yield lambda name: fits(name, str.__eq__)
    yield lambda name: fits(name, _slip) or _slip(typed.key, name.key)


def _telling(terms: Sequence[str]) -> bool:
    """Whether these words can stand for a longer title: "Soho" can, "Up" and "2" cannot."""
    return len(terms) > 1 or any(len(term) > 2 and term not in _VAGUE for term in terms)


def _within(wanted: Sequence[str], terms: Sequence[str], like: Callable[[str, str], bool]) -> bool:
    """Whether the wanted terms occur in this order. Two may be run together, on either side."""
    if not wanted:
        return True
    for at, term in enumerate(terms):
        if like(wanted[0], term):
            return _within(wanted[1:], terms[at + 1 :], like)
        if at + 1 < len(terms) and not term.isdigit() and like(wanted[0], term + terms[at + 1]):
            return _within(wanted[1:], terms[at + 2 :], like)
        if len(wanted) > 1 and term.isalpha() and wanted[0] + wanted[1] == term:
            return _within(wanted[2:], terms[at + 1 :], like)
    return False


@lru_cache(maxsize=65536)
def _slip(typed: str, name: str, shortest: int = 5) -> bool:
    """Whether one is the other mistyped. Numbers are never slips: they tell a series apart."""
    size = max(len(typed), len(name))
    distance = OSA.distance(typed, name, score_cutoff=2)
    if distance == 0 or distance > (1 if size < 11 else 2):
        return distance == 0
    if re.findall(r"\d+", typed) != re.findall(r"\d+", name):
        return False
    if sorted(typed) == sorted(name):
        return size > 3
    if len(typed) != len(name):
        return size >= shortest and (distance == 1 or typed[0] == name[0])
    swaps = [(one, other) for one, other in zip(typed, name, strict=True) if one != other]
    return size >= shortest and ((size > 7 and distance == 1) or all(_confusable(*swap) for swap in swaps))


def _slip_in_company(typed: str, term: str) -> bool:
    return _slip(typed, term, shortest=4) or {typed, term} == {"men", "man"}


def _confusable(one: str, other: str) -> bool:
    if any({one, other} <= set(sounds) for sounds in ("aeiouy", "cks", "sz")):
        return True
    return {one, other} <= _KEYS.keys() and all(
        abs(first - second) <= 1 for first, second in zip(_KEYS[one], _KEYS[other], strict=True)
    )


def _initials(title: str) -> str:
    return "".join(word[0] for word in fold(title).removeprefix("the ").split())
