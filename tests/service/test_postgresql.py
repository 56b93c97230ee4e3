"""Both stores behind a real PgBouncer, and with options in their URL."""

import os
import socket
from contextlib import closing, suppress

import pytest
from sqlalchemy import create_engine, inspect, make_url, text

from service.settings import Settings
from service.store import open_store
from sitemirror.store.database import Database as SiteDatabase
from tests.support.servers import Process, require
from tests.support.waiting import wait_until
from usher.launcher.network import free_port

PGBOUNCER = """[databases]
* = host=127.0.0.1 port={server} user=usher
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 1
"""


@pytest.fixture
def pooled_url(postgres, postgres_url, tmp_path):
    port, settings = free_port(), tmp_path / "pgbouncer.ini"
    settings.write_text(PGBOUNCER.format(server=postgres.port, port=port))
    user = ["-u", "nobody"] if os.geteuid() == 0 else []

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with Process([require("pgbouncer", "/usr/sbin"), "-q", *user, settings]):
        wait_until(listens)
        yield str(make_url(postgres_url).set(port=port))


def test_instances_share_one_server_connection_behind_pgbouncer(pooled_url):
    for key in ("one", "two"):
        site = SiteDatabase(pooled_url)
        site.migrate()
        with closing(open_store(Settings(database_url=pooled_url))) as store:
            chat = store.log.create(key, source="customer", assistant="cinema", model="default").id
            for number in range(8):  # psycopg would prepare a statement at its sixth use
                site.set_note(key, str(number))
                with store.log.edit(chat) as edit:
                    edit.add_message(str(number), "hello")
                    assert edit.connection.scalar(text("SHOW idle_in_transaction_session_timeout")) == "30s"
            assert (store.log.get(chat).messages, site.note(key, "")) == (8, "7")
        site.engine.dispose()


def test_the_urls_own_options_hold(postgres_url):
    engine, url = create_engine(postgres_url), f"{postgres_url}?options=-csearch_path%3Dcinema"
    with engine.begin() as connection:
        connection.execute(text("CREATE SCHEMA cinema"))
    open_store(Settings(database_url=url)).close()
    site = SiteDatabase(url)
    site.migrate()
    assert {"conversations", "site_version"} <= set(inspect(engine).get_table_names("cinema"))
    assert inspect(engine).get_table_names("public") == []
    site.engine.dispose(), engine.dispose()
