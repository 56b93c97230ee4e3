"""What staff can set. USHER_* variables give the values that staff have not changed."""

import json
from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from sitemirror.catalogue import Showing, fold
from sitemirror.house import TOPICS
from sitemirror.seating import MOST_SEATS, SeatPlan, laid_out, read_plans
from sitemirror.selling import ADULT, TYPES, Detail, Selling

VERSION = 1
DETAILS: tuple[Detail, ...] = ("name", "email", "phone")
Prose = Annotated[str, Field(max_length=20_000, pattern=r"^[^\x00]*$")]


class PreferenceError(ValueError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"USHER_{name.upper()}: {cause}.")
        self.name = name
        self.cause = cause


class Preferences(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    cinema_name: str = Field(default="", max_length=60, pattern=r"^[^\x00-\x1f]*$")
    ticket_types: bool = True  # wherever a showing has such prices
    reserved_seats: Literal["off", "demo", "on"] = "demo"  # "demo" is for the demo catalogue alone
    seat_plans: Prose = ""
    hold_minutes: int = Field(default=15, ge=1, le=120)
    ask_name: bool = False
    ask_email: bool = False
    ask_phone: bool = False
    terms: Prose = ""
    booking_fee: Decimal = Field(default=Decimal(0), ge=0, le=100_000, decimal_places=2)
    fee_per_ticket: bool = False
    page_parking: Prose = ""
    page_access: Prose = ""
    page_food: Prose = ""
    page_refunds: Prose = ""
    page_ages: Prose = ""

    @field_validator("reserved_seats", mode="before")
    @classmethod
    def _as_a_switch(cls, value: object) -> object:
        return {"1": "on", "true": "on", "0": "off", "false": "off"}.get(str(value).lower(), value)

    @field_validator("seat_plans")
    @classmethod
    def _readable(cls, text: str) -> str:
        read_plans(text)
        return text

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Preferences":
        given = {name: environment.get(f"USHER_{name.upper()}") for name in cls.model_fields}
        return cls().but({name: value for name, value in given.items() if value})

    def but(self, changes: Mapping[str, object]) -> "Preferences":
        try:
            return self.model_validate({**self.model_dump(), **changes})
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Value error, ")
            raise PreferenceError(str(first["loc"][0]), cause) from None

    def stored_beside(self, defaults: "Preferences") -> str:
        """Only what differs, so that the rest goes on following the variables."""
        values = self.model_dump(mode="json")
        changed = {
            name: value for name, value in values.items() if getattr(self, name) != getattr(defaults, name)
        }
        return json.dumps({"version": VERSION, "changed": changed})

    def with_stored(self, stored: str) -> "Preferences":
        return self.but(json.loads(stored)["changed"]) if stored else self

    def pages(self) -> dict[str, str]:
        return {topic: text for topic in TOPICS if (text := getattr(self, f"page_{topic}"))}

    def selling(self, demo: bool) -> Selling:
        reserved = self.reserved_seats == "on" or (demo and self.reserved_seats == "demo")
        return Selling(
            types=TYPES if self.ticket_types else (ADULT,),
            plan_for=partial(_plan, read_plans(self.seat_plans)) if reserved else lambda showing: None,
            details=tuple(detail for detail in DETAILS if getattr(self, f"ask_{detail}")),
            terms=self.terms,
            fee=self.booking_fee,
            fee_per_ticket=self.fee_per_ticket,
            hold_minutes=self.hold_minutes,
        )


def _plan(plans: Mapping[tuple[str, str], SeatPlan], showing: Showing) -> SeatPlan | None:
    theatre = fold(showing.theatre.name)
    if own := plans.get((theatre, fold(showing.screen))) or plans.get((theatre, "")):
        return own
    return laid_out(showing.seats) if 0 < showing.seats <= MOST_SEATS else None
