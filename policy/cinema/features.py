"""What the deciding half of the network sees: wishes, counts from the notebook, the talk and the controls.

None of it holds a site's words, which is what lets one policy drive sites that it has never seen.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from policy.cinema.conversation import Conversation
from policy.cinema.moves import WAYS, Flag
from policy.dialogue.query import MOST_THEATRES, Query
from policy.dialogue.replies.compose import TOKENS
from policy.dialogue.replies.offers import date_options, theatre_options, time_options
from policy.dialogue.state import REMEMBERED_TURNS
from policy.dialogue.view import View
from policy.dialogue.wishes import KINDS
from policy.language.meaning import FACTS, SLOTS, Intent
from policy.pages.labels import Label

QUESTIONS = (*FACTS, "playing", "where", "when", "days", "films")
RELAXED = ("theatre", "city", "date", "time", "format", "tickets", "sold_out")
TALK_TOKENS = ("customer", *Intent, *SLOTS, *(token for token in TOKENS if token not in tuple(Intent)))
_MARKS = (*Label, *Flag)
_TALK_COLUMN = {token: column for column, token in enumerate(TALK_TOKENS)}
_MARK_COLUMN = {mark: column for column, mark in enumerate(_MARKS)}
_WAY_COLUMN = {way: column for column, way in enumerate(WAYS)}
CONTROL_SIZE = len(_MARKS)
SITUATION_SIZE = 256


class Observation(NamedTuple):
    situation: np.ndarray  # [SITUATION_SIZE]
    memory: np.ndarray  # [REMEMBERED_TURNS, talk tokens], the latest first
    controls: np.ndarray  # [controls, labels and flags]
    ways: np.ndarray  # [controls, ways]: how each can be used


def _one_hot(value: object, among: Iterable[object]) -> Iterator[bool]:
    return (value == each for each in among)


def _how_many(count: int) -> tuple[bool, bool, bool]:
    return count > 0, count > 1, count > MOST_THEATRES


def _belief(view: View) -> Iterator[object]:
    state, order = view.state, view.order
    for slot in SLOTS:
        wish = state.wishes[slot]
        yield from _one_hot(wish.kind, KINDS[1:])
        yield from (wish.excluded, slot in state.turn.changed, order.impossible[:1] == [slot])
    time = state.wishes["time"]
    yield from (
        time.pick,
        time.values,
        state.firm,
        state.under_way,
        state.orders,
        "tickets" in order.impossible,
    )


def _message(view: View) -> Iterator[object]:
    turn, talk = view.state.turn, view.state.talk
    yield from (intent in turn.intents for intent in Intent)
    kinds = turn.question.kinds if turn.question else ()
    yield from (kind in kinds for kind in QUESTIONS)
    yield from (
        turn.question,
        turn.question and turn.question.aside,
        turn.understood,
        turn.browsing,
        turn.more,
    )
    yield from (turn.cancelled, turn.undo, turn.consent, turn.changed, len(turn.changed) > 1, view.needs_city)
    yield from _one_hot(turn.outcome, ("booked", "refused", "unknown"))
    yield from _one_hot(talk.asked, (*SLOTS, "confirm", "change"))
    yield from (
        talk.stalls > 0,
        talk.stalls > 1,
        talk.times_asked > 1,
        talk.blocked,
        talk.blocked == "tickets",
    )


def _counts(order: Query) -> Iterator[object]:
    """How many records meet all the wishes, and all but one or two."""
    yield from _how_many(len(order.matches))
    yield from _how_many(len(order.theatres))
    yield from (order.movie, order.showing, order.tickets, order.date_is_settled, order.time_is_settled)
    yield from (order.theatre_is_settled, order.has_city_choice, order.spans_cities, order.venues)
    browsing = not order.movie and order.state.turn.browsing
    yield from (browsing and order.films, browsing and order.browses_listings and order.films_read)
    yield browsing and order.browses_listings and order.browsed_everything
    stuck = not order.matches
    yield from (stuck and order.meeting_all_but(slot) for slot in RELAXED)
    yield stuck and order.meeting_all_but("time", "format")
    yield stuck and order.meeting_all_but("theatre", "city", "time", "format")
    yield time_options(order)
    yield (stuck or order.impossible or not order.date_is_settled) and date_options(order)[0]
    yield stuck and theatre_options(order)[0]
    yield stuck and order.movie and order.alternatives("format")


def _subject(view: View) -> Iterator[object]:
    """Whether the question has a film to be answered for."""
    side, question, state = view.side, view.state.turn.question, view.state
    yield from (side.wishes["movie"].values, side.wishes["movie"].unknown or side.wishes["theatre"].unknown)
    offered = state.talk.offered if question and state.talk.asked == "movie" else ()
    facts = {fact for name in offered for fact in state.directory.films.get(name, ())}
    yield from (question and facts & set(question.kinds), len(offered) > 3)


def _subgoal(view: View) -> Iterator[object]:
    subgoal, state, reading = view.subgoal, view.state, view.reading
    position, place = state.position, state.position.place
    yield from (subgoal, view.lost, view.checkout, view.may_buy, reading, view.is_searching)
    yield from (place.movie, place.theatre, place.city, position.showing, position.lists_times)
    yield from _one_hot(reading and reading.stage, ("count", "checkout", "order"))
    yield from (reading and reading.offered(Label.MOVIE), reading and reading.offered(Label.THEATRE))
    if subgoal:
        wanted = subgoal.place
        count = (reading.count if reading and position.showing else None) or 0
        yield from (wanted.movie, wanted.theatre, wanted.city, wanted.date, subgoal.showing, subgoal.tickets)
        yield from _one_hot(subgoal.lookup, ("movie", "theatre"))
        yield from (place.date == wanted.date, count < subgoal.tickets, count > subgoal.tickets)
        yield from (view.is_astray(position), view.back_is_near, view.film_is_dead_end)


def observe(conversation: Conversation) -> Observation:
    view = conversation.view
    flags = bytes(
        map(bool, (*_belief(view), *_message(view), *_counts(view.order), *_subject(view), *_subgoal(view)))
    )
    situation = np.frombuffer(flags.ljust(SITUATION_SIZE, b"\0"), np.uint8)
    memory = np.zeros((REMEMBERED_TURNS, len(TALK_TOKENS)), np.uint8)
    for row, tokens in enumerate(reversed(view.state.talk.history)):
        memory[row, [_TALK_COLUMN[token] for token in tokens]] = 1
    count = len(conversation.controls)
    marks, ways = bytearray(count * CONTROL_SIZE), bytearray(count * len(WAYS))
    for row, control in enumerate(conversation.controls):
        for mark in (*control.labels, *control.flags):
            marks[row * CONTROL_SIZE + _MARK_COLUMN[mark]] = 1
        for way in control.texts:
            ways[row * len(WAYS) + _WAY_COLUMN[way]] = 1
    return Observation(
        situation,
        memory,
        np.frombuffer(marks, np.uint8).reshape(count, CONTROL_SIZE),
        np.frombuffer(ways, np.uint8).reshape(count, len(WAYS)),
    )
