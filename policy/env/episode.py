"""One simulated conversation: a drawn site, a simulated customer, and the bot's side between them."""

import random
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from policy.assistant import Attempt, Choice, InvalidChoiceError, Json, Outcome, Step, Tools
from policy.checkout.details import PrivateBrowser
from policy.cinema.conversation import MOST_STEPS, Conversation
from policy.cinema.moves import HOME, action_for
from policy.dialogue.state import State
from policy.env.browser import InProcessBrowser
from policy.env.customer import Customer, Habits
from policy.env.goals import ORDER_SLOTS
from policy.env.noise import QUIET, FailingSite, Noise
from policy.env.pages import true_labels
from policy.env.party import DETAILS
from policy.language.meaning import Context, Intent, Meaning
from policy.language.speak import speak
from policy.language.tagged import Tagged
from policy.pages.crawl import crawl
from policy.pages.directory import Directory
from policy.pages.programme import Programme
from policy.pages.reading import Labeller, Labels
from sitemirror.http import Request, Response
from sitemirror.simulation import draw_site
from sitemirror.site import Site
from worker.page import Browser, Page
from worker.site_rules import WELL_KNOWN

TURN_COST = 0.02
ACTION_COST = 0.002
SLIP_COST = 0.1  # an unanswered question, or a choice that cannot be carried out
CRAWLED_PAGES = (10, 30, 30, 60)  # few, so that the bot must often find its own way
Checkout = Literal["plain", "random", "unseen"]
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
    crawls: float = (
        0.0  # the share of sites that are crawled; the others hand over their names, which is quicker
    )
    checkouts: tuple[Checkout, ...] = ("plain",)
    unshown: float = (
        0.0  # the share of sites that publish no rules, so that a link may be all that can be had
    )
    customers_a_site: int = 1  # each finds the site as it was drawn; they share only its crawl
    crawled: dict[int, Programme] = field(default_factory=dict, init=False, repr=False, compare=False)
    stray_intents: float = 0.0  # the chance that a message is heard with an intent that it lacks
    noise: Noise = QUIET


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
        self._attempts[key] = replace(self._attempts[key], outcome=outcome, code=code)

    def lookup(self, key: str) -> Attempt | None:
        return self._attempts.get(key)


@dataclass(frozen=True)
class _WithoutRules:
    site: Site

    def handle(self, request: Request) -> Response:
        return Response(404) if request.path == WELL_KNOWN else self.site.handle(request)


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
        dice = random.Random(f"site {site_seed}")
        crowded = self.layout == "classic" and dice.random() < world.crowded
        self.site = draw_site(
            site_seed,
            self.layout,
            unseen_films=world.unseen_films,
            annotate=annotate,
            trouble=world.trouble,
            crowded=crowded,
            checkout=dice.choice(world.checkouts),
        )
        self._browsers = ExitStack()
        now = self.site.now()
        self._is_unshown, is_crawled = dice.random() < world.unshown, dice.random() < world.crawls
        if is_crawled and site_seed not in world.crawled:
            world.crawled.clear()  # a site's customers come in a row
            world.crawled[site_seed] = crawl(*self._browser(), now, dice.choice(CRAWLED_PAGES))
        self._dice = random.Random(f"noise {seed}")
        browser, label = self._browser(world.noise.failures)
        programme = world.crawled[site_seed] if is_crawled else None
        directory = programme.directory if programme else _as_if_crawled(self.site, self.rng)
        self.tools = Tools(PrivateBrowser(browser, DETAILS), MemoryLedger())
        self.customer = Customer(self.site, self.rng, world.habits)
        home_city = self.customer.goal["city"] if self.rng.random() < 0.2 else ""
        self.conversation = Conversation(
            State(now, directory, home_city, rules=browser.rules()), label, programme
        )
        self.conversation.greet()
        self.transcript: list[tuple[str, str]] = []
        self.message: Tagged | None = None  # the customer's last, where it was put into words
        self.turns = self.steps = 0
        self.reward = 0.0
        # The chance that they have not tired and left. They play on regardless, which gives steadier figures.
        self.staying = 1.0
        self.done = False
        self.customer_speaks(())

    def _browser(self, failures: float = 0.0) -> tuple[Browser, Labeller]:
        world = self.world
        if world.open_browser and world.label:
            return self._browsers.enter_context(world.open_browser(self.site)), world.label
        site = _WithoutRules(self.site) if self._is_unshown else self.site
        browser = InProcessBrowser(FailingSite(site, failures, self._dice) if failures else site)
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
            reward += self.success - self.wrong_orders + (0 if self.success else 1 - self.staying)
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
        leaving = self.world.noise.chance_of_leaving(self.turns, self.steps - self.turns)
        lost = 0 if self.done or self.customer.is_finished else self.staying * leaving
        self.staying -= lost
        return -lost - TURN_COST - SLIP_COST * (self.customer.unanswered - unanswered)

    def customer_speaks(self, acts: tuple[Json, ...]) -> None:
        meaning = self.customer.respond(acts)
        if meaning is None:
            self.done = True
            return
        context, world = self.conversation.context(), self.world
        if world.listen and not any(each.slot in DETAILS for each in meaning.mentions):
            self.message = speak(meaning, context, self.rng)
            if (typed := world.noise.mistyped(self.message.text, self._dice)) != self.message.text:
                self.message = Tagged(typed)
            meaning = world.listen(self.message, context)
        else:
            self.message, meaning = None, _as_resolved(meaning, context)
        if self.rng.random() < world.stray_intents:
            meaning = replace(meaning, intents=meaning.intents | {self.rng.choice(list(Intent))})
        self.transcript.append(("customer", self.message.text if self.message else _outline(meaning)))
        self.conversation.hear(meaning)

    @property
    def wrong_orders(self) -> int:
        """The site's orders and cancellations, beyond those whose summary the customer agreed to."""
        agreed, wrong = [_essentials(each) for each in self.customer.agreed], 0
        for order in self.site.orders():
            if (placed := _essentials(order)) in agreed:
                agreed.remove(placed)
            else:
                wrong += 1
            wrong += bool(order.get("cancelled")) and order["code"] not in self.customer.cancellations
        return wrong

    @property
    def success(self) -> bool:
        """The site holds exactly the orders that the customer wanted, and they were told so.

        A link will do only on a site that publishes no rules.
        """
        customer = self.customer
        booked = [
            [str(order[slot]) for slot in ORDER_SLOTS]
            for order in self.site.orders()
            if not order.get("cancelled")
        ]
        wanted = [[goal[slot] for slot in ORDER_SLOTS] for goal in customer.wanted]
        is_served = customer.is_finished and (
            self._is_unshown or not (customer.was_linked or customer.was_turned_away)
        )
        return is_served and sorted(booked) == sorted(wanted) and not self.wrong_orders


def _essentials(order: Json) -> Json:
    named = {name: order.get(name) for name in (*ORDER_SLOTS, "total", "currency")}
    return named | {"seats": sorted(order.get("seats", ()))}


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
