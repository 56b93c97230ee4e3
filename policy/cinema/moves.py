"""The actions open to the policy on a page, and what each control has to do with the subgoal."""

from dataclasses import dataclass, replace
from enum import StrEnum

from policy.checkout.form import CheckoutForm
from policy.checkout.tickets import COUNTING, counting_forms
from policy.dialogue.observe import listed_showings
from policy.dialogue.view import View
from policy.pages.labels import Label
from policy.pages.pickers import Picker, count_sent_with
from policy.pages.reading import PLACE_LABELS, Reading
from policy.pages.values import count_in
from worker.page import Action, Element

# A control is clicked, or has a slot's value typed or selected in it.
WAYS = ("click", "movie", "theatre", "city", "date", "tickets", "detail")


class Flag(StrEnum):
    TO_MOVIE = "to_movie"  # it leads to the subgoal's film
    TO_THEATRE = "to_theatre"
    TO_CITY = "to_city"
    TO_DATE = "to_date"
    TO_COUNT = "to_count"
    # It books a showing whose headings agree with the subgoal's showing in this.
    UNDER_MOVIE = "under_movie"
    UNDER_THEATRE = "under_theatre"
    UNDER_DATE = "under_date"
    AT_TIME = "at_time"
    IN_FORMAT = "in_format"
    LATER_DATES = "later_dates"
    TRIED = "tried"
    SEARCHED_MOVIE = "searched_movie"
    SEARCHED_THEATRE = "searched_theatre"
    UNSENT = "unsent"  # its form has a value that was not yet sent
    IN_SEARCH = "in_search"  # its form is the search
    LINK = "link"
    BUTTON = "button"
    FIELD = "field"
    SELECT = "select"
    CHOICE = "choice"
    TO_FILL = "to_fill"  # a seat, a detail or a tick that the checkout still needs


BOOKS_THE_SHOWING = frozenset(
    {Flag.UNDER_MOVIE, Flag.UNDER_THEATRE, Flag.UNDER_DATE, Flag.AT_TIME, Flag.IN_FORMAT}
)
_LEADS = dict(zip(PLACE_LABELS, (Flag.TO_MOVIE, Flag.TO_THEATRE, Flag.TO_CITY, Flag.TO_DATE), strict=True))
_KINDS = {flag.value: flag for flag in (Flag.LINK, Flag.BUTTON, Flag.FIELD, Flag.SELECT, Flag.CHOICE)}
BACK, HOME, OPEN = Action("back"), Action("home"), Action("open")


@dataclass(frozen=True, slots=True)
class Control:
    index: int  # in the page's elements
    labels: frozenset[Label]
    flags: set[Flag]
    texts: dict[str, str]  # for each way that it can be used, what to type or select


def trace_of(reading: Reading, action: Action) -> str:
    """A name for the action that stays the same when the page is drawn again."""
    page = reading.page
    element = page.elements[action.element]
    if Label.SEARCH in reading.labels[action.element]:
        return f"search {action.text}"
    if element.kind == "link":
        return element.href
    if element.kind != "button" or element.form < 0:
        return f"{page.url} {action.element} {element.text} {element.served} {element.current} {action.text}"
    fields = (each for each in page.elements if each.form == element.form and each.kind != "text")
    entered = [(each.value, each.current) for each in fields]
    return f"{page.url} {element.text} {page.forms[element.form].hidden} {entered}"


def controls_of(view: View) -> list[Control]:
    reading = view.reading
    if reading is None:
        return []
    elements = reading.page.elements
    controls = {
        index: Control(
            index,
            reading.labels[index],
            {_KINDS[element.kind]},
            {} if element.kind in ("field", "select") else {"click": ""},
        )
        for index, element in enumerate(elements)
        if element.kind != "text" and not element.disabled
    }
    unsent = {each.form for each in elements if each.value != each.served} - {-1}
    searches = {elements[index].form for index in reading.having(Label.SEARCH)} - {-1}
    searches -= set() if reading.is_searching else unsent  # only a filter beside the search has changed
    for index, control in controls.items():
        if elements[index].form in unsent:
            control.flags.add(Flag.UNSENT)
        if elements[index].form in searches:
            control.flags.add(Flag.IN_SEARCH)
    for index in reading.later_dates:
        controls[index].flags.add(Flag.LATER_DATES)
    if view.subgoal:
        _match_places(view, reading, controls)
        _match_showing(view, reading, controls)
        _mark_tried(view, reading, controls)
    if view.form:
        _match_form(view.form, controls)
    return [each for each in controls.values() if Label.SEAT not in each.labels or Flag.TO_FILL in each.flags]


def _match_form(form: CheckoutForm, controls: dict[int, Control]) -> None:
    """Of the counts, only the one to set next is shown as such, so that several look like one."""
    reading = form.reading
    row, wanted = form.row_to_set or (None, 0)
    for index, control in controls.items() if form.rows or form.is_counted else ():
        if not control.labels.isdisjoint(COUNTING):
            control.flags.discard(Flag.TO_COUNT)
            control.texts.pop("tickets", None)
            if row and index in row.controls:
                _match_count(reading.page.elements[index], control, wanted)
            else:
                controls[index] = replace(control, labels=control.labels.difference(COUNTING))
    # Where the cart stands beside the counts, one button adds to it and another goes on.
    onward, counting = reading.usable(Label.PROCEED), counting_forms(reading)
    wrong = [index for index in onward if (reading.page.elements[index].form in counting) == form.is_counted]
    for index in wrong if len(wrong) < len(onward) else ():
        controls[index] = replace(controls[index], labels=controls[index].labels - {Label.PROCEED})
    for index, text in form.entries.items():
        if index in controls:
            controls[index].flags.add(Flag.TO_FILL)
            controls[index].texts.update({"detail": text} if text else {})


def _match_places(view: View, reading: Reading, controls: dict[int, Control]) -> None:
    assert view.subgoal
    place = view.subgoal.place
    for label, flag in _LEADS.items():
        wanted = place.get(label)
        for index, options in reading.choices[label].items():
            if wanted in options and not (
                options[wanted] and reading.page.elements[index].value == options[wanted]
            ):
                controls[index].flags.add(flag)
                if options[wanted]:
                    controls[index].texts[label.value] = options[wanted]
            elif wanted in options and reading.is_gate:
                _mark_unsent(reading, controls, reading.page.elements[index].form)
    if reading.later_dates and place.date > reading.last_date:
        for index in reading.later_dates:
            controls[index].flags.add(Flag.TO_DATE)
    typed = {
        "movie": place.movie,
        "theatre": place.theatre,
        "date": place.date,
        "tickets": view.subgoal.tickets,
    }
    for control in controls.values():
        if Flag.FIELD in control.flags and Label.DATE not in control.labels:
            control.texts.update({way: str(text) for way, text in typed.items() if text})


def _mark_unsent(reading: Reading, controls: dict[int, Control], form: int) -> None:
    for index, control in controls.items():
        if reading.page.elements[index].form == form:
            control.flags.add(Flag.UNSENT)


def _match_showing(view: View, reading: Reading, controls: dict[int, Control]) -> None:
    assert view.subgoal
    wanted = view.subgoal.showing
    if wanted is None:
        return
    for showing, index in listed_showings(reading, view.state.position.place).items():
        agreements = {
            Flag.UNDER_MOVIE: showing.movie == wanted.movie,
            Flag.UNDER_THEATRE: (showing.theatre, showing.city) == (wanted.theatre, wanted.city),
            Flag.UNDER_DATE: showing.date == wanted.date,
            Flag.AT_TIME: showing.time == wanted.time,
            Flag.IN_FORMAT: showing.format == wanted.format,
        }
        if index is None:
            continue
        picker = reading.pickers.get(reading.page.elements[index].form)
        if all(agreements.values()):
            _next_to_book(view, reading, controls, picker, index).flags.update(BOOKS_THE_SHOWING)
        elif picker is None:
            controls[index].flags.update(flag for flag, agrees in agreements.items() if agrees)
    for index in reading.usable(Label.COUNT):
        _match_count(reading.page.elements[index], controls[index], view.subgoal.tickets)


def _match_count(element: Element, control: Control, tickets: int) -> None:
    for text in element.options or (element.label or element.text or element.value,):
        if control.labels.isdisjoint((Label.PLUS, Label.MINUS)) and (
            element.kind == "field" or count_in(text) == tickets
        ):
            control.flags.add(Flag.TO_COUNT)
            if element.kind in ("field", "select"):
                control.texts["tickets"] = text if element.options else str(tickets)


def _next_to_book(
    view: View, reading: Reading, controls: dict[int, Control], picker: Picker | None, index: int
) -> Control:
    """The showtime is picked, then the count where the same form asks for it, and then the form is sent."""
    assert view.subgoal and view.subgoal.showing
    elements, tickets = reading.page.elements, view.subgoal.tickets
    count = count_sent_with(elements, index, tickets)
    if picker and elements[index].options:
        controls[index].texts["date"] = picker.option_for(index, view.subgoal.showing)
    elif tickets and count in controls:
        element, control = elements[count], controls[count]
        if element.kind == "choice":
            return controls[index] if element.current else control
        if count_in(element.value) != tickets:
            _match_count(element, control, tickets)
            if text := control.texts.get("tickets"):
                control.texts.clear()
                control.texts["tickets"] = text
                return control
    return controls[index]


def _mark_tried(view: View, reading: Reading, controls: dict[int, Control]) -> None:
    assert view.subgoal
    turn, place = view.state.turn, view.subgoal.place
    if turn.subgoal != view.subgoal.key:
        return
    for control in controls.values():
        if Label.SEARCH in control.labels:
            searched = {Flag.SEARCHED_MOVIE: place.movie, Flag.SEARCHED_THEATRE: place.theatre}
            control.flags.update(flag for flag, name in searched.items() if f"search {name}" in turn.tried)
        elif any(trace_of(reading, action_for(reading, control, way)) in turn.tried for way in control.texts):
            control.flags.add(Flag.TRIED)


def action_for(reading: Reading, control: Control, way: str) -> Action:
    kind = reading.page.elements[control.index].kind
    if way == "click":
        return Action("click", reading.page.snapshot, control.index)
    return Action(
        "select" if kind == "select" else "type", reading.page.snapshot, control.index, control.texts[way]
    )


def describe(action: Action, element: Element | None) -> str:
    name = (element.text or element.label or element.kind) if element else ""
    return {
        "click": f"Clicked “{name}”",
        "type": f"Typed “{action.text}”",
        "select": f"Chose “{action.text}”",
        "back": "Went back",
        "home": "Opened the home page",
        "open": "Went straight to the page",
    }[action.verb]
