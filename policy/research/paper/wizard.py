"""The full set-up's scripted demonstrations: a wizard with habits and slips, who books right in the end.

As in the paper, the goal is hidden: a wizard acts on a slot only once the customer has given it.
"""

import random
from typing import NamedTuple

from policy.pages.labels import Label
from policy.research.paper.env import Exchange, PaperEnv
from policy.research.paper.goal import PATH, THEATRE_PATH, keys_in
from policy.research.paper.task import SKIP, Choice, Phase, navigate, request

# Each route by the control that starts it. The paper says only that search is the commonest.
ROUTES = {Label.SEARCH: 0.5, Label.FILM_LIST: 0.3, Label.THEATRE_LIST: 0.2}
# Habits, as shares of the dialogues.
ALWAYS_ASKS_THEATRE = 0.5  # the rest ask only where two theatres have the time
ASKS_AHEAD = 0.3  # for what a later page will need
# Slips, as shares of the chances to make them. The paper's 7.07 steps a dialogue leave room for few.
WRONG_LINK = 0.05
ASKS_AGAIN = 0.03
HESITATES = 0.03


class Plan(NamedTuple):
    """The next action on the page."""

    element: int
    needs: tuple[str, ...] = ()  # the slots to know first, in the order of asking
    picks: str = ""  # the slot whose links it chooses among
    types: str = ""  # the slot that it types


class Wizard:
    """For one dialogue."""

    def __init__(self, env: PaperEnv, rng: random.Random) -> None:
        self._env, self._rng = env, rng
        (self.route,) = rng.choices(list(ROUTES), list(ROUTES.values()))
        self._path = THEATRE_PATH if self.route == Label.THEATRE_LIST else PATH
        self._always_asks_theatre = rng.random() < ALWAYS_ASKS_THEATRE
        self._time_first = not self._always_asks_theatre or rng.random() < 0.5
        self._asks_ahead = rng.random() < ASKS_AHEAD

    def decide(self) -> Choice:
        asked = [entry.said.slot for entry in self._env.log if isinstance(entry, Exchange)]
        plan = self._plan(self._env.roles(), asked)
        missing = [slot for slot in plan.needs if slot not in asked]
        # Only the last answer can be typed.
        missing += [plan.types] if plan.types and asked[-1:] != [plan.types] else []
        if self._env.observe().phase == Phase.DIALOGUE:
            return request(missing[0]) if missing else SKIP if plan.types else self._aside(asked)
        if missing or self._rng.random() < HESITATES:
            return SKIP
        if plan.picks and self._rng.random() < WRONG_LINK:
            return navigate("click", self._neighbour(plan))
        return navigate("type" if plan.types else "click", plan.element)

    def _aside(self, asked: list[str]) -> Choice:
        """A question that this page does not need."""
        if asked and self._rng.random() < ASKS_AGAIN:
            return request(self._rng.choice(asked))
        later = [slot for slot in self._path if slot not in asked]
        return request(later[0]) if later and self._asks_ahead else SKIP

    def _plan(self, roles: tuple[frozenset[str], ...], asked: list[str]) -> Plan:
        env, subject = self._env, self._path[0]
        keys = keys_in(env.page.url)
        wrong = {slot for slot, key in keys.items() if key != env.goal.keys[slot]}
        having = {role: index for index, each in reversed(list(enumerate(roles))) for role in each}
        if wrong & {"movie", "theatre"}:
            return Plan(having[Label.THEATRE_LIST if subject == "theatre" else Label.FILM_LIST])
        if "time" in wrong:
            return Plan(self._right_links("date", "movie", "theatre")[0])  # back to the showtimes
        if "tickets" in keys:
            return Plan(having[Label.PURCHASE])
        if "time" in keys:
            filled = env.page.elements[having[Label.COUNT]].value
            return Plan(having[Label.PROCEED]) if filled else Plan(having[Label.COUNT], types="tickets")
        if keys:
            return self._on_schedule(roles, asked)
        if links := self._right_links(subject):
            return Plan(links[0], (subject,), picks=subject)
        return Plan(having[self.route], types="movie" if self.route == Label.SEARCH else "")

    def _on_schedule(self, roles: tuple[frozenset[str], ...], asked: list[str]) -> Plan:
        elements = self._env.page.elements
        tab = next(index for index in self._right_links("date") if Label.DATE in roles[index])
        if "date" not in asked or not elements[tab].current:
            return Plan(tab, ("date",), picks="date")
        showtimes = self._right_links("time")
        shared = len({keys_in(elements[index].href)["theatre"] for index in showtimes}) > 1
        others = ["movie", "theatre"] if shared or self._always_asks_theatre else ["movie"]
        needs = ("time", *others) if self._time_first else (*others, "time")
        return Plan(self._right_links("time", "movie", "theatre")[0], needs, picks="time")

    def _right_links(self, *slots: str) -> list[int]:
        wanted = {slot: self._env.goal.keys[slot] for slot in slots}.items()
        elements = enumerate(self._env.page.elements)
        return [index for index, element in elements if wanted <= keys_in(element.href).items()]

    def _neighbour(self, plan: Plan) -> int:
        """The link of the same kind just before or after the right one, if there is one."""
        shown = enumerate(zip(self._env.page.elements, self._env.roles(), strict=True))
        alike = [index for index, (element, roles) in shown if element.href and plan.picks in roles]
        place = alike.index(plan.element)
        beside = alike[:place][-1:] + alike[place + 1 :][:1]
        return self._rng.choice(beside) if beside else plan.element
