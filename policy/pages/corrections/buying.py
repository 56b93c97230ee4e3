"""Corrections on the count, checkout and order pages, where one wrong label loses a sale."""

import re

from policy.pages.corrections.draft import BUYING, TURNS_BACK, Draft, forward_buttons
from policy.pages.labels import Label
from policy.pages.values import FAILURE, amounts_in, captioned_code_in, code_in

_SUCCESS = re.compile(r"(?i)\b(thanks?|confirmed|booked|reserved|success\w*|all set|enjoy|complete|done)\b")
_GOES_ON = re.compile(r"(?i)\W*(continue|next|proceed|review|go to|check ?out)\b")
_TOTAL_WORD = re.compile(r"(?i)\b(total|to pay|due|comes to|payable)\b")
_PART_OF_TOTAL = re.compile(r"(?i)\bsub-?\s?total\b")
# These labels stop a sale, so on a page that the site did not refuse they need words that bear them out.
_WARNINGS = {
    Label.ERROR: re.compile(
        r"(?i)sorry|error|alert|n['’]t|invalid|fail|declin|expired|wrong|already|changed|sold|unavailable"
        r"|\b(not|no|only|must|too|between|cannot|unable|least|choose|enter|select)\b"
    ),
    Label.SOLD_OUT: re.compile(
        r"(?i)sold|full|unavailable|gone|taken|booked|closed|wait|\b(no|none|not|0)\b"
    ),
    Label.SEATS: re.compile(r"(?i)left|remain|availab|free|seat|only|ticket|place|space|^\d+\b"),
    Label.LIMIT: re.compile(r"(?i)up to|max|limit|most|more than|\bper\b|order|booking|at a time|^\d+ $"),
}


def doubt_warnings(draft: Draft) -> None:
    if draft.page.status >= 400:
        return
    for label, words in _WARNINGS.items():
        for index in draft.having(label):
            element = draft.elements[index]
            if not (element.disabled or words.search(f"{element.text} {element.classes}")):
                draft.remove(index, label)


def settle_controls(draft: Draft) -> None:
    """A page lists, counts or sells, and the last two have one way forward."""
    for index in draft.having(*BUYING):
        element = draft.elements[index]
        if element.kind == "text" or TURNS_BACK.match(element.text):
            draft.remove(index, *BUYING)
    counts = draft.having(Label.COUNT, Label.PLUS, Label.MINUS)
    if len(draft.having(Label.BOOK)) > 1 and not draft.having(Label.TOTAL):
        draft.drop(*BUYING)
    elif counts and (selling := _selling_buttons(draft, counts[0])):
        for index in forward_buttons(draft, {draft.elements[counts[0]].form}):
            draft.replace(index, Label.APPLY)
        draft.drop(Label.PROCEED, Label.PURCHASE)
        draft.replace(selling[0], Label.PURCHASE)
    elif counts and not (draft.having(Label.TOTAL) and draft.having(Label.PURCHASE)):
        last_button = forward_buttons(draft, {draft.elements[counts[0]].form})[-1:]
        last_button = last_button or _buttons_after(draft, counts[-1])[:1] or _link_after(draft, counts[-1])
        for index in draft.having(Label.PROCEED) or draft.having(Label.PURCHASE) or last_button:
            draft.replace(index, Label.PROCEED)
        draft.drop(Label.PURCHASE)
    elif draft.having(Label.TOTAL, Label.PURCHASE, Label.TICKETS):
        _find_total(draft)
        if draft.having(Label.TOTAL):
            _find_purchase(draft)
    else:
        draft.drop(Label.PROCEED)


def _buttons_after(draft: Draft, index: int) -> list[int]:
    """Those of forms with nothing to fill in, as below a stepper."""
    filled = {each.form for each in draft.elements if each.kind in ("field", "select", "choice")}
    buttons = forward_buttons(draft, set(range(len(draft.page.forms))) - filled)
    return [each for each in buttons if each > index and draft.elements[each].region in ("", "main")]


def _link_after(draft: Draft, index: int) -> list[int]:
    """Below a stepper, the only link that doesn't turn back."""
    links = [
        at
        for at, each in enumerate(draft.elements)
        if at > index and each.href and each.region in ("", "main") and not TURNS_BACK.match(each.text)
    ]
    return links if len(links) == 1 and draft.having(Label.PLUS, Label.MINUS) else []


def _posting_buttons(draft: Draft) -> list[int]:
    posts = {number for number, form in enumerate(draft.page.forms) if form.method == "post"}
    newsletters = {each.form for each in draft.elements if each.input_type == "email"}
    return forward_buttons(draft, posts - newsletters)


def _selling_buttons(draft: Draft, count: int) -> list[int]:
    """On a checkout that also sets the count: the one button that posts another form, below a total."""
    elements = draft.elements
    buttons = [index for index in _posting_buttons(draft) if elements[index].form != elements[count].form]
    if len(buttons) != 1 or buttons[0] < count or _GOES_ON.match(elements[buttons[0]].text):
        return []
    _find_total(draft)
    return buttons if draft.having(Label.TOTAL) else []


def _find_purchase(draft: Draft) -> None:
    buttons = _posting_buttons(draft)
    if len(buttons) == 1 and not draft.having(Label.PURCHASE, Label.CODE):
        draft.replace(buttons[0], Label.PURCHASE)


def _find_total(draft: Draft) -> None:
    elements = draft.elements

    def with_caption(index: int) -> str:
        caption = elements[index - 1].text if index else ""
        return f"{'' if amounts_in(caption) else caption} {elements[index].text}"

    sums = [index for index, element in enumerate(elements) if amounts_in(element.text)]
    whole = [index for index in sums if not _PART_OF_TOTAL.search(with_caption(index))]
    labelled = [index for index in whole if Label.TOTAL in draft.labels[index]]
    # Lines of a bill come before its total, so the last that is called one is believed.
    called = [index for index in labelled or whole if _TOTAL_WORD.search(with_caption(index))]
    if totals := called[-1:] or labelled:
        draft.drop(Label.TOTAL)
        for index in totals:
            draft.add(index, Label.TOTAL)
            if len(amounts_in(elements[index].text)) == 1:
                draft.remove(index, Label.PRICE)


def settle_code(draft: Draft) -> None:
    """A page that still sells, or that refuses, has no order's code; one that thanks may well have."""
    refusals = (draft.elements[index].text for index in draft.having(Label.ERROR))
    sells = draft.having(Label.PURCHASE, Label.COUNT, Label.PLUS) or len(draft.having(Label.BOOK)) > 1
    if sells or draft.page.status >= 400 or any(map(FAILURE.search, refusals)):
        draft.drop(Label.CODE)
        return
    for index in draft.having(Label.CODE):
        if not code_in(draft.elements[index].text):
            draft.remove(index, Label.CODE)
    if not draft.having(Label.CODE) and _SUCCESS.search(draft.page.text):
        _find_code(draft)
    if draft.having(Label.CODE):
        draft.drop(Label.ERROR)


def _find_code(draft: Draft) -> None:
    for index, element in enumerate(draft.elements):
        caption = draft.elements[index - 1].text[-40:] if index else ""
        code = captioned_code_in(f"{caption} {element.text}")
        if code and code == code_in(element.text) and element.region != "footer":
            draft.add(index, Label.CODE)
            return
