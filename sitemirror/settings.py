"""The served site's settings."""

import datetime as dt
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from tzlocal import get_localzone_name

from sitemirror.preferences import PreferenceError, Preferences


class SiteError(Exception):
    """A setting or the store is wrong; the message says how."""


@dataclass(frozen=True, slots=True)
class SiteSettings:
    database_url: str
    layout: str = "classic"
    timezone: str = "UTC"
    clock_offset: float = 0  # seconds ahead of the real clock
    staff_password: str = field(default="", repr=False)  # without one there are no staff pages
    preferences: Preferences = field(default_factory=Preferences)  # until staff change them

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "SiteSettings":
        file = Path(environment.get("USHER_DATA_DIR") or ".usher").absolute() / "site.db"
        return cls(
            database_url=environment.get("USHER_SITE_DATABASE_URL") or f"sqlite:///{file}",
            layout=environment.get("USHER_LAYOUT") or "classic",
            timezone=_timezone(environment.get("USHER_TIMEZONE", "")),
            clock_offset=_seconds(environment.get("USHER_CLOCK_OFFSET") or "0"),
            staff_password=environment.get("USHER_STAFF_PASSWORD", ""),
            preferences=_preferences(environment),
        )

    def now(self) -> dt.datetime:
        moment = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=self.clock_offset)
        return moment.astimezone(ZoneInfo(self.timezone))


def _preferences(environment: Mapping[str, str]) -> Preferences:
    try:
        return Preferences.from_environment(environment)
    except PreferenceError as error:
        raise SiteError(str(error)) from None


def _timezone(name: str) -> str:
    try:
        return ZoneInfo(name or get_localzone_name() or "UTC").key
    except (KeyError, ValueError, OSError):
        if not name:
            return "UTC"
        raise SiteError(f"{name!r} is not an IANA time zone, such as America/New_York.") from None


def _seconds(text: str) -> float:
    try:
        if math.isfinite(seconds := float(text)):
            return seconds
    except ValueError:
        pass
    raise SiteError(f"USHER_CLOCK_OFFSET must be a number of seconds, not {text!r}.")
