"""Writes HTML in one layout's tags and classes. All text is escaped here and nowhere else."""

import datetime as dt
from collections.abc import Iterable, Sequence
from html import escape
from random import Random
from typing import NewType

from sitemirror.addresses import Address
from sitemirror.layouts.layout import Layout
from sitemirror.layouts.words import DECOYS, Text, Words

Html = NewType("Html", str)
NOTHING = Html("")
CLASS_WORDS = (
    *("item", "box", "row", "col", "card", "entry", "block", "wrap", "inner", "cell", "tile", "panel"),
    *("btn", "link", "label", "text", "info", "meta", "muted", "primary", "small", "flex", "mt-2", "p-3"),
)


class Style:
    """What a layout's seeds settle once for all its pages."""

    def __init__(self, layout: Layout, annotate: bool) -> None:
        self.layout = layout
        self.annotate = annotate
        self.words = Words(layout)
        dice, usual = Random(layout.markup_seed or layout.wording), not layout.markup_seed
        self.block = "div" if usual else dice.choice(("div", "div", "section", "article"))
        self.line = "p" if usual else dice.choice(("p", "p", "div"))
        self.inline = "span" if usual else dice.choice(("span", "span", "small", "em", "b"))
        self.title = "strong" if usual else dice.choice(("strong", "b", "div", "p"))
        self.items = "ul" if usual else dice.choice(("ul", "ul", "ol"))
        self.top_level = 1 if usual else dice.choice((1, 1, 2))
        self.labels = "label" if usual else dice.choice(("label", "label", "wrap", "text", "hint"))
        self.number_type = "number" if usual else dice.choice(("number", "number", "text"))
        self.ids = layout.classes == "random" and dice.random() < 0.5
        self.promotions = dice.sample(DECOYS["promotions"], layout.promotions)
        self.footer_lines = dice.sample(DECOYS["footer"], layout.footer_lines)
        self.links = dice.sample(DECOYS["links"], layout.footer_lines)
        self._classes: dict[str, str] = {"": ""}

    def class_of(self, part: str) -> str:
        if part not in self._classes:
            name = self._name(part)
            self._classes[part] = f' class="{name}"' if name else ""
        return self._classes[part]

    def _name(self, part: str) -> str:
        if self.layout.classes != "random":
            return part if self.layout.classes == "styled" else ""
        dice = Random(f"{self.layout.markup_seed} {part}")
        word, other = dice.sample(CLASS_WORDS, 2)
        return dice.choice(("", word, f"{word} {other}", f"{word}-{other}", f"css-{dice.getrandbits(24):x}"))


class HtmlWriter:
    """For one page. A `part` says what an element is to the style sheet."""

    def __init__(self, style: Style, today: dt.date) -> None:
        self.style = style
        self.layout = style.layout
        self.words = style.words
        self.say = style.words.say
        self.today = today
        self._ids = 0

    def box(self, tag: str, part: str, children: Iterable[Html], extra: str = "") -> Html:
        """Nothing, if there is nothing to put in it."""
        inner = " ".join(filter(None, children))
        return Html(f"<{tag}{self.style.class_of(part)}{extra}>{inner}</{tag}>") if inner else NOTHING

    def block(self, part: str, *children: Html) -> Html:
        return self.box(self.style.block, part, children, self._id() if self.style.ids else "")

    def landmark(self, tag: str, part: str, *children: Html) -> Html:
        return self.box(tag if self.layout.landmarks else "div", part, children)

    def text(self, tag: str, part: str, text: Text, extra: str = "", lead: Html = NOTHING) -> Html:
        attributes = f"{self.style.class_of(part)}{extra}{self._roles(text.roles)}"
        return Html(f"<{tag}{attributes}>{lead}{escape(text.words, False)}</{tag}>")

    def line(self, part: str, text: Text) -> Html:
        return self.text(self.style.line, part, text) if text.words else NOTHING

    def span(self, part: str, text: Text) -> Html:
        return self.text(self.style.inline, part, text) if text.words else NOTHING

    def heading(self, depth: int, text: Text, address: Address | None = None, part: str = "title") -> Html:
        """Depth 0 is the page's own title."""
        real = self.layout.headings or self.layout.schedule == "flat" or not depth
        tag = f"h{min(self.style.top_level + depth, 6)}" if real else self.style.title
        return self.holding(tag, part, text, address)

    def holding(self, tag: str, part: str, text: Text, address: Address | None) -> Html:
        """An element with the text, as a link if there is an address."""
        return self.box(tag, part, [self.link("", text, address)]) if address else self.text(tag, part, text)

    def link(self, part: str, text: Text, address: Address, extra: str = "") -> Html:
        return self.text("a", part, text, attribute("href", address) + extra)

    def tab(self, text: Text, address: Address, current: bool) -> Html:
        if current and self.layout.plain_current:
            return self.text("strong", "tab current", text)
        return self.link("tab", text, address, ' aria-current="true"' if current else "")

    def form(
        self, part: str, method: str, address: Address, *children: Html, action: str = "", extra: str = ""
    ) -> Html:
        fields = [hidden(name, value) for name, value in address.query.items()]
        extra = f' method="{method}"{attribute("action", action or address.path)}{extra}'
        return self.box("form", part, [*fields, *children], extra)

    def button(self, part: str, text: Text, disabled: bool = False) -> Html:
        extra = ' type="submit" disabled' if disabled else ' type="submit"'
        if not self.layout.input_buttons:
            return self.text("button", part, text, extra)
        value = attribute("value", text.words)
        return Html(f"<input{self.style.class_of(part)}{extra}{value}{self._roles(text.roles)}>")

    def field(
        self, name: str, label: Text, extra: str, hinted: bool = False, unlabelled: bool = False
    ) -> Html:
        """The label's roles go to the field. A hinted one has a placeholder instead, an unlabelled none."""
        start = f'<input name="{name}"{self.style.class_of("field")}{extra}{self._roles(label.roles)}'
        if unlabelled:
            return Html(f"{start}{attribute('aria-label', label.words)}>")
        if hinted or self.style.labels == "hint":
            named = attribute("aria-label", label.words) if self.layout.landmarks else ""
            return Html(f"{start}{attribute('placeholder', label.words)}{named}>")
        return self._labelled(label.words, start, ">")

    def select(
        self,
        name: str,
        label: Text,
        options: Sequence[tuple[str, str]],
        chosen: str,
        unlabelled: bool = False,
    ) -> Html:
        start = f'<select name="{name}"{self.style.class_of("field")}{self._roles(label.roles)}'
        items = [
            f"<option{attribute('value', value)}{' selected' * (value == chosen)}>{escape(words)}</option>"
            for value, words in options
        ]
        end = f">{''.join(items)}</select>"
        if unlabelled:
            return Html(f"{start}{attribute('aria-label', label.words)}{end}")
        return self._labelled(label.words, start, end)

    def checkbox(self, part: str, name: str, label: Text, checked: bool, extra: str) -> Html:
        state = f"{self.style.class_of(part)}{' checked' * checked}{extra}{self._roles(label.roles)}"
        box = Html(f'<input type="checkbox" name="{name}"{state}>')
        return Html(f"<label>{box} {escape(label.words)}</label>") if label.words else box

    def radio(self, name: str, label: Text, value: str) -> Html:
        radio = f'<input type="radio" name="{name}"{attribute("value", value)}{self._roles(label.roles)}>'
        return Html(f"<label>{radio} {escape(label.words)}</label>")

    def table(self, captions: Sequence[Text], rows: Iterable[Iterable[Html]]) -> Html:
        head = self.box("tr", "", [self.text("th", "", caption) for caption in captions])
        body = [self.box("tr", "", row) for row in rows]
        table = self.box("table", "", [self.box("thead", "", [head]), self.box("tbody", "", body)])
        return self.block("scroller", table) if self.layout.theme else table

    def cell(self, *children: Html) -> Html:
        return self.box("td", "", children) or Html("<td></td>")

    def _labelled(self, label: str, start: str, end: str) -> Html:
        if self.style.labels == "wrap":
            return Html(f"<label>{escape(label)} {start}{end}</label>")
        if self.style.labels == "text":
            return Html(f"{self.span('caption', Text(label))} {start}{end}")
        id = self._id()
        return Html(f"<label{id.replace('id', 'for', 1)}>{escape(label)}</label> {start}{id}{end}")

    def _id(self) -> str:
        self._ids += 1
        return f' id="e{self.layout.markup_seed % 997:x}-{self._ids}"'

    def _roles(self, roles: str) -> str:
        return f' data-role="{roles}"' if roles and self.style.annotate else ""


def attribute(name: str, value: object) -> str:
    return f' {name}="{escape(str(value))}"'


def hidden(name: str, value: str) -> Html:
    return Html(f'<input type="hidden" name="{name}"{attribute("value", value)}>')


def run(*children: Html) -> Html:
    """Elements one after another, with no wrapper."""
    return Html(" ".join(filter(None, children)))
