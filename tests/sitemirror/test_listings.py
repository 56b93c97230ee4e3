import datetime as dt
import io
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from sitemirror.listings import MOST_BYTES, ListingsError, read_listings, reader
from sitemirror.listings.columns import OTHER_NAMES
from tests.sitemirror.visitor import csv_of, read

CLEAN = (
    "movie,theatre,city,date,time,format,price,seats,runtime\n"
    "Amélie,Café Roxy,Salem,2027-03-14,19:15,standard,12.50,1200,122\n"
    "1917,Café Roxy,Salem,2027-03-04,09:05,3d,8.00,40,119\n"
)
DEFAULTS = {"movie": "Up", "theatre": "Roxy", "city": "Salem", "date": "2027-03-14", "time": "19:15"}


def with_cells(**cells):
    row = DEFAULTS | cells
    return csv_of(
        ",".join('"{}"'.format(cell.replace('"', '""')) for cell in row.values()), header=",".join(row)
    )


def faults_of(data):
    with pytest.raises(ListingsError) as refusal:
        read(data)
    return [str(fault) for fault in refusal.value.faults]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_clean_file():
    first = read(CLEAN.encode()).showings[0]
    assert (first.film.title, first.film.runtime, first.theatre.name) == ("Amélie", 122, "Café Roxy")
    assert first[2:7] == (dt.date(2027, 3, 14), dt.time(19, 15), "standard", Decimal("12.50"), 1200)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-32"])
def test_encodings(encoding):
    assert read(CLEAN.encode(encoding)).showings == read(CLEAN.encode()).showings


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1251", "Ирония судьбы или С лёгким паром"),
        ("cp1250", "Człowiek z żelaza"),
        ("cp932", "千と千尋の神隠し"),
        ("gbk", "霸王别姬"),
        ("cp1253", "Κυνόδοντας"),
        ("mac_roman", "Amélie"),
    ],
)
def test_another_code_page_is_refused_or_shown_as_it_was_read(encoding, title):
    try:
        listings = read(with_cells(movie=title).decode().encode(encoding))
    except ListingsError as error:
        assert str(error).startswith("The text is not UTF-8")
    else:
        assert "read as Windows-1252" in listings.warnings[0].message
        assert listings.films[0].title in listings.warnings[0].message


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        "sep=,\r\nSpring programme; final\r\n\r\n" + CLEAN.replace("\n", ",\r\n,,,\r\n"),
        CLEAN.replace("movie,theatre", " Film , THEATER").replace("price", "Price ($)"),
        CLEAN + "Total,,,,,,20.50,1240,\n",
        CLEAN + CLEAN,
        CLEAN.replace("runtime\n", "runtime\n-,-,-,-,-,-,$,-,min\n"),
        CLEAN.replace("2027-03-14", "14/03/2027").replace("2027-03-04", "04/03/2027"),
        CLEAN.replace("2027-03-14", "3/14/27").replace("2027-03-04", "3/4/27"),
        CLEAN.replace("1917,Café Roxy,Salem", "1917, CAFE\u0301\xa0ROXY ,Salem."),
    ],
)
def test_files_as_spreadsheets_save_them(text):
    assert read(text.encode()).showings == read(CLEAN.encode()).showings


def test_a_workbook_with_typed_cells_on_several_sheets():
    header = CLEAN.splitlines()[0].split(",")
    place = ["Café Roxy", "Salem"]
    data = workbook(
        Notes=[["Ask about the projector"]],
        Late=[
            ["March"],
            header,
            ["Amélie", *place, dt.date(2027, 3, 14), dt.time(19, 15), None, 12.5, 1200, 122],
        ],
        Early=[header, [1917, *place, 46450, 545 / 1440, "3D", 8, 40.0, dt.time(1, 59)]],
    )
    assert read(data).showings == read(CLEAN.encode()).showings
    assert faults_of(workbook(A=[header], B=[header, ["Up", *place, "soon", "19:00"]]))[0].startswith(
        "sheet “B”, line 2"
    )
    assert "damaged" in faults_of(data[:300])[0]


@pytest.mark.parametrize(
    ("column", "spellings"),
    [
        (
            "date",
            [
                "2027/3/14",
                "14.03.2027",
                "Sun 14 Mar 2027",
                "March 14th, 2027",
                "14-Mar-27",
                "20270314",
                "46460",
            ],
        ),
        ("time", ["7:15 PM", "7.15p.m.", "19:15:00", "19h15", "1915", "7:15\u202fpm", "0.802083333"]),
        ("price", ["12.50", "$12.5", "12,50 $", "USD 12.50", "１２.５０", "1.25E+01", "12.499999999"]),
        ("price", ["£12.50", "GBP 12.50", "12,50 £", "12.5 pounds"]),
        ("seats", ["1200", "1,200", "1.200", "1 200", "1200.0", "1200 seats"]),
        ("runtime", ["122", "122 min", "2h 2m", "2:02", "2 hr 2 min"]),
        ("format", ["", "Standard", "2D", "Regular"]),
        ("score", ["8.2", "8,2", "8.199999999999999"]),
        ("timezone", ["America/New_York", "america/new york"]),
    ],
)
def test_spellings_of_one_value(column, spellings):
    expected = read(with_cells(**{column: DEFAULTS.get(column, spellings[0])})).showings
    for spelling in spellings:
        assert read(with_cells(**{column: spelling})).showings == expected, spelling


def test_noon_and_midnight():
    times = [
        read(with_cells(time=time)).showings[0].time for time in ("12:05 am", "12:05 pm", "00:00", "noon")
    ]
    assert times == [dt.time(0, 5), dt.time(12, 5), dt.time(0), dt.time(12)]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("date", "03/04/2027", "ambiguous"),
        ("date", "2027-02-30", "not a day of the calendar"),
        ("date", "mid March", "not a date"),
        ("date", "Mon 14 Mar 2027", "is a Sunday"),
        ("time", "7:15", "ambiguous"),
        ("time", "31:00", "not a time of day"),
        ("time", "17:00 or later", "not a time"),
        ("price", "1.250", "ambiguous"),
        ("price", "-3", "negative"),
        ("price", "#REF!", "spreadsheet error"),
        ("seats", "2.5", "whole number"),
        ("movie", " ", "is empty"),
        ("movie", "x" * 201, "longer than 200"),
        ("timezone", "Eastern", "IANA"),
    ],
)
def test_a_bad_cell_is_refused_with_its_line_and_cause(column, cell, cause):
    [fault] = faults_of(with_cells(**{column: cell}))
    assert fault.startswith("line 2: ") and column in fault and cause in fault


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN.replace("city", "place"), 1, "these columns: city"),
        (CLEAN.replace("runtime", "price"), 1, "both give the price"),
        (CLEAN.replace("1917", "Monsters, Inc."), 3, "more cells than the header"),
        (CLEAN.replace("1917", '"1917'), 3, "quotation marks"),
        (CLEAN.replace("Amélie", '"Amé\nlie"').replace("8.00", "eight"), 4, "not a number"),
        (CLEAN + CLEAN.splitlines()[2].replace("8.00", "9.00"), 4, "also on line 3"),
        (CLEAN.replace("19:15", "7:15 pm").replace("09:05", "10:00"), 3, "add am or pm"),
        (
            CLEAN.replace("2027-03-14", "14/3/2027").replace("2027-03-04", "3/15/2027"),
            3,
            "both day-first and",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(text, line, cause):
    fault = faults_of(text.encode())[-1]
    assert fault.startswith(f"line {line}: ") and cause in fault


def test_defaults_and_disagreements_are_reported():
    rows = ("Up,Roxy,Salem,2027-03-14,19:15,PG", "Up.,Roxy,Salem,2027-03-15,19:15,R")
    listings = read(csv_of(*rows, header="movie,theatre,city,date,time,rating"))
    assert [(film.title, film.rating) for film in listings.films] == [("Up", "PG")]
    warnings = " ".join(map(str, listings.warnings))
    assert "without a price costs 12.00" in warnings and "line 3: For “Up”, the rating is “R”" in warnings


def test_limits(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(ListingsError, match="larger than 256 MB"):
        read_listings(tmp_path / "huge.csv")
    films = [f"Film {number},Roxy,Salem,2027-03-14,19:15,,,," for number in range(5001)]
    assert faults_of(csv_of(*films)) == ["line 5002: The movie column has more than 5,000 names."]
    assert len(faults_of(csv_of(*[",Roxy,Salem,2027-03-14,19:15,,,,"] * 500))) == 100
    monkeypatch.setattr(reader, "MOST_SHOWINGS", 3)
    assert faults_of(csv_of(*films)) == ["line 5: The file has more than 3 showings."]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dates(dt.date(2000, 1, 1), dt.date(2099, 12, 31)), st.times(), st.integers(0, 99_999), st.data())
def test_written_values_read_back(day, time, cents, data):
    date = day.strftime(data.draw(st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%a %d %b %y", "%B %d, %Y"])))
    clock = time.strftime(data.draw(st.sampled_from(["%H:%M", "%I:%M %p"])))
    [showing] = read(with_cells(date=date, time=clock, price=f"{cents // 100},{cents % 100:02}")).showings
    assert (showing.day, showing.time, showing.price * 100) == (day, dt.time(time.hour, time.minute), cents)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from(list(OTHER_NAMES)), st.text() | st.text("0129:./-, ehapm٣²", max_size=12), st.binary())
def test_any_input_is_read_or_refused(column, cell, noise):
    for data in (with_cells(**{column: cell}), with_cells() + noise, noise):
        with suppress(ListingsError):
            assert read(data).showings
