"""Who may connect, and what a page may load."""

import hmac
from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from flask import Response, request

from service.settings import Settings

POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors {ancestors}"
)


def same_origin(environ: Mapping[str, Any], settings: Settings) -> bool:
    """Whether a request comes from one of our own pages, or from no page at all."""
    origin = environ.get("HTTP_ORIGIN")
    if not origin:
        return True
    hosts = (environ.get("HTTP_HOST", ""), urlsplit(settings.public_url).netloc)
    return any(
        origin.lower() == f"{scheme}://{host}".lower()
        for scheme in ("http", "https")
        for host in hosts
        if host
    )


def is_direct_loopback(environ: Mapping[str, Any]) -> bool:
    """A request that a proxy on this machine passed on is not direct."""
    if "HTTP_X_FORWARDED_FOR" in environ or "HTTP_FORWARDED" in environ:
        return False
    try:
        return ip_address(environ.get("REMOTE_ADDR", "")).is_loopback
    except ValueError:
        return False


def presented_token() -> str:
    """From the Authorization header or, as Rasa's clients send it, the query."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else request.args.get("token", "")


def presents(secret: str) -> bool:
    return hmac.compare_digest(presented_token().encode(errors="replace"), secret.encode())


def add_headers(response: Response, settings: Settings) -> Response:
    embeddable = request.endpoint == "pages.chat" and settings.embed_origins
    ancestors = " ".join(settings.embed_origins) if embeddable else "'none'"
    response.headers.setdefault("Content-Security-Policy", POLICY.format(ancestors=ancestors))
    response.headers.setdefault("X-Content-Type-Options", "nosniff")
    response.headers.setdefault("Referrer-Policy", "same-origin")
    return response
