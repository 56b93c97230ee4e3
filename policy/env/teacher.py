"""The scripted teacher, which labels any state. It knows only what the page and the notebook show."""

from policy.assistant import Choice
from policy.cinema.conversation import Conversation
from policy.dialogue.query import MOST_THEATRES, Query
from policy.dialogue.replies.compose import LONGEST_REPLY, Composer
from policy.dialogue.replies.part import films_wished
from policy.dialogue.view import View
from policy.env.route import next_action
from policy.language.meaning import Intent
from policy.schema.slots import SHOWING_SLOTS

STALLS_BEFORE_HELP = 2
_ANSWER_SLOTS = {"where": "theatre", "when": "time", "days": "date", "films": "movie"}


def teach(conversation: Conversation) -> Choice:
    view = conversation.view
    if (view.subgoal and not view.needs_city) or view.may_buy:
        return Choice(action=next_action(view, conversation.controls))
    return Choice(_reply(view, conversation.composer))


def _reply(view: View, composer: Composer) -> tuple[str, ...]:
    state, owed = view.state, composer.owed
    if state.turn.outcome in ("booked", "unknown") or state.task.agreed:
        return (*owed, *(_closing(view, composer) if state.under_way else ()))
    if state.turn.leaves_message:
        return tuple(dict.fromkeys((*owed, "handoff")))
    ends = state.unsettled or view.repeated or (state.task.kind == "change" and "inform(order_page)" in owed)
    closing = [] if owed and (ends or not state.under_way) else _closing(view, composer)
    if state.talk.waits_for_staff:
        owed, closing = tuple(token for token in owed if token != "handoff"), ["handoff"]
    opening = [
        token
        for token in (*_courtesies(view), *_answers(view))
        if composer.part(token) and token not in (*owed, *closing)
    ]
    return (*list(dict.fromkeys(opening))[: LONGEST_REPLY - len(closing) - len(owed)], *owed, *closing)


def _courtesies(view: View) -> list[str]:
    turn, talk = view.state.turn, view.state.talk
    intents = set(turn.intents)
    businesslike = bool(
        turn.changed or turn.question or turn.browsing or turn.cancelled or turn.undo or turn.kept
    )
    stuck = talk.stalls >= STALLS_BEFORE_HELP or view.lost
    pauses = intents & {Intent.HESITATE, Intent.SMALL_TALK, Intent.LOOKING} or (
        Intent.THANKS in intents and not _is_leaving(view)
    )
    applies = {
        "greet": Intent.GREET in intents and not businesslike,
        "cancelled": turn.cancelled,
        "not_understood": not turn.understood and not stuck,
        "acknowledge": bool(pauses) and not businesslike and Intent.BYE not in intents,
        "inform(help)": Intent.HELP in intents and not businesslike and Intent.BOOK not in intents,
        "inform(scope)": Intent.OUT_OF_SCOPE in intents,
        "inform(payment)": Intent.PAYMENT in intents,
        "inform(order_page)": turn.undo,
        "inform(kept)": turn.kept,
        "handoff": Intent.HUMAN in intents or stuck,
        "bye": Intent.BYE in intents and view.state.under_way and not businesslike,
    }
    return [token for token, applied in applies.items() if applied]


def _answers(view: View) -> list[str]:
    question = view.state.turn.question
    if not question or view.needs_city:
        return []
    # Other questions about the wished film are answered by the offer that follows.
    kinds = sorted(kind for kind in question.kinds if question.aside or (kind == "days" and view.order.movie))
    # One listing of theatres and times answers all three of these.
    listing = [kind for kind in ("when", "where", "playing") if kind in kinds][1:]
    kinds = ["compare"] if "compare" in kinds else kinds
    return [f"inform({_ANSWER_SLOTS.get(kind, kind)})" for kind in kinds if kind not in listing]


def _is_leaving(view: View) -> bool:
    state, intents = view.state, set(view.state.turn.intents)
    if state.under_way or state.turn.browsing or state.turn.question or Intent.BOOK in intents:
        return False
    finished = bool(state.orders) or "cancelled" in state.talk.history[-2]
    return Intent.BYE in intents or (finished and bool(intents & {Intent.THANKS, Intent.DENY}))


def _closing(view: View, composer: Composer) -> list[str]:
    state, order = view.state, view.order
    intents = set(state.turn.intents)

    def either(*options: list[str]) -> list[str]:
        return next((tokens for tokens in options if all(map(composer.part, tokens))), ["request(change)"])

    def ask(slot: str) -> list[str]:
        """A question that was just asked comes back with choices."""
        again = state.talk.asked == slot and not state.turn.question
        return either(*[[f"offer({slot})"]] * again, [f"request({slot})"])

    def refuse(slot: str) -> list[str]:
        refusal = f"unavailable({slot})"
        if slot == "tickets":
            elsewhere = [[refusal, "offer(time)", "request(tickets)"]] * ("tickets" not in order.impossible)
            swapped = [[refusal, "request(tickets)", "offer(time)"]] * (
                len(elsewhere) * (state.talk.blocked == slot)
            )
            return either(*swapped, *elsewhere, [refusal, "request(tickets)"])
        other = (
            "movie" if slot in ("genre", "person", "age") or (slot == "format" and not order.movie) else slot
        )
        return either(
            [refusal, f"offer({other})"],
            [refusal, f"request({other})"],
            [refusal, "request(change)"],
            [f"request({other})"],
        )

    if state.task.kind != "book" and not state.task.code:
        return ["offer(order)"]
    if composer.part("confirm_cancel"):
        return ["confirm_cancel"]
    is_told = state.turn.undo or state.turn.kept or Intent.HUMAN in intents
    if is_told and not state.under_way:
        return []
    if _is_leaving(view):
        return ["bye"]
    wants_a_change = Intent.CHANGE in intents or (Intent.DENY in intents and state.talk.asked == "confirm")
    if (
        view.lost
        or view.changes_nothing
        or (wants_a_change and order.movie and not state.turn.changed and not state.turn.question)
    ):
        return ["request(change)"]
    if order.impossible:
        return refuse(order.impossible[0])
    if view.needs_city:
        return either(["offer(city)"])
    if not order.movie:
        blocked = _blocked_browsing(order)
        return refuse(blocked) if blocked else either(*_film_questions(view), ask("movie"))
    if order.showing:
        if state.turn.more and not view.may_buy:
            return either(["offer(time)"])
        if view.link:
            return ["link"]
        if not order.tickets:
            return ask("tickets")
        return either(["offer(types)"], ["confirm"], [f"request({view.missing_detail or 'change'})"])
    if _needs_a_day(view):
        return ask("date")
    if not order.theatres and not order.matches:
        return refuse(_blocked(order))
    return either(*_showing_questions(order))


def _film_questions(view: View) -> list[list[str]]:
    state, question = view.state, view.state.turn.question
    if len(state.wishes["movie"].values) > 1:
        return [["offer(movie)"]]
    if (question and "where" in question.kinds) or (state.turn.more and state.talk.asked == "theatre"):
        return [["offer(theatre)"]]
    if state.turn.more and state.talk.asked == "city":
        return [["offer(city)"]]
    return [["offer(movie)"]] if state.turn.browsing else []


def _blocked_browsing(order: Query) -> str:
    if not order.state.turn.browsing:
        return ""
    if films_wished(order.wishes) and not order.films:
        return "genre"
    if order.browses_listings and order.browsed_everything and not order.films_read:
        return next((slot for slot in ("genre", "format", "date") if order.wishes[slot].values), "")
    return ""


def _needs_a_day(view: View) -> bool:
    state, order, question = view.state, view.order, view.state.turn.question
    wishes = state.wishes
    if wishes["date"].stated:
        return False
    if (
        wishes["time"].values
        or wishes["time"].pick
        or wishes["date"].excluded
        or (question and "days" in question.kinds)
    ):
        return True
    chose_a_film = state.firm and not question and not state.turn.more and state.talk.asked != "theatre"
    return chose_a_film and len(order.theatres) > 1 and not wishes["theatre"].anything


def _blocked(order: Query) -> str:
    """The wish to report as unavailable: one that alone stands in the way, the newest for choice."""
    changed = order.state.turn.changed
    if order.meeting_all_but("tickets"):
        return "tickets"
    stated = [slot for slot in dict.fromkeys(("time", "format", *SHOWING_SLOTS[1:])) if order.is_stated(slot)]
    alone = [slot for slot in stated if order.meeting_all_but(slot)]
    if alone:
        return next((slot for slot in alone if changed == [slot]), alone[0])
    if order.meeting_all_but("time", "format") and "time" in stated:
        return "time"
    place = next((slot for slot in ("theatre", "city") if slot in stated), "")
    return (
        place
        if place and (order.meeting_all_but("theatre", "city", "time", "format") or order.venues)
        else "date"
    )


def _showing_questions(order: Query) -> list[list[str]]:
    wishes = order.wishes
    # A question gets its answer, the theatres, before it gets a question back.
    may_ask_city = (
        order.has_city_choice and not order.state.turn.question and order.state.talk.asked != "theatre"
    )
    if len(order.theatres) > MOST_THEATRES and not wishes["theatre"].stated and may_ask_city:
        return [["offer(city)"]]
    if not order.theatre_is_settled:
        return [["offer(theatre)"]]
    if order.spans_cities:
        return [["offer(city)"]]
    if wishes["date"].stated and not order.date_is_settled:
        return [["offer(date)"], ["request(date)"]]
    if not order.time_is_settled:
        return [["request(date)"] * (not wishes["date"].stated) + ["offer(time)"], ["offer(theatre)"]]
    differing = (
        slot for slot in SHOWING_SLOTS[5:] if len({getattr(each, slot) for each in order.narrowed}) > 1
    )
    return [[f"offer({next(differing, 'format')})"]]
