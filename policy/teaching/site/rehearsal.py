"""Proves a profile: the policy takes other showings up to the purchase button, and gives them back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from policy.assistant import Attempt, Choice, InvalidChoiceError, Json, Outcome, Step, Tools
from policy.checkout.account import Account, signed_in
from policy.checkout.details import PrivateBrowser
from policy.checkout.guard import purchase_controls
from policy.checkout.review import values_missing
from policy.cinema.conversation import MOST_STEPS, Conversation
from policy.dialogue.state import State
from policy.language.meaning import Guest, Intent, Meaning, Mention
from policy.pages.labels import Label
from policy.pages.programme import Programme
from policy.pages.reading import Labeller
from policy.schema.order import Order
from policy.schema.showing import Showing
from policy.schema.slots import SHOWING_SLOTS, SLOT
from policy.teaching.site.sharing import page_that_is_shared
from worker.page import Browser

# Reserved for examples, so that they reach nobody.
STAND_INS = {"email": "rehearsal@example.com", "name": "Usher Rehearsal", "phone": "+1 201 555 0123"}
SHOWINGS = 2
MOST_TRIES = 5  # a showing that turns out to be full or gone proves nothing
_MOST_TURNS = 6
_NOTICE = timedelta(hours=2)


@dataclass(frozen=True, slots=True)
class Rehearsal:
    """One showing's."""

    showing: Showing
    fault: str = ""  # the step that broke, and how
    is_held: bool = False  # the shop has no way to give the cart back, so it will expire
    is_begun: bool = True  # its page was one of the checkout's


class _NoLedger:
    """Nobody consents in a rehearsal, and nothing could be sent if they did."""

    def consent(self, key: str, order: Json) -> None: ...

    def submit(self, key: str, checkout: Json) -> bool:
        return False

    def settle(self, key: str, outcome: Outcome, code: str = "") -> None: ...

    def lookup(self, key: str) -> Attempt | None:
        return None


@dataclass(frozen=True)
class Rehearser:
    programme: Programme
    label: Labeller
    choose: Callable[[Conversation], Choice]
    open_browser: Callable[[], AbstractContextManager[Browser]]
    now: datetime
    account: Account | None = None

    def rehearse(self, besides: tuple[str, str, str] | None = None) -> list[Rehearsal]:
        """Empty where nothing is on sale. `besides` is the lesson's film, day and time."""
        done: list[Rehearsal] = []
        for showing in list(self._showings(besides))[:MOST_TRIES]:
            with self.open_browser() as browser:
                done += filter(
                    None, [self._one(showing, browser, mixed=not any(each.is_begun for each in done))]
                )
            begun = [each for each in done if each.is_begun]
            if len(begun) == SHOWINGS or any(each.fault for each in begun):
                break
        # One that is not on sale yet has no checkout. After a redesign, none has.
        return [each for each in done if each.is_begun] or done

    def _showings(self, besides: tuple[str, str, str] | None) -> Iterator[Showing]:
        """Each film's last showing, which has the most seats to spare; the lesson's film comes last."""
        soonest = f"{self.now + _NOTICE:%F %R}"
        ahead = [
            each
            for each in self.programme.showings
            if not each.sold_out and f"{each.date} {each.time}" > soonest
        ]
        ahead = [each for each in ahead if each.url] or ahead  # one with no link may be a misreading
        ahead.sort(key=lambda each: ((each.movie, each.date, each.time) != besides, each.date, each.time))
        last = {each.movie: each for each in ahead}
        firsts = sorted(last.values(), key=lambda each: besides is not None and each.movie == besides[0])
        yield from dict.fromkeys((*firsts, *reversed(ahead)))

    def _signed_in(self, browser: Browser) -> Browser:
        return signed_in(browser, self.programme.directory.checkout, self.account)

    def _shared_with_others(self, conversation: Conversation) -> str:
        review, order = conversation.reading, conversation.view.checkout
        # The total for one ticket is its price, which any page may show.
        if not (self.programme.directory.checkout.sign_in and review and order and order.tickets > 1):
            return ""
        with self.open_browser() as other:
            url = page_that_is_shared(review, conversation.state.rules, self._signed_in(other))
        return url and f"{url} shows one session's cart or orders to another session of the same account"

    def _one(self, showing: Showing, browser: Browser, mixed: bool) -> Rehearsal | None:
        programme = self.programme.with_checkout(replace(self.programme.directory.checkout, fault=""))
        conversation = Conversation(
            State(self.now, programme.directory, rules=browser.rules()), self.label, programme
        )
        conversation.greet()
        details = STAND_INS | {"phone": programme.directory.checkout.phone_like or STAND_INS["phone"]}
        customer = _Customer(
            conversation,
            self.choose,
            Tools(PrivateBrowser(self._signed_in(browser), details), _NoLedger()),
        )
        wishes = (
            Mention(slot, values=(value,)) for slot in SHOWING_SLOTS if (value := getattr(showing, slot))
        )
        customer.say(Meaning(tuple(wishes), frozenset({Intent.BOOK})))
        others = [each.name for each in conversation.state.ticket_types[-1:] if mixed]
        tickets = Mention("tickets", values=(str(1 + mixed),))
        asked = customer.say(Meaning((tickets,), party=tuple(Guest(1, name) for name in others)))
        for _ in range(_MOST_TURNS):
            if asked not in details:
                break
            asked = customer.say(Meaning((Mention(asked, values=(SLOT[asked].placeholder,)),)))
        is_gone = conversation.view.order.showing is None
        fault = "" if conversation.view.checkout else customer.where_it_broke()
        fault = fault or self._shared_with_others(conversation)
        customer.say(Meaning(intents=frozenset({Intent.CANCEL})))
        return (
            None
            if fault and is_gone
            else Rehearsal(showing, fault, customer.holds, customer.has_begun or not fault)
        )


@dataclass
class _Customer:
    conversation: Conversation
    choose: Callable[[Conversation], Choice]
    tools: Tools
    holds: bool = False
    _at: int = 0  # the step that the page is, if any
    _furthest: tuple[int, str] = (0, "the showing's page is not the one that was shown")

    def say(self, meaning: Meaning) -> str:
        """Returns the slot that the reply asks for."""
        conversation = self.conversation
        conversation.hear(meaning)
        for _ in range(MOST_STEPS + 1):
            try:
                step = conversation.do(self.choose(conversation), self.tools)
            except InvalidChoiceError:
                break
            if step.reply:
                return conversation.state.talk.asked
            self._note(step)
        return ""

    @property
    def has_begun(self) -> bool:
        return self._furthest[0] > 0

    def where_it_broke(self) -> str:
        number, cause = self._furthest
        steps = self.conversation.state.directory.checkout.steps
        step = steps[max(number - 1, 0)]
        buttons = (each.name for each in step.named((Label.PROCEED, Label.PURCHASE)))
        return f"at step {max(number, 1)} of the checkout ({step.path}, “{next(buttons, '')}”), {cause}"

    def _note(self, step: Step) -> None:
        conversation = self.conversation
        reading, state = conversation.reading, conversation.state
        if reading is None:
            return
        checkout = state.directory.checkout
        found = checkout.step_of(reading.page)
        number = checkout.steps.index(found[0]) + 1 if found else 0
        self.holds = (self.holds or state.cart is not None) and not self._gave_back(step)
        is_on_the_page = step.choice.action is not None and step.choice.action.element >= 0
        if number > self._furthest[0] or (is_on_the_page and number == self._furthest[0] > 0):
            self._furthest = number, self._obstacle(step)
        elif is_on_the_page and not found and self._at == self._furthest[0] > 0:
            self._furthest = self._at, f"it led to {reading.page.url}, which is like no page that was shown"
        self._at = number

    def _gave_back(self, step: Step) -> bool:
        action, reading = step.choice.action, self.conversation.reading
        is_click = action is not None and action.verb == "click" and not step.refusal
        return (
            is_click
            and self.conversation.state.cart is None
            and not (reading and reading.usable(Label.RELEASE))
        )

    def _obstacle(self, step: Step) -> str:
        """What would stop the booking, if it went no further than this."""
        view, reading = self.conversation.view, self.conversation.reading
        assert reading
        if step.refusal:
            return f"a request was held back: {step.refusal}"
        if errors := reading.having(Label.ERROR):
            return f"the site said “{reading.page.elements[errors[-1]].text:.150}”"
        unfilled = [
            each
            for each in reading.page.elements
            if each.required and each.kind != "choice" and not each.value
        ]
        if unfilled:
            return f"nothing is known to put in “{unfilled[0].label:.60}”"
        if reading.stage != "checkout":
            return "Usher found no way on"
        total, showing = reading.amount(Label.TOTAL), view.order.showing
        if not purchase_controls(reading, view.state.rules):
            return "the page asks for a card or a password, or has more than one way to buy"
        missing = (
            values_missing(reading, Order(showing, view.order.tickets, total, view.lines or ()))
            if total and showing
            else ["total"]
        )
        return (
            f"the page does not show the order's {', '.join(missing)}"
            if missing
            else "its form cannot be completed"
        )


def fault_in(rehearsals: Sequence[Rehearsal]) -> str:
    """Empty if Usher may sell."""
    for each in rehearsals:
        if each.fault:
            return f"for {each.showing.movie} on {each.showing.date} at {each.showing.time}, {each.fault}"
    return "" if rehearsals else "Usher found no showing on sale to rehearse with"
