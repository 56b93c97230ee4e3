"""With one account for all, a second session must see neither the first one's cart nor earlier orders."""

from policy.pages.labels import Label
from policy.pages.reading import Reading
from worker.page import Browser
from worker.site_rules import SiteRules


def page_that_is_shared(review: Reading, rules: SiteRules, other: Browser) -> str:
    """The address at which `other`, signed in afresh, sees this review's total or an order; else ""."""
    checkout = review.directory.checkout
    receipts = [step.path for step in checkout.steps if step.named([Label.CODE]) and "*" not in step.path]
    preparations = sum(rule.effect == "preparation" for rule in rules.requests)
    # Where only the sign-in is sent, the shop keeps no cart, and the choice travels in the query.
    url = review.page.url if preparations > 1 else review.page.url.partition("?")[0]
    for each in (url, *receipts):
        page = other.open(each)
        labels = checkout.label(page, (frozenset(),) * len(page.elements))
        seen = Reading(page, labels, review.directory, review.today)
        if seen.amount(Label.TOTAL) == review.amount(Label.TOTAL) or seen.first(Label.CODE):
            return each
    return ""
