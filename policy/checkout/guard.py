"""The purchase guard: fixed rules for what an action may send. The browser denies all that has no permit.

The network's labels can make these rules stricter, never looser.
"""

import re
from dataclasses import dataclass

from policy.checkout.review import values_missing
from policy.pages.labels import Label
from policy.pages.links import looks_like_buying
from policy.pages.reading import Reading
from policy.pages.values import amounts_in
from policy.schema.order import Order
from worker.page import Action, Form, Page, Permit
from worker.site_rules import NEEDS_CONSENT, SiteRules

_TOTAL_WORD = re.compile(
    r"(?i)\b((?:sub)?totale?|amount|balance|due|to pay|you(?: will|'ll)? pay|summe?|gesamt\w*)\b"
    r"|合計|总计|합계|итого"
)
_SECRET_FIELD = re.compile(r"(?i)card.?(?:n[ou]|holder)|cc-|cvv|cvc|expir|iban")
_EDITS = re.compile(
    r"(?i)\W*(cancel|clear|remove|delete|reset|add|edit|change|amend|back|go back|return|start)\b"
)
_AROUND_THE_PAGE = ("header", "nav", "footer", "dialog")
NO_CONSENT = "the customer has not agreed to a summary"


@dataclass(frozen=True, slots=True)
class Verdict:
    permit: Permit | None = None
    refusal: str = ""


def judge(
    reading: Reading, action: Action, rules: SiteRules, agreed: Order | None, cancelling: bool = False
) -> Verdict:
    """`agreed` is the order that has consent; `cancelling` is consent to cancel this page's order."""
    page, index = reading.page, action.element
    form, clicks = form_of(page, index), action.verb == "click"
    if clicks and index in purchase_controls(reading, rules):
        if agreed is None:
            return Verdict(refusal=NO_CONSENT)
        if missing := values_missing(reading, agreed):
            return Verdict(refusal=f"the page does not show the agreed {', '.join(missing)}")
        return Verdict(Permit("purchase", form if form and form.method != "get" else None))
    if clicks and cancelling and Label.CANCEL in reading.labels[index] and rules.has("cancellation"):
        return Verdict(Permit("cancellation"))
    if clicks and form and form.method != "get" and page.elements[index].kind == "button":
        effect = _effect(page, index, rules)
        if effect is None and not rules.has("purchase"):
            return Verdict(refusal="nothing says what this form does, so it is not sent")
        return Verdict(refusal=NO_CONSENT * (effect in NEEDS_CONSENT and not _is_shared(form, rules)))
    return Verdict(refusal="this may buy or cancel something" * _may_act(reading, action, rules))


def form_of(page: Page, index: int) -> Form | None:
    number = page.elements[index].form
    return page.forms[number] if number >= 0 and not page.elements[index].href else None


def purchase_controls(reading: Reading, rules: SiteRules) -> list[int]:
    """The buttons of the page's one purchase. With several, or one that needs more, there are none."""
    page = reading.page
    if any(
        each.input_type == "password"
        or (each.kind == "field" and _SECRET_FIELD.search(f"{each.label} {each.id}"))
        for each in page.elements
        if each.region not in _AROUND_THE_PAGE
    ):
        return []
    labelled = [
        index for index in reading.usable(Label.PURCHASE) if page.elements[index].kind in ("button", "link")
    ]
    if rules.has("purchase"):
        rivals = [i for i, each in enumerate(page.elements) if _effect(page, i, rules) == "purchase"]
        # A script's request is known only as it leaves, and the browser checks it then.
        found = [
            i
            for i in labelled
            if i in rivals or (not rivals and not page.elements[i].href and _effect(page, i, rules) is None)
        ]
    else:
        rivals = [
            i
            for i, each in enumerate(page.elements)
            if _posts(page, i) and each.region not in _AROUND_THE_PAGE
        ]
        found = [index for index in labelled if index in rivals]
    unknown = (
        i
        for i, each in enumerate(page.elements)
        if found and not reading.directory.checkout.goes_on_with(each)
    )
    rivals += [index for index in unknown if _may_buy_too(page, index, rules)]
    targets = {page.elements[i].href or form_of(page, i) or i for i in (*rivals, *found)}
    return found if len(targets) == 1 else []


def _may_buy_too(page: Page, index: int, rules: SiteRules) -> bool:
    """Whether a control offers to buy by a request that no rule can speak for in advance."""
    element = page.elements[index]
    if element.kind not in ("button", "link") or element.region in _AROUND_THE_PAGE or element.disabled:
        return False
    if rules.has("purchase") and (element.href or form_of(page, index)):
        return False
    return looks_like_buying(element._replace(href=""), rules) and not _EDITS.match(element.text)


def can_be_sent(page: Page, button: int) -> bool:
    form = page.elements[button].form
    needed = (each for each in page.elements if each.required and each.form == form >= 0)
    ticked = any(each.current for each in page.elements if each.form == form and each.input_type == "radio")
    return all(
        each.current or (ticked and each.input_type == "radio") if each.kind == "choice" else each.value
        for each in needed
    )


def is_dead_end(reading: Reading, rules: SiteRules) -> bool:
    """Whether the only ways on from this page of a checkout are forms that nothing allows."""
    onward = reading.usable(Label.PROCEED)
    return (
        not rules.has("purchase")
        and bool(onward)
        and all(
            _posts(reading.page, index) and _effect(reading.page, index, rules) is None for index in onward
        )
    )


def _posts(page: Page, index: int) -> bool:
    form = form_of(page, index)
    return page.elements[index].kind == "button" and form is not None and form.method != "get"


def _effect(page: Page, index: int, rules: SiteRules) -> str | None:
    """What the rules say of the control's request. Where they go by its fields, it may be the gravest."""
    element, form = page.elements[index], form_of(page, index)
    if element.href:
        return rules.effect_of("GET", element.href)
    return rules.effect_of(form.method, form.action, None) if form and element.kind == "button" else None


def _is_shared(form: Form, rules: SiteRules) -> bool:
    """Whether a preparation has the same address, so that only the browser can tell the two apart."""
    return any(
        rule.effect not in NEEDS_CONSENT and rule.matches(form.method, form.action, rule.fields)
        for rule in rules.requests
    )


def _may_act(reading: Reading, action: Action, rules: SiteRules) -> bool:
    """Whether a link, a GET form or a script that sets the address might do more than show a page."""
    page = reading.page
    element, form = page.elements[action.element], form_of(page, action.element)
    if action.verb != "click" or element.kind in ("choice", "field", "select"):
        return form is not None and form.method == "get" and looks_like_buying(form.action, rules)
    address = element.href or (form.action if form else "")
    if not address.startswith("http") and rules.has("purchase"):
        return False
    if address and rules.effect_of("GET", address):
        return looks_like_buying(address, rules)
    is_last_step = (
        element.region not in _AROUND_THE_PAGE and not rules.has("purchase") and _shows_a_total(reading)
    )
    is_stepper = element.text in ("+", "-", "−", "–")
    return (
        looks_like_buying(element, rules, address, reading.directory.films)
        or not reading.labels[action.element].isdisjoint((Label.PURCHASE, Label.CANCEL))
        or (is_last_step and not is_stepper)
    )


def _shows_a_total(reading: Reading) -> bool:
    lines = [each.text for each in reading.page.elements]
    stated = (
        _TOTAL_WORD.search(line) and amounts_in(" ".join(lines[at : at + 2])) for at, line in enumerate(lines)
    )
    return bool(reading.having(Label.TOTAL)) or any(stated)
