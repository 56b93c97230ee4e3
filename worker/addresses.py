"""Web addresses, as pages give them."""

from functools import lru_cache
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urljoin, urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """`scheme://host:port`, or nothing where the address is no web address."""
    try:
        parts = urlsplit(url)
        port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return ""
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
        return ""
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"{parts.scheme}://{host}:{port}"


@lru_cache(maxsize=4096)
def resolve(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip())
    except ValueError:
        return href


def connection_to(url: str, timeout_s: float) -> tuple[HTTPConnection, str]:
    """A connection that uses no proxy, follows no redirect and repeats nothing, and the path to ask."""
    parts = urlsplit(url)
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return connect(parts.hostname or "", parts.port, timeout=timeout_s), path
