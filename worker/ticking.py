"""Tells a page on which only a countdown has moved from one that has changed."""

import re

from worker.page import Element, Page

_SPAN = re.compile(r"(?i)(?<![\d:.,])(?:(\d\d?):(\d\d)(?![\d:]| ?[ap]\.?m)|(\d+) ?(min|sec|[ms]\b))")


def only_ticked(before: Page, after: Page) -> bool:
    """A hold's clock ticks between any reading and the action chosen from it, which would never be fresh."""
    if (before.url, before.forms, len(before.elements)) != (after.url, after.forms, len(after.elements)):
        return False
    return all(
        old == new or _ran_down(old, new) for old, new in zip(before.elements, after.elements, strict=True)
    )


def _ran_down(old: Element, new: Element) -> bool:
    is_alike = old._replace(text=_SPAN.sub("", old.text)) == new._replace(text=_SPAN.sub("", new.text))
    return is_alike and old.kind == "text" and _seconds(new.text) < _seconds(old.text)


def _seconds(text: str) -> int:
    return sum(
        int(minutes) * 60 + int(seconds) if minutes else int(count[:9]) * (60 if unit[0] in "mM" else 1)
        for minutes, seconds, count, unit in _SPAN.findall(text)
    )
