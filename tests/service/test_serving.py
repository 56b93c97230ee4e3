"""The service under gunicorn, and `usher chat`."""

import json
import signal
import subprocess
import sys

import psutil
import pytest
from click.testing import CliRunner

from service.client import ChatClient
from tests.support.servers import ROOT, Process, clean_environment
from tests.support.waiting import wait_until
from usher.commands.chat import chat as chat_command
from usher.launcher.network import free_port, why_not_ready

GUNICORN = [sys.executable, "-m", "gunicorn", "-c", "python:service.gunicorn_config"]


@pytest.fixture
def gunicorn(tmp_path, redis_url):
    address, log = f"127.0.0.1:{free_port()}", tmp_path / "log"
    command = [*GUNICORN, "--bind", address, "tests.service.scripted:create_app()"]
    with Process(command, ROOT, log, USHER_DATA_DIR=tmp_path, USHER_REDIS_URL=redis_url) as process:
        wait_until(lambda: "model ready" in log.read_text())
        process.url = f"http://{address}"
        yield process


def test_sigterm_ends_it_with_clients_connected_and_they_carry_on_after_a_restart(gunicorn):
    with ChatClient(gunicorn.url) as chat:
        chat.say("book")
        assert gunicorn.stop() == 0 and not gunicorn.leftovers
        gunicorn.start()
        assert chat.say("yes")[0]["acts"][0]["act"] == "booked"
    text = gunicorn.log.read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    assert any(line.get("conversation") == chat.id for line in lines)
    assert chat.token not in text and {line["level"] for line in lines} == {"info"}


def test_no_worker_outlives_a_killed_master(gunicorn):
    with ChatClient(gunicorn.url):
        family = gunicorn.family
        gunicorn.popen.send_signal(signal.SIGKILL)
        gunicorn.popen.wait()
        assert wait_until(lambda: not any(member.find() for member in family))


def test_a_bad_setting_stops_it_with_one_line():
    environment = clean_environment(USHER_MAX_CONNECTIONS="many")
    result = subprocess.run(GUNICORN, env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode and "USHER_MAX_CONNECTIONS" in result.stderr and "Traceback" not in result.stderr


def test_the_terminal_chat_books_and_survives_a_refusal(service):
    result = CliRunner().invoke(chat_command, ["--url", service.url], input=f"book\n{'x' * 1001}\n\nyes\n")
    assert result.exit_code == 0 and "too long" in result.stderr
    assert "Confirm | Change" in result.stdout and result.stdout.endswith("usher> Booked: K7Q2MX.\n")


def test_the_terminal_chat_says_when_nothing_is_running(dead_redis_url):
    result = CliRunner().invoke(chat_command, ["--url", dead_redis_url.replace("redis", "http")])
    assert result.exit_code == 1 and "No Usher answers" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="it sets another process's limits")
def test_readiness_fails_while_files_cannot_grow(gunicorn):
    def complains():
        return "takes no writes" in why_not_ready(gunicorn.url)

    (worker,) = psutil.Process(gunicorn.popen.pid).children()
    with ChatClient(gunicorn.url) as chat:
        chat.say("hello")
        assert not complains()
        usual = worker.rlimit(psutil.RLIMIT_FSIZE)
        worker.rlimit(psutil.RLIMIT_FSIZE, (4096, usual[1]))
        assert chat.call("say", {"id": "1", "text": "hello"})["reason"] == "unavailable"
        wait_until(complains)
        worker.rlimit(psutil.RLIMIT_FSIZE, usual)
        wait_until(lambda: not complains())
        assert chat.say("again")
