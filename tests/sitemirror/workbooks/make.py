"""Has LibreOffice Calc save the workbooks in this folder: python tests/sitemirror/workbooks/make.py"""

import datetime as dt
import subprocess
import tempfile
from pathlib import Path

from openpyxl import Workbook


def add_sheet(book, name, rows, formats=(), merged=()):
    sheet = book.create_sheet(name)
    for row in rows:
        sheet.append(row)
    for column, format in formats:
        for cell in sheet[column]:
            cell.number_format = format
    for cells in merged:
        sheet.merge_cells(cells)
    return sheet


def programme(book):
    friday, saturday = dt.date(2027, 3, 5), dt.date(2027, 3, 6)
    rows = [
        ["Spring programme"],
        [],
        ["Film", "Date", "Time", "Format", "Price"],
        ["Amélie", friday, dt.time(14, 30), "3D", 9.5],
        [None, friday, 19.3],
        [None, "=B5+1", dt.time(17)],
        [1917, saturday, dt.time(11), None, 8],
        [None, saturday, dt.time(20), None, 8],
        [None, saturday, dt.timedelta(hours=24, minutes=15), None, 8],
        ["* Times may change"],
    ]
    formats = [("B", "ddd d mmm"), ("E", "[$£-809]#,##0.00")]
    add_sheet(book, "List", rows, formats, ["A1:E1", "A4:A6", "D4:D6", "E4:E6", "A10:E10"]).row_dimensions[
        7
    ].hidden = True
    rows = [
        ["Film", "Price", *(dt.date(2027, 3, day) for day in (12, 13, 14))],
        ["Heat", 7, "13:00\n18:00", None, "15:00"],
    ]
    add_sheet(book, "Grid", rows, [("B", '"£"0.00')], ["C2:D2"]).column_dimensions["E"].hidden = True
    rows = [
        ["Film", "Starts", "Price"],
        *(["Up", dt.datetime(2027, 3, 8, *at), 6] for at in ((0, 0), (18, 45))),
    ]
    add_sheet(book, "Starts", rows, [("B", "dd/mm/yyyy hh:mm")])
    add_sheet(book, "Old", [["Film", "Date", "Time"], ["Jaws", friday, "19:00"]]).sheet_state = "hidden"


def error(book):
    add_sheet(book, "List", [["Film", "Date", "Time", "Price"], ["Up", "2027-03-05", "19:00", "=1/0"]])


def stray(book):
    add_sheet(book, "List", [["Film", "Date", "Time"], ["Up", "2027-03-05", "19:00"]])["AMJ1000000"] = "x"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for fill in (programme, error, stray):
            book = Workbook()
            book.remove(book.active)
            fill(book)
            book.save(f"{folder}/{fill.__name__}.xlsx")
        for suffix in ("xlsx", "xls", "ods"):
            files = [
                f"{folder}/{name}.xlsx" for name in ("programme", "error", *["stray"] * (suffix == "ods"))
            ]
            subprocess.run(
                ["soffice", "--headless", "--convert-to", suffix, "--outdir", Path(__file__).parent, *files],
                check=True,
            )
