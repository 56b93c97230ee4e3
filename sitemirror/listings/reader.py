"""Reads a whole listings file, or says what is wrong with it, line by line."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sitemirror.bulk import without_collections
from sitemirror.catalogue import Film, Theatre, fold
from sitemirror.listings import prices
from sitemirror.listings.columns import FILM, MOMENT, TERMS, THEATRE
from sitemirror.listings.faults import MOST_SHOWINGS, Fault, Line, ListingsError, Report, quoted, refusal
from sitemirror.listings.moments import Moment, Moments
from sitemirror.listings.result import Given, Listing, Listings
from sitemirror.listings.sheets import Sheet
from sitemirror.listings.subjects import Subjects
from sitemirror.listings.tables import NoTable, Table
from sitemirror.listings.terms import Terms, read_terms

Cells = tuple[str, ...]
FILM_CELLS = slice(len(FILM))
THEATRE_CELLS = slice(len(FILM), len(FILM) + len(THEATRE))
TERM_CELLS = slice(THEATRE_CELLS.stop, -len(MOMENT))
MOMENT_CELLS = slice(-len(MOMENT), None)


class Offer(NamedTuple):
    terms: Terms
    cells: Cells  # as written, for a note beside a time to change


class Draft(NamedTuple):
    """An entry whose dates and times wait until all the others have been seen."""

    line: Line
    film: str
    theatre: str
    moment: Cells
    offer: Offer


class Reader:
    """Rows repeat their cells, so each distinct group of cells is read once."""

    def __init__(self, given: Given, report: Report) -> None:
        self.given, self.report = given, report
        self.subjects = Subjects(report)
        self.drafts: list[Draft] = []
        self.footnotes: dict[str, str] = {}
        self._films: dict[Cells, str] = {}
        self._theatres: dict[Cells, str] = {}
        self._offers: dict[Cells, Offer] = {}
        self._moments: dict[Cells, Cells] = {}

    @without_collections()
    def read(self, sheets: Sequence[Sheet]) -> Listings:
        names = [sheet.name for sheet in sheets]
        unread = [
            fault
            for sheet in sheets
            if (fault := self._read_table(Table(sheet, names, self.given, self.report)))
        ]
        if unread and len(unread) == len(sheets):
            raise ListingsError([*unread, *self.report.faults])
        for fault in unread:
            self.report.warn(Line(), f"The sheet {quoted(fault.line.sheet)} is left out. {fault.message}")
        showings = self._showings(self.subjects.films(), self.subjects.theatres())
        if self.report.faults:
            raise ListingsError(self.report.faults)
        if not showings:
            raise refusal("The file has no showings below its header.")
        films = {showing.film.id: showing.film for showing in showings}
        theatres = {showing.theatre.id: showing.theatre for showing in showings}
        return Listings(
            sorted(films.values(), key=lambda film: (fold(film.title), film.id)),
            sorted(theatres.values(), key=lambda theatre: (fold(theatre.city), fold(theatre.name))),
            showings,
            list(self.report.warnings.values()),
        )

    def _read_table(self, table: Table) -> Fault | None:
        """Returns why the sheet is no programme, if it is none."""
        before = len(self.drafts)
        try:
            for line, row in table.entries():
                film = self._films.get(key := row[FILM_CELLS]) or self._film(line, key)
                theatre = self._theatres.get(key := row[THEATRE_CELLS]) or self._theatre(line, key)
                offer = self._offers.get(key := row[TERM_CELLS]) or self._offer(line, key)
                moment = self._moments.setdefault(key := row[MOMENT_CELLS], key)
                if film and theatre and offer:
                    self.drafts.append(Draft(line, film, theatre, moment, offer))
                if len(self.drafts) > MOST_SHOWINGS:
                    raise _too_many(line)
        except NoTable as error:
            if len(self.drafts) == before:
                return error.fault
            self.report.fail(*error.fault)
        self.footnotes |= table.footnotes
        return None

    def _film(self, line: Line, key: Cells) -> str:
        self._films[key] = self.subjects.add_film(line, key)
        return self._films[key]

    def _theatre(self, line: Line, key: Cells) -> str:
        self._theatres[key] = self.subjects.add_theatre(line, key)
        return self._theatres[key]

    def _offer(self, line: Line, key: Cells) -> Offer | None:
        if terms := read_terms(line, dict(zip(TERMS, key, strict=True)), self.report):
            self._offers[key] = Offer(terms, key)
        return self._offers.get(key)

    def _noted(self, line: Line, offer: Offer, moment: Moment) -> Offer | None:
        row, noted = dict(zip(TERMS, offer.cells, strict=True)), dict(moment.cells)
        if "access" in noted:
            noted["access"] += f", {row['access']}"
        return self._offers.get(key := tuple((row | noted).values())) or self._offer(line, key)

    def _each_start(self) -> Iterator[tuple[Draft, Moment, Terms]]:
        moments = Moments(self._moments, self.given.today, self.footnotes, self.report)
        known: dict[Cells, list[Moment] | None] = {}
        count = 0
        for draft in self.drafts:
            if (found := known.get(draft.moment)) is None:
                found = known[draft.moment] = moments.read(draft.line, draft.moment)
            if (count := count + len(found or ())) > MOST_SHOWINGS:
                raise _too_many(draft.line)
            for moment in found or ():
                if offer := self._noted(draft.line, draft.offer, moment) if moment.cells else draft.offer:
                    yield draft, moment, offer.terms

    def _showings(self, films: dict[str, Film], theatres: dict[str, Theatre]) -> list[Listing]:
        first: dict[tuple[str, str, dt.date, dt.time, str, str], tuple[Line, Terms]] = {}
        signs: dict[tuple[str, prices.Currencies], Line] = {}
        local: dict[tuple[str, dt.date, dt.time], tuple[dt.date, dt.time]] = {}
        for (line, film, theatre, _, _), (day, time, _), terms in self._each_start():
            if not 4 <= time.hour < 23 or time.tzinfo:  # clocks change at night
                if (key := (theatres[theatre].timezone, day, time)) not in local or time.tzinfo:
                    local[key] = self._on_the_clock(line, *key)
                day, time = local[key]
            signs.setdefault((theatre, terms.currencies), line)
            twin = first.setdefault(
                (film, theatre, day, time, terms.format, terms.screen), mine := (line, terms)
            )
            if twin is mine:
                continue
            if twin[1][:-1] == terms[:-1]:
                self.report.warn(line, f"This repeats {twin[0]}, and is left out.")
            else:
                fix = "If they are two, give each its screen."
                self.report.fail(
                    line, f"This showing is also on {twin[0]}, with other prices, seats or access. {fix}"
                )
        currencies = prices.settle(signs, {id: one.name for id, one in theatres.items()}, self.report.fail)
        return [
            Listing._make((films[film], theatres[theatre], day, time, *terms[:-1], currencies[theatre]))
            for (film, theatre, day, time, _, _), (_, terms) in first.items()
        ]

    def _on_the_clock(self, line: Line, named: str, day: dt.date, time: dt.time) -> tuple[dt.date, dt.time]:
        zone, written = ZoneInfo(named or self.given.timezone), dt.datetime.combine(day, time)
        moment = written.replace(tzinfo=time.tzinfo or zone).astimezone(dt.UTC).astimezone(zone)
        moved = moment.replace(tzinfo=None) != written.replace(tzinfo=None)
        clock = f"{time:%H:%M} on {day}"
        if moved and not time.tzinfo:
            self.report.fail(
                line, f"There is no {clock} in {zone}: the clocks go forward. Write {moment:%H:%M}."
            )
        elif moved and not named:
            self.report.fail(
                line, f"{clock} has an offset that is not {zone}’s. Add a timezone column, or drop it."
            )
        elif moment.utcoffset() != moment.replace(fold=1).utcoffset():
            self.report.warn(
                line, f"{clock} comes twice in {zone}, as the clocks go back. The first is meant."
            )
        return moment.date(), moment.time().replace(fold=0)


def _too_many(line: Line) -> ListingsError:
    return ListingsError([Fault(line, f"The file has more than {MOST_SHOWINGS:,} showings.")])
