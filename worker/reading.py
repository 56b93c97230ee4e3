"""Turns a document tree into a Page. Both browsers read through here, so they see pages alike."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from worker import dom
from worker.addresses import resolve
from worker.dom import HEADINGS, MAX_DEPTH, TEXT, UNREAD, Attributes, Node
from worker.forms import Forms, with_content
from worker.metadata import events_in, moment_in
from worker.page import Element, Kind, Page, digest
from worker.tables import Table, rows_of

# A page is cut off here, so that no site can exhaust a worker.
MAX_ELEMENTS = 20_000
_LONGEST_MARKUP = 100

_REGIONS = frozenset(("header", "nav", "main", "aside", "footer", "dialog"))
_CELLS = frozenset(("td", "th"))
_CONTROLS = frozenset(("a", "button", "input", "select", "textarea"))
_NOTABLE_TAGS = _REGIONS | _CONTROLS | {*HEADINGS, "form", "label", "table", "tr", "fieldset", "img"}
_NOTABLE_ATTRIBUTES = frozenset(("hidden", "inert", "onclick", "role"))
_BUTTON_TEXTS = {"submit": "Submit", "reset": "Reset", "button": "", "image": ""}
_has_word = re.compile(r"[^\W_]").search
_SIGNS = frozenset("$£€¥₹")
_is_a_figure = re.compile(r"\d[\d.,]*").fullmatch
_is_meridiem = re.compile(r"(?i)[ap]\.?m\.?").fullmatch
_is_a_day = re.compile(
    r"(?i)(?=.{3,30}$).*\b(to(day|morrow)|mon|tue|wed|thu|fri|sat|sun|\d\d?[ /.]+\w)"
).match
_new_tuple: Any = tuple.__new__  # four times as fast as a named tuple's own constructor


class Reading(NamedTuple):
    page: Page
    nodes: Sequence[Node]  # for each element: the control, or the text's parent


class _Scope(NamedTuple):
    """What an element inherits from its ancestors."""

    heading: int = 0
    column: int = -1
    region: str = ""
    form: str = ""  # the key of the enclosing form
    label: str = ""
    disabled: bool = False
    table: Table | None = None
    card: Element | None = None  # the link or button whose texts are being split


def read_page(
    body: Node, url: str, title: str, status: int, base: str = "", linked_data: Iterable[str] = ()
) -> Reading:
    """`base` is the address that links are relative to, where it is not the page's own.

    `linked_data` are the texts of the document's JSON-LD scripts.
    """
    reader = _Reader(url, base or url)
    reader.walk(body, "body", body.attributes, (), _Scope())
    elements = reader.labelled_elements()
    page = Page(
        *(
            digest(url, elements),
            url,
            dom.fold(title),
            elements,
            reader.forms.by_index(url, reader.absolute),
            status,
        ),
        boxes=reader.markups(),
        events=tuple(e._replace(url=e.url and reader.absolute(e.url)) for e in events_in(linked_data)),
        truncated=len(reader.elements) > MAX_ELEMENTS,
    )
    return Reading(page, reader.nodes)


class _Reader:
    def __init__(self, url: str, base: str) -> None:
        self.url, self.base = url, base
        self.root = resolve(base, "/").removesuffix("/")
        self.elements: list[Element] = []
        self.nodes: list[Node] = []
        self.count = 0
        self.boxes: dict[int, tuple[str, Attributes]] = {}
        self.moment = ""
        self.sign: tuple[str, tuple[int, ...], int] = "", (), -1
        self.day_tabs: dict[str, str] = {}  # their texts, by the id of the box that each opens
        self.labels: dict[str, str] = {}  # by the id that they are for
        self.labellable: list[int] = []
        self.forms = Forms()

    def labelled_elements(self) -> tuple[Element, ...]:
        for index in self.labellable:
            if label := self.labels.get(self.elements[index].id):
                self.elements[index] = self.elements[index]._replace(label=label)
            elif self.elements[index].kind == "choice" and not self.elements[index].label:
                self.elements[index] = self.elements[index]._replace(label=self.words_after(index))
        return tuple(self.elements[:MAX_ELEMENTS])

    def markups(self) -> tuple[str, ...]:
        """Of the boxes that hold an element."""
        found = [""] * (self.count + 1)
        for number in {number for element in self.elements for number in element.path}:
            tag, attributes = self.boxes[number]
            name = attributes.get("id")
            markup = f"{tag} {attributes.get('class') or ''} {f'#{name}' if name else ''}"
            found[number] = dom.fold(markup[:_LONGEST_MARKUP])
        return tuple(found)

    def words_after(self, index: int) -> str:
        """The text that follows a control in its own box, which people read as its label."""
        path, following = self.elements[index].path, self.elements[index + 1 : index + 2]
        return next((each.text for each in following if each.kind == "text" and each.path == path), "")

    def absolute(self, href: str) -> str:
        return self.root + href if href[:1] == "/" and href[1:2] != "/" else resolve(self.base, href)

    def walk(
        self, node: Node, tag: str, attributes: Attributes, path: tuple[int, ...], scope: _Scope
    ) -> None:
        moment = self.moment
        for child in node.iter(True, True):
            child_tag = child.tag or ""
            if child_tag != TEXT:
                self.visit(child, child_tag, path, scope)
            elif _has_word(text := child.text_content or ""):
                for line in filter(_has_word, text.splitlines()) if tag == "pre" else (text,):
                    self.add_text(node, tag, attributes, " ".join(line.split()), path, scope)
            elif text.strip() in _SIGNS:
                self.note_sign(text.strip(), path[:-1])
        self.moment = moment

    def note_sign(self, sign: str, box: tuple[int, ...]) -> None:
        """A currency's sign that is styled apart belongs to the figure beside it in this box."""
        last = self.elements[-1] if self.elements else None
        if sign == "€" and last and last.path[: len(box)] == box and _is_a_figure(last.text):
            self.elements[-1] = last._replace(text=f"{last.text} {sign}")
        else:
            self.sign = sign, box, len(self.elements)

    def visit(self, node: Node, tag: str, path: tuple[int, ...], scope: _Scope) -> None:
        if tag in UNREAD or len(path) > MAX_DEPTH or len(self.elements) > MAX_ELEMENTS:
            return
        attributes = node.attributes
        own = attributes and (moment_in(attributes) or self.day_tabs.get(attributes.get("id") or ""))
        if not own:
            self.visit_node(node, tag, attributes, path, scope)
            return
        outer, known, self.moment = self.moment, len(self.elements), own
        self.visit_node(node, tag, attributes, path, scope)
        if len(self.elements) > known or tag == "td":  # an empty marker dates what follows it in its box
            self.moment = outer

    def visit_node(
        self, node: Node, tag: str, attributes: Attributes, path: tuple[int, ...], scope: _Scope
    ) -> None:
        self.boxes[self.count + 1] = tag, attributes
        if tag not in _NOTABLE_TAGS and _NOTABLE_ATTRIBUTES.isdisjoint(attributes):  # most, so they go first
            self.count += 1
            self.walk(node, tag, attributes, (*path, self.count), scope)
            return
        if dom.is_hidden(tag, attributes) or dom.control_type(tag, attributes) == "hidden":
            self.forms.note_unseen(node, scope.form, len(path))
            return
        self.count += 1
        if tag in _CONTROLS or "onclick" in attributes or attributes.get("role") == "button":
            self.visit_control(node, tag, attributes, path, scope)
        else:
            self.visit_container(node, tag, attributes, (*path, self.count), scope)

    def visit_container(
        self, node: Node, tag: str, attributes: Attributes, path: tuple[int, ...], scope: _Scope
    ) -> None:
        if tag == "tr":
            self.walk_row(node, path, scope)
        elif tag == "img":
            if alt := dom.fold(attributes.get("alt") or ""):
                self.add_text(node, tag, attributes, "", path, scope)
                self.elements[-1] = self.elements[-1]._replace(label=alt)
        else:
            self.walk(node, tag, attributes, path, self.enter(node, tag, attributes, scope))

    def enter(self, node: Node, tag: str, attributes: Attributes, scope: _Scope) -> _Scope:
        if tag in HEADINGS:
            return _new_tuple(_Scope, (HEADINGS[tag], *scope[1:]))  # type: ignore[no-any-return]
        if tag in _REGIONS:
            return scope._replace(region=tag)
        if tag == "form":
            return scope._replace(form=self.forms.note(attributes))
        if tag == "table":
            return scope._replace(table=Table())
        if tag == "label":
            words = dom.words_in(node) or dom.Words()
            text = words.text or dom.fold(words.alt)
            if target := attributes.get("for"):
                self.labels.setdefault(target, text)
            return scope._replace(label=text)
        return scope._replace(disabled=True) if tag == "fieldset" and "disabled" in attributes else scope

    def walk_row(self, row: Node, path: tuple[int, ...], scope: _Scope) -> None:
        table, children = scope.table or Table(), list(row.iter())
        table.start_row([child.tag for child in children if child.tag in _CELLS])
        for child in children:
            if child.tag not in _CELLS:
                self.visit(child, child.tag or "", path, scope)
                continue
            first, attributes = len(self.elements), child.attributes
            # A cell that spans rows belongs to all of them, so it stands outside the first.
            within = path[:-1] if rows_of(attributes) > 1 else path
            self.visit(child, child.tag, within, scope._replace(column=table.start_cell()))
            table.end_cell(attributes, first if len(self.elements) > first else None)

    def add_text(
        self, parent: Node, tag: str, attributes: Attributes, text: str, path: tuple[int, ...], scope: _Scope
    ) -> None:
        if len(text) < 5 and self.elements and self.elements[-1].text[-1:].isdigit() and _is_meridiem(text):
            self.elements[-1] = self.elements[-1]._replace(text=f"{self.elements[-1].text} {text}")
            return
        sign, box, place_of_figure = self.sign
        if place_of_figure == len(self.elements) and text[0].isdigit() and path[: len(box)] == box:
            text = sign + text
        name, classes = attributes.get("id") or "", attributes.get("class") or ""
        if card := scope.card:
            fields = (tag, card.kind, text, path, *card[4:7], name, classes, *card[9:16])
            form = card.form
        else:
            current = bool(attributes) and _is_current(attributes)
            fields = (
                tag,
                "text",
                text,
                path,
                "",
                "",
                "",
                name,
                classes,
                "",
                (),
                "",
                "",
                False,
                False,
                current,
            )
            form = self.forms.index(scope.form) if scope.form else -1
        place = (scope.heading, scope.column, scope.region, form, self.moment)
        self.elements.append(_new_tuple(Element, (*fields, *place)))
        self.nodes.append(parent)

    def visit_control(
        self, node: Node, tag: str, attributes: Attributes, path: tuple[int, ...], scope: _Scope
    ) -> None:
        if tag in ("input", "select", "textarea"):
            self.add_input(node, tag, attributes, path, scope)
            return
        is_link = tag == "a" and "href" in attributes
        scripted = "onclick" in attributes or attributes.get("role") == "button"
        # A scripted container keeps its own structure; a click on any text in it reaches the script.
        if not (is_link or tag == "button" or (scripted and next(node.iter(), None) is None)):
            self.visit_container(node, tag, attributes, (*path, self.count), scope)
            return
        kind: Kind = "link" if is_link else "button"
        words = dom.words_in(node, unless_card=True)
        text, alt, moment = words or dom.Words()
        element, known = self.control(tag, kind, text, attributes, path, scope, alt), len(self.elements)
        if moment:
            element = element._replace(moment=moment)
        if (opened := _box_opened_by(attributes)) and _is_a_day(text):
            self.day_tabs[opened] = element.moment or text
        if words is None:
            self.walk(node, tag, attributes, (*path, self.count), _new_tuple(_Scope, (*scope[:-1], element)))
        if len(self.elements) == known:
            self.elements.append(element)
            self.nodes.append(node)

    def add_input(
        self, node: Node, tag: str, attributes: Attributes, path: tuple[int, ...], scope: _Scope
    ) -> None:
        input_type = dom.control_type(tag, attributes)
        if input_type in _BUTTON_TEXTS:
            text = dom.fold(attributes.get("value") or _BUTTON_TEXTS[input_type])
            element = self.control(tag, "button", text, attributes, path, scope, attributes.get("alt") or "")
        else:
            element = self.control(tag, "field", "", attributes, path, scope, "")
            element = with_content(element, node, attributes, scope.label)
            self.labellable.append(len(self.elements))
        self.elements.append(element)
        self.nodes.append(node)

    def control(
        self,
        tag: str,
        kind: Kind,
        text: str,
        attributes: Attributes,
        path: tuple[int, ...],
        scope: _Scope,
        alt: str,
    ) -> Element:
        get = attributes.get
        label = get("aria-label") or get("placeholder") or get("title") or alt
        disabled = get("aria-disabled") == "true"
        if kind == "link":
            href, input_type, form = self.absolute(get("href") or ""), "", self.forms.index(scope.form)
        else:
            href, input_type = "", dom.control_type(tag, attributes)
            form = self.forms.index_for(attributes, scope.form)
            disabled = disabled or scope.disabled or "disabled" in attributes or "readonly" in attributes
        naming = (label and dom.fold(label), get("id") or "", get("class") or "", href)
        state = ((), input_type, "", False, disabled, _is_current(attributes))
        place = (scope.heading, scope.column, scope.region, form, self.moment)
        element: Element = _new_tuple(Element, (tag, kind, text, path, "", "", *naming, *state, *place))
        return element


def _box_opened_by(attributes: Attributes) -> str:
    target = attributes.get("data-bs-target") or attributes.get("data-target") or attributes.get("href") or ""
    return attributes.get("aria-controls") or target.partition("#")[2]


def _is_current(attributes: Attributes) -> bool:
    state = (
        attributes.get("aria-current") or attributes.get("aria-selected") or attributes.get("aria-pressed")
    )
    return state not in (None, "", "false")
