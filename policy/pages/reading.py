"""From a page and its elements' labels to what the page says: showings, facts, choices, a summary."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Literal

from policy.cached import cached_property
from policy.language.meaning import FILM_FACTS
from policy.pages.directory import Directory, Facts
from policy.pages.labels import Label
from policy.pages.names import city_in, fact_in, format_in, name_in
from policy.pages.paging import period_of
from policy.pages.pickers import Picker
from policy.pages.rows import Row, rows_of
from policy.pages.scopes import Anchors, owner_of, shown_by, whole_dates
from policy.pages.template import template_slots, unlabelled_times
from policy.pages.values import amounts_in, code_in, count_in, date_in, numbers_in, tickets_in, time_in
from policy.schema.money import Money
from policy.schema.showing import Showing
from worker.page import Page

Labels = tuple[frozenset[Label], ...]
Labeller = Callable[[Page, Directory], Labels]
Stage = Literal["browse", "count", "checkout", "order"]
PLACE_LABELS = (Label.MOVIE, Label.THEATRE, Label.CITY, Label.DATE)
DAYS_IN_A_DATE_FIELD = 60
FEWEST_PLAIN_TABS = 3
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NAMES_DAYS = re.compile(r"(?i)\b(day|date|week)s?\b")
_PROMPT = re.compile(r"(?i)\W*(all|any|choose|select|pick|please|which)\b|--")
_MARKED_CURRENT = re.compile(r"(?i)(?<![a-z])(active|current|selected)(?![a-z])")


@dataclass(frozen=True)
class Reading:
    page: Page
    labels: Labels
    directory: Directory
    today: date
    _values: dict[Label, dict[int, str]] = field(default_factory=dict, repr=False)

    @cached_property
    def _by_label(self) -> dict[Label, list[int]]:
        found: dict[Label, list[int]] = {}
        for index, labels in enumerate(self.labels):
            for label in labels:
                found.setdefault(label, []).append(index)
        return found

    def having(self, label: Label) -> list[int]:
        return self._by_label.get(label, [])

    def usable(self, label: Label) -> list[int]:
        """The controls with this label that can be used now."""
        elements = self.page.elements
        return [i for i in self.having(label) if elements[i].kind != "text" and not elements[i].disabled]

    @cached_property
    def later_dates(self) -> list[int]:
        """The "next" controls that end a strip of dates; the others turn the page of a list."""
        return [
            index
            for index in self.usable(Label.NEXT)
            if _NAMES_DAYS.search(self.page.elements[index].text)
            or period_of(self.page.elements[index].href)
            or [labels for labels in self.labels[:index] if labels - {Label.APPLY}][-1:] == [{Label.DATE}]
        ]

    @cached_property
    def last_date(self) -> str:
        """Beside numbered days, a bare weekday only heads a calendar's column."""
        days = self.values(Label.DATE)
        numbered = [day for index, day in days.items() if not self.page.elements[index].text.isalpha()]
        return max([*self.offered(Label.DATE), *(numbered or days.values())], default="")

    @cached_property
    def is_searching(self) -> bool:
        elements = self.page.elements
        return any(elements[i].value != elements[i].served for i in self.having(Label.SEARCH))

    @cached_property
    def stage(self) -> Stage:
        if self.having(Label.CODE):
            return "order"
        if self.usable(Label.PURCHASE):
            return "checkout"
        counting = any(self.having(label) for label in (Label.COUNT, Label.PLUS, Label.PROCEED, Label.SEAT))
        return "count" if counting and not self.pickers else "browse"

    @cached_property
    def pickers(self) -> dict[int, Picker]:
        """By the number of their form."""
        elements = self.page.elements
        forms = {
            elements[i].form for i in self.having(Label.BOOK) if elements[i].kind in ("select", "choice")
        }
        buttons = (index for index in self.usable(Label.APPLY) if elements[index].form in forms)
        return {elements[i].form: Picker(elements, i, self.directory, self.today) for i in buttons}

    def parse(self, label: Label, text: str, labels: frozenset[Label]) -> str:
        match label:
            case Label.MOVIE:
                return name_in(text, label, labels, self.directory.films, self.directory.theatres)
            case Label.THEATRE:
                return name_in(text, label, labels, self.directory.theatres, self.directory.films)
            case Label.CITY:
                return city_in(self._without_names(text, labels), labels, self.directory.cities)
            case Label.DATE:
                return date_in(self._without_names(text, labels), self.today)
            case Label.TIME:
                return time_in(self._without_names(text, labels))
            case Label.FORMAT:
                return format_in(self._without_names(text, labels), labels)
            case Label.PRICE | Label.TOTAL:
                amounts = amounts_in(text) or ("",)
                return str(amounts[0] if label is Label.PRICE and Label.TOTAL in labels else amounts[-1])
            case Label.TICKETS | Label.COUNT:
                return str(tickets_in(self._without_names(text, labels)) or "")
            case Label.SEATS | Label.LIMIT:
                numbers = numbers_in(self._without_titles(text))
                return str(numbers[-1]) if numbers else ""
            case Label.ERROR:
                return text
            case Label.CODE:
                return code_in(text)
            case _:
                return fact_in(text, label, labels)

    def _without_names(self, text: str, labels: frozenset[Label]) -> str:
        """ "Friday at Camera 7" names no day and no count."""
        for label in (Label.MOVIE, Label.THEATRE):
            if label in labels:
                text = text.replace(self.parse(label, text, labels) or " · ", " · ", 1)
        return text

    def _without_titles(self, text: str) -> str:
        """The number in "Toy Story 3" counts nothing."""
        for title in self.directory.films:
            text = text.replace(title, " · ") if title in text and not title.isdecimal() else text
        return text

    def values(self, label: Label) -> dict[int, str]:
        """What each element with this label shows; for a select, the option that it was served with."""
        if label not in self._values:
            shown = (i for i in self.having(label) if label is not Label.CITY or not self._is_everywhere(i))
            texts = ((i, self._shown(label, i)) for i in shown)
            parsed = ((i, self.parse(label, text, self.labels[i])) for i, text in texts if text)
            self._values[label] = {i: value for i, value in parsed if value}
        return self._values[label]

    def _is_everywhere(self, index: int) -> bool:
        """Whether a select of cities is on a first option that is no city, whatever it is called."""
        element, cities = self.page.elements[index], self.directory.cities
        is_first = element.options[:1] == (element.served,)
        return is_first and bool(cities) and not any(city in element.served for city in cities)

    def _shown(self, label: Label, index: int) -> str:
        element = self.page.elements[index]
        if label is Label.DATE and element.tag == "time" and _ISO_DAY.fullmatch(element.moment):
            return element.moment  # a calendar's "28" names no month
        if label is Label.DATE and index in self._whole_dates:
            return self._whole_dates[index]
        return shown_by(element)

    @cached_property
    def _whole_dates(self) -> dict[int, str]:
        return whole_dates(self.page.elements)

    def first(self, label: Label) -> str:
        return next(iter(self.values(label).values()), "")

    def amount(self, label: Label) -> Money | None:
        return Money.parse(self.first(label))

    def stated(self, label: Label) -> dict[int, str]:
        """The values that the page asserts, without the tabs that would only switch to another."""
        values = self.values(label)
        if label is Label.DATE:
            strips = self._strips_of_days
            plain = {i: value for i, value in values.items() if i not in strips}
            return plain if len(set(plain.values())) > 1 else self.chosen(label) or plain
        if label in (Label.CITY, Label.FORMAT):
            return {i: value for i, value in values.items() if not self._is_tab(i) or self.is_current(i)}
        return {i: value for i, value in values.items() if self._is_no_prompt(i)}

    def chosen(self, label: Label) -> dict[int, str]:
        """The tab that is marked as the current one."""
        return {i: value for i, value in self.values(label).items() if self.is_current(i)}

    def _is_no_prompt(self, index: int) -> bool:
        element = self.page.elements[index]
        return element.kind != "select" or not (_PROMPT.match(element.served) or self.is_gate)

    @cached_property
    def is_gate(self) -> bool:
        """Whether the page has only selects to choose with, so that their first options are no choice yet."""
        elements = self.page.elements
        named = [i for label in (Label.MOVIE, Label.THEATRE, Label.TIME) for i in self.having(label)]
        is_bare = all(elements[i].kind == "select" for i in named) and not self.having(Label.TIME)
        return bool(named) and is_bare and "?" not in self.page.url

    def _is_tab(self, index: int) -> bool:
        element = self.page.elements[index]
        own = self.labels[index]
        return element.kind in ("link", "button", "choice") and len(own) == 1 and not 0 < element.heading < 7

    @cached_property
    def _strips_of_days(self) -> set[int]:
        """Days side by side with no showtime among them are tabs, not headings."""
        elements, slots, times = self.page.elements, template_slots(self.page), self.showtimes
        by_slot: dict[str, list[int]] = {}
        for index in self.values(Label.DATE):
            by_slot.setdefault(slots[index], []).append(index)
        anchors, heads = Anchors(elements, times), {elements[index].column for index in times}
        found: set[int] = set()
        for days in by_slot.values():
            if bisect_left(times, days[0]) == bisect_right(times, days[-1]) and heads.isdisjoint(days):
                is_one_strip = anchors.reach(days[0]) == anchors.reach(days[-1])
                is_long = len({self.values(Label.DATE)[day] for day in days}) >= FEWEST_PLAIN_TABS
                found.update(day for day in days if is_one_strip and (is_long or self._is_tab(day)))
        return found

    def is_current(self, index: int) -> bool:
        element = self.page.elements[index]
        if element.kind == "select":
            return False
        around = [self.page.boxes[box] for box in element.path[-1:] if self.page.boxes]
        classes = " ".join([element.classes, *around])
        marked = element.current or element.href == self.page.url or _MARKED_CURRENT.search(classes)
        return bool(marked) or (element.disabled and element.kind == "button")

    @cached_property
    def choices(self) -> dict[Label, dict[int, dict[str, str]]]:
        """For each kind of place, the controls that lead to one: value to option text ("" for a click)."""
        elements, useless = self.page.elements, self.directory.blind_alleys
        return {
            label: {i: values for i, values in self._choices(label) if elements[i].href not in useless}
            for label in PLACE_LABELS
        }

    def _choices(self, label: Label) -> Iterator[tuple[int, dict[str, str]]]:
        for index in self.usable(label):
            element, labels = self.page.elements[index], self.labels[index]
            if element.kind == "select":
                options = {self.parse(label, option, labels): option for option in element.options}
                prompt = element.options[0] if element.options and _PROMPT.match(element.options[0]) else ""
                yield (
                    index,
                    {value: option for value, option in options.items() if value and option != prompt},
                )
            elif element.input_type == "date":
                days = (str(self.today + timedelta(ahead)) for ahead in range(DAYS_IN_A_DATE_FIELD))
                yield index, {day: day for day in days if day <= (element.maximum or day)}
            elif value := self.values(label).get(index):
                opens_a_theatre = label is Label.CITY and Label.THEATRE in labels
                books = Label.BOOK in labels and any(book == index for _, book in self.rows)
                if not (opens_a_theatre or books or index in self.showtimes):
                    yield index, {value: ""}
        if label in (Label.MOVIE, Label.THEATRE):
            for index, (named, value) in self._openers.items():
                if named is label:
                    yield index, {value: ""}

    @cached_property
    def _openers(self) -> dict[int, tuple[Label, str]]:
        """What each "Details" link opens: the film or theatre named beside it."""
        names = {i: (label, value) for label in PLACE_LABELS[:2] for i, value in self.values(label).items()}
        named = sorted(names)
        beside = {index: owner_of(self.page.elements, index, named) for index in self.usable(Label.OPEN)}
        return {index: names[name] for index, name in beside.items() if name is not None}

    def offered(self, label: Label) -> list[str]:
        return list(dict.fromkeys(value for values in self.choices[label].values() for value in values))

    @cached_property
    def showtimes(self) -> list[int]:
        """The elements that list one or more."""
        selects = [index for index in self.having(Label.TIME) if self.page.elements[index].options]
        return sorted({*selects, *self.values(Label.TIME)}) if self.stage == "browse" else []

    def showings(self, movie: str, theatre: str, day: str) -> dict[Showing, int | None]:
        """Each showing listed, with the control that books it. The arguments fill what no element says."""
        found: dict[Showing, int | None] = {}
        for row, book in self.rows:
            at = row.theatre or theatre
            city = row.city or self.directory.city_of(at)
            showing = replace(row, movie=row.movie or movie, theatre=at, city=city, date=row.date or day)
            if showing.movie:
                found.setdefault(showing, book)
        return found

    @cached_property
    def rows(self) -> list[Row]:
        """Each showtime with what the page itself says of it, and the control that books it, if any."""
        return rows_of(self)

    @cached_property
    def unread_times(self) -> int:
        """How many things that look like showtimes gave no showing with a film."""
        if self.stage != "browse":
            return 0
        untitled = sum(not row.movie for row, _ in self.rows)
        return untitled + len(unlabelled_times(self.page, self.labels, self.directory.examples))

    @cached_property
    def cities(self) -> dict[int, str]:
        """By the element that names the theatre."""
        cities = self.stated(Label.CITY)
        pairs = Anchors(self.page.elements, list(self.stated(Label.THEATRE))).attach(list(cities))
        return {theatre: cities[city] for theatre, city in pairs.items()}

    def facts(self, subject: Label) -> dict[str, Facts]:
        """The films, or the theatres, named on the page, with what it says of each."""
        names = self.stated(subject)
        named = list(names)
        found: dict[str, Facts] = {name: {} for name in names.values()}
        for index, options in self.choices[subject].items():
            if self.page.elements[index].kind == "select":
                found |= {name: {} for name in options if name not in found}
        for fact in map(Label, FILM_FACTS if subject is Label.MOVIE else ("address",)):
            for index, value in self.values(fact).items():
                if (owner := owner_of(self.page.elements, index, named)) is not None:
                    known = found[names[owner]].get(fact.value)
                    several = known and fact in (Label.GENRE, Label.CAST) and value not in known
                    found[names[owner]][fact.value] = f"{known}, {value}" if several else known or value
        if subject is Label.THEATRE:
            for index, city in self.cities.items():
                found[names[index]].setdefault("city", city)
        return found

    @cached_property
    def count(self) -> int | None:
        """The number of tickets that the page is set to."""
        for index in self.having(Label.COUNT):
            element = self.page.elements[index]
            if element.kind in ("select", "field"):
                return count_in(element.value)
            if element.current:
                return count_in(element.label or element.text or element.value)
        return None if self.having(Label.COUNT) else int(self.first(Label.TICKETS) or 0) or None

    @cached_property
    def most_tickets(self) -> int | None:
        """The largest count that the page's own controls allow."""
        for index in self.having(Label.COUNT):
            element = self.page.elements[index]
            if counts := list(filter(None, map(count_in, (*element.options, element.maximum)))):
                return max(counts)
        offered = (self.page.elements[index] for index in self.usable(Label.COUNT))
        texts = [
            each.label or each.text or each.value for each in offered if each.kind not in ("field", "select")
        ]
        if len(texts) > 1:
            return max(filter(None, map(count_in, texts)), default=None)
        stuck = (self.having(Label.PLUS) or self.having(Label.MINUS)) and not self.usable(Label.PLUS)
        return self.count if stuck else None
