"""The little that reading a page needs from a document tree, and what its controls hold.

Attributes that start with a colon carry what HTML cannot: `:value` and `:checked` are a control's
state since the page arrived, and `:form` ties a control to its form where the markup is misnested.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple, Protocol

from worker.metadata import moment_in

Attributes = Mapping[str, str | None]

TEXT = "-text"
MAX_DEPTH = 150  # what lies deeper is not read
HEADINGS = {
    **{f"h{level}": level for level in range(1, 7)},
    **dict.fromkeys(("th", "caption", "legend", "dt", "summary"), 7),
}
UNREAD = frozenset(
    ("-comment", "script", "style", "template", "noscript", "svg", "math", "iframe", "object", "datalist")
) | {"canvas", "video", "audio", "title"}
# These may mark up part of a word; any other element parts words.
_WITHIN_WORDS = frozenset(("b", "i", "u", "em", "strong", "mark", "sub", "sup", "abbr", "font", "wbr"))
_CARD_PARTS = frozenset(("p", "h1", "h2", "h3", "h4", "h5", "h6"))
_TITLE_TAGS = frozenset(("b", "strong", "span", "div", "cite"))
_SMALL_PRINT_TAGS = frozenset(("br", "small", "span", "div", "em", "i"))
_PART_OF_A_MOMENT = re.compile(
    r"(?i)\d\d?(?:[:.]\d\d)?|to(?:day|morrow)|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|[ap]\.?m\.?"
)
_CLOCK = re.compile(r"(?i)\d[:.h]\d\d(?!\d)|\d ?[ap]m\b")
_FOR_SCREEN_READERS = re.compile(r"(?i)sr-only|visually-?hidden|screen-?reader|show-for-sr")
_GAP = "\0"  # no parser leaves one in a text
_NO_WORDS = UNREAD | {"select", "textarea", "button"}


class Node(Protocol):
    """selectolax's nodes fit as they are; Chromium's are rebuilt from a snapshot."""

    @property
    def tag(self) -> str | None: ...

    @property
    def attributes(self) -> Attributes: ...

    @property
    def text_content(self) -> str | None: ...

    def iter(self, include_text: bool = False, skip_empty: bool = False) -> Iterator["Node"]: ...


class Option(NamedTuple):
    text: str
    value: str
    enabled: bool
    selected: bool


def fold(text: str) -> str:
    return " ".join(text.split())


def is_hidden(tag: str | None, attributes: Attributes) -> bool:
    return "hidden" in attributes or "inert" in attributes or (tag == "dialog" and "open" not in attributes)


class Words(NamedTuple):
    text: str = ""
    alt: str = ""  # its pictures' alternative text, and what only screen readers say
    moment: str = ""


def words_in(node: Node, unless_card: bool = False) -> Words | None:
    """What is inside a control or a label. With `unless_card`, None where it wraps headings or paragraphs."""
    parts: list[str] = []
    alts: list[str] = []
    moments: list[str] = []
    if not _gather(node, parts, alts, moments, unless_card):
        return None
    pieces = [piece for each in "".join(parts).split(_GAP) if (piece := fold(each))]
    text = " ".join(pieces)
    if len(pieces) > 1:
        text = _all_set_off(pieces) if _CLOCK.search(text) else _title_set_off(node, text)
    return Words(text, " ".join(alts), next(filter(None, moments), ""))


def _all_set_off(pieces: list[str]) -> str:
    """A showtime's link may hold a title, a screen and more, which only style tells apart."""
    text = pieces[0]
    for before, piece in pairwise(pieces):
        runs_on = _PART_OF_A_MOMENT.fullmatch(before) and _PART_OF_A_MOMENT.fullmatch(piece)
        is_punctuated = before[-1] in "·•|/,:(@–—-" or piece[0] in "·•|/,:()–—-"
        text += f" {piece}" if runs_on or is_punctuated else f" · {piece}"
    return text


def _title_set_off(node: Node, text: str) -> str:
    """Style parts a name from the small print after it, so the text must too: "Roxy · 4 Elm Street"."""
    for child in node.iter(True):
        if child.tag == TEXT and fold(child.text_content or ""):
            break
        if child.tag in _TITLE_TAGS and (title := fold(raw_text(child))):
            is_whole = text.startswith(f"{title} ") and not _PART_OF_A_MOMENT.fullmatch(title)
            has_small_print = any(each.tag in _SMALL_PRINT_TAGS for each in list(node.iter())[1:])
            rest = text[len(title) + 1 :]
            return f"{title} · {rest}" if is_whole and has_small_print and rest[:1].isalnum() else text
    return text


def _gather(
    node: Node, parts: list[str], alts: list[str], moments: list[str], unless_card: bool, depth: int = 0
) -> bool:
    wordless = UNREAD if node.tag == "a" else _NO_WORDS  # a link may be dressed as a button
    for child in node.iter(True):
        tag = child.tag
        if tag == TEXT:
            parts.append(child.text_content or "")
        elif depth < MAX_DEPTH and tag not in wordless and not is_hidden(tag, attributes := child.attributes):
            moments.append(moment_in(attributes))
            if tag == "img":
                alts.append(attributes.get("alt") or "")
            gap = "" if tag in _WITHIN_WORDS else _GAP
            parts.append(gap)
            if _FOR_SCREEN_READERS.search(attributes.get("class") or "") and raw_text(child).strip():
                alts.append(raw_text(child))
            elif (unless_card and tag in _CARD_PARTS) or not _gather(
                child, parts, alts, moments, unless_card, depth + 1
            ):
                return False
            parts.append(gap)
    return True


def raw_text(node: Node) -> str:
    return "".join(child.text_content or "" for child in node.iter(True) if child.tag == TEXT)


def options_of(select: Node, enabled: bool = True, group: str = "") -> list[Option]:
    """Every option, in the order of the select's own list."""
    options = []
    for child in select.iter():
        attributes = child.attributes
        usable = enabled and "disabled" not in attributes
        if child.tag == "optgroup":
            options += options_of(child, usable, fold(attributes.get("label") or ""))
        elif child.tag == "option":
            text = fold(raw_text(child))
            value = attributes["value"] or "" if "value" in attributes else text
            # "7:15" means little without the day or the film that it stands under.
            if group and re.search(r"^\d|\d[:.]\d\d", text):
                text = f"{group} · {text}"
            options.append(Option(text, value, usable, "selected" in attributes))
    return options


def option_position(select: Node, text: str) -> int:
    return next(at for at, option in enumerate(options_of(select)) if option.enabled and option.text == text)


def served_option(options: list[Option]) -> Option | None:
    marked = [option for option in options if option.selected]
    return marked[-1] if marked else next((option for option in options if option.enabled), None)


def chosen_option(attributes: Attributes, options: list[Option]) -> Option | None:
    """A select's `:value` is the position of its chosen option."""
    if not (position := attributes.get(":value")):
        return served_option(options)
    return options[int(position)] if position.isdecimal() and int(position) < len(options) else None


def served_value(node: Node, attributes: Attributes) -> str:
    return raw_text(node) if node.tag == "textarea" else attributes.get("value") or ""


def field_value(node: Node, attributes: Attributes) -> str:
    return attributes[":value"] or "" if ":value" in attributes else served_value(node, attributes)


def choice_value(attributes: Attributes) -> str:
    return attributes["value"] or "" if "value" in attributes else "on"


def is_checked(attributes: Attributes) -> bool:
    return attributes[":checked"] == "true" if ":checked" in attributes else "checked" in attributes


def control_type(tag: str | None, attributes: Attributes) -> str:
    stated = (attributes.get("type") or "").lower()
    if tag == "button":
        return stated if stated in ("button", "reset") else "submit"
    return stated or "text" if tag == "input" else ""
