"""A rule-based simulated customer, who browses, digresses, makes mistakes and changes their mind."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from policy.assistant import Json
from policy.env.digressions import Digression, about_a_fact, draw_digression, saying, small_talk
from policy.env.goals import NEEDS_A_SHOWING, ORDER_SLOTS, SITUATIONS, Detour, Wants, draw_goal, mention_of
from policy.env.party import DETAILS, Party
from policy.env.placed_orders import SecondThought, draw_second_thought
from policy.language.meaning import Guest, Intent, Meaning, Mention
from policy.schema.slots import SLOT
from sitemirror.selling import Selling
from sitemirror.simulation import DrawnSite
from sitemirror.site import Site

PATIENCE = 20  # messages about the order; digressions are the customer's own doing
MOST_DIGRESSIONS = 8
MOST_INSISTING = 3
# Said idly beside a placed order, these would start or end a task.
_WOULD_STEER = (
    Intent.DENY,
    Intent.CHANGE,
    Intent.KEEP,
    Intent.AFFIRM,
    Intent.BOOK,
    Intent.BROWSE,
    Intent.BYE,
)


@dataclass(frozen=True)
class Habits:
    situations: tuple[str, ...] = tuple(SITUATIONS)
    detour: float = 0.5  # the chance of starting with one of those
    digression: float = 0.2  # before any message
    vagueness: float = 0.2  # of a wish, the first time that it is said
    cancelling: float = 0.03
    cold_feet: float = 0.0  # the chance of dropping the first order at its summary
    second_thoughts: float = 0.0  # the chance of cancelling, changing or repeating a placed order
    parties: float = 0.0  # of bringing children, seniors or students, or minding where they sit
    odd_kinds: float = 0.0  # of calling one of a party by a word that the site's tickets lack
    rivals: float = 0.0  # of others buying the last seats just before their yes


class Customer:
    def __init__(self, site: Site, rng: random.Random, habits: Habits) -> None:
        self.site, self.rng, self.habits = site, rng, habits
        self.agreed: list[Json] = []  # the summaries that they said yes to
        self.wanted: list[Wants] = []  # the goals that were booked
        self.cancellations: list[str] = []  # the codes of the orders that they agreed to give up
        self.was_linked = self.was_turned_away = False  # to a showing's page, or to their order's
        self._thought: SecondThought | None = None
        self.unanswered = 0
        self.gave_up = False
        self.situation = ""
        self._messages = self._digressions = self._insisted = 0
        self._pending = Digression(Meaning())
        self._epilogue: list[Meaning] | None = None
        self._cancels = rng.random() < habits.cancelling
        self._begin()

    def _begin(self) -> None:
        rng, habits = self.rng, self.habits
        situation = (
            rng.choice(habits.situations) if habits.situations and rng.random() < habits.detour else ""
        )
        goal = draw_goal(self.site, rng, NEEDS_A_SHOWING.get(situation))
        while goal is None:
            goal, situation = draw_goal(self.site, rng), ""
        self.goal = goal
        self._detour: Detour | None = SITUATIONS[situation](self.site, goal, rng) if situation else None
        self.situation = self.situation or (situation if self._detour else "")
        self.party = (
            Party.draw(int(goal["tickets"]), rng)
            if habits.parties and rng.random() < habits.parties
            else Party()
        )
        self._said: Wants = {}
        self._free: set[str] = set()  # slots that they left to the bot

    @property
    def _wants(self) -> Wants:
        return self._detour.wants if self._detour else self.goal

    @property
    def is_finished(self) -> bool:
        """Whether they got, or dropped, all that they came for."""
        return self._epilogue is not None

    def respond(self, acts: Sequence[Json]) -> Meaning | None:
        """The next message after a reply with these acts, or None when they leave."""
        meaning = self._respond(acts)
        if meaning and any(act["act"] == "offer" and act["slot"] == "types" for act in acts):
            party = (Guest(count, name) for name, count in self.party.types(self.site, self._wants).items())
            return replace(saying(mentions=(self._exactly("tickets"),)), party=tuple(party))
        counts = (
            [each for each in meaning.mentions if each.slot == "tickets" and each.values] if meaning else []
        )
        if not (meaning and counts) or meaning.agrees:
            return meaning
        seats = (mention_of("seats", self.party.seats),) * bool(self.party.seats)
        guests = self.party.of(int(counts[0].values[0]))
        if guests and self.habits.odd_kinds and self.rng.random() < self.habits.odd_kinds:
            guests = (*guests[:-1], Guest(guests[-1].count, "veteran"))
        return replace(meaning, mentions=meaning.mentions + seats, party=guests)

    def _respond(self, acts: Sequence[Json]) -> Meaning | None:
        by_name = {act["act"]: act for act in acts}
        if self._pending.expects and not any(act.get("slot") == self._pending.expects for act in acts):
            self.unanswered += 1
        called_staff, self._pending = "handoff" in by_name, Digression(Meaning())
        if "order_cancelled" in by_name:
            self.wanted = self.wanted[1:]
        if "booked" in by_name:
            self.wanted.append(self.goal)
            return self._after_booking()
        if self._thought and self._is_thought_over(acts):
            self.was_turned_away = any(act.get("slot") == "order_page" for act in acts)
            return self._take_leave()
        if self._epilogue is not None:
            return self._epilogue.pop(0) if self._epilogue else None
        if self._messages >= PATIENCE or self._insisted > MOST_INSISTING:
            self.gave_up = True
            return None
        refusal = by_name.get("unavailable")
        if self._detour and refusal and self._accepts(refusal["slot"]):
            return self._turn_to_goal(refusal["slot"], acts)
        opening = not self._said
        if (
            called_staff
            and self._digressions < MOST_DIGRESSIONS
            and self.rng.random() < 2 * self.habits.digression
        ):
            self._digressions += 1
            return self.rng.choice(
                (Meaning(), saying(Intent.THANKS), replace(saying(Intent.AFFIRM), acknowledges=True))
            )
        restless = self.habits.digression * (1 + 1.5 * opening)
        if self._digressions < MOST_DIGRESSIONS and self.rng.random() < restless:
            return self._digress(opening)
        self._messages += 1
        balks = "confirm" in by_name and self.habits.cold_feet and self.rng.random() < self.habits.cold_feet
        if (balks or (self._cancels and len(self._said) > 2)) and not self.wanted:
            return self._cancel()
        if (
            summary := by_name.get("confirm")
            or by_name.get("confirm_change")
            or by_name.get("confirm_cancel")
        ):
            return self._answer_summary(summary)
        if "link" in by_name:
            return self._follow(by_name["link"]["order"])
        if detail := next(
            (act["slot"] for act in acts if act["act"] == "request" and act["slot"] in DETAILS), ""
        ):
            return saying(mentions=(mention_of(detail, SLOT[detail].placeholder),))
        if any(act["act"] == "offer" and act["slot"] == "order" for act in acts):
            return Meaning(ordinal=0)
        if self._thought and not self._thought.goal:
            return self._thought.opening
        return self._answer(acts, refusal["slot"] if refusal else "")

    def _accepts(self, refused: str) -> bool:
        assert self._detour
        return refused in (self._detour.refused_as or ORDER_SLOTS) or refused == "city"

    def _digress(self, opening: bool) -> Meaning:
        self._digressions += 1
        self._pending = draw_digression(self.site, self._wants, self.rng, opening)
        if self.wanted and not self._pending.meaning.intents.isdisjoint(_WOULD_STEER):
            self._pending = about_a_fact(self.site, self._wants, self.rng)
        return self._pending.meaning

    def _cancel(self) -> Meaning:
        self._cancels = False
        if self.rng.random() < 0.5:
            self._begin()
            return saying(Intent.RESTART)
        self._epilogue = [saying(self.rng.choice((Intent.BYE, Intent.DENY, Intent.THANKS)))]
        return saying(Intent.CANCEL)

    def _after_booking(self) -> Meaning | None:
        rng = self.rng
        if len(self.wanted) == 1 and not self._thought and rng.random() < 0.05:
            self._begin()
            self._messages = 0
            return saying(Intent.ANOTHER, Intent.BOOK)
        if len(self.wanted) == 2 and self.habits.second_thoughts and rng.random() < 0.8:
            self._thought = SecondThought(saying(Intent.CANCEL, Intent.MY_ORDER), True)
            self._messages = 0
            return self._thought.opening
        if (
            len(self.wanted) == 1
            and not self._thought
            and self.habits.second_thoughts
            and rng.random() < self.habits.second_thoughts
        ):
            self._thought = thought = draw_second_thought(self.site, self.goal, rng)
            self._said, self._free, self._messages, self._detour = dict(self.goal), set(), 0, None
            self.goal = thought.goal or self.goal
            self._said |= {each.slot: each.values[0] for each in thought.opening.mentions}
            return thought.opening
        return self._take_leave()

    def _is_thought_over(self, acts: Sequence[Json]) -> bool:
        assert self._thought
        said = {act.get("slot") if act["act"] == "inform" else act["act"] for act in acts}
        only_repeats = not (self._thought.cancels or self._thought.goal)
        return self._epilogue is None and bool(
            said & {"order_cancelled", "order_page", "kept", *["code"] * only_repeats}
        )

    def _answer_summary(self, act: Json) -> Meaning:
        thought = self._thought
        gives_up = act["order"].get("code") or act.get("replaces", "")
        if thought and (thought.backs_out or (gives_up and not thought.cancels)):
            return saying(self.rng.choice((Intent.DENY, Intent.KEEP)))
        if thought and thought.cancels and not gives_up:
            return thought.opening
        answer = (
            saying(Intent.AFFIRM, agrees=True)
            if act["act"] == "confirm_cancel"
            else self._review(act["order"])
        )
        self.cancellations += [gives_up] * bool(gives_up and answer.agrees)
        return answer

    def _follow(self, showing: Json) -> Meaning | None:
        """A link to the showing that they want is the end of it."""
        self._detour = None
        if differing := [
            slot for slot in ORDER_SLOTS[:-1] if showing[slot] != self.goal[slot] and slot not in self._free
        ]:
            return saying(mentions=tuple(map(self._exactly, differing)))
        self.was_linked = True
        self._epilogue = [small_talk(self.site, self.goal, self.rng).meaning] * (self.rng.random() < 0.4)
        return self._epilogue.pop() if self._epilogue else None

    def _take_leave(self) -> Meaning | None:
        rng = self.rng
        endings = [saying(Intent.THANKS), saying(Intent.BYE), saying(Intent.MY_ORDER)]
        endings += [
            Meaning(asks=("code",)),
            saying(Intent.AFFIRM, agrees=True),
            saying(Intent.THANKS, Intent.BYE),
        ]
        endings += [digress(self.site, self.goal, rng).meaning for digress in (about_a_fact, small_talk)]
        self._epilogue = rng.sample(endings, rng.choice((0, 0, 1, 2)))
        return self._epilogue.pop() if self._epilogue else None

    def _turn_to_goal(self, refused: str, acts: Sequence[Json]) -> Meaning:
        self._detour, self._insisted = None, 0
        self._messages += 1
        wrong = [
            slot for slot, value in self._said.items() if value != self.goal[slot] and slot not in self._free
        ]
        if len(wrong) > 1 or (wrong and self.rng.random() < 0.5):
            return saying(mentions=tuple(map(self._exactly, wrong)))
        return self._answer(acts, refused)

    def _review(self, order: Json) -> Meaning:
        rng, summary = self.rng, {slot: str(order[slot]) for slot in ORDER_SLOTS}
        differing = [slot for slot in ORDER_SLOTS if summary[slot] != self._wants[slot]]
        if self._detour and not set(differing) - self._free:
            self._detour = None
            differing = [slot for slot in ORDER_SLOTS if summary[slot] != self.goal[slot]]
        if differing and set(differing) <= self._free:
            self.goal, differing = self.goal | summary, []
        if not differing and not self.party.has_its_types(self.site, self._wants, order):
            return saying(Intent.DENY, mentions=(self._exactly("tickets"),))
        if not differing:
            self.agreed.append(order)
            if self.habits.rivals and not self.wanted and rng.random() < self.habits.rivals:
                self._lose_the_showing()
                return saying(Intent.AFFIRM, agrees=True)
            echo = (self._exactly(rng.choice(("time", "tickets"))),) * (rng.random() < 0.1)
            return saying(Intent.AFFIRM, *[Intent.THANKS] * (rng.random() < 0.2), mentions=echo, agrees=True)
        if rng.random() < 0.12:
            return rng.choice((saying(Intent.DENY), saying(Intent.CHANGE)))
        step = int(self._wants["tickets"]) - int(summary["tickets"])
        if differing == ["tickets"] and abs(step) == 1 and rng.random() < 0.5:
            self._said["tickets"] = self._wants["tickets"]
            return saying(mentions=(Mention("tickets", shift=step),))
        lead = rng.choice(((), (Intent.DENY,), (Intent.AFFIRM,)))
        return saying(*lead, mentions=tuple(map(self._exactly, differing)))

    def _lose_the_showing(self) -> None:
        lost, site = self.goal, self.site
        if isinstance(site, DrawnSite) and site.selling == Selling():  # a cart would hold the seats
            day = date.fromisoformat(lost["date"])
            site.sell_out(lost["movie"], lost["theatre"], day, lost["time"])
            self._detour, self._free = Detour(lost), set()
            self.goal = draw_goal(site, self.rng) or lost

    def _answer(self, acts: Sequence[Json], refused: str) -> Meaning:
        rng, wants = self.rng, self._wants
        question = next((act for act in acts if act["act"] in ("request", "offer")), {"slot": "movie"})
        slot, offered = question["slot"], [str(value) for value in question.get("values", ())]
        unsaid = [each for each in ("movie", "theatre", "date", "time", "tickets") if each not in self._said]
        if not self._said and rng.random() < 0.7:
            first = [
                each
                for each in (*unsaid, "format", "city")
                if rng.random() < (0.6 if each in unsaid else 0.15)
            ]
            return saying(Intent.BOOK, mentions=tuple(map(self._loosely, first)))
        if self._detour and self._detour.refused_as and slot in self._said and not unsaid:
            self._insisted += 1
        if slot not in wants or (refused and self._said.get(slot) == wants[slot]):
            # They repeat the whole order, as people do when a bot has it wrong.
            everything = dict.fromkeys(
                [*self._said, "movie", "theatre", "date", *[refused] * (refused in wants)]
            )
            return saying(Intent.BOOK, mentions=tuple(map(self._exactly, everything)))
        if wants[slot] in offered and rng.random() < 0.3:
            self._exactly(slot)
            return (
                Meaning(ordinal=offered.index(wants[slot]))
                if offered[1:]
                else saying(Intent.AFFIRM, agrees=True)
            )
        extra = [each for each in unsaid if each != slot and rng.random() < 0.2]
        return saying(*[Intent.BOOK] * (slot == "movie"), mentions=tuple(map(self._loosely, (slot, *extra))))

    def _exactly(self, slot: str) -> Mention:
        self._said[slot] = self._wants[slot]
        self._free.discard(slot)
        return mention_of(slot, self._wants[slot])

    def _loosely(self, slot: str) -> Mention:
        rng, first_time = self.rng, slot not in self._said
        exact = self._exactly(slot)
        if not first_time or self._detour or rng.random() > self.habits.vagueness:
            return exact
        vague = rng.choice(self._vague_ways(exact) or [exact])
        if vague.pick or (vague.anything and slot in ("theatre", "format")):
            self._free |= {slot, "format"}
        return vague

    def _vague_ways(self, exact: Mention) -> list[Mention]:
        slot, value = exact.slot, exact.values[0]
        anything = Mention(slot, anything=True)
        if slot == "time":
            hour = int(value[:2])
            both = tuple(f"{each:02}{value[2:]}" for each in (hour % 12, hour % 12 + 12))
            picks = [
                Mention(slot, pick="earliest"),
                Mention(slot, pick="latest"),
                replace(exact, pick="nearest"),
            ]
            return [
                anything,
                replace(exact, values=both),
                Mention(slot, between=(f"{hour:02}:00", "23:59")),
                *picks,
            ]
        if slot == "date":
            following = (date.fromisoformat(value) + timedelta(1)).isoformat()
            return [replace(exact, values=(value, following))]
        if slot in ("movie", "theatre"):
            names = [film.title for film in self.site.films] + [
                theatre.name for theatre in self.site.theatres
            ]
            start = " ".join(value.split()[: 2 if slot == "movie" else 1])
            alike = tuple(name for name in names if name.startswith(start))
            partial = [Mention(slot, start, alike)] * (
                len(alike) > 1 and start not in names and len(start) > 3
            )
            return partial + [anything] * (slot == "theatre")
        return [anything] * (slot == "format")
