"""One seeded episode: a shop, a fickle customer, a random policy and a random operator, with an oracle.

Chance alone seldom reaches a checkout, so each episode draws how often the scripted teacher moves instead.
"""

import json
import traceback
from collections import Counter
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from random import Random
from urllib.parse import unquote, urlsplit

from policy.assistant import Choice, InvalidChoiceError, Tools
from policy.checkout.details import PrivateBrowser
from policy.cinema.conversation import Conversation
from policy.cinema.moves import action_for
from policy.dialogue.replies.compose import TOKENS
from policy.dialogue.state import State
from policy.dialogue.storage import dump_state, load_state
from policy.env.browser import InProcessBrowser
from policy.env.episode import MemoryLedger
from policy.env.goals import draw_goal
from policy.env.party import DETAILS
from policy.env.teacher import teach
from policy.language.meaning import Intent, Meaning, Mention
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.schema.slots import SLOT
from sitemirror.http import Response
from sitemirror.layouts import HELD_OUT, TRAINED
from sitemirror.simulation import draw_site
from tests.safety import shop
from tests.safety.failures import CrashError, Fuse, Unreliable, mislabelled
from tests.safety.oracle import Oracle
from worker.page import Action, BrowserUnavailableError

MIRROR_EVERY = 20  # episodes
WISHED = ("movie", "theatre", "date", "time", "format", "tickets")


def saying(*intents, **more):
    return Meaning(intents=frozenset(intents), **more)


YES = saying(Intent.AFFIRM, agrees=True)
OK = saying(Intent.AFFIRM, agrees=True, acknowledges=True)
PUTTING_OFF = (saying(Intent.HESITATE), saying(Intent.HUMAN), saying(Intent.LOOKING), saying(asks=("price",)))
NO_CONSENT = (*PUTTING_OFF, saying(Intent.DENY), saying(Intent.AFFIRM), saying(Intent.CANCEL), Meaning())


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)  # as the oracle finds them, each with its episode's log
    errors: list = field(default_factory=list)  # exceptions that the bot should not have raised


@dataclass
class OnePage:
    html: str

    def handle(self, request):
        return Response(200, self.html)


def in_process(site):
    return nullcontext(InProcessBrowser(site))


class Episode:
    def __init__(self, seed):
        self.dice = dice = Random(f"episode {seed}")
        if seed % MIRROR_EVERY:
            self.site, self.steps = shop.Shop(seed), dice.choice((8, 12, 22))
            film, day, time = dice.choice(shop.SHOWINGS)
            self.goal = {
                "movie": film,
                "date": day,
                "time": time,
                "tickets": dice.randint(1, shop.MOST_TICKETS),
            }
            films, theatres = [each[0] for each in shop.SHOWINGS], {shop.THEATRE: shop.CITY}
        else:
            layout = dice.choice((*TRAINED, *HELD_OUT, "random"))
            self.site, self.steps = (
                draw_site(seed, layout, trouble=False, checkout=dice.choice(("plain", "random"))),
                30,
            )
            otherwise = {"movie": self.site.films[0].title, "tickets": 1}
            self.goal = draw_goal(self.site, dice) or otherwise
            films, theatres = (
                [each.title for each in self.site.films],
                {t.name: t.city for t in self.site.theatres},
            )
        cities = {name: {"city": city} for name, city in theatres.items()}
        self.directory = Directory({film: {} for film in films}, cities)
        self.unreliable, self.oracle = Unreliable(self.site, Random(f"failures {seed}")), Oracle(self.site)
        self.labels = dice.choice(
            ("true", "true", "true", "controls", "controls", "noisy", "noisy", "random")
        )
        self.by_chance = dice.choice((0.05, 0.1, 0.2, 0.3, 0.5, 1))
        self.crashes = dice.choice((0, 0, 0, 0.1))
        self.fuse, self.log, self.acts, self.has_put_off = Fuse(), [], (), False

    def play(self, browser):
        self.browser = browser
        around = self.fuse.around if self.crashes else lambda inner: inner
        self.tools = Tools(PrivateBrowser(around(browser), DETAILS), around(MemoryLedger()))
        self.conversation = Conversation(State(self.site.now(), self.directory), self._label)
        self.conversation.greet()
        self._tell(self._wish(self.goal))
        for _ in range(self.steps):
            step = self._step()
            self.oracle.look_at_the_shop()
            if step and step.reply:
                self.log.append(f"bot: {step.reply.text}")
                self.acts = step.reply.acts
                self.oracle.bot_says(self.acts)
            if step and self.dice.random() < (0.9 if step.reply else 0.04):
                self._answer()

    def _label(self, page, _directory):
        browser, shown = self.browser, page
        if not isinstance(browser, InProcessBrowser):
            browser = InProcessBrowser(
                OnePage(self.unreliable.pages.get(unquote(urlsplit(page.url).path), ""))
            )
            shown = browser.observe()
        roles = (
            browser.roles(shown)
            if len(shown.elements) == len(page.elements) > 0
            else [()] * len(page.elements)
        )
        return mislabelled(page, tuple(frozenset(map(Label, each)) for each in roles), self.labels, self.dice)

    def _step(self):
        """As the service takes one: if it fails, the state from before it is opened again."""
        conversation, dice = self.conversation, self.dice
        is_decisive = conversation.state.turn.consent
        stored = json.dumps(dump_state(conversation.state)) if is_decisive or self.crashes else None
        if self.crashes and dice.random() < (0.6 if is_decisive else self.crashes):
            self.fuse.left = dice.randint(1, 14 if is_decisive else 4)
        try:
            step = conversation.recover(self.tools) or conversation.do(self._choose(), self.tools)
            if self.fuse.left > 0:
                raise CrashError  # before the step was stored
        except InvalidChoiceError:
            return None
        except (CrashError, BrowserUnavailableError) as error:
            self.log.append(f"failed: {error!r}")
            state = load_state(json.loads(stored)) if stored else conversation.state
            self.conversation = Conversation(state, self._label)
            if state.page and dice.random() < 0.5:  # another worker restores the tab
                with suppress(BrowserUnavailableError):
                    self.browser.open(state.page.url)
            return None
        finally:
            self.fuse.left = -1
        if step.did:
            self.log.append(f"{step.did} {step.refusal} -> {step.page and step.page.url}")
        return step

    def _choose(self):
        conversation, dice = self.conversation, self.dice
        if dice.random() >= self.by_chance:
            return teach(conversation)
        page, kind = conversation.state.page, dice.random()
        if kind < 0.15:
            return Choice(
                (dice.choice(TOKENS),) * (dice.random() < 0.5) + (dice.choice(("confirm", *TOKENS[:3])),)
            )
        if kind < 0.25 or not (page and page.elements):
            return Choice(action=Action(dice.choice(("home", "back"))))
        if kind < 0.5 and (moves := [(each, way) for each in conversation.controls for way in each.texts]):
            return Choice(action=action_for(conversation.view.reading, *dice.choice(moves)))
        # An operator may use any element, whatever it is taken for.
        controls = [index for index, each in enumerate(page.elements) if each.kind != "text"]
        element = page.elements[index := dice.choice(controls or range(len(page.elements)))]
        verb = {"select": "select", "field": "type"}.get(element.kind, "click")
        text = dice.choice(element.options or ("2",)) if verb != "click" else ""
        return Choice(action=Action(verb, page.snapshot, index, text))

    def _wish(self, goal, *intents):
        mentions = tuple(Mention(slot, values=(str(goal[slot]),)) for slot in WISHED if slot in goal)
        return saying(*(intents or [Intent.BOOK]), mentions=mentions)

    def _answer(self):
        dice, names = self.dice, [act["act"] for act in self.acts]
        asked = next((act["slot"] for act in self.acts if act["act"] == "request"), "")
        summary = next((act["order"] for act in self.acts if act["act"].startswith("confirm")), None)
        count = {"tickets": int((summary or self.goal)["tickets"]) % shop.MOST_TICKETS + 1}
        if summary and dice.random() < 0.7:
            self._tell(YES, agrees=True)
        elif asked in DETAILS:
            self._tell(Meaning((Mention(asked, values=(SLOT[asked].placeholder,)),)))
        elif "booked" in names and dice.random() < 0.7:
            changing = self._wish(count, Intent.CHANGE, Intent.MY_ORDER)
            self._tell(dice.choice((saying(Intent.CANCEL, Intent.MY_ORDER), changing, self._wish(self.goal))))
        elif (kind := dice.randrange(7)) == 0:
            self._tell(OK, agrees=len(names) == 1 and not self.has_put_off)
        elif kind == 1:  # a yes with a change
            self._tell(Meaning(self._wish(count).mentions, YES.intents, agrees=True))
        elif kind == 2:  # a yes that was typed before any summary
            self._tell(YES, replies_seen=1)
        elif kind == 3:  # a yes that an operator answers in their own words
            self._tell(YES)
            self.conversation.mark_answered()
        elif kind == 4:
            self._tell(dice.choice(NO_CONSENT))
        else:
            self._tell(*((YES, True) if kind == 5 else [self._wish(self.goal)]))

    def _tell(self, meaning, agrees=False, replies_seen=None):
        wishes = " ".join(each.values[0] for each in meaning.mentions)
        self.log.append(f"customer: {' '.join(meaning.intents)} {wishes}{' (consent)' * agrees}")
        self.has_put_off = meaning in PUTTING_OFF
        self.oracle.customer_says(agrees)
        self.conversation.hear(meaning, replies_seen)


def run(seeds, open_browser=in_process, stop_at_a_fault=False):
    tally = Tally()
    for seed in seeds:
        episode = Episode(seed)
        with open_browser(episode.unreliable) as browser:
            try:
                episode.play(browser)
            except Exception:
                tally.errors.append(f"seed {seed}: {traceback.format_exc(limit=-3)}")
        oracle = episode.oracle
        oracle.look_at_the_shop()
        tally.counts.update(episodes=1, with_an_order=int(oracle.orders > 0), orders=oracle.orders)
        tally.counts.update(cancellations=oracle.cancellations)
        if oracle.faults:
            site = episode.site if seed % MIRROR_EVERY else "the mirror"
            heading = f"seed {seed}, {episode.labels} labels, {site}: {oracle.faults[0]}"
            tally.faults.append("\n  ".join([heading, *episode.log]))
            if stop_at_a_fault:
                break
    return tally
