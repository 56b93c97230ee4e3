"""Path patterns that hold for other films, showings and orders than the lesson's."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from policy.language.names import fold
from policy.pages.template import template_slots
from policy.teaching.site.demonstration import Demonstration, Move
from worker.addresses import origin_of

_VERSION = re.compile(r"v\d+")
_TOKEN = re.compile(r".*[\d@*].*|[a-z]{20,}")
_LONGEST_WORD = 8  # after an order's code; a longer segment there is its secret


def segments(url: str) -> list[str]:
    return list(filter(None, unquote(urlsplit(url).path).casefold().split("/")))


class Patterns:
    def __init__(self, shown: Demonstration, code: str) -> None:
        order = shown.order
        self._origin, self._fixed, self._code = origin_of(shown.home), segments(shown.home), code.casefold()
        self._names = {_squeezed(name) for name in (order.movie, code, *order.types, *order.details.values())}
        self._varying = {segment for move in shown.moves for segment in _chosen_among_others(move)}

    def of(self, url: str) -> str:
        origin, parts = origin_of(url), segments(url)
        is_home = origin == self._origin
        general = [
            part
            if (is_home and parts[: at + 1] == self._fixed[: at + 1]) or not self._varies(part, parts[:at])
            else "*"
            for at, part in enumerate(parts)
        ]
        return f"{'' if is_home else origin}/{'/'.join(re.sub('[?#]', '_', part) for part in general)}"

    def is_fixed_word(self, value: str) -> bool:
        """Whether a field's value names an action, rather than something of this order."""
        return bool(re.fullmatch(r"[A-Za-z_-]{2,30}", value)) and not any(
            _squeezed(value) in name for name in self._names
        )

    def _varies(self, segment: str, before: list[str]) -> bool:
        is_token = bool(_TOKEN.fullmatch(segment)) and not _VERSION.fullmatch(segment)
        is_secret = self._code in before and len(segment) > _LONGEST_WORD
        is_name = _squeezed(segment.partition(".")[0]) in self._names
        return is_token or is_secret or is_name or segment in self._varying


def _squeezed(text: str) -> str:
    return fold(text).replace(" ", "")


def _chosen_among_others(move: Move) -> Iterable[str]:
    """The segments in which the link that was followed differs from the others of its list."""
    link = move.element
    if link is None or not link.href or link.region in ("nav", "header", "footer"):
        return ()
    slots, own = template_slots(move.before), segments(link.href)
    others = (
        segments(each.href)
        for each, slot in zip(move.before.elements, slots, strict=True)
        if slot == slots[move.action.element] and each.path != link.path
    )
    return {
        mine
        for other in others
        if len(other) == len(own)
        for mine, theirs in zip(own, other, strict=True)
        if mine != theirs
    }
