"""Corrections to forms that offer showtimes in a select or as radios."""

from policy.pages.corrections.draft import BUYING, NAMES, Draft, forward_buttons
from policy.pages.labels import Label
from policy.pages.pickers import is_radio, offers_counts, offers_days, offers_times
from policy.pages.values import time_in, without_clock


def settle_pickers(draft: Draft) -> None:
    """The select or each radio books, the button sends, and the form's other parts say nothing."""
    elements = draft.elements
    for form in {each.form for each in elements if each.options or is_radio(each)} - {-1}:
        own = [index for index, each in enumerate(elements) if each.form == form]
        offering = [index for index in own if offers_times(elements[index])]
        picks = offering or _radios_beside_times(draft, own)
        others = [index for index in own if elements[index].options and index not in picks]
        buttons = forward_buttons(draft, {form})
        names_too = any(draft.labels[i] & NAMES and not offers_days(elements[i]) for i in others)
        if not picks or not buttons or names_too:
            continue
        captions = " ".join(elements[index].label for index in offering if is_radio(elements[index]))
        for index in own:
            element = elements[index]
            is_caption = element.kind == "text" and not element.heading and element.text in captions
            if index in picks:
                draft.replace(index, Label.BOOK, *[Label.TIME] * bool(offering))
            elif index in others or offers_counts(element) or is_caption:
                draft.replace(index)
            else:
                draft.remove(index, Label.BOOK, Label.APPLY, *BUYING)
        draft.replace(buttons[-1], Label.APPLY)


def settle_booking_forms(draft: Draft) -> None:
    """Where a count is sent along with each showtime's own button, that button books."""
    elements = draft.elements
    pickers = {elements[index].form for index in draft.having(Label.BOOK) if elements[index].kind != "button"}
    counted = {each.form for each in elements if offers_counts(each)} - pickers - {-1}
    buttons = forward_buttons(draft, counted)
    timed = [index for index in buttons if time_in(elements[index].text)]
    one_a_row = len(buttons) == len(counted) <= len(draft.having(Label.TIME))
    books = timed or (buttons if one_a_row and len({elements[i].text for i in buttons}) == 1 else [])
    if (len(books) < 2 and not timed) or draft.having(Label.TOTAL):
        return
    draft.drop(*BUYING, Label.TICKETS)
    for index in books:
        text = elements[index].text
        shows = [Label.TIME, *[Label.FORMAT] * bool(without_clock(text).strip(" ·"))] if timed else []
        draft.replace(index, Label.BOOK, *shows)


def _radios_beside_times(draft: Draft, own: list[int]) -> list[int]:
    """As in a table with a radio in each row."""
    radios = [index for index in own if is_radio(draft.elements[index])]
    times = [index for index in own if Label.TIME in draft.labels[index]]
    return radios if 1 < len(radios) <= len(times) else []


def label_date_fields(draft: Draft) -> None:
    for index, element in enumerate(draft.elements):
        if element.input_type == "date" and draft.is_browsing():
            draft.replace(index, Label.DATE)
