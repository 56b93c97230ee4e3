"""Each site's profile. Every change, a rollback too, is a new version, so none is ever lost."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, Select, insert, select
from sqlalchemy.exc import IntegrityError

from policy.pages.profile import ProfileError, SiteProfile
from service.store.database import Database
from service.store.schema import site_profiles
from service.store.shop_account import ShopAccount


@dataclass(frozen=True, slots=True)
class ProfileVersion:
    version: int = 0  # 0 is the empty profile that every site starts with
    profile: SiteProfile = field(default_factory=SiteProfile)
    previous: int = 0  # the version that a rollback from this one restores
    author: str = ""
    note: str = ""
    created_at: float = 0.0


class Profiles:
    def __init__(self, database: Database, site_url: str) -> None:
        self._database, self._site = database, site_url.rstrip("/")
        self.account = ShopAccount(database, self._site)

    def current(self) -> ProfileVersion:
        return next(iter(self.history(1)), ProfileVersion())

    def history(self, most: int = 50) -> list[ProfileVersion]:
        """Newest first."""
        return self._versions(select(site_profiles).order_by(site_profiles.c.version.desc()).limit(most))

    def get(self, version: int) -> ProfileVersion:
        found = (
            self._versions(select(site_profiles).filter_by(version=version))
            if version
            else [ProfileVersion()]
        )
        if not found:
            raise ProfileError(f"{self._site} has no profile version {version}")
        return found[0]

    def change(self, change: Callable[[SiteProfile], SiteProfile], author: str, note: str) -> ProfileVersion:
        """Store what this makes of the current profile, if that differs."""
        while True:
            current = self.current()
            if (profile := change(current.profile)) == current.profile:
                return current
            if saved := self._save(current.version + 1, profile, current.version, author, note):
                return saved

    def roll_back(self, author: str, to: int | None = None) -> ProfileVersion:
        """Without a version, undo the last change that is not yet undone."""
        current = self.current()
        if to is None and current.profile == SiteProfile() and not current.previous:
            raise ProfileError(f"{self._site} has no earlier profile to go back to")
        old = self.get(current.previous if to is None else to)
        saved = self._save(
            current.version + 1, old.profile, old.previous, author, f"Back to version {old.version}"
        )
        if not saved:
            raise ProfileError("the profile has just been changed by someone else; look at it again")
        return saved

    def _save(
        self, version: int, profile: SiteProfile, previous: int, author: str, note: str
    ) -> ProfileVersion | None:
        saved = ProfileVersion(version, profile, previous, author, note, time.time())
        row = {"version": version, "previous": previous, "author": author, "note": note}
        try:
            with self._database.write() as connection:
                stored = {"site": self._site, "profile": profile.dumps(), "created_at": saved.created_at}
                connection.execute(insert(site_profiles), row | stored)
        except IntegrityError:
            return None
        return saved

    def _versions(self, query: Select[Any]) -> list[ProfileVersion]:
        with self._database.read() as connection:
            return [_version(row) for row in connection.execute(query.filter_by(site=self._site))]


def _version(row: Row[Any]) -> ProfileVersion:
    profile = SiteProfile.loads(row.profile)
    return ProfileVersion(row.version, profile, row.previous, row.author, row.note, row.created_at)
