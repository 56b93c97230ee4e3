"""Whether a message is consent to the latest summary."""

from policy.dialogue.state import State
from policy.dialogue.wishes import Wish
from policy.language.meaning import Intent, Meaning
from policy.schema.slots import SLOT

# A yes that comes with any of these is no plain yes.
RESERVATIONS = frozenset(
    {Intent.DENY, Intent.HESITATE, Intent.CHANGE, Intent.CANCEL, Intent.RESTART, Intent.HUMAN, Intent.MORE}
    | {Intent.BROWSE, Intent.REPEAT, Intent.PAYMENT, Intent.OUT_OF_SCOPE, Intent.HELP}
    | {Intent.PLAYING, Intent.WHERE, Intent.WHEN, Intent.WHICH_DAYS, Intent.UNDO, Intent.LOOKING}
    | {Intent.BEST, Intent.CHEAPEST, Intent.SOONEST, Intent.COMPARE, Intent.SURPRISE}
)


SUMMARIES = ("confirm", "confirm_cancel")


def is_consent(state: State, meaning: Meaning, replies_seen: int | None) -> bool:
    talk, cancelling = state.talk, state.task.kind == "cancel"
    summary = state.order(state.task.code) if cancelling else state.summary
    if not (summary and talk.asked == "confirm" and SUMMARIES[cancelling] in talk.last_reply):
        return False
    if replies_seen is not None and replies_seen < state.summary_reply:
        return False
    reservations = RESERVATIONS - {Intent.CANCEL} | {Intent.BOOK} if cancelling else RESERVATIONS
    if "confirm_change" in talk.last_reply:  # "yes, move them"
        reservations -= {Intent.CHANGE}
    if not meaning.agrees or meaning.asks or meaning.ordinal is not None or meaning.intents & reservations:
        return False
    if meaning.party or meaning.then or (meaning.acknowledges and (talk.hedged or len(talk.last_reply) > 1)):
        return False
    agreed = {
        slot: str(value)
        for slot, value in summary.public().items()
        if not (slot in SLOT and SLOT[slot].personal)
    }
    return all(
        (mention.values or mention.between)
        and not (mention.negated or mention.pick or mention.shift)
        and Wish.of(mention).allows(agreed.get(mention.slot, ""))
        for mention in meaning.mentions
    )


def only_thanks(meaning: Meaning) -> bool:
    """Such a message leaves a consent standing that nobody has acted on yet."""
    return meaning == Meaning(intents=frozenset({Intent.THANKS}))


def note_hedging(state: State, meaning: Meaning) -> None:
    """Only a message that does nothing but shape the order makes an "ok" to its summary mean yes."""
    talk, turn, intents = state.talk, state.turn, meaning.intents
    talk.looking = Intent.LOOKING in intents or (talk.looking and Intent.BOOK not in intents)
    puts_off = intents & {Intent.HESITATE, Intent.HUMAN, Intent.BYE} or turn.question
    lingers = talk.asked == "confirm" and not turn.changed
    talk.hedged = talk.looking or bool(puts_off) or lingers
