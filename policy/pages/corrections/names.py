"""Corrections to which elements name a film or a theatre."""

import re
from collections import Counter
from urllib.parse import urlsplit

from policy.language.kinds import FORMAT
from policy.language.words import Words
from policy.pages.corrections.draft import NAMES, PLACES, Draft
from policy.pages.labels import Label
from policy.pages.names import RATING, SITE_WORDS, TITLE_SUFFIX
from policy.pages.scopes import markup_of

_TIME_AT_A_PLACE = re.compile(r"\d\d?(?:[:.]\d\d)? ?(?:[apAP]\.?[mM]\.?)? at (?:the )?[A-Z]")
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")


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
    for index in draft.having(*PLACES):
        element = draft.elements[index]
        is_prose = element.text.endswith(".") and len(_LOWER_CASE_WORD.findall(element.text)) > 4
        has_names = any(map(str.isupper, element.text[1:]))
        if is_prose and not (has_names or element.heading or element.href):
            draft.remove(index, *PLACES)


def doubt_site_words(draft: Draft) -> None:
    for index in draft.having(*NAMES):
        if SITE_WORDS.fullmatch(draft.elements[index].text):
            draft.remove(index, *NAMES)


def label_title_suffixes(draft: Draft) -> None:
    """Above showtimes, what is set off as in "Heat - IMAX" or "Heat [Sold out]" is no part of the title.

    A link keeps it: that leads to an entry of its own, which the site sells under the whole name.
    """
    for index in draft.having(Label.MOVIE) if draft.having(Label.TIME) and draft.is_browsing() else ():
        element = draft.elements[index]
        suffix = TITLE_SUFFIX.search(element.text)
        if suffix and not element.href and element.text not in draft.directory.films:
            words = (suffix[1] or suffix[2]).lower()
            draft.add(index, *[Label.FORMAT] * bool(FORMAT.fullmatch(Words(words).text)))
            draft.add(index, *[Label.SOLD_OUT] * (words == "sold out"))
            draft.add(index, *[Label.RATING] * bool(RATING.fullmatch(words) or words in ("12", "15", "18")))


def swap_films_named_after_the_site(draft: Draft) -> None:
    """Several "films" that all begin as the masthead does are a chain's theatres, listed under a film."""
    films, masthead = draft.having(Label.MOVIE), draft.page.text.split()[:1]
    texts = {draft.elements[index].text for index in films}
    if len(texts) > 1 and masthead != ["The"] and all(text.split()[:1] == masthead for text in texts):
        for index in draft.having(Label.THEATRE):
            draft.labels[index] = draft.labels[index] - PLACES | {Label.MOVIE}
        for index in films:
            draft.labels[index] = draft.labels[index] - NAMES | {Label.THEATRE}


def label_places_of_times(draft: Draft) -> None:
    """In "7:30 pm at The Regal", what follows the time is a theatre."""
    for index in draft.having(Label.TIME):
        if _TIME_AT_A_PLACE.match(draft.elements[index].text) and not draft.labels[index] & NAMES:
            draft.add(index, Label.THEATRE)


def doubt_breadcrumbs(draft: Draft) -> None:
    for index in draft.having(*NAMES):
        element = draft.elements[index]
        if element.kind == "text" and element.text.startswith(("›", "»", ">")):
            draft.remove(index, *NAMES)


def prefer_separate_city(draft: Draft) -> None:
    """In "Odeon (Leicester Square)" with "London" below it, the brackets are part of the name."""
    for index in draft.having(Label.THEATRE):
        below = [own for own in draft.labels[index + 1 : index + 3] if own - {Label.ADDRESS}]
        if below[:1] == [{Label.CITY}]:
            city = draft.elements[draft.labels.index(below[0], index + 1)]
            repeats_it = city.text.strip("()").rpartition(" ")[2] in draft.elements[index].text
            if not (city.heading or city.href or repeats_it):
                draft.remove(index, Label.CITY)
