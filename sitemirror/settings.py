"""The served site's settings."""

import datetime as dt
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from tzlocal import get_localzone_name

from sitemirror.preferences import PreferenceError, Preferences

SMTP_PORTS = {"smtp": 25, "smtps": 465}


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
    smtp_url: str = field(default="", repr=False)  # without one no e-mail is sent
    mail_from: str = ""
    public_url: str = ""  # for links in e-mails

    def __post_init__(self) -> None:
        if not self.smtp_url:
            return
        try:
            url = urlsplit(self.smtp_url)
            usable = url.scheme in SMTP_PORTS and url.hostname and url.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise SiteError("USHER_SMTP_URL must be like smtp://HOST:25 or smtps://USER:PASSWORD@HOST.")
        if not re.fullmatch(r"[^@\r\n]+@[^@\s]+", self.mail_from):
            raise SiteError("With USHER_SMTP_URL, set USHER_MAIL_FROM to the sender's address.")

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
            smtp_url=environment.get("USHER_SMTP_URL", ""),
            mail_from=environment.get("USHER_MAIL_FROM", ""),
            public_url=environment.get("USHER_SITE_PUBLIC_URL", "").rstrip("/"),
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
