"""What a page of a checkout still needs before it can be sent: counts, seats, details and terms."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from policy.cached import cached_property
from policy.checkout.details import FAMILY_NAME, GIVEN_NAME
from policy.checkout.review import seats_listed
from policy.checkout.seats import is_picked, pick_seats, seat_map
from policy.checkout.tickets import TicketRow, ticket_rows
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.schema.order import Line, Seat
from policy.schema.slots import DETAILS, SLOT

_OPTIONAL = re.compile(r"(?i)optional")
_FAMILY_NAME = re.compile(r"(?i)last|family|surname")


@dataclass(frozen=True)
class CheckoutForm:
    reading: Reading
    tickets: int
    lines: tuple[Line, ...]
    seat_wishes: tuple[str, ...]
    details: Collection[str]  # the personal slots that the customer has given
    is_counted: bool  # the cart is filled, so the counts that the page still shows would add to it

    @cached_property
    def rows(self) -> list[TicketRow]:
        return [] if self.is_counted else ticket_rows(self.reading)

    @cached_property
    def row_to_set(self) -> tuple[TicketRow, int] | None:
        """The next type whose count is wrong, and the right count. Taking away comes first."""
        wanted = {line.type.name: line.count for line in self.lines}
        wrong = [(row, count) for row in self.rows if row.count != (count := wanted.get(row.type.name, 0))]
        return min(wrong, key=lambda pair: pair[0].count < pair[1], default=None)

    @cached_property
    def count_gap(self) -> int:
        """How far the count that is to be set next falls short."""
        if self.rows:
            return self.row_to_set[1] - self.row_to_set[0].count if self.row_to_set else 0
        counts_here = any(map(self.reading.having, (Label.COUNT, Label.PLUS))) and not self.is_counted
        return self.tickets - (self.reading.count or 0) if counts_here else 0

    @cached_property
    def seats(self) -> dict[int, Seat]:
        return seat_map(self.reading)

    @cached_property
    def picked(self) -> list[Seat]:
        return [seat for index, seat in self.seats.items() if is_picked(self.reading.page.elements[index])]

    @cached_property
    def chosen_seats(self) -> list[Seat]:
        """The site's own suggestion stands unless they asked for something."""
        if len(self.picked) == self.tickets and not self.seat_wishes:
            return self.picked
        return pick_seats(list(self.seats.values()), self.tickets, self.seat_wishes)

    @cached_property
    def detail_fields(self) -> dict[int, str]:
        """The fields that the site insists on, with their slots."""
        elements = self.reading.page.elements
        fields = {
            i: slot
            for slot in DETAILS
            for i in self.reading.usable(Label(slot))
            if elements[i].kind == "field"
        }
        marks_required = any(elements[index].required for index in fields)
        return {
            index: slot
            for index, slot in sorted(fields.items())
            if elements[index].required
            or slot in self.reading.directory.checkout.details
            or not (marks_required or _OPTIONAL.search(elements[index].label))
        }

    @cached_property
    def _placeholders(self) -> dict[int, str]:
        """Each pair of fields for the name takes a part each."""
        elements = self.reading.page.elements
        found = {index: SLOT[slot].placeholder for index, slot in self.detail_fields.items()}
        names = [index for index, slot in self.detail_fields.items() if slot == "name"]
        last = [
            index for index in names if _FAMILY_NAME.search(f"{elements[index].label} {elements[index].id}")
        ]
        if len(names) == 2 * len(last):
            found |= {index: FAMILY_NAME if index in last else GIVEN_NAME for index in names}
        return found

    @cached_property
    def _options(self) -> dict[int, str]:
        """What the operator chose for everyone, where the page does not have it yet."""
        options, found = self.reading.directory.checkout.options, {}
        for index, element in enumerate(self.reading.page.elements) if options else ():
            if element.kind == "choice" and element.label in options and not element.current:
                found[index] = ""
            elif element.value not in options and not self.reading.labels[index]:
                found.update((index, option) for option in element.options if option in options)
        return found

    @cached_property
    def missing_detail(self) -> str:
        """One is asked for only once the tickets and seats are known to be there."""
        missing = (slot for slot in self.detail_fields.values() if slot not in self.details)
        return "" if self.count_gap or self.entries else next(missing, "")

    @cached_property
    def entries(self) -> dict[int, str]:
        """Beside the counts: the controls to use next, each with what to type in it, if anything."""
        reading = self.reading
        if wrong := [
            i for i, seat in self.seats.items() if (seat in self.picked) != (seat in self.chosen_seats)
        ]:
            # Unwanted seats go first, as a page may allow no more than the count.
            return dict.fromkeys([index for index in wrong if self.seats[index] in self.picked] or wrong, "")
        if self._updates:  # the page is drawn afresh, so anything typed before would be lost
            return dict.fromkeys(self._updates, "")
        typed = {
            index: text
            for index, text in self._placeholders.items()
            if self.detail_fields[index] in self.details
            and reading.page.elements[index].value not in (text, SLOT[self.detail_fields[index]].placeholder)
        }
        return (
            self._options | typed | dict.fromkeys(filter(self._is_unticked, reading.usable(Label.TERMS)), "")
        )

    @cached_property
    def _updates(self) -> list[int]:
        """On a review page with its own counts or seats: the button that brings a change into the total."""
        reading, elements = self.reading, self.reading.page.elements
        counts = [elements[index] for index in reading.having(Label.COUNT)]
        is_unsent = any(each.value != each.served for each in counts) or (
            bool(self.seats) and {seat.name for seat in self.picked} != set(seats_listed(reading))
        )
        forms = {each.form for each in counts} | {elements[index].form for index in self.seats}
        buttons = [index for index in reading.usable(Label.APPLY) if elements[index].form in forms]
        return buttons if reading.stage == "checkout" and is_unsent else []

    def _is_unticked(self, index: int) -> bool:
        element = self.reading.page.elements[index]
        return element.kind == "choice" and not element.current

    @cached_property
    def is_complete(self) -> bool:
        return not (self.entries or self.missing_detail or self.row_to_set)
