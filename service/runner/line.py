"""Which conversations on this instance may use a browser now, and who is next."""

import threading

from service import metrics
from worker.client import BrowsersBusyError

# Those furthest on go first. Any other stage is a newcomer's.
_URGENCY = {"showing": 1, "tickets": 2, "booked": 2, "summary": 3}
_AT_THE_TILL = 3


class Line:
    """More turns at once than `places` would only slow each other down."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._browsing: set[str] = set()
        self._waiting: dict[str, int] = {}  # with their urgency, in the order of their coming
        self._moved = threading.Condition()

    def __contains__(self, conversation_id: str) -> bool:
        return conversation_id in self._waiting

    def enter(self, conversation_id: str, stage: str, patience: float = 0) -> None:
        """Takes a place, or raises BrowsersBusyError. A customer at their summary always has one."""
        urgency = _URGENCY.get(stage, 0)
        with self._moved:
            if conversation_id not in self._browsing and urgency < _AT_THE_TILL:
                is_new = conversation_id not in self._waiting
                self._waiting.setdefault(conversation_id, urgency)
                has_place = self._moved.wait_for(lambda: self._has_place(conversation_id, urgency), patience)
                if is_new:
                    del self._waiting[conversation_id]
                    self._moved.notify_all()
                if not has_place:
                    raise BrowsersBusyError("every browser is in use")
            self._browsing.add(conversation_id)

    def join(self, conversation_id: str, stage: str) -> int:
        """Its number in the line."""
        with self._moved:
            self._waiting[conversation_id] = urgency = _URGENCY.get(stage, 0)
            metrics.QUEUED.inc()
            return self._ahead_of(conversation_id, urgency) + 1

    def served(self, conversation_id: str) -> None:
        with self._moved:
            if self._waiting.pop(conversation_id, None) is not None:
                metrics.QUEUED.dec()
                self._moved.notify_all()

    def leave(self, conversation_id: str) -> None:
        with self._moved:
            self._browsing.discard(conversation_id)
            self._moved.notify_all()

    def may_try(self, conversation_id: str, patience: float) -> bool:
        def is_next() -> bool:
            urgency = self._waiting.get(conversation_id, _AT_THE_TILL)
            return urgency >= _AT_THE_TILL or self._has_place(conversation_id, urgency)

        with self._moved:
            return self._moved.wait_for(is_next, patience)

    def _has_place(self, conversation_id: str, urgency: int) -> bool:
        is_free = len(self._browsing - {conversation_id}) < self._places
        return is_free and not self._ahead_of(conversation_id, urgency)

    def _ahead_of(self, conversation_id: str, urgency: int) -> int:
        ahead, came_earlier = 0, True
        for other, theirs in self._waiting.items():
            came_earlier &= other != conversation_id
            is_waiting = other != conversation_id and other not in self._browsing
            ahead += is_waiting and (theirs > urgency or (theirs == urgency and came_earlier))
        return ahead
