"""A page's forms and what their fields hold, noted while the page is read."""

from collections.abc import Callable

from worker import dom
from worker.dom import MAX_DEPTH, Attributes, Node
from worker.page import Element, Form


class Forms:
    """Each form goes by a key, since a control may name one that comes later in the page."""

    def __init__(self) -> None:
        self._attributes: dict[str, Attributes] = {}
        self._hidden_fields: dict[str, list[tuple[str, str]]] = {}
        # A button with its own method or action makes a form of its own.
        self._indexes: dict[tuple[str, str, str], int] = {}

    def note(self, attributes: Attributes) -> str:
        key = attributes.get(":form") or attributes.get("id") or f" {len(self._attributes)}"
        self._attributes[key] = attributes
        return key

    def note_unseen(self, node: Node, enclosing: str, depth: int) -> None:
        """Forms and their hidden fields count wherever they are."""
        attributes = node.attributes
        if node.tag == "form":
            enclosing = self.note(attributes)
        elif node.tag == "input" and dom.control_type("input", attributes) == "hidden":
            self._note_hidden_field(attributes, enclosing)
        if depth < MAX_DEPTH:
            for child in node.iter():
                self.note_unseen(child, enclosing, depth + 1)

    def index(self, key: str, method: str = "", action: str = "") -> int:
        return self._indexes.setdefault((key, method, action), len(self._indexes)) if key else -1

    def index_for(self, control: Attributes, enclosing: str) -> int:
        method, action = control.get("formmethod") or "", control.get("formaction") or ""
        return self.index(_owner(control, enclosing), method, action)

    def by_index(self, url: str, absolute: Callable[[str], str]) -> tuple[Form, ...]:
        forms = []
        for key, own_method, own_action in self._indexes:
            attributes = self._attributes.get(key, {})
            method = "post" if (own_method or attributes.get("method") or "").lower() == "post" else "get"
            action = own_action or attributes.get("action")
            address = absolute(action).partition("#")[0] if action else url
            forms.append(Form(method, address, tuple(self._hidden_fields.get(key, ()))))
        return tuple(forms)

    def _note_hidden_field(self, attributes: Attributes, enclosing: str) -> None:
        if (name := attributes.get("name")) and "disabled" not in attributes:
            fields = self._hidden_fields.setdefault(_owner(attributes, enclosing), [])
            fields.append((name, attributes.get("value") or ""))


def with_content(element: Element, node: Node, attributes: Attributes, label: str) -> Element:
    element = element._replace(label=label or element.label, required="required" in attributes)
    if element.tag == "select":
        options = dom.options_of(node)
        chosen, served = dom.chosen_option(attributes, options), dom.served_option(options)
        return element._replace(
            kind="select",
            value=chosen.text if chosen else "",
            served=served.text if served else "",
            options=tuple(option.text for option in options if option.enabled),
        )
    if element.input_type in ("radio", "checkbox"):
        value = dom.choice_value(attributes)
        return element._replace(kind="choice", value=value, served=value, current=dom.is_checked(attributes))
    return element._replace(
        value=dom.field_value(node, attributes),
        served=dom.served_value(node, attributes),
        maximum=attributes.get("max") or "",
    )


def _owner(attributes: Attributes, enclosing: str) -> str:
    return attributes.get(":form") or attributes.get("form") or enclosing
