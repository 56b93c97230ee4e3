"""Whether a review page shows all of an order. The page's own text decides; labels only add conditions."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from policy.checkout.seats import seats_named
from policy.checkout.tickets import counting_forms
from policy.language.names import fold, format_named
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.pages.scopes import nearest, shared_depth
from policy.pages.ticket_names import names_of_types, type_name, with_its_note
from policy.pages.values import (
    amounts_in,
    date_in,
    numbers_in,
    tickets_in,
    time_in,
    without_clock,
    without_date,
)
from policy.schema.money import Money, without_amounts
from policy.schema.order import Line, Order
from policy.schema.showing import Showing
from worker.page import Element

_SHORT_LINE_WORDS = 3
_ROW_LENGTH = 12  # elements
_AGES = re.compile(r"\((?!\d+\))[^)]*\)")
_PLAIN_COUNT = re.compile(r"(?i)(\d\d?) tickets?")
_BARE_COUNT = re.compile(r"(?i)(?:qty|quantity)?\W{0,3}[x×]?\s?\d\d?(?:\s?[x×@].*| tickets?)?")


def values_missing(reading: Reading, order: Order) -> list[str]:
    """The values of the summary that are not in the page's text."""
    showing, directory = order.showing, reading.directory
    lines = [text for each in reading.page.elements if (text := each.text or each.value)]
    plain = [_without(showing.theatre, _without(showing.movie, line)) for line in lines]
    total, labelled_total = order.total, reading.amount(Label.TOTAL)
    cities = set(reading.values(Label.CITY).values()).intersection(directory.cities)
    # A shop of one cinema may not name it again, and its lesson showed which page is the review.
    is_the_only_one = bool(directory.checkout.steps) and list(directory.theatres) == [showing.theatre]
    types = set(names_of_types(reading).values())
    found = {
        "movie": _names(lines, showing.movie, directory.films),
        "theatre": is_the_only_one or _names_the_theatre(reading, lines, showing),
        "city": not cities or _names(lines, showing.city, ()),
        "date": any(date_in(line, reading.today) == showing.date for line in (*plain, *lines)),
        "time": any(time_in(line) == showing.time for line in plain),
        "format": _shows_format([line for line in plain if type_name(line) not in types], showing.format),
        "tickets": _shows_lines(reading, order)
        if order.lines
        else _shows_count(reading, plain, order.tickets),
        "seats": set(seats_listed(reading) or order.seats) == set(order.seats),
        "total": any(amount == total for line in lines for amount in amounts_in(line))
        and (not labelled_total or labelled_total == total),
    }
    films = {fold(film): film for film in directory.films}
    states_another = {
        "movie": _states_another(reading, Label.MOVIE, showing, lambda line: _film_in(line, films)),
        "date": _states_another(reading, Label.DATE, showing, lambda line: date_in(line, reading.today)),
        "time": _states_another(reading, Label.TIME, showing, time_in),
        "city": _is_elsewhere(showing, directory) and showing.city not in reading.values(Label.CITY).values(),
        "format": _states_another_format(reading, plain, showing),
        "tickets": _counts_otherwise(plain, order.tickets),
        "total": _is_the_price_of_one(plain, order),
    }
    return [name for name, present in found.items() if not present or states_another.get(name)]


def _names_the_theatre(reading: Reading, lines: list[str], showing: Showing) -> bool:
    """In words of its own: a title or a date that was misread as the theatre is on the page too."""
    name = showing.theatre
    if name and not fold(without_clock(without_date(name))):
        return False
    own = [line for line in lines if name not in showing.movie or showing.movie not in line]
    # A chain's name is in the title of every page, so it yields to the line that states the theatre.
    stated = [reading.page.elements[index].text for index in reading.having(Label.THEATRE)]
    if stated and _names([reading.page.title], name, ()):
        return _names(stated, name, reading.directory.theatres)
    return _names([*own, reading.page.title], name, reading.directory.theatres)


def _states_another(reading: Reading, label: Label, showing: Showing, value_in: Callable[[str], str]) -> bool:
    """Whether the showing's value is only one in a list of choices, while another stands on its own.

    That other counts if it comes first or has the label, which opening hours or a hold's end seldom do.
    """
    wanted, title = getattr(showing, label), "" if label is Label.MOVIE else showing.movie
    alike: dict[object, set[str]] = defaultdict(set)
    rivals, was_seen = set(), False
    for each, labels in zip(reading.page.elements, reading.labels, strict=True):
        if value := value_in(_without(title, each.text)):
            alike[kind := (each.tag, each.classes, len(each.path), each.region)].add(value)
            was_seen |= value == wanted
            if label in labels or not (was_seen or each.region in ("header", "nav")):
                rivals.add(kind)
    return was_seen and {wanted} not in alike.values() and any(len(alike[kind]) == 1 for kind in rivals)


def _is_elsewhere(showing: Showing, directory: Directory) -> bool:
    """Whether the theatre is known to be in one city, and the listing was read as naming an unknown one."""
    return bool(directory.city_of(showing.theatre)) and showing.city not in ("", *directory.cities)


def _film_in(line: str, films: Mapping[str, str]) -> str:
    """The longest title in the line. `films` has the titles by their folded forms."""
    words = f" {fold(line)} "
    return films.get(max((name for name in films if f" {name} " in words), key=len, default=""), "")


def _counts_otherwise(lines: list[str], tickets: int) -> bool:
    counts = [int(found[1]) for line in lines if (found := _PLAIN_COUNT.fullmatch(line))]
    return bool(counts) and tickets not in (*counts, sum(counts))


def _is_the_price_of_one(lines: list[str], order: Order) -> bool:
    """Whether the page shows the supposed total times the count, which is then the true one."""
    whole = order.total.amount * order.tickets
    return whole != order.total.amount and any(
        each.amount == whole for line in lines for each in amounts_in(line)
    )


def seats_listed(reading: Reading) -> list[str]:
    elements = reading.page.elements
    names = (name for index in reading.having(Label.SEAT_LIST) for name in seats_named(elements[index].text))
    return list(dict.fromkeys(names))


def fees_in(reading: Reading, lines: Sequence[Line], total: Money) -> Money | None:
    """What the page calls a fee, or else what the total holds beyond the tickets."""
    stated = [
        amounts[-1].amount
        for i in reading.having(Label.FEE)
        if (amounts := amounts_in(reading.page.elements[i].text))
    ]
    beyond = _beyond_the_tickets(reading, lines, total)
    amount = beyond if beyond is not None else max(stated, default=Decimal(0))
    return Money(amount, total.currency) if amount > 0 else None


def _beyond_the_tickets(reading: Reading, lines: Sequence[Line], total: Money) -> Decimal | None:
    """Unknown where a price is, or where the page no longer shows the prices that were read."""
    shown = {amount.amount for each in reading.page.elements for amount in amounts_in(each.text)}
    priced = [(line.type.price.amount, line.count) for line in lines if line.type.price]
    if (
        not lines
        or len(priced) < len(lines)
        or any(shown.isdisjoint((price, price * n)) for price, n in priced)
    ):
        return None
    return total.amount - sum(price * count for price, count in priced)


def _shows_lines(reading: Reading, order: Order) -> bool:
    """Each type with its count, no other type, and no unexplained sum that could be another ticket."""
    elements = reading.page.elements
    editable = counting_forms(reading) - {-1}
    wanted = Counter({line.type.name: line.count for line in order.lines})
    texts = {i: each.text for i, each in enumerate(elements) if each.text and each.form not in editable}
    names = {index: _type_among(wanted, text) for index, text in texts.items()}
    labelled = [i for i in reading.having(Label.TICKET_TYPE) if i in names]
    unlabelled = wanted.keys() - {names[i] for i in labelled}
    named = sorted([*labelled, *(i for i in names if names[i] in unlabelled)])
    shown: Counter[str] = Counter()
    for index in named:
        shown[names[index]] += _count_beside(elements, index, names[index], named)
    beyond = _beyond_the_tickets(reading, order.lines, order.total) or 0
    cheapest = min((line.type.price.amount for line in order.lines if line.type.price), default=0)
    is_explained = beyond <= 0 or beyond < cheapest or bool(reading.having(Label.FEE))
    # A page may list the order twice, in its body and beside it.
    return is_explained and any(
        +shown == Counter({name: n * times for name, n in wanted.items()})
        for times in ((1, 2) if _is_repeated(elements, named) else (1,))
    )


def _type_among(wanted: Collection[str], text: str) -> str:
    name = type_name(text)
    return noted if (noted := with_its_note(name, text)) in wanted else name


def as_billed(reading: Reading, lines: Sequence[Line]) -> tuple[Line, ...]:
    """Brackets that the review page repeats beside a type are part of its name."""
    editable = counting_forms(reading) - {-1}
    listed = (reading.page.elements[index] for index in reading.having(Label.TICKET_TYPE))
    texts = {type_name(each.text): each.text for each in listed if each.form not in editable}
    billed = ((line, with_its_note(line.type.name, texts.get(line.type.name, ""))) for line in lines)
    return tuple(replace(line, billed_as=name * (name != line.type.name)) for line, name in billed)


def _is_repeated(elements: Sequence[Element], named: Sequence[int]) -> bool:
    return len({elements[index].region for index in named}) > 1


def _count_beside(elements: Sequence[Element], index: int, name: str, named: Sequence[int]) -> int:
    """The count in the type's own text, else the nearest bare one in its row, else one ticket."""
    words = without_amounts(_AGES.sub("", elements[index].text.replace(name, " ")))
    if (own := tickets_in(words)) is not None:
        return own
    near = range(max(index - _ROW_LENGTH, 0), min(index + _ROW_LENGTH, len(elements)))
    counts = [
        i
        for i in near
        if _BARE_COUNT.fullmatch(elements[i].text or elements[i].value)
        and nearest(elements, i, named) == index
    ]
    closest = max(
        counts, key=lambda i: (shared_depth(elements[i], elements[index]), -abs(i - index)), default=None
    )
    return 1 if closest is None else numbers_in(elements[closest].text or elements[closest].value)[0]


def _shows_count(reading: Reading, lines: list[str], tickets: int) -> bool:
    stated = any(tickets_in(line) == tickets for line in lines) or len(seats_listed(reading)) == tickets
    return stated and reading.count in (None, tickets) and _count_was_sent(reading, tickets)


def _count_was_sent(reading: Reading, tickets: int) -> bool:
    """A count that was only typed or picked is in neither the total nor the form that buys."""
    controls = [reading.page.elements[index] for index in reading.having(Label.COUNT)]
    if any(each.kind == "choice" for each in controls):
        return reading.first(Label.TICKETS) == str(tickets)
    return all(each.value == each.served for each in controls) or _is_counted_live(reading, controls, tickets)


def _is_counted_live(reading: Reading, controls: Sequence[Element], tickets: int) -> bool:
    """Unless it is a field of that very form, and a script has made the total just so many times a price."""
    elements, total = reading.page.elements, reading.amount(Label.TOTAL)
    buying = {elements[index].form for index in reading.usable(Label.PURCHASE)}
    others = [each for index, each in enumerate(elements) if Label.TOTAL not in reading.labels[index]]
    prices = {amount.amount for each in others for amount in amounts_in(each.text)}
    is_in_the_form = all({each.form} == buying - {-1} for each in controls)
    return is_in_the_form and total is not None and total.amount > 0 and total.amount / tickets in prices


def _without(name: str, line: str) -> str:
    """A title such as "Friday" or "9" is no date, time or count. A line that is only that stays."""
    if not name or line == name:
        return line
    return re.sub(rf"(?<![\w:.$£€/-]){re.escape(name)}(?!\w|[:./-]\d)", " ", line, count=1)


def _names(lines: list[str], name: str, others: Collection[str]) -> bool:
    """Whether a line has the name, and not merely as the start of a sequel's."""
    wanted = f" {fold(name)} "
    having = [folded for line in lines if wanted in (folded := f" {fold(line)} ")]
    longer = [f" {fold(other)} " for other in others if name in other and other != name]
    return not fold(name) or any(not any(other in line for other in longer) for line in having)


def _states_another_format(reading: Reading, lines: list[str], showing: Showing) -> bool:
    """Under that label, or beside the time. "Standard" elsewhere may be a type of ticket."""
    beside = (line for line in lines if time_in(line) == showing.time)
    named = {format_named(text) for text in (*reading.stated(Label.FORMAT).values(), *beside)} - {None}
    return bool(named) and format_named(showing.format) not in (None, *named)


def _shows_format(lines: list[str], wanted: str) -> bool:
    """Sites often leave "standard" unsaid, so there it is enough that no other format is stated."""
    if any(format_named(line) == wanted or f" {fold(wanted)} " in f" {fold(line)} " for line in lines):
        return True
    statements = (line for line in lines if len(line.split()) <= _SHORT_LINE_WORDS or time_in(line))
    return wanted == "standard" and not any(map(format_named, statements))
