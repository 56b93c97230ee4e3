"""What conversations cost the database: `python -m benchmarks.storage bookings|long-chat`."""

import itertools
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil
from redis import Redis
from sqlalchemy import Engine, create_engine, text

from benchmarks import customers
from benchmarks.counting import StatementLog, caused_by, rates_at_rest, wait_out_the_crawl
from benchmarks.revisions import baseline_option, checkouts
from service.client import ChatClient
from tests.support import listings
from tests.support.instance import Instance
from tests.support.servers import Process, postgres_server
from tests.support.waiting import wait_until
from usher.options import print_figures

ROUND = 4  # bookings between vacuums
WARM_UP = 8
SETTINGS = {"USHER_SURVEY_SECONDS": 3600, "USHER_MAX_MESSAGES_PER_MINUTE": 10_000}
# Free-space and visibility maps, and the row that readiness rewrites, do not grow with bookings.
_TABLES = """SELECT sum(pg_relation_size(oid)) FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'i', 't')
    AND oid NOT IN (SELECT reltoastrelid FROM pg_class WHERE relname = 'write_checks')"""
_PAGES = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
_UNDIGESTED = """SELECT count(*) FROM conversations c LEFT JOIN digests d ON d.conversation_id = c.id
    WHERE messages > 0 AND (d.updated_at IS NULL OR d.updated_at <> c.updated_at)"""


def ask(engine: Engine, query: str) -> int:
    with engine.connect() as connection:
        return int(connection.scalar(text(query)))


def size(engine: Engine) -> int:
    """With the rows that the console adds a little later."""
    wait_until(lambda: not ask(engine, _UNDIGESTED), pause=1)
    return ask(engine, _PAGES if engine.name == "sqlite" else _TABLES)


def start(stack: ExitStack, checkout: Path, url: str = "") -> tuple[Instance, Engine]:
    folder = stack.enter_context(TemporaryDirectory())
    variables = SETTINGS | {"USHER_DATABASE_URL": url, "PYTHONPATH": checkout}
    up = stack.enter_context(Instance(folder, "--now", listings.NOW, **variables))
    wait_out_the_crawl(stack.enter_context(Redis.from_url(up.redis_url)))
    engine = create_engine(url or f"sqlite:///{up.data_dir}/usher.db")
    stack.callback(engine.dispose)
    return up, engine


def measure_bookings(checkout: Path, count: int, postgresql: bool) -> dict[str, float]:
    with ExitStack() as stack:
        url = stack.enter_context(postgres_server()).new_database() if postgresql else ""
        statements = StatementLog(url) if url else None
        up, engine = start(stack, checkout, url)
        (service,) = psutil.Process(up.pids("service")[0]).children()

        def counts() -> Counter[str]:
            spent = Counter(service_cpu_ms=1000 * sum(service.cpu_times()[:2]))
            return spent + statements.counts() if statements else spent

        def book(numbers: range) -> list[customers.Visit]:
            visits = []
            for number in numbers:
                visits.append(customers.book(up.url, number))
                if statements and number % ROUND == ROUND - 1:  # as autovacuum would
                    statements.connection.execute("VACUUM")
            return visits

        book(range(-WARM_UP, 0))
        before, visits = size(engine), []
        spent = caused_by(lambda: visits.extend(book(range(count))), counts, rates_at_rest(counts))
        grown = size(engine) - before
    turns = sum(visit.messages for visit in visits)
    return {
        "booked": sum(visit.booked for visit in visits) / count,
        "messages_a_booking": turns / count,
        "booking_kb": grown / count / 1000,
    } | {f"{name}_a_turn": total / turns for name, total in spent.items()}


def measure_long_chat(checkout: Path, count: int) -> dict[str, object]:
    with ExitStack() as stack:
        up, engine = start(stack, checkout)
        before = size(engine)
        # Customer after customer in one chat, each without their consent.
        script = itertools.chain.from_iterable(customers.messages(each)[:-1] for each in itertools.count())
        with ChatClient(up.url, timeout=300) as chat:
            for message in itertools.islice(script, count):
                chat.say(message)
        grown = size(engine) - before
        customers.book(up.url, 0)
        size(engine)
        export, elsewhere = up.data_dir / "export.jsonl", up.data_dir / "elsewhere"
        for verb, folder in (("export", up.data_dir), ("import", elsewhere)):
            command = [sys.executable, "-m", "usher", "logs", verb, export, "--data-dir", folder]
            Process(command, cwd=up.data_dir, log=up.log, PYTHONPATH=checkout).popen.wait()
        imported = create_engine(f"sqlite:///{elsewhere}/usher.db")
        stack.callback(imported.dispose)
        with export.open("rb") as lines:
            lengths = [len(line) for line in lines]
        return {
            "message_kb": grown / count / 1000,
            "export_mb": sum(lengths) / 1e6,
            "longest_line_mb": max(lengths) / 1e6,
            "events": ask(engine, "SELECT count(*) FROM events"),
            "events_imported": ask(imported, "SELECT count(*) FROM events"),
        }


def report(measure, baseline: str, as_json: bool) -> None:
    with checkouts(baseline) as folders:
        found = {prefix: measure(folder) for prefix, folder in folders.items()}
    print_figures({prefix + name: found[prefix][name] for name in found[""] for prefix in found}, as_json)


@click.group()
def main() -> None:
    pass


@main.command()
@click.option("--count", default=40, show_default=True)
@click.option("--postgresql", is_flag=True, help="On a server of its own; also counts statements.")
@baseline_option
@click.option("--json", "as_json", is_flag=True)
def bookings(count: int, postgresql: bool, baseline: str, as_json: bool) -> None:
    """The growth of SQLite's file, or of PostgreSQL's tables and indexes, as scripted customers book."""
    report(lambda checkout: measure_bookings(checkout, count, postgresql), baseline, as_json)


@main.command()
@click.option("--messages", default=522, show_default=True)
@baseline_option
@click.option("--json", "as_json", is_flag=True)
def long_chat(messages: int, baseline: str, as_json: bool) -> None:
    """One long chat and one booking, exported and then imported into an empty folder."""
    report(lambda checkout: measure_long_chat(checkout, messages), baseline, as_json)


if __name__ == "__main__":
    main()
