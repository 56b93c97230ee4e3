"""Corrections to which elements name a film or a theatre."""

import re
from bisect import bisect
from collections import Counter
from itertools import pairwise
from statistics import fmean
from urllib.parse import urlsplit

from policy.agent.corrections.draft import NAMES, WAYS_IN, Draft
from policy.agent.labels import Label
from policy.agent.page_names import NO_NAME, VENUE_WORD, name_like_pieces
from policy.agent.page_values import ANY_DAY, date_in
from policy.agent.scopes import markup_of
from worker.page import Element

_CLEAR_LEAD = 0.5  # in film-likeness: enough to overrule the network
_PLACES = NAMES | {Label.CITY}
_FILM_FACTS = frozenset({Label.RATING, Label.RUNTIME, Label.GENRE, Label.DIRECTOR})
_LIST_TITLE = re.compile(r"(?i)(our )?(cinemas|theat(re|er)s|venues|locations) (in|near) ")
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")
_STREET_WORD = re.compile(r"\b(Road|Street|Square|Lane|Avenue|Park|Mall|Cent(re|er)|Downtown)\b")


def follow_peers(draft: Draft) -> None:
    """Linked headings of one list show the same kind of thing, whatever one of them is called."""
    lists: dict[object, list[int]] = {}
    for index, element in enumerate(draft.elements):
        if element.href and 0 < element.heading < 7:
            lists.setdefault(markup_of(element), []).append(index)
    for members in lists.values():
        usual, count = Counter(draft.labels[index] for index in members).most_common(1)[0]
        if usual & NAMES and count * 3 >= len(members) * 2:
            # Flat addresses don't tell a list of films from the list of theatres after it.
            is_flat = urlsplit(draft.elements[members[0]].href).path.count("/") < 2
            for index in members:
                if not (is_flat and draft.labels[index] & NAMES - usual):
                    draft.labels[index] = usual


def doubt_sentences(draft: Draft) -> None:
    """A plain sentence below a heading describes it, and is no name or city of its own."""
    for index in draft.having(*_PLACES):
        element = draft.elements[index]
        is_prose = element.text.endswith(".") and len(_LOWER_CASE_WORD.findall(element.text)) > 4
        has_names = any(map(str.isupper, element.text[1:]))
        if is_prose and not (has_names or element.heading or element.href):
            draft.remove(index, *_PLACES)


def name_cards(draft: Draft) -> None:
    """Like headings, each with its own "Details" link, name things of one kind."""
    openers = draft.having(Label.OPEN)
    if len(openers) < 2 or not draft.lists_no_times():
        return
    for group in _dividers(draft, openers):
        if len(group) == len(openers) and (kind := _usual_kind(draft, group)):
            for index in group:
                if not draft.labels[index] and _may_be(draft, index, kind):
                    draft.add(index, kind)


def prefer_separate_city(draft: Draft) -> None:
    """In "Odeon (Leicester Square)" with "London" below it, the brackets are part of the name."""
    for index in draft.having(Label.THEATRE):
        below = [own for own in draft.labels[index + 1 : index + 3] if own - {Label.ADDRESS}]
        if below[:1] == [{Label.CITY}]:
            city = draft.elements[draft.labels.index(below[0], index + 1)]
            repeats_it = city.text.strip("()").rpartition(" ")[2] in draft.elements[index].text
            if not (city.heading or city.href or repeats_it):
                draft.remove(index, Label.CITY)


def recall_names(draft: Draft) -> None:
    """What the crawl found to be a name is one, of that kind, and nothing else."""
    directory, is_browsing, is_a_list = draft.directory, draft.is_browsing(), draft.lists_no_times()
    for index, element in enumerate(draft.elements):
        text, own = element.text, draft.labels[index]
        known = {Label.MOVIE} if text in directory.films else set()
        known |= {Label.THEATRE} if text in directory.theatres else set()
        if element.href and urlsplit(element.href)[2:4] == ("/", ""):
            draft.remove(index, *NAMES)  # a masthead or "Home"
        elif not known:
            if own and (text in directory.decoys or _LIST_TITLE.match(text)):
                draft.remove(index, *NAMES)
            elif own & NAMES and _is_film_at_theatre(draft, text):
                draft.add(index, *NAMES)
            elif Label.THEATRE in own and _names_only_decoys(draft, text):
                draft.remove(index, Label.THEATRE)
            elif is_browsing and not own.isdisjoint((Label.TIME, Label.THEATRE)):
                _recall_pieces(draft, index)
        elif len(own & known) == 1:
            draft.labels[index] = own & (known | WAYS_IN)
        elif len(known) == 1 and text not in directory.cities:
            missed = not own and is_browsing and _stands_out(element, Label.MOVIE in known, is_a_list)
            if missed or (own and own <= _PLACES):
                draft.replace(index, *known)


def _is_film_at_theatre(draft: Draft, text: str) -> bool:
    film, _, theatre = text.rpartition(" at ")
    return film in draft.directory.films and theatre in draft.directory.theatres


def _names_only_decoys(draft: Draft, text: str) -> bool:
    directory = draft.directory
    has_decoy = any(piece in directory.decoys for piece in name_like_pieces(text))
    return has_decoy and not any(name in text for name in directory.theatres)


def _stands_out(element: Element, is_film: bool, is_in_a_list: bool) -> bool:
    """Whether it stands where a name would, and not where a site's own name or its menu does."""
    if element.href:
        return is_in_a_list and element.region in ("", "main")
    return element.tag != "th" and element.heading >= (1 if is_film else 2)


def _recall_pieces(draft: Draft, index: int) -> None:
    """Known names among the parts of a line, such as "19:30 - Heat" or "Roxy, Salem"."""
    directory = draft.directory
    pieces = set(name_like_pieces(draft.elements[index].text.replace(", ", " · ")))
    if Label.TIME in draft.labels[index] and pieces & directory.films.keys():
        draft.add(index, Label.MOVIE)
    for theatre in pieces & directory.theatres.keys():
        draft.add(index, Label.THEATRE)
        if directory.city_of(theatre) in pieces - {theatre}:
            draft.add(index, Label.CITY)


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
        if is_set_off and draft.labels[index] <= _PLACES:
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
    openings = {name.split()[0] for name in names}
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
