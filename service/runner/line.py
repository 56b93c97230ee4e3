"""Which conversations on this instance may use a browser now, and who is next."""

import threading
import time
from collections.abc import Callable

from service import metrics
from worker.client import BrowsersBusyError

# Those furthest on go first. Any other stage is a newcomer's.
CHECKING_OUT = "checking out"  # has chosen a showing, and has been on the site
_URGENCY = {"showing": 1, "tickets": 2, "booked": 2, CHECKING_OUT: 3, "summary": 4}
_AT_THE_TILL = _URGENCY["summary"]
BRISK_SECONDS = 1.0  # a turn that browses for longer is mostly waiting for its site, and needs no core
_LOOK_EVERY_SECONDS = 0.5


class Line:
    """More turns at once than there are `cores` only slow each other down. `places` counts slow ones too."""

    def __init__(self, places: int, cores: Callable[[], int]) -> None:
        self._places, self._cores = places, cores
        self._browsing: dict[str, float] = {}  # since when
        self._waiting: dict[str, int] = {}  # with their urgency, in the order of their coming
        self._told: set[str] = set()
        self._moved = threading.Condition()

    def __contains__(self, conversation_id: str) -> bool:
        """Whether it has been given its number."""
        return conversation_id in self._told

    def enter(self, conversation_id: str, stage: str, patience: float = 0) -> None:
        """Takes a place, or raises BrowsersBusyError. A customer at their summary always has one."""
        with self._moved:
            if conversation_id not in self._browsing:
                self._waiting.setdefault(conversation_id, _URGENCY.get(stage, 0))
                if not self.may_try(conversation_id, patience):
                    raise BrowsersBusyError("every browser is in use")
                self._browsing[conversation_id] = time.monotonic()
                if conversation_id not in self._told:  # one that was keeps its number if the workers are full
                    del self._waiting[conversation_id]

    def join(self, conversation_id: str, stage: str) -> int:
        """Its number in the line."""
        with self._moved:
            self._waiting[conversation_id] = _URGENCY.get(stage, 0)
            self._told.add(conversation_id)
            metrics.QUEUED.set(len(self._told))
            return self._ahead_of(conversation_id) + 1

    def served(self, conversation_id: str) -> None:
        with self._moved:
            if self._waiting.pop(conversation_id, None) is not None:
                self._told.discard(conversation_id)
                metrics.QUEUED.set(len(self._told))
                self._moved.notify_all()

    def leave(self, conversation_id: str) -> None:
        with self._moved:
            if self._browsing.pop(conversation_id, None):
                self._moved.notify_all()

    def may_try(self, conversation_id: str, patience: float) -> bool:
        deadline = time.monotonic() + patience
        with self._moved:
            while not self._is_next(conversation_id):
                if (left := deadline - time.monotonic()) <= 0:
                    return False
                self._moved.wait(min(left, _LOOK_EVERY_SECONDS))
        return True

    def _is_next(self, conversation_id: str) -> bool:
        if (
            conversation_id in self._browsing
            or self._waiting.get(conversation_id, _AT_THE_TILL) >= _AT_THE_TILL
        ):
            return True
        brisk = sum(time.monotonic() - since < BRISK_SECONDS for since in self._browsing.values())
        free = min(self._places - len(self._browsing), self._cores() - brisk)
        return free > 0 and self._ahead_of(conversation_id) < free

    def _ahead_of(self, conversation_id: str) -> int:
        ahead, came_earlier, urgency = 0, True, self._waiting[conversation_id]
        for other, theirs in self._waiting.items():
            came_earlier &= other != conversation_id
            is_waiting = other != conversation_id and other not in self._browsing
            ahead += is_waiting and (theirs > urgency or (theirs == urgency and came_earlier))
        return ahead
