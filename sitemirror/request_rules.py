"""What the site tells Usher about itself, so that Usher can sell here with no lesson. It gives no labels."""

import datetime as dt
import hashlib
import json
from collections.abc import Iterable

from sitemirror.catalogue import Theatre

PATH = "/.well-known/usher.json"
# Every POST of the site belongs here: Usher's browser sends no other.
REQUESTS = (
    {"method": "GET", "path": "/**", "effect": "read"},
    {"method": "POST", "path": "/cookies", "effect": "preparation"},
    {"method": "POST", "path": "/newsletter", "effect": "read"},  # the form stores nothing
    {"method": "POST", "path": "/tickets", "effect": "preparation"},
    {"method": "POST", "path": "/cart", "effect": "preparation"},
    {"method": "POST", "path": "/cart/release", "effect": "preparation"},
    {"method": "POST", "path": "/checkout", "effect": "purchase", "idempotency_key": "key"},
    {"method": "POST", "path": "/orders/*/cancel", "effect": "cancellation"},
)
_REQUESTS_PER_SECOND = 100_000  # the site is Usher's own


def published(theatres: Iterable[Theatre], now: dt.datetime, edition: str) -> str:
    """`edition` names the listings on sale. The days on sale move on at midnight, so the date counts too."""
    own_zone = getattr(now.tzinfo, "key", "UTC")
    return json.dumps(
        {
            "version": 1,
            "requests": REQUESTS,
            "timezones": {theatre.name: theatre.timezone or own_zone for theatre in theatres},
            "listings_version": hashlib.sha256(f"{edition} {now.date()}".encode()).hexdigest()[:16],
            "requests_per_second": _REQUESTS_PER_SECOND,
        }
    )
