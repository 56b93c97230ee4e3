"""Corrections that mark links whose words don't say where they lead."""

import re

from policy.pages.corrections.draft import NAMES, WAYS_IN, Draft
from policy.pages.labels import Label

_TO_SHOWTIMES = re.compile(
    r"(?i)(?!.*\b(all|back|other)\b).*\b((show)?times|showings|screenings|sessions|tickets|book)\b"
)
_TO_LATER_DAYS = re.compile(r"(?i)(the )?(next|following) (day|week)\W*")
_TO_A_LIST = re.compile(
    r"(?i)(?:(?:browse|see|view|all|our|find|a) )*"
    r"(?:(?P<films>films|movies|everything|what.s on|now (?:showing|playing))"
    r"|cinemas|theat(?:re|er)s|locations)"
    r"(?: (?:a.z|list|that.s|playing|showing|on|now))*"
)


def tell_lists_from_names(draft: Draft) -> None:
    """ "Movies A–Z" names no film and no theatre."""
    for index in draft.having(*NAMES):
        element = draft.elements[index]
        if element.href and (found := _TO_A_LIST.fullmatch(element.text)):
            draft.replace(index, Label.FILM_LIST if found["films"] else Label.THEATRE_LIST)


def find_later_days(draft: Draft) -> None:
    for index, element in enumerate(draft.elements):
        if element.href and not draft.labels[index] and _TO_LATER_DAYS.fullmatch(element.text):
            draft.add(index, Label.NEXT)


def open_on_no_day(draft: Draft) -> None:
    """ "Today's films" beside a theatre's name is not the only day on offer."""
    for index in draft.having(Label.OPEN):
        draft.remove(index, Label.DATE)


def recall_signposts(draft: Draft) -> None:
    """A day or a town leads to a list only on a page that offers nothing else."""
    is_a_menu = not draft.having(Label.TIME, *NAMES)
    for index, element in enumerate(draft.elements):
        label, own = draft.directory.signposts.get(element.href), draft.labels[index]
        if label and (not own or (is_a_menu and own <= {Label.CITY, Label.DATE, Label.OPEN})):
            draft.add(index, label)


def lead_on_to_showtimes(draft: Draft) -> None:
    """Where a film's or a theatre's page keeps its showtimes behind one more link, that is its next page."""
    names = draft.having(*NAMES)
    if len(names) != 1 or not draft.lists_no_times():
        return
    name = draft.elements[names[0]]
    above = (each for each in draft.elements[: names[0]] if 0 < each.heading < name.heading)
    # Only the site's own name may stand above it; under "Search results" it is an entry in a list.
    is_title = name.heading and all(each.href or each is draft.elements[0] for each in above)
    if name.href or not is_title:
        return
    for index, element in enumerate(draft.elements[names[0] :], names[0]):
        is_worded_so = element.href and element.region in ("", "main") and _TO_SHOWTIMES.match(element.text)
        if draft.labels[index] & WAYS_IN or is_worded_so:
            draft.replace(index, Label.NEXT)
            return
