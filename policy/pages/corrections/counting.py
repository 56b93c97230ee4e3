"""Corrections to the controls that set the number of tickets."""

import re

from policy.pages.corrections.draft import Draft
from policy.pages.labels import Label
from policy.pages.pickers import asks_how_many, is_radio, offers_counts
from policy.pages.values import count_in

_STEPS = {
    Label.PLUS: re.compile(r"(?i)[+＋]|\W*(increase|add (one|1|an?|another|ticket|seat)|one more)\b"),
    Label.MINUS: re.compile(r"(?i)[-−–]|\W*(decrease|remove (one|1|an?|ticket|seat)|one (fewer|less))\b"),
}
_NUMBERED_STEP = re.compile(r"(?i)\d[.)] [a-z]|step \d")
_LONGEST_STEP = 4  # words
_WITHIN_A_STEPPER = 3  # elements


def find_count(draft: Draft) -> None:
    """Below a single showtime, a control that offers small numbers asks how many tickets."""
    if len(draft.having(Label.TIME)) == 1 and not draft.having(Label.COUNT, Label.BOOK, Label.PURCHASE):
        for index, element in enumerate(draft.elements):
            if element.form >= 0 and offers_counts(element):
                draft.replace(index, Label.COUNT)
                return


def complete_radios(draft: Draft) -> None:
    """If one radio of a form sets the count, so does every other that is captioned with a number."""
    elements = draft.elements
    forms = {elements[index].form for index in draft.having(Label.COUNT) if is_radio(elements[index])}
    for index, element in enumerate(elements) if forms else ():
        if element.form in forms and is_radio(element) and count_in(element.label):
            draft.replace(index, Label.COUNT)


def move_count_off_other_fields(draft: Draft) -> None:
    """A name or a coupon is no count, where the same form has a control that plainly is."""
    elements = draft.elements
    for index in draft.having(Label.COUNT):
        if elements[index].kind == "field" and not asks_how_many(elements, index):
            own = (i for i, each in enumerate(elements) if each.form == elements[index].form)
            if better := [i for i in own if asks_how_many(elements, i)]:
                draft.remove(index, Label.COUNT)
                if not draft.having(Label.COUNT):
                    draft.replace(better[0], Label.COUNT)


def doubt_numbered_steps(draft: Draft) -> None:
    for index in draft.having(Label.TICKETS):
        if _NUMBERED_STEP.match(draft.elements[index].text):
            draft.remove(index, Label.TICKETS)


def find_stepper(draft: Draft) -> None:
    """Plus and minus are known by their signs, and the number between them is the count."""
    if len(draft.having(Label.BOOK)) > 1:
        return
    elements = draft.elements
    for index, element in enumerate(elements):
        texts = [text for text in (element.text, element.label) if len(text.split()) <= _LONGEST_STEP]
        for label, sign in _STEPS.items() if element.kind in ("link", "button") else ():
            if any(map(sign.match, texts)) and (number := _number_beside(draft, index)) is not None:
                draft.replace(index, label)
                draft.drop(Label.TICKETS)
                draft.replace(number, Label.TICKETS)


def _number_beside(draft: Draft, index: int) -> int | None:
    near = range(max(index - _WITHIN_A_STEPPER, 0), min(index + _WITHIN_A_STEPPER + 1, len(draft.elements)))
    numbers = (i for i in near if draft.elements[i].kind == "text" and draft.elements[i].text.isdecimal())
    return min(
        (i for i in numbers if Label.MOVIE not in draft.labels[i]), key=lambda i: abs(i - index), default=None
    )
