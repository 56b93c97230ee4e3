"""Answers about the house, in the cinema's own words or not at all, and about when a showing ends."""

from policy.dialogue.films import runtime_of
from policy.dialogue.replies.part import Part, inform
from policy.dialogue.view import View
from policy.dialogue.wishes import minutes
from policy.language import phrase
from policy.schema.acts import Inform
from policy.schema.showing import Showing

_SUBJECTS = {
    "parking": "parking",
    "access": "access",
    "food": "food and drink",
    "refunds": "refunds",
    "age_rules": "age rules",
    "arrival": "when to arrive",
}


def _showing(view: View) -> Showing | None:
    state = view.state
    placed = (
        order.showing for order in reversed(state.live_orders) if order.showing.movie == view.side.movie
    )
    return view.side.showing or (None if state.under_way else next(placed, None))


def house_fact(topic: str, view: View) -> Part:
    showing, quote = _showing(view), view.state.directory.house.get(topic)
    starts = f"It starts at {phrase.clock(showing.time)}. " if showing and topic == "arrival" else ""
    cancels = " I can cancel an order here for as long as the site allows." * (
        topic == "refunds" and view.state.rules.has("cancellation")
    )
    if quote:
        text = f"{starts}The cinema says: “{quote.text}”{cancels} More at {quote.url}\n"
        return Part(Inform(topic, quote.text, quote.url), text)
    unknown = f"I don't know about {_SUBJECTS[topic]}: the site doesn't say, but the box office can tell you."
    return inform(topic, None, starts + unknown + cancels)


def ending(view: View) -> Part:
    showing = _showing(view)
    if showing is None:
        return inform("ends", None, "I can work out when it ends once we've picked a showing.")
    runtime = runtime_of(view.state.directory.films.get(showing.movie, {}))
    if runtime is None:
        return inform("ends", None, f"The site doesn't give a running time for {showing.movie}.")
    end = "{:02}:{:02}".format(*divmod((minutes(showing.time) + runtime) % 1440, 60))
    return inform(
        "ends", end, f"It runs {runtime} minutes, so it ends at about {phrase.clock(end)}, plus any trailers."
    )
