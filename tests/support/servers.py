"""Redis, PostgreSQL and single roles, each on a loopback port of its own."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.waiting import wait_until
from usher.launcher.network import free_port
from usher.launcher.processes import families, kill_all

ROOT = Path(__file__).parents[2]
USHER = [sys.executable, "-m", "usher"]


def clean_environment(**variables):
    """This process's, without the developer's own settings, and with the virtual environment on PATH."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("USHER_") or name == "USHER_CHROMIUM"
    }
    kept["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return kept | {name: str(value) for name, value in variables.items()}


def require(program, *folders):
    """A program that not every machine has. Its tests skip without it."""
    found = shutil.which(program, path=os.pathsep.join([*os.get_exec_path(), *map(str, folders)]))
    if not found:
        pytest.skip(f"{program} is not installed")
    return found


class Process:
    """A command in the background, which can be killed and started again."""

    def __init__(self, command, cwd=None, log=None, **variables):
        self.command, self.cwd, self.log = [str(word) for word in command], cwd, log
        self.environment = clean_environment(**variables)
        self.start()

    def start(self):
        with Path(self.log or os.devnull).open("ab") as log:
            output = log if self.log else None
            self.popen = subprocess.Popen(
                self.command,
                cwd=self.cwd,
                env=self.environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def family(self):
        return families([self.popen.pid])[self.popen.pid] if self.popen.poll() is None else set()

    def kill(self):
        kill_all(self.family)
        self.popen.wait()

    def stop(self, timeout=60, by=signal.SIGTERM):
        """Its exit status. Whatever it leaves behind is killed, and listed in `leftovers`."""
        family = self.family
        self.popen.send_signal(by)
        try:
            return self.popen.wait(timeout)
        finally:
            self.leftovers = [identity for identity in family if identity.find()]
            kill_all(family)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class RedisServer(Process):
    def __init__(self, log=None):
        self.url = f"redis://127.0.0.1:{free_port()}/0"
        super().__init__([*USHER, "run", "redis"], log=log, USHER_REDIS_URL=self.url)

    def start(self):
        super().start()
        wait_until(self._answers, what="Redis")

    def _answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()


class Postgres:
    def __init__(self, programs, port):
        self.programs, self.port = programs, port

    def new_database(self):
        """The SQLAlchemy URL of an empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(
            f"postgresql://usher@127.0.0.1:{self.port}/postgres", autocommit=True
        ) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql+psycopg://usher@127.0.0.1:{self.port}/{name}"


@contextmanager
def postgres_server():
    programs = (
        Path(require("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)))
        .resolve()
        .parent
    )
    port, owner = free_port(), {}
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            owner = {"user": nobody.pw_uid, "group": nobody.pw_gid}

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **owner)

        run("initdb", "-U", "usher", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F -N 200"
        run("pg_ctl", "-w", "-o", options, "-l", f"{folder}/log", "start")
        try:
            yield Postgres(programs, port)
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")
