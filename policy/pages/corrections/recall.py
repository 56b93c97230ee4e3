"""Corrections from the names that the crawl has found."""

import re
from urllib.parse import urlsplit

from policy.pages.corrections.draft import NAMES, PLACES, WAYS_IN, Draft
from policy.pages.labels import Label
from policy.pages.names import TITLE_SUFFIX, has_name, name_like_pieces, theatre_ending_in
from worker.page import Element

_LIST_TITLE = re.compile(r"(?i)(our )?(cinemas|theat(re|er)s|venues|locations) (in|near) ")


def recall_leading_names(draft: Draft) -> None:
    """A link that opens with a known name, as "Roxy · Salem" does, is that name's."""
    kinds = ((Label.MOVIE, draft.directory.films), (Label.THEATRE, draft.directory.theatres))
    for index, element in enumerate(draft.elements):
        lead, _, rest = element.text.partition(" · ")
        if rest and element.href and element.region in ("", "main") and not draft.labels[index] & NAMES:
            draft.add(index, *[kind for kind, known in kinds if lead in known][:1])


def recall_shortened_theatres(draft: Draft) -> None:
    """In a chain's menu, "Salem" stands for "Roxy Salem"."""
    directory = draft.directory
    for index, element in enumerate(draft.elements):
        is_known = element.text in directory.cities or element.text in directory.films
        is_free = element.href and draft.labels[index] <= {Label.MOVIE} and not is_known
        if is_free and theatre_ending_in(element.text, directory.theatres):
            draft.replace(index, Label.THEATRE)


def recall_titles_with_suffixes(draft: Draft) -> None:
    for index, element in enumerate(draft.elements):
        suffix = TITLE_SUFFIX.search(element.text) if 0 < element.heading < 7 else None
        if suffix and element.text[: suffix.start() + 1] in draft.directory.films and draft.is_browsing():
            draft.add(index, Label.MOVIE)


def keep_to_the_title(draft: Draft) -> None:
    """On a known film's own page, other words that hold no known title are no film. Likewise a theatre's."""
    elements, directory = draft.elements, draft.directory
    for kind, known in ((Label.MOVIE, directory.films), (Label.THEATRE, directory.theatres)):
        named = draft.having(kind)
        if any(
            elements[i].heading == 1 and elements[i].text in known and not elements[i].href for i in named
        ):
            for index in named:
                if elements[index].kind == "text" and not any(name in elements[index].text for name in known):
                    draft.remove(index, kind)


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
            if missed or (own and own <= PLACES):
                draft.replace(index, *known)


def _is_film_at_theatre(draft: Draft, text: str) -> bool:
    film, _, theatre = text.rpartition(" at ")
    return film in draft.directory.films and theatre in draft.directory.theatres


def _names_only_decoys(draft: Draft, text: str) -> bool:
    directory = draft.directory
    has_decoy = any(has_name(text, decoy) for decoy in directory.decoys)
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
