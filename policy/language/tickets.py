"""The count and the party of a message, from its `tickets` and `party` spans."""

import re
from dataclasses import replace

from policy.language import counts, party
from policy.language.acts import ADD, REMOVE
from policy.language.ages import adds_the_speaker, with_ages
from policy.language.meaning import Guest, Lexicon, Mention
from policy.language.tagged import Span, Tagged
from policy.language.words import Words, overlap

_SLOTS = ("tickets", "party")
_LIKE_A_TYPE = ("format", "time", "genre")
_IS_OR_HAS = re.compile(r"['’]s$")  # "my brother's out" is one brother
_TOTAL_FIRST = re.compile(r"(?:(?:a )?\w+ of )?(\d+)(?: of us| people)? [,:-] (?=\d)")  # "4, 2 adults"
_ALL_OF_US = re.compile(r"\d+ of us(?: ,)?")


def read(tagged: Tagged, lexicon: Lexicon) -> tuple[list[tuple[Mention, Span]], tuple[Guest, ...]]:
    stated: list[tuple[Mention, Span]] = []
    people: dict[str, list[Guest]] = {slot: [] for slot in _SLOTS}
    counted: list[Span] = []
    sign = (ADD in tagged.acts) - (REMOVE in tagged.acts)
    for span in _whole(tagged, lexicon):
        words = Words(_IS_OR_HAS.sub("", tagged.words(span)) if sign else tagged.words(span)).text
        if named := party.read(words, lexicon.ticket_types):
            again = {each.kind for each in named if each.kind}  # "2 adults, no, 3 adults"
            named = _halved(named, stated) if words.startswith("half ") else named
            people[span.slot] = [*(each for each in people[span.slot] if each.kind not in again), *named]
            counted += [span] * (span.slot == "tickets")
            if whole := _TOTAL_FIRST.match(words):
                stated.append((Mention("tickets", tagged.words(span), (whole[1],)), span))
        elif span.slot == "tickets" or _ALL_OF_US.fullmatch(words):
            stated += _counts(tagged, span)
    guests = people["tickets"]
    is_total = bool(counted and stated) and not any(each.shift for each, _ in stated)
    if counted or stated or people["party"]:
        guests = with_ages(people["party"] or guests, tagged)
    joining = [*people["tickets"], *[Guest()] * (bool(counted) and adds_the_speaker(tagged, counted))]
    total = sum(each.count for each in joining)
    # In "3 tickets for me and my wife" the number stands.
    if (
        counted
        and all(each.count for each in joining)
        and not any(_covers(each, total) for each, _ in stated)
    ):
        span = counted[-1]
        change = counts.CHANGE.search(Words(tagged.words(span)).text)
        shift = 0 if not change else total if change["gain"] else -total
        stated = [(Mention("tickets", tagged.words(span), () if shift else (str(total),), shift=shift), span)]
    number = int(stated[0][0].values[0]) if len(stated) == 1 and stated[0][0].values else 0
    if sign and number and not (is_total and number > total):  # "4 now, my son is coming too" is a total
        stated = [(replace(stated[0][0], values=(), shift=sign * number), stated[0][1])]
    if sign and not tagged.spans:  # "Dad has pulled out"
        stated = [(Mention("tickets", tagged.text, shift=sign), Span("tickets", 0, len(tagged.text)))]
    return stated, tuple(guests) if any(each.kind or each.age is not None for each in guests) else ()


def _halved(guests: list[Guest], stated: list[tuple[Mention, Span]]) -> list[Guest]:
    """ "Half of them kids". Of an odd or unknown number, it says nothing."""
    total = int(stated[-1][0].values[0]) if stated and stated[-1][0].values else 1
    return [] if total % 2 else [replace(each, count=total // 2) for each in guests[:1]]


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
