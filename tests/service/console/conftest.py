import pytest

from tests.service.console.staff import Office

NOTE_CHIMES = """
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (when) { window.chimed = true; start.call(this, when); };
"""


@pytest.fixture
def open_office(tmp_path, redis_url):
    """Starts services in this process. They share one store, unless their settings say otherwise."""
    opened = []

    def open_office(**settings):
        opened.append(Office(**{"data_dir": tmp_path / "data", "redis_url": redis_url, **settings}))
        return opened[-1]

    yield open_office
    for office in opened:
        office.close()


@pytest.fixture
def office(open_office):
    return open_office()


@pytest.fixture(params=["sqlite", "postgresql"])
def any_office(request, open_office):
    if request.param == "sqlite":
        return open_office()
    return open_office(database_url=request.getfixturevalue("postgres_url"))


@pytest.fixture
def tabs(page):
    """A customer's tab, and an operator's beside it that notes every chime and accepts every question."""
    faults = []
    operator = page.context.browser.new_page(viewport={"width": 1440, "height": 900})
    operator.set_default_timeout(60_000)
    operator.add_init_script(NOTE_CHIMES)
    operator.on("dialog", lambda dialog: dialog.accept())
    operator.on("pageerror", lambda error: faults.append(str(error)))
    operator.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield page, operator
    operator.close()
    assert not faults
