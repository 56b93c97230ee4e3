"""What PostgreSQL and Redis were asked, by their own records."""

import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import psycopg
from redis import Redis

from tests.support.waiting import wait_until

IDLE_SECONDS = 10
_STATEMENT = re.compile(rb"LOG:  (?:statement|execute [^:]*): ?(\w*)")
_CONTROL = (b"BEGIN", b"COMMIT", b"ROLLBACK", b"SET", b"")

Counts = Callable[[], Counter[str]]


class StatementLog:
    """Of a database on a `postgres_server`. Make it before anything connects."""

    def __init__(self, url: str) -> None:
        self.connection = psycopg.connect(url.replace("+psycopg", ""), autocommit=True)
        self.connection.execute(f"ALTER DATABASE {self.connection.info.dbname} SET log_statement = 'all'")
        self._path = Path(self.ask("SHOW data_directory")).with_name("log")

    def ask(self, query: str):
        return self.connection.execute(query).fetchone()[0]

    def counts(self) -> Counter[str]:
        """A statement is anything sent: a query, a ping, or the beginning or end of a transaction."""
        log = self._path.read_bytes()
        verbs = Counter(_STATEMENT.findall(log))
        return Counter(
            sql_statements=verbs.total(),
            sql_queries=verbs.total() - log.count(b": SELECT 1\n") - sum(verbs[verb] for verb in _CONTROL),
            sql_commits=int(self.ask("SELECT pg_snapshot_xmax(pg_current_snapshot())::text")),  # that wrote
            wal_kb=float(self.ask("SELECT pg_current_wal_insert_lsn() - '0/0'")) / 1000,
        )


def redis_counts(redis: Redis) -> Counter[str]:
    """Commands inside a script count too."""
    return Counter(redis_calls=sum(each["calls"] for each in redis.info("commandstats").values()))


def wait_out_the_crawl(redis: Redis) -> None:
    """Call it once the service is ready. The crawl is no part of a turn."""
    time.sleep(2)  # for it to begin
    wait_until(lambda: not redis.keys("usher:programme:*:lock"), 600, "the crawl's end", pause=1)


def rates_at_rest(counts: Counts) -> dict[str, float]:
    """For each second."""
    before, began = counts(), time.monotonic()
    time.sleep(IDLE_SECONDS)
    return {name: (count - before[name]) / (time.monotonic() - began) for name, count in counts().items()}


def caused_by(work: Callable[[], object], counts: Counts, at_rest: dict[str, float]) -> dict[str, float]:
    """What the work added to the counts, beyond what those seconds would have added anyway."""
    before, began = counts(), time.monotonic()
    work()
    time.sleep(1.5)  # for the poll that follows the last change
    after, seconds = counts(), time.monotonic() - began
    return {name: count - before[name] - at_rest.get(name, 0) * seconds for name, count in after.items()}
