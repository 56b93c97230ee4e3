import threading
from collections import defaultdict

import flask
import pytest

from policy.env.hosting import serving
from worker.direct import chromium_for


class Scratchpad:
    """A site whose pages a test writes, and which notes every request."""

    def __init__(self):
        self.app = flask.Flask(__name__)
        self.app.before_request(self._answer)
        self.url = ""
        self.reset()

    def reset(self):
        self.pages, self.requests = {}, []
        self.reached = defaultdict(threading.Event)

    @property
    def posts(self):
        return [(path, form) for method, path, form in self.requests if method not in ("GET", "HEAD")]

    def _answer(self):
        request = flask.request
        self.requests.append((request.method, request.path, request.form.to_dict()))
        self.reached[request.path].set()
        page = self.pages.get(request.path, f"<h1>{request.method} {request.path}</h1>")
        return page() if callable(page) else page


@pytest.fixture(scope="session")
def scratch_server():
    site = Scratchpad()
    with serving(site.app) as site.url:
        yield site


@pytest.fixture
def site(scratch_server):
    scratch_server.reset()
    return scratch_server


@pytest.fixture
def other_site():
    site = Scratchpad()
    with serving(site.app) as site.url:
        yield site


@pytest.fixture(scope="module")
def engine(scratch_server):
    with chromium_for(scratch_server.url, rate=1000) as running:
        yield running


@pytest.fixture
def rules():
    """Those that the browser is given."""


@pytest.fixture
def browser(site, engine, rules):
    with engine.browser(rules) as fresh:
        yield fresh


@pytest.fixture
def show(site, browser):
    def load(html):
        site.pages["/"] = html
        return browser.open("/")

    return load
