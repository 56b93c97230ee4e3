"""One booking as an operator made it: what was booked, and each move with its pages and requests."""

import datetime
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from policy.checkout.receipt import says_cancelled
from policy.language.names import fold
from policy.schema.slots import DETAILS
from worker.lesson import Sent
from worker.page import Action, Element, Page

MAX_ORDER_BYTES = 20_000
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class LessonError(ValueError):
    """The message names the step and the cause."""


class Booked(BaseModel):
    """What the lesson books, and the details that it types."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    movie: Name
    date: datetime.date | None = None
    time: datetime.time | None = None
    types: dict[Name, Annotated[int, Field(ge=1, le=50)]] = Field(min_length=1, max_length=20)
    email: str | None = Field(None, repr=False)
    name: str | None = Field(None, repr=False)
    phone: str | None = Field(None, repr=False)

    @classmethod
    def read(cls, text: bytes) -> "Booked":
        if len(text) > MAX_ORDER_BYTES:
            raise LessonError(f"the order is longer than {MAX_ORDER_BYTES:,} bytes")
        try:
            return cls.model_validate(json.loads(text))
        except ValidationError as error:
            first = error.errors()[0]
            raise LessonError(f"{'.'.join(map(str, ('order', *first['loc']))):.80}: {first['msg']}") from None
        except (ValueError, RecursionError) as error:
            raise LessonError(f"the order is not JSON: {error}") from None

    @property
    def tickets(self) -> int:
        return sum(self.types.values())

    @property
    def details(self) -> dict[str, str]:
        return {slot: value for slot in DETAILS if (value := getattr(self, slot))}

    def detail_typed(self, text: str) -> str:
        """The personal slot that this text is the value of, or for a name a part of it."""
        digits, phone = (re.sub(r"\D", "", each)[-7:] for each in (text, self.phone or ""))
        matches = {
            "email": text.strip().casefold() == (self.email or "@").casefold(),
            "name": "@" not in text
            and f" {fold(text)} " in f" {fold(self.name or '')} "
            and bool(fold(text)),
            "phone": len(digits) == 7 and digits == phone,
        }
        return next((slot for slot, fits in matches.items() if fits), "")


@dataclass(frozen=True, slots=True)
class Move:
    number: int  # of the step, as the operator counts them
    before: Page
    action: Action
    after: Page
    requests: tuple[Sent, ...] = ()

    @property
    def element(self) -> Element | None:
        return self.before.elements[self.action.element] if self.action.element >= 0 else None

    @property
    def cancels(self) -> bool:
        news = {each.text for each in self.after.elements} - {each.text for each in self.before.elements}
        return any(each.method != "GET" for each in self.requests) and any(map(says_cancelled, news))

    def __str__(self) -> str:
        element = self.element
        name = element and (element.text or element.label)[:60]
        return f"step {self.number} ({self.action.verb}{f' “{name}”' if name else ''})"


@dataclass(frozen=True, slots=True)
class Demonstration:
    home: str
    order: Booked
    moves: tuple[Move, ...]
    sold_out: tuple[str, ...] = ()  # texts that the operator pointed out

    def changes(self) -> Iterator[tuple[Move, Sent]]:
        """The requests that may have changed something, and that were taken."""
        for move in self.moves:
            yield from (
                (move, each) for each in move.requests if each.method != "GET" and 0 < each.status < 400
            )
