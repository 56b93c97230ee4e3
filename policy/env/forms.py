"""HTML forms as Chromium validates and sends them, for the in-process browser."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from urllib.parse import quote_plus

from selectolax.lexbor import LexborHTMLParser, LexborNode

from worker import dom

_BUTTONS = ("submit", "image", "button", "reset")
_EMAIL = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[a-z0-9-]+(\.[a-z0-9-]+)*", re.ASCII | re.IGNORECASE)


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    """The node, then its ancestors."""
    while node is not None and node.tag != "body":
        yield node
        node = node.parent


def by_id(document: LexborHTMLParser, name: str | None) -> LexborNode | None:
    return next((node for node in document.css("[id]") if node.id == name), None)


def owner(document: LexborHTMLParser, control: LexborNode) -> LexborNode | None:
    if name := control.attributes.get("form"):
        return by_id(document, name)
    return next((node for node in lineage(control) if node.tag == "form"), None)


def controls_of(document: LexborHTMLParser, form: LexborNode | None) -> list[LexborNode]:
    """The form's enabled controls, hidden ones included."""
    wanted = form.mem_id if form else None
    return [
        control
        for control in document.css("input, select, textarea, button")
        if (found.mem_id if (found := owner(document, control)) else None) == wanted
        and not is_disabled(control)
    ]


def is_disabled(control: LexborNode) -> bool:
    return "disabled" in control.attributes or any(
        node.tag == "fieldset" and "disabled" in node.attributes for node in lineage(control)
    )


def entries(controls: list[LexborNode], submitter: LexborNode | None) -> list[tuple[str, str]]:
    pairs = []
    for control in controls:
        attributes = control.attributes
        if dom.control_type(control.tag, attributes) in _BUTTONS:
            pressed = submitter is not None and control.mem_id == submitter.mem_id
            value = attributes.get("value") or "" if pressed else None
        else:
            value = _value(control)
        if (name := attributes.get("name")) and value is not None:
            pairs.append((name, value))
    return pairs


def encode(pairs: list[tuple[str, str]]) -> str:
    encoded = "&".join(f"{quote_plus(name, '*')}={quote_plus(value, '*')}" for name, value in pairs)
    return encoded.replace("~", "%7E")


def all_valid(controls: list[LexborNode]) -> bool:
    checked = {each.attributes.get("name") for each in controls if dom.is_checked(each.attributes)}
    return all(_is_valid(control, checked) for control in controls)


def _value(control: LexborNode) -> str | None:
    attributes = control.attributes
    if control.tag == "select":
        option = dom.chosen_option(attributes, dom.options_of(control))
        return option.value if option and option.enabled else None
    if dom.control_type(control.tag, attributes) in ("radio", "checkbox"):
        return dom.choice_value(attributes) if dom.is_checked(attributes) else None
    return dom.field_value(control, attributes)


def _is_valid(control: LexborNode, checked_names: set[str | None]) -> bool:
    attributes = control.attributes
    kind = dom.control_type(control.tag, attributes)
    if kind in _BUTTONS or kind == "hidden" or "readonly" in attributes:
        return True
    if kind == "radio":
        return "required" not in attributes or attributes.get("name") in checked_names
    if not (value := _value(control)):
        return "required" not in attributes
    if kind == "number":
        return _number_fits(value, attributes)
    if kind == "date":
        return (attributes.get("min") or value) <= value <= (attributes.get("max") or value)
    if kind == "email" and not _EMAIL.fullmatch(value):
        return False
    try:
        return re.fullmatch(attributes.get("pattern") or "(?s).*", value) is not None
    except re.error:  # browsers ignore a broken pattern
        return True


def _number_fits(value: str, attributes: dom.Attributes) -> bool:
    number, low, high = _number(value), _number(attributes.get("min")), _number(attributes.get("max"))
    if number is None or (low is not None and number < low) or (high is not None and number > high):
        return False
    start = low if low is not None else _number(attributes.get("value")) or 0
    steps = (number - start) / (_number(attributes.get("step")) or 1)
    return attributes.get("step") == "any" or steps == steps.to_integral_value()


def _number(text: str | None) -> Decimal | None:
    try:
        number = Decimal(text or "")
    except InvalidOperation:
        return None
    return number if number.is_finite() else None
