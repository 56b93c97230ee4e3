"""One simulated conversation: a drawn site, a simulated customer, and the bot's side between them."""

import random
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from functools import partial

from policy.assistant import Attempt, Choice, InvalidChoiceError, Json, Outcome, Step, Tools
from policy.cinema.conversation import MOST_STEPS, Conversation
from policy.cinema.moves import HOME, action_for
from policy.dialogue.state import State
from policy.env.browser import InProcessBrowser
from policy.env.customer import Customer, Habits
from policy.env.goals import ORDER_SLOTS
from policy.env.pages import true_labels
from policy.language.meaning import Context, Intent, Meaning
from policy.language.speak import speak
from policy.language.tagged import Tagged
from policy.pages.crawl import crawl
from policy.pages.directory import Directory
from policy.pages.programme import Programme
from policy.pages.reading import Labeller, Labels
from sitemirror.simulation import draw_site
from sitemirror.site import Site
from worker.page import Browser, Page

TURN_COST = 0.02
ACTION_COST = 0.002
SLIP_COST = 0.1  # an unanswered question, or a choice that cannot be carried out
CRAWLED_PAGES = 30  # few, so that the bot must find its own way to most showings
Listener = Callable[[Tagged, Context], Meaning]


@dataclass(frozen=True)
class World:
    """What kind of episodes to draw."""

    layouts: tuple[str, ...] = ("random",)
    unseen_films: bool = False
    trouble: bool = True  # sold-out and nearly full showings
    crowded: float = 0.0  # the share of classic sites that have very many theatres
    habits: Habits = field(default_factory=Habits)
    label: Labeller | None = None  # None: the elements' true labels
    listen: Listener | None = None  # None: the customer's true meaning, with no words between
    open_browser: Callable[[Site], AbstractContextManager[Browser]] | None = None  # None: in process
    crawls: bool = False  # otherwise the names are handed over, which is several times quicker
    customers_a_site: int = 1  # each finds the site as it was drawn; they share only its crawl
    crawled: dict[int, Programme] = field(default_factory=dict, init=False, repr=False, compare=False)
    stray_intents: float = 0.0  # the chance that a message is heard with an intent that it lacks


class MemoryLedger:
    def __init__(self) -> None:
        self._attempts: dict[str, Attempt] = {}

    def consent(self, key: str, order: Json) -> None:
        self._attempts.setdefault(key, Attempt("confirmed", {}))

    def submit(self, key: str, checkout: Json) -> bool:
        confirmed = self._attempts.get(key) == Attempt("confirmed", {})
        if confirmed:
            self._attempts[key] = Attempt("submitting", checkout)
        return confirmed

    def settle(self, key: str, outcome: Outcome, code: str = "") -> None:
        self._attempts[key] = replace(self._attempts[key], outcome=outcome)

    def lookup(self, key: str) -> Attempt | None:
        return self._attempts.get(key)


def _truly(browser: InProcessBrowser, page: Page, _: Directory) -> Labels:
    return true_labels(browser, page)


def _as_if_crawled(site: Site, rng: random.Random) -> Directory:
    facts = rng.choice(((), ("genre", "rating", "released"), ("genre", "rating", "released"), ("genre",)))
    films = {
        film.title: {fact: getattr(film, fact) for fact in facts if getattr(film, fact)}
        for film in site.films
    }
    if site.layout.search != "none" and site.layout.film_page != "none" and rng.random() < 0.2:
        del films[rng.choice(list(films))]  # it came after the crawl, so only a search finds it
    theatres = {theatre.name: {"city": theatre.city} for theatre in site.theatres}
    return Directory(films, theatres, limit=site.layout.limit if rng.random() < 0.5 else None)


class Episode:
    def __init__(self, seed: int, world: World) -> None:
        self.seed, self.world, self.rng = seed, world, random.Random(f"customer {seed}")
        site_seed = seed // world.customers_a_site
        self.layout = world.layouts[site_seed % len(world.layouts)]
        annotate = world.label is None
        crowded = self.layout == "classic" and self.rng.random() < world.crowded
        self.site = draw_site(
            site_seed,
            self.layout,
            unseen_films=world.unseen_films,
            annotate=annotate,
            trouble=world.trouble,
            crowded=crowded,
        )
        self._browsers = ExitStack()
        now = self.site.now()
        if world.crawls and site_seed not in world.crawled:
            world.crawled[site_seed] = crawl(*self._browser(), now, CRAWLED_PAGES)
        directory = (
            world.crawled[site_seed].directory if world.crawls else _as_if_crawled(self.site, self.rng)
        )
        browser, label = self._browser()
        self.tools = Tools(browser, MemoryLedger())
        self.customer = Customer(self.site, self.rng, world.habits)
        home_city = self.customer.goal["city"] if self.rng.random() < 0.2 else ""
        self.conversation = Conversation(State(now, directory, home_city), label)
        self.conversation.greet()
        self.transcript: list[tuple[str, str]] = []
        self.message: Tagged | None = None  # the customer's last, where it was put into words
        self.turns = self.steps = 0
        self.reward = 0.0
        self.done = False
        self.customer_speaks(())

    def _browser(self) -> tuple[Browser, Labeller]:
        world = self.world
        if world.open_browser and world.label:
            return self._browsers.enter_context(world.open_browser(self.site)), world.label
        browser = InProcessBrowser(self.site)
        return browser, world.label or partial(_truly, browser)

    def apply(self, choice: Choice) -> tuple[Step | None, float]:
        """Carry out the bot's choice and, after a reply, let the customer answer. Returns the reward."""
        self.steps += 1
        step = None
        try:
            step = self.conversation.do(choice, self.tools)
        except InvalidChoiceError as error:
            self.conversation.state.turn.steps += 1
            self.transcript.append(("invalid", str(error)))
        reward = self._after(step) if step else -SLIP_COST
        if self.conversation.state.turn.steps > MOST_STEPS:
            self.done = True
        if self.done:
            reward += self.success - self.wrong_orders
            self.close()
        self.reward += reward
        return step, reward

    def close(self) -> None:
        self._browsers.close()

    def random_action(self) -> Choice:
        conversation = self.conversation
        reading = conversation.view.reading
        usable = [(control, way) for control in conversation.controls for way in control.texts]
        return Choice(action=action_for(reading, *self.rng.choice(usable)) if reading and usable else HOME)

    def _after(self, step: Step) -> float:
        if step.reply is None:
            self.transcript.append(("browser", step.did))
            return -ACTION_COST
        self.turns += 1
        self.transcript.append(("bot", step.reply.text))
        unanswered = self.customer.unanswered
        self.customer_speaks(step.reply.acts)
        return -TURN_COST - SLIP_COST * (self.customer.unanswered - unanswered)

    def customer_speaks(self, acts: tuple[Json, ...]) -> None:
        meaning = self.customer.respond(acts)
        if meaning is None:
            self.done = True
            return
        context, world = self.conversation.context(), self.world
        if world.listen:
            self.message = speak(meaning, context, self.rng)
            meaning = world.listen(self.message, context)
        else:
            meaning = _as_resolved(meaning, context)
        if self.rng.random() < world.stray_intents:
            meaning = replace(meaning, intents=meaning.intents | {self.rng.choice(list(Intent))})
        self.transcript.append(("customer", self.message.text if self.message else _outline(meaning)))
        self.conversation.hear(meaning)

    def _orders(self) -> Iterator[Json]:
        return (
            {name: value for name, value in order.items() if name != "code"} for order in self.site.orders()
        )

    @property
    def wrong_orders(self) -> int:
        """Orders on the site beyond those whose summary the customer agreed to."""
        agreed, wrong = list(self.customer.agreed), 0
        for order in self._orders():
            match = next((each for each in agreed if each | {"city": order["city"]} == order), None)
            wrong += match is None
            if match:
                agreed.remove(match)
        return wrong

    @property
    def success(self) -> bool:
        """The site holds exactly the orders that the customer wanted, and they were told so."""
        booked = [[str(order[slot]) for slot in ORDER_SLOTS] for order in self._orders()]
        wanted = [[goal[slot] for slot in ORDER_SLOTS] for goal in self.customer.wanted]
        return self.customer.is_finished and sorted(booked) == sorted(wanted) and not self.wrong_orders


def _as_resolved(meaning: Meaning, context: Context) -> Meaning:
    """A title that the bot has not seen yet reaches it as bare words."""
    known = context.lexicon.movies
    mentions = (
        replace(each, values=tuple(name for name in each.values if name in known))
        if each.slot == "movie"
        else each
        for each in meaning.mentions
    )
    return replace(meaning, mentions=tuple(mentions))


def _outline(meaning: Meaning) -> str:
    wishes = (
        f"{each.slot}={each.values or each.between or each.pick or each.shift or each.text or 'any'}"
        for each in meaning.mentions
    )
    ordinal = [] if meaning.ordinal is None else [f"choice {meaning.ordinal + 1}"]
    return " ".join([*sorted(meaning.intents), *wishes, *(f"{fact}?" for fact in meaning.asks), *ordinal])
