"""The service's settings, each read from the variable `USHER_<NAME>`."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)
from tzlocal import get_localzone

from worker.addresses import origin_of

# Beyond the connection limit: sockets of operators and of clients being refused, then plain HTTP.
SPARE_SOCKETS = 32
HTTP_THREADS = 32


class SettingsError(ValueError):
    """A variable has a value that cannot be used; the message names it."""


def _web_address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or any(c in text for c in " ;,'\"\n"):
        raise ValueError("expected an address such as https://cinema.example")
    return text.rstrip("/")


def _origin(text: str) -> str:
    if urlsplit(origin := _web_address(text)).path:
        raise ValueError("expected an origin with no path, such as https://cinema.example")
    return origin.lower()


def _words(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Address = Annotated[str, AfterValidator(_web_address)]
Origins = Annotated[tuple[Annotated[str, AfterValidator(_origin)], ...], BeforeValidator(_words)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    data_dir: Path = Path(".usher")
    database_url: str = Field("", repr=False)  # SQLite in the data folder when empty
    redis_url: str = Field("redis://127.0.0.1:6379/0", repr=False)
    site_url: Address = ""  # as workers reach it
    site_public_url: Address = ""  # as customers reach it
    public_url: Address = ""  # the chat, as customers reach it
    trusted_proxies: NonNegativeInt = 0  # how many stand in front and set X-Forwarded-*

    timezone: ZoneInfo | None = None  # the machine's
    clock_offset: float = Field(0, allow_inf_nan=False)  # seconds added to the bot's clock
    city: str = ""
    contact: str = ""  # how to reach staff when none is in the console
    assistant: str = "cinema"
    corpus: Path | None = None
    model: Path | None = None

    max_message_length: int = Field(1000, gt=0, le=10_000)  # characters
    max_messages_per_minute: PositiveInt = 60  # in one conversation
    max_messages: PositiveInt = 1000  # in one conversation
    max_connections: PositiveInt = 1000  # to one instance
    max_browsing: PositiveInt = 24  # turns that use a browser at once, on one instance
    max_connections_per_address: PositiveInt = 50
    max_conversations_per_minute: PositiveInt = 30  # new ones, from one address
    watch_orders: bool = False  # the site is Usher's own, and can be asked what became of an order
    drain_seconds: float = Field(10, ge=0, le=14)  # for turns under way at SIGTERM; gunicorn kills at 15
    survey_seconds: PositiveFloat = 300
    rehearsal_seconds: PositiveFloat = 6 * 3600
    crawl_pages: PositiveInt = 3000
    retention_days: NonNegativeInt = 90  # 0 keeps conversations for good

    embed_origins: Origins = ()
    rasa_origins: Origins = ()
    rasa_token: str = Field("", repr=False)
    metrics_token: str = Field("", repr=False)  # without one, only loopback may read /metrics

    @classmethod
    def from_environment(cls, environ: Mapping[str, str] = os.environ, **overrides: Any) -> "Settings":
        """Empty variables and overrides of None count as unset."""
        values = {name: text for name in cls.model_fields if (text := environ.get(f"USHER_{name.upper()}"))}
        given = {name: value for name, value in overrides.items() if value is not None}
        try:
            return cls.model_validate(values | given)
        except ValidationError as error:
            faults = (
                f"USHER_{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()
            )
            raise SettingsError("; ".join(faults)) from None

    @property
    def store_url(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir.resolve() / 'usher.db'}"

    @property
    def threads(self) -> int:
        """A socket keeps one of gunicorn's threads, so there must be more threads than sockets."""
        return self.max_connections + SPARE_SOCKETS + HTTP_THREADS

    def now(self) -> datetime:
        # Added in UTC: a local time plus seconds is an hour off across daylight saving.
        moment = datetime.now(UTC) + timedelta(seconds=self.clock_offset)
        return moment.astimezone(self.timezone or get_localzone())

    def public_site_address(self, url: str) -> str:
        """An address on the site, as a customer's device reaches it. Another origin's stays as it is."""
        if not self.site_public_url or (self.site_url and origin_of(url) != origin_of(self.site_url)):
            return url
        public = urlsplit(self.site_public_url)
        return urlsplit(url)._replace(scheme=public.scheme, netloc=public.netloc).geturl()
