"""Which showing in new listings each booked showing has become. These are proposals, which staff correct."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sitemirror.catalogue import Catalogue, Showing, showing_in
from sitemirror.orders import Order
from sitemirror.search import alike

Matches = Mapping[str, str]  # from a booked showing's id to its successor's, or to "" if it is removed
NEAR = dt.timedelta(days=7)


@dataclass(frozen=True, slots=True)
class Change:
    """What becomes of one showing that has orders."""

    orders: Sequence[Order]
    successor: Showing | None  # where their seats will be held
    doubtful: bool = field(default=False, compare=False)  # it has none, but a new showing may be it

    @property
    def tickets(self) -> int:
        return sum(order.tickets for order in self.orders)

    @property
    def description(self) -> str:
        """Empty if nothing changes for its buyers."""
        first, new = self.orders[0], self.successor
        if not new:
            return "" if all(order.removed for order in self.orders) else "removed"
        day = f"{new.day} " * (new.day != first.day)
        notes = {
            "listed again": first.removed,
            f"moved to {day}{new.time:%H:%M} ({new.format})": (first.day, first.time, first.format)
            != (new.day, new.time, new.format),
            f"now {new.film.title}": new.film.title != first.movie and new.film.id != _ids(first)[0],
            f"now at {new.theatre.name}": new.theatre.id != _ids(first)[1],
            f"now on screen {new.screen}": first.screen and new.screen not in ("", first.screen),
            f"{self.tickets} sold of {new.seats} seats": self.tickets > new.seats,
        }
        return "; ".join(note for note, holds in notes.items() if holds)

    def __str__(self) -> str:
        first, codes = self.orders[0], ", ".join(order.code for order in self.orders)
        showing = f"{first.movie} at {first.theatre}, {first.day} {first.time:%H:%M}"
        doubt = " If it is one of the new showings, match it on the staff pages instead." * self.doubtful
        return f"{showing}: {self.description}. Orders: {codes}.{doubt}"


class Review:
    def __init__(self, old: Catalogue, new: Catalogue, orders: Sequence[Order], now: dt.datetime) -> None:
        self.old = old
        self.new = new
        self.now = now
        self.booked: defaultdict[str, list[Order]] = defaultdict(list)
        for order in orders:
            self.booked[order.showing].append(order)
        self._before, self._after = old.programme(dt.date.min), new.programme(dt.date.min)

    def changes(self, corrections: Matches) -> list[Change]:
        """One for each booked showing, changed or not, in order of time."""
        kept = {id: showing_in(corrections.get(id, id), self.new) for id in self.booked}
        taken = {showing.id for showing in kept.values() if showing}
        lost: defaultdict[tuple[str, dt.date], list[Order]] = defaultdict(list)
        for id, orders in self.booked.items():
            if not kept[id] and id not in corrections and not all(order.removed for order in orders):
                lost[_ids(orders[0])[1], orders[0].day].append(orders[0])
        doubtful = set()
        for place, firsts in lost.items():
            vanished, appeared = self._differences(*place)
            appeared = [one for one in appeared if one.id not in taken]
            guesses = self._guess(firsts, vanished, appeared)
            kept |= guesses
            taken |= {showing.id for showing in guesses.values()}
            free = [one for one in appeared if one.id not in taken]
            doubtful |= {
                one.showing for one in firsts if not kept[one.showing] and (free or self._elsewhen(one))
            }
        found = [Change(orders, kept[id], id in doubtful) for id, orders in self.booked.items()]
        return sorted(found, key=lambda change: change.orders[0].starts)

    def candidates(self, order: Order) -> list[Showing]:
        """All that its theatre shows that day, and its film's new showings there within a week."""
        showings = self._day(self.new, _ids(order)[1], order.day) + self._elsewhen(order)
        return [one for one in showings if one.starts(self.now) > self.now]

    def _guess(
        self, firsts: Sequence[Order], vanished: Sequence[Showing], appeared: Sequence[Showing]
    ) -> dict[str, Showing]:
        """One to one, nearest first. Booked showings choose before others, so that their seats stay sold."""
        pairs = []
        for order in firsts:
            film = _ids(order)[0]
            gone = [one.id for one in vanished if one.film.id == film]
            come = [one for one in appeared if self._same_film(order, one)]
            # Where as many come as go, the whole day may have shifted.
            shifted = (
                come[gone.index(order.showing)] if len(gone) == len(come) and order.showing in gone else None
            )
            for one in come:
                apart = abs(_minutes(one.time) - _minutes(order.time))
                unlike = (one.format != order.format) + (one.screen != order.screen)
                pairs.append(((one != shifted and apart > 0, apart, unlike), order.showing, one))
        guesses: dict[str, Showing] = {}
        for _, id, one in sorted(pairs, key=lambda pair: pair[0]):
            if id not in guesses and one not in guesses.values():
                guesses[id] = one
        return guesses

    def _same_film(self, order: Order, showing: Showing) -> bool:
        film = _ids(order)[0]
        renamed = film not in self._after.films and showing.film.id not in self._before.films
        return showing.film.id == film or (renamed and alike(order.movie, showing.film.title))

    def _differences(self, theatre: str, day: dt.date) -> tuple[list[Showing], list[Showing]]:
        old, new = ({one.id: one for one in self._day(side, theatre, day)} for side in (self.old, self.new))
        appeared = [one for id, one in new.items() if id not in old and one.starts(self.now) > self.now]
        return [one for id, one in old.items() if id not in new], appeared

    def _day(self, catalogue: Catalogue, id: str, day: dt.date) -> list[Showing]:
        """At that theatre, or, if it has gone, at those of its city that are new."""
        programme = catalogue.programme(dt.date.min)
        was = self._before.theatres.get(id)
        theatres = [
            one
            for one in programme.theatres.values()
            if one.id == id
            or (
                was
                and id not in programme.theatres
                and one.id not in self._before.theatres
                and one.city == was.city
            )
        ]
        showings = catalogue.showings(list(programme.films.values()), theatres, day, day)
        return sorted(showings, key=lambda one: (one.time, one.id))

    def _elsewhen(self, order: Order) -> list[Showing]:
        film, theatre = _ids(order)
        if film not in self._after.films or theatre not in self._after.theatres:
            return []
        subjects = [self._after.films[film]], [self._after.theatres[theatre]]
        near = self.new.showings(*subjects, order.day - NEAR, order.day + NEAR)
        new = [one for one in near if one.day != order.day and not showing_in(one.id, self.old)]
        return sorted(new, key=lambda one: (one.day, one.time))


def _ids(order: Order) -> list[str]:
    """Of its film and its theatre."""
    return order.showing.split(".")[:2]


def _minutes(time: dt.time) -> int:
    return 60 * time.hour + time.minute
