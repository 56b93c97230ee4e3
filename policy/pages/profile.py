"""What an operator has told Usher about one site. It holds nothing personal and no secret."""

import json
from dataclasses import replace
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from policy.pages.labels import Label
from policy.pages.shown import ShownCheckout
from worker.site_rules import MAX_ORIGINS, MAX_RULES, RequestRule, SiteRules

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000
MAX_EXAMPLES = 2000


class ProfileError(ValueError):
    """The message names what is wrong."""


def _bare_origin(origin: str) -> str:
    parts = urlsplit(origin)
    if "@" in parts.netloc or parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError("expected only an origin, such as https://tickets.example")
    return origin.rstrip("/")


class Example(BaseModel):
    """What every element in one slot of the site's templates shows. No label at all marks a caption."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    slot: str = Field(min_length=1, max_length=2000)
    labels: tuple[Label, ...] = ()


class SiteProfile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: Literal[1] = 1
    origins: tuple[Annotated[str, AfterValidator(_bare_origin)], ...] = Field(
        default=(), max_length=MAX_ORIGINS
    )
    requests: tuple[RequestRule, ...] = Field(default=(), max_length=MAX_RULES)
    timezones: dict[str, str] = {}  # IANA, by theatre name
    examples: tuple[Example, ...] = Field(default=(), max_length=MAX_EXAMPLES)
    checkout: ShownCheckout = ShownCheckout()

    @model_validator(mode="after")
    def _has_valid_rules(self) -> Self:
        _ = self.rules
        return self

    @property
    def rules(self) -> SiteRules:
        return SiteRules(self.origins, self.requests, self.timezones)

    @property
    def labels_by_slot(self) -> dict[str, frozenset[Label]]:
        return {each.slot: frozenset(each.labels) for each in self.examples}

    def corrected(self, slot: str, labels: tuple[Label, ...] | None) -> "SiteProfile":
        """With this example for the slot, or for None with none."""
        others = [each for each in self.examples if each.slot != slot]
        added = [] if labels is None else [Example(slot=slot, labels=labels)]
        return SiteProfile.model_validate({**dict(self), "examples": [*others, *added]})

    def rehearsed(self, fault: str) -> "SiteProfile":
        return self.model_copy(update={"checkout": replace(self.checkout, fault=fault)})

    def dumps(self) -> str:
        return self.model_dump_json(indent=2) + "\n"

    @classmethod
    def loads(cls, text: str | bytes) -> "SiteProfile":
        if len(text) > MAX_BYTES:
            raise ProfileError(f"the profile is longer than {MAX_BYTES:,} bytes")
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise ProfileError(f"the profile is not JSON: {error}") from None
        if not isinstance(data, dict) or "format_version" not in data:
            raise ProfileError("a profile is a JSON object with a format_version")
        if (version := data["format_version"]) != FORMAT_VERSION:
            raise ProfileError(
                f"the profile has format version {version!r:.20}; this Usher reads {FORMAT_VERSION}"
            )
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the profile"
            raise ProfileError(f"{place:.80}: {first['msg'].removeprefix('Value error, ')}") from None
