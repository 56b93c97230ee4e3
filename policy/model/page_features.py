"""An element as the reader sees it: five attributes as words, and its shape and surroundings as flags."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from policy.agent.page_values import ANY_DAY, amounts_in, date_in, time_in
from policy.agent.scopes import shared_depth
from worker.page import Element, Page

# Addresses are left out, so that nothing is learned from one site's routes.
ATTRIBUTES = ("text", "label", "value", "markup", "column")
MOST_WORDS = 10
_WORD = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")
_KINDS = ("text", "link", "button", "field", "select", "choice")
_REGIONS = ("header", "nav", "main", "aside", "footer", "dialog")
_INPUTS = ("number", "search", "email", "text")
_TEXT_SHAPES = 16
_STEPS = 5
FLAG_COUNT = len(_KINDS) + len(_REGIONS) + len(_INPUTS) + 8 + _TEXT_SHAPES + 4 * _STEPS + 16
NAME_FLAGS = 4


@dataclass(frozen=True, slots=True)
class ElementFeatures:
    words: tuple[tuple[str, ...], ...]  # for each attribute
    flags: bytes
    names: bytes  # whether the text is, or holds, a known film or theatre


@lru_cache(maxsize=16384)
def words_of(text: str) -> tuple[str, ...]:
    """Its first and last words; a number counts only by its length, and as one or not."""
    words = [
        ("1" if word == "1" else "0" * min(len(word), 5)) if word.isdigit() else word
        for word in _WORD.findall(text[:400].lower())
    ]
    return tuple(words if len(words) <= MOST_WORDS else words[: MOST_WORDS - 3] + words[-3:])


@lru_cache(maxsize=16384)
def text_shape(text: str) -> bytes:
    words = text.split()
    capitals = sum(word[0].isupper() for word in words)
    return bytes(
        [
            bool(time_in(text)),
            bool(date_in(text, ANY_DAY)),
            bool(amounts_in(text)),
            len(amounts_in(text)) > 1,
            text.isdigit(),
            text[:1].isdigit(),
            text.isupper(),
            bool(re.search(r"\b(?=\w*\d)(?=\w*[A-Z])[A-Z\d-]{5,}\b", text)),
            text.endswith(":"),
            text.endswith((".", "!", "?")),
            len(words) == 1,
            len(words) == 2,
            len(words) > 5,
            len(words) > 10,
            capitals * 2 > len(words),
            capitals == len(words) > 0,
        ]
    )


def _one_hot(value: object, among: Collection[object]) -> list[bool]:
    return [value == each for each in among]


def _link_shape(href: str) -> str:
    """Links to things of one kind differ only in their last part."""
    path, _, query = href.partition("?")
    return re.sub(r"=[^&]*", "", query) + path if query else path.rstrip("/").rpartition("/")[0]


def _distance(element: Element, other: Element | None) -> list[bool]:
    """How many boxes each of two neighbours must leave before they share one."""
    if other is None:
        return [False] * (2 * _STEPS)
    shared = shared_depth(element, other)
    steps = (min(len(each.path) - shared, _STEPS - 1) for each in (element, other))
    return [flag for step in steps for flag in _one_hot(step, range(_STEPS))]


def shown_text(element: Element) -> str:
    return element.text or " ".join(element.options[:1] + element.options[1:][-1:])


def page_features(page: Page, films: Collection[str], theatres: Collection[str]) -> list[ElementFeatures]:
    elements = page.elements
    links = Counter(_link_shape(each.href) for each in elements if each.href)
    texts = Counter(each.text for each in elements)
    fields = Counter(each.form for each in elements if each.kind in ("field", "select", "choice"))
    whole = "\n".join(texts)
    present = [[name for name in names if name in whole] for names in (films, theatres)]
    features = []
    for index, element in enumerate(elements):
        text, alike = shown_text(element), links[_link_shape(element.href)] if element.href else 0
        form = page.forms[element.form] if element.form >= 0 else None
        flags = [
            *_one_hot(element.kind, _KINDS),
            *_one_hot(element.region, _REGIONS),
            *_one_hot(element.input_type, _INPUTS),
            *_one_hot(element.heading, range(8)),
            *_distance(element, elements[index - 1] if index else None),
            *_distance(element, elements[index + 1] if index + 1 < len(elements) else None),
            element.disabled,
            element.current,
            element.href == page.url,
            "?" in element.href,
            alike > 1,
            alike > 3,
            bool(element.href) and index > 0 and elements[index - 1].href == element.href,
            texts[element.text] > 1,
            form is not None,
            form is not None and form.method == "post",
            form is not None and bool(form.hidden),
            form is not None and fields[element.form] > 0,
            element.column >= 0,
            bool(element.maximum),
            bool(text) and text in page.title,
            page.status >= 400,
        ]
        words = (
            words_of(text),
            words_of(element.label),
            words_of(element.value),
            (f"<{element.tag}>", *re.findall(r"[a-z]{3,}", f"{element.id} {element.classes}".lower())[:3]),
            words_of(elements[element.column].text) if element.column >= 0 else (),
        )
        names = [flag for known in present for flag in (text in known, any(name in text for name in known))]
        features.append(ElementFeatures(words, text_shape(text) + bytes(flags), bytes(names)))
    return features
