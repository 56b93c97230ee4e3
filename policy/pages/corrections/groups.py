"""Corrections that find names by how like elements group the showtimes or links after them."""

import re
from bisect import bisect
from collections import Counter
from itertools import pairwise
from statistics import fmean

from policy.pages.corrections.draft import NAMES, PLACES, Draft
from policy.pages.labels import Label
from policy.pages.names import NO_NAME, VENUE_WORD, name_like_pieces
from policy.pages.scopes import markup_of
from policy.pages.values import ANY_DAY, date_in

_CLEAR_LEAD = 0.5  # in film-likeness: enough to overrule the network
_FILM_FACTS = frozenset({Label.RATING, Label.RUNTIME, Label.GENRE, Label.DIRECTOR})
_STREET_WORD = re.compile(r"\b(Road|Street|Square|Lane|Avenue|Park|Mall|Cent(re|er)|Downtown)\b")


def name_cards(draft: Draft) -> None:
    """Like headings, each with its own "Details" link, name things of one kind."""
    openers = draft.having(Label.OPEN)
    if len(openers) < 2 or not draft.lists_no_times():
        return
    for group in _dividers(draft, openers):
        if len(group) == len(openers):
            # A guess is enough, since the crawl checks it against the pages that the links open.
            guess = Label.MOVIE if _film_likeness(draft, group) >= _CLEAR_LEAD else Label.THEATRE
            kind = _usual_kind(draft, group) or guess
            for index in group:
                if not draft.labels[index] and _may_be(draft, index, kind):
                    draft.add(index, kind)


def name_columns(draft: Draft) -> None:
    """If most columns of showtimes are headed by theatres, all are."""
    heads = {draft.elements[index].column for index in draft.having(Label.TIME)} - {-1}
    if sum(Label.THEATRE in draft.labels[index] for index in heads) * 2 > len(heads):
        for index in heads - set(draft.having(Label.THEATRE, Label.DATE)):
            draft.replace(index, Label.THEATRE)


def name_groups_of_showtimes(draft: Draft) -> None:
    """What divides showtimes into groups, if it is nothing else, names films or theatres."""
    times = draft.having(Label.TIME)
    if len(times) < 2 or not draft.is_browsing():
        return
    groups = _dividers(draft, times)
    groups = groups + _one_a_showtime(draft, times, groups) if len(groups) == 1 else groups
    kinds = [_usual_kind(draft, group) for group in groups]
    texts = [{draft.elements[index].text for index in group} for group in groups]
    if len(groups) == 2 and any(kinds) and texts[0].isdisjoint(texts[1]) and _are_names(draft, *texts):
        # Films aren't listed under films: one of the two is the theatres.
        lead = _film_likeness(draft, groups[0]) - _film_likeness(draft, groups[1])
        is_open = kinds[0] is kinds[1] or (None in kinds and _kind_still_unnamed(draft))
        if is_open or abs(lead) >= _CLEAR_LEAD:
            kinds = [Label.MOVIE, Label.THEATRE] if lead >= 0 else [Label.THEATRE, Label.MOVIE]
    for group, usual, names in zip(groups, kinds, texts, strict=True):
        if kind := usual or (_kind_still_unnamed(draft) if len(names) > 1 else None):
            for index in group:
                if _may_be(draft, index, kind):
                    draft.labels[index] = draft.labels[index] - NAMES | {kind}


def _dividers(draft: Draft, times: list[int]) -> list[list[int]]:
    """Sets of like texts, each with its own showtimes after it. The innermost come first."""
    groups: dict[object, list[int]] = {}
    for index, element in enumerate(draft.elements[: times[-1]]):
        is_set_off = element.heading or element.column >= 0 or element.tag in ("b", "strong", "td", "li")
        if is_set_off and draft.labels[index] <= PLACES:
            groups.setdefault(markup_of(element), []).append(index)
    found = []
    for group in groups.values():
        times_before = [bisect(times, index) for index in group]
        if len(group) > 1 and not times_before[0] and all(a < b for a, b in pairwise(times_before)):
            found.append(group)
    return sorted(found, key=len, reverse=True)


def _one_a_showtime(draft: Draft, times: list[int], dividers: list[list[int]]) -> list[list[int]]:
    """The like names that stand on each showtime's own line, if there is one such set."""
    taken = {*times, *(index for group in dividers for index in group)}
    groups: dict[object, list[int]] = {}
    for index in draft.having(*NAMES):
        if index not in taken:
            groups.setdefault(markup_of(draft.elements[index]), []).append(index)
    return [group for group in groups.values() if len(group) == len(times)][:1]


def _usual_kind(draft: Draft, group: list[int]) -> Label | None:
    kinds = Counter(kind for index in group for kind in sorted(draft.labels[index] & NAMES))
    return max(kinds, key=kinds.__getitem__, default=None)


def _are_names(draft: Draft, *groups: set[str]) -> bool:
    texts = (text for group in groups for text in group if text not in draft.directory.films)
    return min(map(len, groups)) > 1 and not any(map(NO_NAME.fullmatch, texts))


def _film_likeness(draft: Draft, group: list[int]) -> float:
    """By what is known, then by words and company, then by number: films usually outnumber theatres."""
    directory, names = draft.directory, {draft.elements[index].text for index in group}
    with_facts = fmean(any(own & _FILM_FACTS for own in draft.labels[i : i + 2]) for i in group)
    openings = {name.partition(" ")[0] for name in names}
    is_a_chain = len(openings) == 1 and openings != {"The"}
    known = fmean((name in directory.films) - (name in directory.theatres) for name in names)
    places = fmean(bool(VENUE_WORD.search(name) or _STREET_WORD.search(name)) for name in names)
    return 4 * known + with_facts - places - is_a_chain / 2 + min(len(names), 10) / 20


def _kind_still_unnamed(draft: Draft) -> Label | None:
    """A kind of name that neither this page nor the crawl has any of. Showtimes are at least of some film."""
    known = {Label.MOVIE: draft.directory.films, Label.THEATRE: draft.directory.theatres}
    return next((kind for kind, names in known.items() if not (names or draft.having(kind))), None)


def _may_be(draft: Draft, index: int, kind: Label) -> bool:
    text, directory = draft.elements[index].text, draft.directory
    others = directory.theatres if kind is Label.MOVIE else directory.films
    is_no_name = NO_NAME.fullmatch(text) or date_in(text, ANY_DAY) or text in directory.decoys
    return not (is_no_name or text in others or draft.labels[index] == {Label.CITY})


def name_lines_of_showtimes(draft: Draft) -> None:
    """Where nothing else on the page names a film, the words on each showtime's own line do."""
    times = draft.having(Label.TIME)
    if len(times) < 2 or draft.directory.films or not draft.is_browsing():
        return
    elsewhere = {kind for index in set(draft.having(*NAMES)) - set(times) for kind in draft.labels[index]}
    if Label.MOVIE not in elsewhere:
        kinds = [Label.MOVIE] if Label.THEATRE in elsewhere else [Label.MOVIE, Label.THEATRE]
        pieces = min(len(name_like_pieces(draft.elements[index].text)) for index in times)
        for index in times:
            draft.add(index, *kinds[:pieces])
