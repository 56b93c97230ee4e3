"""A checkout as an operator showed it, and the labels that this gives its pages."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from zlib import crc32

from policy.pages.labels import Label
from policy.pages.values import amounts_in, code_in, numbers_in
from worker.page import Element, Page
from worker.site_rules import RequestRule

Labels = tuple[frozenset[Label], ...]
FORWARD = frozenset({Label.PROCEED, Label.PURCHASE})
DETAIL_LABELS = frozenset({Label.NAME, Label.EMAIL, Label.PHONE})
# These controls are known by what they are called; all else, by where it stands.
BY_NAME = FORWARD | DETAIL_LABELS | {Label.TERMS, Label.RELEASE, Label.CANCEL}
_MARKS_A_STEP = FORWARD | {Label.COUNT, Label.PLUS, Label.SEAT, Label.CODE, Label.CANCEL}
# What one good booking cannot show, so that the reader's guess stands for it.
_UNSHOWN = frozenset({Label.ERROR, Label.SOLD_OUT, Label.LIMIT, Label.FEE, Label.CANCELLED})
_WARNS = re.compile(r"(?i)(?<![a-z])(danger|error|errorlist|invalid-feedback)(?![a-z])")
_BOXES = 3  # around an element, that make its slot
_LEAST_LIKENESS = 0.3
_FIGURES = re.compile(r"[$£€¥₹]|\b[A-Z]{3}(?= ?\d)|(?<=\d )[A-Z]{3}\b|\d+")


@dataclass(frozen=True, slots=True)
class ShownElement:
    """With no labels, it is a look-alike of one that has some."""

    role: str
    slot: str  # its own and its boxes' tags and classes: "div.row > div.price > strong"
    labels: tuple[Label, ...] = ()
    name: str = ""  # of a control, with `*` for what varies
    caption: str = ""  # the words before a text
    nth: int = 0  # among those of its slot in one box


@dataclass(frozen=True, slots=True)
class ShownStep:
    path: str  # a pattern, as in a request rule
    elements: tuple[ShownElement, ...]
    outline: str = ""  # short digests of all the slots that its page had

    def named(self, labels: Iterable[Label]) -> list[ShownElement]:
        return [each for each in self.elements if not set(labels).isdisjoint(each.labels)]

    def may_be_at(self, url: str) -> bool:
        return RequestRule("GET", self.path, "read").matches("GET", url)

    def labels_of(self, page: Page) -> Labels:
        return _labels(self, page, as_shown(page))


@dataclass(frozen=True, slots=True)
class ShownCheckout:
    steps: tuple[ShownStep, ...] = ()
    options: tuple[str, ...] = ()  # what the operator chose for every customer, such as how to pay
    code_field: str = ""  # of the answer to the purchase, where no page shows the order's code
    phone_like: str = ""  # nobody's number, in the form that the shop took; for rehearsals
    sold_out: tuple[str, ...] = ()  # what a showing's page says when it is, without case or figures
    sign_in: ShownStep | None = None  # with the user's field as `name`
    sign_in_link: str = ""  # the name of the control that is there until signed in
    fault: str = ""  # why the last rehearsal failed; until one passes, customers get links

    @property
    def details(self) -> set[str]:
        """The personal slots that the operator had to give."""
        shown = (each for step in self.steps for each in step.named(DETAIL_LABELS))
        return {label.value for each in shown for label in each.labels}

    def goes_on_with(self, element: Element) -> bool:
        """Whether the lesson showed that this button only leads to the next step."""
        buttons = (each for step in self.steps for each in step.named([Label.PROCEED]))
        return element.kind == "button" and any(each.name == name_of(element) for each in buttons)

    def label(self, page: Page, guesses: Labels) -> Labels:
        found = self.step_of(page)
        if found and _only_picks_a_showing(found[1], guesses):
            found = None
        labels = found[1] if found else guesses
        if found:
            seen, slots = set(found[0].outline.split()), slots_of(page)
            labels = tuple(
                own or _guess(element, guess, slot, mark_of(slot) in seen)
                for element, own, guess, slot in zip(page.elements, labels, guesses, slots, strict=True)
            )
        if self.sold_out:
            says_so = (each.kind == "text" and name_of(each) in self.sold_out for each in page.elements)
            labels = tuple(
                own | {Label.SOLD_OUT} if says else own for own, says in zip(labels, says_so, strict=True)
            )
        return tuple(each - {Label.PURCHASE} for each in labels) if self.fault else labels

    def step_of(self, page: Page) -> tuple[ShownStep, Labels] | None:
        """The step that this page is most like, among those whose controls it has."""
        fitting = [step for step in self.steps if step.may_be_at(page.url)]
        seen = as_shown(page) if fitting else []
        outline = {mark_of(each.slot) for each in seen}
        for step in sorted(fitting, key=lambda step: -_overlap(outline, set(step.outline.split()))):
            labels = _labels(step, page, seen)
            if any(each & _MARKS_A_STEP for each in labels):
                return step, labels
        return None


def name_of(element: Element) -> str:
    """Without case or figures, which vary from order to order."""
    words = _FIGURES.sub(
        " ", element.label if element.text in element.label else f"{element.text} {element.label}"
    )
    return " ".join(re.findall(r"[^\W_]+|[+−–-]", words.casefold()))[:120]


def slots_of(page: Page) -> list[str]:
    boxes = page.boxes or ("",) * (1 + max((box for each in page.elements for box in each.path), default=0))
    return [
        " > ".join(
            map(
                _markup,
                [*(boxes[box] for box in each.path[-_BOXES - (each.kind == "text") :]), *_own_markup(each)],
            )
        )
        for each in page.elements
    ]


def _own_markup(element: Element) -> list[str]:
    """A text's own tag is its last box."""
    return [] if element.kind == "text" else [f"{element.tag} {element.classes}"]


def as_shown(page: Page) -> list[ShownElement]:
    found, counts = [], dict[tuple[str, tuple[int, ...]], int]()
    for index, (element, slot) in enumerate(zip(page.elements, slots_of(page), strict=True)):
        is_text, before = element.kind == "text", page.elements[index - 1]
        key = slot, element.path[: -1 if is_text else None]
        counts[key] = counts.get(key, -1) + 1
        caption = name_of(before) if is_text and index else ""
        found.append(
            ShownElement(element.kind, slot, (), "" if is_text else name_of(element), caption, counts[key])
        )
    return found


@lru_cache(maxsize=4096)
def mark_of(slot: str) -> str:
    return f"{crc32(slot.encode(errors='replace')) & 0xFFFFFF:06x}"


@lru_cache(maxsize=4096)
def parts_of(slot: str) -> tuple[tuple[str, ...], frozenset[tuple[int, str]]]:
    """Its tags, and its classes with their depths."""
    steps = [step.split(".") for step in slot.split(" > ")]
    return tuple(step[0] for step in steps), frozenset(
        (at, name) for at, step in enumerate(steps) for name in step
    )


@lru_cache(maxsize=4096)
def _markup(box: str) -> str:
    return ".".join(
        re.sub(r"[\d.]+", "", word) if at else word for at, word in enumerate(box.split()) if word[0] != "#"
    )


def _labels(step: ShownStep, page: Page, seen: Sequence[ShownElement]) -> Labels:
    by_tags: dict[tuple[str, ...], list[ShownElement]] = {}
    for example in step.elements:
        by_tags.setdefault(parts_of(example.slot)[0], []).append(example)
    labels = []
    for element, shown in zip(page.elements, seen, strict=True):
        alike = (
            each
            for each in by_tags.get(parts_of(shown.slot)[0], ())
            if each.role == shown.role and BY_NAME.isdisjoint(each.labels) and _could_be(element, each.labels)
            if _overlap(parts_of(each.slot)[1], parts_of(shown.slot)[1]) >= _LEAST_LIKENESS
        )
        nearest = max(alike, key=lambda each: _likeness(each, shown), default=None)
        labels.append(frozenset(nearest.labels if nearest else ()))
    taken: set[int] = set()
    for example in step.named(BY_NAME):
        called = [i for i, each in enumerate(seen) if each.role == example.role and _is_called(each, example)]
        if (
            index := max(set(called) - taken, key=lambda i: (_likeness(example, seen[i]), -i), default=-1)
        ) >= 0:
            labels[index] = frozenset(example.labels)
            taken.add(index)
        if example.name and not DETAIL_LABELS.isdisjoint(
            example.labels
        ):  # a shop may ask once for each ticket
            for index in set(called) - taken:
                labels[index] = labels[index] or frozenset(example.labels)
    return tuple(labels)


def _only_picks_a_showing(taught: Labels, guesses: Labels) -> bool:
    """A list of showings within a checkout is no step: which of its links goes on depends on the order."""
    books = {index for index, own in enumerate(guesses) if Label.BOOK in own}
    return len(books) > 1 and all(
        i in books and own == {Label.PROCEED} for i, own in enumerate(taught) if own
    )


def _is_called(shown: ShownElement, example: ShownElement) -> bool:
    if not example.name:
        return (shown.name, shown.slot) == ("", example.slot)
    if (shown.slot, shown.name.split()[:1]) == (
        example.slot,
        example.name.split()[:1],
    ) and example.role == "button":
        return True  # "Book 1 ticket" and "Book A3, A4"
    return fnmatchcase(shown.name, example.name.replace(" *", "*").replace("* ", "*"))


def _likeness(example: ShownElement, shown: ShownElement) -> float:
    return (
        4 * _overlap(parts_of(example.slot)[1], parts_of(shown.slot)[1])
        + 2 * bool(example.name and _is_called(shown, example))
        + ((1 if example.caption == shown.caption else -0.3) if example.caption else 0)
        + 0.2 * (example.nth == shown.nth)
        + 0.01 * bool(example.labels)
    )


def _overlap(one: frozenset[object] | set[str], other: frozenset[object] | set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _could_be(element: Element, labels: Sequence[Label]) -> bool:
    text = element.text
    needs: dict[Label, Callable[[str], object]] = {
        Label.PRICE: amounts_in,
        Label.TOTAL: amounts_in,
        Label.TICKETS: numbers_in,
        Label.CODE: code_in,
        Label.TICKET_TYPE: lambda text: name_of(element),
    }
    return all(needs[label](text) for label in labels if label in needs)


def _guess(element: Element, guess: frozenset[Label], slot: str, was_seen: bool) -> frozenset[Label]:
    """For an element of a shown page that no example speaks of."""
    if element.kind in ("field", "choice"):
        by_type = {"email": {Label.EMAIL}, "tel": {Label.PHONE}, "checkbox": {Label.TERMS}}.get(
            element.input_type
        )
        return frozenset(by_type or guess & DETAIL_LABELS) if element.required else frozenset()
    if element.kind != "text":
        return guess & ({Label.TERMS_LINK} if was_seen else {Label.TERMS_LINK, Label.DISMISS})
    return (
        guess & {Label.FEE}
        if was_seen
        else guess & _UNSHOWN | ({Label.ERROR} if _WARNS.search(slot) else set())
    )
