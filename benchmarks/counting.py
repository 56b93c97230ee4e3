"""What PostgreSQL and Redis were asked, by their own records."""

import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import psycopg

IDLE_SECONDS = 20  # as long as the slowest chore's round
_STATEMENT = re.compile(rb"LOG:  (?:statement|execute [^:]*): ?(\w*)")
_CONTROL = (b"BEGIN", b"COMMIT", b"ROLLBACK", b"SET")


class StatementLog:
    """Of a database on a `postgres_server`. Make it before anything connects."""

    def __init__(self, url: str) -> None:
        self.connection = psycopg.connect(url.replace("+psycopg", ""), autocommit=True)
        self.connection.execute(f"ALTER DATABASE {self.connection.info.dbname} SET log_statement = 'all'")
        self._path = Path(self.ask("SHOW data_directory")).with_name("log")

    def ask(self, query: str):
        return self.connection.execute(query).fetchone()[0]

    def counts(self) -> Counter[str]:
        """A round trip is anything sent: a query, a ping, or the beginning or end of a transaction."""
        log = self._path.read_bytes()
        verbs = Counter(_STATEMENT.findall(log))
        pings = log.count(b": SELECT 1\n") + verbs[b""]
        return Counter(
            sql_round_trips=verbs.total(),
            sql_queries=verbs.total() - pings - sum(verbs[verb] for verb in _CONTROL),
            sql_commits=int(self.ask("SELECT pg_snapshot_xmax(pg_current_snapshot())::text")),  # that wrote
            wal_kb=float(self.ask("SELECT pg_current_wal_insert_lsn() - '0/0'")) / 1000,
        )


def rates_at_rest(counts: Callable[[], Counter[str]]) -> dict[str, float]:
    """For each second."""
    before, began = counts(), time.monotonic()
    time.sleep(IDLE_SECONDS)
    return {name: (count - before[name]) / (time.monotonic() - began) for name, count in counts().items()}


def caused_by(work: Callable[[], object], counts: Callable[[], Counter[str]], at_rest: dict[str, float]):
    """What the work added to the counts, beyond what those seconds would have added anyway."""
    before, began = counts(), time.monotonic()
    work()
    time.sleep(1.5)  # for the poll that follows the last change
    after, seconds = counts(), time.monotonic() - began
    return {name: count - before[name] - at_rest.get(name, 0) * seconds for name, count in after.items()}
