"""What a dialogue may be able to do beyond the interface of Usher 1.0, whose assistants still serve."""

from collections.abc import Callable, Mapping
from typing import Protocol, runtime_checkable

from policy.assistant import Assistant, Dialogue, Json


@runtime_checkable
class KeepsDetails(Protocol):
    def details(self) -> Mapping[str, str]: ...


@runtime_checkable
class TakesWishes(Protocol):
    def set_wish(self, slot: str, text: str) -> None: ...


def open_dialogue(assistant: Assistant, state: Json, details: Mapping[str, str]) -> Dialogue:
    """Only an assistant whose dialogue gave details is handed any."""
    open_: Callable[..., Dialogue] = assistant.open
    return open_(state, details) if details else open_(state)
