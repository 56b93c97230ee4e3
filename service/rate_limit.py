"""How often one sender may do something."""

import threading
from time import monotonic


class RateLimit:
    """A bucket for each key, which holds a minute's allowance and refills steadily."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}  # least recently used first
        self._lock = threading.Lock()

    def allows(self, key: str) -> bool:
        now = monotonic()
        with self._lock:
            left, then = self._buckets.pop(key, (self._per_minute, now))
            left = min(self._per_minute, left + (now - then) * self._per_minute / 60)
            self._buckets[key] = (left - 1 if left >= 1 else left, now)
            while self._buckets[oldest := next(iter(self._buckets))][1] < now - 60:
                del self._buckets[oldest]
        return left >= 1
