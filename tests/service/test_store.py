"""Each test runs on SQLite and on PostgreSQL."""

import json
import sqlite3
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

from service.console.tables import metadata  # with the console's tables in it
from service.settings import Settings
from service.store import Store, leases, open_store
from service.store.ledger import SqlLedger
from service.store.records import Entry, LeaseLostError, Scenes, Snapshot, StoreError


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
        edit.save(stale, Snapshot({}).pack())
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


def test_a_state_from_a_newer_release_is_refused():
    with pytest.raises(StoreError, match="format version 2"):
        Snapshot.unpack(zlib.compress(json.dumps({"version": 2, "dialogue": {}}).encode()))


@pytest.mark.parametrize("address", ["nonsense", "mysql://db/usher", "sqlite://"])
def test_an_unusable_database_url_is_explained(address):
    with pytest.raises(StoreError, match="USHER_DATABASE_URL"):
        Store(address)


def test_a_file_that_is_no_database_is_explained(tmp_path):
    (tmp_path / "usher.db").write_text("not a database, but long enough to have a header" * 10)
    with pytest.raises(StoreError, match="cannot use the database"):
        open_store(Settings(data_dir=tmp_path))
