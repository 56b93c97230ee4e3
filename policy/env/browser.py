"""A Browser that calls the site's handler directly and runs no scripts: the one that training uses."""

from dataclasses import replace
from typing import Protocol
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from policy.env import forms
from sitemirror.http import Request, Response
from worker import dom
from worker.addresses import resolve
from worker.admission import Fields, Outgoing, admit, permit_for
from worker.page import Action, BrowserUnavailableError, Fault, Form, Page, Permit, unanswered
from worker.reading import Reading, read_page
from worker.rules import Trail, presses_enter, refusal
from worker.site_rules import NO_RULES, WELL_KNOWN, SiteRules, published_rules

HOME = "http://cinema.test/"
_MAX_REDIRECTS = 10
_MAX_CONTINUATIONS = 3
_LEFT_AS_TYPED = "!#$%&'()*+,/:;=?@[]|"
_NO_ROLES: frozenset[str] = frozenset()


class Site(Protocol):
    def handle(self, request: Request) -> Response: ...


class InProcessBrowser:
    def __init__(self, site: Site, home: str = HOME, rules: SiteRules | None = None) -> None:
        self.site = site
        self.home = home
        self.cookies: dict[str, str] = {}
        self._given = rules or NO_RULES
        self._rules: SiteRules | None = None
        self._published = NO_RULES
        self._permit: Permit | None = None
        self._sent = False
        self._asked = ""  # the last page's address, whether or not it came
        self._trail = Trail()
        self._document: LexborHTMLParser
        self._reading: Reading | None = None

    def observe(self) -> Page:
        if self._reading is None:
            self._load(self.home)
        return self._current().page

    def open(self, url: str) -> Page:
        return self._after(self._load(resolve(self.home, url)))

    def rules(self) -> SiteRules:
        """A site's published rules are read once, and again whenever the browser goes home."""
        if self._rules is None:
            said = published_rules(
                self._file(WELL_KNOWN) or self._file(WELL_KNOWN)
            )  # as the worker asks twice
            self._published = said if said != NO_RULES else self._published.denials()
            self._rules = self._given.joined(self._published)
        return self._rules

    def robots(self) -> str:
        return self._file("/robots.txt")

    def act(self, action: Action, permit: Permit | None = None) -> Page:
        self._sent = False
        try:
            page = self._act(action, permit)
        except BrowserUnavailableError:
            if not self._sent:
                raise
            return unanswered(self._asked)
        finally:
            sent, self._sent, self._permit = self._sent, False, None
        if not sent:
            return page
        return unanswered(self._asked) if page.fault else replace(page, sent=True)

    def _act(self, action: Action, permit: Permit | None) -> Page:
        page = self.observe()
        if action.verb == "home":
            self._rules = None
            return self.open(self.home)
        if action.verb == "back":
            return self._after(self._back())
        if fault := refusal(page, action, self.home, self.rules()):
            return self._after(fault)
        self._permit = permit_for(page, action, permit)
        node, element = self._nodes()[action.element], page.elements[action.element]
        form = page.forms[element.form] if element.form >= 0 else None
        if action.verb == "type":
            return self._after(
                self._type(node, action.text, form if presses_enter(page, action.element) else None)
            )
        if action.verb == "select":
            return self._after(self._select(node, action.text))
        return self._after(self._follow(element.href) if element.href else self._click(node, form))

    def roles(self, page: Page) -> tuple[frozenset[str], ...]:
        """What each element of the current page truly shows, where the site marks that for the teacher."""
        if page.snapshot != self._current().page.snapshot:
            raise ValueError("roles are known only for the page that the browser is on")
        roles = []
        for element, node in zip(page.elements, self._nodes(), strict=False):
            whole_control = element.kind != "text" and not _is_part_of_card(node)
            marked = node.css("[data-role]") if whole_control else ()
            words = " ".join(each.attrs.get("data-role") or "" for each in (node, *marked))
            roles.append(frozenset(words.split()) if words else _NO_ROLES)
        return tuple(roles)

    def _current(self) -> Reading:
        if self._reading is None:
            raise BrowserUnavailableError("the site's home page leads away from the site")
        return self._reading

    def _nodes(self) -> list[LexborNode]:
        return self._current().nodes  # type: ignore[return-value]

    def _after(self, fault: Fault) -> Page:
        return replace(self.observe(), fault=fault) if fault else self.observe()

    def _back(self) -> Fault:
        trail = self._trail.back()
        if not trail.addresses:
            return "failed"
        self._trail = Trail(trail.addresses[:-1])
        return self._load(resolve(self.home, trail.addresses[-1]))

    def _follow(self, href: str) -> Fault:
        address, is_fragment, _ = href.partition("#")
        stays = href.startswith("javascript:") or (is_fragment and address == self.observe().url)
        return "" if stays else self._load(address)

    def _click(self, node: LexborNode, form: Form | None) -> Fault:
        """Act on the nearest thing that a click on this node would reach."""
        for target in forms.lineage(node):
            kind = dom.control_type(target.tag, target.attributes)
            if kind in ("submit", "image") and form:
                return self._submit(target, form)
            if kind in ("radio", "checkbox"):
                return self._check(target, kind)
            if kind or target.tag in ("select", "textarea"):
                return ""
            if target.tag == "label":
                return self._click_label(target)
        return ""

    def _click_label(self, label: LexborNode) -> Fault:
        name = label.attributes.get("for")
        control = forms.by_id(self._document, name) if name else label.css_first("input")
        if control is None or forms.is_disabled(control):
            return ""
        kind = dom.control_type(control.tag, control.attributes)
        return self._check(control, kind) if kind in ("radio", "checkbox") else ""

    def _check(self, control: LexborNode, kind: str) -> Fault:
        checked = kind == "radio" or not dom.is_checked(control.attributes)
        if kind == "radio" and (name := control.attributes.get("name")):
            for other in forms.controls_of(self._document, forms.owner(self._document, control)):
                if other.attributes.get("name") == name:
                    other.attrs[":checked"] = "false"
        control.attrs[":checked"] = "true" if checked else "false"
        return self._reread()

    def _select(self, select: LexborNode, text: str) -> Fault:
        select.attrs[":value"] = str(dom.option_position(select, text))
        return self._reread()

    def _type(self, field: LexborNode, text: str, form_to_send: Form | None) -> Fault:
        attributes = field.attributes
        limit = attributes.get("maxlength") or ""
        field.attrs[":value"] = text = text[: int(limit)] if limit.isdecimal() else text
        source = attributes.get("data-suggest")
        if source and (target := forms.by_id(self._document, attributes.get("data-suggest-into"))):
            address = f"{resolve(self.observe().url, source)}?{forms.encode([('q', text)])}"
            free = admit(Outgoing("GET", address), self.home, self.rules()) == "free"
            target.inner_html = self._request(address, None).html if free and text.strip() else ""
        self._reread()
        return self._submit(field, form_to_send) if form_to_send else ""

    def _submit(self, control: LexborNode, form: Form) -> Fault:
        owner = forms.owner(self._document, control)
        if owner is None:
            return ""
        controls = forms.controls_of(self._document, owner)
        unchecked = "novalidate" in owner.attributes or "formnovalidate" in control.attributes
        if not (unchecked or forms.all_valid(controls)):
            return "failed"
        entries = forms.entries(controls, control)
        if form.method == "get":
            return self._load(f"{form.action.partition('?')[0]}?{forms.encode(entries)}")
        return self._load(form.action, tuple(entries))

    def _load(self, url: str, posted: Fields | None = None) -> Fault:
        continues = False
        for hop in range(_MAX_REDIRECTS):
            self._asked = url = quote(url.partition("#")[0], safe=_LEFT_AS_TYPED)
            request = Outgoing("GET" if posted is None else "POST", url, posted or (), continues=continues)
            admission = admit(
                request, self.home, self.rules(), self._permit if continues or not self._sent else None
            )
            if admission == "denied":
                return "blocked"
            self._sent |= admission == "permitted"
            response = self._request(url, posted)
            if not response.location:
                self._document = LexborHTMLParser(response.html)
                self._read(url, response.status)
                self._trail = self._trail.arrive(url, posted is not None or admission == "permitted")
                return ""
            repeats = response.status in (307, 308)
            continues = repeats and admission == "permitted" and hop < _MAX_CONTINUATIONS
            url, posted = resolve(url, response.location), posted if repeats else None
        raise BrowserUnavailableError("the site redirects without end")

    def _file(self, path: str) -> str:
        response = self.site.handle(Request("GET", path))
        return response.html if response.status == 200 else ""

    def _request(self, url: str, posted: Fields | None) -> Response:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        method = "GET" if posted is None else "POST"
        response = self.site.handle(
            Request(method, unquote(parts.path) or "/", query, dict(posted or ()), self.cookies)
        )
        if response.cookies:
            self.cookies = {**self.cookies, **response.cookies}
        if (response.status >= 500 or response.status == 429) and not self._sent:
            raise BrowserUnavailableError(f"the site answered {response.status}")
        return response

    def _reread(self) -> Fault:
        page = self.observe()
        self._read(page.url, page.status)
        return ""

    def _read(self, url: str, status: int) -> None:
        head, body = self._document.head, self._document.body
        if head is None or body is None:
            raise BrowserUnavailableError(f"{url} has no body to read")
        title = next((dom.raw_text(node) for node in head.iter() if node.tag == "title"), "")
        self._reading = read_page(body, url, title, status)


def _is_part_of_card(node: LexborNode) -> bool:
    if node.tag in ("a", "button"):
        return node.css_first("p, h1, h2, h3, h4, h5, h6") is not None
    return node.tag not in ("input", "select", "textarea")
