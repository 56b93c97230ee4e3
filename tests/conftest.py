"""Real parts that tests share. Each starts when first asked for and lasts the session."""

import os

import pytest

from tests.support import listings
from tests.support.chat import Chat
from tests.support.instance import Instance
from tests.support.servers import RedisServer, postgres_server

os.environ.setdefault("OMP_NUM_THREADS", "1")

# What `make check` leaves out: tests that start other processes, train, or play many dialogues.
SLOW_FIXTURES = {"chromium", "instance", "postgres", "redis_url", "scratch_server", "upgraded"}
SLOW_PATHS = (
    "tests/policy/cinema/test_browsing.py",
    "tests/policy/cinema/test_other_sites.py",
    "tests/policy/cinema/test_state.py",
    "tests/policy/pages/test_crawl.py",
    "tests/policy/cinema/test_teaching_interface.py",
    "tests/policy/env/",
    "tests/policy/evaluation/",
    "tests/policy/research/",
    "tests/policy/teaching/test_simulated.py",
    "tests/policy/training/",
    "tests/service/test_crashes.py",
    "tests/usher/",
    "tests/worker/test_chromium.py",
    "tests/worker/test_client.py",
    "tests/worker/test_parity.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames) or item.nodeid.startswith(SLOW_PATHS):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def redis_url():
    with RedisServer() as server:
        yield server.url


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty database."""
    return postgres.new_database()


@pytest.fixture(scope="session")
def chromium():
    """A Playwright Browser, for looking at our own pages. Close the contexts that you open.

    Playwright keeps an asyncio loop on this thread from here on, so tests cannot use `asyncio.run`.
    """
    from playwright.sync_api import sync_playwright

    from worker.direct import working_chromium

    path, _ = working_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def instance(tmp_path_factory):
    """`usher up` on the catalogue of `tests.support.listings`. Leave it running and as you found it."""
    folder = tmp_path_factory.mktemp("instance")
    path = listings.write_listings(folder / "listings.csv")
    with Instance(folder, "--listings", path, "--now", listings.NOW) as running:
        yield running


@pytest.fixture
def chat(instance):
    """A new conversation with the shared instance."""
    with Chat(instance.url) as client:
        yield client
