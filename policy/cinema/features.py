"""What the deciding half of the network sees: wishes, counts from the notebook, the talk and the controls.

None of it holds a site's words, which is what lets one policy drive sites that it has never seen.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import numpy as np

from policy.cinema.conversation import Conversation
from policy.cinema.moves import WAYS, Flag
from policy.dialogue.query import MOST_THEATRES, Query
from policy.dialogue.replies.compose import TOKENS
from policy.dialogue.replies.offers import date_options, theatre_options, time_options
from policy.dialogue.replies.orders import is_stuck_with_order
from policy.dialogue.replies.part import films_wished
from policy.dialogue.state import REMEMBERED_TURNS, State
from policy.dialogue.subgoals import Subgoal
from policy.dialogue.view import View
from policy.dialogue.wishes import KINDS
from policy.language.meaning import FACTS, Intent
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.schema.slots import DETAILS, SHOWING_SLOTS, WISHES

QUESTIONS = (*FACTS, "playing", "where", "when", "days", "films", "cheaper", "compare")
RELAXED = (*SHOWING_SLOTS[1:], "tickets", "sold_out")
TALK_TOKENS = ("customer", *Intent, *WISHES, *(token for token in TOKENS if token not in tuple(Intent)))
MARKS = (*Label, *Flag)
_TALK_COLUMN = {token: column for column, token in enumerate(TALK_TOKENS)}
_MARK_COLUMN = {mark: column for column, mark in enumerate(MARKS)}
_WAY_COLUMN = {way: column for column, way in enumerate(WAYS)}
Features = dict[str, object]  # always the same names; only a value's truth counts


class Observation(NamedTuple):
    situation: np.ndarray  # [SITUATION]
    memory: np.ndarray  # [REMEMBERED_TURNS, TALK_TOKENS], the latest first
    controls: np.ndarray  # [controls, MARKS]
    ways: np.ndarray  # [controls, WAYS]: how each can be used


def _one_hot(name: str, value: object, among: Iterable[str]) -> Features:
    return {f"{name}:{each}": value == each for each in among}


def _how_many(name: str, count: int) -> Features:
    return {f"{name}:any": count > 0, f"{name}:several": count > 1, f"{name}:many": count > MOST_THEATRES}


def _belief(view: View) -> Features:
    state, order, features = view.state, view.order, Features()
    for slot in WISHES:
        wish = state.wishes[slot]
        features |= _one_hot(slot, wish.kind, KINDS[1:]) | {
            f"{slot}:excluded": wish.excluded,
            f"{slot}:changed": slot in state.turn.changed,
            f"{slot}:impossible": order.impossible[:1] == [slot],
        }
    return features | {
        "time:stated": order.is_stated("time"),
        "wants_a_kind": films_wished(state.wishes),
        "time:pick": state.wishes["time"].pick,
        "time:values": state.wishes["time"].values,
        "firm": state.firm,
        "under_way": state.under_way,
        "has_orders": state.orders,
        "count_is_impossible": "tickets" in order.impossible,
    }


def _message(view: View) -> Features:
    turn, talk = view.state.turn, view.state.talk
    kinds = turn.question.kinds if turn.question else ()
    return {
        **{f"intent:{intent}": intent in turn.intents for intent in Intent},
        **{f"question:{kind}": kind in kinds for kind in QUESTIONS},
        "question": turn.question,
        "question_is_aside": turn.question and turn.question.aside,
        "understood": turn.understood,
        **{f"unsure:{each}": each in turn.unsure for each in (*SHOWING_SLOTS[:5], "tickets", "acts")},
        **{f"replies:over_{count}": talk.replies > count for count in (6, 12)},
        "browsing": turn.browsing,
        "more": turn.more,
        "cancelled": turn.cancelled,
        "undo": turn.undo,
        "consent": turn.consent,
        "changed:any": turn.changed,
        "changed:several": len(turn.changed) > 1,
        "needs_city": view.needs_city,
        **_one_hot("outcome", turn.outcome, ("booked", "refused", "unknown")),
        **_one_hot("asked", talk.asked, (*WISHES, "confirm", "change")),
        "stalls:any": talk.stalls > 0,
        "stalls:several": talk.stalls > 1,
        "asked_again": talk.times_asked > 1,
        "blocked": talk.blocked,
        "blocked:tickets": talk.blocked == "tickets",
    }


def _counts(order: Query) -> Features:
    """How many records meet all the wishes, and all but one or two."""
    browsing, stuck = not order.movie and order.state.turn.browsing, not order.matches
    return {
        **_how_many("matches", len(order.matches)),
        **_how_many("theatres", len(order.theatres)),
        "settled:movie": order.movie,
        "settled:showing": order.showing,
        "settled:tickets": order.tickets,
        "settled:date": order.date_is_settled,
        "settled:time": order.time_is_settled,
        "settled:theatre": order.theatre_is_settled,
        "has_city_choice": order.has_city_choice,
        "spans_cities": order.spans_cities,
        "venues": order.venues,
        "browsed:films": browsing and order.films,
        "browsed:listings": browsing and order.browses_listings and order.films_read,
        "browsed:everything": browsing and order.browses_listings and order.browsed_everything,
        **{f"all_but:{slot}": stuck and order.meeting_all_but(slot) for slot in RELAXED},
        "all_but:time,format": stuck and order.meeting_all_but("time", "format"),
        "all_but:place,time,format": stuck and order.meeting_all_but("theatre", "city", "time", "format"),
        "options:time": time_options(order),
        "options:date": (stuck or order.impossible or not order.date_is_settled) and date_options(order)[0],
        "options:theatre": stuck and theatre_options(order)[0],
        "options:format": stuck and order.movie and order.alternatives("format"),
    }


def _subject(view: View) -> Features:
    """Whether the question has a film to be answered for."""
    side, question, state = view.side, view.state.turn.question, view.state
    offered = state.talk.offered if question and state.talk.asked == "movie" else ()
    facts = {fact for name in offered for fact in state.directory.films.get(name, ())}
    return {
        "subject:film": side.wishes["movie"].values,
        "subject:unknown": side.wishes["movie"].unknown or side.wishes["theatre"].unknown,
        "subject:offered": question and facts & set(question.kinds),
        "subject:many": len(offered) > 3,
    }


def _page(view: View) -> Features:
    reading, position = view.reading, view.state.position
    return {
        "subgoal": view.subgoal,
        "lost": view.lost,
        "checkout": view.checkout,
        "may_buy": view.may_buy,
        "page": reading,
        "page:failed": reading and reading.page.status >= 400,
        "searching": view.is_searching,
        **{f"page:{slot}": position.place.get(slot) for slot in ("movie", "theatre", "city")},
        "page:showing": position.showing,
        "page:times": position.lists_times,
        **_one_hot("stage", reading and reading.stage, ("count", "checkout", "order")),
        "offers:movie": reading and reading.offered(Label.MOVIE),
        "offers:theatre": reading and reading.offered(Label.THEATRE),
    }


def _subgoal(view: View) -> Features:
    subgoal, position = view.subgoal or Subgoal(), view.state.position
    features = {
        **{f"subgoal:{slot}": subgoal.place.get(slot) for slot in ("movie", "theatre", "city", "date")},
        "subgoal:showing": subgoal.showing,
        "subgoal:tickets": subgoal.tickets,
        **_one_hot("lookup", subgoal.lookup, ("movie", "theatre")),
        "on_the_day": position.place.date == subgoal.place.date,
        "count:low": view.count_gap > 0,
        "count:high": view.count_gap < 0,
        "astray": view.is_astray(position),
        "back_is_near": view.back_is_near,
        "dead_end": view.film_is_dead_end,
        "subgoal:order": subgoal.order,
        "subgoal:cancels": subgoal.cancels,
        "subgoal:releases": subgoal.releases,
        "address": view.address,
        "in_checkout": view.is_in_checkout,
        "cart_is_stale": view.cart_is_stale,
        "form": view.form,
        "form:entries": view.form and view.form.entries,
        "on_order_page": position.order,
    }
    return features if view.subgoal else dict.fromkeys(features)


def _orders(view: View) -> Features:
    state, task = view.state, view.state.task
    old = state.order(task.code)
    return {
        **_one_hot("task", task.kind, ("cancel", "change")),
        "task:order": old,
        "task:can_cancel": task.can_cancel,
        "task:agreed": task.agreed,
        "task:cancelled": old and old.cancelled,
        "task:stuck": is_stuck_with_order(view),
        "task:no_change": view.changes_nothing,
        "waits_for_staff": state.talk.waits_for_staff,
        "leaves_message": state.turn.leaves_message,
        "kept": state.turn.kept,
        "repeated": view.repeated,
        "unsettled": state.unsettled,
        "link": view.link,
        "types_in_doubt": view.lines is None,
        **_one_hot("needs", view.missing_detail, DETAILS),
    }


def _situation(view: View) -> Features:
    return _orders(view) | (
        _belief(view) | _message(view) | _counts(view.order) | _subject(view) | _page(view) | _subgoal(view)
    )


SITUATION = tuple(_situation(View(State(datetime.min, Directory()), None)))


def observe(conversation: Conversation) -> Observation:
    view = conversation.view
    situation = np.frombuffer(bytes(map(bool, _situation(view).values())), np.uint8)
    memory = np.zeros((REMEMBERED_TURNS, len(TALK_TOKENS)), np.uint8)
    for row, tokens in enumerate(reversed(view.state.talk.history)):
        memory[row, [_TALK_COLUMN[token] for token in tokens]] = 1
    count = len(conversation.controls)
    marks, ways = bytearray(count * len(MARKS)), bytearray(count * len(WAYS))
    for row, control in enumerate(conversation.controls):
        for mark in (*control.labels, *control.flags):
            marks[row * len(MARKS) + _MARK_COLUMN[mark]] = 1
        for way in control.texts:
            ways[row * len(WAYS) + _WAY_COLUMN[way]] = 1
    return Observation(
        situation,
        memory,
        np.frombuffer(marks, np.uint8).reshape(count, len(MARKS)),
        np.frombuffer(ways, np.uint8).reshape(count, len(WAYS)),
    )
