"""Every console page on a full store: `python -m benchmarks.console`.

A few chats with the real bot are copied over 80 days, with varied sources, models and ratings. The copies
hold all events, but no dialogue states or pictures, which pages read only for the one conversation that is
open. The baseline is the same page before the copying.
"""

import random
import re
import time
import uuid
from dataclasses import asdict, replace
from statistics import median

import click
import requests
from sqlalchemy import Connection, insert, select, true

from benchmarks.chatting import running
from service.client import ChatClient
from service.console.accounts import Accounts
from service.console.digests import excerpt_of, figures_of
from service.console.tables import digests, excerpts, teachings, turn_ratings
from service.settings import Settings
from service.store import Store, open_store
from service.store.schema import conversations, events, leases
from tests.support import listings
from usher.options import print_figures

CHATS = (
    ("hello", listings.WISH, "yes"),
    ("what's on tomorrow in Salem?", "Toy Story", "how much is it?"),
    ("Casablanca please", "can I talk to a person?"),
    ("asdf qwerty", "two for Jaws"),
)
SOURCES = {"customer": 90, "study": 4, "teaching": 5, "wizard": 1}
MODELS = ("default", "v1", "v2", "v3")
DAYS = 80
BATCH = 500
PASSWORD = "benchmark password"


def copy_chat(store: Store, connection: Connection, original_id: str, count: int, rng: random.Random) -> None:
    original, log = store.log.get(original_id), store.log.events(original_id)
    copies = []
    for _ in range(count):
        moment = time.time() - rng.uniform(3600, DAYS * 86400)
        copies.append(
            replace(
                original,
                id=uuid.UUID(int=rng.getrandbits(128)).hex,
                source=rng.choices(list(SOURCES), list(SOURCES.values()))[0],
                model=rng.choice(MODELS),
                created_at=moment,
                updated_at=moment + 60,
                needs_help=original.needs_help if rng.random() < 0.01 else "",
                rating=rng.choice((None, None, None, 1, 4, 5)),
            )
        )
    taught = [{"conversation_id": copy.id} for copy in copies if copy.source == "teaching"]
    how = {"mode": "teach", "templated": False, "reviews_actions": False}
    for table, rows in (
        (conversations, [asdict(copy) for copy in copies]),
        (leases, [{"conversation_id": copy.id} for copy in copies]),
        (digests, [figures_of(copy, log, None) for copy in copies]),
        (excerpts, [excerpt_of(copy, log) for copy in copies]),
        (teachings, [own | how | {"trainer": rng.choice(("ada", "bob", "cy"))} for own in taught]),
        (
            turn_ratings,
            [own | {"seq": seq, "rating": rng.randint(1, 5)} for own in taught for seq in range(5)],
        ),
    ):
        if rows:
            connection.execute(insert(table), rows)
    columns = ("seq", "type", "at", "message_id", "payload")
    pairs = select(conversations.c.id, *(events.c[name] for name in columns)).join(events, true())
    pairs = pairs.where(conversations.c.id.in_([copy.id for copy in copies]))
    pairs = pairs.where(events.c.conversation_id == original_id)
    connection.execute(insert(events).from_select(["conversation_id", *columns], pairs))


def sign_in(url: str) -> requests.Session:
    http = requests.Session()
    csrf = re.findall(r'name="csrf" value="([^"]+)', http.get(f"{url}/console/login").text)[0]
    http.post(f"{url}/console/login", {"name": "ada", "password": PASSWORD, "csrf": csrf}).raise_for_status()
    return http


def timed(http: requests.Session, address: str, repeats: int) -> list[float]:
    """In milliseconds, after one request that compiles the page's templates."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        response = http.get(address, allow_redirects=False)
        times.append(1000 * (time.perf_counter() - started))
        if response.status_code != 200:
            raise click.ClickException(f"{address} answered {response.status_code}")
    return times[1:]


def pages(conversation_id: str) -> dict[str, str]:
    return {
        "inbox": "",
        "inbox_oldest_day": f"?before={time.time() - (DAYS - 1) * 86400}_",
        "inbox_needs_help": "?view=calling",
        "inbox_booked": "?view=booked",
        "inbox_three_filters": "?view=poor&source=customer&model=v2",
        "inbox_filter_with_no_match": "?view=helped",
        "search_common_word": "?words=jaws",
        "search_with_a_filter": "?words=zardoz&source=customer",
        "search_with_no_match": "?words=zardoz",
        "conversation": f"conversations/{conversation_id}",
        "teach": "teach",
        "models": "models",
        "evaluate": "evaluate",
        "evaluate_one_model": "evaluate?source=customer&model=v1&period=week",
        "studies": "studies",
        "data": "data",
    }


@click.command()
@click.option("--conversations", "count", default=50_000, show_default=True)
@click.option("--repeats", default=10, show_default=True)
@click.option("--database-url", default="", help="An empty PostgreSQL database, in place of SQLite.")
@click.option("--json", "as_json", is_flag=True)
def main(count: int, repeats: int, database_url: str, as_json: bool) -> None:
    with running(USHER_DATABASE_URL=database_url) as instance:
        store = open_store(Settings(data_dir=instance.data_dir, database_url=database_url))
        Accounts(store.database).add("ada", PASSWORD)
        for messages in CHATS:
            with ChatClient(instance.url) as chat:
                for text in messages:
                    chat.say(text)
        originals, http, rng = list(store.log.changed_since(0)), sign_in(instance.url), random.Random(0)
        addresses = {name: f"{instance.url}/console/{path}" for name, path in pages(originals[0]).items()}
        baseline = {name: median(timed(http, address, repeats)) for name, address in addresses.items()}
        for batch, start in enumerate(range(0, count, BATCH)):
            with store.database.write() as connection:
                copy_chat(
                    store, connection, originals[batch % len(originals)], min(BATCH, count - start), rng
                )
        full = {name: timed(http, address, repeats) for name, address in addresses.items()}
    figures: dict[str, float] = {"conversations": count + len(originals)}
    for name, times in full.items():
        figures |= {f"{name}_baseline_ms": baseline[name], f"{name}_median_ms": median(times)}
    print_figures(figures | {"slowest_request_ms": max(map(max, full.values()))}, as_json)


if __name__ == "__main__":
    main()
