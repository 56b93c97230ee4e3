"""Tells from a header row how a table is laid out: as a list, or as a grid of days or screens."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from operator import itemgetter

from sitemirror.catalogue import fold
from sitemirror.listings.cells import is_screen
from sitemirror.listings.columns import FIELDS, LAST_RANK, Row, columns_in, meanings
from sitemirror.listings.faults import Fault, Line, ListingsError, Report, quoted
from sitemirror.listings.moments import SURE_TIME, date_and_time
from sitemirror.listings.prices import CONCESSIONS, sign_in
from sitemirror.listings.sheets import Merged
from sitemirror.listings.spans import is_day, span_of
from sitemirror.listings.times import starts_with_time

# What a heading can say in place of a column.
CONTEXT = (
    *("theatre", "city", "address", "postcode", "date", "screen", "currency"),
    "period",
    "sign",
    "kinds",
    "",
)
DITTO = frozenset({'"', "''", "〃", "“", "”", "ditto", "same", "as above", "Same", "As above"})
NO_SHOW = re.compile(
    r"[-–—/.]*|n/?a|none|closed|dark|no(?: (?:show|showing|screening|performance|film)s?)?", re.I
)
CANCELLED = frozenset(
    case(word)
    for word in ("cancelled", "canceled", "postponed")
    for case in (str.lower, str.title, str.upper)
)
NOT_PLAIN = DITTO | CANCELLED
NO_TICK = frozenset({"0", "n", "false"})
FILM_AND_TIMES = re.compile(
    rf"(?is)(?P<time>(?:{SURE_TIME}(?: ?[ap]m)?[\s,&/]*)+)[\s:–—-]*(?P<movie>.+)"
    rf"|(?P<title>.+?)[\s,:–—@-]+\(?(?P<times>{SURE_TIME}.*)"
)


class Header:
    def __init__(self, line: Line, names: Sequence[str]) -> None:
        self.line, self.names, self.width = line, names, len(names)
        copies = {place for place, name in enumerate(names) if isinstance(name, Merged)}
        self.found = columns_in(names, copies)
        self.columns = {column: places[0] for column, places in self.found.items()}
        taken = {place for places in self.found.values() for place in places}
        others = {place: name for place, name in enumerate(names) if place not in taken}
        self.days = {place: name for place, name in others.items() if is_day(name)}
        self.screens = {place: name for place, name in others.items() if is_screen(name)}
        if "movie" in self.columns and "time" in self.columns:
            self.days, self.screens = self.days if len(self.days) > 1 else {}, {}
        if (
            len(self.days.keys() - copies) > 1
            and not names[0].strip()
            and self.columns.keys().isdisjoint(("movie", "time"))
        ):
            self.columns["movie"] = 0  # a grid's corner is often left empty
        if "end time" in map(fold, others.values()):
            self.columns.pop("until", None)  # it is when one showing ends
        self.across = dict(self.days or self.screens)
        for place in range(1, self.width):  # a day's further columns, once its merged name is lost
            if not names[place].strip() and place - 1 in self.across:
                self.across[place] = self.across[place - 1]
        self.has_films_in_cells = bool(self.across) and "movie" not in self.columns
        self.is_by_screen = self.columns.get("screen", self.width) < self.columns.get("movie", 1)

        # More times may follow "Times" under no name, or under one that is merged across them.
        self.times = self.found.get("time", [])
        plural = bool(self.times) and fold(names[self.times[0]]).endswith(("times", "ings"))
        for place in range(self.times[-1] + 1, self.width) if self.times else ():
            if place not in copies and (names[place].strip() or not plural):
                break
            self.times = [*self.times, place]
        self.times_run_on = plural and self.times[-1] == self.width - 1

        absent = {name: self.width + CONTEXT.index(name if name in CONTEXT else "") for name in FIELDS}
        self.pick = itemgetter(*(absent | self.columns).values())  # of a row followed by its context
        needed = ("time", "date", "movie", "theatre", "city", *["screen"] * self.is_by_screen)
        self._needed = [self.columns[column] for column in needed if column in self.columns]
        self._is_list = not self.across and len(self.times) < 2 and "movie" in self.columns
        self._weekly = "date" in self.columns and re.match("week|w ?c$", fold(names[self.columns["date"]]))

    def is_whole(self, row: list[str]) -> bool:
        """Whether a row is plainly one entry, with nothing to take from those above."""
        if not self._is_list or len(row) != self.width or self._weekly:
            return False
        time, *names = map(row.__getitem__, self._needed)
        return time[:1].isdigit() and all(names) and time not in names and NOT_PLAIN.isdisjoint(row)

    @property
    def missing(self) -> list[str]:
        """Why this is no header, if it is none. Headings may yet supply a film, a date and a place."""
        has = self.columns.keys()
        if "movie" in has:
            return [] if has & {"date", "time"} or self.across else ["date", "time"]
        if has >= {"date", "time"} or (has & {"date", "time"} and len(self.across) > 1):
            return []
        if len(self.days) > 1 and "screen" in has:
            return []
        return [column for column in ("movie", "date", "time") if column not in has]

    def above(self, row: Sequence[str]) -> "Header | None":
        """Both rows as one header, if `row` goes on with it: "Price" over "Child", or "Fri" over "8 Jan"."""
        pairs = list(zip_longest(self.names, row, fillvalue=""))
        lower = [(upper, cell) for upper, cell in pairs if cell.strip() and cell != upper]
        dated = [bool(span_of(cell)) and is_day(f"{upper} {cell}") and is_day(upper) for upper, cell in lower]
        if len(lower) < 2 or not all(
            day or meanings(cell) for day, (_, cell) in zip(dated, lower, strict=True)
        ):
            return None
        if any(re.fullmatch(r"\d\d?\.\d\d?", cell) for _, cell in lower):
            return None
        return Header(self.line, [_stacked(upper, cell) for upper, cell in pairs])

    def check(self, first: Sequence[str], report: Report) -> None:
        """`first` is the first entry's row."""
        for column, places in self.found.items():
            if len(places) > 1 and not (column == "time" and self._are_times(places)):
                names = " and ".join(quoted(self.names[place]) for place in places)
                raise ListingsError(
                    [Fault(self.line, f"The columns {names} both give the {column}. Keep one.")]
                )
        used = {*self.columns.values(), *self.times, *self.across}
        for place, name in enumerate(self.names):
            if not name.strip() or place in used or isinstance(name, Merged):
                continue
            if "price" not in self.columns and (
                re.search(r"(?i)\bprices?\b", name) or re.fullmatch(r"[$£€] ?\d\d?([.,]\d\d?)?", first[place])
            ):
                report.fail(
                    self.line, f"{quoted(name)} may hold prices. Name the full price’s column “Price”."
                )
            elif self.days.keys() & {place - 1, place + 1} and re.search(r"\d", name):
                report.fail(self.line, f"The column {quoted(name)} is not a day like Fri 12 March.")
            else:
                report.warn(self.line, f"The column {quoted(name)} is not used.")

    def context(self) -> Row:
        """What the price columns' names say: "Price (£)", or "Adult / Child"."""
        priced = (self.columns.get(column) for column in ("price", *CONCESSIONS, "concession"))
        signs = (sign_in(self.names[place]) for place in priced if place is not None)
        kinds = self.names[self.columns["price"]] if "price" in self.columns else ""
        return {"kinds": kinds} | ({"sign": sign} if (sign := next(filter(None, signs), "")) else {})

    def entries(self, row: Sequence[str]) -> Iterator[tuple[int, Row]]:
        """Each column in which the row has showings, with what that column and its cell say of them."""
        times = [(place, row[place]) for place in self.times if self._has_times(place, row[place])]
        if not self.across:
            yield from ((place, {"time": cell}) for place, cell in times)
            if not times and "date" in self.columns and date_and_time(row[self.columns["date"]]):
                yield self.columns["date"], {}
        for place, name in self.across.items():
            cell = row[place].strip()
            if not _shows(cell) or not (self.names[place].strip() or starts_with_time(cell)):
                continue
            span = span_of(name)
            said = {"screen" if not self.days else "date" if span and span.runs else "days": name}
            if "movie" in self.columns and self.times:
                yield from (
                    (place, said | {"time": time}) for _, time in times if cell.lower() not in NO_TICK
                )
            elif "movie" in self.columns:
                yield place, said | {"time": cell}
            elif self.times:
                yield place, said | {"movie": cell}
            else:
                yield from ((place, said | one) for one in _films_and_times(cell))

    def dated(self, cells: Row, said: Row) -> Row:
        """A date under "Week commencing", or beside a grid of weekdays, is the first of seven."""
        span = span_of(cells["date"])
        if "date" in said:
            return cells | {"until": "", "days": ""}
        if span and span.is_one_day and not cells["until"] and (self._weekly or "days" in said):
            return cells | {"date": f"week of {cells['date']}"}
        return cells | {"date": cells["days"]} if "days" in said and not cells["date"] else cells

    def _has_times(self, place: int, cell: str) -> bool:
        named = self.names[place].strip() or starts_with_time(cell)
        return bool(named) and _shows(cell) and not isinstance(cell, Merged)

    def _are_times(self, places: Sequence[int]) -> bool:
        names = [self.names[place] for place in places]
        return len(set(names)) == 1 or all(meanings(name)["time"] == LAST_RANK for name in names)


def _shows(cell: str) -> bool:
    return not NO_SHOW.fullmatch(cell.strip())


def _stacked(upper: str, lower: str) -> str:
    if not lower.strip() or lower == upper:
        return upper
    both = f"{upper} {lower}"
    return both if is_day(both) or meanings(both) else lower


def _films_and_times(cell: str) -> Iterator[Row]:
    """Of "Conclave 14:00, 19:30" or "19:30 Conclave": a film a line, or its times on the line below it."""
    title, found = "", False
    for line in filter(None, map(str.strip, re.split(r"[\n;]", cell[:4000]))):
        if re.fullmatch(rf"(?i)(?:{SURE_TIME}(?: ?[ap]m)?[\s,&/]*)+", line):
            yield {"movie": title, "time": line}
        elif parts := FILM_AND_TIMES.fullmatch(line):
            title = parts["movie"] or parts["title"]
            yield {
                "movie": title,
                "time": parts["time"] or parts["times"].removesuffix(")" * ("(" not in parts["times"])),
            }
        else:
            if title and not found:
                yield {"movie": title, "time": ""}
            title, found = line, False
            continue
        found = True
    if not found:
        yield {"movie": title, "time": ""}
