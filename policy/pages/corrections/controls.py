"""Corrections that know a control by its place, where its words were new to the network."""

import re
from bisect import bisect
from urllib.parse import parse_qsl, urlsplit

from policy.language.names import format_named
from policy.pages.corrections.draft import PLACES, Draft, forward_buttons
from policy.pages.labels import Label
from policy.pages.scopes import markup_of
from policy.pages.values import time_in, without_clock

_ABOUT_COOKIES = re.compile(r"(?i)\bcookies?\b")
_DECLINES = re.compile(r"(?i)no,? thank")
_MORE_TO_READ = re.compile(r"(?i)policy|privacy|settings|preferences|manage|learn|more|about")
_RUN_OF_TIMES = re.compile(r"(?i)\d[:.]\d\d ?(?:[ap]m)?(?:[,;]| [•·|/]) \d\d?[:.]\d\d")
_PAGE_PARAMETERS = ("page", "p", "pg")
_CHOOSING = PLACES | {Label.DATE, Label.SEARCH}


def find_showtimes(draft: Draft) -> None:
    """Among other showtimes, a control that shows only a time and perhaps a format is one too."""
    like = {markup_of(draft.elements[i]) for i in draft.having(Label.BOOK) if Label.TIME in draft.labels[i]}
    for index, element in enumerate(draft.elements):
        if markup_of(element) in like and not element.disabled and time_in(element.text):
            rest = without_clock(element.text).strip(" ·()")
            if not rest or format_named(rest):
                draft.add(index, Label.TIME, Label.BOOK, *[Label.FORMAT] * bool(rest))


def open_runs_of_times(draft: Draft) -> None:
    """One link after "1:00, 3:30, 9:00" books none of those: it opens the film, where one is chosen."""
    times = [draft.elements[index] for index in draft.having(Label.TIME)]
    in_runs = [each for each in times if each.kind == "text" and _RUN_OF_TIMES.search(each.text)]
    if len(in_runs) * 2 > len(times):
        for index in draft.having(Label.TIME, Label.DATE):
            draft.remove(index, *[Label.TIME, Label.DATE] * (draft.elements[index].kind == "text"))
        for index in draft.having(Label.BOOK):
            draft.replace(index, Label.OPEN)


def find_booking_controls(draft: Draft) -> None:
    """One repeated control, each after a showtime of its own, books it."""
    elements = draft.elements
    times = [index for index in draft.having(Label.TIME) if elements[index].kind == "text"]
    repeated: dict[object, list[int]] = {}
    for index, element in enumerate(elements) if times and draft.is_browsing() else ():
        if element.kind in ("link", "button") and draft.labels[index] <= {Label.BOOK, Label.OPEN}:
            repeated.setdefault((markup_of(element), element.text), []).append(index)
    for group in repeated.values():
        after = {bisect(times, index) for index in group}
        if len(group) > 1 and 0 not in after and len(after) == len(group) > len(times) / 2:
            for index in group:
                draft.replace(index, Label.BOOK)


def find_booking_titles(draft: Draft) -> None:
    """Links beside showtimes that repeat a title, each with its own address, lead to those showings."""
    links = [draft.elements[index] for index in draft.having(Label.MOVIE) if draft.elements[index].href]
    are_apart = len({each.text for each in links}) < len({each.href for each in links}) == len(links)
    if are_apart and len(draft.having(Label.TIME)) >= len(links) and not draft.having(Label.BOOK):
        for index in draft.having(Label.MOVIE):
            draft.add(index, *[Label.BOOK] * bool(draft.elements[index].href))


def find_apply(draft: Draft) -> None:
    """The one button of a GET form that chooses or searches sends it."""
    elements = draft.elements
    choosers = (elements[index] for index in draft.having(*_CHOOSING))
    for form in {each.form for each in choosers if each.kind in ("select", "field")} - {-1}:
        buttons = [
            index for index, each in enumerate(elements) if each.form == form and each.kind == "button"
        ]
        if len(buttons) == 1 and draft.page.forms[form].method == "get" and draft.is_browsing():
            draft.replace(buttons[0], Label.APPLY)


def find_next_page(draft: Draft) -> None:
    """By its address: the same list, one page on."""
    here = urlsplit(draft.page.url)
    for index, element in enumerate(draft.elements):
        if "?" in element.href and not draft.labels[index] - {Label.OPEN, Label.NEXT}:
            there, query = urlsplit(element.href), dict(parse_qsl(here.query))
            asked = dict(parse_qsl(there.query))
            name = next((name for name in _PAGE_PARAMETERS if asked.get(name, "").isdecimal()), "")
            now = query.get(name, "1")
            if name and there.path == here.path and now.isdecimal() and asked[name] == str(int(now[:9]) + 1):
                draft.replace(index, Label.NEXT)


def doubt_dismissal(draft: Draft) -> None:
    """Below a count or a total, with no word of cookies, "I agree" agrees to the order."""
    if draft.having(Label.TOTAL, Label.TICKETS) and not _ABOUT_COOKIES.search(draft.page.text):
        for index in draft.having(Label.DISMISS):
            if draft.elements[index].region != "dialog":
                draft.remove(index, Label.DISMISS)


def find_refusal_of_extras(draft: Draft) -> None:
    for index, element in enumerate(draft.elements):
        if element.href and _DECLINES.match(element.text) and not draft.having(Label.TOTAL, Label.TIME):
            draft.replace(index, Label.DISMISS)


def find_dismissal(draft: Draft) -> None:
    """A dialog about cookies hides the page until one of its buttons is pressed."""
    elements = draft.elements
    inside = [index for index, each in enumerate(elements) if each.region == "dialog"]
    if draft.having(Label.DISMISS) or not any(_ABOUT_COOKIES.search(elements[i].text) for i in inside):
        return
    buttons = forward_buttons(draft, {elements[index].form for index in inside})
    links = [index for index in inside if elements[index].href]
    for index in (each for each in (*buttons, *links) if each in inside):
        if not _MORE_TO_READ.search(elements[index].text):
            draft.replace(index, Label.DISMISS)
            return
