"""What the site plainly says of an order: its code, a refusal, or that it is cancelled."""

import re

from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.pages.values import FAILURE, captioned_code_in, code_in
from worker.page import Page

_ASKS_AGAIN = re.compile(
    r"(?i)\b(buy|purchase|pay|place|confirm|complete|finish|continue|next|proceed|retry)\b"
)
_IDENTIFIES = re.compile(
    r"(?i)\b(code|ref|reference|number|no|id|pin|order|book(?:ing|ed)|confirm\w*|reserv\w+|receipt|quote|show)\b|#"
)

_TURNS_BACK = re.compile(r"(?i)\W*(cancel|withdraw|release|back|go back|print|edit|change|start over|no)\b")
# Reasons for which nothing can have been sold. "Something went wrong" is none.
_REFUSES = re.compile(
    r"(?i)sold out|no longer (?:available|on sale|held|free)|not enough|price.{0,30}changed"
    r"|only \d+ .{0,20}(?:left|remain|available)|(?:just|already) (?:been )?(?:taken|sold|started)"
    r"|(?:hold|cart|basket|reservation|selection).{0,30}(?:expired|run out|lapsed|is empty)"
    r"|nothing (?:was|has been) (?:booked|bought|sold|charged)|not (?:been )?(?:placed|booked)"
    r"|(?:is|are) required|not (?:a )?valid|must (?:accept|agree)"
)
_IS_CANCELLED = re.compile(
    r"(?i)^\W*cancell?ed\W*$|\b(?:been|was|is|now|status:?|order|booking) cancell?ed\b"
)
_CONDITION = re.compile(r"(?i)\b(?:not|if|when|once|unless|until)\b|n.t\b")
_CONFLICTS = (409, 410, 422)


def refusal_in(answer: Reading, review: Page, is_redirected: bool) -> str:
    """The site's words, if it plainly turned the purchase down. An error may follow a sale too."""
    page, earlier = answer.page, review.text
    if page.status not in (200, 400, *_CONFLICTS) or (page.status != 200 and is_redirected):
        return ""
    new = [each.text for each in page.elements if each.text and each.text not in earlier]
    reason = next(filter(_REFUSES.search, new), "")
    if page.status in _CONFLICTS:
        return reason or answer.first(Label.ERROR) or "The site turned it down."
    is_receipt = any(captioned_code_in(line) for line in new) or answer.having(Label.CODE)
    return "" if is_receipt or not answer.having(Label.ERROR) else reason


def says_cancelled(text: str) -> bool:
    return bool(_IS_CANCELLED.search(text)) and not _CONDITION.search(text)


def is_cancelled(reading: Reading) -> bool:
    lines = [(index, each.text) for index, each in enumerate(reading.page.elements) if each.kind == "text"]
    return not reading.usable(Label.CANCEL) and any(
        says_cancelled(text) or (Label.CANCELLED in reading.labels[index] and not _CONDITION.search(text))
        for index, text in lines
    )


def order_code(answer: Reading, checkout: Page | None) -> str:
    """The labelled code, or else one that is new since the checkout, on a page that asks for nothing more."""
    page, earlier = answer.page, f"{checkout.url} {checkout.text}" if checkout else ""
    if page.fault or not 0 < page.status < 400:
        return ""
    if field := answer.directory.checkout.code_field:  # this shop shows no code on any page
        return "" if answer.having(Label.ERROR) else dict(page.issued).get(field, "")
    if labelled := list(answer.values(Label.CODE).values()):
        return next((code for code in labelled if code not in earlier), labelled[0])
    if checkout is None or _is_unfinished(answer, checkout):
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
        if (is_the_same or asks) and not _TURNS_BACK.match(element.text):
            return True
    return False
