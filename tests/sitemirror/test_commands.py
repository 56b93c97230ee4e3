import json

import pytest
from click.testing import CliRunner

from sitemirror.app import create_app
from tests.sitemirror.visitor import EVENING, ROWS, Visitor, csv_of
from usher.cli import main


@pytest.fixture
def usher(tmp_path):
    def run(*arguments, rows=ROWS, input=None):
        (tmp_path / "new.csv").write_bytes(csv_of(*rows))
        words = [str(tmp_path / word) if word.endswith(".csv") else word for word in arguments]
        environment = {"USHER_DATA_DIR": str(tmp_path), "USHER_SITE_DATABASE_URL": None}
        return CliRunner().invoke(main, words, input, environment, catch_exceptions=False)

    return run


def test_check_prints_the_showings_sorted(usher):
    showings = json.loads(usher("listings", "check", "new.csv", "--json").stdout)
    assert [showing["time"] for showing in showings] == ["18:00", "11:00", "19:15", "21:00", "20:00"]
    assert (
        showings[2].items() >= {"movie": "Amélie", "format": "standard", "price": "12.50", "seats": 5}.items()
    )


def test_check_prints_faults_by_line(usher):
    result = usher("listings", "check", "new.csv", "--json", rows=[EVENING, EVENING.replace("19:15", "")])
    assert result.exit_code == 1
    assert json.loads(result.stdout) == {"faults": [{"line": 3, "error": "The time is empty."}]}
    assert "No such file" in usher("listings", "check", "absent.csv").stderr


def test_orders_lists_the_store_even_when_it_is_new(usher):
    assert usher("orders", "--json").stdout == "[]\n"


def test_import_asks_before_it_touches_an_order(usher, cinema, evening):
    create_app(cinema.settings)  # which notes the site's clock
    Visitor(cinema.site()).buy(evening, 2)
    [order] = json.loads(usher("orders", "--json").stdout)
    assert order["code"] in usher("orders").stdout

    for arguments, answer in ((["--preview"], None), ([], "n\n")):
        result = usher("listings", "import", "new.csv", *arguments, rows=ROWS[3:], input=answer)
        assert f"removed. Orders: {order['code']}" in result.stdout
        assert cinema.editions.live().source == "march.csv"

    assert usher("listings", "import", "new.csv", "--yes", rows=ROWS[3:]).exit_code == 0
    assert len(cinema.site().showings()) == 2
    assert json.loads(usher("orders", "--json").stdout) == [order]


def test_import_can_add_to_the_listings(usher, cinema):
    create_app(cinema.settings)
    before = len(cinema.site().showings())
    assert (
        usher("listings", "import", "new.csv", "--add", rows=[EVENING.replace("19:15", "22:00")]).exit_code
        == 0
    )
    assert len(cinema.site().showings()) == before + 1
