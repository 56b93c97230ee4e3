"""One conversation as a line of an export: everything about it but its token, cookies and pages."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator
from typing_extensions import TypedDict

from policy.assistant import Candidate, Choice, GoalCard, Json
from policy.language.tagged import Span
from service.console.differences import Difference
from service.store.records import Source

FORMAT = "usher-conversation"
WHOLE_VERSION = 1
VERSION_IN_PARTS = 2  # of each line of a long conversation, which an older Usher must not take for the whole

Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Moment = Annotated[float, Field(ge=0, lt=2**32)]
Stars = Annotated[int, Field(ge=1, le=5)]


class _Text(TypedDict):
    text: str


class _User(_Text):
    id: Name


class _Bot(_Text):
    acts: list[Json]
    reply_to: str | None


class _Operator(_Text):
    name: str


class _Notice(_Text):
    kind: str


class _Wish(_Text):
    by: str
    slot: str


class _Page(TypedDict):
    url: str
    title: str


class _Rating(TypedDict):
    stars: Stars


class _Heard(_Text):
    message_id: str | None
    spans: list[Span]
    acts: list[str]
    wishes: dict[str, str]


class _Decision(TypedDict):
    by: str
    choice: Choice
    candidates: list[Candidate]
    did: str
    overridden: bool
    refusal: str
    needs_help: str
    wishes: dict[str, str]


# What the console reads of each type of event. Other fields and types pass through as they are.
_PAYLOADS: dict[str, TypeAdapter[Any]] = {
    "user": TypeAdapter(_User),
    "bot": TypeAdapter(_Bot),
    "operator": TypeAdapter(_Operator),
    "notice": TypeAdapter(_Notice),
    "wish": TypeAdapter(_Wish),
    "page": TypeAdapter(_Page),
    "rating": TypeAdapter(_Rating),
    "heard": TypeAdapter(_Heard),
    "decision": TypeAdapter(_Decision),
}


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class StateRecord(_Part):
    dialogue: Json | None = None
    differences: list[Difference] | None = None  # in its place, after a conversation's first part
    replies: Count

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.dialogue is None) == (self.differences is None):
            raise ValueError("a state has either a dialogue or differences")
        return self


class EventRecord(_Part):
    seq: Count
    type: Annotated[str, Field(pattern=r"^\w{1,16}$")]
    at: Moment
    payload: Json
    before: StateRecord | None = None
    lesson: Json | None = None
    turn_rating: Stars | None = None

    @model_validator(mode="after")
    def _readable(self) -> Self:
        try:
            if shape := _PAYLOADS.get(self.type):
                shape.validate_json(json.dumps(self.payload), strict=True)
        except ValidationError as error:
            raise ValueError(f"in this {self.type} event, {first_fault(error)}") from None
        return self


class TeachingRecord(_Part):
    trainer: Name
    mode: Literal["teach", "evaluate"]
    templated: bool
    reviews_actions: bool
    origin: Id | Literal[""]
    origin_seq: Count


class ConversationRecord(_Part):
    id: Id
    source: Source
    channel: Annotated[str, Field(pattern=r"^[\w-]{1,16}$")]
    assistant: Name
    model: Name
    created_at: Moment
    updated_at: Moment
    stage: Name
    wishes: dict[str, str]
    helped: bool
    goal: GoalCard | None
    achieved: bool | None
    booked: bool
    rating: Stars | None
    teaching: TeachingRecord | None = None
    part: Count = 0
    continued: bool = False  # on the next line
    events: list[EventRecord]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        numbers = [event.seq for event in self.events]
        if numbers != sorted(set(numbers)):
            raise ValueError("the events' seq must rise")
        return self


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place, cause = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause
