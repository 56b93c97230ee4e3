"""A worksheet as rows of text, and a CSV file as one."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from sitemirror.listings.columns import meanings
from sitemirror.listings.encoding import encoding_of
from sitemirror.listings.faults import HEADER_WITHIN, MOST_COLUMNS, Line, Report, quoted, refusal
from sitemirror.listings.spans import is_day

Rows = Iterator[tuple[int, list[str]]]  # each with the line on which it starts
SEPARATORS = ",;\t|"


class Merged(str):
    """The text of a merged cell, in a column other than its first."""


class MergedDown(str):
    """The text of a merged cell, below its first."""


class Sheet(NamedTuple):
    name: str  # empty for a CSV file
    rows: Rows
    hidden_rows: Collection[int] = ()  # from 1, like lines
    hidden_columns: Collection[int] = ()  # from 0


def text_sheet(data: bytes, report: Report) -> Sheet:
    encoding = encoding_of(data)
    if encoding == "cp1252" and (word := re.search(rb"[\x80-\xff][^,;\t|\r\n]*", data)):
        start = max(data.rfind(mark, 0, word.start()) for mark in b",;\t|\r\n") + 1
        sample = quoted(data[start : word.end()].decode(encoding))
        report.warn(
            Line(), f"The file is not UTF-8, and was read as Windows-1252. Check that {sample} is right."
        )
    return Sheet("", _text_rows(data, "utf-8-sig" if encoding == "utf_8" else encoding))


def _text_rows(data: bytes, encoding: str) -> Rows:
    text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    head = [line[:4096].rstrip("\r\n") for line in islice(text, HEADER_WITHIN)]
    separator = max(SEPARATORS, key=lambda one: max((_names(line.split(one)) for line in head), default=0))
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


def _names(row: list[str]) -> int:
    return sum(bool(meanings(cell)) or is_day(cell.strip('"')) for cell in row[:MOST_COLUMNS])
