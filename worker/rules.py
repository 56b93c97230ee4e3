"""What any browser of ours may do: where it may go, which actions are possible, and what `back` means."""

import re
from dataclasses import dataclass, replace

from worker.admission import is_on_site
from worker.page import Action, Fault, Page
from worker.site_rules import SiteRules

_MAX_TRAIL = 20
_ACCEPTED_TEXT = {
    "number": re.compile(r"(-?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?)?"),
    "date": re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})?"),
}


def refusal(page: Page, action: Action, home: str, rules: SiteRules) -> Fault:
    """Why this action on an element cannot be tried, if so."""
    if action.snapshot != page.snapshot:
        return "stale"
    if not 0 <= action.element < len(page.elements) or (element := page.elements[action.element]).disabled:
        return "failed"
    if action.verb == "type":
        accepted = _ACCEPTED_TEXT.get(element.input_type)
        fits = element.kind == "field" and (not accepted or accepted.fullmatch(action.text))
        return "" if fits else "failed"
    if action.verb == "select":
        return "" if action.text in element.options else "failed"
    leaves = element.href and not element.href.lower().startswith("javascript:")
    return "blocked" if leaves and not is_on_site(element.href, home, rules) else ""


def presses_enter(page: Page, index: int) -> bool:
    """Whether typing into this field also sends its form, there being no other way to."""
    form = page.elements[index].form
    if form < 0 or page.forms[form].method != "get":
        return False
    return not any(element.kind == "button" and element.form == form for element in page.elements)


@dataclass(frozen=True, slots=True)
class Trail:
    """The addresses reached by GET. Going back GETs one afresh, so it never sends a form again."""

    addresses: tuple[str, ...] = ()
    posted: bool = False  # the page now is the answer to a POST

    def arrive(self, url: str, posted: bool) -> "Trail":
        if posted or self.addresses[-1:] == (url,):
            return replace(self, posted=posted)
        return Trail((*self.addresses, url)[-_MAX_TRAIL:])

    def back(self) -> "Trail":
        """The trail whose last address is the one to go back to; empty where there is none."""
        return Trail(self.addresses if self.posted else self.addresses[:-1])
