"""What a page itself calls a value, as in "Venue: Roxy" or "Sales end at 18:00"."""

import re
from collections.abc import Sequence

from policy.pages.scopes import shared_depth
from policy.pages.values import is_no_start, time_in
from worker.page import Element

_LEADS_IN = re.compile(r"(?::|[a-z] (?:at|from|until))$")


def is_a_caption(text: str) -> bool:
    """It breaks off where its value follows."""
    return bool(_LEADS_IN.search(text))


def caption_of(elements: Sequence[Element], index: int) -> str:
    """The one that stands just before the element, in its line or box; else ""."""
    own, before = elements[index], elements[max(index - 1, 0)]
    is_beside = index and shared_depth(own, before) >= max(len(own.path), len(before.path)) - 1
    return before.text if is_beside and is_a_caption(before.text) and not time_in(before.text) else ""


def is_called_no_start(elements: Sequence[Element], index: int) -> bool:
    """Such as a running time, or the end of the sale."""
    return is_no_start(caption_of(elements, index), "")
