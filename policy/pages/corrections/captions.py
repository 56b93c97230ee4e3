"""Corrections from captions, which say what a value is however odd it looks."""

import re
from itertools import pairwise

from policy.language.names import format_named
from policy.pages.corrections.draft import Draft
from policy.pages.labels import Label
from policy.pages.names import VENUE_WORD
from policy.pages.scopes import is_calendar_cell, markup_of
from policy.pages.values import ANY_DAY, date_in, time_in

_FACTS = {
    **dict.fromkeys(("synopsis", "plot", "story"), Label.SYNOPSIS),
    **dict.fromkeys(("cast", "starring"), Label.CAST),
    **dict.fromkeys(("director", "directed by"), Label.DIRECTOR),
    **dict.fromkeys(("runtime", "running time"), Label.RUNTIME),
    "genre": Label.GENRE,
    "released": Label.RELEASED,
    "score": Label.SCORE,
    "address": Label.ADDRESS,
}
_SHORTEST_CALENDAR = 7
_LONGEST_DAY = 4  # words
_ONLY_A_TIME = re.compile(r"[@\s]*\d\d?[.:]\d\d")
_FILM_WORD = re.compile(r"(?i)\b(film|movie)s?\b")


def label_captioned_facts(draft: Draft) -> None:
    for index, (caption, value) in enumerate(pairwise(draft.elements), 1):
        is_free = value.kind == "text" and not (
            value.heading or draft.labels[index] or draft.labels[index - 1]
        )
        if is_free and (caption.heading == 7 or caption.text.endswith(":")) and value.column < 0:
            fact = _FACTS.get(caption.text.rstrip(":").lower())
            draft.labels[index] = frozenset({fact} if fact else ())


def label_short_plot(draft: Draft) -> None:
    """A sentence between a film's title and its captioned facts is its plot, however short."""
    for index in draft.having(Label.MOVIE):
        match draft.elements[index : index + 3]:
            case [title, plot, caption] if title.heading == 1 and caption.text.rstrip(":").lower() in _FACTS:
                if plot.kind == "text" and not (plot.heading or draft.labels[index + 1]):
                    draft.add(index + 1, Label.SYNOPSIS)


def label_selects(draft: Draft) -> None:
    """By the names among their options, else by their label or prompt."""
    directory = draft.directory
    kinds = ((Label.MOVIE, directory.films, _FILM_WORD), (Label.THEATRE, directory.theatres, VENUE_WORD))
    for index, element in enumerate(draft.elements):
        is_no_city = draft.labels[index] == {Label.CITY} and VENUE_WORD.search(element.label)
        if element.options and (is_no_city or not draft.labels[index]):
            for kind, known, word in kinds:
                is_called_so = word.search(f"{element.label} {element.options[0]}")
                if known.keys() & set(element.options) or (is_called_so and not known):
                    draft.replace(index, kind)
                    break


def label_calendars(draft: Draft) -> None:
    """In a month's grid the links are days, and the other numbers and the weekdays say nothing."""
    elements = draft.elements
    cells = [index for index, each in enumerate(elements) if is_calendar_cell(elements, each)]
    if len(cells) >= _SHORTEST_CALENDAR:
        for index in cells:
            draft.replace(elements[index].column)
            draft.replace(index, *[Label.DATE] * (elements[index].kind != "text"))


def complete_days(draft: Draft) -> None:
    """A day that is missed among its like would give its showtimes to the day before."""
    elements = draft.elements
    usual = {markup_of(elements[index]) for index in draft.having(Label.DATE)}
    for index, element in enumerate(elements) if usual and draft.having(Label.TIME) else ():
        is_short = len(element.text.split()) <= _LONGEST_DAY and element.text not in draft.directory.films
        is_a_day = is_short and any(map(str.isdigit, element.text)) and date_in(element.text, ANY_DAY)
        if is_a_day and not draft.labels[index] and markup_of(element) in usual:
            draft.add(index, Label.DATE)


def complete_times(draft: Draft) -> None:
    """Among its like, or straight after a day, "12.00" is a showtime and not a price."""
    elements = draft.elements
    usual = {markup_of(elements[index]) for index in draft.having(Label.TIME)}
    for index, element in enumerate(elements) if not draft.having(Label.TOTAL) else ():
        follows_a_day = index > 0 and draft.labels[index - 1] == {Label.DATE}
        is_missed = draft.labels[index] <= {Label.PRICE} and (follows_a_day or markup_of(element) in usual)
        if is_missed and _ONLY_A_TIME.fullmatch(element.text) and time_in(element.text):
            draft.replace(index, Label.TIME)


def doubt_odd_formats(draft: Draft) -> None:
    """What stands beside a well-known format, such as "Recliners", only adds to it."""
    formats = {index: format_named(draft.elements[index].text) for index in draft.having(Label.FORMAT)}
    for index, named in formats.items():
        beside = [i for i in (index - 1, index + 1) if formats.get(i) and Label.TIME not in draft.labels[i]]
        is_alike = any(markup_of(draft.elements[i]) == markup_of(draft.elements[index]) for i in beside)
        if beside and not (named or is_alike) and draft.labels[index] == {Label.FORMAT}:
            draft.replace(index)
