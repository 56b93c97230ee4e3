"""One act with its values and words, and the wording that several acts share."""

from collections.abc import Sequence
from dataclasses import dataclass

from policy.dialogue.query import Query, distinct
from policy.dialogue.wishes import Wish, Wishes
from policy.language import phrase
from policy.language.age_ratings import RATINGS, apart
from policy.schema.acts import (
    Act,
    Inform,
)
from policy.schema.order import Order
from policy.schema.showing import Showing

MOST_TIMES = 8
ONLY_PRACTICE = "This chat is for practice, so no seats were sold."


@dataclass(frozen=True, slots=True)
class Part:
    act: Act
    text: str
    choices: tuple[str, ...] = ()
    shown: tuple[Showing, ...] = ()  # the showtimes that the text names


def inform(slot: str, value: object, text: str, shown: Sequence[Showing] = ()) -> Part:
    return Part(Inform(slot, value), text, shown=tuple(shown))


def where(query: Query) -> str:
    """The wished place with its preposition and a leading space, or nothing."""
    theatre, city = query.wishes["theatre"], query.wishes["city"]
    if theatre.values:
        return " at " + phrase.listed(theatre.values[:3], "or")
    return f" in {phrase.listed(city.values, 'or')}" if city.values else ""


def when(query: Query, day: str = "") -> str:
    start, end = query.wishes["time"].between or ("", "")
    if end < start and not day and query.day <= query.today:
        return "tonight"
    return phrase.on_day(day or query.day, query.state.now.date()) + " night" * (end < start and not day)


def at_theatre(name: str) -> str:
    return f" at {name}" if name else ""


def time_wished(wish: Wish) -> str:
    """The wished time with its preposition."""
    if wish.values:
        # Of "7" read both ways, the evening is what people mean.
        times = (
            wish.values[-1:] if len({phrase.clock(each)[:-3] for each in wish.values}) == 1 else wish.values
        )
        return (
            f"{'around' if wish.pick else 'at'} {phrase.listed([phrase.clock(each) for each in times], 'or')}"
        )
    if not wish.between:
        return "at another time" if wish.excluded else ""
    low, high = wish.between
    if high >= "23:59" or high < low:
        return f"from {phrase.clock(low)} on"
    return (
        f"by {phrase.clock(high)}"
        if low <= "00:00"
        else f"between {phrase.clock(low)} and {phrase.clock(high)}"
    )


def showtime_wished(query: Query) -> str:
    """All that is asked of the showtime, with a leading space, or nothing."""
    ends, access = query.wishes["ends"].between, query.wishes["access"].values
    parts = (
        time_wished(query.wishes["time"]),
        access and f"with {phrase.listed(access)}",
        ends and f"ending by {phrase.clock(ends[1])}",
    )
    return "".join(f" {part}" for part in parts if part)


def films_wished(wishes: Wishes, joined_by: str = "and") -> str:
    """Such as "comedy films rated PG", or nothing where any kind will do."""
    genres, ratings = apart(wishes["genre"].values)
    barred = [rating for rating in RATINGS if rating in wishes["genre"].excluded]
    parts = (
        (ratings or barred)
        and f"{'rated' if ratings else 'not rated'} {phrase.listed(ratings or barred, 'or')}",
        wishes["person"].values and f"with {phrase.listed(wishes['person'].values, 'or')}",
        wishes["age"].value and f"rated for a {wishes['age'].value}-year-old",
    )
    words = " ".join(part for part in (phrase.listed(genres, joined_by), "films", *parts) if part)
    return "" if words == "films" else words


def in_order(showings: Sequence[Showing]) -> list[str]:
    """Their times, with those of the next day's small hours last."""
    return distinct(showing.time for showing in sorted(showings, key=lambda showing: showing.key))


def times_in_words(showings: Sequence[Showing]) -> str:
    """Each time once, with its formats where they are not just the standard one."""

    def one(time: str) -> str:
        formats = distinct(showing.format for showing in showings if showing.time == time)
        named = phrase.listed([phrase.screen_format(each) for each in formats], "or")
        return phrase.clock(time) + ("" if formats == ["standard"] else f" ({named})")

    return phrase.listed([one(time) for time in in_order(showings)])


def first_times(showings: Sequence[Showing], count: int = MOST_TIMES) -> list[Showing]:
    times = in_order(showings)[:count]
    return [showing for showing in showings if showing.time in times]


def showing_in_words(showing: Showing, day: str) -> str:
    special = "" if showing.format == "standard" else f" in {phrase.screen_format(showing.format)}"
    return f"{showing.movie}{special}{at_theatre(showing.theatre)} {day} at {phrase.clock(showing.time)}"


def order_in_words(order: Order, query: Query) -> str:
    showing = order.showing
    city = f" in {showing.city}" if showing.city else ""
    day = phrase.exact_day(showing.date, query.state.now.date())
    tickets = phrase.counted(order.tickets, "ticket")
    if order.has_other_types and len(order.lines) == 1:
        tickets = phrase.counted(order.tickets, f"{order.lines[0].name.removesuffix(' ticket')} ticket")
    elif order.has_other_types:
        tickets += f" ({', '.join(f'{line.count} {line.name}' for line in order.lines)})"
    seats = f", {'seats' if order.seats[1:] else 'seat'} {phrase.listed(order.seats)}" if order.seats else ""
    return (
        f"{tickets} for {showing.movie} ({phrase.screen_format(showing.format)})"
        f"{at_theatre(showing.theatre)}{city}, {day}, at {phrase.clock(showing.time)}{seats}"
    )
