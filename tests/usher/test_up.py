import json
import os
import re
import signal
import socket
import sqlite3
from contextlib import closing

import pytest
import requests
from click.testing import CliRunner

from tests.support import listings
from tests.support.chat import Chat
from tests.support.instance import Instance, usher
from tests.support.waiting import wait_until
from usher.cli import main
from usher.launcher.network import free_port, why_not_ready
from usher.launcher.record import Record

ROLES = ["redis", "service", "site", "worker"]


def status(data_dir):
    return json.loads(usher("status", "--data-dir", data_dir, "--json").stdout)


def test_status_lists_each_role(instance):
    found = status(instance.data_dir)
    assert sorted(process["role"] for process in found["processes"]) == ROLES
    assert "Casablanca" in requests.get(found["site_url"], timeout=60).text


def test_site_check_lists_the_programme_and_says_that_it_can_book(instance):
    flags = ("--data-dir", instance.data_dir, "--json")
    found = json.loads(usher("site", "check", *flags, USHER_NOW=listings.NOW).stdout)
    assert (found["can"], found["covers_everything"], found["problems"]) == ("book", True, [])
    assert {(each["movie"], each["time"]) for each in found["showings"] if each["date"] == "2027-04-07"} == {
        (film, time) for film in listings.FILMS for time in listings.TIMES
    }


def test_status_of_a_new_or_damaged_folder_is_empty(tmp_path):
    assert status(tmp_path / "new")["processes"] == []
    (tmp_path / "processes.json").write_bytes(b"\xff{")
    assert status(tmp_path)["processes"] == []


def test_the_addresses_printed_open_and_secrets_stay_private(instance):
    addresses = dict(re.findall(r"^  (\w+) +(http\S+)", instance.output, re.MULTILINE))
    assert list(addresses) == ["Chat", "Console", "Site", "Staff"]
    assert all(
        requests.get(addresses[name], timeout=60).status_code in (200, 401) for name in ("Chat", "Staff")
    )
    assert "/console/setup/" in addresses["Console"]
    assert (instance.data_dir / "staff-password").read_text().strip() not in instance.output
    for name in ("staff-password", "processes.json"):
        assert (instance.data_dir / name).stat().st_mode & 0o077 == 0


def test_a_data_folder_serves_one_instance(instance):
    result = usher("up", "--data-dir", instance.data_dir, "--port", free_port())
    assert (result.returncode, "Another `usher up`" in result.stderr) == (1, True)
    assert not why_not_ready(instance.url)


def test_doctor_passes_a_running_instance_and_names_each_fault(instance):
    result = usher(
        "doctor",
        "--data-dir",
        instance.data_dir,
        "--json",
        USHER_REDIS_URL=f"redis://127.0.0.1:{free_port()}",
    )
    findings = json.loads(result.stdout)
    assert result.returncode == 1
    assert [name for name, finding in findings.items() if not finding["ok"]] == ["redis"]
    assert findings["chat"]["detail"] == f"ready at {instance.url}"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--port TAKEN", "is in use"),
        ("--site-port TAKEN", "is in use"),
        ("--port 70000", "not in the range"),
        ("--now teatime", "not a local time"),
        ("--timezone Mars/Olympus", "not a time zone"),
        ("--layout nonesuch", "no layout called"),
        ("--listings bad.csv", "line 2"),
        ("--listings absent.csv", "does not exist"),
        ("--site-url cinema.test", "not an address"),
        ("--site-url http://127.0.0.1:1 --listings bad.csv", "--site-url starts none"),
        ("--redis-url http://127.0.0.1", "redis://"),
        ("--assistant multiwoz", "needs --corpus"),
        ("--model paper", "`paper` preset"),
        ("--model .", "not a model folder"),
        ("--data-dir bad.csv/data", "Cannot make the data folder"),
    ],
)
def test_bad_flags_are_refused_with_their_cause(tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("usher.commands.up.become_watch", None)  # nothing may start
    (tmp_path / "bad.csv").write_text("movie,theatre,city,date,time\nJaws,Roxy,Salem,someday,20:00\n")
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/policy.json").write_text('{"format_version": 1, "preset": "paper"}')
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = flags.replace("TAKEN", str(taken.getsockname()[1])).split()
        result = CliRunner().invoke(main, ["up", "--port", str(free_port()), *words])
    assert isinstance(result.exception, SystemExit)
    assert message.lower() in result.stderr.lower()


def test_a_role_that_cannot_start_ends_the_launch(tmp_path):
    up = Instance(tmp_path, USHER_MAX_CONTEXTS="many")
    assert up.popen.wait(120) == 1
    assert "'many' is not a valid integer" in up.output
    assert "The worker does not start" in up.output
    assert status(up.data_dir)["processes"] == []


@pytest.fixture(scope="module")
def restored(instance, tmp_path_factory):
    """A second instance, beside the first, from a backup taken while that one runs."""
    with Chat(instance.url) as chat:
        order = listings.book(chat)
    folder = tmp_path_factory.mktemp("restored")
    (folder / "data").mkdir()
    for name in ("usher.db", "site.db"):
        with closing(sqlite3.connect(instance.data_dir / name)) as live:
            live.execute("VACUUM INTO ?", [str(folder / "data" / name)])
    with Instance(folder, "--now", listings.NOW) as up:
        up.chat, up.order = chat, order
        yield up


def test_a_backup_restores_orders_listings_and_conversations(restored):
    assert restored.order in restored.orders()
    with Chat(restored.url, restored.chat.token) as chat:
        chat.wait_for(seq=restored.chat.events[-1]["seq"])
        assert [event["type"] for event in chat.events] == [event["type"] for event in restored.chat.events]
    assert "Harbour Picturehouse" in requests.get(f"{restored.site_url}/theatres", timeout=60).text


def test_dead_and_frozen_roles_are_replaced_and_their_orphans_cleared(restored):
    family = restored.family - {each for each in restored.family if each.pid == restored.popen.pid}
    old = {
        role: restored.signal(role, signal.SIGSTOP if role == "worker" else signal.SIGKILL) for role in ROLES
    }
    wait_until(
        lambda: all(restored.pids(role) not in ([], old[role]) for role in ROLES), what="new processes"
    )
    wait_until(lambda: not any(each.find() for each in family), what="the orphans to go")
    restored.wait_until_ready()
    with Chat(restored.url) as chat:
        assert listings.book(chat) in restored.orders()


def test_a_run_after_a_killed_one_clears_its_leftovers_and_a_stop_leaves_nothing(restored):
    leftovers, before = restored.family, Record.read(restored.data_dir)
    os.kill(restored.popen.pid, signal.SIGKILL)
    restored.popen.wait()
    restored.log.unlink()
    restored.start()
    restored.wait_until_ready()
    assert not any(each.find() for each in leftovers)
    assert restored.site_url == before.site_url

    assert restored.stop(by=signal.SIGINT) == 0
    assert restored.leftovers == []
    assert status(restored.data_dir)["processes"] == []
    assert not before.scratch.exists()
    assert not Record.read(restored.data_dir).scratch.exists()
