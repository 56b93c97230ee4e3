"""Makes the choices that a message leaves to the bot, such as the nearest theatre."""

from dataclasses import replace

from policy.dialogue.distance import miles_to
from policy.dialogue.films import RANKINGS
from policy.dialogue.query import Query
from policy.dialogue.state import State
from policy.dialogue.wishes import NO_WISH, Wish, exactly
from policy.language import phrase
from policy.language.meaning import Intent


def choose_film(state: State) -> None:
    """For "two for the Nolan film" and "book the best one"."""
    wishes, intents = state.wishes, state.turn.intents
    if wishes["movie"].stated or not (Intent.BOOK in intents or "tickets" in state.turn.changed):
        return
    films = Query(state, wishes).films_of_the_kind
    if wishes["person"].values and len(films) == 1:
        state.turn.reason = f"{films[0]} is the film with {phrase.listed(wishes['person'].values, 'or')}."
        _wish(state, "movie", exactly(films[0]))
        state.firm = True
    elif wishes["person"].values or not RANKINGS.keys().isdisjoint(intents):
        state.turn.browsing = True


def choose_showing(state: State) -> None:
    """Once the programme has been consulted."""
    wishes, turn = state.wishes, state.turn
    if (
        Intent.CHEAPEST in turn.intents
        and wishes["movie"].stated
        and not (turn.question and turn.question.aside)
    ):
        _wish(state, "time", replace(wishes["time"], values=(), pick="cheapest"))
        turn.reason = "I've looked for the lowest price."
    if Intent.SOONEST in turn.intents and not (turn.question and turn.question.aside):
        _wish(
            state, "date", wishes["date"] if wishes["date"].stated else exactly(state.now.date().isoformat())
        )
        if wishes["movie"].stated:
            _wish(state, "time", replace(wishes["time"], values=(), pick="earliest"))
    is_asked = (
        Intent.NEAR_ME in turn.intents
        or "near" in turn.changed
        or ("movie" in turn.changed and not wishes["theatre"].stated)
    )
    if wishes["near"].value and is_asked and ("theatre" not in turn.changed or not wishes["theatre"].value):
        _choose_theatre(state, wishes["near"].value)


def _choose_theatre(state: State, near: str) -> None:
    query = Query(state, state.wishes | {"theatre": NO_WISH, "city": NO_WISH})
    miles = miles_to(near, state.directory.theatres)
    playing = {
        each.theatre for each in query.meeting_all_but() or query.meeting_all_but("time", "format", "date")
    }
    candidates = [name for name in miles if name in playing or not (query.movie and playing)]
    if not candidates:
        state.turn.reason = f"I can't tell which theatre is nearest to {phrase.quoted(near)}."
        return
    nearest = min(candidates, key=miles.__getitem__)
    far = f", about {phrase.counted(round(miles[nearest]), 'mile')} away" * (miles[nearest] >= 1)
    state.turn.reason = (
        f"The nearest{' that shows it' * (len(candidates) < len(miles))} to {near} is {nearest}{far}."
    )
    _wish(state, "theatre", exactly(nearest))
    state.wishes["city"] = NO_WISH


def _wish(state: State, slot: str, wish: Wish) -> None:
    if state.wishes[slot] != wish:
        state.wishes[slot] = wish
        state.turn.changed = list(dict.fromkeys([*state.turn.changed, slot]))
