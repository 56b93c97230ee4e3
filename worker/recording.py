"""Reads what Chrome DevTools' Recorder exports as JSON. No script in a recording is ever run."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

MAX_BYTES = 2_000_000
MAX_STEPS = 500
_ON_AN_ELEMENT = ("click", "doubleClick", "change")


class RecordingError(ValueError):
    """The message names what is wrong."""


Selector = Annotated[
    tuple[str, ...], BeforeValidator(lambda one: [one] if isinstance(one, str) else one), Field(min_length=1)
]


class RecordedStep(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    type: Literal[
        "navigate", "click", "doubleClick", "change", "keyDown", "keyUp", "hover", "scroll", "setViewport",
        "waitForElement", "waitForExpression", "emulateNetworkConditions", "close", "customStep",
    ]  # fmt: skip
    url: str = ""
    selectors: tuple[Selector, ...] = ()  # several ways to name one element
    value: str = Field("", repr=False)
    key: str = ""

    @model_validator(mode="after")
    def _is_whole(self) -> "RecordedStep":
        if self.type in _ON_AN_ELEMENT and not self.selectors:
            raise ValueError("it names no element")
        if self.type == "navigate" and not self.url:
            raise ValueError("it names no address")
        return self


def read_recording(text: bytes) -> list[RecordedStep]:
    if len(text) > MAX_BYTES:
        raise RecordingError(f"the recording is longer than {MAX_BYTES:,} bytes")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RecordingError(
            f"the recording is not JSON ({error}); export it from the Recorder as JSON"
        ) from None
    listed = data.get("steps") if isinstance(data, dict) else None
    if not (isinstance(listed, list) and 0 < len(listed) <= MAX_STEPS):
        raise RecordingError(f"a recording is a JSON object with a list of 1 to {MAX_STEPS} steps")
    steps = []
    for number, step in enumerate(listed, 1):
        try:
            steps.append(RecordedStep.model_validate(step))
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"][:1]), first["msg"].removeprefix("Value error, ")])
            raise RecordingError(f"step {number} of the recording cannot be read: {cause}") from None
    return steps
