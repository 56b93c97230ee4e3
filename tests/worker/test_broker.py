"""What the client, Celery and the workers' shared pace need of a real Redis."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from kombu import pools
from kombu.exceptions import OperationalError
from redis import RedisError
from redis.asyncio import Redis

from tests.support.servers import Process
from tests.support.tls import self_signed
from tests.support.waiting import wait_until
from usher.launcher.network import free_port
from worker import broker, messages
from worker.client import BrowserPool
from worker.loop import background_loop
from worker.pace import Pace, TooSoonError
from worker.programs import find_program
from worker.site import site_answers


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its plain URL, its TLS port, and a certificate of its own signing that is for `localhost` only."""
    folder, plain, secure = tmp_path_factory.mktemp("tls"), free_port(), free_port()
    certificate, key = self_signed(folder, "DNS:localhost")
    flags = f"--bind 127.0.0.1 --port {plain} --tls-port {secure} --tls-auth-clients no"
    files = ["--dir", folder, "--tls-cert-file", certificate, "--tls-key-file", key]
    process, url = (
        Process([find_program("redis-server"), *flags.split(), *files]),
        f"redis://127.0.0.1:{plain}",
    )
    try:
        wait_until(lambda: pings(url), what="Redis")
        yield url, secure, certificate
    finally:
        process.kill()


def pings(url):
    with suppress(RedisError), broker.connect(url) as client:
        return client.ping()
    return False


def publishes(url):
    pools.reset()  # kombu keeps connections by host, whatever their TLS options
    with suppress(OperationalError, RedisError), messages.celery_app(url) as app:
        return bool(app.send_task(messages.RELEASE_TASK, ["any"], queue="test"))
    return False


@pytest.mark.parametrize(
    ("host", "query", "connects"),
    [
        ("localhost", "", False),
        ("localhost", "?ssl_cert_reqs=CERT_REQUIRED", False),
        ("127.0.0.1", "?ssl_ca_certs={}", False),
        ("localhost", "?ssl_ca_certs={}", True),
        ("localhost", "?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={}", True),
        ("127.0.0.1", "?ssl_cert_reqs=CERT_NONE", True),
    ],
)
def test_both_libraries_verify_a_tls_server_alike(server, host, query, connects):
    url = f"rediss://{host}:{server[1]}/0{query.format(server[2])}"
    assert (pings(url), publishes(url)) == (connects, connects)


def test_more_than_a_hundred_steps_can_wait_at_once(server):
    with (
        closing(BrowserPool(server[0])) as pool,
        ThreadPoolExecutor(130) as threads,
        broker.connect(server[0]) as other,
    ):
        waits = [threads.submit(pool._redis.blpop, ["replies"], 2.5) for _ in range(130)]
        wait_until(lambda: other.info()["blocked_clients"] > 100)
        assert pool.readiness().redis
        other.rpush("replies", *range(130))
        assert not any(wait.exception() for wait in waits)


def test_workers_share_a_sites_rate_and_its_retry_after(server):
    async def visit():
        async with Redis.from_url(server[0]) as redis:
            one, other = (Pace("https://slow.example", 0.05, redis) for _ in range(2))
            await one.wait()
            with pytest.raises(TooSoonError):
                await other.wait()
            one, other = (Pace("https://busy.example", redis=redis) for _ in range(2))
            await other.wait()
            one.refused(429, "120")
            await one._telling
            with pytest.raises(TooSoonError, match=r"for 1[12]\d s"):
                await other.wait()

    with background_loop() as loop:  # Playwright may be running one on this thread
        loop.run(visit())


def test_a_site_address_need_not_be_ascii(site):
    assert site_answers(f"{site.url}/cinéma/映画")
    assert site.reached["/cinéma/映画"].is_set()
