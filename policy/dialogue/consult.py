"""Copies what a message needs from the shared programme into the notebook, in place of loading pages."""

from dataclasses import replace
from datetime import date, timedelta

from policy.dialogue.clock import still_ahead
from policy.dialogue.notebook import Browsed
from policy.dialogue.query import Query
from policy.dialogue.state import State
from policy.pages.labels import Label
from policy.pages.programme import Programme
from policy.schema.showing import Place

MOST_DAYS = 8  # of one film, for one message
NEAREST_DAYS = 2
MOST_FILMS = 40  # noted for one "what's on?"


def consult(state: State, programme: Programme) -> None:
    question = state.turn.question
    state.notebook.browsed = None
    for wishes in (state.wishes, *([question.about] if question and question.aside else [])):
        query = Query(state, wishes)
        if query.movie in programme.directory.films:  # of a film found since, the crawl knows nothing
            _note_film(query, programme)
        elif not query.movie and query.browses_listings and programme.showings:
            state.notebook.browsed = _browse(query, programme)


def _note_film(query: Query, programme: Programme) -> None:
    state, movie, notebook = query.state, query.movie, query.state.notebook
    if (page := programme.film_pages.get(movie)) and not notebook.address_of(Place(movie)):
        notebook.addresses.insert(0, (Place(movie), page))
    theatre = query.wishes["theatre"].value
    here = Place(movie, theatre, query.wishes["city"].value or state.directory.city_of(theatre))
    if programme.covers(here) and (days := programme.days(here)):
        notebook.add_menu(here, Label.DATE, list(days), complete=True)
    start, end = query.wishes["time"].between or ("", "")
    for day in query.days_wished[:MOST_DAYS]:
        for ahead in range(1 + (end < start)):
            _note_day(state, programme, movie, (date.fromisoformat(day) + timedelta(ahead)).isoformat())
    if not Query(state, query.wishes).matches:
        for day in _nearest_days(query, programme):
            _note_day(state, programme, movie, day)
    for _ in range(MOST_DAYS):
        place = Query(state, query.wishes).unread
        if not (place and _note_day(state, programme, movie, place.date)):
            break


def _nearest_days(query: Query, programme: Programme) -> list[str]:
    """Those with the showings that miss the fewest other wishes."""
    wished = date.fromisoformat(query.days_wished[0])
    on_sale = [
        each for each in still_ahead(query.state, programme.within(Place(query.movie))) if not each.sold_out
    ]
    there = [each for each in on_sale if query.misses(each).isdisjoint(("theatre", "city"))] or on_sale
    days = {each.date for each in there}
    return sorted(days, key=lambda day: (abs(date.fromisoformat(day) - wished), day))[:NEAREST_DAYS]


def _note_day(state: State, programme: Programme, movie: str, day: str) -> bool:
    """Whether it covered anything new. What the conversation has read itself is newer, and stands."""
    notebook, whole = state.notebook, Place(movie, date=day)
    known = {each.key for each in notebook.showings}
    notebook.add(
        each
        for each in still_ahead(state, programme.within(whole))
        if each.key not in known
        and Place.of(each) not in notebook.doubted
        and not notebook.covers(Place.of(each))
    )
    state.read_at = state.read_at or state.now
    by_theatre = [
        replace(whole, theatre=name, city=state.directory.city_of(name)) for name in state.directory.theatres
    ]
    for places in ([whole], by_theatre):
        sure = [
            place
            for place in places
            if programme.covers(place) and not any(map(place.holds, notebook.doubted))
        ]
        if sure:
            new = [place for place in sure if place not in notebook.covered]
            notebook.covered += new
            notebook.vouched += [place for place in sure if place not in notebook.vouched]
            return bool(new)
    return False


def _browse(query: Query, programme: Programme) -> Browsed | None:
    """None where the programme has nothing to say, so that the pages are read."""
    state, films = query.state, set(query.films_of_the_kind)
    start, end = query.wishes["time"].between or ("", "")
    first = date.fromisoformat(query.days_wished[0])
    open_ended = [first + timedelta(ahead) for ahead in range(MOST_DAYS)]
    for day in map(date.fromisoformat, query.days_wished) if query.wishes["date"].values else open_ended:
        days = [(day + timedelta(ahead)).isoformat() for ahead in range(1 + (end < start))]
        listed = [each for one in days for each in programme.within(Place(date=one)) if each.movie in films]
        fitting = [
            each
            for each in still_ahead(state, listed)
            if not query.misses(each) and query.day_of(each) == days[0]
        ]
        places = [Place("", name, state.directory.city_of(name), days[0]) for name in query.theatres_in_reach]
        complete = all(map(programme.covers, places or [Place(date=days[0])]))
        if fitting or not complete:
            break
    by_film = {each.movie: each for each in reversed(fitting)}
    named = state.talk.named if state.turn.more else ()
    titles = [title for title in query.films_of_the_kind if title in by_film]
    chosen = sorted(titles, key=lambda title: title in named)[:MOST_FILMS]
    return Browsed(tuple(by_film[title] for title in chosen), complete) if chosen or complete else None
