"""Starts the turn that a message begins."""

from dataclasses import replace

from policy.dialogue.films import RANKINGS
from policy.dialogue.state import State, Turn
from policy.dialogue.tracking.consent import is_consent, note_hedging, only_thanks
from policy.dialogue.tracking.questions import question_in, wishes_in
from policy.dialogue.tracking.references import declines, with_references
from policy.dialogue.tracking.tasks import steer, wish_for
from policy.dialogue.tracking.updates import apply_mentions, apply_party, undo_the_impossible
from policy.dialogue.wishes import NO_WISH
from policy.language.meaning import FILM_FACTS, Intent, Meaning, Mention
from policy.schema.slots import DETAILS, WISHES

_ABOUT_FILMS = ("person", "age", "access", "ends", "near")
_STEERING = frozenset({Intent.BOOK, Intent.CHANGE, Intent.DENY, Intent.CANCEL, Intent.RESTART, Intent.HUMAN})
_PAGES_BEFORE_A_STALL = 3  # of films, each turned down
# These are no failed answers, so they never count towards calling a person.
_PLEASANTRIES = frozenset(
    {Intent.GREET, Intent.THANKS, Intent.BYE, Intent.HELP, Intent.SMALL_TALK, Intent.HESITATE, Intent.MORE}
    | {Intent.OUT_OF_SCOPE, Intent.PAYMENT, Intent.HUMAN, Intent.BROWSE, Intent.CHANGE, Intent.LOOKING}
    | {Intent.CHEAPEST, Intent.SOONEST, Intent.NEAR_ME, *RANKINGS}
)


def track(state: State, meaning: Meaning, replies_seen: int | None = None) -> None:
    meaning = _sparing_the_summary(state, meaning)
    talk, intents = state.talk, meaning.intents
    standing = state.turn.consent * only_thanks(meaning)
    untold = state.turn.outcome if state.turn.outcome != "refused" else ""  # no reply came between
    state.turn = turn = Turn(intents=sorted(intents), outcome=untold, unsure=meaning.unsure)
    consent = standing or f"reply-{talk.replies}" * is_consent(state, meaning, replies_seen)
    talk.remember(
        ("customer", *sorted(intents), *(each.slot for each in meaning.mentions if each.slot in WISHES))
    )
    if consent:
        turn.consent, talk.stalls = consent, 0
        state.task = replace(state.task, agreed=state.task.kind == "cancel")
        return
    if any(order.code == state.task.code for order in state.live_orders):  # this withdraws any consent
        state.task = replace(state.task, agreed=False)
    gave_details = _note_details(state, meaning)
    mentions = [each for each in with_references(state, meaning) if each.slot in WISHES]
    if Intent.HUMAN in intents:  # an unknown name beside it is more likely a person's than a film's
        mentions = [each for each in mentions if each.values or each.slot not in ("movie", "theatre", "city")]
    left = steer(state, meaning, mentions)
    if left is not None:
        mentions = left
    elif state.orders and not state.under_way and not intents & {Intent.RESTART, Intent.KEEP}:
        mentions = _follow_up(state, meaning, mentions)
    else:
        mentions = _drop_or_restart(state, meaning, mentions)
    before, party = dict(state.wishes), state.party
    turn.question = question = question_in(state, meaning, mentions)
    if question:
        mentions = wishes_in(state, meaning, question, mentions)
    mentions = [each for each in mentions if each.slot != "code"]
    undo_the_impossible(state, meaning, mentions)
    apply_mentions(state, meaning, mentions)
    apply_party(state, meaning, mentions)
    turn.changed = [slot for slot in WISHES if state.wishes[slot] != before[slot]]
    if gave_details or state.party != party:
        turn.changed = list(dict.fromkeys([*turn.changed, "tickets"]))  # the checkout has more to take in
    replaced = {slot: before[slot] for slot in turn.changed if any(m.slot == slot for m in mentions)}
    # Through a run of impossible tries, what to go back to is the last thing that worked.
    if turn.changed or Intent.UNDO in intents or not question:
        state.previous, state.previous_party = replaced | state.previous if talk.blocked else replaced, party
    state.next_order = meaning.then or state.next_order
    state.wants_more |= bool(intents & {Intent.ANOTHER, Intent.SAME})
    talk.repeated = ""
    _note_topics(state, meaning)
    _note_progress(state, meaning, mentions)
    note_hedging(state, meaning)
    carries_on = turn.changed or turn.question or turn.browsing or turn.cancelled or state.task.kind != "book"
    asks_to = Intent.BOOK in intents or (meaning.agrees and not meaning.acknowledges)
    turn.leaves_message = talk.waits_for_staff and not (carries_on or asks_to)
    talk.waits_for_staff = turn.leaves_message or (
        Intent.HUMAN in intents and not (turn.changed or turn.browsing)
    )


def start_next_order(state: State) -> None:
    """Take up the second order of a message, once the first is placed."""
    meaning, state.next_order = state.next_order, None
    if meaning:
        mentions = _follow_up(state, meaning, [each for each in meaning.mentions if each.slot in WISHES])
        apply_mentions(state, meaning, mentions)
        apply_party(state, meaning, mentions)
        state.wants_more = True


def _sparing_the_summary(state: State, meaning: Meaning) -> Meaning:
    """There an unknown title may be a misheard remark, so it is at most a question."""
    unknown = [each for each in meaning.mentions if each.slot == "movie" and each.text and not each.values]
    if not (state.summary and unknown) or meaning.asks or meaning.intents & _STEERING:
        return meaning
    if others := tuple(each for each in meaning.mentions if each not in unknown):
        is_a_remark = all(each.slot in ("seats", "access") for each in others)
        return replace(meaning, mentions=others) if is_a_remark else meaning
    return replace(meaning, intents=meaning.intents | {Intent.PLAYING})


def _note_details(state: State, meaning: Meaning) -> bool:
    given = [each for each in meaning.mentions if each.slot in DETAILS]
    for mention in given:
        if mention.values:
            state.details[mention.slot] = state.details.get(mention.slot, 0) + 1
            state.summary = None  # its placeholders now stand for something else
        else:
            state.turn.invalid = mention.slot
    return any(mention.values for mention in given)


def _follow_up(state: State, meaning: Meaning, mentions: list[Mention]) -> list[Mention]:
    """After a booking: more of the same, or something new."""
    intents, last = meaning.intents, state.order(state.talk.repeated) or state.orders[-1]
    adds = any(mention.shift > 0 for mention in mentions if mention.slot == "tickets")
    points_back = state.talk.repeated or Intent.THAT_ONE in intents
    asks_for_more = (
        bool(intents & {Intent.ANOTHER, Intent.MORE}) and bool(points_back) and Intent.DENY not in intents
    )
    if adds or asks_for_more or Intent.SAME in intents:
        wish_for(state, last)
        state.wants_more = True
        if Intent.SAME not in intents or adds:
            state.wishes["tickets"], state.party = NO_WISH, ()
    return mentions


def _drop_or_restart(state: State, meaning: Meaning, mentions: list[Mention]) -> list[Mention]:
    intents, old_film = meaning.intents, state.wishes["movie"].values
    undoes_a_change = Intent.KEEP in intents and any(wish.stated for wish in state.previous.values())
    # "Scrap that, book Saturday" changes the order, and doesn't drop it.
    goes_on = Intent.BOOK in intents and any(each.slot != "movie" and each.values for each in mentions)
    goes_on |= Intent.UNDO in intents or bool(meaning.asks) or any(each.shift for each in mentions)
    if Intent.RESTART not in intents and (Intent.CANCEL not in intents or undoes_a_change or goes_on):
        return mentions
    state.turn.cancelled, state.next_order = True, None
    state.clear_order()
    new_film = any(each.slot == "movie" and not each.negated and each.values != old_film for each in mentions)
    return mentions if Intent.RESTART in intents or new_film else []


def _note_topics(state: State, meaning: Meaning) -> None:
    talk, question = state.talk, state.turn.question
    about = question.about if question else state.wishes
    if question or {"movie", "theatre"} & set(state.turn.changed):
        talk.topic_movie = about["movie"].value or talk.topic_movie
        talk.topic_theatre = about["theatre"].value or talk.topic_theatre
    pause = (
        not meaning.mentions and bool(meaning.intents) and meaning.intents <= {Intent.THANKS, Intent.HESITATE}
    )
    talk.question = question or (talk.question if pause else None)
    talk.topic_is_fresh = bool(question and about["movie"].value) or (talk.topic_is_fresh and pause)
    no_subject = question is not None and not about["movie"].values
    talk.unanswered = (
        tuple(kind for kind in question.kinds if kind in (*FILM_FACTS, "price"))
        if question and no_subject
        else ()
    )


def _note_progress(state: State, meaning: Meaning, mentions: list[Mention]) -> None:
    turn, talk, intents = state.turn, state.talk, meaning.intents
    turn.understood = bool(
        meaning.mentions
        or mentions
        or intents
        or meaning.asks
        or meaning.party
        or turn.changed
        or (meaning.ordinal is not None and state.task.code)
    )
    refuses_offer = declines(meaning) and len(talk.offered) > 1
    turn.more = (Intent.MORE in intents or refuses_offer) and not turn.changed
    turn.more &= not (turn.question and turn.question.aside)
    ordering = Intent.BOOK in intents and bool({"tickets", "time"} & set(turn.changed))
    narrows = (
        any(each.slot in ("theatre", "city", "date", "genre", *_ABOUT_FILMS) for each in mentions)
        and not ordering
    )
    turn.browsing = not (state.wishes["movie"].values or Intent.COMPARE in intents) and (
        narrows
        or state.wishes["movie"].anything
        or bool(
            intents
            & {
                Intent.BROWSE,
                Intent.MORE,
                Intent.WHEN,
                Intent.PLAYING,
                Intent.NEAR_ME,
                Intent.SOONEST,
                *RANKINGS,
            }
        )
    )
    moved = (
        turn.changed or turn.question or turn.cancelled or turn.undo or turn.kept or intents & _PLEASANTRIES
    )
    insists = state.task.kind != "book" and intents & {Intent.CANCEL, Intent.AFFIRM}
    refuses_summary = Intent.DENY in intents and talk.asked == "confirm"
    reads_on = turn.more and talk.asked == "movie" and talk.times_asked <= _PAGES_BEFORE_A_STALL
    talk.stalls = 0 if moved or insists or refuses_summary or reads_on or not talk.asked else talk.stalls + 1
