"""A whole assistant as release 77315b9 let one be written. It must keep working without any change.

It sells the first showtime that the site's links lead to. "tickets" gets a summary, and Confirm buys.
"""

import re

from policy.assistant import CONFIRM, Candidate, Choice, GoalCard, InvalidChoiceError, Reply, Step
from policy.language.tagged import Tagged
from worker.page import Action

ORDER = {"item": "the first showtime", "tickets": 1}
SUMMARY = Reply("The first showtime?", ({"act": "confirm", "order": ORDER},), (CONFIRM,))
HELP = Reply("Say tickets.", ({"act": "not_understood"},))
REPLIES = {("confirm",): SUMMARY, ("help",): HELP}
WAY = (r"^Jaws$", r"^\d+:\d\d pm$", r"^Continue$")


class Kiosk:
    name = "kiosk"
    uses_browser = True
    slots = ()
    stages = ("asking", "booked")
    title = ""

    def survey(self, browser):
        self.title = browser.observe().title

    def start(self):
        state = {"format_version": 1, "text": "", "heard": 0, "steps": 0, "asked": False, "code": ""}
        return self.open(state), Reply(f"Welcome to {self.title}.", ({"act": "greet"},), ("tickets",))

    def open(self, state):
        return Sale(dict(state))

    def goal_card(self, rng):
        return GoalCard(("Buy a ticket.",))

    def templated_messages(self, query, card, count=8):
        return [Tagged("tickets")]


class Sale:
    def __init__(self, state):
        self.state = state

    def dump(self):
        return dict(self.state)

    def hear(self, message, replies_seen=None):
        tagged = Tagged(message) if isinstance(message, str) else message
        self.state.update(text=tagged.text, heard=self.state["heard"] + 1)
        return tagged

    def mark_answered(self):
        self.state["text"] = ""

    def step(self, tools, choice=None):
        state = self.state
        if choice or self.wants_to_speak():
            choice = choice or self.replies()[0].choice
            state["asked"] = choice.tokens == ("confirm",)
            return Step(choice, self.preview(choice.tokens))
        if state["text"] == CONFIRM:
            return self._buy(tools, f"sale-{state['heard']}")
        action = _click(tools.browser.observe(), WAY[state["steps"]])
        state["steps"] += 1
        return Step(Choice(action=action), page=tools.browser.act(action), did="Clicked")

    def _buy(self, tools, key):
        page = tools.browser.observe()
        action = _click(page, "^Place order$")
        tools.ledger.consent(key, ORDER)
        assert (
            tools.ledger.submit(key, {"url": page.url}) and tools.ledger.lookup(key).outcome == "submitting"
        )
        page = tools.browser.act(action, page.forms[page.elements[action.element].form])
        self.state.update(asked=False, code=re.search(r"(?m)^[A-Z0-9]{7}$", page.text)[0])
        tools.ledger.settle(key, "booked", self.state["code"])
        booked = {"act": "booked", "order": ORDER | {"code": self.state["code"]}, "url": page.url}
        return Step(Choice(("booked",)), Reply("It is yours.", (booked,)), page, "Ordered", bought=True)

    def wants_to_speak(self):
        text, asked = self.state["text"], self.state["asked"]
        return not ((text == "tickets" and self.state["steps"] < len(WAY)) or (text == CONFIRM and asked))

    def replies(self, count=5):
        tokens = ("confirm",) if self.state["text"] == "tickets" else ("help",)
        return [Candidate(Choice(tokens), REPLIES[tokens].text, 1.0)]

    def actions(self, count=5):
        return []

    def preview(self, tokens):
        if tuple(tokens) not in REPLIES:
            raise InvalidChoiceError("there is no such reply")
        return REPLIES[tuple(tokens)]

    def sayable(self):
        return {tokens[0]: tokens for tokens in REPLIES}

    def wishes(self):
        return {}

    def stage(self):
        return "booked" if self.state["code"] else "asking"

    def achieved(self, card):
        return bool(self.state["code"])


def _click(page, pattern):
    found = (
        i for i, each in enumerate(page.elements) if each.kind != "text" and re.search(pattern, each.text)
    )
    return Action("click", page.snapshot, next(found))


def load(name, folder, surroundings, corpus=None):
    return Kiosk()
