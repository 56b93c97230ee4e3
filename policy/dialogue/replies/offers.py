"""`offer(slot)`: the values that could come next, as a question."""

from collections.abc import Callable
from datetime import date
from functools import partial

from policy.dialogue.query import MOST_THEATRES, Query, distinct
from policy.dialogue.replies.choices import offer, page_of, with_more
from policy.dialogue.replies.films import offer_films
from policy.dialogue.replies.part import (
    MOST_TIMES,
    Part,
    at_theatre,
    first_times,
    in_order,
    showing_in_words,
    times_in_words,
    when,
)
from policy.dialogue.view import View
from policy.dialogue.wishes import minutes
from policy.language import phrase
from policy.language.meaning import Intent
from policy.pages.labels import Label
from policy.schema.acts import (
    Offer,
)
from policy.schema.showing import Place, Showing
from policy.schema.slots import SHOWING_SLOTS, SLOT

MOST_DATES = 5
THEATRES_WITH_TIMES = 4
THEATRES_OF_MANY = 5
USUAL_PARTY = 4


def _yes(order: Query) -> str:
    """What opens the answer to "is it playing?"."""
    question = order.state.turn.question
    if not (question and not question.aside and order.matches):
        return ""
    if not order.wishes["date"].stated and order.day != order.today:
        return "There's nothing more today, but "
    return "Yes, " * ("playing" in question.kinds and not order.impossible)


def theatre_options(order: Query) -> tuple[list[str], list[Showing]]:
    """The theatres to offer, and their showings where those are known."""
    if order.movie and order.theatres and not order.wishes["theatre"].value:
        return order.theatres, order.matches
    showings = order.alternatives("theatre") if order.movie else []
    fallback = (
        order.venues if order.movie else order.theatres_in_reach or list(order.state.directory.theatres)
    )
    others = [name for name in fallback if name != order.wishes["theatre"].value or not order.movie]
    return distinct(showing.theatre for showing in showings) or others, showings


def _theatre(view: View) -> Part | None:
    order = view.order
    options, showings = theatre_options(order)
    directory, home = view.state.directory, view.state.home_city
    options = sorted(options, key=lambda name: directory.city_of(name) != home)
    size = MOST_THEATRES if len(options) <= MOST_THEATRES else THEATRES_OF_MANY
    names, preface, more = page_of(view, "theatre", options, size)
    if not names:
        return None
    cities = {name: directory.city_of(name) for name in names}
    placed = {
        name: f"{name} ({city})" if city and not order.wishes["city"].value else name
        for name, city in cities.items()
    }
    question = "Would that work?" if len(names) == 1 else "Which theatre would you like?"
    shown = [showing for showing in showings if order.day_of(showing) == order.day_of(showings[0])]
    at = {name: first_times([showing for showing in shown if showing.theatre == name]) for name in names}
    wants_times = len(names) <= THEATRES_WITH_TIMES or Intent.WHEN in view.state.turn.intents
    if wants_times and all(at.values()) and not order.wishes["time"].value:
        lines = "".join(f"\n• {placed[name]}: {times_in_words(at[name])}" for name in names)
        lines += "\nThere are more theatres too." * more
        day = when(order, "" if order.matches else shown[0].date)
        text = f"{_yes(order)}{order.movie} is playing {day} at:{lines}\n{question}"
        listed = [each for row in at.values() for each in row]
        return with_more(offer(view, "theatre", names, preface + text, listed), more)
    if showings:
        one_day = len({showing.date for showing in showings}) == 1 and all(at.values())
        day = f" {when(order, showings[0].date)}" if one_day else ""
        heading = f"{_yes(order)}{order.movie} is playing{day} at"
    else:
        heading = "You can choose from" if len(names) > 1 else "There's"
    text = f"{preface}{heading} {phrase.listed(list(placed.values()))}{', among others' * more}. {question}"
    return with_more(offer(view, "theatre", names, text), more)


def _city(view: View) -> Part | None:
    order = view.order
    settled = order.wishes["city"].value and order.theatres and not order.spans_cities
    if settled and order.movie:
        return None  # never ask for what was said
    playing = distinct(showing.city for showing in order.alternatives("city")) if order.movie else []
    paged = len(order.theatres) > MOST_THEATRES
    cities = playing if playing and not paged else list(view.state.directory.cities)
    names, preface, more = page_of(view, "city", cities, MOST_THEATRES)
    if not names:
        return None
    heading = f"{order.movie} is playing in" if cities is playing else "There are theatres in"
    if paged and order.movie:
        heading = f"{order.movie} is playing at many theatres. {heading}"
    question = "Would that work?" if len(names) == 1 else "Which city suits you?"
    text = f"{preface}{heading} {phrase.listed(names)}{', among others' * more}. {question}"
    return with_more(offer(view, "city", names, text), more)


def date_options(order: Query) -> tuple[list[str], list[Showing]]:
    """The days to offer, nearest first, and the showings that are known on them."""
    wish = order.wishes["date"]
    if len(wish.values) > 1 and order.matches:
        return [day for day in wish.values if day >= order.today], []
    showings = [each for each in order.alternatives("date") if each.date != wish.value] if order.movie else []
    theatre = order.wishes["theatre"].value or next(iter(order.theatres_in_reach), "")
    place = Place(order.movie, theatre, order.state.directory.city_of(theatre))
    tabs = [
        day
        for day in order.state.notebook.menu(Label.DATE, place)
        if not order.state.notebook.covers(Place(place.movie, place.theatre, place.city, day))
    ]
    known = distinct(showing.date for showing in showings)
    days = known if known and wish.stated and "date" not in order.impossible else distinct(known + tabs)
    centre = date.fromisoformat(max(wish.value, order.today))
    nearest = sorted(days, key=lambda day: abs((date.fromisoformat(day) - centre).days))
    return [day for day in nearest if day not in wish.excluded], showings if days is known else []


def _date(view: View) -> Part | None:
    order, today = view.order, view.state.now.date()
    options, showings = date_options(order)
    days, preface, more = page_of(view, "date", options, MOST_DATES)
    if not days:
        return None
    days.sort()
    if showings:
        theatres = distinct(showing.theatre for showing in showings)
        place = f" at {phrase.listed(theatres, 'or')}" if 0 < len(theatres) <= 2 else ""
        question = "Would that work?" if len(days) == 1 else "Which day would you like?"
        named = phrase.listed([phrase.on_day(day, today) for day in days])
        text = f"It's playing{place} {named}. {question}"
    else:
        named = phrase.listed([phrase.short_day(day, today) for day in days], "or")
        film = f" to see {order.movie}" if order.movie and "movie" in view.state.turn.changed else ""
        text = f"Which day would you like{film}: {named}?"
    return with_more(offer(view, "date", days, preface + text), more)


def time_options(order: Query) -> list[Showing]:
    if not order.movie:
        return []
    wants_others = order.state.turn.more or order.showing is not None
    return (not wants_others and order.narrowed) or order.alternatives("time")


def _time(view: View) -> Part | None:
    order, wish = view.order, view.state.wishes["time"]
    showings = time_options(order)
    aims = wish.values or wish.between or ()
    times = in_order(showings)
    if aims and not order.matches:
        times.sort(key=lambda time: min(abs(minutes(time) - minutes(aim)) for aim in aims))
    times, preface, more = page_of(view, "time", times, MOST_TIMES)
    if not times:
        return None
    shown = [showing for showing in showings if showing.time in times]
    theatres = distinct(showing.theatre for showing in shown)
    place = at_theatre(theatres[0]) if len(theatres) == 1 else ""
    if order.matches:
        heading = f"{_yes(order)}{order.movie} is playing{place} {when(order)} at"
    else:
        heading = f"{phrase.sentence_case(when(order, order.day))}{place} you can see it at"
    question = "Would that work?" if len(times) == 1 else "Which time would you like?"
    text = f"{preface}{heading} {times_in_words(shown)}{', with more to choose from' * more}. {question}"
    return with_more(offer(view, "time", in_order(shown), text, shown), more)


def _format(view: View) -> Part | None:
    order = view.order
    wish = order.wishes["format"]
    if not order.movie:
        return None
    # Where nothing matches, only a format that was ruled out is a way forward.
    showings = order.narrowed or [
        each for each in order.alternatives("format") if not wish.allows(each.format)
    ]
    prices = {showing.format: showing.price for showing in showings}
    if not prices:
        return None
    formats = sorted(prices, key=lambda name: name != "standard")
    named = [phrase.screen_format(name) + (f" ({prices[name]})" if prices[name] else "") for name in formats]
    one_time = len({showing.time for showing in showings}) == 1
    subject = f"The {phrase.clock(showings[0].time)} showing is" if one_time else "It's playing"
    question = "Would that work?" if len(formats) == 1 else "Which would you like?"
    return offer(view, "format", formats, f"{subject} in {phrase.listed(named)}. {question}")


def most_tickets(order: Query) -> int | None:
    """The most that could be bought for the wished showing, where the site has said."""
    seats = [showing.seats for showing in order.meeting_all_but("tickets") if showing.date == order.day]
    few = max(filter(None, seats)) if order.movie and seats and all(seats) else None
    return min(filter(None, (few, order.state.directory.limit)), default=None)


def _tickets(view: View) -> Part:
    most = most_tickets(view.order) or USUAL_PARTY + 1
    counts = [str(count) for count in range(1, min(most, USUAL_PARTY) + 1)]
    choices = phrase.listed(counts + ["more"] * (most > USUAL_PARTY), "or")
    return offer(view, "tickets", counts, f"How many of you are going: {choices}?")


def _types(view: View) -> Part | None:
    if view.lines is not None:
        return None
    types = view.ticket_types
    named = [f"{each.name} ({each.price})" if each.price else each.name for each in types]
    text = f"I'm not sure which tickets you need. The cinema sells {phrase.listed(named)}. How many of each?"
    return Part(Offer("types", tuple(each.name for each in types)), text)


def _order(view: View) -> Part | None:
    task, orders = view.state.task, view.state.live_orders
    if task.kind == "book" or task.code:
        return None
    named = [showing_in_words(order.showing, when(view.order, order.showing.date)) for order in orders]
    text = f"Which order shall I {task.kind}: {phrase.listed(named, 'or')}?"
    return Part(Offer("order", tuple(order.code for order in orders)), text, tuple(named))


def _choice(slot: str, view: View) -> Part | None:
    """For a slot of showings that has no wording of its own."""
    order = view.order
    values = distinct(getattr(each, slot) for each in order.narrowed or order.alternatives(slot))
    return (
        offer(view, slot, values, f"{SLOT[slot].reminder}: {phrase.listed(values, 'or')}?")
        if values
        else None
    )


OFFERS: dict[str, Callable[[View], Part | None]] = {
    **{slot: partial(_choice, slot) for slot in SHOWING_SLOTS},
    "movie": offer_films,
    "theatre": _theatre,
    "city": _city,
    "date": _date,
    "time": _time,
    "format": _format,
    "tickets": _tickets,
    "types": _types,
    "order": _order,
}
