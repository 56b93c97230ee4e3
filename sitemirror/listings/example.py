"""A listings file to fill in."""

import csv
import datetime as dt
import io
from typing import Literal

HEADER = (
    *("Movie", "Theatre", "City", "Date", "Time", "Screen", "Format", "Seats", "Currency", "Price"),
    *("Child price", "Senior price", "Student price", "Access", "Rating", "Runtime", "Genre", "Director"),
    *("Cast", "Released", "Score", "Synopsis", "Address", "Postcode", "Timezone"),
)
WIDE = ("Movie", "Theatre", "Time", "Access", "Director", "Cast", "Synopsis", "Address", "Timezone")


def template(kind: Literal["xlsx", "csv"] = "xlsx", today: dt.date | None = None) -> bytes:
    """Every column, with two example rows for the days after `today`."""
    first, second = ((today or dt.date.today()) + dt.timedelta(ahead) for ahead in (1, 2))
    place = ("Your theatre", "Your city")
    rows: list[tuple[object, ...]] = [
        ("First film", *place, first, "14:00, 19:30", 1, "", 120, "USD", 12.5, 8, 9, 9, "captions", "PG", 95),
        ("Second film", *place, second, "20:15", 2, "3D", 80, "USD", 15),
    ]
    rows = [HEADER, *(row + ("",) * (len(HEADER) - len(row)) for row in rows)]
    if kind == "xlsx":
        return _workbook(rows)
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for Windows-1252


def _workbook(rows: list[tuple[object, ...]]) -> bytes:
    from openpyxl import Workbook  # slow to import
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Listings", "B2"
    for row in rows:
        sheet.append([value or None for value in row])
    for number, name in enumerate(HEADER, 1):
        sheet.cell(1, number).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(number)].width = 24 if name in WIDE else 14
    book.save(file := io.BytesIO())
    return file.getvalue()
