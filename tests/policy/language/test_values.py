"""The normalisers, on spans that are already labelled."""

from dataclasses import replace
from datetime import datetime

import pytest

from policy.language.interpret import interpret
from policy.language.kinds import format_named
from policy.language.phrase import screen_format
from policy.language.tagged import Span, Tagged


def read(slot, text, context):
    mentions = interpret(Tagged(text, (Span(slot, 0, len(text)),)), context).mentions
    return next(mention for mention in mentions if mention.slot == slot)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Wednesday", "2027-03-03"),
        ("this tues", "2027-03-09"),
        ("next Monday", "2027-03-08"),
        ("next Friday", "2027-03-12"),
        ("next week on Friday", "2027-03-12"),
        ("Saturday this week", "2027-03-06"),
        ("Firday", "2027-03-05"),
        ("2moro", "2027-03-04"),
        ("later today", "2027-03-03"),
        ("in ten days", "2027-03-13"),
        ("a week from Friday", "2027-03-12"),
        ("next weekend", "2027-03-13 2027-03-14"),
        ("the 2nd", "2027-04-02"),
        ("2nd of this month", "2027-03-02"),
        ("March 1", "2027-03-01"),
        ("Dec. 24th", "2027-12-24"),
        ("14 March 2028", "2028-03-14"),
        ("the thirty-first", "2027-03-31"),
        ("3/10/27", "2027-03-10"),
        ("25/3", "2027-03-25"),
        ("2027-03-14", "2027-03-14"),
        ("Friday the 6th", "2027-03-05 2027-03-06"),
        ("February 30", ""),
        ("13/13", ""),
    ],
)
def test_dates(text, days, context):
    assert read("date", text, context).values == tuple(days.split())


def test_dates_cross_the_new_year(context):
    context = replace(context, now=datetime(2028, 12, 31, 9))  # a Sunday
    assert read("date", "Jan 2", context).values == ("2029-01-02",)
    assert read("date", "the 3rd", context).values == ("2029-01-03",)
    assert read("date", "next Monday", context).values == ("2029-01-01",)
    assert read("date", "this weekend", context).values == ("2028-12-31",)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("715", "07:15 19:15"),
        ("1915", "19:15"),
        ("7 15 p.m.", "19:15"),
        ("seven oh five pm", "19:05"),
        ("12 am", "00:00"),
        ("12:30pm", "12:30"),
        ("noon", "12:00"),
        ("midnight", "00:00"),
        ("quarter to midnight", "23:45"),
        ("twenty to eight", "07:40 19:40"),
        ("ten past seven in the evening", "19:10"),
        ("quarter to 12 in the morning", "11:45"),
        ("quarter to 1 in the afternoon", "12:45"),
        ("afternoon 1", "13:00"),
        ('6 o"clock in the evening', "18:00"),
        ("12:15 at night", "00:15"),
        ("25:00", ""),
        ("7:75", ""),
    ],
)
def test_times(text, readings, context):
    assert read("time", text, context).values == tuple(readings.split())


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("after 6", ("18:00", "23:59")),
        ("before noon", ("00:00", "12:00")),
        ("no later than 9:30", ("00:00", "21:30")),
        ("between 11 and 2", ("11:00", "14:00")),
        ("6-8pm", ("18:00", "20:00")),
        ("8 or later", ("20:00", "23:59")),
        ("matinee", ("00:00", "16:59")),
    ],
)
def test_ranges(text, ends, context):
    assert read("time", text, context).between == ends


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("twenty-two", "22"),
        ("a couple", "2"),
        ("me and my parents", "3"),
        ("my wife, my two boys and I", "4"),
        ("me plus 2", "3"),
        ("1,000", "1000"),
        ("-2", ""),
    ],
)
def test_counts(text, count, context):
    assert read("tickets", text, context).values == tuple(count.split())


def test_a_party_of_unknown_size_is_no_count(context):
    assert interpret(Tagged("me and my kids", (Span("tickets", 0, 14),)), context).mentions == ()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("IMAX®", "imax"),
        ("RealD 3D", "3d"),
        ("Digital", "standard"),
        ("Digital 3-D", "3d"),
        ("7:15 pm", None),
    ],
)
def test_formats_on_pages(text, name):
    assert format_named(text) == name


def test_formats_are_written_as_cinemas_write_them():
    assert [screen_format(name) for name in ("70mm", "imax 3d", "dolby")] == ["70mm", "IMAX 3D", "Dolby"]
