"""Checks the network's labels against what is known for certain: the site's names, and unmistakable values."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from policy.language import consent, counts, dates, kinds, times
from policy.language.bare import stock_acts
from policy.language.grammar import phrasings
from policy.language.interpret import AGREE
from policy.language.meaning import Context, Intent, Lexicon
from policy.language.names import NAME_SLOTS, exact_matches, fold, resolve
from policy.language.tagged import Span, Tagged
from policy.language.words import NUMBERS, Words, overlap, phrase

# An act that a title could suggest stands only if such words also occur outside the names.
_EVIDENCE = {
    Intent.AFFIRM.value: consent.YES,
    AGREE: consent.YES,
    Intent.DENY.value: phrase("no|nope|not|nah|never|dont|wrong|neither|none"),
    Intent.GREET.value: phrase("hi|hello|hey|morning|evening"),
    Intent.THANKS.value: phrase("thanks?"),
    Intent.BYE.value: phrase("bye|goodbye|see you"),
    Intent.HELP.value: phrase("help"),
    Intent.HESITATE.value: phrase("maybe|wait|if"),
}


def review(tagged: Tagged, context: Context) -> Tagged:
    for exact in sorted(exact_matches(tagged.text, context.lexicon), key=lambda span: span.start - span.end):
        if _overrules(exact, tagged, context.lexicon):
            tagged = _with_spans(
                tagged, [*(span for span in tagged.spans if not overlap(span, exact)), exact]
            )
    tagged = _with_spans(tagged, [_relabelled(span, tagged, context) for span in tagged.spans])
    tagged = _with_title_among_dates(_with_sure_values(tagged), context.lexicon)
    return replace(tagged, acts=_acts(tagged))


def _with_spans(tagged: Tagged, spans: list[Span]) -> Tagged:
    return replace(tagged, spans=tuple(sorted(spans, key=lambda span: span.start)))


@cache
def _everyday_words() -> frozenset[str]:
    lines = " ".join(line for section in phrasings().values() for line in section)
    return frozenset(re.findall("[a-z]+", lines.replace("'", ""))) | frozenset(NUMBERS)


def _sure_values(words: Words) -> Iterator[Span]:
    for slot, pattern, sure in (
        ("date", dates.PATTERN, dates.SURE),
        ("time", times.PATTERN, times.SURE),
        ("format", kinds.FORMAT, kinds.SURE_FORMAT),
    ):
        yield from (span for match, span in words.find(pattern, slot) if sure.search(match.group()))
    for match, span in words.find(counts.PATTERN, "tickets"):
        if match.group() != "a" and counts.COUNTED.match(words.text, match.end()):
            yield span


def _is_value(text: str) -> bool:
    words = Words(text).text
    return any(each.fullmatch(words) for each in (dates.PATTERN, times.PATTERN, counts.PATTERN, kinds.GENRE))


def _is_everyday(text: str) -> bool:
    """Whether these words could as well be part of the sentence as of a name."""
    rest = Words(text, list(_sure_values(Words(text)))).text
    return all(word in _everyday_words() or not word.isalpha() for word in rest.split())


def _overrules(exact: Span, tagged: Tagged, lexicon: Lexicon) -> bool:
    """Whether a whole name from the site should replace the labels that its words were given."""
    typed = tagged.words(exact)
    size = len(fold(typed).split())
    names = [span for span in tagged.spans if span.slot in NAME_SLOTS and overlap(span, exact)]
    if around := next((span for span in names if span.start <= exact.start and exact.end <= span.end), None):
        return _overrules_name(exact, around, tagged, lexicon)
    if any(span.start < exact.start or span.end > exact.end for span in names):
        return size > 1 and not _is_everyday(typed)
    if names:
        return True
    before = tagged.text[: exact.start].rstrip()
    taken = any(
        span.slot == exact.slot and resolve(span.slot, tagged.words(span), lexicon) for span in tagged.spans
    )
    if _is_value(typed):
        return (
            not taken
            and bool(re.search(r"(?:\bsee|\bwatch|movie|film|called|tickets to|[\"“])$", before, re.I))
            and (
                (not any(span.slot == "movie" for span in tagged.spans)
                and typed[:1] != typed[:1].lower())
                or typed.isdigit()
            )
        )
    capitalised = (
        typed[0].isupper()
        and before[-1:] not in ".?!"
        and not tagged.text.istitle()
        and not tagged.text.isupper()
    )
    if size > 1 and not _is_everyday(typed):
        return True
    return not taken and (capitalised or size > 2 or (len(typed) > 5 and not _is_everyday(typed)))


def _overrules_name(exact: Span, around: Span, tagged: Tagged, lexicon: Lexicon) -> bool:
    if resolve(around.slot, tagged.words(around), lexicon):
        same_words = fold(tagged.words(around)) == fold(tagged.words(exact))
        return (
            same_words
            and around not in exact_matches(tagged.text, lexicon)
            and around.slot == "movie" != exact.slot
        )
    extra = f"{tagged.text[around.start : exact.start]} {tagged.text[exact.end : around.end]}"
    if not fold(extra):
        return not (
            around.slot == "city" and exact.slot == "movie" and tagged.text[: exact.start].endswith(" in ")
        )
    # "Heat tomorrow" is Heat, but "Heat 2" and "Heat Wave" are other films.
    outside = Words(tagged.text, [exact])
    hidden = [
        exact,
        *_sure_values(outside),
        *(each for each in exact_matches(tagged.text, lexicon) if each.slot != "movie"),
    ]
    left = fold(
        "".join(
            " " if any(s.start <= at < s.end for s in hidden) else tagged.text[at]
            for at in range(around.start, around.end)
        )
    )
    if (
        exact.slot != around.slot
        and not any(s.slot == around.slot and overlap(s, around) for s in hidden[1:])
        and left
    ):
        return False
    return set(left.split()) <= _GLUE


_GLUE = frozenset(
    ["at", "in", "on", "for", "to", "and", "please", "pls", "thanks", "tickets", "ticket", "seats", "see", "watch", "book", "playing", "showing", "instead", "then", "rated", "about", "is"]
)


def _relabelled(span: Span, tagged: Tagged, context: Context) -> Span:
    """A name that the site lacks in one role may be one that it has in another."""
    typed = tagged.words(span)
    if span.slot not in NAME_SLOTS or resolve(span.slot, typed, context.lexicon):
        return span
    alone = len(fold(tagged.text).split()) <= len(fold(typed).split()) + 2
    others = (
        NAME_SLOTS if alone and span.slot != context.asked else ("city", "theatre") * (span.slot != "movie")
    )
    for slot in others:
        if resolve(slot, typed, context.lexicon):
            return replace(span, slot=slot)
    words = Words(typed).text
    if context.lexicon.movies and kinds.GENRE.fullmatch(words):
        return replace(span, slot="genre")
    sure = next((each.slot for each in _sure_values(Words(typed)) if each.end - each.start == len(typed)), "")
    return replace(span, slot=sure) if sure and not any(each.slot == sure for each in tagged.spans) else span


def _with_sure_values(tagged: Tagged) -> Tagged:
    names = [span for span in tagged.spans if span.slot in NAME_SLOTS]
    spans = list(tagged.spans)
    for sure in _sure_values(Words(tagged.text, names)):
        touched = [span for span in spans if overlap(span, sure)]
        slots = {span.slot for span in touched}
        inside = all(sure.start <= span.start and span.end <= sure.end for span in touched)
        if inside and sure.slot not in slots and (touched or Intent.OUT_OF_SCOPE not in tagged.acts):
            spans = [*(span for span in spans if span not in touched), sure]
    return _with_spans(tagged, spans)


def _with_title_among_dates(tagged: Tagged, lexicon: Lexicon) -> Tagged:
    """In "two for Friday on Sunday", with no other film named, Friday is the film."""
    days = [span for span in tagged.spans if span.slot == "date"]
    if len(days) != 2 or any(span.slot == "movie" for span in tagged.spans):
        return tagged
    if re.search(
        r"\b(?:or|not?|to|mean|instead|sorry|actually|wait)\b", tagged.text[days[0].end : days[1].start], re.I
    ):
        return tagged
    titles = [each for each in exact_matches(tagged.text, lexicon) if each.slot == "movie"]
    for title in titles:
        if sum(overlap(title, day) for day in days) == 1 and re.search(
            r"[a-z]", tagged.text[days[0].end : days[1].start]
        ):
            return _with_spans(tagged, [*(span for span in tagged.spans if not overlap(span, title)), title])
    return tagged


def _acts(tagged: Tagged) -> tuple[str, ...]:
    names = [span for span in tagged.spans if span.slot in NAME_SLOTS]
    inside = Words(" , ".join(map(tagged.words, names))).text
    outside = Words(tagged.text, names).text
    borrowed = {act for act, words in _EVIDENCE.items() if words.search(inside) and not words.search(outside)}
    acts = set(tagged.acts) - borrowed
    clauses = [stock_acts(clause) for clause in re.split(r"[,.!]+", tagged.text) if clause.strip()]
    if any(AGREE in each for each in clauses) and all(
        AGREE in each or each == ("thanks",) for each in clauses
    ):
        acts = {act for each in clauses for act in each}
    return tuple(sorted(acts))
