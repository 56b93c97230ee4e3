from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.pages import values as values
from tests.support.marked import TODAY

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
SPELLINGS = ("%Y-%m-%d", "%A %d %B %Y", "%a, %b %d", "%B %d, %Y", "%a %d/%m/%Y", "%a %m/%d", "%a %d.%m.%Y")


@seeded
@given(st.dates(date(2024, 1, 1), date(2040, 1, 1)), st.integers(0, 13), st.sampled_from(SPELLINGS))
def test_a_coming_day_is_read_back_in_any_spelling(today, ahead, spelling):
    day = today + timedelta(ahead)
    assert values.date_in(f"Showtimes for {day.strftime(spelling)}:", today) == day.isoformat()


@seeded
@given(st.times(), st.sampled_from(("%H:%M", "%I:%M %p", "%I.%M%p", "%Hh%M")))
def test_a_time_is_read_back_in_any_spelling(time, spelling):
    assert values.time_in(f"Starts {time.strftime(spelling)} (3D)") == f"{time:%H:%M}"


@seeded
@given(st.integers(1, 500_000), st.sampled_from(("${:,.2f}", "£{:.2f}", "{:.2f} €", "{:.2f} USD", "{:.2f}")))
def test_an_amount_is_read_back_in_any_spelling(cents, spelling):
    amount = Decimal(cents) / 100
    assert [each.amount for each in values.amounts_in(f"Total: {spelling.format(amount)}.")] == [amount]


@seeded
@given(
    st.from_regex(r"[A-Z]{1,3}[-/]?[0-9]{3,6}|[0-9]{5,8}|[a-f][0-9a-f]{5}[0-9]", fullmatch=True),
    st.sampled_from(("{}", "#{}", "Order {} for 2027-06-09 at 7:30pm", "Quote {} at door 2.", "(ref {}).")),
)
def test_a_code_is_found_among_other_numbers(code, sentence):
    assert values.code_in(sentence.format(code)) == code


@seeded
@given(st.text("0123456789 :./-,$£apmMayFri#²٣", max_size=30))
def test_no_text_makes_a_parser_fail(text):
    if day := values.date_in(text, TODAY):
        assert date.fromisoformat(day)
    assert values.time_in(text) < "24:00"
    assert all(amount.amount >= 0 for amount in values.amounts_in(text))
    assert (values.tickets_in(text) or 0) >= 0
    assert values.code_in(text) in text


@pytest.mark.parametrize(
    "text", ["Thanks", "THANKS", "See you on 2027-06-09", "Total $28.50", "Row 4, 7:30pm"]
)
def test_no_code_is_invented(text):
    assert values.code_in(text) == ""


def test_only_a_booking_caption_vouches_for_a_code():
    assert values.captioned_code_in("Your booking reference is K7-2231.") == "K7-2231"
    assert values.captioned_code_in("Use code FILM25 for cheap snacks") == ""


@pytest.mark.parametrize(
    ("text", "count"),
    [("3 × Adult", 3), ("Qty: 4", 4), ("2 tickets at $9.50 for 7:30 pm", 2), ("Screen 2, row 5", None)],
)
def test_the_count_is_told_from_other_numbers(text, count):
    assert values.tickets_in(text) == count


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("1:00, 4:15 & 9:30", ("13:00", "16:15", "21:30")),
        ("9:30-11.45pm", ("21:30",)),
        ("11:30 - 1:15pm", ("11:30",)),
        ("Doors 7pm, film 7.30pm", ("19:30",)),
        ("20:15 (ends 22:05)", ("20:15",)),
        ("6:30 pm / 101 minutes, £9.50", ("18:30",)),
        ("09.06.2027", ()),
        ("14.50 CHF", ()),
        ("19.30, tickets 12.00 EUR", ("19:30",)),
    ],
)
def test_only_starts_are_showtimes(text, starts):
    assert values.times_in(text) == starts


@pytest.mark.parametrize("text", ["miércoles, 9 de junio de 2027", "Mittwoch 9. Juni", "mercredi 9 juin"])
def test_days_are_read_in_other_languages(text):
    assert values.date_in(text, TODAY) == "2027-06-09"


def test_an_end_is_no_start_though_other_numbers_come_first():
    assert values.is_no_start("Runs 2h 5m · Ends 22:40", "")
    assert not values.is_no_start("Screen 2 · 20:15", "")
