"""The slots of a page's template: the elements that one line of it wrote, such as every title in a list."""

import re
from collections import deque
from collections.abc import Collection, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import groupby

from policy.pages.labels import Label
from policy.pages.values import ANY_DAY, amounts_in, date_in, is_no_start, time_in
from worker.page import Element, Page

_LONGEST_RECORD = 4  # like texts in a row; more are a list
_LONGEST_BARE_TIME = 10  # characters
_STATE = re.compile(
    r"(?i)#.*|(?:is|has|js)-.*|.*--.*|.*(?:active|current|selected|disabled|sold.?out).*"
    r"|odd|even|first|last|alt|today|past|open|show|in|on"
)
_NUMBER = re.compile(r"\d+")
_LINK_KIND = re.compile(r"//[^/]*(/[^/?]*(?=/.))?[^?]*(\?[^=]*)?")
_recent: deque[tuple[Page, tuple[str, ...]]] = deque(maxlen=8)


def template_slot(page: Page, index: int) -> str:
    """A name for this element's slot, the same on every page that the template wrote."""
    return template_slots(page)[index]


def template_slots(page: Page) -> tuple[str, ...]:
    if known := next((slots for each, slots in tuple(_recent) if each is page), None):
        return known
    steps = [_step(box, 1) for box in page.boxes]
    keys = [_key(page, index, steps) for index in range(len(page.elements))]
    slots: list[str] = []
    for (path, own, is_counted), alike in groupby(keys):
        count = len(list(alike))
        # Unnamed cells side by side are the fields of one record, told apart by their order.
        places = range(count) if is_counted and count <= _LONGEST_RECORD else [0] * count
        slots += [_name(path, own, place) for place in places]
    _recent.append((page, tuple(slots)))
    return tuple(slots)


def unlabelled_times(page: Page, labels: Sequence[frozenset[Label]], examples: Collection[str]) -> list[int]:
    """Bare times of day, several to a slot, that neither the reader nor an operator made anything of."""
    by_slot: dict[str, list[int]] = {}
    for index, (element, slot) in enumerate(zip(page.elements, template_slots(page), strict=True)):
        is_bare = len(element.text) <= _LONGEST_BARE_TIME and _shape(page, index) == "time"
        is_a_caption = element.region == "footer" or page.elements[index - 1].kind == "choice"
        follows_one = Label.TIME in labels[index - 1]  # as its end does
        if is_bare and not (labels[index] or slot in examples or is_a_caption or follows_one):
            by_slot.setdefault(slot, []).append(index)
    return [index for alike in by_slot.values() if len(alike) > 1 for index in alike]


@lru_cache(maxsize=4096)
def _name(path: str, own: str, place: int) -> str:
    return f"{own}@{blake2b(f'{path} {place}'.encode(errors='replace'), digest_size=4).hexdigest()}"


@lru_cache(maxsize=4096)
def _step(markup: str, most_classes: int) -> str:
    tag, *classes = markup.split() or [""]
    lasting = [_NUMBER.sub("", name) for name in classes if not _STATE.fullmatch(name)]
    return ".".join([tag, *lasting[:most_classes]])


def _key(page: Page, index: int, steps: list[str]) -> tuple[str, str, bool]:
    element = page.elements[index]
    shape = _shape(page, index)
    is_text, is_time = element.kind == "text", shape in ("time", "end")
    own = _step(f"{element.tag} {element.classes}", 4 if is_text and not is_time else 1)
    is_plain = not 0 < element.heading < 7 and "." not in own
    path = [steps[box] for box in element.path] if steps else [str(len(element.path))]
    path += [element.kind, shape if is_plain or shape == "end" else ""]
    if not shape:
        path += [
            _link_kind(element),
            _NUMBER.sub("", page.elements[element.column].text) * (element.column >= 0),
        ]
    return " ".join(path), own, is_text and not shape and not 0 < element.heading < 7


def _shape(page: Page, index: int) -> str:
    element = page.elements[index]
    if time_in(element.text):
        before = page.elements[element.column if element.column >= 0 else max(index - 1, 0)].text
        return "end" if is_no_start(element.text, before) else "time"
    return "date" if date_in(element.text, ANY_DAY) else "price" if amounts_in(element.text) else ""


def _link_kind(element: Element) -> str:
    found = _LINK_KIND.search(element.href)
    return _NUMBER.sub("", "".join(filter(None, found.groups()))) if found else ""
