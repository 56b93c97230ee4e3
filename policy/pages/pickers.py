"""Forms in which a showtime is picked from a select or from radios, and then sent with a button."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from policy.language.names import format_named
from policy.pages.directory import Directory
from policy.pages.names import has_name
from policy.pages.values import ANY_DAY, amounts_in, count_in, date_in, time_in
from policy.schema.showing import Showing
from worker.page import Element

_HOW_MANY = re.compile(r"(?i)\b(tickets|seats|people|guests|attending|how many|qty|quantity)\b")
_SOLD_OUT = re.compile(r"(?i)\b(sold.?out|full|fully booked|unavailable|no seats)\b")


def is_radio(element: Element) -> bool:
    return element.input_type == "radio"


def offers_times(element: Element) -> bool:
    texts = (element.label,) if is_radio(element) else element.options[-2:]
    return element.form >= 0 and any(map(time_in, texts))


def offers_days(element: Element) -> bool:
    return not offers_times(element) and any(date_in(text, ANY_DAY) for text in element.options[-1:])


def offers_counts(element: Element) -> bool:
    counts = [count for count in map(count_in, element.options) if count is not None]
    is_numbered = counts[:2] in ([0, 1], [1, 2]) and not (offers_times(element) or offers_days(element))
    return element.input_type == "number" or is_numbered


def asks_how_many(elements: Sequence[Element], index: int) -> bool:
    element = elements[index]
    caption = element.label or elements[index - 1].text
    return offers_counts(element) or (element.input_type == "text" and bool(_HOW_MANY.search(caption)))


def count_sent_with(elements: Sequence[Element], button: int, tickets: int) -> int | None:
    """The control of this button's form that asks how many tickets, or its radio for that many."""
    form = elements[button].form if elements[button].kind == "button" else -1
    own = (index for index, each in enumerate(elements) if each.form == form) if form >= 0 else ()
    return next((i for i in own if asks_how_many(elements, i) or _is_radio_for(elements[i], tickets)), None)


def _is_radio_for(element: Element, tickets: int) -> bool:
    return is_radio(element) and not offers_times(element) and count_in(element.label) == tickets


class Picker:
    """One such form. A showing is booked by each control that is not yet set for it, then by the button."""

    def __init__(self, elements: Sequence[Element], button: int, directory: Directory, today: date) -> None:
        self._elements, self.button, self._directory, self._today = elements, button, directory, today
        own = [index for index, each in enumerate(elements) if each.form == elements[button].form]
        self._days = next((index for index in own if offers_days(elements[index])), None)

    def rows(self, index: int, around: Showing) -> Iterator[tuple[Showing, int | None]]:
        """The showings that a select or a radio offers, each with the control to use next for it."""
        element = self._elements[index]
        for day in self._elements[self._days].options if self._days is not None else ("",):
            if day and not date_in(day, self._today):
                continue
            on_day = replace(around, date=date_in(day, self._today) or around.date)
            for text in filter(time_in, element.options) if element.options else (element.label,):
                showing = self._read(text, on_day)
                if element.disabled or showing.sold_out:
                    yield replace(showing, sold_out=True), None
                elif self._days is not None and self._elements[self._days].value != day:
                    yield showing, self._days
                else:
                    is_picked = element.value == text if element.options else element.current
                    yield showing, self.button if is_picked else index

    def option_for(self, index: int, wanted: Showing) -> str:
        """The option of this select that stands for the showing."""
        options = self._elements[index].options
        if index == self._days:
            return next(text for text in options if date_in(text, self._today) == wanted.date)
        fitting = [text for text in options if time_in(text) and self._read(text, wanted).key == wanted.key]
        return max(fitting, key=lambda text: bool(format_named(text)), default=options[0])

    def _read(self, text: str, around: Showing) -> Showing:
        """What the text says of a showing; the headings around it say the rest."""
        names = {"movie": around.movie, "theatre": around.theatre}
        for slot, known in (("movie", self._directory.films), ("theatre", self._directory.theatres)):
            found = max((name for name in known if has_name(text, name)), key=len, default="")
            if found and names[slot] in ("", found):  # under another film, the 9 of "9 July" is no film
                names[slot], text = found, text.replace(found, " · ", 1)
        is_priced = re.search(r"[$£€]", text)
        return replace(
            around,
            movie=names["movie"],
            theatre=names["theatre"],
            date=date_in(text, self._today) or around.date,
            time=time_in(text) or around.time,
            format=format_named(text) or around.format,
            price=amounts_in(text)[0] if is_priced and amounts_in(text) else around.price,
            sold_out=around.sold_out or bool(_SOLD_OUT.search(text)),
        )
