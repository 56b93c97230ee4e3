"""How instances share work, and what a turn asks of PostgreSQL and Redis: `python -m benchmarks.scale_out`.

It gives counts, not times, so it needs no more cores than one instance does.
"""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import click
import requests
from redis import Redis

from benchmarks import customers
from benchmarks.counting import StatementLog, caused_by, rates_at_rest, redis_counts, wait_out_the_crawl
from service.store import Store
from tests.support import listings
from tests.support.servers import USHER, Process, RedisServer, postgres_server, require
from tests.support.waiting import wait_until
from usher.launcher.network import free_port, why_not_ready
from usher.options import print_figures
from worker.client import BrowserPool

# Balanced as in docker/nginx.conf.
NGINX = """daemon off; pid {folder}/nginx.pid; events {{}}
http {{ {temporary} access_log off; upstream chat {{ least_conn; {servers} }}
server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://chat; proxy_http_version 1.1;
proxy_read_timeout 300s; proxy_set_header Host $http_host;
proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade; }} }} }}"""


class Cluster:
    def __init__(self, stack: ExitStack) -> None:
        self.stack, self.folder = stack, Path(stack.enter_context(TemporaryDirectory()))
        postgres = stack.enter_context(postgres_server())
        redis_url = stack.enter_context(RedisServer(self.folder / "log")).url
        url, site_port = postgres.new_database(), free_port()
        self.statements, self.redis = StatementLog(url), stack.enter_context(Redis.from_url(redis_url))
        self.store = stack.enter_context(closing(Store(url)))
        self.browsers = stack.enter_context(closing(BrowserPool(redis_url)))
        self.instances: list[str] = []
        self.variables = {
            "USHER_DATA_DIR": self.folder,
            "USHER_DATABASE_URL": url,
            "USHER_SITE_DATABASE_URL": postgres.new_database(),  # whose statements are not counted
            "USHER_REDIS_URL": redis_url,
            "USHER_SITE_URL": f"http://127.0.0.1:{site_port}",
            "USHER_TIMEZONE": "UTC",
            "USHER_CLOCK_OFFSET": listings.clock_offset(),
            "USHER_SURVEY_SECONDS": 3600,
        }
        Process([*USHER, "migrate"], log=self.folder / "log", **self.variables).popen.wait()
        self.run(stack, "site", "--site-port", site_port)

    def run(self, stack: ExitStack, *role: object) -> None:
        stack.enter_context(Process([*USHER, "run", *role], log=self.folder / "log", **self.variables))

    def grow(self, stack: ExitStack, size: int) -> str:
        """The address of a proxy. It and the workers, which begin empty, end with `stack`."""
        for _ in range(size):
            self.run(stack, "worker")
        while len(self.instances) < size:
            self.run(self.stack, "service", "--port", port := free_port())
            self.instances.append(f"http://127.0.0.1:{port}")
        wait_until(lambda: self.browsers.readiness().workers == size, 180, "the workers", pause=1)
        wait_until(lambda: not any(map(why_not_ready, self.instances)), 180, "the instances", pause=1)
        wait_out_the_crawl(self.redis)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (settings := self.folder / "nginx.conf").write_text(
            NGINX.format(
                folder=self.folder,
                temporary=" ".join(f"{kind}_temp_path {self.folder}/{kind};" for kind in kinds),
                servers=" ".join(f"server {urlsplit(url).netloc};" for url in self.instances),
                port=(port := free_port()),
            )
        )
        stack.enter_context(Process([require("nginx", "/usr/sbin"), "-e", "stderr", "-c", settings]))
        wait_until(lambda: not why_not_ready(f"http://127.0.0.1:{port}"), what="nginx")
        return f"http://127.0.0.1:{port}"

    def counts(self) -> Counter[str]:
        statements = self.statements.counts()
        return redis_counts(self.redis) + Counter(
            {name: statements[name] for name in ("sql_queries", "sql_statements")}
        )

    def turns_answered(self) -> list[int]:
        pages = [requests.get(f"{url}/metrics", timeout=60).text for url in self.instances]
        return [int(re.findall(r"usher_turn_seconds_count (\d+)", page)[0]) for page in pages]

    def worker_of(self, conversation_id: str) -> str:
        return self.store.log.snapshot(conversation_id).session["worker"]


def measure(cluster: Cluster, size: int, count: int, parallel: int) -> dict[str, object]:
    with ExitStack() as stack, ThreadPoolExecutor(parallel) as threads:
        url, visits = cluster.grow(stack, size), []
        at_rest, before = rates_at_rest(cluster.counts), cluster.turns_answered()
        spent = caused_by(
            lambda: visits.extend(threads.map(lambda number: customers.book(url, number), range(count))),
            cluster.counts,
            at_rest,
        )
    turns = sum(visit.messages for visit in visits)
    chats = Counter(cluster.worker_of(visit.id) for visit in visits)
    return (
        {
            "booked": sum(visit.booked for visit in visits) / count,
            "turns_by_instance": [
                now - then for now, then in zip(cluster.turns_answered(), before, strict=True)
            ],
            "chats_by_worker": [*chats.values(), *[0] * (size - len(chats))],
        }
        | {f"{name}_a_turn": total / turns for name, total in spent.items()}
        | {f"{name}_a_second_at_rest": rate for name, rate in at_rest.items()}
    )


@click.command()
@click.option("--count", default=40, show_default=True, help="Scripted customers at each size.")
@click.option("--parallel", default=4, show_default=True, help="How many of them at once.")
@click.option("--json", "as_json", is_flag=True)
def main(count: int, parallel: int, as_json: bool) -> None:
    """The same customers book behind nginx on 1, 2 and 4 service instances, with as many workers."""
    with ExitStack() as stack:
        cluster = Cluster(stack)
        found = {size: measure(cluster, size, count, parallel) for size in (1, 2, 4)}
    print_figures({f"{name}_with_{size}": found[size][name] for name in found[1] for size in found}, as_json)


if __name__ == "__main__":
    main()
