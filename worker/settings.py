"""What a worker needs to know: mainly where Redis and the site are."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class WorkerSettings:
    redis_url: str
    site_url: str
    site_origins: tuple[str, ...] = ()  # others that are part of the site; only these may be private
    site_rate: float = 0  # requests a second, for all workers; 0 leaves it to the site
    max_contexts: int = 64
    context_idle_seconds: int = 300
    recycle_after: int = 500  # contexts, or pictures, for one Chromium
    heartbeat_file: Path | None = None  # touched while the browser answers, for a supervisor to watch
