"""What can be sold at this moment: the catalogue, less what has started and what the ledger has sold."""

import datetime as dt
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from zoneinfo import ZoneInfo

from sitemirror.carts import NOBODY, Bill, Contact
from sitemirror.catalogue import Catalogue, Film, Showing, Theatre, showing_in
from sitemirror.ledger import CodeTakenError, Ledger
from sitemirror.orders import Order

Clock = Callable[[], dt.datetime]  # aware, in the site's time zone
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ"  # none that looks like a digit
CODE_DIGITS = "23456789"


class BoxOffice:
    """Made for one request, so that a page sees one moment and one programme."""

    def __init__(self, catalogue: Catalogue, ledger: Ledger, now: dt.datetime, chance: Random) -> None:
        self.catalogue = catalogue
        self.ledger = ledger
        self.now = now
        self._chance = chance
        self._timezones = catalogue.programme(dt.date.min).timezones
        self.programme = catalogue.programme(self.today())

    def today(self, theatre: Theatre | None = None) -> dt.date:
        """The date at a theatre, or the earliest at any."""
        zones = [theatre.timezone] if theatre else self._timezones
        return min((self._local(zone).date() for zone in zones), default=self.now.date())

    def showings(
        self, films: Sequence[Film], theatres: Sequence[Theatre], first: dt.date, last: dt.date
    ) -> list[Showing]:
        """Those that have not started, in order of time, each with the seats that are left."""
        coming = self._coming(self.catalogue.showings(films, theatres, first, last))
        ids = [showing.id for showing in coming]
        sold = self.ledger.sold(ids)
        return [
            showing._replace(seats=max(0, showing.seats - sold[id])) if id in sold else showing
            for id, showing in zip(ids, coming, strict=True)
        ]

    def listed(self, id: str) -> Showing | None:
        """A showing that has not started, with all its seats."""
        showing = showing_in(id, self.catalogue)
        return showing if showing and self._coming([showing]) else None

    def unsold(self, listed: Showing) -> Showing:
        sold = self.ledger.sold([listed.id]).get(listed.id, 0)
        return listed._replace(seats=max(0, listed.seats - sold))

    def secret(self) -> str:
        return f"{self._chance.getrandbits(128):032x}"

    def sell(
        self, listed: Showing, tickets: int, key: str, bill: Bill | None = None, contact: Contact = NOBODY
    ) -> Order:
        while True:
            with suppress(CodeTakenError):
                order = replace(self._draft(listed, tickets, key), bill=bill, contact=contact)
                return self.ledger.place(order, listed.seats)

    def _draft(self, showing: Showing, tickets: int, key: str) -> Order:
        alphabets = [CODE_LETTERS, CODE_LETTERS, CODE_DIGITS, *[CODE_LETTERS + CODE_DIGITS] * 4]
        return Order(
            code="".join(self._chance.choice(alphabet) for alphabet in alphabets),
            token=self.secret(),
            key=key,
            showing=showing.id,
            movie=showing.film.title,
            theatre=showing.theatre.name,
            city=showing.theatre.city,
            day=showing.day,
            time=showing.time,
            format=showing.format,
            screen=showing.screen,
            tickets=tickets,
            price=showing.price,
            currency=showing.currency,
            placed=self.now.astimezone(dt.UTC),
            starts=showing.starts(self.now),
        )

    def _coming(self, showings: Sequence[Showing]) -> list[Showing]:
        moments = {zone: self._local(zone) for zone in {showing.theatre.timezone for showing in showings}}
        clocks = {zone: (moment.date(), moment.time()) for zone, moment in moments.items()}
        coming = [one for one in showings if (one.day, one.time) > clocks[one.theatre.timezone]]
        return sorted(coming, key=lambda showing: (showing.day, showing.time, showing.format))

    def _local(self, timezone: str) -> dt.datetime:
        return self.now.astimezone(ZoneInfo(timezone)) if timezone else self.now
