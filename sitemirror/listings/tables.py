"""Walks down a sheet, past its titles, headings and footnotes, and gives each entry with all of its cells."""

import re
from collections.abc import Collection, Iterator

from sitemirror.catalogue import fold
from sitemirror.listings.columns import FIELDS, THEATRE, Row, meanings
from sitemirror.listings.faults import (
    HEADER_WITHIN,
    MOST_OTHER_ROWS,
    Fault,
    Line,
    ListingsError,
    Report,
    quoted,
)
from sitemirror.listings.fill_down import FillDown
from sitemirror.listings.headers import CANCELLED, CONTEXT, DITTO, Header
from sitemirror.listings.headings import FOOTNOTE, mentions_a_day, places_named, read_heading, read_sheet_name
from sitemirror.listings.moments import SURE_TIME, date_and_time
from sitemirror.listings.result import Given
from sitemirror.listings.sheets import Merged, MergedDown, Sheet
from sitemirror.listings.spans import is_day
from sitemirror.listings.times import starts_with_time

Entry = tuple[Line, tuple[str, ...]]  # with the cells of FIELDS
Found = list[tuple[int, Row]]  # of `Header.entries`
CLOCK = re.compile(SURE_TIME, re.I)
TOTALS = re.compile(r"(?:grand |sub ?|daily |weekly )?totals?(?: (?:shows|showings|screenings|seats))?|sum")
CLOSED = re.compile(r"(?i)(?:cinema )?closed\b|no (?:show|showing|screening|film|performance)s?$")
SENTENCE = re.compile(r"(?:\S+ ){3,}\S*[a-z]{2}\.$")
NEEDED = ("movie", "theatre", "city", "date", "time")
PLACE = ("theatre", "city")
HOW_TO_GIVE = " For one cinema, give its name and city beside the file (--theatre, --city)."


class NoTable(Exception):
    def __init__(self, line: Line, missing: Collection[str]) -> None:
        hint = HOW_TO_GIVE if {*missing} <= {*PLACE} else ""
        self.fault = Fault(line, f"There is no header row with these columns: {', '.join(missing)}.{hint}")


class Table:
    def __init__(self, sheet: Sheet, names: Collection[str], given: Given, report: Report) -> None:
        """`names` are those of all the workbook's sheets."""
        self.sheet, self.names, self.given, self.report = sheet, names, given, report
        self.footnotes: dict[str, str] = {}  # by their mark
        self._context = read_sheet_name(sheet.name)  # what stands in for missing columns
        self._above = FillDown(report)
        self._last: list[str] = []  # the row above, as written
        self._other_rows = 0
        self._fresh = True  # whether the header is yet to have an entry
        self._started = False  # whether the sheet has had one

    def entries(self) -> Iterator[Entry]:
        """Raises `NoTable` if the sheet is no programme."""
        name, hidden = self.sheet.name if len(self.names) > 1 else "", self.sheet.hidden_rows
        header = self._first_header(name)
        context: list[str] = []
        whole: tuple[str, ...] = ()
        for number, row in self.sheet.rows:
            # Most rows of a long file say everything themselves, and need nothing of what follows.
            if context and header.is_whole(row) and number not in hidden:
                whole, self._last = header.pick(row + context), row
                yield Line(number, name), whole
                continue
            if whole:
                self._above.remember(dict(zip(FIELDS, whole, strict=True)), new_film=True)
                whole = ()
            if not any(map(str.strip, row)) or row[0] == "```":
                continue
            if later := self._later_header(line := Line(number, name), row, header):
                header, self._fresh, self._last = later, True, []
            elif self._fit(line, row, header):
                yield from self._read(line, row, header)
            context = [] if self._fresh or self._above.film_heading else self._stand_ins()
        self._above.head_film(None)

    def _first_header(self, name: str) -> Header:
        nearest = Header(Line(1, name), [""])
        for number, row in self.sheet.rows:
            if number > HEADER_WITHIN:
                break
            header = Header(Line(number, name), row or [""])
            if not header.missing and not _has_clock(row):
                return header
            nearest = min(nearest, header, key=lambda one: len(one.missing) or len(NEEDED))
            said = read_heading(_joined(row), is_title=True)
            if "period" in said and read_sheet_name(self.sheet.name).keys() == {"date"}:
                said.pop("date", "")  # the title names the week, and the sheet its day
            self._context |= said
        raise NoTable(nearest.line, nearest.missing)

    def _later_header(self, line: Line, row: list[str], header: Header) -> Header | None:
        """The header's second row, the header again, or the next week's."""
        if _has_clock(row):
            return None
        if self._fresh and (stacked := header.above(row)):
            return stacked
        later = Header(line, row)
        is_listed_row = later.days and not header.across and not self._fresh and not row[0].strip()
        return None if later.missing or is_listed_row else later

    def _stand_ins(self) -> list[str]:
        return [self._context.get(column, "") for column in CONTEXT]

    def _fit(self, line: Line, row: list[str], header: Header) -> bool:
        """Gives a row the header's width, and says whether it is worth reading."""
        is_text, extra = not self.sheet.name, [cell for cell in row[header.width :] if cell.strip()]
        if extra and header.times_run_on and all(map(starts_with_time, extra)):
            row[header.width - 1] = "; ".join([row[header.width - 1], *extra])
        elif extra and is_text and sum(map(bool, row[: header.width])) > 1:
            fix = "Put quotes round a cell with a separator."
            self.report.fail(line, f"The row has more cells than the header. {fix}")
            return False
        elif _has_clock(extra):
            self.report.warn(line, f"{quoted(extra[0])} is under no column’s name, and is not used.", "extra")
        if is_text and 1 < len(row) < header.width:
            self.report.warn(line, "A row has fewer cells than the header; the rest are taken as empty.")
        row[:] = row[: header.width] + [""] * (header.width - len(row))
        return any(map(str.strip, row))

    def _read(self, line: Line, row: list[str], header: Header) -> Iterator[Entry]:
        if self._last:
            row = [
                above if cell.strip() in DITTO else cell for cell, above in zip(row, self._last, strict=True)
            ]
        own = {column: row[place] for column, place in header.columns.items() if row[place].strip()}
        found = list(header.entries(row))
        if not self._is_entry(line, row, own, found, header):
            self._other_rows += 1
            if self._other_rows > MOST_OTHER_ROWS:
                raise ListingsError([Fault(line, f"More than {MOST_OTHER_ROWS:,} rows are no showings.")])
            return
        self._last = row
        if self._fresh:
            self._begin(header, row, own, found)
        cells = dict(zip(FIELDS, header.pick(row + self._stand_ins()), strict=True))
        cells = self._above.filled(line, cells, header, self._context)
        if line.number in self.sheet.hidden_rows:  # only now, for the rows below may lean on it
            self.report.warn(line, "Hidden rows, such as this one, are left out.")
            return
        if not header.across and CANCELLED & {*row} - {cells["movie"]}:
            self.report.warn(line, f"The cancelled showing of {quoted(cells['movie'])} is left out.")
            return
        for place, said in found or [(-1, {})]:
            if place in self.sheet.hidden_columns and place in header.across:
                self.report.warn(line, f"The hidden column {quoted(header.names[place])} is left out.")
            elif header.has_films_in_cells and isinstance(row[place], MergedDown):
                self.report.warn(line, "A film merged down several rows is one showing, that of the first.")
            else:
                yield line, tuple(header.dated(cells | said, said).values())

    def _is_entry(self, line: Line, row: list[str], own: Row, found: Found, header: Header) -> bool:
        """Of a row that is none, takes in what it says about the rows below."""
        filled, text = [cell for cell in row if cell.strip() and not isinstance(cell, Merged)], _joined(row)
        if not filled:
            return False
        times = [said.get("time", own.get("time") or own.get("date", "")) for _, said in found]
        is_total = TOTALS.fullmatch(fold(filled[0][:30])) and (header.across or not _has_clock(times))
        if len(filled) == 1 or is_day(text) or re.fullmatch(r"(?i).*:|notes?|nb|key", filled[0]):
            timed = any(_has_clock([time]) or date_and_time(time) or time.isdecimal() for time in times)
            if timed or (found and not row[0].strip() and CLOCK.search(text)):
                return True
            if self._is_heading(text) or self._is_group(line, own, text, header):
                return False
        elif not is_total:
            if any(starts_with_time(time) or date_and_time(time) for time in times):
                return True
            is_units = len(filled) > 2 and not re.search(r"\d", text) and not fold(own.get("movie", ""))
            if any(map(CLOSED.match, filled)):
                self._above.head({column: own[column] for column in (*PLACE, "date") if column in own})
            elif not is_units and (found or (own.keys() >= {"movie", "date"} and not header.across)):
                return True  # with a bad time, or none
            elif FOOTNOTE.match(text) and "movie" not in own:
                self._is_heading(text)
            elif not is_units and self._is_group(line, own, text, header):
                return False
        self.report.warn(line, f"The row that starts {quoted(filled[0])} is no showing, and is left out.")
        return False

    def _is_heading(self, text: str) -> bool:
        if note := FOOTNOTE.match(text):
            self.footnotes[note[1].strip("() ").lower()] = note[2].strip(" .")
        said = read_heading(text, is_title=False)
        if not said and not note and mentions_a_day(text):
            said = {"date": ""}  # perhaps a misspelt day: the rows below must not take the day before
        self._context |= said
        self._above.head(said)
        return any(said.get(column) for column in said.keys() - {"sign"})

    def _is_group(self, line: Line, own: Row, text: str, header: Header) -> bool:
        """A row without times may name the film, the place or the day of the rows below it."""
        if len(own) < 2 and (FOOTNOTE.match(text) or SENTENCE.match(text) or mentions_a_day(text)):
            return False
        if "movie" not in header.columns and not header.across:
            own = {"movie": text}
        if own.keys() == {"movie"} and self._started and not self._above.has_film_headings:
            self._above.head({"movie": ""})  # a note or a title? A row that would lean on it is refused.
            return False
        if "movie" in own:
            self._above.head_film((line, own))
        elif own.keys() & {*PLACE, "screen"} or is_day(own.get("date", "")):
            self._above.head(own)
        else:
            return False
        return True

    def _begin(self, header: Header, row: list[str], own: Row, found: Found) -> None:
        """At a header's first entry, when every heading above it has been seen."""
        missing = [column for column in PLACE if column not in header.columns]
        unsaid = [column for column in missing if column not in self._context]
        if not self._started:
            stand_ins = {"theatre": self.given.theatre, "city": self.given.city}
            self._context = (
                stand_ins | self._context | places_named(self.sheet.name, self.names, unsaid, self.given)
            )
        self._context |= header.context()
        said = {column for _, one in found for column in one}
        has = header.columns.keys() | said | {column for column, value in self._context.items() if value}
        if self._above.film_heading:
            has.add("movie")
        if "days" in said or any(date_and_time(own.get(column, "")) for column in ("date", "time")):
            has |= {"date", "time"}
        if absent := [column for column in NEEDED if column not in has]:
            if absent != ["date"]:
                raise NoTable(header.line, absent)
            fix = "Add a date column, or put a date in the title or the sheet’s name."
            raise ListingsError([Fault(header.line, f"These showings have no date. {fix}")])
        header.check(row, self.report)
        if unsaid and len(self.names) > 1 and not read_sheet_name(self.sheet.name):
            place = " in ".join(quoted(self._context[column]) for column in missing)
            self.report.warn(header.line, f"The sheet {quoted(self.sheet.name)} is taken to be for {place}.")
        if "date" not in header.columns and not header.days and (date := self._context.get("date")):
            self.report.warn(
                header.line, f"With no date column, the date is taken from {quoted(date)}.", "date"
            )
        self._fresh, self._started = False, True


def _has_clock(cells: Collection[str]) -> bool:
    return any(CLOCK.match(cell) and not is_day(cell) for cell in cells)


def _joined(row: list[str]) -> str:
    filled = [cell.strip() for cell in row if cell.strip() and not isinstance(cell, Merged)]
    if len(filled) == 2 and meanings(filled[0]).keys() & {*THEATRE, "screen", "currency"}:
        return f"{filled[0].rstrip(':')}: {filled[1]}"
    return " ".join(filled)
