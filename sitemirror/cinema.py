"""The served site's state: what is on sale, and the orders. Pages, staff and commands all start here."""

import datetime as dt
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from sitemirror.catalogue import Catalogue
from sitemirror.demo import DemoCatalogue
from sitemirror.house import House
from sitemirror.layouts import layout_named
from sitemirror.listings import Fault, Given, ListingsError, read_listings
from sitemirror.preferences import Preferences
from sitemirror.review import Change, changes
from sitemirror.settings import SiteError, SiteSettings
from sitemirror.site import Site
from sitemirror.store.catalogue import Edition, SqlCatalogue
from sitemirror.store.database import LISTINGS_LOCK, Database
from sitemirror.store.editions import Editions
from sitemirror.store.ledger import SqlLedger

WARNING_DAYS = 3
UNNAMED = "Box Office"


class Cinema:
    def __init__(self, settings: SiteSettings) -> None:
        self.settings = settings
        try:
            self.layout = layout_named(settings.layout)
        except ValueError as error:
            raise SiteError(str(error)) from None
        self.database = Database(settings.database_url)
        self.database.migrate()
        # Rows from before currencies were stored were sold under the sign of the site's layout.
        self._old_currency = self.database.note("old_currency", self.layout.currency)
        self.ledger = SqlLedger(self.database, self._old_currency)
        self.editions = Editions(self.database)
        self._current: tuple[tuple[Edition | None, str], Site] | None = None

    @classmethod
    def at(cls, data_dir: Path) -> "Cinema":
        """For a command: on the clock that the site last ran by."""
        cinema = cls(SiteSettings.from_environment({**os.environ, "USHER_DATA_DIR": str(data_dir)}))
        cinema.settings = replace(
            cinema.settings,
            timezone=cinema.database.note("timezone", cinema.settings.timezone),
            clock_offset=float(cinema.database.note("clock_offset", str(cinema.settings.clock_offset))),
        )
        return cinema

    def site(self) -> Site:
        """On the listings and preferences that hold now, whichever process changed them."""
        state, current = (self.editions.live(), self.database.note("preferences", "")), self._current
        if not current or current[0] != state:
            current = self._current = (state, self._site(*state))
        return current[1]

    def preferences(self) -> Preferences:
        return self.settings.preferences.with_stored(self.database.note("preferences", ""))

    def prefer(self, changes: Mapping[str, object]) -> None:
        """Raises `PreferenceError`."""
        stored = self.preferences().but(changes).stored_beside(self.settings.preferences)
        self.database.set_note("preferences", stored)

    def review(self, edition: Edition) -> list[Change]:
        orders = self.ledger.upcoming(self.settings.now())
        return changes(orders, self.site().catalogue, self._catalogue(edition))

    def publish(self, edition: Edition) -> list[Change]:
        with self.database.write(LISTINGS_LOCK) as connection:
            found = self.review(edition)
            if not self.editions.publish(connection, edition):
                raise SiteError("These listings were already published or discarded. Upload them again.")
            for change in found:
                if change.successor and change.moved:
                    for order in change.orders:
                        self.ledger.move(connection, order, change.successor.id)
        return found

    def running_out(self, edition: Edition | None) -> str:
        """A warning, if imported listings have ended or soon will."""
        left = (edition.last_day - self._today()).days if edition else WARNING_DAYS + 1
        if not edition or left > WARNING_DAYS:
            return ""
        if left < 0:
            return f"The listings ended on {edition.last_day}: nothing is on sale."
        when = ("today", "tomorrow")[left] if left < 2 else f"in {left} days"
        return f"The listings end {when}, on {edition.last_day}."

    def close(self) -> None:
        self.database.engine.dispose()

    def _site(self, edition: Edition | None, stored: str) -> Site:
        catalogue, preferences = self._catalogue(edition), self.settings.preferences.with_stored(stored)
        if isinstance(catalogue, DemoCatalogue):
            house = House(preferences.cinema_name, catalogue.pages | preferences.pages())
        else:
            house = House(preferences.cinema_name or UNNAMED, preferences.pages(), demo=False)
        return Site(
            catalogue,
            self.ledger,
            self.layout
            if house.demo
            else replace(self.layout, promotions=0, footer_lines=0, newsletter=False),
            self.settings.now,
            edition=f"{edition!r} {preferences!r}",
            selling=preferences.selling(house.demo),
            house=house,
        )

    def _catalogue(self, edition: Edition | None) -> Catalogue:
        if edition:
            return SqlCatalogue(self.database, edition, self._old_currency)
        return DemoCatalogue(self._today, self.layout.currency)

    def _today(self) -> dt.date:
        return self.settings.now().date()


def prepare(environment: Mapping[str, str], listings: Path | None = None) -> list[str]:
    """Migrate, and put `listings` on sale if given. Returns warnings to show; raises `SiteError`."""
    cinema = Cinema(SiteSettings.from_environment(environment))
    warnings: list[Fault | str] = []
    try:
        if listings:
            read = read_listings(listings, Given(today=cinema._today(), timezone=cinema.settings.timezone))
            found = cinema.publish(cinema.editions.stage(read, listings.name))
            warnings += [*read.warnings, *map(str, found)]
        return [
            str(warning) for warning in (*warnings, cinema.running_out(cinema.editions.live())) if warning
        ]
    except ListingsError as error:
        raise SiteError(f"{listings} was not imported:\n{error}") from error
    finally:
        cinema.close()
