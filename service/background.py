"""Two kinds of background thread. Both outlive a failure and end when `stopped` is set."""

import logging
import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)

logger = logging.getLogger(__name__)


def repeat(name: str, job: Callable[[], object], seconds: float, stopped: threading.Event) -> None:
    """Run a job now, and again `seconds` after each run."""

    def run() -> None:
        while not stopped.is_set():
            try:
                job()
            except Exception:
                logger.exception("%s failed", name)
            stopped.wait(seconds)

    threading.Thread(target=run, name=name, daemon=True).start()


class Mailbox(Generic[Item]):
    """Hands items to a function in order. An item that is already waiting is not added again."""

    def __init__(self, name: str, handle: Callable[[Item], None], stopped: threading.Event) -> None:
        self._handle = handle
        self._waiting: dict[Item, None] = {}
        self._filled = threading.Condition()
        repeat(name, self._handle_next, 0, stopped)

    def put(self, item: Item) -> None:
        with self._filled:
            self._waiting[item] = None
            self._filled.notify()

    def _handle_next(self) -> None:
        with self._filled:
            if not self._filled.wait_for(lambda: self._waiting, timeout=1):
                return
            item = next(iter(self._waiting))
            del self._waiting[item]
        self._handle(item)
