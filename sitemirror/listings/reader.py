"""Reads a whole listings file, or says what is wrong with it, line by line."""

import datetime as dt
from collections.abc import Callable, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from sitemirror.bulk import without_collections
from sitemirror.catalogue import Film, Theatre, fold
from sitemirror.listings import cells, prices
from sitemirror.listings.columns import REQUIRED, columns_in, required_in
from sitemirror.listings.faults import MOST_FAULTS, MOST_SHOWINGS, Fault, Line, ListingsError, quoted, refusal
from sitemirror.listings.moments import Dates, Times
from sitemirror.listings.result import Given, Listing, Listings
from sitemirror.listings.sheets import HEADER_WITHIN, Sheet
from sitemirror.listings.subjects import FILM_COLUMNS, READERS, THEATRE_COLUMNS, Subjects

Value = TypeVar("Value")
Cells = tuple[str, ...]
Terms = tuple[Any, ...]
CONCESSIONS = ("child price", "senior price", "student price")
TERM_COLUMNS = ("format", "price", "seats", "screen", *CONCESSIONS, "access", "currency")
TOTALS = ("total", "totals", "sum", "grand total")


class Draft(NamedTuple):
    """A row whose date and time wait until their whole columns have been seen."""

    line: Line
    film: str
    theatre: str
    moment: Cells
    terms: Terms


class Reader:
    """Rows repeat their cells, so each distinct group of cells is read once."""

    def __init__(self, given: Given) -> None:
        self.given = given
        self.faults: list[Fault] = []
        self.warnings: dict[str, Fault] = {}
        self.subjects = Subjects(self.warn, self.fail)
        self.drafts: list[Draft] = []
        self._films: dict[Cells, str] = {}
        self._theatres: dict[Cells, str] = {}
        self._terms: dict[Cells, Terms] = {}
        self._moments: dict[Cells, Cells] = {}

    def fail(self, line: Line, message: str) -> None:
        self.faults.append(Fault(line, message))
        if len(self.faults) >= MOST_FAULTS:
            raise ListingsError(self.faults)

    def warn(self, line: Line, message: str) -> None:
        if len(self.warnings) < MOST_FAULTS:
            self.warnings.setdefault(message, Fault(line, message))

    @without_collections()
    def read(self, sheets: Sequence[Sheet]) -> Listings:
        headless = [fault for sheet in sheets if (fault := self._read_sheet(sheet))]
        if headless and len(headless) == len(sheets):
            raise ListingsError(headless)
        for fault in headless:
            self.warn(Line(), f"The sheet {quoted(fault.line.sheet)} is left out. {fault.message}")
        films, theatres = self.subjects.films(), self.subjects.theatres()
        showings = self._showings(films, theatres)
        if self.faults:
            raise ListingsError(self.faults)
        if not showings:
            raise refusal("The file has no showings below its header.")
        return Listings(
            sorted(films.values(), key=lambda film: (fold(film.title), film.id)),
            sorted(theatres.values(), key=lambda theatre: (fold(theatre.city), fold(theatre.name))),
            showings,
            list(self.warnings.values()),
        )

    def _read_sheet(self, sheet: Sheet) -> Fault | None:
        """Returns why the sheet has no header, if it has none."""
        if not sheet.encoding.startswith("utf") and sheet.encoding:
            self.warn(Line(), f"The file is not UTF-8, and was read as {sheet.encoding}. Check its accents.")
        nearest: tuple[int, list[str]] = (1, [])
        for number, row in islice(sheet.rows, HEADER_WITHIN):
            if required_in(row) == len(REQUIRED):
                self._read_rows(sheet, row, self._columns(Line(number, sheet.name), row))
                return None
            nearest = max(nearest, (number, row), key=lambda one: required_in(one[1]))
        missing = ", ".join(column for column in REQUIRED if column not in columns_in(nearest[1]))
        return Fault(Line(nearest[0], sheet.name), f"There is no header row with these columns: {missing}.")

    def _columns(self, line: Line, header: list[str]) -> dict[str, int]:
        found = columns_in(header)
        for column, places in found.items():
            if len(places) > 1:
                names = " and ".join(quoted(header[place]) for place in places)
                raise ListingsError([Fault(line, f"The columns {names} both give the {column}. Keep one.")])
        columns = {column: places[0] for column, places in found.items()}
        for place, name in enumerate(header):
            if name.strip() and place not in columns.values():
                self.warn(line, f"The column {quoted(name)} is not used.")
        return columns

    def _read_rows(self, sheet: Sheet, header: list[str], columns: dict[str, int]) -> None:
        width = len(header)
        # An absent column reads the empty cell that is added to each row.
        film_cells, theatre_cells, term_cells, moment_cells = (
            itemgetter(*[columns.get(column, -1) for column in group])
            for group in (FILM_COLUMNS, THEATRE_COLUMNS, TERM_COLUMNS, ("date", "time"))
        )
        for number, row in sheet.rows:
            line = Line(number, sheet.name)
            if len(row) != width and not self._fit(line, row, width, is_text=bool(sheet.encoding)):
                continue
            row.append("")
            moment = moment_cells(row)
            if moment not in self._moments and self._is_filler(line, row, header, columns):
                continue
            film = self._films.get(key := film_cells(row)) or self._film(line, key)
            theatre = self._theatres.get(key := theatre_cells(row)) or self._theatre(line, key)
            terms = self._terms.get(key := term_cells(row)) or self._read_terms(line, key)
            if any(map(str.isdigit, moment[0])):  # else the next such row might be filler
                moment = self._moments.setdefault(moment, moment)
            if film and theatre and terms:
                self.drafts.append(Draft(line, film, theatre, moment, terms))
            if len(self.drafts) > MOST_SHOWINGS:
                raise refusal(f"The file has more than {MOST_SHOWINGS:,} showings.", number)

    def _fit(self, line: Line, row: list[str], width: int, is_text: bool) -> bool:
        """Pads a short row, and says whether the row is worth reading."""
        if "".join(row).strip() in ("", "```"):
            return False
        if is_text and "".join(row[width:]).strip():
            self.fail(
                line, "The row has more cells than the header. Put quotes round a cell with a separator."
            )
            return False
        if is_text and len(row) < width:
            self.warn(line, "A row has fewer cells than the header; the rest are taken as empty.")
        row += [""] * (width - len(row))
        return True

    def _is_filler(self, line: Line, row: list[str], header: list[str], columns: dict[str, int]) -> bool:
        filled = [cell for cell in row if cell.strip()]
        if not filled or row[: len(header)] == header:
            return True
        *names, date, time = (fold(row[columns[column]]) for column in REQUIRED)
        totals = not (date or time) and fold(filled[0]) in TOTALS
        units = not any(names) and not any(map(str.isdigit, date + time))
        if totals or units:
            self.warn(line, f"The row that starts {quoted(filled[0])} is no showing, and is left out.")
        return totals or units

    def _film(self, line: Line, key: Cells) -> str:
        if values := self._values(line, FILM_COLUMNS, key):
            self._films[key] = self.subjects.add_film(line, values)
        return self._films.get(key, "")

    def _theatre(self, line: Line, key: Cells) -> str:
        if values := self._values(line, THEATRE_COLUMNS, key):
            self._theatres[key] = self.subjects.add_theatre(line, values)
        return self._theatres.get(key, "")

    def _read_terms(self, line: Line, key: Cells) -> Terms | None:
        if values := self._values(line, TERM_COLUMNS, key):
            try:
                for column in ("price", *CONCESSIONS):
                    values[column], signs = values[column]
                    values["currency"] = prices.narrowed(values["currency"], signs)
            except cells.CellError as error:
                self.fail(line, f"The {column} {error}.")
                return None
            if values["price"] is None:
                values["price"] = prices.DEFAULT_PRICE
            self._terms[key] = tuple(values.values())
        _, price, seats, *_ = key
        if not price.strip():
            self.warn(line, f"A showing without a price costs {prices.DEFAULT_PRICE}.")
        if not seats.strip():
            self.warn(line, f"A showing without a number of seats has {cells.DEFAULT_SEATS}.")
        return self._terms.get(key)

    def _values(self, line: Line, columns: Sequence[str], key: Cells) -> dict[str, Any] | None:
        values = {
            column: self._cell(line, column, READERS[column], cell)
            for column, cell in zip(columns, key, strict=True)
        }
        return None if None in values.values() else values

    def _cell(self, line: Line, column: str, read: Callable[[str], Value], cell: str) -> Value | None:
        try:
            return read(cell)
        except cells.CellError as error:
            subject = "number of seats" if column == "seats" else column
            self.fail(line, f"The {subject}{f' {quoted(cell)}' if cell.strip() else ''} {error}.")
            return None

    def _showings(self, films: dict[str, Film], theatres: dict[str, Theatre]) -> list[Listing]:
        dates = Dates({moment[0] for moment in self._moments})
        times = Times({moment[1] for moment in self._moments})
        days: dict[str, dt.date | None] = {}
        clocks: dict[str, dt.time | None] = {}
        first: dict[tuple[object, ...], Draft] = {}
        showings = []
        seen: dict[tuple[str, prices.Currencies], Line] = {}
        for draft in self.drafts:
            seen.setdefault((draft.theatre, draft.terms[-1]), draft.line)
        currencies = prices.settle(seen, {id: one.name for id, one in theatres.items()}, self.fail)
        for draft in self.drafts:
            line, film, theatre, (date, time), terms = draft
            day = days[date] = days.get(date) or self._cell(line, "date", dates.read, date)
            clock = clocks[time] = clocks.get(time) or self._cell(line, "time", times.read, time)
            if not day or not clock:
                continue
            twin = first.setdefault((film, theatre, day, clock, terms[0], terms[3]), draft)
            if twin is draft:
                fields = (films[film], theatres[theatre], day, clock, *terms[:-1], currencies[theatre])
                showings.append(Listing._make(fields))
            elif twin.terms == terms:
                self.warn(line, f"This repeats {twin.line}, and is left out.")
            else:
                self.fail(line, f"This showing is also on {twin.line}, with another price or other seats.")
        return showings
