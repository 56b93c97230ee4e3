"""Lessons that logged conversations suggest. Each is a guess, which only an operator turns into a lesson."""

from collections.abc import Sequence

from policy.teaching.suggesting.logs import Logged, Suggestion
from policy.teaching.suggesting.requests import missed_requests
from policy.teaching.suggesting.wordings import missed_wordings


def suggest(conversations: Sequence[Logged]) -> list[Suggestion]:
    """Those that would have helped the most customers come first."""
    wordings = missed_wordings(conversations)
    explained = {(each.conversation, each.seq) for suggestion in wordings for each in suggestion.evidence}
    found = [*wordings, *missed_requests(conversations, explained)]
    return sorted(found, key=lambda suggestion: -suggestion.customers)
