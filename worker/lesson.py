"""What a browser adds for an operator's lesson, in which every request leaves and is noted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from worker.admission import Fields
from worker.page import Browser


@dataclass(frozen=True, slots=True)
class Sent:
    """One request of a lesson. It may hold personal details and secrets, so it is never logged."""

    method: str
    url: str
    kind: Literal["page", "frame", "data"]
    fields: Fields | None = field(default=(), repr=False)
    status: int = 0  # known, like the answer, only for what may have changed the site
    answer: str = field(default="", repr=False)  # where it led, and the start of its body
    issued: Fields = ()  # the ids and codes in it


class Found(NamedTuple):
    element: int  # -1: it is on the page, but is nothing that Usher reads
    option: str = ""  # for a select, the text of the option with the value asked for


class LessonBrowser(Browser, Protocol):
    def sent(self) -> tuple[Sent, ...]:
        """The requests that left since the last call."""

    def find(self, selector: Sequence[str], value: str = "") -> Found | None:
        """On the page as last read, by a Recorder's CSS, `xpath/` or `pierce/` selector."""
