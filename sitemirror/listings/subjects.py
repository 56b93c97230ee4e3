"""Gathers each film and theatre from the rows that mention it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sitemirror.catalogue import Film, Theatre, fold, identify
from sitemirror.listings import cells
from sitemirror.listings.columns import FILM, THEATRE
from sitemirror.listings.faults import MOST_NAMES, Fault, Line, ListingsError, Report, quoted

READERS: Mapping[str, Callable[[str], Any]] = {
    **dict.fromkeys(("movie", "theatre", "city"), cells.name),
    **dict.fromkeys(("genre", "rating", "director", "cast", "synopsis", "address", "postcode"), cells.text),
    "runtime": cells.runtime,
    "released": cells.released,
    "score": cells.score,
    "timezone": cells.timezone,
}


@dataclass
class Subjects:
    """The first spelling of a name stands, and the first value given for each fact."""

    report: Report
    _films: dict[str, dict[str, Any]] = field(default_factory=dict)
    _theatres: dict[str, dict[str, Any]] = field(default_factory=dict)
    _titles: dict[str, tuple[str, str]] = field(default_factory=dict)
    _cities: dict[str, dict[str, Any]] = field(default_factory=dict)

    def add_film(self, line: Line, row: Sequence[str]) -> str:
        """Its id; nothing after a fault."""
        if not (values := self._values(line, FILM, row)):
            return ""
        # Punctuation counts in a title, but for a stray full stop: "Mother" and "mother!" are two films.
        title = values["movie"]
        id = identify(title.rstrip(".") or title)
        twin_id, twin = self._titles.setdefault(fold(title) or title, (id, title))
        if twin_id != id:
            self.report.warn(line, f"{quoted(title)} and {quoted(twin)} are taken to be different films.")
        self._merge(line, self._films, id, values)
        return id

    def add_theatre(self, line: Line, row: Sequence[str]) -> str:
        if not (values := self._values(line, THEATRE, row)):
            return ""
        name, city = (fold(values[column]) or values[column] for column in ("theatre", "city"))
        self._merge(line, self._cities, city, {"city": values["city"]})
        id = identify(name, city)
        self._merge(line, self._theatres, id, values | self._cities[city])
        return id

    def films(self) -> dict[str, Film]:
        return {id: Film(id, *values.values()) for id, values in self._films.items()}

    def theatres(self) -> dict[str, Theatre]:
        return {id: Theatre(id, *values.values()) for id, values in self._theatres.items()}

    def _values(self, line: Line, columns: Sequence[str], row: Sequence[str]) -> dict[str, Any]:
        pairs = zip(columns, row, strict=True)
        values = {column: self.report.read(line, column, cell, READERS[column]) for column, cell in pairs}
        return {} if None in values.values() else values

    def _merge(self, line: Line, known: dict[str, dict[str, Any]], id: str, values: dict[str, Any]) -> None:
        kept = known.setdefault(id, values)
        kind, name = next(iter(kept.items()))
        if len(known) > MOST_NAMES:
            raise ListingsError([Fault(line, f"The {kind} column has more than {MOST_NAMES:,} names.")])
        for column, value in values.items():
            earlier = kept[column] = kept[column] or value
            if not value or value == earlier:
                continue
            subject = f"The {column}" if column == kind else f"For {quoted(name)}, the {column}"
            clash = f"{subject} is {quoted(str(value))} here but {quoted(str(earlier))} earlier"
            if column == "timezone":
                self.report.fail(line, f"{clash}.")
            else:
                self.report.warn(line, f"{clash}, which is kept.")
