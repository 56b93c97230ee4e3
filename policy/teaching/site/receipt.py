"""Finds the move of a lesson after which the site first showed the order's code."""

import re
from dataclasses import dataclass

from policy.pages.values import captioned_code_in, code_in
from policy.teaching.site.demonstration import Demonstration, LessonError, Move

_SHORTEST_BARE_CODE = 5


@dataclass(frozen=True, slots=True)
class Receipt:
    move: Move
    element: int  # of the page after it, or -1
    code: str
    field: str = ""  # of the purchase's answer, where the code is only there


def find_receipt(shown: Demonstration) -> Receipt:
    """The plainest code decides, and among equals the last: an earlier one may be a cart's."""
    changing = {move.number: move for move, _ in shown.changes() if not move.cancels}
    if not changing:
        raise LessonError("no step sent the site anything, so nothing was booked")
    if found := [each for move in changing.values() for each in _codes_shown(shown, move)]:
        return max(found, key=lambda pair: pair[0])[1]
    last = changing[max(changing)]
    if len(issued := [each.issued for each in last.requests if each.issued]) == 1:
        field, code = min(issued[0], key=lambda pair: pair[0].lower().endswith("id"))
        return Receipt(last, -1, code, field)
    raise LessonError(f"the page after {last} shows no code of an order, so none may have been made")


def _codes_shown(shown: Demonstration, move: Move) -> list[tuple[tuple[int, ...], Receipt]]:
    """The tokens that are new with this move, and are called a code or came with the site's answer."""
    earlier = "\n".join(each.before.text for each in shown.moves if each.number <= move.number)
    answers = " ".join([move.after.url, *(each.answer for each in move.requests if each.kind == "data")])
    elements = move.after.elements
    ranked: list[tuple[tuple[int, ...], Receipt]] = []
    for index, element in enumerate(elements):
        code = code_in(element.text) if element.kind in ("text", "link") else ""
        as_token = rf"(?<![^\W_]){re.escape(code)}(?![^\W_])"
        if (
            not code
            or re.search(as_token, earlier)
            or any(code in each for each in shown.order.details.values())
        ):
            continue
        caption = elements[index - 1].text[-40:] if index else ""
        is_captioned = code == captioned_code_in(f"{caption} {element.text}")
        is_answered = bool(re.search(as_token, answers)) and (
            len(code) >= _SHORTEST_BARE_CODE or "#" in element.text
        )
        is_mixed = len(code) >= _SHORTEST_BARE_CODE and bool(re.search(r"\d", code)) and code.isupper()
        if is_captioned or is_answered or is_mixed:
            ranked.append(
                (
                    (is_captioned or is_answered, move.number, is_captioned, is_answered, -index),
                    Receipt(move, index, code),
                )
            )
    return ranked
