"""Reading types of ticket and seats, and choosing among them."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.checkout.seats import are_together, pick_seats, seat_map, seats_named
from policy.checkout.tickets import ages_in
from policy.dialogue.party import lines_for, ordinary_type
from policy.language.meaning import Guest
from policy.pages.ticket_names import type_name
from policy.schema.money import Money
from policy.schema.order import Seat, TicketType
from tests.support.marked import read

quick = settings(max_examples=150, derandomize=True, deadline=None)
TYPES = (
    TicketType("Standard"),
    TicketType("Toddler", ages=(0, 3)),
    TicketType("Junior", ages=(4, 15)),
    TicketType("Concession"),
)


@pytest.mark.parametrize(
    ("text", "name", "ages"),
    [
        ("2 × Child (12 and under) at $8.00", "Child", (0, 12)),
        ("Under 16s - £5", "Under 16s", (0, 15)),
        ("Seniors (60+): 7.50 EUR", "Seniors", (60, 120)),
        ("Teen, ages 13-17", "Teen", (13, 17)),
        ("4 of Matinee pass, £6 each", "Matinee pass", None),
        ("Full price x 3", "Full price", None),
        ("Cubs (not yet past 11) £4.50", "Cubs", (0, 11)),
        ("Small fry (younger than 15)", "Small fry", (0, 14)),
        ("Veterans of life (once you are 67)", "Veterans of life", (67, 120)),
        ("Standard (16 and over)", "Standard", (16, 120)),
        ("3 × Grown-ups at 950 Ft", "Grown-ups", None),
        ("Grown-ups for 800 JPY", "Grown-ups", None),
        ("Under 14 £5.00", "Under 14", (0, 13)),
        ("VIP 2 £30", "VIP 2", None),
        ("Party pack (12 tickets)", "Party pack", None),
    ],
)
def test_a_types_name_and_ages(text, name, ages):
    assert (type_name(text), ages_in(text)) == (name, ages)


@pytest.mark.parametrize(
    ("party", "lines"),
    [
        ([Guest(1, "", 2), Guest(1, "", 9)], {"Standard": 1, "Toddler": 1, "Junior": 1}),
        ([Guest(1, "child", 17)], {"Standard": 3}),
        ([Guest(2, "senior")], {"Standard": 1, "Concession": 2}),
        ([Guest(1, "child")], None),  # a toddler or a junior?
        ([Guest(1, "member")], None),
        ([Guest(4, "senior")], None),
    ],
)
def test_guests_get_the_sites_own_types_or_are_asked(party, lines):
    found = lines_for(party, 3, TYPES)
    assert (found and {line.type.name: line.count for line in found}) == lines


@pytest.mark.parametrize(
    ("kind", "others", "lines"),
    [
        ("child", [("Cubs", 5, (0, 11))], {"Stalls": 1, "Cubs": 1}),
        ("senior", [("Not older kids", 5, (0, 13)), ("Owls", 6, (67, 120))], {"Stalls": 1, "Owls": 1}),
        ("student", [("Cubs", 5, (0, 11)), ("Sofa", 15, None)], {"Stalls": 2}),
        ("student", [("Campus card", 7, None)], None),
    ],
)
def test_age_limits_outrank_odd_names_and_a_cheaper_riddle_is_asked_about(kind, others, lines):
    types = [
        TicketType(name, Money(Decimal(cost)), ages) for name, cost, ages in [("Stalls", 10, None), *others]
    ]
    found = lines_for([Guest(1, kind)], 2, types)
    assert (found and {line.type.name: line.count for line in found}) == lines


def test_seats_are_read_however_they_are_listed():
    assert seats_named("Seats: F-7, F8") == seats_named("Row F, seats 7 and 8") == ["F7", "F8"]


@quick
@given(
    st.lists(st.booleans(), min_size=24, max_size=24),
    st.integers(1, 6),
    st.sampled_from([(), ("back",), ("aisle",), ("B2",)]),
)
def test_picked_seats_are_free_distinct_and_together_where_possible(free, count, wishes):
    seats = [Seat("ABCD"[at // 6], at % 6 + 1, is_free) for at, is_free in enumerate(free)]
    picked = pick_seats(seats, count, wishes)
    assert len(set(picked)) == min(count, sum(free)) and all(seat.free for seat in picked)
    if any(all(free[at : at + count]) for at in range(24) if at % 6 + count <= 6):
        assert are_together([seat.name for seat in picked], seats)


def test_a_wheelchair_place_comes_with_its_companion_and_only_when_asked_for():
    seats = [
        Seat("A", 1, kind="wheelchair"),
        Seat("A", 2, kind="companion"),
        *(Seat("A", n) for n in (3, 4, 5)),
    ]
    assert [seat.name for seat in pick_seats(seats, 2, ["wheelchair"])] == ["A1", "A2"]
    assert not any(seat.kind for seat in pick_seats(seats, 3))


@quick
@given(
    st.integers(0, 10**7), st.sampled_from(["USD", "GBP", "EUR", "CAD", "CHF", "JPY", "INR", "SEK", "BRL"])
)
def test_money_reads_back_as_it_is_written(units, currency):
    money = Money(Decimal(units) / (1 if currency == "JPY" else 100), currency)
    assert Money.find(f"Total: {money}.") == (money,)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("1.234,50 €", ["€1,234.50"]),
        ("TOP 10 at 19.30pm", []),
        ("2 x 7.75 USD", ["$7.75"]),
        ("48,00 zł", ["PLN48.00"]),
        ("Adults (95 kr):", ["95.00"]),
        ("3 kroner, 12 leis", []),
    ],
)
def test_amounts_as_pages_write_them(text, found):
    assert list(map(str, Money.find(text))) == found


def test_a_concession_that_is_called_adult_is_not_the_ordinary_type():
    types = [TicketType(name) for name in ("Young adult", "Seat", "Elderly adult")]
    assert ordinary_type(types).name == "Seat"


@pytest.mark.parametrize("label", ["{row}/{number}", "chair {number}", "chair"])
def test_seats_are_numbered_within_their_rows(label):
    def seat(row, number):
        return f'<input type=checkbox data-role=seat aria-label="{label.format(row=row, number=number)}">'

    rows = "".join(f"<div>{seat(row, 1)}{seat(row, 2)}</div>" for row in "AB")
    assert [each.name for each in seat_map(read(rows)).values()] == ["A1", "A2", "B1", "B2"]
