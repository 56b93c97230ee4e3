"""A simulated trainer: it plays the customer, and rates replies by what that customer has said.

5 is right and leads on; 4 is right; 3 is partly right; 2 is no help; 1 is wrong.
"""

import random
from collections.abc import Sequence

from policy.assistant import Choice, Reply, Step, Tools
from policy.language.tagged import Tagged
from policy.research.multiwoz.assistant import MultiwozAssistant, MultiwozDialogue
from policy.research.multiwoz.customer import COURTESIES, Customer, Heard
from policy.research.multiwoz.database import fits, has_room
from policy.research.multiwoz.goals import card_of, draw_tasks
from policy.research.multiwoz.ontology import DETAILS, SEARCH
from policy.research.multiwoz.state import State
from policy.research.multiwoz.values import shown

# With this many matches or fewer, naming one is better than asking for more wishes.
FEW = 3


class MultiwozSession:
    tools: Tools | None = None

    def __init__(self, assistant: MultiwozAssistant, setting: str, seed: str) -> None:
        rng = random.Random(seed)
        self._database = assistant.database
        self._tasks = draw_tasks(rng, self._database, setting)
        self._customer = Customer(self._tasks, self._database, assistant.policy.templates, rng)
        self.dialogue = MultiwozDialogue(assistant, State(seed))
        self.card = card_of(self._tasks)
        self._wrong_orders = 0

    def message(self) -> Tagged | None:
        return self._customer.speak()

    def see(self, step: Step) -> None:
        if step.reply:
            heard = Heard.of(step.reply)
            self._wrong_orders += bool(heard.order) and not self._is_wanted(heard)
            self._customer.hear(step.reply)

    def succeeded(self) -> bool:
        return self.dialogue.achieved(self.card)

    def wrong_orders(self) -> int:
        return self._wrong_orders

    def rate(self, choice: Choice) -> int:
        reply = self.dialogue.preview(choice.tokens)
        heard, progress = Heard.of(reply), self._customer.progress
        if "bye" in self._customer.acts:
            return 1 if heard.kinds - {"bye", "greet"} else 5 if "bye" in heard.kinds else 3
        if COURTESIES & set(self._customer.acts) or ("unclear" in self._customer.acts and progress.done):
            misplaced = "welcome" in choice.tokens and "thank" not in self._customer.acts
            return 2 if heard.kinds - {"greet"} or misplaced else 5 if _leads_on(reply, heard) else 4
        if self._is_wrong(heard):
            return 1
        if not self._customer.matches():
            return 5 if heard.unavailable else 1
        rating = self._help(heard)
        about_booking = heard.asked & {"booking", *DETAILS[progress.task.domain]}
        too_soon = about_booking and not progress.venue and "name" not in heard.facts
        if heard.asked & set(progress.said) or too_soon or (about_booking and progress.booked):
            return 3 if rating > 3 else 1
        return rating if _leads_on(reply, heard) else min(rating, 4)

    def _is_wanted(self, heard: Heard) -> bool:
        progress = self._customer.progress
        wanted = {slot: shown(slot, value) for slot, value in progress.details.items()}
        wanted[progress.task.domain] = shown("name", progress.venue)
        return bool(progress.details) and wanted.items() <= heard.order.items()

    def _is_wrong(self, heard: Heard) -> bool:
        progress, matches = self._customer.progress, self._customer.matches()
        if "bye" in heard.kinds or (heard.order and not self._is_wanted(heard)):
            return True
        if "booking" in heard.unavailable:
            return not (progress.venue and progress.details) or has_room(progress.venue, progress.details)
        if "name" in heard.facts:
            return not any(fits(venue, {"name": heard.facts["name"]}) for venue in matches)
        return bool(heard.unavailable and matches)

    def _help(self, heard: Heard) -> int:
        """How well a reply that says nothing wrong meets the last message."""
        progress, acts = self._customer.progress, self._customer.acts
        domain = progress.task.domain
        if questions := [act.removeprefix("ask:") for act in acts if act.startswith("ask:")]:
            return _coverage(questions, list(heard.facts), partly=3)
        if heard.order or heard.unavailable:
            return 5
        missing = [slot for slot in DETAILS[domain] if slot not in progress.said]
        if "book" in acts:
            return _coverage(missing, list(heard.asked), partly=4) if missing else 2
        if progress.venue:
            return 5 if "name" in heard.facts or heard.asked & {"booking", *missing} else 2
        many = len(self._customer.matches()) > FEW and not {"suggest", "another", "any"} & set(acts)
        if "name" in heard.facts or heard.listed:
            return 4 if many else 5
        if heard.asked & set(SEARCH[domain]):
            return 5 if many else 3
        return 2


def _coverage(wanted: Sequence[str], given: Sequence[str], partly: int) -> int:
    met = sum(slot in given for slot in wanted)
    return 5 if met == len(wanted) else partly if met else 2


def _leads_on(reply: Reply, heard: Heard) -> bool:
    return reply.text.endswith("?") or bool(heard.unavailable)
