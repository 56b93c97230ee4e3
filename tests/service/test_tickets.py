from service.web.tickets import calendar
from tests.service.scripted import ORDER


def test_a_title_stays_text_in_the_calendar_file():
    title = "Amélie; or, a\\b\r\nEND:VEVENT " + "é" * 80
    text = calendar({**ORDER, "movie": title, "code": "A1"}, "https://tickets.example/o/A1", 0)
    assert all(len(line.encode()) <= 75 for line in text.split("\r\n"))
    lines = text.replace("\r\n ", "").split("\r\n")
    assert lines.count("END:VEVENT") == 1
    assert r"SUMMARY:Amélie\; or\, a\\b\nEND:VEVENT " + "é" * 80 in lines
