"""The other programs that roles become: Redis and gunicorn."""

import json
import os
import sys
from pathlib import Path
from typing import NoReturn
from urllib.parse import unquote, urlsplit

from click import ClickException

from usher.launcher.network import LOOPBACK, require_free
from worker.programs import find_program

DEFAULT_REDIS_URL = "redis://127.0.0.1:6379/0"


def find_redis() -> str:
    for name in ("redis-server", "valkey-server"):
        if found := find_program(name):
            return found
    command = "brew install redis" if sys.platform == "darwin" else "sudo apt-get install redis-server"
    raise ClickException(f"Redis is not installed. Run `{command}`, or give --redis-url.")


def become_redis(url: str) -> NoReturn:
    """A Redis that answers at this URL and keeps nothing on disk, since all that it holds can be rebuilt."""
    parts, program = urlsplit(url), find_redis()
    host, port = parts.hostname or LOOPBACK, parts.port or 6379
    require_free(host, port, "--redis-url")
    # Its log is all about saving to disk, apart from a port in use.
    lines = [f"bind {host}", f"port {port}", 'save ""', f"logfile {os.devnull}"]
    if parts.password:
        lines.append(f"requirepass {json.dumps(unquote(parts.password), ensure_ascii=False)}")
    # On standard input, the password shows in no list of processes.
    reading, writing = os.pipe()
    os.write(writing, "\n".join([*lines, ""]).encode())
    os.close(writing)
    os.dup2(reading, 0)
    os.execv(program, [program, "-"])


def become_gunicorn(*arguments: str) -> NoReturn:
    # gunicorn imports from its working folder first, where another `service` may lie.
    packages = str(Path(__file__).parents[2])
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")  # or glibc keeps freed memory apart for up to 16 threads
    os.execv(sys.executable, [sys.executable, "-P", "-m", "gunicorn", "--pythonpath", packages, *arguments])
