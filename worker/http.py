"""Requests that the worker makes itself: each once, on a connection of its own, through no proxy."""

import asyncio
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import httpx2

from worker.addresses import is_public

AGENT = "Usher/1.0"
_MAX_BYTES = 16_000_000
# These describe one connection or one encoding of the body, and both end here.
_NOT_PASSED_ON = {b"host", b"connection", b"content-length", b"transfer-encoding", b"accept-encoding"}


class NoAnswerError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: tuple[tuple[bytes, bytes], ...] = ()
    body: bytes = b""

    def header(self, name: str) -> str:
        values = (value for key, value in self.headers if key.lower() == name.encode())
        return next(values, b"").decode(errors="replace")


def user_agent(chromium_version: str) -> str:
    engine = f"AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{chromium_version} Safari/537.36"
    return f"Mozilla/5.0 (X11; Linux x86_64) {engine} {AGENT}"


async def send(
    method: str,
    url: str,
    headers: Iterable[tuple[str, str]] = (("User-Agent", AGENT),),
    body: bytes = b"",
    *,
    may_be_private: bool,
    limit_s: float,
    max_bytes: int = _MAX_BYTES,
) -> Answer:
    """Follows no redirect. The answer's body is decompressed, and its headers are bytes as they came."""
    raw = [(name.encode(), value.encode(errors="replace")) for name, value in headers]
    kept = [pair for pair in raw if pair[0].lower() not in _NOT_PASSED_ON]
    try:
        async with asyncio.timeout(limit_s):
            request = httpx2.Request(
                method, url, headers=[*kept, (b"Accept-Encoding", b"gzip")], content=body
            )
            if not may_be_private:
                # Connect to the very address that was checked: a name may resolve differently next time.
                name = request.url.raw_host.decode()
                request.extensions = {"sni_hostname": name}
                request.url = request.url.copy_with(host=await _public_address(name))
            return await _read(await _transport().handle_async_request(request), max_bytes)
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
        raise NoAnswerError(f"the site did not answer: {str(error) or type(error).__name__}") from error


async def _public_address(name: str) -> str:
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    addresses = [str(place[0]) for *_, place in found]
    if not all(map(is_public, addresses)) or any(map(_is_this_machine, addresses)):
        raise NoAnswerError(f"{name} is a private address, and no operator named it")
    return addresses[0]


def _is_this_machine(address: str) -> bool:
    """A server may have a public address of its own, with services that only a firewall hides."""
    with suppress(OSError), socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
        probe.bind((address, 0))
        return True
    return False


async def _read(response: httpx2.Response, max_bytes: int) -> Answer:
    body = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > max_bytes:
                raise NoAnswerError(f"the answer is longer than {max_bytes:,} bytes")
    finally:
        await response.aclose()
    spent = _NOT_PASSED_ON | {b"content-encoding"}
    headers = tuple(pair for pair in response.headers.raw if pair[0].lower() not in spent)
    return Answer(response.status_code, headers, bytes(body))


@cache
def _transport() -> httpx2.AsyncHTTPTransport:
    """A bare transport keeps no cookies, so nothing passes from one conversation to another."""
    return httpx2.AsyncHTTPTransport(limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0))
