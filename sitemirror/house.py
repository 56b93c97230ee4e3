"""What a cinema says of itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field

TOPICS = {
    "parking": "Parking",
    "access": "Access",
    "food": "Food and drink",
    "refunds": "Refunds",
    "ages": "Age rules",
}


@dataclass(frozen=True, slots=True)
class House:
    name: str = ""  # empty for the layout's made-up one
    pages: Mapping[str, str] = field(default_factory=dict)  # the text of each topic that has some
    demo: bool = True

    @property
    def topics(self) -> list[tuple[str, str]]:
        return [(topic, title) for topic, title in TOPICS.items() if topic in self.pages]
