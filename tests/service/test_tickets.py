from datetime import UTC, datetime, timedelta

from icalendar import Calendar

from service.web.tickets import calendar
from tests.service.scripted import ORDER


def event_of(order=(), **act):
    file = calendar({"order": {**ORDER, "code": "A1", **dict(order)}, **act}, 0)
    assert all(len(line) <= 75 for line in file.split(b"\r\n"))
    (event,) = Calendar.from_ical(file).events
    return event


def test_a_title_stays_text_in_the_calendar_file():
    title = "Amélie; or, a\\b\nEND:VEVENT " + "é" * 80
    assert event_of({"movie": title}).summary == title


def test_the_calendar_has_the_theatres_moment_the_films_length_and_the_currency():
    event = event_of({"currency": "GBP"}, timezone="America/Los_Angeles", minutes=170)
    assert event.start == datetime(2027, 3, 15, 2, 15, tzinfo=UTC)  # the clocks went forward that morning
    assert event.duration == timedelta(minutes=170)
    assert "£25.00" in event.description and "$" not in event.description


def test_without_them_it_has_the_theatres_own_clock_two_hours_and_dollars():
    event = event_of()
    assert (event.start, event.duration) == (datetime(2027, 3, 14, 19, 15), timedelta(hours=2))
    assert "$25.00" in event.description
