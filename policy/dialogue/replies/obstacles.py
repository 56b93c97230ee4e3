"""`unavailable(slot)`: why the site cannot give what was asked."""

from policy.dialogue.films import is_undecided
from policy.dialogue.query import Query
from policy.dialogue.replies.offers import most_tickets
from policy.dialogue.replies.part import Part, films_wished, showtime_wished, time_wished, when, where
from policy.language import phrase
from policy.schema.acts import (
    Inform,
    Unavailable,
)
from policy.schema.slots import SLOT


def unavailable(order: Query, slot: str) -> Part | None:
    """None where that wish is not in doubt, since the bot never says what it has not read."""
    wish = order.wishes[slot]
    if wish.unknown:
        if slot == "movie" and not _knows_every_title(order):
            return _not_found(slot, f"I couldn't find {phrase.quoted(wish.unknown)}")
        reason, text = "unknown", SLOT[slot].unknown.format(words=phrase.quoted(wish.unknown))
    elif slot == "tickets":
        reason, text = _tickets(order)
    elif slot in order.impossible:
        reason, text = "past", f"{phrase.full_day(wish.values[-1])} has already passed."
    elif not order.movie:
        reason, text = "not_showing", _no_films(order, slot)
        if text and not (order.browsed_everything or _knows_every_title(order)):
            return _not_found(slot, "I couldn't find any such film")
        if text and any(is_undecided(facts, order.wishes) for facts in order.state.directory.films.values()):
            return Part(Inform(slot, None), f"{text} I can't tell for every film, so there may be one.")
    elif order.matches or not (order.is_stated(slot) or slot == "date"):
        return None
    elif order.meeting_all_but("tickets"):
        return None  # the showing is there, and only its seats fall short
    else:
        reason, text = _no_showing(order, slot)
        if order.wishes["access"].values and not any(each.access for each in order.state.notebook.showings):
            marked = f"marked for {phrase.listed(order.wishes['access'].values)}"
            text = f"I can't see any showing of {order.movie} {marked}; the theatre can tell you more."
            return Part(Inform("access", None), text)
        if reason == "not_showing" and not order.is_covered:
            wished = f"{order.movie}{where(order)} {when(order)}{showtime_wished(order)}"
            return _not_found(slot, f"I couldn't find {wished}")
    return Part(Unavailable(slot, reason), text) if text else None


def _knows_every_title(order: Query) -> bool:
    """The crawl read them all, or the site's own search was asked."""
    state = order.state
    return state.directory.complete or (bool(state.directory.films) and state.rules.has("purchase"))


def _not_found(slot: str, words: str) -> Part:
    """Being unable to read is no reason to say that something is not on."""
    return Part(
        Inform(slot, None),
        f"{words.rstrip()}, but I couldn't read all of the cinema's listings, so it may be on.",
    )


def _tickets(order: Query) -> tuple[str, str]:
    wanted, limit = int(order.wishes["tickets"].value or 1), order.state.directory.limit
    if wanted < 1:
        return "count", "An order needs at least one ticket."
    if "tickets" in order.impossible:
        allowed = f"up to {limit} tickets" if limit else "fewer tickets than that"
        return "limit", f"That's more than I can book at once: one order holds {allowed}."
    left = most_tickets(order)
    if order.matches or not left or left >= wanted:
        return "", ""
    return "seats", f"That showing has only {phrase.counted(left, 'seat')} left."


def _no_films(order: Query, slot: str) -> str:
    films = films_wished(order.wishes, "or")
    if slot == "genre" and films and not order.films:
        return f"I don't see any {films} on the site right now."
    if (
        not (order.wishes[slot].values or (slot == "genre" and films))
        or order.films_read
        or not order.browsed_everything
    ):
        return ""
    time = showtime_wished(order)
    formats = [phrase.screen_format(name) for name in order.wishes["format"].values]
    kind = f"{phrase.listed(formats, 'or')} {films or 'showings'}".lstrip()
    return f"I don't see any {kind}{where(order)} {when(order)}{time}."


def _no_showing(order: Query, slot: str) -> tuple[str, str]:
    wishes, day = order.wishes, when(order)
    time = time_wished(wishes["time"])
    sold_out = [
        showing for showing in order.meeting_all_but("sold_out") if order.day_of(showing) == order.day
    ]
    if sold_out:
        one = len({showing.time for showing in sold_out}) == 1
        subject = (
            f"The {phrase.clock(sold_out[0].time)} showing {day} is" if one else f"Those showings {day} are"
        )
        return "sold_out", f"{subject} sold out, I'm afraid."
    start, end = wishes["time"].between or ("", "24:00")
    latest = max(wishes["time"].values or (end if start <= end else "24:00",))
    if slot in ("time", "date") and order.day == order.today and latest <= f"{order.state.now:%H:%M}":
        return "started", f"It's too late for that: anything {time} today has already started."
    return "not_showing", _not_showing(order, slot)


def _not_showing(order: Query, slot: str) -> str:
    """The sentence names each wish that it takes to make it true."""
    wishes, at = order.wishes, showtime_wished(order)
    formats = phrase.listed([phrase.screen_format(name) for name in wishes["format"].values], "or")
    format_matters = slot == "format" or order.meeting_all_but("format", "tickets", "sold_out")
    place = (f" in {formats or 'another format'}" if format_matters else "") + where(order)
    if not wishes["date"].stated and slot not in ("time", "format"):
        return f"I don't see {order.movie}{place}{at} in the next few days."
    at_other_times = order.meeting_all_but("time", "format", "tickets", "sold_out")
    time_matters = slot == "format" or any(each.date == order.day for each in at_other_times)
    return f"{order.movie} isn't showing{place} {when(order)}{at if time_matters else ''}."
