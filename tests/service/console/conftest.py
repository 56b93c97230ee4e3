import pytest

from tests.service.console.staff import Office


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
