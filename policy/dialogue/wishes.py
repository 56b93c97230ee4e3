"""What the customer wants: for each slot nothing yet, anything, a value, a set or a range."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from policy.language.age_ratings import apart
from policy.language.meaning import Mention
from policy.schema.slots import WISHES

Kind = Literal["empty", "unknown", "any", "one", "set", "range"]
KINDS: tuple[Kind, ...] = ("empty", "unknown", "any", "one", "set", "range")


@dataclass(frozen=True, slots=True)
class Wish:
    values: tuple[str, ...] = ()
    between: tuple[str, str] | None = None
    pick: str = ""  # how the bot may choose: "earliest", "latest", "nearest" or "cheapest"
    anything: bool = False
    excluded: tuple[str, ...] = ()
    unknown: str = ""  # words that name nothing the bot has seen

    @classmethod
    def of(cls, mention: Mention) -> "Wish":
        if mention.values or mention.between or mention.pick or mention.anything:
            return cls(mention.values, mention.between, mention.pick, mention.anything)
        return cls(unknown=mention.text or "that")

    @property
    def kind(self) -> Kind:
        if self.unknown:
            return "unknown"
        if self.between or self.pick:
            return "range"
        if self.values:
            return "one" if len(self.values) == 1 else "set"
        return "any" if self.anything else "empty"

    @property
    def stated(self) -> bool:
        return self.kind != "empty"

    @property
    def value(self) -> str:
        """Its one value, if it has exactly one."""
        return self.values[0] if len(self.values) == 1 and not self.pick else ""

    def of_age_rating(self) -> "Wish":
        """The part of a wish for a kind of film that is about its age rating."""
        return Wish(tuple(apart(self.values)[1]), excluded=tuple(apart(self.excluded)[1]))

    def allows(self, value: str) -> bool:
        if self.unknown or value in self.excluded:
            return False
        if self.between:
            low, high = self.between
            if not (low <= value <= high if low <= high else value >= low or value <= high):
                return False
        return not self.values or self.pick == "nearest" or value in self.values


NO_WISH = Wish()
Wishes = Mapping[str, Wish]


def no_wishes() -> dict[str, Wish]:
    return dict.fromkeys(WISHES, NO_WISH)


def exactly(value: str) -> Wish:
    return Wish((value,)) if value else NO_WISH


def minutes(clock: str) -> int:
    return int(clock[:2]) * 60 + int(clock[3:5])
