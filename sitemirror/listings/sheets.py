"""Turns a CSV or xlsx file into rows of text."""

import csv
import datetime as dt
import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from sitemirror.listings.columns import required_in
from sitemirror.listings.encoding import encoding_of
from sitemirror.listings.faults import MOST_UNPACKED_BYTES, ListingsError, refusal

Rows = Iterator[tuple[int, list[str]]]  # each with the line on which it starts
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
MOST_COLUMNS = 200
LAST_SHEET_ROW = 2**20
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


class Sheet(NamedTuple):
    name: str  # empty if the file has only one
    rows: Rows
    encoding: str = ""


def sheets_in(data: bytes) -> list[Sheet]:
    """The content tells the format; the file's name plays no part."""
    if data.startswith(b"PK\x03\x04"):
        return _workbook(data)
    if data.startswith(OLD_EXCEL):
        raise refusal("This is an old or password-protected Excel file. Save it as plain xlsx or CSV.")
    encoding = encoding_of(data)
    return [Sheet("", _text_rows(data, encoding), encoding)]


def _text_rows(data: bytes, encoding: str) -> Rows:
    text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    head = [line[:4096].rstrip("\r\n") for line in islice(text, HEADER_WITHIN)]
    separator = max(
        SEPARATORS, key=lambda one: max((required_in(line.split(one)) for line in head), default=0)
    )
    text.seek(0)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row[:MOST_COLUMNS]
            line = reader.line_num + 1
    except csv.Error as error:
        too_long = "field limit" in str(error)
        cause = "A cell is far too long, or its" if too_long else "A cell’s"
        raise refusal(f"{cause} quotation marks do not pair up.", line) from None


def _workbook(data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook  # slow to import, and most files are CSV

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise refusal(f"The workbook unpacks to more than {MOST_UNPACKED_BYTES // 2**20} MB.")
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except ListingsError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise _damaged() from error
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [Sheet(sheet.title if len(visible) > 1 else "", _sheet_rows(sheet)) for sheet in visible]


def _sheet_rows(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs write wrong ones
    try:
        for line, row in enumerate(islice(sheet.iter_rows(values_only=True), LAST_SHEET_ROW), 1):
            yield line, [_as_text(value) for value in row[:MOST_COLUMNS]]
    except Exception as error:
        raise _damaged() from error


def _damaged() -> ListingsError:
    return refusal("The file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.")


def _as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.12g}"
        case dt.datetime() if value.year <= 1904:  # a time of day, on the spreadsheet's day zero
            return _as_text(value.time())
        case dt.datetime():
            return str(value).removesuffix(" 00:00:00")
        case dt.time():
            moment = dt.datetime.combine(dt.date.min, value) + dt.timedelta(milliseconds=500)
            return f"{moment:%H:%M:%S}".removesuffix(":00")
        case dt.timedelta():
            return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return str(value)
