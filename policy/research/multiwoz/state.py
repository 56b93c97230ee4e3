"""Everything that one dialogue remembers."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from policy.assistant import Json
from policy.research.multiwoz.database import Database, Venue
from policy.research.multiwoz.ontology import DETAILS, DOMAINS

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Booking:
    name: str
    details: dict[str, str]
    reference: str


@dataclass(slots=True)
class Topic:
    """The belief state of one domain."""

    wishes: dict[str, str] = field(default_factory=dict)
    venue: str = ""  # the one under discussion; it fits the wishes
    declined: list[str] = field(default_factory=list)
    told: list[str] = field(default_factory=list)  # the facts given about `venue`
    bookings: dict[str, Booking] = field(default_factory=dict)  # by venue

    def discuss(self, name: str) -> None:
        if name != self.venue:
            self.venue, self.told = name, []


@dataclass(slots=True)
class State:
    key: str  # makes its reference numbers its own
    domain: str = ""
    topics: dict[str, Topic] = field(default_factory=lambda: {domain: Topic() for domain in DOMAINS})
    words: list[str] = field(default_factory=list)  # the last message, delexicalised
    go_ahead: bool = False  # the last message asks for the booking to be made
    wants_person: bool = False
    asked: list[str] = field(default_factory=list)  # the slots that the last reply asked for
    listed: list[str] = field(default_factory=list)  # the venues that it gave to choose from
    replies: int = 0
    recent: list[str] = field(default_factory=list)  # the last replies' texts

    @property
    def topic(self) -> Topic:
        return self.topics[self.domain]

    def details(self, domain: str) -> dict[str, str]:
        wishes = self.topics[domain].wishes
        return {slot: wishes[slot] for slot in DETAILS[domain] if slot in wishes}

    def booking(self, domain: str) -> Booking | None:
        """The booking of the venue under discussion, unless the customer has since changed a detail."""
        topic = self.topics[domain]
        booking = topic.bookings.get(topic.venue)
        return booking if booking and booking.details == self.details(domain) else None

    def matches(self, domain: str, database: Database) -> list[Venue]:
        topic = self.topics[domain]
        return [venue for venue in database.find(domain, topic.wishes) if venue["name"] not in topic.declined]

    def dump(self) -> Json:
        return {"format_version": FORMAT_VERSION, **_SHAPE.dump_python(self, mode="json")}

    @staticmethod
    def load(stored: Json) -> "State":
        if (version := stored.get("format_version")) != FORMAT_VERSION:
            raise ValueError(
                f"the dialogue has format version {version!r}; this Usher reads version {FORMAT_VERSION}"
            )
        try:
            return _SHAPE.validate_python(stored)
        except ValidationError as error:
            raise ValueError("this is not the state of a MultiWOZ dialogue") from error


_SHAPE = TypeAdapter(State)
