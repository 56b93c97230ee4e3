"""The served site's state: what is on sale, and the orders. Pages, staff and commands all start here."""

import datetime as dt
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sitemirror.catalogue import Catalogue
from sitemirror.demo import DemoCatalogue
from sitemirror.editing import merged
from sitemirror.house import House
from sitemirror.http import Request, Response
from sitemirror.layouts import layout_named
from sitemirror.listings import Fault, Given, Listings, ListingsError, read_listings
from sitemirror.preferences import Preferences
from sitemirror.review import Change, Matches, Review
from sitemirror.settings import SiteError, SiteSettings
from sitemirror.site import Site
from sitemirror.store.catalogue import Edition, SqlCatalogue
from sitemirror.store.comparison import Differences, differences, night_warning
from sitemirror.store.counter import Counter
from sitemirror.store.database import LISTINGS_LOCK, Database
from sitemirror.store.editions import Editions
from sitemirror.store.ledger import ListingsReplacedError, SqlLedger
from sitemirror.store.moves import carry_out

WARNING_DAYS = 3
LONGEST_SOURCE = 120
OUTDATED = "The listings on sale have changed since this preview was made. Upload the file again."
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
        self.counter = Counter(self.ledger)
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

    def handle(self, request: Request) -> Response:
        while True:
            with suppress(ListingsReplacedError):
                return self.site().handle(request)

    def preferences(self) -> Preferences:
        return self.settings.preferences.with_stored(self.database.note("preferences", ""))

    def prefer(self, changes: Mapping[str, object]) -> None:
        """Raises `PreferenceError`."""
        stored = self.preferences().but(changes).stored_beside(self.settings.preferences)
        self.database.set_note("preferences", stored)

    def given(self, theatre: str = "", city: str = "") -> Given:
        return Given(theatre, city, self.today(), self.settings.timezone)

    def stage(self, listings: Listings, source: str, add: bool = False) -> Edition:
        """To replace the listings on sale, or to add to them. The demo catalogue is always replaced."""
        live = self.editions.live()
        if add and live:
            return self.stage_beside(live, listings, f"{live.source} + {source}"[-LONGEST_SOURCE:])
        return self.editions.stage(listings, source)

    def stage_beside(self, live: Edition, added: Listings, source: str, without: str = "") -> Edition:
        since = self.today() - dt.timedelta(1)  # it may still be yesterday at a theatre
        return self.editions.stage(merged(self._catalogue(live), added, since, without), source, live.id)

    def reviewer(self, edition: Edition, also: Collection[str] = ()) -> Review:
        now = self.settings.now()
        return Review(self.site().catalogue, self._catalogue(edition), self.ledger.upcoming(now, also), now)

    def review(self, edition: Edition) -> list[Change]:
        return [change for change in self.reviewer(edition).changes({}) if change.description]

    def warnings(self, edition: Edition) -> list[str]:
        at_night = night_warning(SqlCatalogue(self.database, edition, self._old_currency))
        return list(filter(None, [at_night, *self.editions.warnings(edition), self.running_out(edition)]))

    def differences(self, edition: Edition) -> Differences | None:
        live = self.editions.live()
        with self.database.read() as connection:
            return differences(connection, live, edition, self.today()) if live else None

    def outdated(self, edition: Edition) -> str:
        return "" if edition.base == self.editions.live_id() else OUTDATED

    def publish(self, edition: Edition, matches: Matches | None = None, ask: bool = False) -> list[Change]:
        """`matches` outrank the guesses. With `ask`, a booked showing in doubt is refused, not removed."""
        matches = matches or {}
        with self.database.write(LISTINGS_LOCK) as connection:
            if not self.editions.publish(connection, edition):
                raise SiteError("These listings were already published or discarded. Upload them again.")
            if outdated := self.outdated(edition):
                raise SiteError(outdated)
            review = self.reviewer(edition, matches.keys())
            changes = review.changes(matches)
            for change in changes:
                first = change.orders[0]
                if (ask and change.doubtful) or (matches.get(first.showing) and not change.successor):
                    raise SiteError(f"Say what {first.movie} on {first.day} at {first.time:%H:%M} becomes.")
            carry_out(connection, changes, review.new, self.preferences().selling(demo=False), review.now)
        return [change for change in changes if change.description]

    def running_out(self, edition: Edition | None) -> str:
        """A warning, if imported listings have ended or soon will."""
        left = (edition.last_day - self.today()).days if edition else WARNING_DAYS + 1
        if not edition or left > WARNING_DAYS:
            return ""
        if not edition.showings:
            return "No showing is listed."
        if left < 0:
            return f"The listings ended on {edition.last_day}: nothing is on sale."
        when = ("today", "tomorrow")[left] if left < 2 else f"in {left} days"
        return f"The listings end {when}, on {edition.last_day}."

    def local(self, moment: dt.datetime) -> dt.datetime:
        return moment.astimezone(self.settings.now().tzinfo)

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
            SqlLedger(self.database, self._old_currency, edition.id if edition else 0),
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
        return DemoCatalogue(self.today, self.layout.currency)

    def today(self) -> dt.date:
        return self.settings.now().date()


def prepare(environment: Mapping[str, str], listings: Path | None = None) -> list[str]:
    """Migrate, and put `listings` on sale if given. Returns warnings to show; raises `SiteError`."""
    cinema = Cinema(SiteSettings.from_environment(environment))
    warnings: list[Fault | str] = []
    try:
        if listings:
            read = read_listings(listings, cinema.given())
            found = cinema.publish(cinema.editions.stage(read, listings.name))
            warnings += [*read.warnings, *map(str, found)]
        return [
            str(warning) for warning in (*warnings, cinema.running_out(cinema.editions.live())) if warning
        ]
    except ListingsError as error:
        raise SiteError(f"{listings} was not imported:\n{error}") from error
    finally:
        cinema.close()
