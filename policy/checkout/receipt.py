"""Finds the order's code on the page that answered a purchase."""

import re

from policy.pages.corrections.draft import TURNS_BACK
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.pages.values import FAILURE, code_in
from worker.page import Page

_ASKS_AGAIN = re.compile(
    r"(?i)\b(buy|purchase|pay|place|confirm|complete|finish|continue|next|proceed|retry)\b"
)
_IDENTIFIES = re.compile(
    r"(?i)\b(code|ref|reference|number|no|id|order|book(?:ing|ed)|confirm\w*|reserv\w+|receipt|quote|show)\b|#"
)


def order_code(answer: Reading, checkout: Page | None) -> str:
    """The labelled code, or else one that is new since the checkout, on a page that asks for nothing more."""
    page, earlier = answer.page, f"{checkout.url} {checkout.text}" if checkout else ""
    if labelled := list(answer.values(Label.CODE).values()):
        return next((code for code in labelled if code not in earlier), labelled[0])
    if checkout is None or page.fault or page.status >= 400 or _is_unfinished(answer, checkout):
        return ""
    lines = [each.text for each in page.elements if each.kind == "text" and each.text not in earlier]
    if any(map(FAILURE.search, lines)) or not any(map(_IDENTIFIES.search, lines)):
        return ""
    codes = {code for code in map(code_in, lines) if len(code) >= 4 and code not in earlier}
    codes = {code for code in codes if not (code.isalpha() or code.isdigit())} or codes
    return codes.pop() if len(codes) == 1 else ""


def _is_unfinished(answer: Reading, checkout: Page) -> bool:
    page = answer.page
    sent = {checkout.forms[each.form].action for each in checkout.elements if each.form >= 0}
    for element in page.elements:
        if element.kind == "text" or element.region in ("header", "nav", "footer"):
            continue
        posts = element.form >= 0 and page.forms[element.form].method == "post"
        is_the_same = posts and page.forms[element.form].action in sent
        asks = (posts and element.kind != "button") or _ASKS_AGAIN.match(element.text)
        if (is_the_same or asks) and not TURNS_BACK.match(element.text):
            return True
    return False
