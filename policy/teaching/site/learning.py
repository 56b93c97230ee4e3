"""From one demonstrated booking to what a site's profile says of its checkout."""

from collections.abc import Iterator
from dataclasses import dataclass

from policy.pages.labels import Label
from policy.pages.profile import SiteProfile
from policy.pages.shown import ShownCheckout
from policy.teaching.site.demonstration import Demonstration
from policy.teaching.site.examples import Examples
from policy.teaching.site.patterns import Patterns
from policy.teaching.site.receipt import find_receipt
from policy.teaching.site.requests import Requests
from worker.site_rules import RequestRule

UNREHEARSED = "it has not been rehearsed yet"


@dataclass(frozen=True, slots=True)
class Learned:
    origins: tuple[str, ...]
    requests: tuple[RequestRule, ...]
    checkout: ShownCheckout
    code: str  # of the order that the lesson made; it is not stored

    def added_to(self, profile: SiteProfile) -> SiteProfile:
        """It replaces any earlier lesson. Origins, reads and the labels of listings stay."""
        reads = (rule for rule in profile.requests if rule.effect == "read")
        new = {
            "origins": list(dict.fromkeys((*profile.origins, *self.origins))),
            "requests": list(dict.fromkeys((*self.requests, *reads))),
            "checkout": self.checkout,
        }
        return SiteProfile.model_validate(dict(profile) | new)


def learn(shown: Demonstration) -> Learned:
    """Raises LessonError."""
    receipt = find_receipt(shown)
    patterns = Patterns(shown, receipt.code)
    requests = Requests(shown, receipt, patterns)
    purchase = requests.purchase()
    rules = requests.rules(purchase)
    examples = Examples(shown, receipt, purchase[0], patterns)
    rules += _giving_back(examples, patterns)
    checkout = ShownCheckout(examples.shown_steps(), tuple(filter(None, examples.options)), UNREHEARSED)
    return Learned(requests.origins, tuple(dict.fromkeys(rules)), checkout, receipt.code)


def _giving_back(examples: Examples, patterns: Patterns) -> Iterator[RequestRule]:
    """The form of a button that plainly says that it empties the cart. A purchase's rule outranks it."""
    for step in examples.steps:
        for element in (
            step.page.elements[i] for i, labels in step.labels.items() if Label.RELEASE in labels
        ):
            form = step.page.forms[element.form] if element.form >= 0 else None
            if form and form.method == "post" and not element.href:
                yield RequestRule("POST", patterns.of(form.action), "preparation")
