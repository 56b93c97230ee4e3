"""Labels the pages of a lesson's checkout, by the operator's moves and the order's known values."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from policy.checkout.seats import seats_named
from policy.language.names import fold
from policy.pages.labels import Label
from policy.pages.scopes import shared_depth
from policy.pages.shown import ShownElement, ShownStep, as_shown, mark_of, name_of, parts_of, slots_of
from policy.pages.ticket_names import type_name
from policy.pages.values import amounts_in
from policy.teaching.site.demonstration import Demonstration, LessonError, Move
from policy.teaching.site.patterns import Patterns
from policy.teaching.site.receipt import Receipt
from policy.teaching.site.roles import LESS, counter_of, role_of, same_element, seats_like
from policy.teaching.site.sign_in import SignIn
from worker.page import Element, Page

_LONGEST_CAPTION = 40
_TOTAL = re.compile(r"(?i)(?<!sub)(?<!sub.)total|to pay|due\b|payable")
_RELEASES = re.compile(
    r"(?i)\W*(?:(?:empty|clear)(?: (?:my|the|your))? (?:cart|basket|bag|selection)"
    r"|release(?: \w+)? (?:seats|tickets))\W*"
)


@dataclass
class Step:
    """One page of the checkout: the operator's moves on it, and the labels of its elements."""

    moves: list[Move] = field(default_factory=list)
    labels: dict[int, set[Label]] = field(default_factory=lambda: defaultdict(set))  # on `page`
    used: list[ShownElement] = field(default_factory=list)  # controls, as they were when used

    @property
    def page(self) -> Page:
        """As it was left, all filled in."""
        return self.moves[-1].before


class Examples:
    def __init__(
        self,
        shown: Demonstration,
        receipt: Receipt,
        purchase: Move,
        patterns: Patterns,
        sign_in: SignIn | None,
    ) -> None:
        self._order, self._patterns, self._receipt = shown.order, patterns, receipt
        self._secrets = [
            receipt.code,
            *(move.action.text for move in shown.moves if move.action.verb == "type"),
        ]
        self.options: list[str] = []
        self.steps = self._split(
            [
                move
                for move in shown.moves
                if move.number <= purchase.number and not (sign_in and move.number in sign_in.numbers)
            ]
        )
        for step in self.steps:
            self._label_rows(step)
            self._label_release(step)
        self._label_review(self.steps[-1])

    def shown_steps(self, cancelling: Sequence[Move]) -> tuple[ShownStep, ...]:
        """`cancelling` are the moves from the receipt to a cancellation."""
        steps = [self.shown_step(step.page, step.labels, step.used) for step in self.steps]
        clicks = [move for move in cancelling if move.element and move.element.kind in ("button", "link")]
        first = [_as_used(move, Label.CANCEL) for move in clicks[:1]]
        if not self._receipt.field:
            steps.append(
                self.shown_step(self._receipt.move.after, {self._receipt.element: {Label.CODE}}, first)
            )
        return (
            *steps,
            *(self.shown_step(move.before, {}, [_as_used(move, Label.CANCEL)]) for move in clicks[1:]),
        )

    def sign_in_step(self, sign_in: SignIn) -> ShownStep:
        used = [_as_used(sign_in.user, Label.NAME), _as_used(sign_in.button, Label.PROCEED)]
        return self.shown_step(sign_in.button.before, {}, used)

    def shown_step(
        self, page: Page, labels: dict[int, set[Label]], used: Sequence[ShownElement] = ()
    ) -> ShownStep:
        seen = as_shown(page)
        labelled = [*used, *(replace(seen[i], labels=tuple(sorted(own))) for i, own in labels.items() if own)]
        kinds = {(each.role, parts_of(each.slot)[0]) for each in labelled}
        places = {(each.role, each.slot) for each in labelled if Label.SEAT in each.labels}
        names = {(each.role, each.name) for each in used if each.name}
        alike = [
            replace(each, caption="")
            for index, each in enumerate(seen)
            if (each.role, parts_of(each.slot)[0]) in kinds and not labels.get(index)
            if (each.role, each.slot) not in places and (each.role, each.name) not in names
        ]
        elements = dict.fromkeys(map(self._general, (*labelled, *alike)))
        outline = " ".join(sorted({mark_of(each.slot) for each in seen}))
        return ShownStep(self._patterns.of(page.url), tuple(elements), outline)

    def _general(self, shown: ShownElement) -> ShownElement:
        """Without what belongs to this order or this operator."""
        order, name = self._order, shown.name
        personal = [word for secret in self._secrets for word in _words(secret).split() if len(word) > 2]
        for value in (*map(_words, (order.movie, *order.types)), *personal):
            name = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "*", name) if value else name
        is_captioned = not {Label.TOTAL, Label.CODE, Label.SEAT_LIST}.isdisjoint(shown.labels)
        is_plain = len(shown.caption) <= _LONGEST_CAPTION and not any(
            word in shown.caption for word in personal
        )
        if Label.SEAT in shown.labels:
            return replace(shown, name="", nth=0)
        return replace(
            shown, name=re.sub(r"\*( \*)+", "*", name), caption=shown.caption * (is_captioned and is_plain)
        )

    def _split(self, moves: Sequence[Move]) -> list[Step]:
        """The checkout begins with the first count, seat or detail, and each other click ends a step."""
        roles = [role_of(move, self._order) for move in moves]
        starts = (Label.PLUS, Label.COUNT, Label.SEAT, Label.EMAIL, Label.NAME, Label.PHONE)
        first = next((at for at, role in enumerate(roles) if role in starts), None)
        if first is None:
            raise LessonError("no step sets a number of tickets, picks a seat or types a detail of the order")
        steps = [Step()]
        for move, role in zip(moves[first:], roles[first:], strict=True):
            element = move.element
            if element is None:
                continue
            if move is moves[-1]:
                role = Label.PURCHASE
            elif role is None and element.kind in ("choice", "select"):
                self.options.append(move.action.text or element.label)
            elif role is None and element.kind in ("button", "link") and _changed(move):
                role = Label.PROCEED
            steps[-1].moves.append(move)
            if role:
                steps[-1].used.append(_as_used(move, role))
            if role is Label.PROCEED:
                steps.append(Step())
        return steps

    def _label_rows(self, step: Step) -> None:
        """Each count that was set, and every row like it."""
        page, elements, slots = step.page, step.page.elements, slots_of(step.page)
        for move in step.moves:
            role, index = role_of(move, self._order), same_element(move, page)
            if role is Label.SEAT and index is not None:
                for seat in seats_like(page, index):
                    step.labels[seat].add(Label.SEAT)
            if role not in (Label.PLUS, Label.COUNT) or index is None:
                continue
            names = [i for i, each in enumerate(elements) if self._type_in(each) and each.kind == "text"]
            name = max(
                names,
                key=lambda i: (shared_depth(elements[i], elements[index]), i < index, -abs(i - index)),
                default=None,
            )
            depth = (
                len(elements[index].path) - 1
                if name is None
                else shared_depth(elements[name], elements[index])
            )
            row = [
                i
                for i, each in enumerate(elements)
                if shared_depth(each, elements[index]) >= depth and abs(i - index) < 12
            ]
            row.sort(key=lambda i: (-shared_depth(elements[i], elements[index]), abs(i - index)))
            own = {role: index, Label.TICKET_TYPE: name}
            if role is Label.PLUS:
                counter = counter_of(move)
                counter = counter if len(move.after.elements) == len(elements) else None
                own[
                    Label.COUNT
                    if counter is not None and elements[counter].kind == "field"
                    else Label.TICKETS
                ] = counter
                less = (i for i in row if i != index and elements[i].kind == elements[index].kind)
                own[Label.MINUS] = next(
                    (i for i in less if LESS.search(f"{elements[i].text or elements[i].label}")), None
                )
            own[Label.PRICE] = min(
                (i for i in row if amounts_in(elements[i].text) and name is not None and i >= name),
                default=None,
            )
            seen = as_shown(page)
            for label, at in ((label, at) for label, at in own.items() if at is not None):
                # A text that lies in the row's own box is counted among the rows, not within one.
                is_the_row = elements[at].kind == "text" and len(elements[at].path) == depth
                for i in range(len(elements)):
                    if slots[i] == slots[at] and (is_the_row or seen[i].nth == seen[at].nth):
                        step.labels[i].add(label)

    def _label_release(self, step: Step) -> None:
        for index, element in enumerate(step.page.elements):
            if element.kind in ("button", "link") and _RELEASES.fullmatch(element.text or element.label):
                step.labels[index].add(Label.RELEASE)

    def _label_review(self, step: Step) -> None:
        elements, labels = step.page.elements, step.labels
        if (total := _total(elements)) is not None:
            labels[total] = labels[total] - {Label.PRICE} | {Label.TOTAL}
        if any(Label.SEAT in control.labels for each in self.steps for control in each.used):
            for index in self._seat_list(step):
                labels[index].add(Label.SEAT_LIST)
        if not any(Label.TICKET_TYPE in own for each in self.steps for own in each.labels.values()):
            return
        if not any(Label.TICKET_TYPE in own for own in labels.values()):
            for index in self._lines(step.page):
                labels[index].add(Label.TICKET_TYPE)

    def _seat_list(self, step: Step) -> Iterator[int]:
        """The texts that name as many seats as were booked, each alone or with the others of its slot."""
        by_slot: dict[str, dict[int, int]] = defaultdict(dict)
        for index, (element, slot) in enumerate(zip(step.page.elements, slots_of(step.page), strict=True)):
            if element.kind == "text" and not step.labels.get(index) and (named := seats_named(element.text)):
                by_slot[slot][index] = len(named)
        for counts in by_slot.values():
            is_whole = sum(counts.values()) == self._order.tickets
            yield from (index for index, count in counts.items() if is_whole or count == self._order.tickets)

    def _lines(self, page: Page) -> Iterator[int]:
        """The names of the types, in the first slot that has them all."""
        by_slot: dict[str, list[int]] = defaultdict(list)
        for index, slot in enumerate(slots_of(page)):
            if page.elements[index].kind == "text" and self._type_in(page.elements[index]):
                by_slot[" ".join(parts_of(slot)[0])].append(index)
        whole = (
            own
            for own in by_slot.values()
            if len({self._type_in(page.elements[i]) for i in own}) == len(self._order.types)
        )
        yield from next(whole, ())

    def _type_in(self, element: Element) -> str:
        return next(
            (name for name in self._order.types if fold(type_name(element.text)) == fold(type_name(name))), ""
        )


def _as_used(move: Move, label: Label) -> ShownElement:
    return replace(as_shown(move.before)[move.action.element], labels=(label,))


def _words(text: str) -> str:
    return name_of(Element("", "text", text, ()))


def _changed(move: Move) -> bool:
    return move.after.snapshot != move.before.snapshot


def _total(elements: Sequence[Element]) -> int | None:
    """The largest sum that is called a total, or else the largest; of equals, the last."""

    def rank(index: int) -> tuple[object, ...]:
        near = elements[max(index - 2, 0) : index + 1]
        return (
            any(_TOTAL.search(each.text) for each in near),
            amounts_in(elements[index].text)[-1].amount,
            index,
        )

    sums = [index for index, each in enumerate(elements) if amounts_in(each.text)]
    return max([index for index in sums if elements[index].kind == "text"] or sums, key=rank, default=None)
