"""Whether a message is consent to the latest summary."""

from policy.dialogue.state import State
from policy.dialogue.wishes import Wish
from policy.language.meaning import Intent, Meaning

# A yes that comes with any of these is no plain yes.
RESERVATIONS = frozenset(
    {Intent.DENY, Intent.HESITATE, Intent.CHANGE, Intent.CANCEL, Intent.RESTART, Intent.HUMAN, Intent.MORE}
    | {Intent.BROWSE, Intent.REPEAT, Intent.PAYMENT, Intent.OUT_OF_SCOPE, Intent.HELP}
    | {Intent.PLAYING, Intent.WHERE, Intent.WHEN, Intent.WHICH_DAYS}
)


def is_consent(state: State, meaning: Meaning, replies_seen: int | None) -> bool:
    summary = state.summary
    if not (meaning.agrees and summary and state.talk.asked == "confirm"):
        return False
    if replies_seen is not None and replies_seen < state.summary_reply:
        return False
    if meaning.asks or meaning.ordinal is not None or meaning.intents & RESERVATIONS:
        return False
    agreed = {slot: str(value) for slot, value in summary.public().items()}
    return all(
        (mention.values or mention.between)
        and not (mention.negated or mention.pick or mention.shift)
        and Wish.of(mention).allows(agreed.get(mention.slot, ""))
        for mention in meaning.mentions
    )
