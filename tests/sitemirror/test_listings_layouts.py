"""Programmes as cinemas lay them out. Today is Monday 1 March 2027, so the 5th is a Friday."""

import csv
import datetime as dt
import io
import json
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from sitemirror.listings import Given, ListingsError, read_stream, reader, tables, template
from usher.cli import main

TODAY = dt.date(2027, 3, 1)
AT_THE_PLAZA = Given("Plaza", "Truro", TODAY, "Europe/London")
SAVED = Path(__file__).parent / "workbooks"


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def rows_of(table):
    """Rows are parted by ¶ and cells by a bar."""
    return [[cell.strip(" ") for cell in row.split("|")] for row in table.split("¶")]


def as_workbook(sheets, merged=()):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows_of(rows) if isinstance(rows, str) else rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def read(source, given=AT_THE_PLAZA):
    return read_stream(io.BytesIO(as_csv(rows_of(source)) if isinstance(source, str) else source), given)


def starts(source, *fields):
    return "; ".join(
        " ".join(
            [
                one.film.title,
                f"{one.day.day}/{one.day.month} {one.time:%H:%M}",
                *(str(getattr(one, f)) for f in fields),
            ]
        ).strip()
        for one in read(source).showings
    )


def warnings(source):
    return " ".join(map(str, read(source).warnings))


def fault(source, given=AT_THE_PLAZA):
    with pytest.raises(ListingsError) as refusal:
        read(source, given)
    return str(refusal.value)


@pytest.mark.parametrize(
    ("cell", "times"),
    [
        ("13:00 / 16:10 & 20:45", "13:00 16:10 20:45"),
        ("13:00 16:10\n20:45", "13:00 16:10 20:45"),
        ("13:00 - 16:10 - 20:45", "13:00 16:10 20:45"),
        ("1pm; 4.10 p.m. and 8.45PM", "13:00 16:10 20:45"),
        ("1, 4.10, 8.45pm", "13:00 16:10 20:45"),
        ("1300,1610", "13:00 16:10"),
        ("10.30, 1.15, 7.00, 10.00", "10:30 13:15 19:00 22:00"),
        ("11am, 12 noon, 6pm", "11:00 12:00 18:00"),
        ("18:00_x000D_\n20:00", "18:00 20:00"),
        ("19:30–21:45", "19:30"),
        ("Fri-Sun: 14:00, 17:00\nMon-Thu: 19:00", "14:00 17:00"),
        ("14:00 (Sat only), 17:00 (not Mon), 20:00 (cancelled)", "17:00"),
        ("Fri 19:30, Sat 14:00, 17:00, Sun 15:00", "19:30"),
        ("Thu 13:00 Fri 14:00 17:00", "14:00 17:00"),
        ("14:00 Sat, Sun, 17:00, Thu 18:00, 20:00", "17:00 20:00"),
        ("19.3", "19:30"),
        ("14.15, 19.5", "14:15 19:50"),
    ],
)
def test_times_in_a_cell(cell, times):
    found = read(as_csv([["Film", "Date", "Times"], ["Up", "2027-03-05", cell]])).showings
    assert " ".join(f"{one.time:%H:%M}" for one in found) == times
    assert {one.day.day for one in found} == {5}


@pytest.mark.parametrize("cell", ["21:00, 00:30", "9pm, 12.30am", "21:00, 24:30", "21:00, 00:30 (+1)"])
def test_a_late_show_goes_on_the_next_date(cell):
    assert starts(f"Film|Date|Time¶Up|2027-03-05|{cell}") == "Up 5/3 21:00; Up 6/3 00:30"


def test_notes_beside_times():
    table = "Film|Date|Times|Price¶Up|5 Mar|12:00*, 15:00 3D, 18:00 (Screen 2), 21:00 (£5) (Q&A)|£8"
    table += "¶* Subtitled screening"
    assert starts(table, "format", "price", "access", "screen").split("; ") == [
        "Up 5/3 12:00 standard 8.00 ('captions',)",
        "Up 5/3 15:00 3d 8.00 ()",
        "Up 5/3 18:00 standard 8.00 () 2",
        "Up 5/3 21:00 standard 5.00 ()",
    ]
    assert "The note “q&a” beside a time is not used" in warnings(table)


@pytest.mark.parametrize(
    ("cell", "days"),
    [
        ("5 March", "2027-03-05"),
        ("Friday, March 5th", "2027-03-05"),
        ("Fri 5th", "2027-03-05"),
        ("2 Jan", "2027-01-02"),
        ("2 Dec", "2027-12-02"),
        ("Sun 2 Jan", "2028-01-02"),
        ("Fri 05/03/2027", "2027-03-05"),
        ("Mon 05/03/2027", "2027-05-03"),
        ("05/03/27 (Fri)", "2027-03-05"),
        ("Fri 3/5", "2027-03-05"),
        ("13/3", "2027-03-13"),
        ("5-7 March", "2027-03-05 2027-03-06 2027-03-07"),
        ("March 5–6, 2027", "2027-03-05 2027-03-06"),
        ("Fri 5 - Sat 6 Mar", "2027-03-05 2027-03-06"),
        ("2027-03-05 to 2027-03-06", "2027-03-05 2027-03-06"),
        ("12/03/2027-13/03/2027", "2027-03-12 2027-03-13"),
        ("31 Dec - 1 Jan 2028", "2027-12-31 2028-01-01"),
        ("5, 7 & 9 March", "2027-03-05 2027-03-07 2027-03-09"),
        ("Mar 5 and 7", "2027-03-05 2027-03-07"),
        ("6-8 March (not Sun)", "2027-03-06 2027-03-08"),
        ("w/c 5 March, weekends", "2027-03-06 2027-03-07"),
    ],
)
def test_dates_in_a_cell(cell, days):
    assert " ".join(str(one.day) for one in read(f"Film|Date|Time¶Up|{cell}|19:00").showings) == days


UP_AND_HEAT = "Up 5/3 14:00; Up 6/3 14:00; Up 6/3 17:00; Heat 6/3 20:00"


@pytest.mark.parametrize(
    "table",
    [
        "Film|Date|Time¶Up|5 Mar|14:00¶|6 Mar|14:00¶||17:00¶Heat||20:00",
        'Film|Date|Time¶Up|5 Mar|14:00¶"|6 Mar|"¶"|"|17:00¶Heat|"|20:00',
        "Film|Day|Date|Time¶Up|Fri|05/03/2027|14:00¶Up|Sat|06/03/2027|14:00, 17:00¶Heat|Sat|06/03/2027|20:00",
        "Film|From|To|Days|Times¶Up|5 Mar|6 Mar|Daily|14:00¶Up|5 Mar|11 Mar|Sat|17:00¶Heat|6 Mar|||20:00",
        "Film|Start|End|Times¶Up|5 Mar|6 Mar|14:00¶Up|6 Mar|6 Mar|17:00¶Heat|6 Mar|6 Mar|20:00",
        "Film|Date|Show 1|Show 2¶Up|5 Mar|14:00|-¶Up|6 Mar|14:00|17:00¶Heat|6 Mar||20:00",
        "Film|Date|Times||¶Up|5 Mar|14:00||¶Up|6 Mar|14:00|17:00|¶Heat|6 Mar|20:00||",
        "Film|Date|Times¶Up|5 Mar|14:00¶Up|6 Mar|14:00|17:00¶Heat|6 Mar|20:00",
        "Film|When¶Up|Fri 5 Mar at 2pm¶Up|6 March 2027 14:00, 17:00¶Heat|8pm, Sat 6 Mar",
        "Film|Date¶Up|2027-03-05T14:00:00Z¶Up|46452.583333¶Up|6.3.2027 17.00¶Heat|2027-03-06 20:00:00",
        "Film|Day|Starts|Ends¶Up|Fri|5 Mar 14:00|15:40¶Up|Sat|6 Mar 14:00, 17:00|¶Heat||6 Mar 20:00|",
        # Headings
        "Friday 5 March¶Time|Film¶14:00|Up¶Saturday 6 March¶14:00, 17:00|Up¶20:00|Heat¶Doors 19:30",
        "Film|Date|Time¶FRIDAY 5 MARCH¶Up||14:00¶¶Sat 6 Mar – for kids¶Up||14:00, 17:00¶Heat||20:00",
        "Film|Date|Time¶Friday¶Up|5 Mar|14:00¶Sat¶Up|6 Mar|14:00, 17:00¶Heat|6 Mar|20:00¶Closed|7 Mar|",
        "Week of 5 March¶Film|Times¶Friday¶Up|14:00¶Saturday¶Up|14:00, 17:00¶Heat|20:00",
        "Date|Time¶Up¶5 Mar|14:00¶6 Mar|14:00, 17:00¶Heat¶6 Mar|20:00",
        "Film|Cert|Date|Time¶Up|U||¶||5 Mar|14:00¶||6 Mar|14:00, 17:00¶Heat|15||¶||6 Mar|20:00",
        "Film|Film starts¶*** Friday 5 March ***¶Up|14:00¶*** 6 March ***¶Up|14:00, 17:00¶Heat|20:00",
        "Film|Date|Time|Status¶Up|5-6 Mar|14:00|¶Up|6 Mar|17:00|¶Up|7 Mar|17:00|Cancelled¶Heat|6 Mar|20:00|",
        # Grids
        "Film|Fri 5 Mar||Sat 6 Mar|¶Up|14:00||14:00|17:00¶Heat|||20:00|¶Note|No ads on 6 March",
        "Film|Dates|Weekdays|Weekend¶Up|5-6 Mar|14:00|14:00, 17:00¶Heat|5-6 Mar||20:00",
        "Film|Fri 5 Mar|Sat 6 Mar¶Up|14:00|14:00, 17:00¶Heat|-|20:00¶Total|1|3",
        "|Fri 5 Mar|Sat 6 Mar¶Up|14:00|14:00¶||17:00¶Heat|No show|20:00",
        "Plaza: week commencing Friday 5th March¶Film|Fri|Sat|Sun¶Up|2.00|2.00, 5.00|¶Heat||8.00|closed",
        "What’s on, 5–11 March 2027¶Film|Fri 5|Sat 6|Sun-Thu¶Up|14:00|14:00 17:00|¶Heat||20:00|",
        "Film|Fri|Sat¶|5 Mar|6 Mar¶Up|14:00|14:00, 17:00¶Heat||20:00",
        "|5 Mar|6 Mar¶Film|Fri|Sat¶Up|14:00|14:00, 17:00¶Heat||20:00",
        "Film|Week commencing|Fri|Sat¶Up|5 Mar|14:00|14:00, 17:00¶Heat|5 Mar||20:00",
        "Film|Thu 4 Mar|Fri 5 Mar¶Up||14:00¶¶Film|Sat 6 Mar|Sun 7 Mar¶Up|14:00, 17:00|¶Heat|20:00|",
        "Time|Fri 5 Mar|Sat 6 Mar¶14:00|Up|Up¶17:00||Up¶20:00|-|Heat",
        "5-6 March¶Film|Time|Fri|Sat¶Up|14:00|x|x¶Up|17:00||✓¶Heat|20:00|no|yes",
        "Date|Screen 1|Screen 2¶5 Mar|Up 14:00|¶6 Mar|Up\n14:00, 17:00|20:00 Heat",
    ],
)
def test_layouts_of_one_programme(table):
    assert starts(table) == UP_AND_HEAT


def test_a_day_s_worksheet_is_never_left_out():
    table = "Film|Time¶Up|14:00"
    assert starts(as_workbook({"12-03": table, "13-03": table})) == "Up 12/3 14:00; Up 13/3 14:00"
    assert "sheet “Extra”, line 1: These showings have no date" in fault(
        as_workbook({"5 Mar": table, "Extra": table})
    )


def test_a_merged_heading_beside_an_empty_first_column():
    data = as_workbook({"Week": "|Film|Date|Time¶|Friday 5 March¶|Up||14:00"}, merged=["B2:D2"])
    assert starts(data) == "Up 5/3 14:00"


def test_prices_under_an_unknown_name_do_not_become_the_default():
    assert "line 1: “Entry” may hold prices" in fault("Film|Date|Time|Entry¶Up|5 Mar|14:00|£8")


def test_formats_before_their_times():
    assert starts("Film|Date|Times¶Up|5 Mar|3D 14:00, 17:00, 2D 20:00", "format") == (
        "Up 5/3 14:00 3d; Up 5/3 17:00 3d; Up 5/3 20:00 standard"
    )


def test_a_film_merged_down_a_timeline_is_one_showing():
    data = as_workbook({"Week": "Time|Fri 5 Mar|Sat 6 Mar¶14:00|Up|¶15:00||Heat"}, merged=["B2:B3"])
    assert starts(data) == "Up 5/3 14:00; Heat 6/3 15:00"


def test_a_worksheet_a_day():
    days = {
        "Fri 5 Mar": "Film|Time¶Up|14:00",
        "Sat": "6 March¶Film|Time¶Up|14:00, 17:00¶Heat|20:00",
        "Rota": "Name|Date|Time¶Jo|5 Mar|12:00",
    }
    assert starts(as_workbook(days)) == UP_AND_HEAT
    assert "The sheet “Rota” is left out" in warnings(as_workbook(days))


@pytest.mark.parametrize(
    ("names", "title", "given"),
    [
        (("Plaza", "Regal"), "", Given(city="Truro")),
        (("Plaza", "Regal"), "", Given("Plaza", "Truro")),
        (("Plaza, Truro", "Regal (Truro)"), "", Given()),
        (("Plaza", "Regal"), "Town:|Truro¶", Given()),
    ],
)
def test_a_worksheet_a_theatre(names, title, given):
    data = as_workbook(dict.fromkeys(names, f"{title}Film|Date|Time¶Up|2027-03-05|14:00"))
    assert [(one.name, one.city) for one in read(data, given).theatres] == [
        ("Plaza", "Truro"),
        ("Regal", "Truro"),
    ]


def test_a_column_outranks_its_stand_in():
    [theatre] = read("Film|Cinema|Date|Time¶Up|Regal|5 Mar|14:00").theatres
    assert (theatre.name, theatre.city) == ("Regal", "Truro")
    assert "--theatre" in fault("Film|Date|Time¶Up|5 Mar|14:00", Given())


def test_a_film_s_further_rows_keep_its_terms():
    table = "Film|Date|Time|Format|Price¶Up|5 Mar|12:00|3D|11¶||14:00||8¶||16:00||¶Heat||20:00||"
    assert starts(table, "format", "price").split("; ") == [
        "Up 5/3 12:00 3d 11.00",
        "Up 5/3 14:00 standard 8.00",
        "Up 5/3 16:00 3d 11.00",
        "Heat 5/3 20:00 standard 12.00",
    ]
    assert "line 4: An empty format cell is taken to be the same as above" in warnings(table)


def test_a_header_on_two_merged_rows():
    table = "Film|Date|Time|Price|¶|||Adult|Child¶Up|5 Mar|14:00|9|6"
    data = as_workbook({"Week": table}, merged=("A1:A2", "B1:B2", "C1:C2", "D1:E1"))
    assert starts(data, "price", "child_price") == "Up 5/3 14:00 9.00 6.00"


@pytest.mark.parametrize(
    ("names", "cells", "expected"),
    [
        ("Price", "8.50", "USD 8.50 - - -"),
        ("Price", "8,50 €", "EUR 8.50 - - -"),
        ("Price (£)", "8.50", "GBP 8.50 - - -"),
        ("£", "8.50", "GBP 8.50 - - -"),
        ("Price", "¥1,800", "JPY 1800.00 - - -"),
        ("Price EUR", "8.50", "EUR 8.50 - - -"),
        ("Price|Currency", "$8.50|cad", "CAD 8.50 - - -"),
        ("Adults|Kids|OAP|Student ticket", "£9|£5|£6|n/a", "GBP 9.00 5.00 6.00 -"),
        ("Price (adult)|Price (child)", "9|Free", "USD 9.00 0.00 - -"),
        ("Full price|Concession|Under 16s", "9|£7|5", "GBP 9.00 5.00 7.00 7.00"),
        ("Price|Senior / Student", "9|7", "USD 9.00 - 7.00 7.00"),
        ("Price", "£9.50 / £7", "GBP 9.50 7.00 7.00 7.00"),
        ("Price", "£9.50 (£7 conc.)", "GBP 9.50 7.00 7.00 7.00"),
        ("Price", "Adult £9.50, child £6", "GBP 9.50 6.00 - -"),
        ("Adult / Child", "9,50 € / 7 €", "EUR 9.50 7.00 - -"),
    ],
)
def test_prices(names, cells, expected):
    [one] = read(f"Film|Date|Time|{names}¶Up|5 Mar|14:00|{cells}").showings
    amounts = (one.price, one.child_price, one.senior_price, one.student_price)
    assert (
        " ".join([one.currency, *("-" if amount is None else str(amount) for amount in amounts)]) == expected
    )


def test_each_theatre_has_one_currency():
    table = (
        "Film|Cinema|Date|Time|Price¶Up|Plaza|5 Mar|14:00|8¶Up|Plaza|5 Mar|17:00|£8¶Up|Savoy|5 Mar|14:00|€9"
    )
    assert [one.currency for one in read(table).showings] == ["GBP", "GBP", "EUR"]
    assert "line 5: The prices at “Regal” may be in EUR or GBP" in fault(f"{table}¶Up|Regal|5 Mar|14:00|9")
    assert "line 5: This price at “Plaza” is in USD, not GBP" in fault(f"{table}¶Up|Plaza|5 Mar|20:00|$9")


def test_screens_access_and_postcodes():
    table = "Film|Date|Time|Screen|Access|Post code¶Up|5 Mar|14:00|Screen 1|AD, Wheelchair|TR1 2PN"
    table += "¶Up|5 Mar|14:00|2||"
    first, second = read(table).showings
    assert (first.screen, second.screen, second.theatre.postcode) == ("1", "2", "TR1 2PN")
    assert (first.access, second.access) == (("wheelchair", "audio description"), ())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            "Up|5 Mar|2.30|¶Up|5 Mar|20:15|",
            "line 2: The time “2.30” is ambiguous: add am or pm, or write 02:30 or 14:30",
        ),
        ("Up|5 Mar|19.5|", "line 2: The time “19.5” is ambiguous: write 19:50 or 19:30"),
        ("Up|5 Mar|13:00-19:00|", "Put a comma between two showings"),
        ("Up|5 Mar|9pm, 12.15|", "write 12:15 am or 24:15"),
        ("Up|28 Mar|01:30|", "line 2: There is no 01:30 on 2027-03-28 in Europe/London"),
        ("Up|27 Mar|25:30|", "There is no 01:30 on 2027-03-28"),
        ("Up|2027-03-05T19:00+09:00||", "offset that is not Europe/London’s"),
        ("Up|5 Mar|19:00|¶|6 Mar|soon|9", "line 3: The time “soon” is not a time"),
        ("Up|5 Mar|19:00|¶Times may change¶|6 Mar|19:00|", "line 4: The movie is empty"),
        ("Up|5 Mar|7:30 for 8pm|", "Put a note such as “for” in brackets"),
        ("Up|5 Mar 12:00|19:00|", "has another time than “19:00”"),
        ("Up|Friday|19:00|", "line 2: The date “Friday” names no date"),
        ("Up|Thu 5 Mar|19:00|", "2027-03-05 is a Friday"),
        ("Up|05/03|19:00|", "the day or the month may come first"),
        ("Up|9-5 March|19:00|", "backwards"),
        ("Fri 5 Mar¶Up||19:00|¶Satruday 6 Mar¶Up||20:00|", "line 5: The date is empty"),
        ("Up|5 Mar|19:00|£9 / £7 / £5", "say whose each price is"),
        ("Up|5 Mar|19:00|£7 / £9", "say whose each price is"),
        ("Up|5 Mar|19:00|£9 / €7", "is in EUR, not GBP"),
    ],
)
def test_what_could_mean_two_things_is_refused(rows, message):
    assert message in fault(f"Film|Date|Time|Price¶{rows}")


def test_a_typed_half_past_two_does_not_go_on_sale_at_night():
    rows = [["Film", "Date", "Time"], ["Up", TODAY, dt.time(2, 30)], ["Up", TODAY, dt.time(20)]]
    assert "line 2: The time “2:30” is ambiguous" in fault(as_workbook({"Week": rows}))
    assert "02:30 is in the early morning" in warnings("Film|Date|Time¶Up|5 Mar|2:30 am")


def test_an_hour_that_comes_twice_is_pointed_out():
    assert "comes twice" in warnings("Film|Date|Time¶Up|31 Oct|01:30")


def test_endless_notes_are_refused(monkeypatch):
    monkeypatch.setattr(tables, "MOST_OTHER_ROWS", 2)
    assert fault("Film|Date|Time" + "¶* A note" * 9) == "line 4: More than 2 rows are no showings."


def test_runs_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(reader, "MOST_SHOWINGS", 20)
    assert "line 2: The file has more than 20" in fault("Film|Date|Times¶Up|w/c 5 Mar|13:00, 16:00, 19:00")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_workbooks_saved_by_libreoffice(suffix):
    data = (SAVED / f"programme.{suffix}").read_bytes()
    assert starts(data, "format", "price", "currency").split("; ") == [
        "Amélie 5/3 14:30 3d 9.50 GBP",
        "Amélie 5/3 19:30 3d 9.50 GBP",
        "Amélie 6/3 17:00 3d 9.50 GBP",
        "1917 6/3 20:00 standard 8.00 GBP",
        "1917 7/3 00:15 standard 8.00 GBP",
        "Heat 12/3 13:00 standard 7.00 GBP",
        "Heat 12/3 18:00 standard 7.00 GBP",
        "Heat 13/3 13:00 standard 7.00 GBP",
        "Heat 13/3 18:00 standard 7.00 GBP",
        "Up 8/3 00:00 standard 6.00 GBP",
        "Up 8/3 18:45 standard 6.00 GBP",
    ]
    assert "sheet “List”, line 7: Hidden rows" in warnings(data) and "hidden column" in warnings(data)
    assert "The price “#DIV/0!” is a spreadsheet error" in fault((SAVED / f"error.{suffix}").read_bytes())
    assert "damaged" in fault(data[:1500])


def test_a_stray_cell_far_away_does_not_fill_the_memory():
    assert "stray cell" in fault((SAVED / "stray.ods").read_bytes())


@pytest.mark.parametrize("kind", ["xlsx", "csv"])
def test_the_template_imports_as_it_is(kind):
    listings = read(template(kind, TODAY), Given(today=TODAY))
    assert [(one.day.day, one.child_price) for one in listings.showings] == [(2, 8), (2, 8), (3, None)]
    assert not listings.warnings


def test_the_commands(tmp_path):
    def usher(*words):
        return CliRunner().invoke(main, ["listings", *map(str, words)], catch_exceptions=False)

    assert usher("template", tmp_path / "new.xlsx").exit_code == 0
    assert "Showings: 3" in usher("check", tmp_path / "new.xlsx").stdout
    assert "File exists" in usher("template", tmp_path / "new.xlsx").stderr
    (file := tmp_path / "week.csv").write_bytes(
        as_csv(rows_of("Film|Date|Time|Adult|Child¶Up|2027-03-28|01:30|£9|£6"))
    )
    flags = (file, "--theatre=Plaza", "--city=Truro", "--json")
    [row] = json.loads(usher("check", *flags, "--timezone=UTC").stdout)
    assert (
        row.items() >= {"theatre": "Plaza", "city": "Truro", "currency": "GBP", "child_price": "6.00"}.items()
    )
    assert json.loads(usher("check", *flags, "--timezone=Europe/London").stdout)["faults"][0]["line"] == 2


def as_list(week, day, clock):
    yield "Film", "Date", "Times"
    previous = None
    for (film, date), times in week.items():
        yield film * (film != previous), day(date), clock(times)
        previous = film


def as_grid(week, day, clock):
    dates = sorted({date for _, date in week})
    yield "Film", *map(day, dates)
    for film in {film for film, _ in week}:
        yield film, *(clock(week.get((film, date), ())) for date in dates)


def under_headings(week, day, clock):
    yield "Times", "Film"
    for date in sorted({date for _, date in week}):
        yield (day(date),)
        yield from ((clock(times), film) for (film, one), times in week.items() if one == date)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.dictionaries(
        st.tuples(
            st.sampled_from(
                ["Up", "1917", "28 Days Later", "Friday", "May", "3:10 to Yuma", "Total Recall", "Time"]
            ),
            st.dates(dt.date(2027, 1, 10), dt.date(2027, 12, 20)),
        ),
        st.sets(st.builds(dt.time, st.integers(9, 23), st.integers(0, 59)), min_size=1, max_size=4),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from([as_list, as_grid, under_headings]),
    st.sampled_from(["%Y-%m-%d", "%a %d %b", "%A, %B %d", "%d %B %Y", "%d.%m.%y"]),
    st.sampled_from(["%H:%M", "%H.%M", "%I:%M %p", "%I.%M%p"]),
    st.sampled_from([", ", " / ", " ", "\n", "; "]),
)
def test_a_programme_reads_back_however_it_is_laid_out(week, layout, day, clock, separator):
    rows = layout(
        week,
        lambda date: date.strftime(day),
        lambda times: separator.join(one.strftime(clock) for one in sorted(times)),
    )
    found = [(one.film.title, one.day, one.time) for one in read(as_csv(rows)).showings]
    assert sorted(found) == sorted((*key, time) for key, times in week.items() for time in times)


WORDS = "Film|Date|Time|Price|Adult / Child|To|Days|Screen 1|Fri|Sat 6 Mar|5-7 Mar|w/c 5/3|31/12/9999|"
WORDS += '0 Jan|19:00|2.30, 5|24:15*|* AD|£9 / £7|"|Up|Up 19:00|Total|5 Mar 19:00|March 2027|||'


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(WORDS.split("|")), max_size=5), max_size=6),
    st.sampled_from([[], ["Film", "Date", "Time"], ["Film", "Fri 5 Mar", "Sat"]]),
)
def test_any_table_is_read_or_refused(rows, header):
    try:
        showings = read(as_csv([header, *rows])).showings
    except ListingsError as error:
        assert error.faults
    else:
        assert showings and all(one.film.title and one.price >= Decimal(0) for one in showings)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.sampled_from(["Tár", "WALL·E", "Ocean’s 8", "8½", "Œdipe…", "¡Átame!", "Alien³", "Up"]),
        min_size=1,
        unique=True,
    ),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]),
)
def test_titles_survive_each_encoding(titles, encoding):
    text = as_csv(
        [["Film", "Date", "Time", "Price"], *([title, "5 Mar", "19:00", "£8"] for title in titles)]
    ).decode()
    assert [(one.film.title, one.currency) for one in read(text.encode(encoding)).showings] == [
        (title, "GBP") for title in titles
    ]
