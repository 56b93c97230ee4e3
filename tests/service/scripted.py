"""A tiny rule-based Assistant, with which the service is tested apart from any trained policy.

"book" gets a summary and "yes" then buys; "human" hands off; "bye" ends; "crash" raises; "browse" opens
the site's first link; "slow" waits for `gate`, and fails with `outage` while that is set. The rest is echoed.
"""

import threading

from policy.assistant import CHANGE, CONFIRM, Candidate, Choice, GoalCard, InvalidChoiceError, Reply, Step
from policy.language.tagged import Tagged
from worker.page import Action

ORDER = {
    "movie": "Heat",
    "theatre": "The Roxy",
    "city": "Salem",
    "date": "2027-03-14",
    "time": "19:15",
    "format": "imax",
    "tickets": 2,
    "total": "25.00",
}
REPLIES = {
    "greet": Reply("Hello! What would you like to see?", ({"act": "greet"},), ("book", "human")),
    "confirm": Reply("Heat, 2 tickets, $25.00?", ({"act": "confirm", "order": ORDER},), (CONFIRM, CHANGE)),
    "booked": Reply(
        "Booked: K7Q2MX.",
        ({"act": "booked", "order": {**ORDER, "code": "K7Q2MX"}, "url": "http://site.test/orders/K7Q2MX"},),
    ),
    "handoff": Reply("I'll fetch a person.", ({"act": "handoff"},)),
    "bye": Reply("Goodbye!", ({"act": "bye"},)),
}
KEYWORDS = {"book": "confirm", "human": "handoff", "bye": "bye"}


class ScriptedDialogue:
    def __init__(self, assistant, state):
        self.assistant, self.state = assistant, dict(state)

    def dump(self):
        return dict(self.state)

    def hear(self, message, replies_seen=None):
        labels = message if isinstance(message, Tagged) else Tagged(message)
        state = self.state
        saw_all = replies_seen in (None, state["replies"])
        agreed = labels.text in ("yes", CONFIRM) and state["said"] == "confirm" and saw_all
        state.update(text=labels.text, heard=state["heard"] + 1, agreed=agreed, clicked=False)
        return labels

    def set_wish(self, slot, text):
        if text not in ("Heat", "Alien"):
            raise InvalidChoiceError(f"there is no {slot} called {text}")
        self.state.update(movie=text, agreed=False)

    def mark_answered(self):
        self.state["agreed"] = False

    def step(self, tools, choice=None):
        text = self.state["text"]
        if choice and choice.action:
            return Step(choice, page=tools.browser.act(choice.action), did="Clicked")
        if choice:
            return self._say(choice.tokens[0], self.preview(choice.tokens))
        if text == "crash":
            raise RuntimeError("scripted fault")
        if text == "cancel":
            tools.ledger.consent("cancel", ORDER)
            tools.ledger.settle("cancel", "cancelling")
        if text in ("slow", "cancel"):
            self.assistant.pause()
        if text == "browse" and not self.state["clicked"]:
            return self._click(tools.browser)
        if self.state["agreed"] and self._buy(tools.ledger):
            return self._say("booked", REPLIES["booked"])
        if text in self.assistant.replies:
            return self._say("echo", self.assistant.replies[text])
        token = "confirm" if text in ("yes", CONFIRM) else KEYWORDS.get(text, "echo")
        return self._say(token, REPLIES.get(token, Reply(f"{self.assistant.voice} {text}")))

    def _click(self, browser):
        page = browser.observe()
        index = next(
            i for i, each in enumerate(page.elements) if each.kind == "link" and each.region == "main"
        )
        action = Action("click", page.snapshot, index)
        self.state["clicked"] = True
        return Step(
            Choice(action=action), page=browser.act(action), did=f"Clicked {page.elements[index].text}"
        )

    def _buy(self, ledger):
        key = f"order-{self.state['heard']}"
        ledger.consent(key, ORDER)
        if ledger.lookup(key).outcome == "confirmed" and not ledger.submit(key, {"url": "/checkout"}):
            return False
        self.assistant.pause()
        ledger.settle(key, "booked", "K7Q2MX")
        return True

    def _say(self, token, reply):
        state = self.state
        state.update(said=token, replies=state["replies"] + 1, agreed=False)
        state["booked"] = state["booked"] or token == "booked"
        choice, needs_help = Choice((token,)), "asked" if token == "handoff" else ""
        return Step(choice, reply, candidates=(Candidate(choice, reply.text, 1.0),), needs_help=needs_help)

    def wants_to_speak(self):
        return self.state["text"] != "browse" or self.state["clicked"]

    def replies(self, count=5):
        best = list(REPLIES.items())[: min(count, self.assistant.offers)]
        return [Candidate(Choice((token,)), reply.text, 0.2) for token, reply in best]

    def actions(self, count=5):
        return []

    def preview(self, tokens):
        if len(tokens) != 1 or tokens[0] not in REPLIES:
            raise InvalidChoiceError("that cannot be said")
        return REPLIES[tokens[0]]

    def sayable(self):
        return {token: (token,) for token in REPLIES}

    def wishes(self):
        movie = self.state.get("movie") or (self.state["said"] == "confirm" and "Heat")
        return {"movie": movie} if movie else {}

    def stage(self):
        return "booked" if self.state["booked"] else "start"

    def achieved(self, card):
        return self.state["booked"]


class ScriptedAssistant:
    name = "cinema"
    uses_browser = True
    slots = ("movie",)
    stages = ("start", "booked")

    def __init__(self, voice="You said"):
        self.voice = voice
        self.gate, self.paused = threading.Event(), threading.Event()
        self.gate.set()
        self.outage = None
        self.offers = 5
        self.replies = {}  # a test's own, by the message that gets them

    def pause(self):
        self.paused.set()
        assert self.gate.wait(60)
        if self.outage:
            raise self.outage

    def survey(self, browser):
        pass

    def start(self):
        state = {"text": "", "said": "greet", "replies": 1, "heard": 0}
        return self.open(state | dict.fromkeys(("agreed", "clicked", "booked"), False)), REPLIES["greet"]

    def open(self, state):
        return ScriptedDialogue(self, state)

    def goal_card(self, rng):
        return GoalCard(("Book two tickets for Heat.",), {"movie": "Heat"})

    def templated_messages(self, query, card, count=8):
        return [Tagged("book")]


def load(name, folder, surroundings, corpus=None):
    return ScriptedAssistant(folder.name if folder else "You said")


def create_app():
    """For gunicorn."""
    from service import app

    return app.create_app(load=load)
