import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sitemirror.cinema import Cinema, prepare
from sitemirror.settings import SiteError
from sitemirror.store import schema
from tests.sitemirror.visitor import EVENING, ROWS, Visitor, csv_of, on_both_stores, read


@pytest.fixture
def order_page(cinema, evening):
    return Visitor(cinema.site()).buy(evening, 3).url


def times_and_seats(cinema):
    return [(f"{one.time:%H:%M}", one.seats) for one in cinema.site().showings("Amélie", "Roxy")]


def test_sold_seats_stay_sold_through_new_spellings_and_prices(cinema, sell, order_page):
    assert sell("AMÉLIE,Roxy.,salem,2027-03-03,7:15 pm,2D,9,8,") == []
    assert [showing.seats for showing in cinema.site().showings()] == [5]


@on_both_stores
def test_seats_follow_a_showing_that_moves(cinema, sell, order_page):
    [change] = sell(EVENING.replace("19:15", "19:45"), *ROWS[1:])
    assert change.description == "moved to 19:45 (standard)"
    assert cinema.ledger.orders()[0].code in str(change)
    assert times_and_seats(cinema) == [("19:45", 2), ("21:00", 0)]
    visitor = Visitor(cinema.site()).open(order_page)
    assert "moved to 7:45 pm" in visitor.text
    visitor.open(*visitor.cancellation())
    assert times_and_seats(cinema)[0] == ("19:45", 5)


def test_an_order_outlives_its_showing_and_holds_its_seats_if_that_returns(cinema, sell, order_page):
    assert [change.description for change in sell(*ROWS[1:])] == ["removed"]
    assert "no longer listed" in Visitor(cinema.site()).open(order_page).text
    assert [change.description for change in sell(*ROWS)] == ["listed again"]
    assert times_and_seats(cinema)[0] == ("19:15", 2)


def test_fewer_seats_than_are_sold_is_reported_and_sells_no_more(cinema, sell, order_page):
    assert [change.description for change in sell(EVENING.replace(",5,", ",2,"))] == ["3 sold of 2 seats"]
    assert times_and_seats(cinema) == [("19:15", 0)]


@on_both_stores
def test_old_and_discarded_editions_are_deleted(cinema, sell):
    for _ in range(3):
        sell(EVENING)
    discarded = cinema.editions.stage(read(csv_of(*ROWS)), "draft.csv")
    cinema.editions.discard(discarded)
    with pytest.raises(SiteError, match="discarded"):
        cinema.publish(discarded)
    with cinema.database.read() as connection:
        assert connection.scalar(sa.select(sa.func.count()).select_from(schema.showings)) == 1
    assert times_and_seats(cinema) == [("19:15", 5)]


@pytest.mark.parametrize(
    ("last", "warning"),
    [("07", ""), ("06", "end in 3 days"), ("03", "end today"), ("01", "nothing is on sale")],
)
def test_staff_are_warned_before_the_listings_run_out(cinema, sell, last, warning):
    sell(f"Up,Roxy,Salem,2027-03-{last},22:00,,9,9,")
    said = cinema.running_out(cinema.editions.live())
    assert warning in said and bool(said) == bool(warning)
    assert Visitor(cinema.site()).open("/").status == 200


def test_a_start_keeps_what_was_imported_even_after_a_bad_file(cinema, tmp_path):
    environment = {"USHER_SITE_DATABASE_URL": cinema.settings.database_url}
    (tmp_path / "bad.csv").write_bytes(csv_of(EVENING, "Up,Roxy,Salem,soon,20:00,,,,"))
    with pytest.raises(SiteError, match="line 3: The date “soon”"):
        prepare(environment, tmp_path / "bad.csv")
    prepare(environment)
    assert [film.title for film in cinema.site().films] == ["Amélie", "Night & Fog"]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("USHER_TIMEZONE", "Mars/Olympus", "not an IANA time zone"),
        ("USHER_LAYOUT", "baroque", "no layout called"),
        ("USHER_CLOCK_OFFSET", "nan", "number of seconds"),
        ("USHER_SITE_DATABASE_URL", "mysql://localhost/site", "must be postgresql"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value, cause):
    with pytest.raises(SiteError, match=cause):
        prepare({"USHER_DATA_DIR": str(tmp_path), name: value})


@on_both_stores
def test_the_migrations_build_the_schema(cinema):
    with cinema.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "site_version"})
        assert compare_metadata(context, schema.metadata) == []


def test_a_newer_database_is_refused(cinema):
    with cinema.database.write() as connection:
        connection.execute(sa.text("UPDATE site_version SET version_num = '9999'"))
    with pytest.raises(SiteError, match="newer Usher"):
        Cinema(cinema.settings)


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "site.db").write_text("not a database, but long enough to look like one")
    with pytest.raises(SiteError, match=r"site\.db: file is not a database"):
        prepare({"USHER_DATA_DIR": str(tmp_path)})
