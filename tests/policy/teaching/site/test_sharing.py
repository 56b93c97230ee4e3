"""What a second session of Usher's one account may see."""

from datetime import date

import pytest

from policy.env.browser import InProcessBrowser
from policy.pages.directory import Directory
from policy.pages.labels import Label
from policy.pages.reading import Reading
from policy.pages.shown import ShownCheckout, ShownElement, ShownStep
from policy.teaching.site.sharing import page_that_is_shared
from sitemirror.http import Response
from worker.site_rules import RequestRule, SiteRules

REVIEW = "<p><b>$18.00</b><button>Pay</button></p>"
SHOWN = (
    ShownElement("text", "p > b", (Label.TOTAL,)),
    ShownElement("button", "p > button", (Label.PURCHASE,), "pay"),
)


class Shop:
    def __init__(self, shows_it):
        self.shows_it = shows_it

    def handle(self, request):
        return Response(200, REVIEW if self.shows_it(request) else "<p>Nothing chosen</p>")


def shared(preparations, shows_another):
    checkout = ShownCheckout((ShownStep("/review", SHOWN),))
    page = InProcessBrowser(Shop(lambda _: True)).open("http://cinema.test/review?seats=4,5")
    labels = checkout.label(page, (frozenset(),) * 2)
    review = Reading(page, labels, Directory(checkout=checkout), date(2027, 6, 7))
    rules = SiteRules(requests=tuple(RequestRule("POST", path, "preparation") for path in preparations))
    return bool(page_that_is_shared(review, rules, InProcessBrowser(Shop(shows_another))))


@pytest.mark.parametrize("preparations", [["/login"], ["/login", "/cart"]])
def test_a_cart_that_belongs_to_the_account_is_found(preparations):
    assert shared(preparations, lambda request: True)
    assert not shared(preparations, lambda request: False)


def test_a_choice_that_only_the_address_holds_is_no_shared_cart():
    assert not shared(["/login"], lambda request: request.query)
    assert shared(["/login", "/cart"], lambda request: request.query)
