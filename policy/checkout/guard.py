"""The purchase guard: fixed rules that decide which forms may leave the browser.

The network's labels can make these rules stricter, never looser.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

from policy.language.names import fold, format_named
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.pages.values import amounts_in, date_in, tickets_in, time_in
from policy.schema.order import Order
from worker.page import Action, Form, Page

_PURCHASE_WORD = re.compile(
    r"(?i)\b(buy|purchase|pay|place|confirm|complete|finish|finali[sz]e|book|reserve|secure|charge|cancel|refund"
    r"|subscribe|sign up|join|donate|order)\b"
)
_ONLY_LOOKS = re.compile(r"(?i)\b(review|check|see|view) (my |your |the )?(order|purchase)\b")
_TOTAL_WORD = re.compile(r"(?i)\b((?:sub)?total|amount|balance|due|to pay|you(?: will|'ll)? pay|sum)\b")
_PAYMENT_FIELD = re.compile(r"(?i)card|cvv|cvc|expir|iban|billing|payment")
_SHORT_LINE_WORDS = 3


@dataclass(frozen=True, slots=True)
class Verdict:
    permit: Form | None = None
    is_purchase: bool = False
    refusal: str = ""


def judge(reading: Reading, action: Action, agreed: Order | None) -> Verdict:
    """Whether the action may send a form. `agreed` is the order that the last message consented to."""
    page = reading.page
    if action.verb != "click" or not 0 <= action.element < len(page.elements):
        return Verdict()
    form = posted_form(page, action.element)
    if form is None:
        sells_by_get = Label.PURCHASE in reading.labels[action.element]
        return Verdict(refusal="the site sells by a link or a GET form" if sells_by_get else "")
    if _is_harmless(reading, action.element):
        return Verdict(form)
    if agreed is None:
        return Verdict(refusal="the customer has not agreed to a summary")
    if missing := values_missing(reading, agreed):
        return Verdict(refusal=f"the page does not show the agreed {', '.join(missing)}")
    return Verdict(form, is_purchase=True)


def posted_form(page: Page, index: int) -> Form | None:
    """The form that clicking this element would POST."""
    control = page.elements[index]
    sends = control.kind == "button" and control.form >= 0 and page.forms[control.form].method != "get"
    return page.forms[control.form] if sends else None


def _is_harmless(reading: Reading, index: int) -> bool:
    elements = reading.page.elements
    control = elements[index]
    words = _ONLY_LOOKS.sub("", f"{control.text} {control.label}")
    if _PURCHASE_WORD.search(words) or Label.PURCHASE in reading.labels[index]:
        return False
    fields = (f"{each.label} {each.id}" for each in elements if each.kind in ("field", "select"))
    if any(map(_PAYMENT_FIELD.search, fields)) or reading.having(Label.TOTAL):
        return False
    lines = [each.text for each in elements]
    return not any(
        _TOTAL_WORD.search(line) and amounts_in(" ".join(lines[at : at + 2])) for at, line in enumerate(lines)
    )


def values_missing(reading: Reading, order: Order) -> list[str]:
    """The values of the summary that are not in the page's text."""
    showing, directory = order.showing, reading.directory
    lines = [text for each in reading.page.elements if (text := each.text or each.value)]
    plain = [_without(showing.theatre, _without(showing.movie, line)) for line in lines]
    total, labelled_total = order.total, reading.amount(Label.TOTAL)
    cities = set(reading.values(Label.CITY).values()).intersection(directory.cities)
    found = {
        "movie": _names(lines, showing.movie, directory.films),
        "theatre": _names([*lines, reading.page.title], showing.theatre, directory.theatres),
        "city": not cities or _names(lines, showing.city, ()),
        "date": any(date_in(line, reading.today) == showing.date for line in (*plain, *lines)),
        "time": any(time_in(line) == showing.time for line in plain),
        "format": _shows_format(plain, showing.format),
        "tickets": any(tickets_in(line) == order.tickets for line in plain)
        and reading.count in (None, order.tickets)
        and _count_was_sent(reading, order.tickets),
        "total": any(amount == total for line in lines for amount in amounts_in(line))
        and (not labelled_total or labelled_total == total),
    }
    return [name for name, present in found.items() if not present]


def _count_was_sent(reading: Reading, tickets: int) -> bool:
    """A count that was only typed or picked is in neither the total nor the form that buys."""
    controls = [reading.page.elements[index] for index in reading.having(Label.COUNT)]
    if any(each.kind == "choice" for each in controls):
        return reading.first(Label.TICKETS) == str(tickets)
    return all(each.value == each.served for each in controls)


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


def _shows_format(lines: list[str], wanted: str) -> bool:
    """Sites often leave "standard" unsaid, so there it is enough that no other format is stated."""
    if any(format_named(line) == wanted or f" {fold(wanted)} " in f" {fold(line)} " for line in lines):
        return True
    statements = (line for line in lines if len(line.split()) <= _SHORT_LINE_WORDS or time_in(line))
    return wanted == "standard" and not any(map(format_named, statements))
