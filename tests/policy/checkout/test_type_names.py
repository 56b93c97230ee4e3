"""Types of ticket whose names have brackets, or sound like formats."""

from decimal import Decimal

import pytest

from policy.checkout.review import as_billed, values_missing
from policy.checkout.tickets import ticket_rows
from policy.schema.money import Money
from policy.schema.order import Line, Order, TicketType
from policy.schema.showing import Showing
from tests.support.marked import marked, read


def counting(*names):
    rows = (f"<div>{marked(name, 'ticket_type')}<input data-role=count value=0></div>" for name in names)
    return [row.type for row in ticket_rows(read("".join(rows)))]


def test_brackets_stay_only_where_they_tell_two_types_apart():
    types = counting("Junior (4-9)", "Junior (10-15)", "Senior (67+)")
    assert [(each.name, each.ages) for each in types] == [
        ("Junior (4-9)", (4, 9)),
        ("Junior (10-15)", (10, 15)),
        ("Senior", (67, 120)),
    ]


def test_the_summary_names_a_type_as_the_review_page_does():
    review = read(marked("Senior (67+)", "ticket_type") + marked("Adult (£9.00 each)", "ticket_type"))
    lines = as_billed(review, [Line(TicketType(name), 1) for name in ("Senior", "Adult")])
    assert [line.name for line in lines] == ["Senior (67+)", "Adult"]


def test_the_review_must_show_the_very_one_of_two_such_types():
    order = Order(
        Showing("Up", "", "", "2027-06-09", "19:30"),
        2,
        Money(Decimal(8), "GBP"),
        (Line(TicketType("Junior (4-9)"), 2),),
    )
    for name, is_missing in (("Junior (4-9)", False), ("Junior (10-15)", True)):
        assert ("tickets" in values_missing(read(marked(f"2 × {name}", "ticket_type")), order)) == is_missing


@pytest.mark.parametrize(
    ("stated", "is_missing"),
    [
        (marked("7:30 pm, IMAX"), True),
        (marked("7:30 pm") + marked("3D", "format"), True),
        (marked("7:30 pm") + marked("IMAX"), True),
        (marked("7:30 pm"), False),
    ],
)
def test_a_standard_ticket_does_not_make_the_showing_a_standard_one(stated, is_missing):
    order = Order(Showing("Up", "", "", "2027-06-09", "19:30"), 2, Money(Decimal(8), "GBP"))
    review = read(stated + marked("2 × Standard", "ticket_type"))
    assert ("format" in values_missing(review, order)) == is_missing
