"""What a browser shows and what can be done in it: all that the policy knows of a site."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Literal, NamedTuple, Protocol

from worker.site_rules import SiteRules

Kind = Literal["text", "link", "button", "field", "select", "choice"]
Verb = Literal["click", "type", "select", "back", "home", "open"]
Fault = Literal["", "stale", "blocked", "failed"]


class Element(NamedTuple):
    """One control, or one text node outside any control.

    A link or button is one element with all its text, unless it wraps headings or paragraphs, as a
    card does: then each text inside is an element of that kind. A `choice` is a radio or a checkbox.
    A picture outside any control is a text element with no text, and its `alt` as the label.
    """

    tag: str
    kind: Kind
    text: str  # whitespace folded; empty for fields, selects and choices
    path: tuple[int, ...]  # its ancestors below <body>, outermost first, numbered in document order
    value: str = ""  # a field's content, a select's chosen option's text, a choice's value
    served: str = ""  # `value` as the page arrived: the two differ until the form is sent
    label: str = ""  # from <label>, aria-label, placeholder or title
    id: str = ""
    classes: str = ""
    href: str = ""  # absolute
    options: tuple[str, ...] = ()  # the texts of a select's enabled options
    input_type: str = ""
    maximum: str = ""  # a field's max attribute
    required: bool = False
    disabled: bool = False
    current: bool = False  # aria-current, aria-selected, aria-pressed or checked
    heading: int = 0  # 1-6 in h1-h6; 7 in th, caption, legend, dt or summary
    column: int = -1  # index of the element that heads its table column
    region: str = ""  # the nearest header, nav, main, aside, footer or dialog
    form: int = -1  # index in `Page.forms`
    moment: str = ""  # the date that its own or a box's attributes give, or the tab that opens its box


class Event(NamedTuple):
    """A showing as the page's schema.org data states it."""

    name: str
    start: str  # ISO 8601, as written
    url: str = ""
    sold_out: bool = False


@dataclass(frozen=True, slots=True)
class Form:
    method: str  # "get" or "post"
    action: str  # absolute
    hidden: tuple[tuple[str, str], ...] = ()  # its hidden fields, an idempotency key among them


@dataclass(frozen=True, slots=True)
class Permit:
    """Lets one request out: one that the site's rules give this effect, or with no such rule, the form."""

    effect: Literal["purchase", "cancellation"]
    form: Form | None = None


@dataclass(frozen=True, slots=True)
class Page:
    snapshot: str  # a digest of the address and the elements, so equal pages have equal ones
    url: str
    title: str
    elements: tuple[Element, ...]
    forms: tuple[Form, ...] = ()
    status: int = 200
    # Why the action did nothing: the page had changed, a request had no permit, or it was impossible.
    fault: Fault = ""
    # The permitted request left in this step. Then there is no fault, and `status` and `url` tell of
    # any failure since; status 0 is no answer, or a redirect away from the site.
    sent: bool = False
    issued: tuple[tuple[str, str], ...] = ()  # the ids and codes in a JSON answer that accepted it
    boxes: tuple[str, ...] = ()  # by the numbers in the elements' paths: "tag class class #id"
    events: tuple[Event, ...] = ()
    truncated: bool = False  # it has more elements than are read

    @property
    def text(self) -> str:
        return "\n".join(element.text or element.value for element in self.elements)


@dataclass(frozen=True, slots=True)
class Action:
    """`type` replaces a field's content, and presses Enter where its GET form has no button."""

    verb: Verb
    snapshot: str = ""
    element: int = -1  # index in that snapshot's elements
    text: str = ""  # what to type, or the text of the option to select
    secret: bool = False  # the text is personal: pictures mask it, and logs never hold it

    def __repr__(self) -> str:
        text = "<secret>" if self.secret else self.text
        return (
            f"Action(verb={self.verb!r}, snapshot={self.snapshot!r}, element={self.element}, text={text!r})"
        )


class BrowserUnavailableError(Exception):
    """No worker or no site answered. Whether a permitted request went out is unknown."""


class PageTooLargeError(BrowserUnavailableError):
    """Asking again will not help."""


class Browser(Protocol):
    """One conversation's tab, confined to the site's origins."""

    def observe(self) -> Page:
        """The page now; at first the home page, or where a stored session left off."""

    def act(self, action: Action, permit: Permit | None = None) -> Page:
        """Do it and return the page that follows. `admission.admit` says which requests leave."""

    def open(self, url: str) -> Page:
        """GET an address of the site: for the crawl, and to reopen a checkout after a crash."""

    def rules(self) -> SiteRules:
        """Those that this browser was given, joined with those that the site publishes."""

    def robots(self) -> str:
        """The text of the site's robots.txt, or nothing."""


def unanswered(url: str, status: int = 0) -> Page:
    """What follows a permitted request where there is no page to show."""
    return Page(digest(url, ()), url, "", (), status=status, sent=True)


def digest(url: str, elements: Iterable[Element]) -> str:
    """A page's snapshot id."""
    lines = [f"{e.kind}|{e.text}|{e.value}|{e.label}|{e.href}|{e.current}|{e.disabled}" for e in elements]
    return blake2b("\n".join([url, *lines]).encode(errors="replace"), digest_size=8).hexdigest()


def form_to_json(form: Form) -> dict[str, Any]:
    return {"method": form.method, "action": form.action, "hidden": [list(pair) for pair in form.hidden]}


def form_from_json(data: Mapping[str, Any]) -> Form:
    return Form(data["method"], data["action"], tuple((name, value) for name, value in data["hidden"]))


def page_to_json(page: Page) -> dict[str, Any]:
    """Fields go by name and defaults are left out, so a stored page survives the addition of a field."""
    markups = {markup: number for number, markup in enumerate(dict.fromkeys(page.boxes))}
    return {
        "snapshot": page.snapshot,
        "url": page.url,
        "title": page.title,
        "elements": [
            {
                name: value
                for (name, default), value in zip(_DEFAULTS, element, strict=True)
                if value != default
            }
            for element in page.elements
        ],
        "forms": [form_to_json(form) for form in page.forms],
        "status": page.status,
        "fault": page.fault,
        **({"issued": [list(pair) for pair in page.issued]} if page.issued else {}),
        **({"sent": True} if page.sent else {}),
        "markups": list(markups),
        "boxes": [markups[box] for box in page.boxes],
        "events": [list(event) for event in page.events],
        "truncated": page.truncated,
    }


def page_from_json(data: Mapping[str, Any]) -> Page:
    elements = tuple(
        Element(**{**each, "path": tuple(each["path"]), "options": tuple(each.get("options", ()))})
        for each in data["elements"]
    )
    forms = tuple(form_from_json(form) for form in data["forms"])
    return Page(
        *(data["snapshot"], data["url"], data["title"], elements, forms, data["status"], data["fault"]),
        boxes=tuple(data["markups"][number] for number in data.get("boxes", ())),
        events=tuple(Event(*event) for event in data.get("events", ())),
        truncated=data.get("truncated", False),
        sent=data.get("sent", False),
        issued=tuple((name, value) for name, value in data.get("issued", ())),
    )


_DEFAULTS = tuple((name, Element._field_defaults.get(name)) for name in Element._fields)
