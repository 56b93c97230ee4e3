import pytest

from policy.cinema.weighing import FrozenNetwork
from policy.language.understand import Understander
from policy.model.storage import SHIPPED
from tests.support.desk import SMALL, SMALL_HEADER, Desk, Visit


@pytest.fixture(scope="session")
def shipped():
    return FrozenNetwork.load(SHIPPED), Understander.load(SHIPPED)


@pytest.fixture(scope="session")
def desk(tmp_path_factory, shipped):
    desk = Desk(tmp_path_factory.mktemp("desk"), shipped)
    yield desk
    desk.cinema.close()


@pytest.fixture
def own_desk(tmp_path, shipped):
    """For a test that changes the listings or counts the orders."""
    desk = Desk(tmp_path, shipped)
    yield desk
    desk.cinema.close()


@pytest.fixture
def small_desk(tmp_path, shipped):
    """Makes a site of one's own with `SMALL`'s few showings, which is quick to crawl."""
    desks = []

    def make(**options):
        folder = tmp_path / str(len(desks))
        folder.mkdir()
        desks.append(Desk(folder, shipped, **{"rows": SMALL, "header": SMALL_HEADER} | options))
        return desks[-1]

    yield make
    for desk in desks:
        desk.cinema.close()


@pytest.fixture
def visit(desk):
    return Visit(desk.assistant, desk)
