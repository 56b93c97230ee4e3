"""Reads xlsx, xls and ods workbooks as people see them: with merges, hidden rows and currency signs."""

import datetime as dt
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element, iterparse

import xlrd
from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from sitemirror.listings.faults import MOST_CELLS, MOST_COLUMNS, MOST_UNPACKED_BYTES, ListingsError, refusal
from sitemirror.listings.prices import sign_in
from sitemirror.listings.sheets import Merged, MergedDown, Sheet
from sitemirror.listings.times import LATEST_DOUBTFUL_HOUR

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@dataclass
class Grid:
    """Rows and columns count from 0."""

    name: str
    rows: dict[int, list[str]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merges: list[tuple[range, range]] = field(default_factory=list)
    cells: int = 0

    def put(self, row: int, column: int, text: str) -> None:
        if text and column < MOST_COLUMNS:
            cells = self.rows.setdefault(row, [])
            if (short := column + 1 - len(cells)) > 0:
                cells += [""] * short
                self.cells += short
                _check_size(self.cells)
            cells[column] = text

    def sheet(self) -> Sheet:
        last = max(self.rows, default=0)
        for rows, columns in self.merges:
            text = "".join(self.rows.get(rows.start, [])[columns.start : columns.start + 1])
            for row in range(rows.start, min(rows.stop, last + 1)) if text else ():
                first = MergedDown(text) if row > rows.start else text
                for column in columns[:MOST_COLUMNS]:
                    self.put(row, column, Merged(text) if column > columns.start else first)
        lines = ((row + 1, self.rows.pop(row)) for row in sorted(self.rows))
        return Sheet(self.name, lines, {row + 1 for row in self.hidden_rows}, self.hidden_columns)


def worksheets(data: bytes) -> list[Sheet]:
    """The visible ones."""
    sheets, cells = [], 0
    try:
        with warnings.catch_warnings(action="ignore"):
            for grid in _zipped(data) if data.startswith(b"PK") else _xls(data):
                sheets.append(grid.sheet())
                _check_size(cells := cells + grid.cells)
    except ListingsError:
        raise
    except Exception as error:  # the libraries pass on whatever their zip and XML parsers raise
        raise refusal(
            "The file is damaged, has a password or is no workbook. Save it again as plain xlsx or CSV."
        ) from error
    return sheets


def _zipped(data: bytes) -> Iterator[Grid]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise refusal(f"The workbook unpacks to more than {MOST_UNPACKED_BYTES // 2**20} MB.")
        yield from _ods(data, archive) if "content.xml" in archive.namelist() else _xlsx(data)


def _xlsx(data: bytes) -> Iterator[Grid]:
    book: Any = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield _xlsx_sheet(book, sheet)


def _xlsx_sheet(book: Any, sheet: Any) -> Grid:
    """A read-only sheet's parser sees merges and hidden rows, but the sheet keeps none, so it is run here."""
    grid = Grid(sheet.title)
    formats: dict[int, str] = {}
    with sheet._get_source() as source:
        parser: Any = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        for line, cells in parser.parse():
            if parser.row_dimensions.pop(str(line), {}).get("hidden") in ("1", "true"):
                grid.hidden_rows.add(line - 1)
            for cell in cells:
                if (style := cell["style_id"]) not in formats:
                    formats[style] = ReadOnlyCell(sheet, **cell).number_format or ""
                grid.put(line - 1, cell["column"] - 1, _as_text(cell["value"], formats[style]))
    for columns in parser.column_dimensions.values():
        if columns.get("hidden") in ("1", "true"):
            grid.hidden_columns.update(range(int(columns["min"]) - 1, int(columns["max"]))[:MOST_COLUMNS])
    for merge in parser.merged_cells.mergeCell if parser.merged_cells else ():
        grid.merges.append((range(merge.min_row - 1, merge.max_row), range(merge.min_col - 1, merge.max_col)))
    return grid


def _xls(data: bytes) -> Iterator[Grid]:
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    for sheet in book.sheets():
        if sheet.visibility:
            continue
        grid = Grid(sheet.name)
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                value, format = cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    value = xlrd.error_text_from_code[value]
                elif cell.ctype == xlrd.XL_CELL_DATE:
                    value = (
                        xlrd.xldate_as_datetime(value, book.datemode) if value >= 2 else dt.timedelta(value)
                    )
                grid.put(row, column, _as_text(value, format))
        grid.hidden_rows = {row for row, info in sheet.rowinfo_map.items() if info.hidden}
        grid.hidden_columns = {column for column, info in sheet.colinfo_map.items() if info.hidden}
        grid.merges = [(range(*merge[:2]), range(*merge[2:])) for merge in sheet.merged_cells]
        yield grid


def _ods(data: bytes, archive: zipfile.ZipFile) -> Iterator[Grid]:
    # First, because Calamine makes room for every cell up to the last one as soon as it opens the file.
    looks = {grid.name: grid for grid in _ods_looks(archive)}
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for sheet in book.sheets_metadata:
        if sheet.visible != SheetVisibleEnum.Visible:
            continue
        grid = looks[sheet.name]
        for row, values in enumerate(book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)):
            for column, shown in enumerate(grid.rows.get(row, ())):
                value = values[column] if column < len(values) else ""
                if isinstance(value, str) and (long := re.fullmatch(r"PT(\d+)H(\d+)M[\d.]+S", value)):
                    value = f"{long[1]}:{long[2]}"  # Calamine leaves 24 hours or more as they are stored
                grid.put(row, column, _as_text(value, _format_like(shown)))
        yield grid


def _ods_looks(archive: zipfile.ZipFile) -> Iterator[Grid]:
    """What Calamine does not tell: merges, hidden rows and columns, and cells as they are shown."""
    grid, row, column, widest = Grid(""), 0, 0, 0
    for _, element in iterparse(archive.open("content.xml")):
        hidden = element.get(f"{TABLE}visibility", "visible") != "visible"
        if element.tag == f"{TABLE}table-column":
            columns = _run(element, "columns-repeated", column)
            grid.hidden_columns.update(columns[:MOST_COLUMNS] if hidden else ())
            column = columns.stop
        elif element.tag == f"{TABLE}table-row":
            rows = _run(element, "rows-repeated", row)
            for cell, columns in _filled_cells(element):
                widest = max(widest, columns.stop)
                _check_size(rows.stop * widest)
                spans = _run(cell, "rows-spanned", row), _run(cell, "columns-spanned", columns.start)
                grid.merges += [spans] if len(spans[0]) * len(spans[1]) > 1 else []
                shown = "".join("".join(part.itertext()) for part in cell if part.tag.endswith("}p")) or " "
                for one in rows:
                    for place in columns:
                        grid.put(one, place, shown)
            grid.hidden_rows.update(rows[: 2**20] if hidden else ())
            row = rows.stop
            element.clear()
        elif element.tag == f"{TABLE}table":
            grid.name = element.get(f"{TABLE}name", "")
            yield grid
            grid, row, column, widest = Grid(""), 0, 0, 0


def _filled_cells(row: Iterable[Element]) -> Iterator[tuple[Element, range]]:
    columns = range(0)
    for cell in row:
        columns = _run(cell, "columns-repeated", columns.stop)
        if cell.get(f"{OFFICE}value-type"):
            yield cell, columns


def _run(element: Element, count: str, start: int) -> range:
    return range(start, start + int(element.get(f"{TABLE}number-{count}", 1)))


def _format_like(shown: str) -> str:
    """As much of a number format as `_as_text` asks about."""
    clock = "am/pm" if re.search(r"(?i)\d ?[ap]m", shown) else "hh" if re.search(r"\d\d:", shown) else ""
    return f"{sign_in(shown)} {clock}"


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise refusal(
            f"The workbook spans more than {MOST_CELLS:,} cells. Delete any stray cell far from the rest."
        )


@lru_cache(maxsize=4096, typed=True)
def _as_text(value: object, format: str) -> str:
    match value:
        case None:
            return ""
        case str():
            return unescape(value).strip()
        case bool():
            return str(value)
        case int() | float():
            return f"{sign_in(format)}{value:.12g}"
        case dt.datetime() if value.year <= 1904:  # a time, on or just after the spreadsheet's day zero
            late = value.date() in (dt.date(1900, 1, 1), dt.date(1904, 1, 2))
            return _clock(_minutes(value.time()) + 1440 * late, format)
        case dt.datetime():
            days, minutes = divmod(_minutes(value.time()), 1440)
            day = value.date() + dt.timedelta(days)
            return f"{day} {_clock(minutes, 'hh')}" if minutes or "h" in format.lower() else str(day)
        case dt.date() if "hh" in format or "am/pm" in format:
            return f"{value} 00:00"
        case dt.time():
            return _clock(_minutes(value), format)
        case dt.timedelta():
            return _clock(round(value.total_seconds() / 60), format)
    return str(value)


def _minutes(time: dt.time) -> int:
    return time.hour * 60 + time.minute + (time.second >= 30)


def _clock(minutes: int, format: str) -> str:
    """A spreadsheet stores a typed 2:30 as half past two at night, so such an hour stays as it is shown."""
    hour, minute = divmod(minutes, 60)
    doubtful = 0 < hour < LATEST_DOUBTFUL_HOUR and not re.search("(?i)hh|am/pm", format)
    return f"{hour}:{minute:02}" if doubtful else f"{hour:02}:{minute:02}"
