"""A request and its response, free of any framework, so that Flask and the simulator share one handler."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Request:
    method: str  # "GET" or "POST"
    path: str  # percent-decoded
    query: Mapping[str, str] = field(default_factory=dict)
    form: Mapping[str, str] = field(default_factory=dict)
    cookies: Mapping[str, str] = field(default_factory=dict)
    wants_json: bool = False


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    html: str = ""
    location: str = ""  # of a redirect, from the site's root
    cookies: Mapping[str, str] = field(default_factory=dict)  # to set
    content_type: str = "text/html; charset=utf-8"
