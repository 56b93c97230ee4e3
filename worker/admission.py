"""Which requests may leave a browser. Chromium's gate and the in-process browser both ask here."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

from worker.addresses import origin_of
from worker.page import Action, Form, Page, Permit
from worker.site_rules import NEEDS_CONSENT, Effect, SiteRules

Admission = Literal["free", "permitted", "denied"]
Fields = tuple[tuple[str, str], ...]
_ISSUED = re.compile(
    r"(?i)((data|order|booking|reservation)\.)?(order|booking|reservation|confirmation)?_?(id|code|ref|reference|number)"
    r"=(?!null$|false$|0$)[\w-]{1,40}"
)


@dataclass(frozen=True, slots=True)
class Outgoing:
    method: str
    url: str
    fields: Fields | None = ()  # of its body; None where that cannot be read
    embedded: bool = False  # a script, a style, data or a frame, rather than the tab's own page
    continues: bool = False  # a 307 or 308 answered the permitted request with this address


def admit(request: Outgoing, home: str, rules: SiteRules, permit: Permit | None = None) -> Admission:
    """Once a request is `permitted`, pass the permit again only with one that `continues` it."""
    method = "GET" if request.method == "HEAD" else request.method
    effect = effect_of(request, rules)
    if not is_on_site(request.url, home, rules):
        only_loads = method == "GET" and request.embedded and not request.continues
        return "free" if only_loads and origin_of(request.url) and effect not in NEEDS_CONSENT else "denied"
    if permit and (effect == permit.effect or effect not in NEEDS_CONSENT):
        if request.continues:
            return "permitted"
        if rules.has(permit.effect):
            if effect == permit.effect and (permit.form is None or is_form(request, permit.form)):
                return "permitted"
        elif method == "POST" and permit.form and is_form(request, permit.form):
            return "permitted"
    if effect in NEEDS_CONSENT:
        return "denied"
    return "free" if effect or method == "GET" else "denied"


def effect_of(request: Outgoing, rules: SiteRules) -> Effect | None:
    names = (
        None
        if request.fields is None
        else [each for name, value in request.fields for each in (name, f"{name}={value}")]
    )
    return rules.effect_of("GET" if request.method == "HEAD" else request.method, request.url, names)


def is_on_site(url: str, home: str, rules: SiteRules) -> bool:
    origin = origin_of(url)
    return bool(origin) and (origin == origin_of(home) or origin in map(origin_of, rules.origins))


def permit_for(page: Page, action: Action, permit: Permit | None) -> Permit | None:
    """A permit that names a form is good only on one of that form's controls."""
    if permit is None or permit.form is None:
        return permit
    form = page.elements[action.element].form
    return permit if form >= 0 and page.forms[form] == permit.form else None


def is_form(request: Outgoing, form: Form) -> bool:
    """Whether the request is that form: the same address, and its hidden fields unchanged."""
    (*place, query), (*action, action_query) = _place(request.url), _place(form.action)
    if request.method.lower() != form.method or place != action:
        return False
    if form.method == "get":
        fields: Fields | None = tuple(parse_qsl(urlsplit(request.url).query, keep_blank_values=True))
    else:
        fields = request.fields if query == action_query else None
    # Other text is sent in the page's own encoding and with its line ends changed.
    hidden = {pair for pair in form.hidden if all(text.isascii() and text.isprintable() for text in pair)}
    return fields is not None and hidden <= set(fields)


def fields_in(content_type: str, body: bytes) -> Fields | None:
    """A form's fields, or a JSON body's, where `{"a": [{"b": 1}]}` has `a` and `a.b`. None for any other."""
    kind, options = parse_options_header(content_type.strip())
    if not body:
        return ()
    with suppress(ValueError, RecursionError):
        if body.lstrip()[:1] in (b"{", b"["):  # scripts send JSON under any type
            return tuple(_json_fields(json.loads(body), ""))
        if kind.lower() == "application/x-www-form-urlencoded":
            return tuple(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
        if kind.lower() == "multipart/form-data":
            _, form, files = FormDataParser(silent=False).parse(
                BytesIO(body), kind.lower(), len(body), options
            )
            return (*form.items(multi=True), *((name, "") for name in files))
    return None


def issued_in(status: int, body: bytes) -> Fields:
    """What could name a new order in an answer of success. Nothing else of an answer is kept."""
    fields = fields_in("", body) if status in (200, 201) and body.lstrip()[:1] == b"{" else None
    return tuple((name, value) for name, value in fields or () if _ISSUED.fullmatch(f"{name}={value}"))


def _json_fields(value: object, prefix: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for each in value:
            yield from _json_fields(each, prefix)
    elif isinstance(value, dict):
        for name, each in value.items():
            plain = "" if isinstance(each, list | dict) else json.dumps(each)
            yield prefix + name, each if isinstance(each, str) else plain
            yield from _json_fields(each, f"{prefix}{name}.")


def _place(url: str) -> tuple[str, str, str]:
    if not (origin := origin_of(url)):
        return "", "", ""
    parts = urlsplit(url)
    return origin, unquote(parts.path) or "/", unquote(parts.query)
