"""What a site's requests do, as its operator or the site has said. docs/architecture.md has the format."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, get_args
from urllib.parse import parse_qsl, unquote, urlsplit
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from worker.addresses import looks_private, origin_of

Effect = Literal["read", "preparation", "cancellation", "purchase"]  # the gravest last
EFFECTS: tuple[Effect, ...] = get_args(Effect)
NEEDS_CONSENT = ("cancellation", "purchase")

VERSION = 1
WELL_KNOWN = "/.well-known/usher.json"
MAX_BYTES = 256_000
MAX_RULES = 500
MAX_ORIGINS = 50
MAX_PATTERN = 500
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class RulesError(ValueError):
    """The message names what is wrong."""


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, slots=True)
class RequestRule:
    method: str
    path: str  # `*` is one segment and `**` any number; an origin may come before, and a query after
    effect: Effect
    fields: tuple[str, ...] = ()  # what the request must carry: `name`, or `name=value`
    idempotency_key: str = ""  # the field that makes sending it again safe

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", self.method.upper())
        if self.method not in _METHODS:
            raise RulesError(f"the method {self.method[:20]!r} is none of {', '.join(_METHODS)}")
        if self.effect not in EFFECTS:
            raise RulesError(f"the effect {self.effect!r} is none of {', '.join(EFFECTS)}")
        if len(self.path) > MAX_PATTERN:
            raise RulesError(f"a path is longer than {MAX_PATTERN} characters")
        if not (re.match("/(?!/)", self.path) or origin_of(self.path)):
            raise RulesError(f"the path {self.path!r} starts with neither / nor an origin")

    def matches(self, method: str, url: str, field_names: Collection[str] | None = ()) -> bool:
        """`None` is a body that cannot be read: it may hold a purchase's fields, and proves nothing else."""
        if method.upper() != self.method:
            return False
        (origin, pattern, wanted), (asked, segments, query) = _parts(self.path), _parts(url)
        if origin not in ("", asked) or not _fits(pattern, segments):
            return False
        if not all(
            any(name == key and value in ("*", text) for key, text in query) for name, value in wanted
        ):
            return False
        if field_names is None:
            return not self.fields or self.effect in NEEDS_CONSENT
        in_query = [name for name, _ in query] if self.method == "GET" else []
        return all(name in field_names or name in in_query for name in self.fields)


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, slots=True)
class SiteRules:
    origins: tuple[str, ...] = ()  # those that are part of the site, beside its own
    requests: tuple[RequestRule, ...] = ()
    timezones: Mapping[str, str] = field(default_factory=dict, hash=False)  # IANA, by theatre name
    listings_version: str = ""  # changes when the listings do
    requests_per_second: float = 0  # what the site allows all of Usher's workers; 0 where it does not say

    def __post_init__(self) -> None:
        for origin in self.origins:
            if not origin_of(origin):
                raise RulesError(f"{origin[:80]!r} is not an origin such as https://tickets.example")
        for zone in set(self.timezones.values()):
            try:
                ZoneInfo(zone)
            except (KeyError, ValueError, OSError):
                raise RulesError(f"{zone[:80]!r} is not an IANA time zone") from None
        if not 0 <= self.requests_per_second < float("inf"):
            raise RulesError("requests_per_second must be a number, and not negative")

    def rule_for(self, method: str, url: str, field_names: Collection[str] | None = ()) -> RequestRule | None:
        """The gravest rule that matches."""
        matching = (rule for rule in self.requests if rule.matches(method, url, field_names))
        return max(matching, key=lambda rule: EFFECTS.index(rule.effect), default=None)

    def effect_of(self, method: str, url: str, field_names: Collection[str] | None = ()) -> Effect | None:
        rule = self.rule_for(method, url, field_names)
        return rule.effect if rule else None

    def has(self, effect: Effect) -> bool:
        return any(rule.effect == effect for rule in self.requests)

    def denials(self) -> "SiteRules":
        """What is left when a site stops publishing: a GET that was known to buy is still held back."""
        return SiteRules(
            requests=tuple(
                rule for rule in self.requests if rule.method == "GET" and rule.effect in NEEDS_CONSENT
            )
        )

    def joined(self, other: "SiteRules") -> "SiteRules":
        """Both. Where they differ on a zone, a version or a rate, these win."""
        if NO_RULES in (self, other):
            return other if self == NO_RULES else self
        return SiteRules(
            tuple(dict.fromkeys((*self.origins, *other.origins))),
            tuple(dict.fromkeys((*self.requests, *other.requests))),
            {**other.timezones, **self.timezones},
            self.listings_version or other.listings_version,
            self.requests_per_second or other.requests_per_second,
        )

    def to_json(self) -> dict[str, Any]:
        plain: dict[str, Any] = json.loads(json.dumps(asdict(replace(self, timezones=dict(self.timezones)))))
        return {"version": VERSION, **plain}

    @classmethod
    def from_json(cls, data: object) -> "SiteRules":
        if not isinstance(data, Mapping):
            raise RulesError("site rules must be a JSON object")
        if (version := data.get("version")) != VERSION:
            raise RulesError(f"the site rules have version {version!r:.20}; this Usher reads {VERSION}")
        for name, most in (("requests", MAX_RULES), ("origins", MAX_ORIGINS)):
            if isinstance(data.get(name), list) and len(data[name]) > most:
                raise RulesError(f"the site rules have more than {most} {name}")
        try:
            return _ADAPTER.validate_python({name: data[name] for name in data if name != "version"})
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "site rules"
            raise RulesError(f"{place:.80}: {first['msg'].removeprefix('Value error, ')}") from None

    def dumps(self) -> str:
        return json.dumps(self.to_json())

    @staticmethod
    @lru_cache(maxsize=16)
    def loads(text: str | bytes) -> "SiteRules":
        if len(text) > MAX_BYTES:
            raise RulesError(f"the site rules are longer than {MAX_BYTES:,} bytes")
        try:
            data = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
        except (ValueError, RecursionError) as error:
            raise RulesError(f"the site rules are not JSON: {error}") from None
        return SiteRules.from_json(data)


NO_RULES = SiteRules()
_ADAPTER = TypeAdapter(SiteRules)


@lru_cache(maxsize=16)
def published_rules(text: str | bytes) -> SiteRules:
    """What a site's own file may say: a malformed one says nothing, and none names a private origin."""
    try:
        rules = SiteRules.loads(text)
    except RulesError:
        return NO_RULES
    return replace(rules, origins=tuple(origin for origin in rules.origins if not looks_private(origin)))


@lru_cache(maxsize=4096)
def _parts(address: str) -> tuple[str, tuple[str, ...], tuple[tuple[str, str], ...]]:
    """Servers overlook case, escapes and spare slashes, so a purchase must not hide behind them."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return "", (), ()
    segments = tuple(filter(None, unquote(parts.path).casefold().split("/")))
    return origin_of(address), segments, tuple(parse_qsl(parts.query, keep_blank_values=True))


def _fits(pattern: tuple[str, ...], segments: tuple[str, ...]) -> bool:
    ends = {0}  # how many segments the pattern so far can have taken
    for part in pattern:
        if part == "**":
            ends = set(range(min(ends), len(segments) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(segments) and part in ("*", segments[end])}
        if not ends:
            return False
    return len(segments) in ends
