"""Checks the names that the network found against those that the site shows."""

import re
from dataclasses import replace
from functools import reduce

from policy.language import counts, dates, kinds, times
from policy.language.grammar import everyday_words
from policy.language.meaning import Context, Lexicon
from policy.language.names import NAME_SLOTS, exact_matches, fold, names_in, resolve
from policy.language.places import split_state
from policy.language.review_values import holds, of, sure_values, with_span
from policy.language.tagged import Span, Tagged
from policy.language.tokens import tokenize
from policy.language.words import Words, overlap

_GLUE = re.compile(
    r"(?:(?:(?:for|at|x) \d+|at|in|on|for|to|and|is|please|thanks|tickets|seats?|see|watch|book|playing"
    r"|showing|instead|then|now|rated|about|again|showtimes|times|morning|afternoon|evening|night"
    r"|\W)(?: |$))*"
)
_TITLE_FOLLOWS = re.compile(r"(?:\b(?:see|watch|called|movie|film|tickets? to)(?: is)?\s*|[\"“])$", re.I)
_NAME_FOLLOWS = re.compile(r"\b(?:for|to|at|in|is|of|about|book)\s+(?:the\s+)?$", re.I)
_PLAYING_IN = re.compile(r"\b(?:playing|showing|movies|films|theat(?:er|re)s) (?:in|near) $", re.I)
_LINK = re.compile(r"\b(?:or|not?|to|meant?|instead|sorry|actually|wait|and|than|make)\b", re.I)
_SEQUEL = re.compile(
    r"\b(?=(([a-z]+?)( ?)(?:[2-9]|(?<= )(?:two|three|four|five|ii|iii|iv)))\b(?![:./]\d))", re.I
)
_AGE_RATING = re.compile(r"\b(?:pg|nc)[- ]?1[37]\b", re.I)
_MOST_TRIMMED = 5  # tokens, at either end of a name


def review_names(tagged: Tagged, context: Context) -> Tagged:
    lexicon = context.lexicon
    for rating in (Span("", *match.span()) for match in _AGE_RATING.finditer(tagged.text)):
        tagged = replace(tagged, spans=tuple(span for span in tagged.spans if not holds(rating, span)))
    exact = exact_matches(tagged.text, lexicon)
    for name in sorted(exact, key=lambda span: span.start - span.end):
        if _overrules(name, exact, tagged, lexicon):
            tagged = with_span(tagged, name)
    tagged = _with_sequel(tagged, lexicon)
    for span in of(tagged, *NAME_SLOTS):
        rest = replace(tagged, spans=tuple(each for each in tagged.spans if each != span))
        if better := _rescued(span, tagged, context):
            tagged = with_span(rest, better)
        elif parts := _apart(span, tagged.text, lexicon):
            tagged = reduce(with_span, parts, rest)
        elif _is_stray(span, tagged, context) or _is_value_after_all(span, tagged, context):
            tagged = rest
    return _with_title_among_values(tagged, exact)


def is_everyday(text: str) -> bool:
    """Whether these words could as well be part of the sentence as of a name."""
    rest = Words(text, sure_values(text)).text
    return all(word in everyday_words() or not word.isalpha() for word in rest.split())


def _is_value(text: str) -> bool:
    words = Words(text).text
    return any(each.fullmatch(words) for each in (dates.PATTERN, times.PATTERN, counts.PATTERN, kinds.GENRE))


def _capitalised(span: Span, text: str) -> bool:
    """With a capital that the start of a sentence doesn't explain."""
    opens_sentence = text[: span.start].rstrip()[-1:] in ".?!"
    return text[span.start].isupper() and not (opens_sentence or text.istitle() or text.isupper())


def _overrules(name: Span, exact: list[Span], tagged: Tagged, lexicon: Lexicon) -> bool:
    """Whether a whole name from the site should replace the labels that its words were given."""
    typed, before = tagged.words(name), tagged.text[: name.start]
    size = len(fold(typed).split())
    rivals = [span for span in of(tagged, *NAME_SLOTS) if overlap(span, name)]
    if around := next((span for span in rivals if holds(span, name)), None):
        own = any(span.slot == around.slot and overlap(span, name) and holds(span, name) for span in exact)
        a_place = around.slot == "city" and name.slot == "movie" and before.endswith(" in ")
        return fold(tagged.words(around)) == fold(typed) and not own and not a_place
    if (rivals and all(holds(name, span) for span in rivals)) or (size > 1 and not is_everyday(typed)):
        return True
    others = [
        span
        for span in {*rivals, *of(tagged, name.slot)}
        if span in rivals or not _is_value(tagged.words(span))
    ]
    if any(resolve(span.slot, tagged.words(span), lexicon) for span in others):
        return False
    if _is_value(typed):
        return name.slot == "movie" and not of(tagged, "movie") and bool(_TITLE_FOLLOWS.search(before))
    prominent = len(typed) > 5 or not before.strip() or _TITLE_FOLLOWS.search(before)
    return _capitalised(name, tagged.text) or size > 2 or bool(prominent and not is_everyday(typed))


def _rescued(span: Span, tagged: Tagged, context: Context) -> Span | None:
    """A name that the site lacks may have swallowed its neighbours, or be one in another role."""
    typed, before, lexicon = tagged.words(span), tagged.text[: span.start], context.lexicon
    if resolve(span.slot, typed, lexicon):
        return None
    alone = len(fold(tagged.text).split()) <= len(fold(typed).split()) + 2 and span.slot != context.asked
    only = fold(tagged.text) == fold(typed)
    if only and span.slot == "theatre" and split_state(fold(typed))[1]:
        return replace(span, slot="city")
    for slot in NAME_SLOTS if alone or only else () if span.slot == "movie" else ("city", "theatre"):
        if resolve(slot, typed, lexicon):
            return replace(span, slot=slot)
    if lexicon.movies and kinds.GENRE.fullmatch(Words(typed).text):
        return replace(span, slot="genre")
    with_state = "," in typed and split_state(fold(typed))[1] and not _TITLE_FOLLOWS.search(before)
    if span.slot == "movie" and (with_state or _PLAYING_IN.search(before)):
        return replace(span, slot="city")
    if alone and only and context.asked in NAME_SLOTS:
        return replace(span, slot=context.asked)
    return _trimmed(span, tagged.text, lexicon)


def _trimmed(span: Span, text: str, lexicon: Lexicon) -> Span | None:
    """So "Heat tomorrow" is Heat, while "Heat 2" and "Heat Wave" stay other films."""
    tokens = [token for token in tokenize(text) if span.start <= token.start < span.end]
    starts, ends = tokens[: _MOST_TRIMMED + 1], tokens[-_MOST_TRIMMED - 1 :]
    parts = [
        Span(span.slot, one.start, other.end) for one in starts for other in ends if one.start < other.end
    ]
    others = [each for each in exact_matches(text, lexicon) if each.slot != span.slot]
    outside = [Span("", 0, span.start)] if span.start else []
    outside += [Span("", span.end, len(text))] if span.end < len(text) else []
    for part in sorted(parts, key=lambda each: each.start - each.end)[1:]:
        known = [part, *outside, *sure_values(text, [part]), *(s for s in others if not overlap(s, part))]
        rest = Words(text, known).text
        if _GLUE.fullmatch(rest) and resolve(span.slot, text[part.start : part.end], lexicon):
            return part
    return None


def _apart(span: Span, text: str, lexicon: Lexicon) -> tuple[Span, ...]:
    """One unknown name may be two that the site has, run together: a film and its theatre."""
    if resolve(span.slot, text[span.start : span.end], lexicon):
        return ()
    for gap in list(re.compile(r",? +").finditer(text, span.start, span.end))[:_MOST_TRIMMED]:
        for first, second in (("movie", "theatre"), ("movie", "city"), ("theatre", "movie")):
            parts = Span(first, span.start, gap.start()), Span(second, gap.end(), span.end)
            names = [(part.slot, text[part.start : part.end]) for part in parts]
            if all(
                resolve(*name, lexicon) and not (name[0] != "movie" and is_everyday(name[1]))
                for name in names
            ):
                return parts
    return ()


def _with_sequel(tagged: Tagged, lexicon: Lexicon) -> Tagged:
    """A title's first word and its number, as in "It 2", where the words around them call for a title."""
    for match in _SEQUEL.finditer(tagged.text):
        span, before = Span("movie", *match.span(1)), tagged.text[: match.start()]
        titles = resolve("movie", match[1], lexicon)
        if not any(fold(title).removeprefix("the ").split()[0] == fold(match[2]) for title in titles):
            continue
        due = not before.strip(" ,") or _TITLE_FOLLOWS.search(before) or _NAME_FOLLOWS.search(before)
        named = any(
            resolve("movie", tagged.words(s), lexicon) for s in of(tagged, "movie") if not holds(span, s)
        )
        counted = any(overlap(span, value) for value in sure_values(tagged.text))
        if (due or not match[3] or _capitalised(span, tagged.text)) and not named and not counted:
            return with_span(tagged, span)
    return tagged


def _is_stray(span: Span, tagged: Tagged, context: Context) -> bool:
    """A common word or a plain value that was taken for a name which the site doesn't have."""
    typed, before = tagged.words(span), tagged.text[: span.start]
    if not names_in(span.slot, context.lexicon) or resolve(span.slot, typed, context.lexicon):
        return False
    if any(holds(value, span) and not of(tagged, value.slot) for value in sure_values(tagged.text)):
        return True
    rivalled = any(resolve(s.slot, tagged.words(s), context.lexicon) for s in of(tagged, span.slot))
    introduced = span.slot != "city" and (_TITLE_FOLLOWS.search(before) or _NAME_FOLLOWS.search(before))
    announced = introduced or span.slot == context.asked
    expected = _capitalised(span, tagged.text) or (announced and not rivalled)
    return (
        not expected and len(typed.split()) <= 2 and is_everyday(typed) and (rivalled or not typed.isdigit())
    )


def _is_value_after_all(span: Span, tagged: Tagged, context: Context) -> bool:
    """A title such as "Friday" is a day beside another film, and while an order is being changed."""
    sure = [value for value in sure_values(tagged.text) if holds(value, span)]
    if span.slot != "movie" or not sure or _TITLE_FOLLOWS.search(tagged.text[: span.start]):
        return False
    others = [each for each in of(tagged, "movie") if each != span and not _is_value(tagged.words(each))]
    if others:
        first, second = sorted((span, others[0]), key=lambda each: each.start)
        return not _LINK.search(tagged.text[first.end : second.start])
    return context.asked not in ("", "movie")


def _with_title_among_values(tagged: Tagged, exact: list[Span]) -> Tagged:
    """In "two for Friday on Sunday", with no other film named, Friday is the film."""
    for slot in ("date", "time"):
        stated = of(tagged, slot)
        if (
            len(stated) != 2
            or of(tagged, "movie")
            or _LINK.search(tagged.text[stated[0].end : stated[1].start])
        ):
            continue
        for title in (span for span in exact if span.slot == "movie"):
            if sum(overlap(title, span) for span in stated) == 1:
                return with_span(tagged, title)
    return tagged
