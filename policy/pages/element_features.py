"""An element as the reader sees it: five attributes as words, and its shape and surroundings as flags."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from policy.pages.directory import Directory
from policy.pages.names import RATING, RUNTIME, SCORE, VENUE_WORD, YEAR, has_name, name_like_pieces
from policy.pages.scopes import link_shape, markup_of, shared_depth
from policy.pages.values import ANY_DAY, amounts_in, date_in, time_in
from worker.page import Element, Page

# Addresses are left out, so that nothing is learned from one site's routes.
ATTRIBUTES = ("text", "label", "value", "markup", "column")
MOST_WORDS = 14
_WORD = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")
_MARKUP_WORD = re.compile(r"[a-z]{3,}")
_KINDS = ("text", "link", "button", "field", "select", "choice")
_REGIONS = ("header", "nav", "main", "aside", "footer", "dialog")
_INPUTS = ("number", "search", "email", "text")
# Word dropout hides the words themselves, so these carry what holds on every site.
_PATTERNS = (
    RATING,
    RUNTIME,
    SCORE,
    YEAR,
    re.compile(r"(?i)\b(imax|[234]-?dx?|dolby|\d\d ?mm|standard|digital)\b"),
    re.compile(r"(?i)\b(total|due|to pay|amount|altogether)\b"),
    re.compile(r"(?i)\b(code|ref|reference|number|confirmation|no\.)(?!\w)|#"),
    VENUE_WORD,
    re.compile(r"(?i)\b\d+ (\w+ ){1,3}(st|street|rd|road|ave|avenue|lane|blvd|way|square|drive)\b"),
    re.compile(r"(?i)\b\d+ ?(x|×|tickets?|seats?|adults?)(?!\w)"),
    re.compile(r"\b(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6,}\b|\b\d{5,}\b"),
    re.compile(r"^[^A-Za-z\d]*[a-z]"),
)
_TEXT_SHAPES = 18 + len(_PATTERNS)
_STEPS = 5
_NAME_FLAGS = 9
FLAG_COUNT = len(_KINDS) + len(_REGIONS) + len(_INPUTS) + 8 + _TEXT_SHAPES + 4 * _STEPS + 18 + _NAME_FLAGS


@dataclass(frozen=True, slots=True)
class ElementFeatures:
    words: tuple[tuple[str, ...], ...]  # for each attribute
    flags: bytes
    peers: int  # shared by the elements of the page that have the same markup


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
    text = text[:400]
    words = text.split()
    names = len(name_like_pieces(text))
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
            names > 0,
            names > 1,
            *(bool(pattern.search(text)) for pattern in _PATTERNS),
        ]
    )


def _one_hot(value: object, among: Collection[object]) -> list[bool]:
    return [value == each for each in among]


def _distance(element: Element, other: Element | None) -> list[bool]:
    """How many boxes each of two neighbours must leave before they share one."""
    if other is None:
        return [False] * (2 * _STEPS)
    shared = shared_depth(element, other)
    steps = (min(len(each.path) - shared, _STEPS - 1) for each in (element, other))
    return [flag for step in steps for flag in _one_hot(step, range(_STEPS))]


def shown_text(element: Element) -> str:
    return element.text or " ".join(element.options[:1] + element.options[1:][-1:])


def _name_flags(texts: Collection[str], directory: Directory) -> dict[str, list[bool]]:
    """For films, theatres and cities: whether any are known, and whether the text is one or holds one."""
    whole = "\n".join(texts)
    flags: dict[str, list[bool]] = {text: [] for text in texts}
    for known in (directory.films, directory.theatres, directory.cities):
        present = [name for name in known if name in whole]
        for text, own in flags.items():
            own += (
                bool(known),
                text in present,
                any(has_name(text, name) for name in present if name in text),
            )
    return flags


def page_features(page: Page, directory: Directory) -> list[ElementFeatures]:
    elements = page.elements
    links = Counter(link_shape(each.href) for each in elements if each.href)
    texts = Counter(each.text for each in elements)
    fields = Counter(each.form for each in elements if each.kind in ("field", "select", "choice"))
    names = _name_flags({shown_text(each) for each in elements}, directory)
    markups = [markup_of(each) for each in elements]
    peers = Counter(markups)
    numbers = {markup: number for number, markup in enumerate(peers)}
    features = []
    for index, element in enumerate(elements):
        text, alike = shown_text(element), links[link_shape(element.href)] if element.href else 0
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
            peers[markups[index]] > 1,
            page.url.count("/") == 3 and page.url.endswith("/"),
            *names[text],
        ]
        kind = element.input_type if element.input_type in ("tel", "checkbox") else ""
        words = (
            words_of(text),
            words_of(element.label),
            words_of(element.value),
            (f"<{element.tag}>", *_MARKUP_WORD.findall(f"{kind} {element.id} {element.classes}".lower())[:3]),
            words_of(elements[element.column].text) if element.column >= 0 else (),
        )
        features.append(ElementFeatures(words, text_shape(text) + bytes(flags), numbers[markups[index]]))
    return features
