"""What the runner does about a purchase that has gone out and that the customer has not been told of.

The policy finds out what became of it at its next step. These rules see that the step is taken.
"""

from dataclasses import dataclass

from policy.assistant import Help, Reply
from service.runner import entries
from service.store.ledger import SqlLedger
from service.store.records import Snapshot

OUTCOME_UNKNOWN = Reply(
    "Sorry, I can't tell whether your order went through, so please don't book it again yet. "
    "I've marked it for our staff to check.",
    ({"act": "handoff"},),
)
CANCELLATION_UNKNOWN = Reply(
    "Sorry, I can't tell whether your order was cancelled. I've marked it for our staff to check.",
    ({"act": "handoff"},),
)


@dataclass(frozen=True, slots=True)
class Recovery:
    ledger: SqlLedger
    snapshot: Snapshot
    bot_may_act: bool

    def must_go_on(self) -> bool:
        """The turn may neither give way to a newer message nor count as answered by an operator."""
        return self.ledger.went_out()

    def comes_first(self) -> bool:
        """It is seen to its end before the next message is heard, even if the bot may not tell of it."""
        return self.snapshot.owes_reply and self.ledger.went_out(unsettled=not self.bot_may_act)

    def apology(self) -> tuple[Reply, Help]:
        """For a turn that cannot be finished: what to say, and why to call for help."""
        if self.ledger.is_cancelling():
            return CANCELLATION_UNKNOWN, "unknown_outcome"
        return (OUTCOME_UNKNOWN, "unknown_outcome") if self.ledger.went_out() else (entries.FAILED, "stuck")


def next_need(current: str, wanted: str) -> str:
    """An unknown outcome stands until someone says that they have looked into it."""
    return current if current == "unknown_outcome" else wanted
