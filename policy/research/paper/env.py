"""The paper's environment: a fresh site and a simulated customer, joined behind Gymnasium's interface."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import gymnasium
from gymnasium import spaces

from policy.env.browser import InProcessBrowser
from policy.language.tagged import Tagged
from policy.language.tagger import Tagger
from policy.research.paper.customer import BARE_VALUES, Templates
from policy.research.paper.goal import draw_goal, field_slot, newly_fixed
from policy.research.paper.setups import FIRST_SETUP, SETUPS
from policy.research.paper.task import ACTS, SLOTS, VERBS, Attributes, Choice, Observation, Phase, Response
from sitemirror.simulation import draw_site
from worker.page import Action, Page, Permit

MAX_STEPS = 20
REMEMBERED = 12  # the paper's T: how many responses an observation holds
SLOT_REWARD = 0.1
SUCCESS_REWARD = 0.5


@dataclass(frozen=True, slots=True)
class Exchange:
    """A turn, for the log."""

    said: Response
    answer: Tagged | None
    heard: tuple[Response, ...]
    page: Page


@dataclass(frozen=True, slots=True)
class Move:
    """An action on the page, for the log."""

    verb: str
    element: Attributes
    typed: str
    settles: Mapping[str, bool]  # the slots that it set, and whether each is as wished
    changed_page: bool


class AnyText(spaces.Text):
    """Titles and names may hold any character."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


def _cells(strings: int) -> spaces.Sequence:
    return spaces.Sequence(spaces.Tuple(AnyText(200) for _ in range(strings)))


class PaperEnv(gymnasium.Env[Observation, Any]):
    """An action is a `Choice`. The phases alternate, so one time step is two calls of `step`.

    With a tagger, the policy gets the slots found in the customer's words instead of the true ones.
    An episode ends at the first order. No guard stands before it, as the paper has no confirmation.
    """

    def __init__(
        self,
        templates: Templates = BARE_VALUES,
        tagger: Tagger | None = None,
        unseen_films: bool = False,
        setup: str = FIRST_SETUP,
    ) -> None:
        if setup not in SETUPS:
            raise ValueError(f"there is no set-up called {setup!r}; there are {' and '.join(SETUPS)}")
        self.setup = SETUPS[setup]
        dialogue, page = _cells(len(Response._fields)), _cells(len(Attributes._fields))
        self.observation_space = spaces.Tuple([spaces.Discrete(len(Phase)), dialogue, page])  # type: ignore[assignment]
        self.action_space = spaces.MultiDiscrete([2, self.setup.max_elements, 2])
        self._templates = templates
        self._tagger = tagger
        self._unseen_films = unseen_films

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**62)) if seed is None else seed
        self._rng = random.Random(seed)
        self._site = draw_site(
            seed, self.setup.layout, trouble=False, unseen_films=self._unseen_films, size=self.setup.size
        )
        self._browser = InProcessBrowser(self._site)
        self._show(self._browser.observe())
        self.goal = draw_goal(self._site, self._rng)
        self.opening = self._templates.opening(self._rng)
        self.log: list[Exchange | Move] = []
        self.steps = 0
        self.ordered = self.success = False
        self._phase = Phase.DIALOGUE
        self._dialogue: tuple[Response, ...] = (Response("intent", "", "buy movie tickets"),)
        self._values: dict[str, str] = {}
        self._requested = ""
        self._progress = 0
        return self.observe(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        choice = Choice(*map(int, action))
        reward = 0.0
        if self._phase == Phase.DIALOGUE:
            self._phase = Phase.NAVIGATION
            if choice.go and choice.target < len(SLOTS):
                self._speak(ACTS[choice.kind], SLOTS[choice.target])
        else:
            self._phase = Phase.DIALOGUE
            self.steps += 1
            if choice.go and choice.target < len(self._attributes):
                reward = self._navigate(VERBS[choice.kind], choice.target)
        return self.observe(), reward, self.ordered, self.steps >= MAX_STEPS and not self.ordered, {}

    def observe(self) -> Observation:
        return Observation(self._phase, self._dialogue[-REMEMBERED:], self._attributes)

    def roles(self) -> tuple[frozenset[str], ...]:
        """What each element truly is, for the demonstrator."""
        return self._browser.roles(self.page)

    def _show(self, page: Page) -> None:
        self.page = page
        self._attributes = tuple(
            Attributes(each.tag, each.value, each.label, each.id, each.text)
            for each in page.elements[: self.setup.max_elements]
        )

    def _speak(self, act: str, slot: str) -> None:
        answer, heard = None, tuple[Response, ...]()
        said = Response(act, slot, self._values.get(slot, "") if act == "inform" else "")
        if act == "request":
            self._requested = slot
            answer = self._templates.inform(slot, self.goal.spoken[slot], self._rng)
            found = self._tagger.tag(answer.text) if self._tagger else answer
            heard = tuple(Response("inform", span.slot, found.words(span)) for span in found.spans)
            self._values |= {each.slot: each.value for each in heard}
        self._dialogue += (said, *heard)
        self.log.append(Exchange(said, answer, heard, self.page))

    def _navigate(self, verb: str, index: int) -> float:
        before, element = self.page, self.page.elements[index]
        typed = self._values.get(self._requested, "") if verb == "type" else ""
        action = Action("type" if verb == "type" else "click", before.snapshot, index, typed)
        attributes = self._attributes[index]
        self._show(
            self._browser.act(
                action, Permit("purchase", before.forms[element.form]) if element.form >= 0 else None
            )
        )
        fixed = newly_fixed(before.url, self.page.url)
        settles = {slot: key == self.goal.keys[slot] for slot, key in fixed.items()}
        if verb == "type" and (slot := field_slot(before, element)):
            if (slot, self._requested) == ("movie", "theatre"):  # the search finds theatres too
                slot = "theatre"
            settles[slot] = typed == self.goal.spoken[slot]
        self.log.append(Move(verb, attributes, typed, settles, self.page.snapshot != before.snapshot))

        reached = max(self.goal.progress(self.page.url, path) for path in self.setup.paths)
        gained = max(0, reached - self._progress)
        self._progress += gained
        if orders := self._site.orders():
            self.ordered, self.success = True, self.goal.is_met_by(orders[0])
        return SLOT_REWARD * gained + SUCCESS_REWARD * self.success


gymnasium.register("usher/Paper-v0", f"{__name__}:PaperEnv")
gymnasium.register("usher/PaperFull-v0", f"{__name__}:PaperEnv", kwargs={"setup": "full"})
