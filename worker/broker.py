"""Connections to Redis, made alike for redis-py and for Celery."""

from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

# Each step that waits for its answer holds a connection, and redis-py's own cap is 100.
OPTIONS: dict[str, Any] = {"socket_timeout": 3, "socket_connect_timeout": 2, "max_connections": 10_000}


def checked_url(url: str) -> str:
    """With TLS the server is verified unless the URL says otherwise, in words that both libraries take."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    query = dict(parse_qsl(parts.query))
    demand = query.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if demand not in ("required", "optional", "none"):
        raise ValueError(f"ssl_cert_reqs must be required, optional or none, not {demand!r}")
    query["ssl_cert_reqs"] = demand
    query.setdefault("ssl_check_hostname", "false" if demand == "none" else "true")
    return parts._replace(query=urlencode(query)).geturl()


def connect(url: str) -> Redis:
    """A client that repeats no command by itself: a lost reply has to be noticed."""
    return Redis.from_url(checked_url(url), retry=Retry(NoBackoff(), 0), **OPTIONS)
