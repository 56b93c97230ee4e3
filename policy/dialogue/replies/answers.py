"""`inform(fact)`: answers to the customer's questions, from what the site said."""

from collections.abc import Callable
from functools import partial

from policy.checkout.seats import are_together
from policy.dialogue.query import FILMS_AT_ONCE, MOST_THEATRES, distinct
from policy.dialogue.replies.films import compare, inform_films
from policy.dialogue.replies.house import ending, house_fact
from policy.dialogue.replies.offers import THEATRES_WITH_TIMES
from policy.dialogue.replies.orders import kept, order_page, state_of_orders
from policy.dialogue.replies.part import (
    ONLY_PRACTICE,
    Part,
    at_theatre,
    first_times,
    inform,
    times_in_words,
    when,
    where,
)
from policy.dialogue.replies.prices import cheaper, price
from policy.dialogue.subgoals import films_asked_about, theatres_asked_about
from policy.dialogue.view import View
from policy.language import phrase
from policy.language.meaning import HOUSE_FACTS
from policy.pages.labels import Label
from policy.schema.showing import Place

# How to state each fact, and how to say that the site lacks it.
_FILM_FACTS = {
    "rating": ("{film} is rated {value}.", "a rating"),
    "runtime": ("{film} runs {value}.", "a running time"),
    "genre": ("{film} is listed under {value}.", "a genre"),
    "director": ("{film} was directed by {value}.", "a director"),
    "cast": ("{film} stars {value}.", "the cast"),
    "score": ("{film} has a score of {value}.", "a score"),
    "synopsis": ("{film}: {value}", "a plot summary"),
    "released": ("{film} came out in {value}.", "a release year"),
}


def _not_on_the_site(view: View, slot: str) -> Part | None:
    words = view.side.wishes["movie"].unknown or view.side.wishes["theatre"].unknown
    return inform(slot, None, f"I couldn't find {phrase.quoted(words)} on this site.") if words else None


def _in_prose(fact: str, value: str) -> str:
    return phrase.listed(value.rstrip(".").split(", ")) if fact == "cast" else value


def _film_fact(fact: str, view: View) -> Part | None:
    state = view.state
    films = films_asked_about(view.side)
    if not films and state.talk.asked == "movie" and not view.side.wishes["movie"].unknown:
        films = tuple(name for name in state.talk.offered if fact in state.directory.films.get(name, {}))
    if not films or (fact == "synopsis" and len(films) > 3):
        return _not_on_the_site(view, fact)
    stated, lacking = _FILM_FACTS[fact]
    values = [state.directory.films.get(film, {}).get(fact) for film in films]
    sentences = [
        stated.format(film=film, value=_in_prose(fact, value))
        if value
        else f"I couldn't find {lacking} for {film} on the site, so I don't know."
        for film, value in zip(films, values, strict=True)
    ]
    return inform(fact, values[0], " ".join(text if text[-1] in ".!?…" else text + "." for text in sentences))


def _seating(view: View) -> Part:
    state = view.state
    order = view.checkout or (None if state.under_way else next(reversed(state.live_orders), None))
    if order is None:
        return inform(
            "seating",
            None,
            "Where seats are reserved I pick the best ones together, and you can change them.",
        )
    if not order.seats:
        return inform(
            "seating", None, "The seats for this showing are unreserved, so come early to sit together."
        )
    plan = state.cart.seat_map if state.cart and view.checkout else ()
    together = ", side by side" * (len(order.seats) > 1 and are_together(order.seats, plan))
    return inform("seating", list(order.seats), f"You have {phrase.listed(order.seats)}{together}.")


def _address(view: View) -> Part:
    theatres = view.state.directory.theatres
    names = theatres_asked_about(view.side)
    sentences, values = [], []
    for name in names:
        address, city = (theatres.get(name, {}).get(fact, "") for fact in ("address", "city"))
        values.append(address or None)
        if address:
            sentences.append(f"{name} is at {address}{f', {city}' if city not in address else ''}.")
        else:
            sentences.append(
                f"The site gives no street address for {name}{f', only that it is in {city}' * bool(city)}."
            )
    if not names or view.side.wishes["theatre"].unknown:
        return _not_on_the_site(view, "address") or inform(
            "address", None, "Name a theatre and I'll look up its address."
        )
    return inform("address", values[0], " ".join(sentences))


def _showtimes(slot: str, view: View) -> Part | None:
    """Where and when a film plays, for a question beside the order."""
    side = view.side
    if not side.movie:
        titles = side.wishes["movie"].values[:FILMS_AT_ONCE]
        several = inform(slot, list(titles), f"The site has {phrase.listed(titles)}.") if titles else None
        return several or _not_on_the_site(view, slot)
    showings = side.matches or side.alternatives("time") or side.alternatives("date")
    showings = [showing for showing in showings if side.day_of(showing) == side.day_of(showings[0])]
    theatres = distinct(showing.theatre for showing in showings)
    if not showings:
        venues = side.venues[:MOST_THEATRES]
        text = f"{side.movie} is listed at {phrase.listed(venues)}." if venues else ""
        return inform(slot, venues, text or f"I don't see {side.movie}{where(side)} {when(side)}.")
    day = when(side, "" if side.matches else showings[0].date)
    preface = "" if side.matches else "Not exactly that, but "
    if len(theatres) > THEATRES_WITH_TIMES:
        text = f"{side.movie} is playing {day} at {phrase.listed(theatres[:MOST_THEATRES])}."
    elif len(theatres) > 1:
        rows = (
            f"\n• {name}: {times_in_words(first_times([s for s in showings if s.theatre == name]))}"
            for name in theatres
        )
        text = f"{side.movie} is playing {day} at:{''.join(rows)}\n"
    else:
        place = at_theatre(showings[0].theatre)
        text = f"{side.movie} is playing{place} {day} at {times_in_words(first_times(showings))}."
    values = sorted({showing.time for showing in showings}) if slot == "time" else theatres
    return inform(slot, bool(side.matches) if slot == "playing" else values, preface + text)


def _days(view: View) -> Part | None:
    side, today = view.side, view.state.now.date()
    theatre = side.wishes["theatre"].value
    tabs = view.state.notebook.menu(
        Label.DATE, Place(side.movie, theatre, view.state.directory.city_of(theatre))
    )
    days = sorted({*tabs, *(showing.date for showing in side.meeting_all_but("date", "time"))})
    if not side.movie or not days:
        return _showtimes("date", view)
    first, last = (phrase.short_day(day, today) for day in (days[0], days[-1]))
    span = f"only {first}" if first == last else f"days from {first} through {last}"
    return inform("date", days, f"For {side.movie} the site lists {span}.")


def _payment(view: View) -> Part:
    is_practice = any(order.practice for order in view.state.orders[-1:])
    how = "You pay as the order's own page says, and show its code at the box office."
    return inform("payment", None, f"I never take card details. {ONLY_PRACTICE if is_practice else how}")


def _fixed(slot: str, text: str) -> Callable[[View], Part]:
    return lambda _: inform(slot, None, text)


ANSWERS: dict[str, Callable[[View], Part | None]] = {
    **{fact: partial(_film_fact, fact) for fact in _FILM_FACTS},
    **{slot: partial(_showtimes, slot) for slot in ("playing", "theatre", "time")},
    "date": _days,
    "movie": inform_films,
    "compare": compare,
    "price": price,
    "cheaper": cheaper,
    "ends": ending,
    **{topic: partial(house_fact, topic) for topic in HOUSE_FACTS},
    "address": _address,
    "code": state_of_orders,
    "order_page": order_page,
    "kept": kept,
    "seating": _seating,
    "other": _fixed("other", "I don't know, I'm afraid: the site doesn't say. The box office can tell you."),
    "scope": _fixed("scope", "Sorry, I can't help with that. I can only find films and book tickets."),
    "payment": _payment,
    "help": _fixed(
        "help",
        "I can tell you what's playing, answer questions about a film and book your tickets. "
        "Say what you'd like in your own words; nothing is bought until you confirm.",
    ),
}
