"""Mends spans that the network cut in the wrong place."""

import re
from dataclasses import replace
from itertools import pairwise

from policy.language.meaning import Lexicon
from policy.language.names import NAME_SLOTS, resolve
from policy.language.review_values import holds, of, with_span
from policy.language.tagged import Span, Tagged

_AGE_RATING = re.compile(r"\b(?:pg|nc)[- ]?1[37]\b", re.I)
_CONTRACTED = re.compile(r"(?<=\w['’])(?:t|s|d|ll|ve|re|m) +(?=\S)", re.I)


def review_ends(tagged: Tagged, lexicon: Lexicon) -> Tagged:
    return _with_whole_theatre(_without_fragments(tagged), lexicon)


def _without_fragments(tagged: Tagged) -> Tagged:
    """The end of "isn't" starts no name, and an age rating is neither a name nor a number."""
    ratings = [Span("", *match.span()) for match in _AGE_RATING.finditer(tagged.text)]
    spans = []
    for span in tagged.spans:
        if tail := _CONTRACTED.match(tagged.text, span.start, span.end):
            spans.append(replace(span, start=tail.end()))
        elif not any(holds(rating, span) for rating in ratings):
            spans.append(span)
    return replace(tagged, spans=tuple(spans))


def _with_whole_theatre(tagged: Tagged, lexicon: Lexicon) -> Tagged:
    """Two names side by side, one of them unknown, may be one theatre's."""
    for first, second in pairwise(of(tagged, *NAME_SLOTS)):
        whole = Span("theatre", first.start, second.end)
        is_known = all(resolve(each.slot, tagged.words(each), lexicon) for each in (first, second))
        is_joined = not tagged.text[first.end : second.start].strip() and "city" not in (
            first.slot,
            second.slot,
        )
        if is_joined and not is_known and resolve("theatre", tagged.words(whole), lexicon):
            return with_span(tagged, whole)
    return tagged
