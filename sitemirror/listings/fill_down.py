"""Fills the cells that are left empty because they are the same as above."""

from sitemirror.listings.columns import FIELDS, FILM, TERMS, Row
from sitemirror.listings.faults import Line, Report, quoted
from sitemirror.listings.headers import Header
from sitemirror.listings.moments import date_and_time

DATE = ("date", "until", "days")


class FillDown:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.film_heading: tuple[Line, Row] | None = None  # a film without times, until a row takes it up
        self.has_film_headings = False
        self._above = dict.fromkeys(FIELDS, "")
        self._terms: dict[str, Row] = {}  # the current film's latest row in each format

    def remember(self, cells: Row, new_film: bool) -> None:
        self._above = cells
        if new_film:
            self._terms = {}
        self._terms[cells["format"]] = cells

    def head(self, said: Row) -> None:
        """Takes in a heading that names a day, a place or a screen."""
        self._above = self._above | dict.fromkeys(DATE if "date" in said else (), "") | said

    def head_film(self, heading: tuple[Line, Row] | None) -> None:
        if self.film_heading:
            line, row = self.film_heading
            self.report.warn(
                line, f"The row that starts {quoted(row['movie'])} has no times, and is left out."
            )
        self.film_heading = heading

    def filled(self, line: Line, cells: Row, header: Header, context: Row) -> Row:
        empty = {column for column, cell in cells.items() if not cell.strip()}
        new_film = "movie" not in empty or header.has_films_in_cells
        if self.film_heading and not new_film:
            self.remember(self._above | dict.fromkeys((*FILM, *TERMS), "") | self.film_heading[1], True)
            self.film_heading, self.has_film_headings = None, True
        self.head_film(None)
        same: list[str] = [] if new_film else [*FILM]
        if "city" in empty or cells["city"] == self._above["city"]:
            same += ["theatre", "city"]
        if "date" in empty and not date_and_time(cells["time"]):
            same += DATE
        if header.is_by_screen:
            same.append("screen")
        filling = {column: context.get(column, "") for column in ("theatre", "city")}
        filling |= {} if new_film else self._same_terms(cells, empty)
        filling |= {column: self._above[column] for column in same if self._above[column]}
        filling = {column: cell for column, cell in filling.items() if cell and column in empty}
        for column, cell in filling.items():
            if column in header.columns and column not in FILM[1:] and cell != context.get(column):
                self.report.warn(line, f"An empty {column} cell is taken to be the same as above.")
        self.remember(cells | filling, new_film)
        return self._above

    def _same_terms(self, cells: Row, empty: set[str]) -> Row:
        """For a film's further row. An empty format beside a price of its own is the standard one."""
        format = next(iter(self._terms), "") if empty >= {"format", "price"} else cells["format"]
        earlier = self._terms.get(format, {})
        same = {*TERMS} - {"access"} if "price" in empty else {"seats", "screen", "currency"}
        if "screen" not in empty and cells["screen"] != earlier.get("screen"):
            same.remove("seats")
        return {column: cell for column, cell in earlier.items() if column in same}
