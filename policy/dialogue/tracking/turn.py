"""Starts the turn that a message begins."""

from policy.dialogue.state import State, Turn
from policy.dialogue.tracking.consent import is_consent
from policy.dialogue.tracking.questions import question_in, wishes_in
from policy.dialogue.tracking.references import declines, with_references
from policy.dialogue.tracking.updates import apply_mentions, undo_the_impossible
from policy.dialogue.wishes import exactly
from policy.language.meaning import FILM_FACTS, Intent, Meaning, Mention
from policy.schema.slots import SHOWING_SLOTS, WISHES

_PAGES_BEFORE_A_STALL = 3  # of films, each turned down
# These are no failed answers, so they never count towards calling a person.
_PLEASANTRIES = frozenset(
    {Intent.GREET, Intent.THANKS, Intent.BYE, Intent.HELP, Intent.SMALL_TALK, Intent.HESITATE, Intent.MORE}
    | {Intent.OUT_OF_SCOPE, Intent.PAYMENT, Intent.HUMAN, Intent.BROWSE, Intent.CHANGE}
)


def track(state: State, meaning: Meaning, replies_seen: int | None = None) -> None:
    talk, intents = state.talk, meaning.intents
    state.turn = turn = Turn(intents=sorted(intents))
    talk.remember(("customer", *sorted(intents), *(mention.slot for mention in meaning.mentions)))
    if is_consent(state, meaning, replies_seen):
        turn.consent, talk.stalls = f"reply-{talk.replies}", 0
        return
    mentions = with_references(state, meaning)
    after_booking = state.orders and not state.under_way and not intents & {Intent.RESTART, Intent.KEEP}
    mentions = (_follow_up if after_booking else _drop_or_restart)(state, meaning, mentions)
    before = dict(state.wishes)
    turn.question = question = question_in(state, meaning, mentions)
    if question:
        mentions = wishes_in(state, meaning, question, mentions)
    undo_the_impossible(state, meaning, mentions)
    apply_mentions(state, meaning, mentions)
    turn.changed = [slot for slot in WISHES if state.wishes[slot] != before[slot]]
    replaced = {slot: before[slot] for slot in turn.changed if any(m.slot == slot for m in mentions)}
    # Through a run of impossible tries, what to go back to is the last thing that worked.
    state.previous = replaced | state.previous if talk.blocked else replaced
    _note_topics(state, meaning)
    _note_progress(state, meaning, mentions)


def _follow_up(state: State, meaning: Meaning, mentions: list[Mention]) -> list[Mention]:
    """After a booking: more of the same, a wish to undo it, or something new."""
    intents, last = meaning.intents, state.orders[-1].showing
    adds = any(mention.shift > 0 for mention in mentions if mention.slot == "tickets")
    if Intent.CANCEL not in intents and (adds or intents >= {Intent.ANOTHER, Intent.THAT_ONE}):
        state.wishes |= {slot: exactly(getattr(last, slot)) for slot in SHOWING_SLOTS}
        state.firm = True
        return mentions
    bare = not (state.talk.asked or meaning.asks) and intents <= {Intent.DENY, Intent.HESITATE}
    corrects = bare and bool(mentions) and all(each.slot in ("date", "time", "tickets") for each in mentions)
    refuses = any(mention.negated or mention.shift for mention in mentions) and Intent.BROWSE not in intents
    state.turn.undo = corrects or refuses or bool(intents & {Intent.CANCEL, Intent.CHANGE})
    return [] if state.turn.undo else mentions


def _drop_or_restart(state: State, meaning: Meaning, mentions: list[Mention]) -> list[Mention]:
    intents, old_film = meaning.intents, state.wishes["movie"].values
    undoes_a_change = Intent.KEEP in intents and any(wish.stated for wish in state.previous.values())
    # "Scrap that, book Saturday" changes the order, and doesn't drop it.
    goes_on = Intent.BOOK in intents and any(each.slot != "movie" and each.values for each in mentions)
    if Intent.RESTART not in intents and (Intent.CANCEL not in intents or undoes_a_change or goes_on):
        return mentions
    state.turn.cancelled = True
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
    turn.understood = bool(meaning.mentions or mentions or intents or meaning.asks)
    refuses_offer = declines(meaning) and len(talk.offered) > 1
    turn.more = (Intent.MORE in intents or refuses_offer) and not turn.changed
    turn.more &= not (turn.question and turn.question.aside)
    ordering = Intent.BOOK in intents and bool({"tickets", "time"} & set(turn.changed))
    narrows = any(each.slot in ("theatre", "city", "date", "genre") for each in mentions) and not ordering
    turn.browsing = not state.wishes["movie"].values and (
        narrows
        or state.wishes["movie"].anything
        or bool(intents & {Intent.BROWSE, Intent.MORE, Intent.WHEN, Intent.PLAYING, Intent.NEAR_ME})
    )
    moved = turn.changed or turn.question or turn.cancelled or turn.undo or intents & _PLEASANTRIES
    refuses_summary = Intent.DENY in intents and talk.asked == "confirm"
    reads_on = turn.more and talk.asked == "movie" and talk.times_asked <= _PAGES_BEFORE_A_STALL
    talk.stalls = 0 if moved or refuses_summary or reads_on or not talk.asked else talk.stalls + 1
