"""From one demonstrated booking to what a site's profile says of its checkout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from policy.checkout.account import Account
from policy.pages.labels import Label
from policy.pages.profile import SiteProfile
from policy.pages.shown import ShownCheckout
from policy.teaching.site.demonstration import Demonstration
from policy.teaching.site.examples import Examples
from policy.teaching.site.patterns import Patterns
from policy.teaching.site.receipt import find_receipt
from policy.teaching.site.requests import Requests
from policy.teaching.site.sign_in import find_sign_in
from worker.site_rules import RequestRule

UNREHEARSED = "it has not been rehearsed yet"


@dataclass(frozen=True, slots=True)
class Learned:
    origins: tuple[str, ...]
    requests: tuple[RequestRule, ...]
    checkout: ShownCheckout
    # The rest is no part of a profile.
    code: str  # of the order that the lesson made
    purchase: int  # its place among the lesson's changes
    account: Account | None

    def added_to(self, profile: SiteProfile) -> SiteProfile:
        """It replaces any earlier lesson. Origins, reads and the labels of listings stay."""
        reads = (rule for rule in profile.requests if rule.effect == "read")
        new = {
            "origins": list(dict.fromkeys((*profile.origins, *self.origins))),
            "requests": list(dict.fromkeys((*self.requests, *reads))),
            "checkout": self.checkout,
        }
        return SiteProfile.model_validate(dict(profile) | new)


def learn(shown: Demonstration, confirmed: int | None = None) -> Learned:
    """`confirmed` is the purchase's place among `shown.changes()`, if an operator has said."""
    receipt, sign_in, changes = find_receipt(shown), find_sign_in(shown.moves), list(shown.changes())
    patterns = Patterns(shown, receipt.code)
    requests = Requests(shown, receipt, patterns)
    purchase = requests.purchase() if confirmed is None else changes[confirmed]
    rules = requests.rules(purchase, confirmed is not None)
    examples = Examples(shown, receipt, purchase[0], patterns, sign_in)
    rules += _giving_back(examples, patterns)
    last = (requests.cancellation or purchase)[0].number
    checkout = ShownCheckout(
        examples.shown_steps([move for move in shown.moves if receipt.move.number < move.number <= last]),
        tuple(filter(None, examples.options)),
        receipt.field,
        _phone_like(shown.order.phone or ""),
        shown.sold_out,
        examples.sign_in_step(sign_in) if sign_in else None,
        sign_in.link if sign_in else "",
        UNREHEARSED,
    )
    return Learned(
        requests.origins,
        tuple(dict.fromkeys(rules)),
        checkout,
        receipt.code,
        next(at for at, (_, each) in enumerate(changes) if each is purchase[1]),
        sign_in.account if sign_in else None,
    )


def _phone_like(phone: str) -> str:
    """With other last digits, since a shop may take only its own country's numbers."""
    digits = re.sub(r"[^\d+]", "", phone)
    return digits and digits[:-4] + ("0100" if digits.endswith("0123") else "0123")


def _giving_back(examples: Examples, patterns: Patterns) -> Iterator[RequestRule]:
    """The form of a button that plainly says that it empties the cart. A purchase's rule outranks it."""
    for step in examples.steps:
        for element in (
            step.page.elements[i] for i, labels in step.labels.items() if Label.RELEASE in labels
        ):
            form = step.page.forms[element.form] if element.form >= 0 else None
            if form and form.method == "post" and not element.href:
                yield RequestRule("POST", patterns.of(form.action), "preparation")
