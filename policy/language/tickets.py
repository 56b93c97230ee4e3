"""The count and the party of a message, from its `tickets` and `party` spans."""

import re
from dataclasses import replace

from policy.language import counts, party
from policy.language.acts import ADD, REMOVE
from policy.language.meaning import Guest, Lexicon, Mention
from policy.language.tagged import Span, Tagged
from policy.language.words import Words, overlap

_SLOTS = ("tickets", "party")
_LIKE_A_TYPE = ("format", "time", "genre")


def read(tagged: Tagged, lexicon: Lexicon) -> tuple[list[tuple[Mention, Span]], tuple[Guest, ...]]:
    stated: list[tuple[Mention, Span]] = []
    people: dict[str, list[Guest]] = {slot: [] for slot in _SLOTS}
    counted: list[Span] = []
    for span in _whole(tagged, lexicon):
        if named := party.read(Words(tagged.words(span)).text, lexicon.ticket_types):
            again = {each.kind for each in named if each.kind}  # "2 adults, no, 3 adults"
            people[span.slot] = [*(each for each in people[span.slot] if each.kind not in again), *named]
            counted += [span] * (span.slot == "tickets")
        elif span.slot == "tickets":
            stated += _counts(tagged, span)
    guests = people["tickets"]
    total = sum(each.count for each in guests)
    # In "3 tickets for me and my wife" the number stands.
    if counted and all(each.count for each in guests) and not any(_covers(each, total) for each, _ in stated):
        span = counted[-1]
        change = counts.CHANGE.search(Words(tagged.words(span)).text)
        shift = 0 if not change else total if change["gain"] else -total
        stated = [(Mention("tickets", tagged.words(span), () if shift else (str(total),), shift=shift), span)]
    sign = (ADD in tagged.acts) - (REMOVE in tagged.acts)
    if sign and len(stated) == 1 and (only := stated[0][0]).values:
        stated = [(replace(only, values=(), shift=sign * int(only.values[0])), stated[0][1])]
    if sign and not tagged.spans:  # "Dad has pulled out"
        stated = [(Mention("tickets", tagged.text, shift=sign), Span("tickets", 0, len(tagged.text)))]
    guests = people["party"] or guests
    return stated, tuple(guests) if any(each.kind or each.age is not None for each in guests) else ()


def with_named_types(tagged: Tagged, lexicon: Lexicon) -> Tagged:
    """In "a standard and two seniors", or "2 Matinee tickets" where the site has those, it names a ticket."""
    rivals = [span for span in tagged.spans if span.slot in _LIKE_A_TYPE]
    if not rivals:
        return tagged
    types = lexicon.ticket_types
    words = Words(tagged.text, [span for span in tagged.spans if span.slot not in (*_SLOTS, *_LIKE_A_TYPE)])
    for match, at in words.find(party.pattern(types), "tickets"):
        is_counted = re.match(r"\d|an? ", match.group()) and words.text.startswith(" tickets", match.end())
        is_own = is_counted and any(f" {Words(name).text}" in match.group() for name in types)
        is_list = len(party.read(match.group(), types)) > 1
        mistaken = [span for span in rivals if overlap(span, at) and (is_own or span.slot == "format")]
        if mistaken and (is_own or is_list):
            kept = [span for span in tagged.spans if span not in mistaken]
            kept += [at] * (not any(overlap(span, at) for span in kept))
            tagged = replace(tagged, spans=tuple(sorted(kept, key=lambda span: span.start)))
    return tagged


def _covers(mention: Mention, total: int) -> bool:
    return abs(mention.shift) >= total or any(int(value) >= total for value in mention.values)


def _whole(tagged: Tagged, lexicon: Lexicon) -> list[Span]:
    """Each span with all of the expression that it touches, so that "2" is read with its "adults"."""
    spans = [span for span in tagged.spans if span.slot in _SLOTS]
    if not spans:
        return []
    words = Words(tagged.text, [span for span in tagged.spans if span.slot not in _SLOTS])
    for pattern in (party.pattern(lexicon.ticket_types), counts.PATTERN):
        for _, found in words.find(pattern, "tickets"):
            if touched := [span for span in spans if overlap(span, found)]:
                start, end = min(touched[0].start, found.start), max(touched[-1].end, found.end)
                spans = [*(span for span in spans if span not in touched), Span(touched[0].slot, start, end)]
                spans.sort(key=lambda span: span.start)
    return spans


def _counts(tagged: Tagged, span: Span) -> list[tuple[Mention, Span]]:
    words = Words(tagged.text[: span.end + 20], [Span("", 0, span.start)] if span.start else [])
    for pattern in (counts.PATTERN, counts.LOOSE):
        found = [(match.group(), at) for match, at in words.find(pattern, "tickets") if overlap(at, span)]
        if found:
            return [(replace(counts.read(each), text=tagged.words(at)), at) for each, at in found]
    is_one = re.fullmatch(r"some(?:one|body)", tagged.words(span).lower())
    return [(Mention("tickets", tagged.words(span), ("1",)), span)] if is_one else []
