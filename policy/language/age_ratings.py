"""Age ratings as a kind of film. They share the genre slot, where they are the upper-case values."""

import re
from collections.abc import Sequence
from functools import lru_cache

from policy.language.meaning import Intent
from policy.language.tagged import Tagged
from policy.language.words import Words, overlap, phrase

RATINGS = ("G", "PG", "PG-13", "R", "NC-17")  # mildest first
_NAME = r"pg (?:- )?13|nc (?:- )?17|pg|g|r"
_UP_TO = r" (?:or|and) (?:under|below|lower|less|milder)"
# A lone "g" or "r" is no rating.
_SURE = r"(?=rated |pg|nc |[gr] (?:(?:- )?rated|movies?|films?|or pg))"
_ONE_OR_MORE = rf"(?:rated (?:- )?)?(?:{_NAME})(?: (?:or|/|,) (?:{_NAME}))*(?: (?:- )?rated)?"
_AT_MOST = r"up to|at most|(?:nothing|not|no) (?:over|above|(?:higher|stronger|more) than)"
_BELOW = "under|below"
_RATING = phrase(rf"(?:(?:{_AT_MOST}|{_BELOW}) )?{_SURE}{_ONE_OR_MORE}(?:{_UP_TO})?")
_ANY_RATING = phrase("(?:any|whatever|all) ratings?|rating (?:doesnt|does not) matter")
_CHILDS_AGE = phrase(r"(?:[2-9]|1[0-2]) (?:- )?(?:year|yr)s? (?:- )?olds?")
_ANY_FILM = phrase(
    "(?:any|some|no)(?:thing)?|whats|which|movies?|films?|only|prefer|rather|that (?:isnt|is not)"
)
_ONE_FILM = phrase("(?:is|isnt) (?:it|that|this|the (?:movie|film))|its|(?:this|that) (?:movie|film)")
_MISREAD = {"ask_rating", Intent.OUT_OF_SCOPE, Intent.DENY}  # acts that such a search is taken for


def apart(values: Sequence[str]) -> tuple[list[str], list[str]]:
    """The genres, then the ratings."""
    return [each for each in values if each not in RATINGS], [each for each in values if each in RATINGS]


@lru_cache(maxsize=256)
def ratings_named(text: str) -> tuple[str, ...]:
    """In a page's or a customer's text."""
    return tuple(re.sub(r" (?:- )?", "-", name).upper() for name in phrase(_NAME).findall(Words(text).text))


def ratings_in(text: str) -> tuple[str, ...]:
    """Those that a span of the genre slot allows, if it is about age."""
    words = Words(text).text
    if _CHILDS_AGE.fullmatch(words):
        return RATINGS[:2]
    named = ratings_named(text) if _RATING.fullmatch(words) else ()
    if named and re.match(_BELOW, words):
        return RATINGS[: max(RATINGS.index(named[-1]), 1)]
    is_a_limit = named and (re.match(_AT_MOST, words) or re.search(_UP_TO, words))
    return RATINGS[: RATINGS.index(named[-1]) + 1] if is_a_limit else named


def with_stricter(barred: Sequence[str]) -> tuple[str, ...]:
    """Whoever finds PG-13 or R too much wants nothing stricter either."""
    stricter = (each for at in range(2, len(RATINGS)) if RATINGS[at] in barred for each in RATINGS[at:])
    return tuple(dict.fromkeys([*barred, *stricter]))


def with_wanted_rating(tagged: Tagged, asked: str) -> Tagged:
    """Tells a search ("anything rated PG?") from a question about one film ("is it PG?")."""
    words = Words(tagged.text)
    if asked.startswith("confirm"):
        return tagged  # here a rating is a question about the order, or a reason to refuse it
    if _ANY_RATING.search(words.text):
        return Tagged(tagged.text, tagged.spans, ("any_genre", Intent.BROWSE.value))
    found = list(words.find(_RATING, "genre"))
    # In any other message, a child's age only says who is coming.
    if not found and (not tagged.acts or {Intent.BROWSE, "ask_rating"}.intersection(tagged.acts)):
        read = [s for s in tagged.spans if s.slot in ("age", "party") or " " in tagged.words(s)]
        found = list(Words(tagged.text, read).find(_CHILDS_AGE, "genre"))
    if not found or _ONE_FILM.search(words.text):
        return tagged
    match, rating = found[0]
    # A title that reaches past the rating only happens to hold it.
    others = [s for s in tagged.spans if not overlap(s, rating) or (s.slot == "movie" and s.end > rating.end)]
    others = [span for span in others if not _ANY_FILM.fullmatch(tagged.words(span).lower())]
    searches = _ANY_FILM.search(words.text) or match.group() == words.text or Intent.WHAT_ABOUT in tagged.acts
    if not searches or any(span.slot == "movie" for span in others):
        return tagged
    spans = sorted([*others, rating], key=lambda span: span.start)
    return Tagged(tagged.text, tuple(spans), tuple(sorted({*tagged.acts, Intent.BROWSE.value} - _MISREAD)))
