"""A simulated customer, who follows a goal and reads only the acts of each reply."""

import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from policy.assistant import Reply
from policy.language.tagged import Tagged
from policy.research.multiwoz.database import Database, Venue, fits
from policy.research.multiwoz.goals import Task
from policy.research.multiwoz.ontology import ANY, DETAILS, HOTEL, SEARCH
from policy.research.multiwoz.templates import Templates

TURNS_A_TASK = 12
DETAILS_UP_FRONT = 0.1
ALL_DETAILS_AT_ONCE = 0.5
DECLINES_A_VENUE = 0.1
JUST_SAYS_YES = 0.3
UNCLEAR = 0.04
COURTEOUS = 0.2
COURTESIES = frozenset({"greet", "deny", "thank"})


@dataclass(frozen=True, slots=True)
class Heard:
    """What a reply says, as far as a customer cares."""

    kinds: frozenset[str]
    asked: frozenset[str]
    unavailable: frozenset[str]
    facts: Mapping[str, str]
    listed: tuple[str, ...]
    order: Mapping[str, str]

    @classmethod
    def of(cls, reply: Reply) -> "Heard":
        acts = reply.acts
        return cls(
            frozenset(act["act"] for act in acts),
            frozenset(act["slot"] for act in acts if act["act"] in ("request", "offer")),
            frozenset(act["slot"] for act in acts if act["act"] == "unavailable"),
            {act["slot"]: act["value"] for act in acts if act["act"] == "inform"},
            tuple(
                name
                for act in acts
                if (act["act"], act.get("slot")) == ("offer", "name")
                for name in act["values"]
            ),
            next((act["order"] for act in acts if act["act"] == "booked"), {}),
        )


@dataclass
class TaskProgress:
    """How far one task has come, in the customer's own mind."""

    task: Task
    wishes: dict[str, str]
    details: dict[str, str]
    said: dict[str, str] = field(default_factory=dict)
    venue: str = ""  # put forward, and as good as the wishes ask
    declined: list[str] = field(default_factory=list)
    learnt: set[str] = field(default_factory=set)
    booked: bool = False
    turns: int = 0

    @property
    def open_questions(self) -> list[str]:
        return [slot for slot in self.task.facts if slot not in self.learnt]

    @property
    def done(self) -> bool:
        return bool(self.venue) and not self.open_questions and (self.booked or not self.details)


class Customer:
    def __init__(
        self, tasks: Sequence[Task], database: Database, templates: Templates, rng: random.Random
    ) -> None:
        self._tasks = [
            TaskProgress(task, task.wishes | task.first_choice, dict(task.details)) for task in tasks
        ]
        self._database, self._templates, self._rng = database, templates, rng
        self._heard = Heard.of(Reply(""))
        self.progress = self._tasks.pop(0)
        self.acts: Collection[str] = ()  # of the last message

    def matches(self) -> list[Venue]:
        """The venues that fit what the customer has said so far."""
        found = self._database.find(self.progress.task.domain, self.progress.said)
        return [venue for venue in found if venue["name"] not in self.progress.declined]

    def hear(self, reply: Reply) -> None:
        progress, heard = self.progress, Heard.of(reply)
        self._heard = heard
        if venue := self._database.named(progress.task.domain, heard.facts.get("name", "")):
            if venue["name"] != progress.venue:
                progress.learnt = set()
            suits = fits(venue, progress.wishes) and venue["name"] not in progress.declined
            progress.venue = venue["name"] if suits else ""
            progress.learnt |= set(heard.facts)
        progress.booked |= bool(heard.order)

    def speak(self) -> Tagged | None:
        """None once the customer has said goodbye or run out of patience."""
        if "bye" in self.acts:
            return None
        if courtesy := self._courtesy():
            self.acts = [courtesy]
            return self._templates.say(self._rng, self.progress.task.domain, {}, self.acts, opening=False)
        if self.progress.done:
            if not self._tasks:
                return self._say(acts=["bye"])
            self.progress = self._tasks.pop(0)
        if self.progress.turns == TURNS_A_TASK:
            return None
        self.progress.turns += 1
        if self.progress.turns == 1:
            return self._open()
        return self._settle() if self.progress.venue else self._search()

    def _courtesy(self) -> str:
        """Now and then a message that takes no task further: a hello, a thank-you, a no, an aside."""
        chance = self._rng.random()
        if set(self.acts) & {"unclear", *COURTESIES} or chance > COURTEOUS:
            return ""
        if chance < UNCLEAR and self.progress.turns and "booking" not in self._heard.unavailable:
            return "unclear"
        if not self.progress.turns:
            return "greet"
        if self.progress.venue and "booking" in self._heard.asked and not self.progress.details:
            return "deny"
        return "thank" if self.progress.done else ""

    def _say(self, values: Mapping[str, str] | None = None, acts: Collection[str] = ()) -> Tagged:
        progress, values = self.progress, values or {}
        progress.said |= values
        progress.venue = values.get("name", progress.venue)
        self.acts = {*acts, "book"} if progress.turns > 1 and set(values) & set(progress.details) else acts
        opening = progress.turns == 1 and "bye" not in acts
        return self._templates.say(self._rng, progress.task.domain, values, acts, opening)

    def _wishes(self, slots: Iterable[str]) -> dict[str, str]:
        return {slot: self.progress.wishes[slot] for slot in sorted(slots)}

    def _some(self, slots: Collection[str], fewest: int, most: int) -> list[str]:
        return self._rng.sample(sorted(slots), min(len(slots), self._rng.randint(fewest, most)))

    def _open(self) -> Tagged:
        progress = self.progress
        # In an opening message, "a hotel" would be taken for any place to stay.
        slots = [slot for slot, value in progress.wishes.items() if (slot, value) != ("type", HOTEL)]
        values = self._wishes(slots if "name" in slots else self._some(slots, self._rng.random() > 0.15, 3))
        return self._say(values | progress.details if self._rng.random() < DETAILS_UP_FRONT else values)

    def _search(self) -> Tagged:
        progress, heard = self.progress, self._heard
        domain = progress.task.domain
        unsaid = [slot for slot in progress.wishes if slot not in progress.said]
        if heard.unavailable:
            if not self.matches() and progress.wishes != progress.task.wishes:
                progress.wishes = dict(progress.task.wishes)
                return self._say(self._wishes(progress.task.first_choice))
            return self._say(self._wishes(progress.wishes))
        if venue := self._database.named(domain, heard.facts.get("name", "")):
            unmet = [slot for slot, value in progress.wishes.items() if venue[slot] != value]
            return self._say(self._wishes(unmet)) if unmet else self._say(acts=["another"])
        for name in heard.listed:
            if name not in progress.declined and fits(
                self._database.named(domain, name) or {}, progress.wishes
            ):
                return self._say({"name": name})
        asked = heard.asked & set(SEARCH[domain])
        if wanted := asked & set(progress.wishes):
            return self._say(self._wishes(wanted))
        if asked:
            progress.said |= dict.fromkeys(sorted(asked), ANY)
            return self._say(acts=["any"])
        return self._say(self._wishes(self._some(unsaid, 1, 2))) if unsaid else self._say(acts=["suggest"])

    def _settle(self) -> Tagged:
        progress, heard = self.progress, self._heard
        if heard.unavailable - {"booking"}:
            return self._say({"name": progress.venue})
        if self._declines():
            progress.declined.append(progress.venue)
            progress.venue = ""
            return self._say(acts=["another"])
        to_book = bool(progress.details) and not progress.booked
        asked = heard.asked & set(DETAILS[progress.task.domain])
        if progress.open_questions and not (
            to_book and (asked or "book" in self.acts or self._rng.random() < 0.5)
        ):
            return self._say(acts=[f"ask:{slot}" for slot in self._some(progress.open_questions, 1, 3)])
        if heard.unavailable and progress.details != progress.task.details_at(progress.venue):
            progress.details |= progress.task.if_full
            return self._say(progress.task.if_full)
        if "booking" in heard.asked and self._rng.random() < JUST_SAYS_YES:
            message = self._say(acts=["affirm"])
            self.acts = ["book"]
            return message
        unsaid = [slot for slot in progress.details if slot not in progress.said]
        if heard.unavailable or (not asked and not unsaid and "book" in self.acts):
            slots: Collection[str] = list(progress.details)
        else:
            slots = asked or (
                unsaid if self._rng.random() < ALL_DETAILS_AT_ONCE else self._some(unsaid, 0, 2)
            )
        return self._say({slot: progress.details[slot] for slot in sorted(slots)}, () if slots else ["book"])

    def _declines(self) -> bool:
        progress = self.progress
        fresh = "name" not in progress.said and not progress.declined and not progress.booked
        others = len(self._database.find(progress.task.domain, progress.wishes)) > 1
        suggested = "name" in self._heard.facts and not any(
            act.startswith(("ask", "book")) for act in self.acts
        )
        return fresh and others and suggested and self._rng.random() < DECLINES_A_VENUE
