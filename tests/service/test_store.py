"""Each test runs on SQLite and on PostgreSQL."""

import json
import random
import sqlite3
import tarfile
import threading
import zlib
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import JSON, MetaData, func, insert, select, text

from service.console.tables import metadata  # with the console's tables in it
from service.settings import Settings
from service.store import Store, database, leases, open_store, primers
from service.store.deltas import LONGEST_CHAIN, Link
from service.store.ledger import SqlLedger
from service.store.records import Entry, LeaseLostError, Scenes, Snapshot, StoreError, unpack
from tests.support.servers import ROOT


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    return (
        f"sqlite:///{tmp_path}/usher.db"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres_url")
    )


@pytest.fixture
def store(url):
    opened = open_store(Settings(database_url=url))
    yield opened
    opened.close()


def begin(store, key="key"):
    return store.log.create(key, source="customer", assistant="cinema", model="shipped").id


def say(store, conversation, message_id):
    with store.log.edit(conversation) as edit:
        return edit.add_message(message_id, "yes")


def consenting(store):
    conversation = begin(store)
    lease = store.leases.take(conversation, "one")
    ledger = SqlLedger(store.database, store.log, lease, say(store, conversation, "m1"))
    ledger.consent("order", {"total": "25.00"})
    return conversation, ledger


def test_migrations_give_the_declared_schema_even_when_run_at_once(url):
    with ThreadPoolExecutor(3) as pool:
        stores = list(pool.map(lambda _: open_store(Settings(database_url=url)), range(3)))
    with stores[0].database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    assert len({store.secret("shared") for store in stores}) == 1
    for store in stores:
        store.close()


def test_a_new_sqlite_file_waits_for_whoever_is_setting_it_up(tmp_path):
    other = sqlite3.connect(tmp_path / "usher.db", isolation_level=None, check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.2, other.close).start()
    store = open_store(Settings(database_url=f"sqlite:///{tmp_path}/usher.db"))
    with store.database.read() as connection:
        assert connection.scalar(text("PRAGMA journal_mode")) == "wal"
    store.close()


def test_a_database_from_a_newer_release_is_refused(store):
    with store.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match="newer Usher"):
        store.database.migrate()


def test_concurrent_appends_get_distinct_rising_numbers(store):
    conversation = begin(store)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: say(store, conversation, str(number)), range(40)))
    assert [event.seq for event in store.log.events(conversation)] == list(range(1, 41))
    assert store.log.get(conversation).messages == 40


def test_an_expired_lease_passes_on_and_fences_its_last_holder(store, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", -1)
    conversation, ledger = consenting(store)
    stale = store.leases.take(conversation, "one")
    assert store.leases.unattended() == [conversation]
    monkeypatch.setattr(leases, "LEASE_SECONDS", 600)
    assert store.leases.take(conversation, "two").epoch == stale.epoch + 1
    store.leases.release(stale)
    assert store.leases.take(conversation, "three") is None and store.leases.unattended() == []

    with pytest.raises(LeaseLostError), store.log.edit(conversation) as edit:
        edit.append(Entry("bot", {"text": "too late"}))
        edit.save(stale, Link.first(Snapshot({}).text()))
    assert [event.type for event in store.log.events(conversation)] == ["user"]
    with pytest.raises(LeaseLostError):
        ledger.submit("order", {})


def test_one_consent_is_submitted_once(store):
    _, ledger = consenting(store)
    assert not ledger.went_out() and not ledger.submit("another order", {})
    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(lambda _: ledger.submit("order", {"url": "/pay"}), range(6))) == 1
    ledger.consent("order", {})
    attempt = ledger.lookup("order")
    assert (attempt.outcome, attempt.checkout, ledger.went_out()) == ("submitting", {"url": "/pay"}, True)


def test_a_later_message_voids_consent(store):
    conversation, ledger = consenting(store)
    say(store, conversation, "wait")
    assert not ledger.submit("order", {})


def test_consent_that_is_given_again_outlasts_the_message_between(store):
    conversation, first = consenting(store)
    thanks = SqlLedger(store.database, store.log, first._lease, say(store, conversation, "thanks"))
    thanks.consent("order", {"total": "25.00"})
    assert thanks.submit("order", {}) and thanks.went_out()
    later = SqlLedger(store.database, store.log, first._lease, say(store, conversation, "again"))
    later.consent("order", {"total": "25.00"})
    assert not later.submit("order", {}) and thanks.went_out()


def test_the_bot_cannot_submit_once_an_operator_holds_the_chat(store):
    conversation, ledger = consenting(store)
    with store.log.edit(conversation) as edit:
        edit.set(holder="ana")
    assert not ledger.submit("order", {})


def test_erasing_leaves_nothing(store):
    conversation, _ = consenting(store)
    with store.log.edit(conversation) as edit:
        edit.add_scenes(1, Scenes({}, "after", ""))
    assert store.log.find("key").id == conversation and store.log.find("key", "rasa") is None
    assert store.log.erase(conversation)
    with store.database.read() as connection:
        for name in ("conversations", "events", "turns", "leases", "purchases", "frames"):
            assert connection.scalar(select(func.count()).select_from(metadata.tables[name])) == 0


def advance(store, conversation, snapshot):
    """As the runner does: the state before goes with the event. Returns its seq."""
    lease, state = store.leases.take(conversation, "one"), store.log.standing(conversation)[1]
    with store.log.edit(conversation) as edit:
        seq = edit.append(Entry("decision", {}, state.packed))
        edit.save(lease, state.followed_by(snapshot.text()))
    store.leases.release(lease)
    return seq


def greeted(store, key, snapshot):
    conversation = begin(store, key)
    lease, (primer, state) = store.leases.take(conversation, "one"), store.log.primers.prime(snapshot.text())
    with store.log.edit(conversation) as edit:
        edit.save(lease, state, primer)
    store.leases.release(lease)
    return conversation


def state(number, films=0):
    return Snapshot({"films": random.Random(films).randbytes(4000).hex(), "step": number}, replies=number)


def test_every_state_and_page_of_a_long_conversation_opens_on_another_instance(store, url):
    conversation, count = greeted(store, "key", state(0)), LONGEST_CHAIN + 3
    steps = [advance(store, conversation, state(number + 1)) for number in range(count)]
    pages = {seq: Scenes({"title": f"\n{seq}"}, scene(f"<p>{seq}"), scene("", seq - 2)) for seq in steps}
    pages[steps[1]] = Scenes({}, "3:0:of a later\nworker", "")
    for seq, scenes in pages.items():
        with store.log.edit(conversation) as edit:
            edit.add_scenes(seq, scenes)
    with closing(Store(url)) as other:
        assert [other.log.snapshot(conversation, seq) for seq in steps] == [*map(state, range(count))]
        assert other.log.snapshot(conversation) == state(count)
        assert {seq: other.log.scenes(conversation, seq) for seq in steps} == pages
        assert other.log.snapshot(conversation, 999) is other.log.scenes(conversation, 999) is None


def scene(html, highlighted=-1):
    content = json.dumps(["http://cinema.test/", "0", html, [], []]).encode()
    return f"2:{highlighted}:{b64encode(zlib.compress(content, 3)).decode()}"


def test_like_greetings_share_a_primer_which_goes_a_day_after_its_last_conversation(store, monkeypatch):
    def kept():
        store.log.primers.sweep()
        with store.database.read() as connection:
            return connection.scalar(select(func.count()).select_from(metadata.tables["primers"]))

    states = [state(1), state(2), state(3, films=1)]
    one, two, three = (greeted(store, str(each.replies), each) for each in states)
    store.log.erase(one), store.log.erase(three)
    assert kept() == 2
    monkeypatch.setattr(primers, "KEPT_SECONDS", -1)
    store.log.primers.text.cache_clear()
    assert kept() == 1 and store.log.snapshot(two) == states[1]


def test_a_released_database_opens_whole_and_goes_on(url, unpacked_release):
    """Its rows are copied into the released schema, so that PostgreSQL migrates them too."""
    with closing(Store(url)) as store, closing(sqlite3.connect(unpacked_release)) as released:
        released.row_factory = sqlite3.Row
        store.database.migrate(released.execute("SELECT * FROM alembic_version").fetchone()[0])
        tables = MetaData()
        with store.database.write() as connection:
            tables.reflect(connection)
            for table in (tables.tables[name] for name in ("conversations", "events", "leases", "frames")):
                texts = {column.name for column in table.c if isinstance(column.type, JSON)}
                rows = [
                    {
                        name: json.loads(value) if value and name in texts else value
                        for name, value in dict(row).items()
                    }
                    for row in released.execute(f"SELECT * FROM {table.name}")
                ]
                connection.execute(insert(table), rows)
        store.database.migrate()

        log = store.log
        for row in released.execute("SELECT * FROM events"):
            event = log.events(row["conversation_id"], row["seq"] - 1)[0]
            assert event.payload == json.loads(row["payload"])
            before = log.snapshot(row["conversation_id"], row["seq"])
            assert before == (row["before"] and Snapshot(**unpack(row["before"])))
        for conversation, seq, packed in released.execute("SELECT conversation_id, seq, scenes FROM frames"):
            assert log.scenes(conversation, seq) == Scenes(**unpack(packed))
        with store.database.write() as connection:
            connection.execute(text("UPDATE leases SET expires_at = 0"))
        for conversation, packed in released.execute("SELECT conversation_id, snapshot FROM leases"):
            seq, page = advance(store, conversation, state(1)), Scenes({}, scene("<p>New"), "")
            with log.edit(conversation) as edit:
                edit.add_scenes(seq, page)
            assert log.snapshot(conversation, seq) == Snapshot(**unpack(packed))
            assert (log.snapshot(conversation), log.scenes(conversation, seq)) == (state(1), page)


@pytest.fixture
def unpacked_release(tmp_path):
    with tarfile.open(ROOT / "tests/release/77315b9/data.tar.xz") as archive:
        archive.extract("usher.db", tmp_path / "release", filter="data")
    return tmp_path / "release/usher.db"


def test_a_failed_transaction_leaves_nothing_and_an_unfinished_one_is_not_seen(store):
    conversation = begin(store)
    with pytest.raises(ZeroDivisionError), store.log.edit(conversation) as edit:
        edit.enqueue(5)
        assert len(store.log.turns(conversation)) == 1
        raise ZeroDivisionError
    assert len(store.log.turns(conversation)) == 1


def test_a_scan_that_is_left_unfinished_leaves_no_transaction_open(store):
    conversation = begin(store)
    for number in range(3):
        say(store, conversation, str(number))
    rows = store.database.scan(select(metadata.tables["events"].c.seq).order_by("seq"))
    assert next(rows).seq == 1
    rows.close()
    assert store.leases.take(conversation, "one") and not store.leases.take(conversation, "two")


def test_a_connection_that_the_server_closed_while_idle_is_replaced(postgres_url, monkeypatch):
    monkeypatch.setattr(database, "TRUSTED_SECONDS", 0)
    with (
        closing(open_store(Settings(database_url=postgres_url))) as store,
        closing(Store(postgres_url)) as other,
    ):
        conversation = begin(store)
        with store.database.read() as connection:
            backend = connection.scalar(select(func.pg_backend_pid()))
        with other.database.read() as connection:
            assert connection.scalar(text(f"SELECT pg_terminate_backend({backend}, 10000)"))
        assert say(store, conversation, "m1") == 1


@pytest.mark.parametrize("address", ["nonsense", "mysql://db/usher", "sqlite://"])
def test_an_unusable_database_url_is_explained(address):
    with pytest.raises(StoreError, match="USHER_DATABASE_URL"):
        Store(address)


def test_a_file_that_is_no_database_is_explained(tmp_path):
    (tmp_path / "usher.db").write_text("not a database, but long enough to have a header" * 10)
    with pytest.raises(StoreError, match="cannot use the database"):
        open_store(Settings(data_dir=tmp_path))
