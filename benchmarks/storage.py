"""What a booking costs the database: `python -m benchmarks.storage [--postgresql]`.

Scripted customers book on the demo catalogue, in three to six messages. Growth is that of SQLite's file.
"""

import json
import sqlite3
import zlib
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import asdict
from tempfile import TemporaryDirectory

import click
import psutil

from benchmarks import customers
from benchmarks.counting import StatementLog, caused_by, rates_at_rest
from service.console.digests import Digester
from service.settings import Settings
from service.store import Store, open_store
from tests.support import listings
from tests.support.instance import Instance
from tests.support.servers import postgres_server
from usher.options import print_figures

ROUND = 4  # bookings between vacuums
WARM_UP = 8
# Free-space and visibility maps, and the row that readiness rewrites, do not grow with bookings.
_TABLES = """SELECT sum(pg_relation_size(oid)) FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'i', 't')
    AND oid NOT IN (SELECT reltoastrelid FROM pg_class WHERE relname = 'write_checks')"""


def size(store: Store, statements: StatementLog | None) -> int:
    Digester(store, None).catch_up()
    if statements:
        statements.connection.execute("VACUUM")
        return int(statements.ask(_TABLES))
    with closing(sqlite3.connect(store.database.engine.url.database)) as file:
        return file.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()[0]


def stored_whole(store: Store, conversation_id: str) -> int:
    log = store.log.events(conversation_id)
    records = [
        store.log.snapshot(conversation_id),
        *(store.log.snapshot(conversation_id, before=event.seq) for event in log),
        *(store.log.scenes(conversation_id, event.seq) for event in log if event.type == "page"),
    ]
    texts = [json.dumps(asdict(record), separators=(",", ":")) for record in records if record]
    return sum(len(zlib.compress(text.encode(), 1)) for text in texts) + sum(
        len(json.dumps(event.payload)) for event in log
    )


@click.command()
@click.option("--bookings", default=40, show_default=True)
@click.option("--postgresql", is_flag=True, help="On a server of its own; also counts statements.")
@click.option("--json", "as_json", is_flag=True)
def main(bookings: int, postgresql: bool, as_json: bool) -> None:
    with ExitStack() as stack:
        url = stack.enter_context(postgres_server()).new_database() if postgresql else ""
        statements = StatementLog(url) if url else None
        flags = ("--now", listings.NOW)
        settings = {"USHER_DATABASE_URL": url, "USHER_SURVEY_SECONDS": 3600}
        up = stack.enter_context(Instance(stack.enter_context(TemporaryDirectory()), *flags, **settings))
        store = stack.enter_context(closing(open_store(Settings(data_dir=up.data_dir, database_url=url))))
        (service,) = psutil.Process(up.pids("service")[0]).children()

        def counts() -> Counter[str]:
            spent = Counter(service_cpu_ms=1000 * sum(service.cpu_times()[:2]))
            return spent + statements.counts() if statements else spent

        for number in range(-WARM_UP, 0):
            customers.book(up.url, number)
            before = size(store, statements)
        earlier, at_rest = store.log.changed_since(0), rates_at_rest(counts)
        visits, spent = [], Counter()
        for first in range(0, bookings, ROUND):
            made = (customers.book(up.url, number) for number in range(first, min(first + ROUND, bookings)))
            spent.update(caused_by(lambda made=made: visits.extend(made), counts, at_rest))
            after = size(store, statements)
        whole = sum(stored_whole(store, each) for each in store.log.changed_since(0).keys() - earlier)
    turns = sum(messages for messages, _ in visits)
    figures = {
        "booked": sum(booked for _, booked in visits) / bookings,
        "messages_a_booking": turns / bookings,
        "baseline_stored_whole_kb": whole / bookings / 1000,
        "growth_a_booking_kb": (after - before) / bookings / 1000,
    }
    print_figures(figures | {f"{name}_a_turn": count / turns for name, count in spent.items()}, as_json)


if __name__ == "__main__":
    main()
