"""Web addresses, as pages give them."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urljoin, urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")


@lru_cache(maxsize=4096)
def origin_of(url: str) -> str:
    """`scheme://host:port`, or nothing where the address is no web address."""
    try:
        parts = urlsplit(url)
        port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
        name = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        return ""
    if parts.scheme not in _DEFAULT_PORTS or not name:
        return ""
    host = f"[{name}]" if ":" in name else name
    return f"{parts.scheme}://{host}:{port}"


@lru_cache(maxsize=4096)
def resolve(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip())
    except ValueError:
        return href


def is_public(address: str) -> bool:
    """Whether an IP address is one of the open internet's, also where IPv6 wraps an IPv4 one."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        ip = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def looks_private(url: str) -> bool:
    """By its spelling alone. What a name resolves to is checked when it is connected to."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        return not is_public(host)
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def same_host(one: str, other: str) -> bool:
    hosts = {urlsplit(one).hostname, urlsplit(other).hostname}
    return len(hosts) == 1 or hosts <= {"localhost", "127.0.0.1", "::1"}
