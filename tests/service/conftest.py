import socket

import pytest
from playwright.sync_api import expect

from tests.service.local import LocalService


@pytest.fixture(scope="module")
def service(tmp_path_factory, redis_url):
    """The service in this process, with the scripted assistant and the default settings."""
    running = LocalService(data_dir=tmp_path_factory.mktemp("service"), redis_url=redis_url)
    yield running
    running.close()


@pytest.fixture
def start(tmp_path, redis_url):
    """Starts such services with settings of the test's own. They share one store."""
    started = []

    def start(**settings):
        started.append(LocalService(**{"data_dir": tmp_path, "redis_url": redis_url, **settings}))
        return started[-1]

    yield start
    for running in started:
        running.close()


@pytest.fixture
def dead_redis_url():
    """A port that is ours, with nothing listening on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"redis://127.0.0.1:{held.getsockname()[1]}/0"


@pytest.fixture
def page(chromium):
    """A customer's tab. An uncaught error or a breach of the content security policy fails the test."""
    expect.set_options(timeout=60_000)
    context = chromium.new_context(viewport={"width": 1200, "height": 800})
    context.set_default_timeout(60_000)
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield tab
    context.close()
    assert not faults
