"""Ports and addresses."""

import errno
import json
import random
import socket
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import urlsplit

from click import ClickException

LOOPBACK = "127.0.0.1"
# Below the range that systems give to outgoing connections, one of which could take a port during a restart.
_QUIET_PORTS = range(15000, 32000)


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def local_url(host: str, port: int) -> str:
    """Where this machine reaches a server that listens there."""
    return f"http://{authority({'0.0.0.0': LOOPBACK, '::': '::1'}.get(host, host), port)}"


def require_free(host: str, port: int, flag: str) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ClickException(
                f"Port {port} is in use. Stop what listens there, or give another {flag}."
            ) from None
        raise ClickException(f"Cannot listen on {authority(host, port)}: {error.strerror}.") from None


def free_port(host: str = LOOPBACK, preferred: int = 0, taken: tuple[int, ...] = ()) -> int:
    for port in (preferred, *random.SystemRandom().sample(_QUIET_PORTS, 200)):
        if port and port not in taken:
            with suppress(ClickException):
                require_free(host, port, "port")
                return port
    raise ClickException(f"Found no free port on {host}.")


def why_not_ready(url: str) -> str:
    """Nothing once the service is ready."""
    if (answer := _readiness(url)) is None:
        return "the service does not answer"
    return "" if answer.get("ready") else json.dumps({"problems": answer.get("problems")})


def site_report(url: str) -> tuple[bool, list[str]]:
    """Whether the service could read its site, and what it says of that."""
    site = (_readiness(url) or {}).get("site", {})
    return site.get("can") != "nothing", site.get("report", [])


def _readiness(url: str) -> dict[str, Any] | None:
    connection = HTTPConnection(urlsplit(url).netloc, timeout=1)
    try:
        with closing(connection):
            connection.request("GET", "/readyz")
            return dict(json.loads(connection.getresponse().read()))
    except (OSError, HTTPException, ValueError, TypeError):
        return None
